"""Names marked with the same raised digit are one binding. A raised zero marks a word that has none."""

import re
from collections import defaultdict
from importlib.resources import files
from textwrap import dedent

import pytest

from rastaserver.languages.program import analyse
from rastaserver.text.document import Document
from rastaserver.text.literate import read_literate

MARK = re.compile("[⁰¹²³⁴⁵]")


def check(language, marked, read=Document):
    marked = dedent(marked)
    program = analyse(read(MARK.sub("", marked), language))
    groups = defaultdict(set)
    for index, mark in enumerate(MARK.finditer(marked)):
        end = mark.start() - index
        use = program.occurrence_around(end)
        groups[mark.group()].add(use.binding if use and use.end == end else None)
    assert groups.pop("⁰", {None}) == {None}
    assert all(len(group) == 1 for group in groups.values()), "one binding was split"
    bindings = [group.pop() for group in groups.values()]
    assert None not in bindings
    assert len(set(bindings)) == len(bindings), "two bindings were merged"


def only_binding(language, source, name):
    (binding,) = (each for each in analyse(Document(source, language)).bindings if each.name == name)
    return binding


@pytest.mark.parametrize(
    "marked",
    [
        "x¹ = 1\ndef f(x²):\n    return lambda: x²\nprint⁰(x¹)",
        "x¹ = 1\ndef f():\n    print(x²)\n    x² = 2",
        "x¹ = 1\ndef f(x²=x¹, *, y: x¹ = x¹) -> x¹: return x²",
        "def f(*a¹, **k²): return g(*a¹, **k²), lambda *a³: a³",
        "x¹ = []\n[x² for x² in x¹ if x²]\n{x³: y⁴ for x³ in x¹ for y⁴ in x³}\nx¹",
        "def f(xs):\n    [y¹ for x² in xs if (y¹ := x²)]\n    return y¹, x⁰",
        "def f():\n    global n¹\n    n¹ = 1\n    def g(): return n¹\nprint(n¹)",
        "n¹ = 0\ndef f():\n    n² = 0\n    def g():\n        nonlocal n²\n        n² += 1",
        "match p:\n    case P⁰(x⁰=x¹, y=[a², *r³]) | {'k': a², **r³} as w⁴: x¹, a², r³, w⁴",
        "c¹ = red² = 1\nmatch p:\n    case c¹.red⁰: pass\n    case -1 | o³: o³",
        "x¹ = w² = 1\nf'x⁰ {x¹=} {x¹!r:>{w²}} {{x⁰}}'",
        "x¹ = 1\nclass A:\n    x² = x¹\n    y = [x¹ for _ in x²]\n    def m(self): return x¹, self.x⁰",
        "x¹ = 1\ndef f(x²):\n    class A:\n        x³ = x¹\n    class B:\n        y = x²",
        "T¹ = 1\ndef f²[T³: int, *U⁴](a: T³, b=T¹) -> U⁴: return T³\nf²(T¹)",
        "class A¹[T²](B[T²]):\n    V³ = int\n    def m[U⁴](self, u: U⁴, v: V³) -> T²: A¹",
        "T¹ = 1\ntype Pair²[T³] = list[T³]\nprint(Pair², T¹)",
        "import os¹.path⁰, numpy⁰ as np²\nfrom a⁰.b⁰ import c³, d⁰ as e⁴\nos¹, np², c³, e⁴, path⁰",
        "with a as (b¹, [c², (d³, *e⁴)]), f as g⁰.h⁰: b¹, c², d³, e⁴",
        "try: pass\nexcept E as e¹: e¹",
        "x¹ = 1\ndef f():\n    del (y, [x²])",
        "size¹ = 1\ndict(size⁰=size¹).size⁰\nv: list[int].size⁰",
        "größe¹ = '😀'\r\nprint(größe¹)\rgröße¹",
        "def f(total¹):\n    count² = total¹\n    print(total¹ + count², \n",
        "def f(total¹):\n    if total¹ >\n    return total¹",
    ],
)
def test_python(marked):
    check("python", marked)


