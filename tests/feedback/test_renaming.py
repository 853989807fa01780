"""`«name»` marks all that a rename must change, and `$0` a binding of which no rename may be offered."""

import re

import pytest

from rastaserver.feedback.renaming import is_available, is_exported, obstacle, rename
from rastaserver.languages.program import analyse
from rastaserver.text.document import Document, apply_edits
from rastaserver.text.literate import read_literate
from rastaserver.text.notebook import Cell, join_cells

MARKED = re.compile("«(.*?)»")


def binding_in(language, marked, read=Document):
    """The first marked one."""
    program = analyse(read(re.sub(r"[«»]|\$0", "", marked), language))
    return program, program.occurrence_at[re.search(r"«|\$0", marked).start()].binding


def check_rename(language, marked, name="fresh", read=Document):
    program, binding = binding_in(language, marked, read)
    assert obstacle(program, binding) is None
    assert apply_edits(program.document.text, rename(program, binding, name)) == MARKED.sub(name, marked)


def check_withheld(language, marked, reason, read=Document):
    program, binding = binding_in(language, marked, read)
    assert reason in (obstacle(program, binding) or "")
    assert rename(program, binding, "fresh") is None


def check_names(language, marked, refused, accepted):
    program, binding = binding_in(language, marked)
    assert [name for name in refused.split() if rename(program, binding, name)] == []
    assert [name for name in accepted.split() if not rename(program, binding, name)] == []


def java(members):
    return f"class A {{ {members} }}"


def literate(text, language):
    return read_literate(text, [language]).documents[0]


@pytest.mark.parametrize(
    "marked",
    [
        "«x» = 1\nprint(f'x {«x»:>{«x»}}', [x for x in «x»], lambda x=«x»: x, a.x)  # x",
        "def f(xs):\n    if any((«y» := x) for x in xs): return «y»",
        "match p:\n    case P(x=«x») | [*«x»]: print(«x»)",
        "«n» = 0\ndef f():\n    global «n»\n    «n» += 1\ndef g(n): return n",
        "def f():\n    «n» = 0\n    def g():\n        nonlocal «n»\n        «n» += 1",
        "def f(«size»): return dict(size=«size»)\nf(«size»=1)\ng(size=2)",
        "f = lambda «size»: «size»\nf(«size»=1)",
        "def f(«size», /, **rest): return «size»\nf(1, size=2)",
        "def f(«item»): return «item»\nsorted(map(f, xs), key=f)",
        "@functools.cache\ndef f(«n»): return f(«n»=«n» - 1)",
        "class A:\n    def m(self, «x»): self.x = «x»",
        "def «f»(n): return «f»(n - 1)\nprint(«f»(3))",
        "«sum» = sum_of(xs)\ndef f(): return «sum»",
        "from math import *\n«x» = 1\nprint(«x»)",
        "def f():\n    «x» = 1\n    return «x», globals()\ndef g(): eval(s)",
        "def f():\n    «x» = 1\n    return «x»\ndef g(x):\n    x = 1 +* 2",
        "«größe» = '😀'\r\nprint(«größe»)",
    ],
)
def test_python_renames(marked):
    check_rename("python", marked)


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("import $0os", "imported"),
        ("$0json = None\nimport json", "imported"),
        ("class $0A: pass", "class"),
        ("class A:\n    $0x = 1", "belongs to a class"),
        ("class A:\n    def $0m(self): pass", "belongs to a class"),
        ("$0x = 1\nprint(f'{x=}')", "spelling"),
        ("def $0f(): pass\nprint(f.__name__)", "spelling"),
        ("@app.route('/')\ndef $0index(): pass", "spelling"),
        ("def f(*, $0size): pass", "spelling"),
        ("def f():\n    $0x = 1\n    return '{x}'.format(**locals())", "eval"),
        ("$0x = 1\ndef f(): return eval('x')", "eval"),
        ("$0\u00b5 = 1\nprint(\u03bc)", "look the same"),
        ("$0x = 1\nlist(map(eval, lines))", "eval"),
        ("$0x = 1\ndef f(): return globals()[name]", "eval"),
        ("__all__ = ['x']\n$0x = 1", "string"),
        ("def $0f():\n    '''\n    >>> f()\n    '''", "string"),
        ("$0limit = 1\ndf.query('a > @limit')", "string"),
        ("$0Row = list\ndef f(a: 'Row'): pass", "string"),
        ("def $0test_sum(): pass", "tools"),
        ("$0__version__ = 1", "tools"),
        ("$0sum = sum(xs)", "another variable"),
        ("def f(): return max(xs)\nf()\n$0max = 1", "another variable"),
        ("$0x = 1\nclass A:\n    if c: x = 2\n    y = x", "another variable"),
        ("$0e = 1\nfrom math import *\nprint(e)", "another variable"),
        ("def f($0size): pass\nf(**options)", "passed by name"),
        ("def f($0size): pass\ng = partial(f, size=1)", "passed by name"),
        ("def test_f($0tmp_path): pass", "passed by name"),
        ("class A:\n    def m(self, $0size): pass\na.m(size=1)", "passed by name"),
        ("class A(B):\n    def m(self, $0size): pass", "passed by name"),
        ("def f():\n    $0x = 1\n    print(x +* 2)", "syntax error"),
        ("$0x = 1\ndef f(:\n    pass", "syntax error"),
    ],
)
def test_python_withholds(marked, reason):
    check_withheld("python", marked, reason)


