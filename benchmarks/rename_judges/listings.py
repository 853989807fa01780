"""Judges that list a file with its variables numbered. A safe rename leaves the listing as it was."""

import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rename_judges import Change, Sample
from benchmarks.rename_judges.process import executable

_HERE = Path(__file__).parent
_SILENT_ASSERT = "#define assert(holds) ((holds) ? (void) 0 : __builtin_trap())\n"
"""The real one quotes its condition, names included."""
_C_TYPE_ERRORS = ("incompatible-pointer-types", "int-conversion", "discarded-qualifiers")
_OPCODES = ("enable_cli=1", "file_update_protection=0", "opt_debug_level=0x10000")


class ListingJudge:
    """`command` lists the file that it is given. With `has_symbols`, the listing names what is linked."""

    def __init__(
        self, command: list[str], file: Path, tidy: Callable[[str], str] = str, has_symbols: bool = False
    ) -> None:
        self._command, self._file, self._tidy, self._has_symbols = command, file, tidy, has_symbols
        self._original: list[str] = []

    def load(self, sample: Sample) -> bool:
        self._original = self._words(sample.code)
        return bool(self._original)

    def fault(self, change: Change) -> str | None:
        if not (changed := self._words(change.code)):
            return "it does not compile"
        for before, after in zip_longest(self._original, changed):
            if before != after and not (self._has_symbols and (before, after) == (change.old, change.new)):
                return f"the listing has {after!r} for {before!r}"
        return None

    def _words(self, code: str) -> list[str]:
        result = self._run(code)
        return [] if result.returncode else re.findall(r"\w+|\S", self._tidy(result.stdout or result.stderr))

    def _run(self, code: str, *options: str) -> subprocess.CompletedProcess[str]:
        self._file.write_text(code, "utf-8")
        command = [*self._command, *options, str(self._file)]
        return subprocess.run(command, capture_output=True, check=False, encoding="latin-1")


class TypedJudge(ListingJudge):
    """With the options `strict`, its command fails on a type error."""

    def __init__(self, command: list[str], file: Path, strict: list[str], has_symbols: bool = False) -> None:
        super().__init__(command, file, has_symbols=has_symbols)
        self._strict = strict

    def compile_error(self, code: str) -> str | None:
        result = self._run(code, *self._strict)
        return " ".join(result.stderr.split())[:300] if result.returncode else None


@contextmanager
def listing_judge(language: str) -> Iterator[ListingJudge]:
    with TemporaryDirectory() as folder:
        file = Path(folder, "judged")
        if language == "c":
            Path(folder, "assert.h").write_text(_SILENT_ASSERT)
            command = [executable("gcc"), "-S", "-I", folder, "-o", "-", "-x", "c"]
            strict = [f"-Werror={each}" for each in _C_TYPE_ERRORS]
            yield TypedJudge(command, file, strict, has_symbols=True)
        elif language == "go":
            program = str(Path(folder, "listing"))
            subprocess.run([executable("go"), "build", "-o", program, _HERE / "listing.go"], check=True)
            yield TypedJudge([program], file, ["-strict"])
        elif language == "php":
            options = [f"-dopcache.{each}" for each in _OPCODES]
            script = "exit((int) !opcache_compile_file($argv[1]));"
            yield ListingJudge([executable("php"), *options, "-r", script], file, _without_php_names)
        elif language == "ruby":
            yield ListingJudge([executable("ruby"), "--disable-gems", "-W0", str(_HERE / "listing.rb")], file)
        else:
            yield ListingJudge([executable("node"), str(_HERE / "listing.cjs")], file)


def _without_php_names(opcodes: str) -> str:
    """`global` finds a variable of the top level by its name, so that name becomes the variable's number."""
    top_level = opcodes.strip().partition("\n\n")[0]
    numbers = {name: number for number, name in re.findall(r"(CV\d+)\(\$(\w+)\)", top_level)}

    def numbered(found: re.Match[str]) -> str:
        return f"{found[1]}{numbers.setdefault(found[2], len(numbers))}"

    opcodes = re.sub(r'(BIND_GLOBAL \S+ )string\("(\w+)"\)', numbered, opcodes)
    return re.sub(r"(?<=\d)\(\$\w+\)", "", opcodes)
