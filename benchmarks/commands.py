"""Each command from launch to exit, on small and large inputs: `python -m benchmarks.commands CORPUS DATA`.

`review`, and `check` on a class, have benchmarks of their own.
"""

import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import msgspec
import typer

from benchmarks.programs import joined, mature_files
from model_training.evaluation.samples import clean_programs
from rastaserver.classroom.comments.file import FORMAT, VERSION, Comment, Example, stored_code
from rastaserver.languages.program import analyse
from rastaserver.model.store import obtain_bundle, obtain_search_bundle
from rastaserver.text.document import Document
from rastaserver.text.source import Source

_COMMENTS = 20


def main(corpus: Path, data: Path) -> None:
    obtain_bundle(None), obtain_search_bundle()
    files = mature_files(corpus, "python")[::-1]
    students = [each.code for each in clean_programs(data, "python")]
    print("| Command | Input | Seconds |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        for title, size, arguments in _runs(Path(temporary), files, students):
            command = [sys.executable, "-m", "rastaserver", *map(str, arguments)]
            started = time.perf_counter()
            result = subprocess.run(command, cwd=temporary, capture_output=True)
            assert result.returncode < 2, result.stderr
            print(f"| `{title}` | {size} | {time.perf_counter() - started:.2f} |", flush=True)


def _runs(folder: Path, files: list[str], students: list[str]) -> Iterator[tuple[str, str, list[object]]]:
    for command in ("--help", "model list", "doctor"):
        yield command, "", list(command.split())
    for lines in (30, 1_000):
        path, size = folder / f"{lines}.py", f"{lines:,} lines"
        path.write_text(text := f"{joined(files, lines)}# {uuid.uuid4()}\n", "utf-8")
        program = analyse(Document(text, "python"))
        use = next(o for o in reversed(program.occurrences) if o.binding and o.binding.kind == "parameter")
        line, column = program.document.position(use.start)
        yield "check", size, ["check", path]
        yield "check", f"{size}, unchanged", ["check", path]
        for command in ("names", "complete"):
            yield command, size, [command, f"{path}:{line + 1}:{column + 1}"]
    yield "check --heatmap", "30 lines", ["check", "--heatmap", folder / "30.py"]
    for count in (50, 500):
        course, size = folder / f"class{count}", f"{count} submissions"
        course.mkdir()
        for number, code in enumerate(students[:count]):
            (course / f"{number}.py").write_text(code, "utf-8")
        yield "similar", size, ["similar", course]
        yield "feedback", size, ["feedback", _feedback(folder, students), course, "--out", f"out{count}"]
        yield "search", size, ["search", "the greatest common divisor", course]
        yield "search", f"{size}, indexed", ["search", "read a grid", course]


def _feedback(folder: Path, students: list[str]) -> Path:
    examples = (Example("", "", tuple(stored_code("a.py", Source.script(c, "python")))) for c in students)
    comments = [
        Comment(id=f"c{number}", text="Well done.", closeness=0.6, example=example)
        for number, example in zip(range(_COMMENTS), examples, strict=False)
    ]
    path = folder / "feedback.json"
    path.write_bytes(msgspec.json.encode({"format": FORMAT, "version": VERSION, "comments": comments}))
    return path


if __name__ == "__main__":
    typer.run(main)
