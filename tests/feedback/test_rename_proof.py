"""A rename needs proof that no other appearance of the name, here or in a sibling file, refers to it."""

import random
import re

import pytest

from rastaserver import siblings
from rastaserver.feedback.renaming import obstacle, rename
from rastaserver.languages.appearances import is_provably_unused
from rastaserver.languages.program import analyse
from rastaserver.sources import read_source
from rastaserver.text.document import Origin
from tests.feedback.test_renaming import binding_in, check_rename, check_withheld, java, literate


@pytest.mark.parametrize(
    ("language", "marked", "reason"),
    [
        ("r", "$0v <- 1:3; as.data.frame(v)", "`as.data.frame`"),
        ("r", "$0v <- 1:3; base::cbind.data.frame(v, 2)", "`cbind.data.frame`"),
        ("r", "$0v <- 1:3; v |> table()", "`table`"),
        ("r", "$0v <- 1:3; v |> sort() |> hist()", "`hist`"),
        ("r", "$0v <- 1:3; print(unknown(sum(v)))", "`unknown`"),
        ("r", "$0v <- 1:3; v %unknown% 2", "`%unknown%`"),
        ("r", "$0v <- 1:3; object$method(v)", "`object$method`"),
        ("r", "f <- function(g) { $0v <- 1; g(v) }", "`g`"),
        ("r", "wrap <- function(...) data.frame(...); $0v <- 1; wrap(v)", "`wrap`"),
        ("r", "print.box <- function(b) deparse(substitute(b)); $0v <- 1; print(v)", "`print`"),
        ("r", "$0v <- 1:3; interaction.plot(v, b, c)", "`interaction.plot`"),
        ("r", "$0v <- 1:3; lapply(d, table, v)", "`table`"),
        ("r", "$0v1 <- 1; lapply(paste0('v', 1), get)", "eval"),
        ("r", "$0v1 <- 1; lm(as.formula(paste0('y ~ v', 1)))", "eval"),
        ("python", "$0v = 1\nfor text in {'a > @v': 1}: d.query(text)", "string"),
        ("python", "def peek(): return sys._getframe(1).f_locals\ndef f():\n    $0v = 1\n    peek()", "eval"),
        ("python", "def $0draw(): screen.clear()", "tools"),
        ("r", "$0d <- mtcars; summary(lm(mpg ~ wt, d))", "`lm`"),
        ("r", "f <- function(d) { $0v <- 1; filter(d, a > .env$v) }", "other text"),
        ("r", "f <- function(d) { $0v <- 1; filter(d, a > .env[['v']]) }", "other text"),
        ("r", "$0v <- 'a'; d[, ..v]", "other text"),
        ("r", "f <- function() { $0v <- 1; render('<<v>>') }", "string"),
        ("r", "template <- '$v'; f <- function() { $0v <- 1; render(template) }", "string"),
        ("r", "$0v <- 1; e <- as.environment(1); e$v", "eval"),
        ("python", "def f(d):\n    $0v = 1\n    return d.query('a > 0 ' 'and b > @v')", "string"),
        ("python", "Q = 'a > @v'\ndef f(d):\n    $0v = 1\n    print(d.query(Q))", "string"),
        ("python", "$0rows = load()\nprint(duckdb.sql(f'select * from\\nrows limit {n}'))", "string"),
        ("python", "$0V = NewType('V', int)", "string"),
        ("python", "def $0f(): pass\npatch(__name__ + '.f')", "string"),
        ("python", "$0v = 1\nshow(t'{v + 1}')", "spelling"),
        ("python", "def $0f(s): pass\nd.agg([f, g])", "spelling"),
        ("python", "def $0f(): pass\nfor each in [f]: print(each.__name__)", "spelling"),
        ("python", "import __main__\n$0v = 1\nprint(__main__.v)", "eval"),
        ("java", "record P(int a, int b) { P(int $0a, int b) { this.a = a; this.b = b; } }", "spelling"),
        ("java", "record P(int... a) { P(int... $0a) { this.a = a; } }", "spelling"),
        ("java", "int $0v; void main() { var self = this; self.v++; }", "other text"),
        ("java", "int f() { return v; }\nint $0v = 1;", "other text"),
        ("javascript", "function $0f() {} for (const each of [f]) console.log(each.name);", "spelling"),
        ("javascript", "var $0v = 0; setTimeout('v++');", "string"),
    ],
)
def test_an_appearance_that_may_be_related_withholds_the_rename(language, marked, reason):
    check_withheld(language, marked, reason)


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("r", "«v» <- 1; cat(paste('v is', «v»), v.max, d$v, d[['v']]); c(v = «v»)  # v"),
        ("r", "«v» <- 1:3; «v» |> sum(); «v» %>% unknown(); data.frame(a = «v»); «v» %in% 2"),
        ("r", "twice <- function(a) 2 * a; «v» <- 1; twice(«v»)"),
        ("r", "«n» <- 1; s <- 'a\\n'; unknown(function() 1)"),
        ("python", "«v» = int(input('v? '))\nprint('v: {}'.format(«v»), d['v'], s == 'v', o.v, g(v=«v»))"),
        ("python", "«d» = 1\ns = '%d' % «d» + f'{«d»:d}'"),
        ("python", "«f» = 1\ns = f'{«f»}'"),
        ("python", "def «f»(a): return a\nprint(«f»(1), sorted(xs, key=«f»))"),
        ("java", java('void f() { int «v» = 1; g("v", o.v, «v»); }')),
        ("java", "record P(int a) { P(String «s») { this(«s».length()); } }"),
        ("java", "void main() { «v»++; }\nint «v» = 0;\nvoid set(int v) { this.«v» = v; }"),
        ("javascript", "function f() { let «v» = 1; g('v', «v»); }"),
    ],
)
def test_unrelated_appearances_are_left_alone(language, marked):
    check_rename(language, marked)


