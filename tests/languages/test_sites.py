"""`$0` stands before a variable; each case lists the others that could legally be written there."""

import pytest

from rastaserver.languages.program import analyse
from rastaserver.languages.sites import variable_sites
from rastaserver.languages.windows import cut, window_of
from rastaserver.text.document import Document


def check(language, marked, expected):
    program = analyse(Document(marked.replace("$0", ""), language))
    sites = [site for body in cut(program) for site in variable_sites(program, window_of(program, body))]
    here = [site for site in sites if site.occurrence.start == marked.index("$0")]
    assert sorted(other.name for site in here for other in site.alternatives) == expected.split()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("a = 1\nb = 2\nc = $0a\nd = 4", "b"),
        ("def f(a): pass\ndef g(b, c): return $0b, top\ntop = 1", "c top"),
        ("a = b = 1\n[i for i in a]\n$0a", "b"),
        ("a = b = 1\n[$0a for i in b]", "b i"),
        ("a = b = 1\n[i for i in $0a]", "b"),
        ("a = b = 1\nclass A:\n    c = 1\n    def m(self): return $0a", "b"),
        ("a = b = 1\nclass A:\n    c = $0a\nlater = 1", "b"),
        ("a = b = 1\nif a:\n    c = 1\nelse:\n    $0a", "b"),
        ("a = b = 1\nif a:\n    c = 1\nelif b:\n    d = 1\nelse:\n    $0a", "b"),
        ("a = b = 1\nif a:\n    c = 1\nelse:\n    pass\n$0a", "b c"),
        ("a = b = 1\nwhile a:\n    if a:\n        c = 1\n    else:\n        $0a", "b c"),
        ("a = b = 1\nmatch a:\n    case 1:\n        c = 1\n    case 2:\n        $0a", "b"),
        ("a = b = c = 1\ndel c\n$0a", "b"),
        ("a = b = c = 1\ndel c\nc = 2\n$0a", "b c"),
        ("a = b = 1\ntry: pass\nexcept E as e: $0a", "b e"),
        ("a = b = 1\ntry: pass\nexcept E as e: pass\n$0a", "b"),
        ("a = b = 1\nc: int\ndef f(): $0a", "b"),
        ("top = 1\ndef f(a, b):\n    $0a += top", "b"),
        ("top = 1\ndef f(a, b):\n    global top\n    $0a = 2", "b top"),
        ("a = 1\n$0b = 2", ""),
        ("a = b = 1\nprint($0a +", ""),
    ],
)
def test_python(marked, expected):
    check("python", marked, expected)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("void f(int a, int b, double c, String d) { { int e = 1; } g($0a); int h = 1; }", "b"),
        ("void f(long a, int b) { g($0a); }", "b"),
        ("void f(long a, int b, long c, List<Long> l) { l.add($0a); }", "c"),
        ("void f(long a, int b, long c) { var d = $0a; }", "c"),
        ("void f(long a, int b, long c) { $0a = 1; }", "c"),
        ("void f(int a, int b) { int c, d; if (b > 0) c = 1; d = 1; g($0a); }", "b d"),
        ("void f(int a, int b) { int c = $0a; }", "b"),
        ("void f(int a, int b, final int c, int d) { $0a++; g(() -> d); }", "b"),
        ("void f(int a, int b, int[] cs) { for (final int c : cs) $0a++; }", "b"),
        ("void f(int a, int b, int c) { g(() -> $0a); c++; }", "b"),
        ("void f(int a, int b) { int c; while (t()) { c = 1; g(() -> $0a); } }", "b"),
        ("static int s; int i; static void f(int a) { g($0a); }", "s"),
        ("static int s; int i; void f(int a) { g($0a); }", "i s"),
        ("static int s; int i; A(int a) { this($0a, 1); }", "s"),
        ("static int s, t; int i; static B b = () -> $0s; static int later;", "t"),
        ("final int blank, given = 1; A(int a) { g($0a); blank = 1; }", "given"),
        ("int i; static int s; static class B { void f(int a) { g($0a); } }", "s"),
        ("void f(B a, B b) { if (a instanceof B c) {} else g($0a); }", "b"),
        ("static final int P = 1, Q = 2; void f(int a) { switch (a) { case $0P: } }", ""),
    ],
)
def test_java(members, expected):
    check("java", f"class A {{ {members} }}", expected)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("a <- 1; b <- 2; d <- $0a; e <- 3", "b"),
        ("f <- function(a, b) $0a; g <- function(d) d", "b"),
        ("a <- b <- 1; if (a) d <- 1 else print($0a)", "b"),
        ("a <- b <- 1; filter(d, $0a > 1)", ""),
    ],
)
def test_r(marked, expected):
    check("r", marked, expected)


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("javascript", "let a = 1, b = 2; { let c = 3; } g($0a); let d = 4;", "b"),
        ("javascript", "let a = 1, b = 2; const c = 3; function f() { $0a += 1; }", "b"),
        ("javascript", "let a = 1, b = 2; g({$0a});", ""),
        ("c", "int top; void f(int a, int b, long c, int *d) { int e, h; scanf(s, &e); g($0a); }", "b e top"),
        (
            "c",
            "#if A\nint p = 1;\n#elif B\nint q;\n#else\nint r;\n#endif\nint f(int a, int b) { g($0a); }",
            "b",
        ),
        ("c", "int f(int a, int b) {\n#ifdef DEBUG\nint steps = 0, most = 1;\n#endif\ng($0a); }", "b"),
        ("c", "int g ARGS((void));\nint f(int a, int b) { g(); return $0a; }", "b"),
        ("c", "void f(int a, int b, const int c) { $0a = 1; }", "b"),
        ("c", "void f(char *a, char *b, const char *c) { $0a[0] = 1; }", "b"),
        ("go", "func f(a, b int, c string) { d := 1; g($0a, d, c) }\n", "b d"),
        ("go", "func f(b int) { a := 1; a++; g($0a) }\n", ""),
        ("ruby", "top = 1\ndef f(a, b)\n  l.each { |c| $0a += c }\n  d = 1\nend", "b c"),
        ("php", "<?php $top = 1; function f($a, $b) { echo $$0a; $c = 1; }", "b"),
    ],
)
def test_further_languages(language, marked, expected):
    check(language, marked, expected)


@pytest.mark.parametrize(
    "source",
    [
        "int rows, columns; static int f(int a, int b) { return a * b; } void main() {}",
        "int rows = 1; static int f(int a, int b) { return a * b; }",
        "class A extends B { int rows; A(int a, int b) { check(a, b); super(a, b); } }",
    ],
)
def test_no_instance_field_is_offered_where_there_is_no_instance(source):
    program = analyse(Document(source, "java"))
    sites = variable_sites(program, window_of(program, range(len(program.tokens))))
    assert {other.name for site in sites for other in site.alternatives} == {"a", "b"}
