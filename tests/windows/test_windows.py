import random

import pytest

from model_training.sources import read_exercises
from rastaserver.languages import LANGUAGES
from rastaserver.languages.evidence import FEATURE_COUNT, Evidence
from rastaserver.languages.program import analyse
from rastaserver.languages.sites import variable_sites
from rastaserver.languages.windows import BODY_SIZE, cut, window_of
from rastaserver.text.document import Document


def texts(code, language="python"):
    program = analyse(Document(code, language))
    return [window_of(program, body).text for body in cut(program)]


@pytest.mark.parametrize(
    ("language", "messy", "clean"),
    [
        ("python", '\ufeffif a<b :\r\n\tf( a,b ) # c\r\n\x0c\r\n\t"""doc"""', "if a < b:\n    f(a, b)\n"),
        ("python", "x=[1,\r  2]\ry=x [0]", "x = [1, 2]\ny = x[0]\n"),
        (
            "java",
            "import a.B;class A\n{/* c */int f(int n){return n+1;}}",
            "class A {\nint f(int n) {\nreturn n + 1;\n}\n}\n",
        ),
        ("c", "void f(){if(a)b++;}", "void f() {\nif (a) b++;\n}\n"),
        ("r", "x<-1:n;if(x>1){y=x%%2}", "x <- 1:n\nif (x > 1) {\ny = x %% 2\n}\n"),
    ],
)
def test_layout_and_comments_never_reach_the_model(language, messy, clean):
    assert texts(messy, language) == [clean]


@pytest.mark.parametrize("language", LANGUAGES)
def test_windows_hold_each_token_once_and_an_edit_changes_few(language):
    code = "\n".join(read_exercises(language)[:30])
    program = analyse(Document(code, language))
    bodies = cut(program)
    assert [index for body in bodies for index in body] == list(range(len(program.tokens)))
    assert max(map(len, bodies)) <= BODY_SIZE
    before, changed = set(texts(code, language)), []
    for read in random.Random(0).sample([each for each in program.occurrences if each.reads], 12):
        edited = code[: read.end] + "z" + code[read.end :]
        changed.append(len(set(texts(edited, language)) - before))
    assert sorted(changed)[len(changed) // 2] == 1


def test_a_window_carries_its_headers_and_declarations():
    filler = "".join(f"        print({number}, {number} + 1, sep='')\n" for number in range(80))
    last = texts(f"def f(rows):\n    total = 0\n    for row in rows:\n{filler}        total += row\n")[-1]
    assert last.startswith("def f(rows):\n    total = 0\n    for row in rows:\n")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_truncation_can_be_analysed(language):
    code = read_exercises(language)[3]
    for end in range(0, len(code), 3):
        program = analyse(Document(code[:end], language))
        for window in (window_of(program, body) for body in cut(program)):
            for site in variable_sites(program, window):
                assert Evidence(program).describe(site).shape == (1 + len(site.alternatives), FEATURE_COUNT)
                assert not program.lines[program.tokens[window.pieces[site.piece].token].line].broken


def test_a_half_typed_line_does_not_change_what_the_model_reads():
    def window_text(text):
        program = analyse(Document(text, "python"))
        return window_of(program, cut(program)[0]).text

    assert window_text("a = 1\nprint(a)\nfor\n") == window_text("a = 1\nprint(a)\n")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_file_saved_on_windows_is_read_alike(language):
    for code in read_exercises(language)[:150]:
        assert texts("\ufeff" + code.replace("\n", "\r\n"), language) == texts(code, language)