@pytest.mark.parametrize(
    ("language", "other", "chunk"),
    [("r", "python", "print(r.v)"), ("python", "r", "py$v"), ("r", "sql", "?v")],
)
def test_a_name_in_a_chunk_of_another_language_stays(language, other, chunk):
    text = f"```{{{language}}}\n$0v = 1\n```\n\n```{{{other}}}\n{chunk}\n```\n"
    check_withheld(language, text, "other text", literate)


@pytest.mark.parametrize(("language", "template"), [("python", "$0v = 1\n{}"), ("r", "$0v <- 1\n{}")])
def test_no_string_that_reaches_an_unknown_call_loses_its_variable(language, template):
    rng = random.Random(0)
    for _ in range(200):
        before = rng.choice(["", " ", "@", ".", "$", "<<", "{", "a+", "\\n", "\\\\"])
        after = rng.choice(["", " ", ".a", "[1]", ">>", "}", "\\n"])
        expression = f"'{before}v{after}'"
        for _ in range(rng.randrange(3)):
            expression = rng.choice(["({})", "list({})", "format({})"]).format(expression)
        expression = rng.choice(["{}", "print({})"]).format(f"unknown({expression})")
        assert obstacle(*binding_in(language, template.format(expression))), expression


@pytest.mark.parametrize(
    ("language", "marked", "is_unused"),
    [
        ("r", "f <- function(a, $0b) { cat('b'); a }", True),
        ("r", "f <- function(d, $0b) filter(d, a < .env$b)", False),
        ("r", "f <- function(d, $0b) d[, ..b]", False),
        ("r", "f <- function(a, $0b) UseMethod('f')", False),
        ("r", "peek <- function() parent.frame()$b; f <- function($0b) peek()", False),
        ("python", "def f(d, $0b):\n    return d.where('a < @b')", False),
        ("python", "class A:\n    $0b = 1\nprint(A.b)", False),
        ("java", java("int $0b; int f(A other) { return other.b; }"), False),
    ],
)
def test_a_variable_is_called_unused_only_with_the_same_proof(language, marked, is_unused):
    assert is_provably_unused(*binding_in(language, marked)) is is_unused


def write_project(directory, files):
    """The program of the first file, and its binding at `$0`."""
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text.replace("$0", ""))
    name, marked = next(iter(files.items()))
    program = analyse(read_source(directory / name).with_origin(Origin(directory / name)).documents[0])
    return program, program.occurrence_at[marked.index("$0")].binding


