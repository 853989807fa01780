"""Ten times the input should cost about ten times the time: `python -m benchmarks.scale`.

Each shape is timed through `check`, and ten times larger again without the model, whose passes would hide a
slow analysis. Then inputs past the limits are timed to their refusal, under a cap on memory.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

from benchmarks.client import Client
from model_export.timing import seconds
from rastaserver.feedback.checking import check
from rastaserver.feedback.renaming import rename
from rastaserver.languages.evidence import Evidence
from rastaserver.languages.program import analyse
from rastaserver.languages.sites import choice_sites, variable_sites
from rastaserver.languages.windows import cut, window_of
from rastaserver.model.model import Model
from rastaserver.model.store import obtain_bundle
from rastaserver.settings import Settings
from rastaserver.sources import source_of
from rastaserver.text.source import Source

_MEMORY_CAP = 2 << 30


def _each(pattern: str, count: int) -> str:
    return "".join(pattern.format(n=n, before=max(n - 1, 0)) for n in range(count))


_SHAPES: dict[str, tuple[str, Callable[[int], str]]] = {
    "One enormous function": ("python", lambda n: "def f(a, b):\n" + _each("    a = a * {n} + b\n", n)),
    "Variables in one scope": ("python", lambda n: "v0 = 1\n" + _each("v{n} = v{before} + 1\n", n)),
    "Variables in one Java method": (
        "java",
        lambda n: "class A { void f(int w0) {\n" + _each("int v{n} = v{before} + w0;\n", n) + "}}\n",
    ),
    "A literal table": ("python", lambda n: "a = 1\nt = [\n" + _each("    ({n}, a, 'x'),\n", n) + "]\n"),
    "A table on one line": ("r", lambda n: "a <- 1\nt <- c(" + _each("{n}, a, ", n // 2) + "0)\n"),
    "R Markdown chunks": ("rmd", lambda n: _each("`r v{n}`\n```{{r}}\nv{n} <- v{before} + 1\n```\n", n)),
}
_TOO_MUCH = {
    "A file of 1 GB": ("large.py", ""),
    "A line of 1.9 million characters": ("line.py", "x = [" + "1," * 950_000 + "]"),
    "400,000 nested brackets": ("brackets.py", "x = " + "(\n" * 400_000 + ")" * 400),
    "100,000 nested blocks": ("Blocks.java", "class A { void f() " + "{\n" * 100_000 + "}\n" * 100_001),
    "A pipe of 100,000 stages": ("pipe.R", "x" + " %>%\nf()" * 100_000),
}


def main(statements: int = 200, with_model: bool = True) -> None:
    print("| Input | Work | Size | Seconds | At 10 times the size | Ratio |\n|" + " --- |" * 6)
    for name, (language, make) in _SHAPES.items():
        _compare(name, "analysis", 10 * statements, partial(_analysing, language, make))
        if with_model:
            _compare(name, "`check`", statements, partial(_checking, language, make))
    if with_model:
        _compare("Open files", "the server", statements // 10, _opening)
    print("\n| Past a limit | Seconds to refuse | Message |\n| --- | --- | --- |")
    for name, (file_name, text) in _TOO_MUCH.items():
        print(f"| {name} | {_refusal(file_name, text)} |", flush=True)


def _compare(name: str, work: str, size: int, time_at: Callable[[int], float]) -> None:
    small, large = time_at(size), time_at(10 * size)
    print(f"| {name} | {work} | {size:,} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


def _source(language: str, text: str) -> Source:
    source = source_of(text, language)
    assert source is not None
    return source


def _analysing(language: str, make: Callable[[int], str], size: int) -> float:
    text, started = make(size), time.process_time()
    program = analyse(_source(language, text).documents[0])
    evidence = Evidence(program)
    for window in (window_of(program, body) for body in cut(program)):
        choice_sites(program, window)
        for site in variable_sites(program, window)[:1]:
            evidence.describe(site)
    rename(program, program.bindings[-1], "renamed")
    return time.process_time() - started


def _checking(language: str, make: Callable[[int], str], size: int) -> float:
    model = Model(obtain_bundle(None))
    return seconds(lambda: check(model, _source(language, make(size)), Settings(unclear_name=False)))


def _opening(count: int) -> float:
    with Client() as client:
        client.open("untitled:warm", "print(1 + 1)\n")
        client.wait_for("rastaserver/checked", "untitled:warm", 1)
        started = time.perf_counter()
        for number in range(count):
            client.open(f"untitled:{number}", f"price = {number}\ncount = 3\nprint(price * count)\n")
        for _ in range(count):
            client.wait(lambda message: message.get("method") == "rastaserver/checked")
        return time.perf_counter() - started


def _refusal(name: str, text: str) -> str:
    with tempfile.TemporaryDirectory() as folder, Path(folder, name).open("w") as file:
        file.write(text)
        file.truncate(len(text) or 10**9)
        started = time.perf_counter()
        result = subprocess.run(
            [sys.executable, "-m", "rastaserver", "check", name],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=60,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP)),
        )
    return f"{time.perf_counter() - started:.2f} | {result.stderr.strip().rpartition('checked: ')[2]}"


if __name__ == "__main__":
    typer.run(main)
