import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model_export.errors import UserError
from rastaserver.languages import LANGUAGES
from rastaserver.languages.program import analyse
from rastaserver.text.document import Position
from rastaserver.text.literate import read_literate
from rastaserver.text.notebook import Cell, join_cells, read_notebook


def code_of(source):
    return {d.language: [d.text[start:end] for start, end in d.chunks] for d in source.documents}


def uses_of(source, name):
    program = analyse(source.documents[0])
    return len(program.module.bindings[name].occurrences)


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_chunks_are_found_by_language(line_break):
    text = (
        "# Title\n```{r one, echo=FALSE}\nx <- 1\n```\nprose\n\n```{python}\ny = 2\n```\n```{sql}\nz\n```\n"
    )
    source = read_literate(text.replace("\n", line_break), LANGUAGES)
    assert code_of(source) == {"r": ["x <- 1"], "python": ["y = 2"]}


def test_code_that_is_only_shown_is_not_analysed():
    text = "```r\nx <- 1\n```\n````\n```{r}\ny <- 1\n```\n````\n```{{r}}\nz\n```\n"
    assert read_literate(text, LANGUAGES).documents == ()


def test_a_broken_or_unclosed_chunk_spoils_no_other():
    source = read_literate("```{r}\nx <- 1\n```\n```{r}\nf(x, {\n```{r}\nprint(x)\n```\n", LANGUAGES)
    program = analyse(source.documents[0])
    assert not program.lines[0].broken and not program.lines[-1].broken
    assert program.occurrences[-1].binding is program.module.bindings["x"]


def test_inline_code_and_options_are_embedded():
    source = read_literate("Is `r x` big?\n```{r, eval=x}\n#| fig-cap: !expr x\nx <- 1\n```\n", LANGUAGES)
    embedded = {source.text[start:end] for start, end in source.documents[0].embedded}
    assert embedded == {"`r x`", "```{r, eval=x}", "#| fig-cap: !expr x"}


def test_scopes_span_cells_and_magics_are_no_errors():
    cells = ["%matplotlib inline\nx = 1", "!pip list\nx?\nprint(x)", "%%bash\necho x (", "%%time\nx + 1"]
    source = join_cells([Cell(text, "python") for text in cells], LANGUAGES)
    assert uses_of(source, "x") == 3
    assert not any(line.broken for line in analyse(source.documents[0]).lines)


def test_a_line_of_r_may_start_with_a_negation():
    assert uses_of(join_cells([Cell("x <- TRUE\n!x", "r")], LANGUAGES), "x") == 2


def test_places_are_counted_within_a_cell_and_prose_cells_count():
    cells = [
        {"cell_type": "markdown", "source": ["a\n", "b"]},
        {"cell_type": "code", "source": "x = 1\ny = x"},
    ]
    source = read_notebook(json.dumps({"cells": cells}), LANGUAGES)
    assert source.locate(source.text.rindex("x")) == (1, (1, 4))
    assert source.offset(1, Position(1, 4)) == source.text.rindex("x")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not a Jupyter"), ('{"cells": [], "metadata": {"kernelspec": {"language": "julia"}}}', "julia")],
)
def test_a_notebook_that_cannot_be_used_says_why(text, cause):
    with pytest.raises(UserError, match=cause):
        read_notebook(text, LANGUAGES)


PARTS = [
    "```",
    "````",
    "{r}",
    "{python}",
    "\n",
    "\r\n",
    "\r",
    "x <- 1",
    "`r x`",
    "#| a",
    "> ",
    " ",
    "~~~",
    "%m",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PARTS, "\n```{r}\n", "\n```\n"]), max_size=25))
def test_any_text_gives_ordered_chunks_that_hold_all_tokens(parts):
    source = read_literate("".join(parts), LANGUAGES)
    for document in source.documents:
        bounds = [bound for chunk in document.chunks for bound in chunk]
        assert bounds == sorted(bounds) and bounds[-1] <= len(source.text)
        for token in analyse(document).tokens:
            assert any(start <= token.start and token.end <= end for start, end in document.chunks)