NOTEBOOK = '{"cells": [{"cell_type": "code", "source": "import shapes\\nshapes.area(1)"}]}'


@pytest.mark.parametrize(
    "files",
    [
        {"shapes.py": "def area($0w): pass", "main.py": "from shapes import area\narea(w=1)"},
        {"shapes.py": "def area($0w): pass", "main.py": "import shapes\nshapes.area(**{'w': 1})"},
        {"shapes.py": "class Box:\n    def put(self, $0w): pass", "main.py": "import shapes\nb.put(w=1)"},
        {"shapes.py": "def $0area(): pass", "main.py": "from shapes import area as size"},
        {"shapes.py": "def $0area(): pass", "tests/test_a.py": "import shapes\nshapes.area()"},
        {"shapes.py": "def $0area(w): pass", "work.ipynb": NOTEBOOK},
        {"shapes.py": "$0n = 1", "main.py": "from shapes import *\nn = n + 1"},
        {
            "shapes.py": "$0n = 1",
            "main.py": "from both import *\nprint(n)",
            "both.py": "from shapes import *",
        },
        {"lib/__init__.py": "$0n = 1", "main.py": "import lib\nlib.n"},
        {"src/shapes.py": "$0n = 1", "tests/check.py": "patch('shapes.n', 2)"},
        {"load.R": "$0scores <- 1", "plot.R": "plot(scores)"},
        {"util.R": "f <- function($0size) size", "report.Rmd": "```{r}\nsource('util.R')\nf(si = 1)\n```\n"},
        {"Util.java": "class Util { static int $0n; }", "Main.java": "class Main { int m = Util.n; }"},
        {"sum.c": "int $0sum(int a) { return a; }", "main.c": "int sum(int); int b = 1;"},
        {"sum.c": "int $0sum(int a) { return a; }", "sum.h": "int sum(int);"},
        {"app.js": "function $0start() {}", "index.html": "<body onload=start()>"},
        {"a.go": "package p\nfunc $0sum() {}\n", "b.go": "package p\nfunc g() { sum() }\n"},
    ],
    ids=lambda files: " ".join(files),
)
def test_a_use_in_a_sibling_file_withholds_the_rename(tmp_path, files):
    program, binding = write_project(tmp_path / "project", files)
    assert re.search(f"used in {list(files)[1].split('/')[-1]}", obstacle(program, binding) or "")
    assert rename(program, binding, "fresh") is None


@pytest.mark.parametrize(
    "files",
    [
        {"shapes.py": "def area($0w): pass", "main.py": "from shapes import area\nw = 1\narea(w)"},
        {"shapes.py": "def f():\n    $0n = 1", "main.py": "import shapes\nprint(n, shapes.n)"},
        {"shapes.py": "$0n = 1", "main.py": "import shapes\nn = 2\nprint('n', n)  # n"},
        {"week1.py": "$0n = 1", "week2.py": "print(n, a.n)"},
        {"week1.R": "$0n <- 1", "week2.R": "n <- 2; print(n); d$n"},
        {"A.java": "class A { static int $0n; }", "B.java": "class B { static int n; int m = n; }"},
    ],
    ids=lambda files: " ".join(files),
)
def test_an_unrelated_name_in_a_sibling_file_does_not(tmp_path, files):
    assert rename(*write_project(tmp_path / "project", files), "fresh")


def test_a_new_name_may_not_hide_one_in_a_file_that_imports_everything(tmp_path):
    files = {"shapes.py": "$0n = 1", "main.py": "total = 2\nfrom shapes import *\nprint(total)"}
    program, binding = write_project(tmp_path / "project", files)
    assert rename(program, binding, "total") is None and rename(program, binding, "count")


def test_too_many_siblings_withhold_only_top_level_names(tmp_path, monkeypatch):
    monkeypatch.setattr(siblings, "MAX_SIBLINGS", 1)
    others = {"b.py": "", "c.py": ""}
    assert "other files" in obstacle(*write_project(tmp_path / "one", {"a.py": "$0n = 1"} | others))
    assert obstacle(*write_project(tmp_path / "two", {"a.py": "def f():\n    $0n = 1"} | others)) is None
