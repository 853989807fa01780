"""The latest syntax of each language parses, and its variables resolve."""

from dataclasses import replace

import pytest

from rastaserver.languages import LANGUAGES
from rastaserver.languages.program import analyse
from rastaserver.languages.syntax import first_error, parse_trees
from rastaserver.text.document import Document

JAVA_METHOD = "class A {{ Object f(Object o) {{ {} }} }}".format
GO_FILE = "package main\n{}\n".format
# In each source, every `v` is one variable.
SOURCES = {
    "python": [
        "lazy import json\nv = json.dumps(1)\nprint(v)",
        "lazy import os.path as v\nprint(v)",
        "if True:\n    lazy from json import dumps as v, loads\nprint(v)",
        "def f[T = int](v: T) -> T:\n    return v",
        "def f[T: (int, str) = int, *Ts = *tuple[int, ...], **P = [int, str]](v: T):\n    return v",
        "class Box[\n    T = list[int],\n    U = T,\n]:\n    def f(self, v):\n        return v",
        "type Pair[T = int] = tuple[T, T]\nv: Pair = (1, 2)\nprint(v)",
        "v = 1\nprint(t'{v!r:>{v}}', rt'{v}', Tr'{v}')",
        "v = {}\nprint(f'{v['a']} {f'{v}'}')",
        "v = [[1]]\nprint([*row for row in v], {*row for row in v}, sum(*row for row in v))",
        "v = [{}]\nprint({**row for row in v}, (*row for row in v))",
        "v = 1\ntry:\n    pass\nexcept ValueError, TypeError:\n    print(v)",
        "v = 1\ntry:\n    pass\nexcept ValueError, TypeError, OSError:\n    print(v)",
        "try:\n    pass\nexcept* ValueError as v:\n    print(v)",
        "def f(*v: *Ts):\n    return x[*v]",
        "v = 1\nmatch v:\n    case +1 | -2:\n        print(v)",
        "with (open('a') as v, open('b') as w):\n    print(v, w)",
        "v = [1]\nfor x in *v, *v:\n    print(x)",
    ],
    "java": [
        "import module java.base;\nvoid main() { int v = 1; IO.println(v); }",
        "void main() { add(v); }\nstatic final int v = 1;\nvoid add(int x) { this.v += x; }",
        "class A extends B { A(int v) { if (v < 0) throw new E(); int w = v; super(w, v); } }",
        "class A { A(int v) { check(v); this(v, v); } }",
        "class A { A(int v) { { check(v); } outer.super(v); } }",
        JAVA_METHOD("return switch (o) { case Shape.Circle(double v) -> v; default -> 0; };"),
        JAVA_METHOD("if (o instanceof a.b.Line(Geo.Point(var v, _), Geo.Point _)) return v; return 0;"),
        JAVA_METHOD("if (o instanceof Outer.Box<String>(var v)) return v; return 0;"),
        JAVA_METHOD("return switch (o) { case Integer v when v > 0 -> v; case null, default -> 0; };"),
        JAVA_METHOD("int v = 1; return switch (o) { case Circle _, Square _ -> v; default -> 0; };"),
        JAVA_METHOD("int v = 1; return switch (o) { case Circle(_), Square(_) -> v; default -> 0; };"),
        JAVA_METHOD("return switch (o) { case final String v -> v; default -> 0; };"),
        JAVA_METHOD("if (o instanceof Box(final int v)) return v; return 0;"),
        JAVA_METHOD("if (o instanceof int v) return v; return 0;"),
        JAVA_METHOD("int v = 0; for (var _ : list) v++; try { g(_ -> 1); } catch (E _) {} return v;"),
        JAVA_METHOD('String v = """\n  a \\\n  b"""; return v;'),
        JAVA_METHOD("record P(int x) {} enum C { R } int v = 1; return v;"),
    ],
    "javascript": [
        "function f() { using v = open(); return v.size; }",
        "async function f() { await using v = open(), w = open(); return v.size + w.size; }",
        "for (using v of files) console.log(v);",
        "import v from './a.json' with { type: 'json' };\nconsole.log(v);",
        "export { a } from './a.json' with { type: 'json' };\nlet v = 1;\nconsole.log(v);",
        "import defer * as v from './a.js';\nconsole.log(v);",
        "import source v from './a.wasm';\nconsole.log(v);",
        "let v = /[\\p{L}--[a-z]]/gv.source;\nv ??= 1_000n;",
        "class A { static #x = 1; static { let v = #x in A; console.log(v); } }",
        "@logged class A { @bound accessor x = 1; f(v) { return v; } }",
    ],
    "go": [
        GO_FILE("func f(v int) *int { return new(v + 1) }"),
        GO_FILE("func f(v int) *int { return new(v) }"),
        GO_FILE("func f(v []int) *int { return new(len(v)) }"),
        GO_FILE("type Set[T comparable] = map[T]bool\nfunc f(v Set[int]) int { return len(v) }"),
        GO_FILE("func (s Stack[T]) Map[U any](v func(T) U) U { return v(s.top) }"),
        GO_FILE("func f() { for v := range 10 { println(min(v, 3)) } }"),
    ],
}


@pytest.mark.parametrize(("language", "source"), [(key, each) for key in SOURCES for each in SOURCES[key]])
def test_it_parses_and_every_use_of_a_variable_is_resolved(language, source):
    program = analyse(Document(source, language))
    assert first_error(program.syntax.trees) is None and not program.broken_spans
    occurrences = [program.occurrence_at.get(token.start) for token in program.tokens if token.text == "v"]
    assert len(occurrences) > 1 and all(occurrences)
    assert {occurrence.binding for occurrence in occurrences} == {occurrences[0].binding} != {None}


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("java", JAVA_METHOD("// The base case\nif (o.x > 1.5) return 0; return 1;")),
        ("java", JAVA_METHOD('return "case a.B(" + o.x + ")";')),
        ("python", "lazy = 1\nraise lazy from error"),
        ("python", "# def f[\na = b[0] # ]"),
    ],
)
def test_text_that_resembles_new_syntax_is_parsed_unchanged(language, source):
    document, grammar = Document(source, language), LANGUAGES[language]
    [rewritten], [original] = (
        parse_trees(document, each) for each in (grammar, replace(grammar, rewrites=()))
    )
    assert rewritten.root_node.text == original.root_node.text