@pytest.mark.parametrize(
    ("marked", "refused", "accepted"),
    [
        ("$0x = 1", "class list None _ __x 1a a-b a.b x² ﬁn", "x y größe match"),
        ("g = h = 1\ndef f(a):\n    $0x = g + free\n    b = 1", "a b g free", "h f"),
        ("$0x = 1\ndef f(a): return x\ndef g(b): return b", "a f", "b"),
        ("def f():\n    $0x = 1\n    [x for i in a], [j for j in a]", "i", "j"),
        ("def f():\n    $0x = 1\n    def g():\n        global y", "y", "z"),
        ("def f():\n    [(y := 1) for $0x in a]", "y", "z"),
        ("$0x = 1\nclass A:\n    y = y", "y", "z"),
        ("def f($0x, **rest): pass\nf(1, y=2)", "y rest", "z"),
        ("def $0f(): pass", "test_f", "check"),
        ("__all__ = ['y']\n$0x = 1", "y", "z"),
    ],
)
def test_python_names(marked, refused, accepted):
    check_names("python", marked, refused, accepted)


@pytest.mark.parametrize(
    "members",
    [
        "int x; A(int «x») { this.x = «x»; } int x() { return x; }",
        "void f(int «n») { g(() -> «n», new Runnable() { public void run() { g(«n»); } }); }",
        "void f(int «n») { class B { int n; int g() { return n; } } g(«n»); }",
        "int s; void f(Object o) { if (!(o instanceof B «b»)) return; g(«b», s); }",
        "private int «twice»(int twice) { return this.«twice»(«twice»(twice)); }",
        "static int «gcd»() { return 1; } static class B { int f() { return «gcd»(); } }",
        "static int «n»; void f(int n) { g(n); } void h() { «n»++; }",
    ],
)
def test_java_renames(members):
    check_rename("java", java(members))


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ("public static void $0f() {}", "belongs to a class"),
        ("void $0f() {}", "belongs to a class"),
        ("@Test static void $0f() {}", "belongs to a class"),
        ("private int $0x;", "belongs to a class"),
        ("record R(int $0x) {}", "belongs to a class"),
        ("interface I { static void $0f() {} }", "spelling"),
        ("private void $0readObject(B in) {}", "tools"),
        ("private void $0f() {} private void f(int a) {}", "another method"),
        ("class B extends C { private void $0add(int a) {} }", "another method"),
        ("private void $0f(A other) { other.f(this); }", "through an object"),
        ("private void $0f() { g(this::f); }", "through an object"),
        ("class B { static int $0n; } class C extends B { int f() { return n; } }", "subclass"),
        ('private void $0f() { A.class.getDeclaredMethod("f"); }', "string"),
        ("void f(int $0n) { new B() { int g() { return n; } }; }", "inherit"),
        ("int s; void f(B o) { while (o instanceof C $0s) g(s); g(s); }", "pattern"),
        ("static int $0s; void f(B o) { while (o instanceof C s) g(s); g(s); }", "pattern"),
        ("void f(B o) { for (; !(o instanceof C $0s); ) o = g(); g(s); }", "pattern"),
        ("static final int $0RED = 1; void f(B c) { switch (c) { case RED: } }", "something else"),
        ("void f() { int $0x = 1; g(x) }", "syntax error"),
    ],
)
def test_java_withholds(members, reason):
    check_withheld("java", java(members), reason)


