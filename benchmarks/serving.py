"""What a user waits for, over LSP: `python -m benchmarks.serving CORPUS DATA`.

Run it on a quiet machine. P is timed in the same run. `--peer` is the path of another Python language server,
such as jedi-language-server, whose completions are timed at the same places.
"""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import psutil
import typer

from benchmarks.client import Client, position
from benchmarks.passes import measure_p
from benchmarks.programs import joined, mature_files
from model_training.evaluation.samples import clean_programs, shuffled
from rastaserver.languages.program import analyse
from rastaserver.model.store import obtain_bundle
from rastaserver.text.document import Document, Edit, apply_edits

_PUBLISHED, _CHECKED = "textDocument/publishDiagnostics", "rastaserver/checked"
_EXAMPLE = Path(__file__).parents[1] / "examples" / "grades.py"
_NOWHERE = Path(tempfile.gettempdir(), "rastaserver-benchmark")
_SLIP = """\
def total_of(grid, rows, columns):
    total = 0
    for i in range(rows):
        for j in range(columns):
            total += grid[i][i]
    return total
"""
_KEYSTROKE_GAP = 0.12

Timings = Iterator[tuple[str, list[float]]]


class Typist:
    """An open file, and edits at the places where its variables are read."""

    def __init__(self, client: Client, text: str, name: str) -> None:
        self.client, self.text, self.uri, self.version = (
            client,
            text,
            Path(_NOWHERE, f"{name}.py").as_uri(),
            1,
        )
        self._reads = [
            each for each in analyse(Document(text, "python")).occurrences if each.binding and each.reads
        ]
        client.open(self.uri, text)

    def places(self, count: int) -> list[tuple[int, int]]:
        """From the end of the file backwards, so that an edit moves none of the later ones."""
        return sorted(
            ((each.start, each.end) for each in random.Random(0).sample(self._reads, count)), reverse=True
        )

    def type(self, start: int, end: int, text: str) -> None:
        span = {"start": position(self.text, start), "end": position(self.text, end)}
        self.text, self.version = apply_edits(self.text, [Edit(start, end, text)]), self.version + 1
        document = {"uri": self.uri, "version": self.version}
        self.client.notify(
            "textDocument/didChange",
            {"textDocument": document, "contentChanges": [{"range": span, "text": text}]},
        )

    def wait_for(self, method: str) -> None:
        self.client.wait_for(method, self.uri, self.version)


def main(corpus: Path, data: Path, count: int = 20, peer: str | None = None) -> None:
    obtain_bundle(None)
    p = measure_p()
    files = [code for code in mature_files(corpus, "python") if code.isascii()]
    students = [each.code for each in shuffled(clean_programs(data, "python")) if each.code.isascii()]
    print(f"P is {1000 * p:.0f} ms.\n")
    print("| Measure | Median, ms | Median, P | p95, P | n |\n| --- | --- | --- | --- | --- |")
    for measure, seconds in _timings(files, count, peer):
        median, slow = np.percentile(seconds, (50, 95))
        print(
            f"| {measure} | {1000 * median:.0f} | {median / p:.2f} | {slow / p:.2f} | {len(seconds)} |",
            flush=True,
        )
    with Client() as client:
        for number, code in enumerate(students[:20]):
            (typist := Typist(client, code, str(number))).wait_for(_CHECKED)
        params = {"textDocument": {"uri": typist.uri}, "position": position("", 0)}
        client.request("textDocument/completion", params)
        server = psutil.Process(client.process.pid)
        time.sleep(1)
        idle = server.cpu_percent(5)
        print(f"\nWith 20 files open: {server.memory_info().rss / 1e6:.0f} MB, {idle:.1f}% CPU at idle.")


def _timings(files: list[str], count: int, peer: str | None) -> Timings:
    yield from _launching()
    with Client() as client:
        Typist(client, _EXAMPLE.read_text("utf-8"), "warm").wait_for(_CHECKED)
        yield from _opening(client, files[::-1])
        yield from _asking(Typist(client, joined(files[20:], 1_000), "asking"), count)
        yield from _other_requests(client, joined(files[30:], 100))
        for lines in (100, 1_000, 10_000):
            yield (
                f"Last keystroke to findings, {lines:,} lines",
                _typing(Typist(client, joined(files, lines), str(lines)), count),
            )
    if peer:
        with Client([peer]) as client:
            typist = Typist(client, joined(files[20:], 1_000), "peer")
            yield f"Completion by {Path(peer).name}", next(_asking(typist, count, with_names=False))[1]