@pytest.mark.parametrize(
    "members",
    [
        "int x¹; A(int x²) { this.x¹ = x²; other.x⁰ = 1; } int get() { return x¹; }",
        "void f() { use(x¹); int x² = 1; use(x²); } int x¹;",
        "void f() { { int x¹ = 1; x¹++; } { int x² = 2; x²++; } x⁰++; }",
        "void f() { for (int i¹ = 0; i¹ < 9; i¹++) g(i¹); for (int i² : i⁰) g(i²); }",
        "int x¹; void f(int y²) { g(x³ -> x³ + y², (x⁴, z) -> x⁴, () -> x¹); }",
        "int x¹; class B { int x²; int f() { return x² + this.x²; } } class C { int f() { return x¹; } }",
        "void f(int n¹, int m²) { new B(m²) { int m³; int g() { return n¹ + m³; } }; }",
        "void f(int k) { switch (k) { case 1: int x¹ = 1; break; default: x¹ = 2; } x⁰++; }",
        "void f(Object o) { switch (o) { case B b¹ when b¹.ok() -> g(b¹); case C b² -> g(b²); } }",
        "int s¹; void f(Object o) { if (o instanceof B s² && s².ok()) g(s²); g(s¹); }",
        "void f(Object o) { if (!(o instanceof B s¹)) return; g(s¹); }",
        "void f(Object o) { if (o instanceof P⁰(int a¹, Q(var b²))) g(a¹, b²); }",
        "int r¹; void f() { try (B r² = g()) { r².h(); } catch (E e³) { g(r¹, e³); } finally { g(r¹); } }",
        "int size¹; int size²() { return size²() + this.size²() + size¹ + b.size⁰(); }",
        "record R(int a¹, int... b²) { R { g(a¹, b²); } }",
        "void f(int x¹) { x⁰: while (x¹ > 0) { break x⁰; } g(x¹::x⁰); }",
        "void f(int total¹) { int count² = total¹; g(count² + ); g(total¹) }",
    ],
)
def test_java(members):
    check("java", f"class A {{ {members} }}")


@pytest.mark.parametrize(
    "marked",
    [
        "a¹ <- 1; b² = 2; 3 -> c³; 4 ->> d⁴; a¹ + b² + c³ + d⁴",
        "f <- function() { a¹ = b² <- 1; a¹ + b² }; b⁰",
        "x¹ <- 1; f <- function(x², y = x²) \\(z) x² + z; x¹",
        "x¹ <- 1; f <- function() { x² <- x¹ + 1; x² }",
        "n¹ <- 0; f <- function() { n² <- 0; function() { n² <<- n² + 1 } }; g <- function() n¹ <<- 1",
        "f <- function() made¹ <<- 1; made¹",
        "x¹ <- 1; f <- function(x²) { x¹$a[x²] <<- x²; names(x¹)[1] <<- 2 }",
        "x¹ <- 1; names² <- 2; names⁰(x¹) <- names²; x¹[1] <- x¹$x⁰ + x¹@x⁰",
        "x¹ <- 1; x¹ |> f(x⁰ = x¹) %>% g(x¹); x⁰::x⁰",
        "mean¹ <- mean⁰(x); mean¹",
        "f <- function() { for (i¹ in 1:3) { if (i¹ > 1) print(last²); last² <- i¹ } }",
        "x¹ <- 1; local({ x² <- 2; x² }); x¹",
        "`a b`¹ <- 1; y² <- `a b`¹; `y`²",
        "x¹ <- 1\nf <- function() {\n" + "g <- function() x²\n" * 9 + "x² <- 2\nx²\n}",
        "total¹ <- 1\ncount² <- total¹\nprint(count², total¹, ",
    ],
)
def test_r(marked):
    check("r", marked)


def test_no_query_gives_a_node_a_fourth_capture_which_tree_sitter_would_drop():
    for query in files("rastaserver.languages").joinpath("queries").iterdir():
        assert not re.search(r"(@[\w.]+\s+){3}@", query.read_text()), query.name


def test_chunks_share_one_scope_even_around_a_broken_one():
    marked = "```{r}\nx¹ <- 1\n```\nx⁰\n```{r}\nf(((\n```\n```{r}\nx¹ + 1\n```\n"
    check("r", marked, lambda text, language: read_literate(text, [language]).documents[0])


@pytest.mark.parametrize(
    ("use", "uncertain"),
    [
        ("filter(d, x > 1)", True),
        ("dplyr::summarise_at(d, x)", True),
        ("d %>% anything(x)", True),
        ("d |> anything(x)", True),
        ("with(d, x)", True),
        ("lm(y ~ x)", True),
        ("f(x, data = d)", True),
        ("ggplot(d, aes(x))", True),
        ("d <- fread(path); d[x > 1]", True),
        ("foreach(x = 1:3) %do% x", True),
        ("d[x > 1]", False),
        ("filter(x, y > 1)", False),
        ("x %>% sum()", False),
        ("list(data = d, other = x)", False),
        ("expand_limits_by_hand(d, x)", False),
    ],
)
def test_a_name_that_may_be_a_column_is_uncertain(use, uncertain):
    assert only_binding("r", f"x <- 1\n{use}", "x").reads[0].uncertain is uncertain