@pytest.mark.parametrize(
    ("members", "refused", "accepted"),
    [
        ("void f(int $0x) {}", "int var _ String 1a a.b", "y f $y"),
        ("int a, b; void f(int p) { int $0x = a + this.b; { int c; } g(d -> 1); }", "a p c d", "b g"),
        ("void f() { { int done; } for (int i; ; ) { int $0x; } int later; }", "i", "done later"),
        ("void f(int p) { g($0x -> Arrays.sort(x)); }", "p Arrays", "sort"),
        ("int a; private void $0f() { g(); o.h(); } void k() {}", "g h k toString", "a"),
    ],
)
def test_java_names(members, refused, accepted):
    check_names("java", java(members), refused, accepted)


@pytest.mark.parametrize(
    "marked",
    [
        "rm(list = ls())\n«x» <- 1; 2 -> «x»; names(«x») <- c(x = «x»$x); «`x`»$x",
        "f <- function() { «n» <- 0; function() «n» <<- «n» + 1 }; n <- 1",
        "«x» <- 1; f <- function(x) «x»[1] <<- x",
        "f <- function(x) { «mean» <- mean(x); «mean» }",
        "f <- function(«size») list(size = «size»); f(«size» = 1); g(size = 2)",
        "f <- function(«v») «v» + 1; sapply(xs, f)",
        "xs %>% map(function(«v») «v» + 1)",
        "«twice» <- function(v) 2 * v; d %>% mutate(y = «twice»(x))",
        "«d» <- read(); filter(«d», x > 1); «d» |> head()",
        "«limit» <- 1; filter(d, x > !!«limit»)",
        "«x» <- 1; data.frame(x = «x»)",
        "f <- function(a) { if (a) «y» <- 1 else «y» <- 2; «y» }",
        "f <- function() { «m» <- match.call(); eval(«m», parent.frame()) }",
        "f <- function(error_call = current_env()) { «n» <- 1; stop(«n», call = error_call) }",
    ],
)
def test_r_renames(marked):
    check_rename("r", marked)


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("$0x <- 1; d %>% filter(x > 1)", "column"),
        ("$0x <- 1; with(d, x)", "column"),
        ("$0x <- 1; d <- data.table(); d[x > 1]", "column"),
        ("$0x <- 1; lm(y ~ x)", "spelling"),
        ("$0x <- 1; data.frame(x)", "spelling"),
        ("$0x <- 1; cbind(x, 2)", "spelling"),
        ("show <- function(v) deparse(substitute(v)); $0x <- 1; show(x)", "spelling"),
        ("$0x <- 1; glue('{x} cm')", "string"),
        ("$0x <- 1; 'x' <- 2", "string"),
        ("$0x <- 1; get('x')", "string"),
        ("$0f <- function() 1; name <- 'f'; do.call(name, list())", "string"),
        ("$0x <- 1; get(name)", "eval"),
        ("f <- function(e) { $0x <- 1; inner <- new.env(); eval_tidy(e, env = inner) }", "eval"),
        ("peek <- function() parent.frame()$x; f <- function() { $0x <- 1; peek() }", "eval"),
        ("f <- function() { $0n <- 1; function() n }; environment(f())$n", "eval"),
        ("$0print.card <- function(x) 1", "tools"),
        ("$0`%+%` <- function(a, b) 1", "tools"),
        ("$0x <- 1; f <- function(a) { if (a) x <- 2; x }", "another variable"),
        ("x <- 1; f <- function(a) { if (a) $0x <- 2; x }", "another variable"),
        ("$0survey <- survey[1:9, ]", "another variable"),
        ("$0c <- 1; c(c, 2)", "another variable"),
        ("$0g <- function() 1; f <- function(g) g()", "another variable"),
        ("f <- function() $0count <<- 1", "another variable"),
        ("f <- function($0size) size; f(si = 1)", "passed by name"),
        ("f <- function($0size) size; sapply(xs, f, size = 1)", "passed by name"),
        ("f <- function($0size) size; g <- function(...) f(...)", "passed by name"),
        ("area <- function($0shape) UseMethod('size')", "passed by name"),
        ("server <- function($0input, output) 1; shinyApp(ui, server)", "passed by name"),
        ("f <- function() { $0x <- 1; g(x,, ] }", "syntax error"),
    ],
)
def test_r_withholds(marked, reason):
    check_withheld("r", marked, reason)


