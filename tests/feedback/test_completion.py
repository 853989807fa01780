import builtins
import keyword
import math
import random
import sys

import pytest

from rastaserver.feedback.completion import complete
from rastaserver.feedback.inline_completion import complete_line
from rastaserver.languages.program import analyse
from rastaserver.text.document import Document

pytestmark = pytest.mark.real_model

BILL = "def bill(prices):\n    running_total = 0\n    for price in prices:\n        running_total += price\n    return "


def completions(model, language, marked, analysed=None, **options):
    document = Document(marked.replace("$0", ""), language)
    program = analyse(Document(analysed, language) if analysed else document)
    return [each.text for each in complete(model, document, marked.index("$0"), program, **options)]


@pytest.mark.parametrize(
    ("language", "marked", "first"),
    [
        ("python", BILL + "$0\n", "running_total"),
        ("python", BILL + "running_t$0\n", "running_total"),
        ("python", "squares = []\nfor n in range(9):\n    squares.app$0\nprint(squares)\n", "append"),
        ("python", "for n in range(9):\n    if n > 5:\n        br$0\n", "break"),
        (
            "java",
            "class A { void f(String[] words) {\n for (String word : words) {\n System.out.println($0);\n } } }",
            "word",
        ),
        (
            "java",
            "class A { void f() {\n Scanner in = new Scanner(System.in);\n int n = in.$0\n } }",
            "nextInt",
        ),
        ("r", "exam.scores <- c(70, 80)\nmean.score <- mean(ex$0)\n", "exam.scores"),
        ("r", "library(tidyverse)\ncars %>% group_b$0", "group_by"),
    ],
)
def test_the_first_completion(model, language, marked, first):
    assert completions(model, language, marked)[0] == first


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("python", "x = 1  # the $0"),
        ("python", "x = 'a$0b'"),
        ("java", "/* in$0t */"),
        ("r", "x <- 1 # x$0\n"),
        ("python", 'def f(total):\n    """Return the tot$0'),
        ("python", "total = 1\nprint('tot$0"),
        ("java", "int total;\n/**\n * The tot$0"),
        ("r", 'total <- "a\ntot$0'),
        ("python", "x = 1.$0"),
        ("python", "x = 1_000.e$0"),
        ("python", "x = ...$0"),
        ("java", "double x = 2.$0"),
        ("r", "x <- 1.$0"),
        ("r", "x <- y ~ .$0"),
    ],
)
def test_comments_strings_and_numbers_get_none(model, language, marked):
    assert completions(model, language, marked) == []


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("python", "import os$0"),
        ("python", "import pick$0"),
        ("python", "import numpy as n$0"),
        ("python", "from math import exp$0"),
        ("python", "from shapes import ar$0"),
        ("python", "import sys\ninput = sys.stdin.readline$0"),
        ("python", "for score in scores:\n    total += score$0"),
        ("python", "score = scores = 1\nprint(score$0, 2)"),
        ("python", "total = 1\ndef f(a,\n      tot$0"),
        ("python", "def f(p):\n    p.xy = 1\n    return p.x$0"),
        ("java", "class Shape {}\nclass Box extends Sh$0"),
        ("java", "class A { int counter; void f() { int count$0"),
        ("python", "import sys\nline = sys.stdin.readline\nread = sys.stdin.read$0"),
        ("python", "first_name = args.f$0"),
        ("r", "a <- theme$axis.text.x\nb <- theme$axis.text$0"),
        ("r", "pid <- 1\nx <- 2 * pi$0"),
    ],
)
def test_an_editor_gets_no_list_where_the_word_may_be_complete(model, language, marked):
    assert completions(model, language, marked, while_typing=True) == []


@pytest.mark.parametrize(
    ("language", "marked", "first"),
    [
        ("python", BILL + "runni$0\n", "running_total"),
        ("python", "from math import sq$0", "sqrt"),
        ("python", "import math as m\nprint(m.fac$0)", "factorial"),
        ("python", "for index, item in enu$0", "enumerate"),
        ("java", "class A { void f(ArrayList<String> names) { names.isE$0", "isEmpty"),
        ("r", "exam.scores <- c(70, 80)\nmean.score <- mean(exam.s$0)\n", "exam.scores"),
    ],
)
def test_an_editor_gets_a_list_where_the_word_is_unfinished(model, language, marked, first):
    assert completions(model, language, marked, while_typing=True)[0] == first


def test_the_members_of_a_known_module_are_real(model):
    assert completions(model, "python", "from math import pi$0") == ["pi"]
    for marked in ("from math import $0", "from math import p$0", "import math\nx = math.$0"):
        words = completions(model, "python", marked)
        assert words and set(words) <= set(dir(math))
    assert set(completions(model, "python", "import o$0")) <= sys.stdlib_module_names


def test_no_typed_prefix_is_extended_into_an_invented_word(model):
    rng = random.Random(0)
    real_words = {
        *dir(builtins),
        *keyword.kwlist,
        "_",
        "self",
        "cls",
        "bill",
        "prices",
        "price",
        "running_total",
    }
    for _ in range(100):
        prefix = "".join(rng.choices("abcdefilmnoprstu", k=rng.randint(1, 3)))
        assert set(completions(model, "python", f"{BILL}{prefix}$0")) <= real_words


def test_another_functions_variables_are_not_offered(model):
    assert "running_total" not in completions(model, "python", BILL + "0\n\nprint(ru$0")


def test_an_analysis_of_the_text_a_moment_ago_will_do(model):
    earlier = BILL.removesuffix("    return ")
    assert completions(model, "python", BILL + "$0", earlier)[0] == "running_total"


def test_typing_through_a_word_reuses_one_pass(model, passes):
    for length in range(8):
        assert "running_total" in completions(
            model, "python", BILL + "2 * " + "running_total"[:length] + "$0\n"
        )
    assert passes == ["predict"]


def test_the_rest_of_a_line_is_offered_only_when_it_is_sure(model):
    def rest(text):
        return complete_line(model, Document(text, "python"), len(text))

    assert rest("import sys\nimport numpy as n") == "p"
    assert rest("x = ") is None
    assert rest("# import numpy as ") is None