def _launching() -> Timings:
    answered, found = [], []
    for _ in range(5):
        started = time.perf_counter()
        with Client() as client:
            answered.append(time.perf_counter() - started)
            client.open("untitled:first", _EXAMPLE.read_text("utf-8"))
            client.wait_for(_PUBLISHED, "untitled:first", 1)
            found.append(time.perf_counter() - started)
    yield "Launch to `initialize` answered", answered
    yield "Launch to first findings", found


def _opening(client: Client, files: list[str]) -> Timings:
    """Each file starts with a slip, so that it has a first finding."""
    first: list[float] = []
    whole: list[float] = []
    for number in range(4):
        text = _SLIP.replace("grid", f"grid{number}") + joined(files[5 * number :], 294)
        started = time.perf_counter()
        client.open(f"untitled:open{number}", text)
        for method, seconds in ((_PUBLISHED, first), (_CHECKED, whole)):
            client.wait_for(method, f"untitled:open{number}", 1)
            seconds.append(time.perf_counter() - started)
    yield "Opening 300 lines: first findings", first
    yield "Opening 300 lines: all, hints included", whole


def _asking(typist: Typist, count: int, with_names: bool = True) -> Timings:
    """Each request is the first at its place, and comes while the file is still being checked."""
    completions: list[float] = []
    names: list[float] = []
    document = {"uri": typist.uri}
    time.sleep(1)
    for number, (start, end) in enumerate(typist.places(2 * count)):
        word, at = typist.text[start:end], position(typist.text, start)
        if number % 2 and not with_names:
            continue
        if number % 2:
            params = {
                "textDocument": document,
                "range": {"start": at, "end": at},
                "context": {"diagnostics": []},
            }
            started = time.perf_counter()
            if typist.client.request("textDocument/codeAction", params):
                names.append(time.perf_counter() - started)
        else:
            started = time.perf_counter()
            typist.type(start, end, word[0])
            params = {"textDocument": document, "position": position(typist.text, start + 1)}
            if (typist.client.request("textDocument/completion", params) or {}).get("items"):
                completions.append(time.perf_counter() - started)
            typist.type(start, start + 1, word)
        time.sleep(random.uniform(0.5, 0.8))
    typist.client.close(typist.uri)
    yield "Completion, 1,000 lines", completions
    yield "Name suggestions, 1,000 lines", names


def _other_requests(client: Client, text: str) -> Timings:
    client.notify("workspace/didChangeConfiguration", {"settings": {"inline-completion": True}})
    typist = Typist(client, text, "others")
    typist.wait_for(_CHECKED)
    document = {"textDocument": {"uri": typist.uri}}
    ends = [position(text, text.index("\n", end)) for _, end in typist.places(8)]
    for title, method in (
        ("Hover", "hover"),
        ("Code actions on a cursor move", "codeAction"),
        ("Inline completion", "inlineCompletion"),
    ):
        context = {"context": {"triggerKind": 2, "diagnostics": []}}
        places = ({"position": at, "range": {"start": at, "end": at}} for at in ends)
        yield (
            title,
            [_timed(client.request, f"textDocument/{method}", document | context | at) for at in places],
        )
    yield "The heatmap of 100 lines", [_timed(client.request, "rastaserver/surprise", document)]
    client.close(typist.uri)


def _typing(typist: Typist, count: int) -> list[float]:
    seconds = []
    time.sleep(2)
    for _, end in typist.places(count):
        for offset, key in enumerate(" + 1"):
            time.sleep(_KEYSTROKE_GAP)
            typist.type(end + offset, end + offset, key)
        seconds.append(_timed(typist.wait_for, _PUBLISHED))
    typist.client.close(typist.uri)
    return seconds


def _timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


if __name__ == "__main__":
    typer.run(main)
