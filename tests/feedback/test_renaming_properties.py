"""No rename that is offered changes what a generated program does.

The programs draw on a handful of names, so that nearly every rename risks a capture. Those in Python and R
are run; those in Java are compiled, and their class files compared.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import warnings
from textwrap import indent

import pytest

from benchmarks.rename_judges import Change, Sample
from benchmarks.rename_judges.java import java_judge
from rastaserver.feedback.renaming import rename
from rastaserver.languages import LANGUAGES
from rastaserver.languages.program import analyse
from rastaserver.text.document import Document, apply_edits

PROGRAMS = 200
NAMES = ["a", "b", "k", "size", "si"]
FUNCTIONS = ["f", "g"]

# In a template, N is a name, F a function's name, E an expression and B a block. P and Q are distinct names.
PYTHON = {
    "E": ["N", "N", "N", "7"],
    "E+": [
        *("(E, E)", "F(E)", "F(N=E)", "F(E, N=E)", "(lambda P, Q=E: E)(E)", "[E for N in [E]]", "(N := E)"),
        *("[E for N in [E] for N in [E]]", "f'{N}'", "dict(N=E)", "list(map(F, [E]))", "abs(-1)"),
    ],
    "S": ["N = E", "N = E", "out(E)", "out(E)", "out(E)", "N, *N = E, E", "del N", "abs = E", "out(f'{N=}')"],
    "S+": [
        *("def F(P, Q=E):\nB\n    return E", "def F(P=E, **Q):\nB\n    return E", "if coin():\nB\nelse:\nB"),
        *("def F(P):\n    global Q\nB", "def F(P):\n    nonlocal Q\nB", "class C:\nB\n    out(E)"),
        *(
            "for N in [E, E]:\nB",
            "try:\nB\nexcept Exception as N:\nB",
            "try:\nB\nexcept Exception:\n    pass",
        ),
        "match [E]:\n    case [N]: out(E)",
    ],
}
R = {
    "E": ["N", "N", "N", "7"],
    "E+": [
        *("list(E, E)", "try(F(E))", "try(F(N = E))", "try(F(E, N = E))", "(function(P, Q = E) E)(E)"),
        *("lapply(list(E), function(P) E)", "try(lapply(list(E), F, N = E))", "with(list(N = E), E)"),
        *("list(N = E)$N", "colnames(cbind(N))", "get('N')", "try(N(E))", "try(max(1, 2))", "local({\nB\n})"),
    ],
    "S": ["N <- E", "N = E", "E -> N", "N <<- E", "N[[1]] <- E", "N[[1]] <<- E", "max <- E", *["out(E)"] * 4],
    "S+": [
        *("F <- function(P, Q = E) {\nB\nE\n}", "F <- function(P, ...) {\nB\nE\n}", "N <- function(P) E"),
        *("if (coin()) {\nB\n} else {\nB\n}", "for (N in list(E, E)) {\nB\n}"),
    ],
}
# Runs each file at the top level, where `<<-` ends up, and prints a line for it.
R_RUNNER = """local({
  options(warn = -1, expressions = 500)
  compiler::enableJIT(0)
  shown <- function(x) if (is.function(x)) "function" else if (is.list(x)) lapply(x, shown) else x
  attach(name = "helpers", warn.conflicts = FALSE, list(
    out = function(x) { text <- deparse(shown(x)); log <<- c(log, text); 0 },
    coin = function() length(log) %% 2 == 0,
    try = function(x) if ((calls <<- calls + 1) > 20) "tired" else tryCatch(x, error = function(e) "error")
  ))
  for (path in readLines(file("stdin"))) {
    log <- character()
    calls <- 0
    for (statement in parse(path)) {
      tryCatch(eval(statement, globalenv()), error = function(e) log <<- c(log, "error"))
    }
    rm(list = ls(globalenv()), envir = globalenv())
    cat(log, "\\n")
  }
}, new.env(parent = baseenv()))"""


def expand(template, grammar, rng, depth):
    distinct = dict(zip("PQ", rng.sample(NAMES, 2), strict=True))

    def fill(letter):
        if letter in "NF":
            return rng.choice(NAMES if letter == "N" else FUNCTIONS)
        if letter == "B":
            return indent("\n".join(fill("S") for _ in range(rng.randint(1, 3))), "    ")
        options = grammar[f"{letter}+" if depth > 0 and rng.random() < 0.45 else letter]
        return expand(rng.choice(options), grammar, rng, depth - 1)

    return re.sub(r"\b[NFESBPQ]\b", lambda match: distinct.get(match[0]) or fill(match[0]), template)


def offered_renames(language, source, rng, limit):
    program = analyse(Document(source, language))
    changes = [
        Change(apply_edits(source, edits), binding.name, name)
        for binding in program.bindings
        for name in (*NAMES, *FUNCTIONS, "fresh")
        if name != binding.name and (edits := rename(program, binding, name))
    ]
    return rng.sample(changes, min(limit, len(changes)))


class OutOfSteps(BaseException):
    pass


def run_python(source):
    """What it prints, or None if it does not compile."""
    log, steps = [], iter(range(300))

    def trace(*_):
        if next(steps, None) is None:
            raise OutOfSteps

    def shown(value):
        return re.sub(r"<function .*?0x\w+>|\w+Error\(.*", "object", repr(value))

    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(source, "<generated>", "exec")
    except SyntaxError:
        return None
    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        exec(code, {"out": lambda value: log.append(shown(value)), "coin": lambda: len(log) % 2})
    except (Exception, OutOfSteps) as error:
        log.append(type(error).__name__)
    finally:
        sys.settrace(previous)
    return log


def test_python_programs_print_the_same():
    rng, checked = random.Random(0), 0
    guarded = "try:\nB\nexcept Exception as error:\n    out(type(error).__name__)\n"
    functions = "def f(P, Q=E):\nB\n    return E\n", "def g(P=E, Q=E):\nB\n    return E\n"
    for _ in range(PROGRAMS):
        parts = [f"{name} = {value}\n" for value, name in enumerate(NAMES) if rng.random() < 0.9]
        source = "".join(parts + [expand(part, PYTHON, rng, 2) for part in (*functions, *[guarded] * 3)])
        if (expected := run_python(source)) is None:
            continue
        for change in offered_renames("python", source, rng, 12):
            assert run_python(change.code) == expected, f"{source}\n{change.code}"
            checked += 1
    assert checked > 1_000


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_programs_print_the_same(tmp_path):
    rng, families = random.Random(0), []
    functions = "f <- function(P, Q = E) {\nB\nE\n}\n", "g <- function(P = E, Q = E) {\nB\nE\n}\n"
    for _ in range(PROGRAMS):
        parts = [f"{name} <- {value}\n" for value, name in enumerate(NAMES) if rng.random() < 0.8]
        calls = "S\n", "out(f(E))\n", "S\n", "out(g(E, E))\n", "out(list(N, N))\n"
        source = "".join(parts + [expand(part, R, rng, 2) for part in (*functions, *calls)])
        families.append([source, *(change.code for change in offered_renames("r", source, rng, 8))])
    paths = {code: tmp_path / f"{n}.R" for n, code in enumerate(code for each in families for code in each)}
    for code, path in paths.items():
        path.write_text(code)
    (runner := tmp_path / "runner.R").write_text(R_RUNNER)
    listing = "".join(f"{path}\n" for path in paths.values())
    result = subprocess.run(["Rscript", runner], input=listing, text=True, capture_output=True, check=True)
    logs = dict(zip(paths, result.stdout.splitlines(), strict=True))
    for source, *changed in families:
        for code in changed:
            assert logs[code] == logs[source], f"{source}\n{code}"
    assert len(paths) - len(families) > 500


def java_block(rng, taken, fields, depth):
    """`taken` are the locals in scope, which no other local may hide. None is ever assigned again."""
    lines = []
    for _ in range(rng.randint(2, 3)):
        visible = sorted(taken | fields)
        value = f"{rng.choice(visible)} + {rng.choice(FUNCTIONS)}({rng.choice(visible)})"
        free = [name for name in NAMES if name not in taken]
        if not free or not depth or rng.random() < 0.2:
            lines.append(f"out({value});")
            continue
        name, member = rng.choice(free), rng.choice(NAMES)
        inner = java_block(rng, taken | {name}, fields, depth - 1)
        if rng.random() < 0.3:
            lines.append(f"int {name} = f(1);")
            taken = taken | {name}
            continue
        method = java_block(rng, {name}, taken | fields | {member}, depth - 1)
        lines.append(
            rng.choice(
                [
                    f"for (int {name} : new int[] {{ {value} }}) {{ {inner} }}",
                    f"use({name} -> {{ {inner} }});",
                    f"new Object() {{ int {member} = 1; void m(int {name}) {{ {method} }} }}.m({value});",
                    f"new Base() {{ void m(int {name}) {{ {inner} }} }}.m({value});",
                    f"if (any() instanceof Integer {name} && {name} > 0) {{ {inner} }}",
                    f"if (!(any() instanceof Integer {name})) {{ out(0); }} else {{ {inner} }}",
                    f"switch ({value}) {{ case 1: int {name} = 1; {inner} }}",
                ]
            )
        )
    return "\n".join(lines)


@pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is installed")
def test_java_programs_compile_to_the_same():
    rng, checked = random.Random(0), 0
    with java_judge() as judge:
        for _ in range(PROGRAMS // 20):
            fields, parameter = rng.sample(NAMES, 2), rng.choice(NAMES)
            source = f"""class Base {{ int {rng.choice(NAMES)}; }}
                class Main {{
                    static int {fields[0]}; int {fields[1]};
                    private static int f(int a) {{ return a; }}
                    static int g(int b) {{ return b; }}
                    static void out(int value) {{}}
                    static void use(java.util.function.IntConsumer consumer) {{}}
                    static Object any() {{ return 1; }}
                    void work(int {parameter}) {{ {java_block(rng, {parameter}, set(fields), 2)} }}
                }}"""
            assert judge.load(Sample(source, "Main.java")), judge.compile_error(source)
            for change in offered_renames("java", source, rng, 7):
                assert judge.fault(change) is None, f"{source}\n{change.code}"
                checked += 1
    assert checked > 50


# Each program is the body of a function, so that one process runs them all. For each language: the command; the
# opening, a program's part and the closing of that one file; the template and its grammar.
BATCHES = {
    "javascript": (
        ["node"],
        "let log = []; const out = v => (log.push(typeof v == 'function' ? 'f' : JSON.stringify(v)), 0);\n",
        "try {{ log = []; require('vm').runInNewContext('(() => {{' + {quoted} + '}})()', {{out}}); }} catch (e) {{ log.push(e.name); }}\nconsole.log(log.join());\n",
        "",
        "var a = 1, b = 2; let k = 3;\nfunction f(P, Q = E) {\nB\nreturn E;\n}\nB\nout(f(E));\nB",
        {
            "E": ["N", "N", "N", "7"],
            "E+": [
                "[E, E]",
                "((P) => E)(E)",
                "({N})",
                "({N: E})",
                "`${N}`",
                "(function P() { return E; })()",
            ],
            "S": ["var N = E;", "out(E);", "out(E);", "N = E;", "[N, N] = [E, E];"],
            "S+": [
                *("{ let P = E;\nB\n}", "for (const P of [E]) {\nB\n}", "for (var P of [E]) {\nB\n}"),
                *(
                    "try {\nB\n} catch (P) { out(1); }",
                    "{ const {P, v: Q = E} = {};\nB\n}",
                    "(() => {\nB\n})();",
                ),
                "if (1) { function N() {} }",
            ],
        },
    ),
    "c": (
        ["sh", "-c", 'cc -w -x c "$0" -o "$0.out" && "$0.out"'],
        '#include <stdio.h>\nint out(int v) { return printf("%d ", v); }\n',
        '__attribute__((constructor)) void run{number}() {{ {code}\nputs(""); }}\n',
        "int main() {}",
        "int a = 1, b = 2, k = 3, size = 4, si = 5;\nB\nB",
        {
            "E": ["N", "N", "7"],
            "E+": ["E + E", "(N) * 2", "*&N", "(int) sizeof(N)", "((struct { int P; }) {.P = E}).P"],
            "S": ["N = E;", "out(E);", "out(E);", "N++;"],
            "S+": [
                "{ out(E); int P = 9;\nB\n}",
                "for (int P = 0, once = 1; once--; ) {\nB\n}",
                "if (E) {\nB\n}",
            ],
        },
    ),
    "go": (
        ["go", "run"],
        'package main\nimport "fmt"\nfunc out(v int) { fmt.Print(v, " ") }\n',
        "func init() {{ {code}\nfmt.Println() }}\n",
        "func main() {}",
        "a, b, k, size, si := 1, 2, 3, 4, 5\nB\nB\nout(a + b + k + size + si)",
        {
            "E": ["N", "N", "7"],
            "E+": [
                "E + E",
                "func(P int) int { return E }(E)",
                "len(map[int]int{N: E})",
                "(struct{ P int }{P: E}).P",
            ],
            "S": ["N = E", "out(E)", "out(E)", "N++"],
            "S+": [
                *("{\nout(E)\nP := E\nB\nout(P)\n}", "{\nvar P = E\nP, Q := E, E\nB\nout(P + Q)\n}"),
                *("for _, P := range []int{N} {\nB\nout(P)\n}", "if P := N; P > 0 {\nB\n} else {\nB\n}"),
            ],
        },
    ),
    "ruby": (
        ["ruby", "-W0"],
        "def out(v) = print(v.inspect, ' ')\ndef method_missing(*) = 0\n",
        "def run{number}\n{code}\nrescue\nprint 'error'\nensure\nputs\nend\nrun{number}\n",
        "",
        "a = 1\nb = 2\nB\nB\nout([N, N])",
        {
            "E": ["N", "N", "N", "7"],
            "E+": [
                "[E, E]",
                "->(P, Q = 8) { E }.(E)",
                "[E].map { |P| E }",
                '"#{N}"',
                "{N: E}",
                "{N:}",
                "(N = E)",
            ],
            "S": ["N = E", "N = E", "out(E)", "out(E)", "N, N = E, E", "N ||= E"],
            "S+": [
                "[E].each do |P|\nB\nend",
                "1.times do |_; P|\nB\nend",
                "for N in [E] do\nB\nend",
                "[E] => [N]",
            ],
        },
    ),
    "php": (
        ["php", "-d", "error_reporting=0"],
        "<?php function out($v) { echo json_encode($v), ' '; }\n",
        'function run{number}() {{ {code}\necho "\\n"; }} run{number}();\n',
        "",
        "$a = 1; $b = 2;\nB\nB\nout([$N, $N]);",
        {
            "E": ["$N", "$N", "$N", "7"],
            "E+": ["[E, E]", "(fn($P) => E)(E)", '"$N"', "($N = E)", "(fn($P) => E)(P: E)"],
            "S": ["$N = E;", "$N = E;", "out(E);", "out(E);", "[$N, $N] = [E, E];", "unset($N);"],
            "S+": [
                "foreach ([E] as $N) {\nB\n}",
                "(function ($P) use (&$Q) {\nB\n})(E);",
                "(function () use ($P) {\nB\n})();",
            ],
        },
    ),
}


@pytest.mark.parametrize("language", BATCHES)
def test_programs_in_further_languages_print_the_same(language, tmp_path):
    command, opening, runner, closing, template, grammar = BATCHES[language]
    if not shutil.which("cc" if language == "c" else command[0]):
        pytest.skip(f"{language} is not installed")
    before, after = {"c": ("void run() {", "}"), "go": ("func run() {", "}\n"), "php": ("<?php ", "")}.get(
        language, ("", "")
    )
    rng, families = random.Random(0), []
    for _ in range(PROGRAMS):
        source = before + expand(template, grammar, rng, 2) + after
        changes = [each.code for each in offered_renames(language, source, rng, 8) if each.old != "run"]
        families.append([code.removeprefix(before).removesuffix(after) for code in (source, *changes)])
    codes = list(dict.fromkeys(code for family in families for code in family))
    runs = (
        runner.format(number=number, code=code, quoted=json.dumps(code)) for number, code in enumerate(codes)
    )
    (file := tmp_path / f"all{LANGUAGES[language].extensions[0]}").write_text(
        opening + "".join(runs) + closing
    )
    result = subprocess.run([*command, file], text=True, capture_output=True)
    assert result.returncode == 0, result.stderr
    logs = dict(zip(codes, result.stdout.splitlines(), strict=True))
    for source, *changed in families:
        for code in changed:
            assert logs[code] == logs[source] or logs[source] == "SyntaxError", f"{source}\n\n{code}"
    assert len(codes) - len(families) > 150
