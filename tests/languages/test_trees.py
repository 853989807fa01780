import random
import re
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.round_trip import survives
from model_export.errors import UserError
from model_training.sources import read_exercises
from rastaserver.languages import LANGUAGES
from rastaserver.languages.forms import TREE
from rastaserver.languages.program import analyse
from rastaserver.languages.syntax import first_error
from rastaserver.languages.trees.reading import code_of
from rastaserver.languages.trees.writing import sequences_of
from rastaserver.text.document import Document
from tests.feedback.test_renaming_properties import PYTHON, R, expand, java_block


def sequence(code, language="r"):
    return next(sequences_of(analyse(Document(code, language))))


def test_nodes_are_written_in_pre_order_with_their_roles():
    assert sequence("f(x, FALSE) # a comment").split("<LSEP>") == [
        "[language](name){r}",
        "[file; program](code){_}",
        "[statement; call](code){__}",
        "[call name; name](name){f}<LEND>",
        "[arguments; arguments](code){(_, _)}",
        "[argument 1; name](name){x}<LEND>",
        "[argument 2; literal](logical){FALSE}<LEND>",
    ]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("r", "for (i in v) if (i) t <- g(1)"),
        ("python", "for i in v:\n    if i:\n        t = g(1)"),
        ("java", "class A { void f() { for (int i : v) if (i) t = g(1); } }"),
    ],
)
def test_languages_share_their_roles(language, code):
    roles = set(re.findall(r"\[([\w ]+);", sequence(code, language)))
    assert roles >= {
        "iteration variable",
        "range",
        "body",
        "condition",
        "true branch",
        "assign",
        "call name",
        "argument 1",
    }


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", ""),
        (
            "python",
            "\ufeffif a and \\\r\n  b:  # c\r\n\tx = f'{a!r:>{w}}_}}' 'é\\n'\r\n  # d\r\n\tpass\r\nelse: y = '''<LSEP>\n}'''",
        ),
        ("python", "def _f(_):\n    return (1,\n2); z = 3\n@d\nclass A:\n  def m(self): ...\n"),
        ("java", 'class A { /* c\n */ char c = \'}\'; String s = """\n  _\\;"""; int x = a - -b; // d\n}'),
        ("r", 'f <- function(`a_}`) {\n  if (x) 1 # c\n  else r"(\\)"\n}; x < -1; m[, 2]'),
    ],
)
def test_awkward_code_round_trips(language, code):
    assert survives(analyse(Document(code, language)))


@pytest.mark.parametrize("language", LANGUAGES)
def test_exercises_round_trip(language):
    assert all(survives(analyse(Document(code, language))) for code in read_exercises(language)[:40])


@pytest.mark.parametrize("language", ["python", "java", "r"])
def test_generated_programs_round_trip_whatever_their_comments(language):
    rng, checked = random.Random(0), 0
    for _ in range(80):
        if language == "java":
            code = f"class A {{ void f() {{ {java_block(rng, {'a'}, {'b'}, 2)} }} }}"
        else:
            code = expand("S\nS\nS\n", PYTHON if language == "python" else R, rng, 3)
        noisy = re.sub(
            "\n", lambda _: rng.choice(["\n", "\r\n", f" {LANGUAGES[language].comment} c\n\n"]), code
        )
        program = analyse(Document(noisy, language))
        if first_error(program.syntax.trees) is None:
            assert survives(program) and sequence(noisy, language) == sequence(code, language), noisy
            checked += 1
    assert checked > 50


def test_windows_overlap_and_leave_no_word_out():
    program = analyse(Document("\n".join(read_exercises("r")[:10]), "r"))
    seen = [{piece.token for piece in TREE.window(program, body).pieces} for body in TREE.cut(program)]
    assert set().union(*seen) >= {index for index, token in enumerate(program.tokens) if token.word}
    assert len(seen) > 3 and all(one & other - {None} for one, other in pairwise(seen))


GOOD = sequence("if (x) f('a')")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f(x)", "naming its language"),
        (GOOD.replace("{r}", "{cobol}"), "cobol"),
        (GOOD.rpartition("<LSEP>")[0], "still waits"),
        (GOOD + "<LSEP>[a](name){b}<LEND>", "no hole is left"),
        (GOOD.replace("{x}<LEND>", "{x}"), "must follow each leaf"),
        (GOOD.replace("{x}", "{\\q}"), "unknown escape"),
        (GOOD.replace("(name){x}", "{x}"), "does not start a node"),
        ("[language](name){r}" + "<LSEP>[a](code){_}" * 5_000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_sequence_is_refused_with_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        code_of(text)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.integers(0, len(GOOD)), st.integers(0, 30), st.text("[](){}<>_\\;LSEPND\n é", max_size=6))
def test_a_damaged_sequence_gives_code_or_a_clear_error(at, length, junk):
    with suppress(UserError):
        language, code = code_of(GOOD[:at] + junk + GOOD[at + length :])
        assert language in LANGUAGES and code.endswith("\n")


def test_the_command_goes_there_and_back(tmp_path):
    def tree(*arguments, given=None):
        command = [sys.executable, "-m", "rastaserver", "tree", *arguments]
        return subprocess.run(command, input=given, capture_output=True)

    (file := tmp_path / "a.Rmd").write_bytes(
        "Prose\n```{r}\nx <- 'é' # c\n```\n```{r}\nx + 1\n```\n".encode()
    )
    assert tree("--to-code", "-", given=tree(file).stdout).stdout.decode() == "x <- 'é'\nx + 1\n"
    (broken := tmp_path / "b.py").write_text("x = 1\ny = (")
    for result, cause in (
        (tree(broken), b"line 2 has a syntax error"),
        (tree("--to-code", broken), b"line 1 is not"),
    ):
        assert (result.returncode, result.stdout) == (2, b"") and cause in result.stderr