@pytest.mark.parametrize(
    ("code", "declared", "is_final"),
    [
        ("void f() { final int a = 1, x[] = {}; }", "int[]", True),
        ("void f(Map<String, List<B>> x) {}", "Map<String,List<B>>", False),
        ("void f() { for (final int x[] : rows) {} }", "int[]", True),
        ("private static final long x = 1;", "long", True),
        ("void f(int... x) {}", "", False),
    ],
)
def test_declared_types(code, declared, is_final):
    binding = only_binding("java", f"class A {{ {code} }}", "x")
    assert (binding.type, "final" in binding.modifiers) == (declared, is_final)


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        (
            "javascript",
            "let x¹ = 1; function f(x²) { return () => x²; } { let x³ = 2; x³++; } g(x¹, o.x⁰, {x⁰: 1})",
        ),
        ("javascript", "function f() { g(v¹); if (t) { var v¹ = 1; let w² = 2; } return v¹ + w⁰; } v⁰"),
        ("javascript", "for (let i¹ = 0; i¹ < 9; i¹++) g(i¹); for (const i² of a) g(`${i²}`); i⁰ = 1"),
        ("javascript", "const {a¹, k⁰: b², c³ = d⁰, ...e⁴} = o; g(a¹, b², {c³}, e⁴)"),
        (
            "javascript",
            "f¹(); function f¹() { f¹(); } g(function h²() { h²(); }); h⁰; try {} catch (e³) { e³ }",
        ),
        ("javascript", "import a¹, {b², c⁰ as d³} from 'm'; class K⁴ { m() { return new K⁴(a¹, b², d³); } }"),
        ("javascript", "function f(total¹) { let count² = total¹; g(count² + ); g(total¹) }"),
        (
            "c",
            "int x¹; int f(int x²) { return x²; } int g() { h(x¹); int x³ = 1; { int x⁴; x⁴++; } return x³; }",
        ),
        ("c", "int f¹(int n²); int *g() { f¹(n⁰); } int f¹(int n³) { return f¹(n³); }"),
        (
            "c",
            "void f(int *p¹, int a²[][2], int (*c³)(int p⁴)) { for (int i⁵ = 0; i⁵; ) c³(p¹->a⁰, a²[i⁵]); i⁰; }",
        ),
        (
            "c",
            "#define N⁰ 3\nstruct s { int x⁰; }; void f() { int x¹ = 1, y²[N⁰]; struct s v = {.x⁰ = x¹}; g(&y²); }",
        ),
        ("go", "package p\nfunc f() { x² := x¹ + 1; { x³ := x²; g(x³) }; g(x², o.x⁰) }\nvar x¹ = 1\n"),
        (
            "go",
            "package p\nfunc f() (e¹ error) { a², e¹ := g(); if a³ := a²; a³ > 0 { e⁴ := a³; g(e⁴) }; return e¹ }\n",
        ),
        (
            "go",
            "package p\nfunc f(v¹ []int) { for i², v³ := range v¹ { g(func(i⁴ int) { g(i⁴, v³) }, i²) }; g(v¹) }\n",
        ),
        (
            "go",
            "package p\nfunc f(v¹ any) { switch v² := v¹.(type) { case int: w³ := v²; g(w³)\ndefault: g(w⁰) } }\n",
        ),
        ("ruby", 'x¹ = 1\ndef f(y²)\n  x⁰\n  x³ = y²\n  x³\nend\nputs "#{x¹}", o.x⁰'),
        ("ruby", "t¹ = 0\na.each { |v²| t¹ += v²; u³ = v²; u³ }\nu⁰\nu⁴ = 1\nb.each do |t⁵| t⁵ end\nt¹ + u⁴"),
        ("ruby", "for i¹ in a do j² = i¹ end\nk³, (l⁴, *m⁵) = i¹, j²\ng(k³, l⁴, m⁵)"),
        (
            "ruby",
            "x¹ = 1\nclass A\n  x⁰\nend\ncase x¹\nin [a², *r³] then a² + r³\nend\nbegin\nrescue => e⁴\ne⁴\nend",
        ),
        (
            "php",
            '<?php $x¹ = 1; function f($x²) { $y³ = $x²; return "$y³"; } function g() { return $x⁰; } $x¹; $o->x⁰;',
        ),
        (
            "php",
            "<?php $n¹ = 0; function f() { global $n¹; $n¹++; } class A { public $n⁰; function m() { self::$n⁰; } }",
        ),
        (
            "php",
            "<?php $a¹ = $b² = 1; $f = function ($c³) use (&$a¹) { $a¹ = $c³; $b⁴ = 2; }; $g = fn($a⁵) => $a⁵ + $b²;",
        ),
        ("php", "<?php foreach ($r⁰ as $k¹ => [$a², $q⁰ => $b³]) { echo $k¹, $a², $b³; } ?> k <?= $k¹ ?>"),
    ],
)
def test_further_languages(language, marked):
    check(language, marked)


@pytest.mark.parametrize(
    ("language", "code", "declared"),
    [
        ("c", "void f() { unsigned  int a, *x[3]; }", "unsigned int[]*"),
        ("c", "void f(struct node *x) {}", "struct node*"),
        ("go", "func f(a, x []int) {}", "[]int"),
        ("go", "func f(a [][]float64) { for _, row := range a { x := row[0] * 2 } }", "float64"),
        ("go", "func f() { a, x := 1.5, make([]int, 3) }", "[]int"),
        ("go", "func f(d time.Duration) { x := 2 * d }", "time.Duration"),
        ("go", "func f() { a, x := g() }", ""),
        ("go", "func f(m map[string]int) { for x := range m {} }", ""),
    ],
)
def test_types_that_no_query_gives(language, code, declared):
    assert only_binding(language, code + "\n", "x").type == declared
