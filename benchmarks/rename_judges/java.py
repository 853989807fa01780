"""`javac` as judge: without debugging tables, a local's name leaves no trace in a class file."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rename_judges import Change, Sample
from benchmarks.rename_judges.process import Ask, serving

_JAVAC = ["javac", "-g:none", "-proc:none", "-nowarn", "-encoding", "UTF-8"]
_PACKAGE = re.compile(r"^package\s+([\w.]+)\s*;", re.MULTILINE)
_PUBLIC_TYPE = re.compile(r"^\s*public\s+(?:\w+\s+)*?(?:class|interface|enum|record)\s+(\w+)", re.MULTILINE)
# Indices into the constant pool, and offsets that depend on their size.
_LAYOUT = re.compile(r"#\d+(?:,\s+\d+)?|_w\b|\b\d+:|(?<=\s\s)\d+(?=\s)")
# A serialisable lambda is named after a hash of the variable that holds it, and looked up by that name.
_LAMBDA_NAMES = re.compile(r"(?<=\$)[0-9a-f]{5,8}\$\d+|\$deserializeLambda\$\(.*?(?:\t\t|$)")


class JavaJudge:
    def __init__(self, ask: Ask, folder: Path, samples: Sequence[Sample]) -> None:
        """A sample may use the other files of its package."""
        self._ask, self._folder = ask, folder
        self._sample = Sample("", "")
        self._classes: dict[str, bytes] = {}
        for sample in samples:
            if sample.package:
                _write(folder / "sources" / sample.package, sample, sample.code)

    def load(self, sample: Sample) -> bool:
        self._sample = sample
        if sample.package:
            sources = self._folder / "sources" / sample.package
            libraries = str(self._folder / "libraries" / sample.package)
            source = str(_write(sources, sample, sample.code))
            options = ["-Xprefer:newer", "-sourcepath", str(sources), "-cp", libraries, "-d", libraries]
            if not self._ask([*_JAVAC, *options, source]).startswith("0"):
                return False
        if self.compile_error(sample.code, "before"):
            return False
        self._classes = self._read("before")
        return True

    def fault(self, change: Change) -> str | None:
        if error := self.compile_error(change.code):
            return error
        classes = self._read("after")
        if classes.keys() != self._classes.keys():
            return "the classes differ"
        for name in (name for name, content in classes.items() if content != self._classes[name]):
            if self._listing("before", name, change) != self._listing("after", name, change):
                return f"{name} differs"
        return None

    def compile_error(self, code: str, output: str = "after") -> str | None:
        shutil.rmtree(self._folder / output, ignore_errors=True)
        source = _write(self._folder / output, self._sample, code)
        libraries = self._folder / "libraries" / (self._sample.package or "none")
        answer = self._ask([*_JAVAC, "-cp", str(libraries), "-d", str(self._folder / output), str(source)])
        return (
            None
            if answer.startswith("0")
            else " ".join(answer.partition("error:")[2].split())[:200] or answer
        )

    def _read(self, output: str) -> dict[str, bytes]:
        folder = self._folder / output
        return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.class")}

    def _listing(self, output: str, name: str, change: Change) -> list[str]:
        """Members and captured variables keep their names, but each use also shows its owner and its type."""
        listing = self._ask(["javap", "-c", "-p", "-constants", str(self._folder / output / name)])
        either = "|".join(re.escape(name) for name in (change.old, change.new))
        return re.sub(rf"\b(?:{either})\b", "NAME", _LAYOUT.sub("", _LAMBDA_NAMES.sub("", listing))).split()


@contextmanager
def java_judge(samples: Sequence[Sample] = ()) -> Iterator[JavaJudge]:
    options = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8")
    with TemporaryDirectory() as folder, serving("java", *options, script="Tools.java") as ask:
        yield JavaJudge(ask, Path(folder), samples)


def _write(root: Path, sample: Sample, code: str) -> Path:
    package, public = _PACKAGE.search(sample.code), _PUBLIC_TYPE.search(sample.code)
    name = Path(sample.path).stem if sample.package else public[1] if public else "Main"
    path = root.joinpath(*(package[1].split(".") if package else ()), f"{name}.java")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(code, "utf-8", newline="")
    return path