@pytest.mark.parametrize(
    ("marked", "refused", "accepted"),
    [
        ("$0x <- 1", "if TRUE T c mean _a .1 ... ..1 a-b", "total.price total_price"),
        ("$0x <- 1; filter(d, age > 1); glue('{height}')", "age height", "weight"),
        ("$0x <- 1; f <- function(a) { if (a) y <- 2; z <- 1; y + z }", "y", "z a"),
        ("y <- 1; f <- function(a) { if (a) $0x <- 2; x }", "y", "z"),
        ("y <- 1; f <- function(a) { $0x <- 2; x }", "a", "y"),
        ("$0g <- function() 1; f <- function(h, k) h()", "h print.g", "k"),
        ("f <- function($0x, ...) x; f(1, si = 2)", "si size", "s"),
    ],
)
def test_r_names(marked, refused, accepted):
    check_names("r", marked, refused, accepted)


def test_a_rename_spans_chunks_and_leaves_prose_alone():
    check_rename("r", "```{r}\n«x» <- 1\n```\nx\n```{r}\n«x»\n```\n", read=literate)


@pytest.mark.parametrize(
    "text", ["It is `r x`.", "```{r, eval = x}\n1\n```", "```{r}\n#| eval: !expr x\n```"]
)
def test_a_name_in_inline_code_or_chunk_options_stays(text):
    check_withheld("r", f"```{{r}}\n$0x <- 1\n```\n{text}\n", "other text", literate)
    program, binding = binding_in("r", f"```{{r}}\n$0y <- 1\n```\n{text}\n", literate)
    assert not is_available(program, binding, "x")


def test_magics_keep_the_names_that_they_use():
    def notebook(text, language):
        return join_cells([Cell(text, language), Cell("%timeit f(size=x)", language)], [language]).documents[
            0
        ]

    check_withheld("python", "$0x = 1", "other text", notebook)
    check_withheld("python", "def f($0size): pass", "passed by name", notebook)
    assert obstacle(*binding_in("python", "def f():\n    $0x = 1", notebook)) is None


