"""R's parser and `codetools` as judge; `judge.R` does the work."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rename_judges import Change, Sample
from benchmarks.rename_judges.process import Ask, serving


class RJudge:
    def __init__(self, ask: Ask, file: Path) -> None:
        self._ask, self._file = ask, file

    def load(self, sample: Sample) -> bool:
        return not self._send("load", sample.code)

    def fault(self, change: Change) -> str | None:
        return self._send("compare", change.code) or None

    def _send(self, command: str, code: str) -> str:
        self._file.write_text(code, "utf-8")
        return self._ask([command, str(self._file)])


@contextmanager
def r_judge() -> Iterator[RJudge]:
    with TemporaryDirectory() as folder, serving("Rscript", "--vanilla", script="judge.R") as ask:
        yield RJudge(ask, Path(folder, "judged.R"))