@pytest.mark.parametrize(
    ("language", "marked", "exported"),
    [
        ("python", "def $0f(): pass", True),
        ("python", "def f($0a): pass", True),
        ("python", "def f($0a, /): pass", False),
        ("python", "def f():\n    def g($0a): pass", False),
        ("python", "def f():\n    $0x = 1", False),
        ("r", "$0x <- 1", True),
        ("java", java("static void $0f() {}"), True),
        ("java", java("private static void $0f() {}"), False),
        ("java", java("public void f(int $0a) {}"), False),
    ],
)
def test_names_that_other_files_may_use(language, marked, exported):
    assert is_exported(*binding_in(language, marked)) is exported


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("javascript", "function f(«n») { const g = n => n; return `${«n»}` + o.n + g({n: «n»}); }"),
        ("javascript", "«add»(1); function «add»(a) { return a && «add»(0); }"),
        ("c", "int «sum»(int n);\nint «sum»(int n) { return n ? n + «sum»(n - 1) : 0; }"),
        ("c", 'int n; void f() { int «n» = 1; struct s v = {.n = «n»}; scanf("n", &«n»); }'),
        ("go", "package p\nfunc f(n int) { { «n» := n + 1; g(«n», o.n) } }\n"),
        ("ruby", '«t» = 0\na.each { |v| «t» += v }\ndef f = t\nputs "#{«t»}", t: «t»'),
        ("php", '<?php $«n» = 0; function f() { global $«n»; return fn() => "$«n»"; } function g($n) {}'),
    ],
)
def test_further_languages_rename(language, marked):
    check_rename(language, marked)


@pytest.mark.parametrize(
    ("language", "marked", "reason"),
    [
        ("javascript", "let $0size = 1; g({size});", "spelling"),
        ("javascript", "export const $0size = 1;", "spelling"),
        ("javascript", "function f() { let $0x = 1; eval(s); }", "eval"),
        ("javascript", "var $0x = 1; window.x;", "eval"),
        ("javascript", "function $0add() {} e.innerHTML = '<a onclick=\"add()\">';", "string"),
        ("c", "#define TWICE (n * 2)\nint f(int $0n) { return TWICE; }", "other text"),
        ("c", '#include "own.h"\nint f(int $0n) { return TWICE(); }', "eval"),
        ("c", "int $0n; void f() { extern int n; }", "other text"),
        ("c", "int $0main() {}", "tools"),
        ("go", "package p\nfunc f($0url url.URL) {}\n", "other text"),
        ("go", "package p\nfunc f($0a int) { g(T{a: 1}) }\n", "field"),
        ("go", "package p\nfunc $0Sum() {}\n", "spelling"),
        ("ruby", "def f($0size:) = size", "spelling"),
        ("ruby", "$0size = 1\ng(size:)", "other text"),
        ("ruby", "$0size = 1\ng(binding)", "eval"),
        ("ruby", "def $0f = 1", "elsewhere"),
        ("php", "<?php function f($$0a) { return compact('a'); }", "eval"),
        ("php", "<?php $$0title = 1; include 'page.php';", "eval"),
        ("php", "<?php function f($$0size) {} f(size: 1);", "other text"),
        ("php", "<?php class A { function __construct(private $$0x) {} }", "spelling"),
    ],
)
def test_further_languages_withhold(language, marked, reason):
    check_withheld(language, marked, reason)


@pytest.mark.parametrize(
    ("marked", "refused", "accepted"),
    [
        (
            "int «count»(char *s) { return *s ? 1 + «count»(s + 1) : 0; }",
            "strlen toupper remainder",
            "length",
        ),
        ("int «rest»;", "remainder optarg size_t", "left_over"),
        ("int f(int «a») { return «a»; }", "BUFSIZ INT_MAX PRId64 L_tmpnam st_mtime", "remainder N X1 Size"),
        ("int f(int «a») { return «a»; } local g(P p) { return limit + p.size; }", "limit local", "size p"),
    ],
)
def test_a_name_that_a_c_header_may_define_is_refused(marked, refused, accepted):
    check_names("c", marked, refused, accepted)
