"""Runs data-analysis scripts before and after every offered rename, and compares what they produce.

`python -m benchmarks.rename_runs DIRECTORY --python PATH --rscript PATH`, with interpreters that have the
scripts' libraries. The scripts run under bubblewrap, with no network and a read-only file system. As a
control, the withheld renames are made all the same. Exits with 1 if an offered rename changes a result.
"""

import hashlib
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.rename_judges.process import executable
from rastaserver.feedback.renaming import obstacle, rename
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program, analyse
from rastaserver.sources import read_source
from rastaserver.text.document import Edit, apply_edits

_TIMEOUT_SECONDS = 20
_MEMORY_BYTES = 4_000_000_000
# Both seed the random numbers, and save each plot as an image, so that its labels are compared too.
_PYTHON_LAUNCHER = """
import random, runpy, sys, numpy
random.seed(0), numpy.random.seed(0)
runpy.run_path("script", run_name="__main__")
if pyplot := sys.modules.get("matplotlib.pyplot"):
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(f"figure{number}.png")
"""
_R_LAUNCHER = (
    'set.seed(0); options(device = function(...) png(type = "cairo")); source("script", print.eval = TRUE)'
)

Result = tuple[bytes, dict[str, str]]
"""The standard output, and a digest of each file written."""


def main(directory: Path, python: str = "python3", rscript: str = "Rscript") -> None:
    launchers = {
        ".py": [executable(python), "-c", _PYTHON_LAUNCHER],
        ".R": [executable(rscript), "--vanilla", "-e", _R_LAUNCHER],
    }
    has_failed = False
    for suffix, launcher in launchers.items():
        counts: Counter[str] = Counter()
        for path in sorted(directory.glob(f"*{suffix}")):
            program = analyse(read_source(path).documents[0])
            for name in find_harmful_renames(program, lambda code: run_script(launcher, code), counts):  # noqa: B023
                print(f"  {path.name}: renaming `{name}` changes the result", flush=True)
                counts["HARMFUL RENAMES"] += 1
                has_failed = True
        print(suffix, dict(counts), flush=True)
    raise typer.Exit(int(has_failed))


def find_harmful_renames(
    program: Program, run: Callable[[str], Result | None], counts: Counter[str]
) -> Iterator[str]:
    """All offered renames are run together, and then one by one if that changes the result."""
    code = program.document.text
    bindings = [each for each in program.bindings if each.kind not in ("import", "class")]
    if not bindings or (expected := run(code)) is None:
        return
    offered = {each: edits for each in bindings if (edits := rename(program, each, _get_new_name(each)))}
    is_equal = run(apply_edits(code, [edit for edits in offered.values() for edit in edits])) == expected
    if not is_equal and run(code) != expected:
        counts["scripts left out, whose result varies"] += 1
        return
    counts.update({"scripts": 1, "renames": len(offered), "withheld": len(bindings) - len(offered)})
    for binding, edits in () if is_equal else offered.items():
        if run(apply_edits(code, edits)) != expected:
            yield binding.name
    withheld = [each for each in bindings if obstacle(program, each)]
    if forced := [
        Edit(use.start, use.end, _get_new_name(each)) for each in withheld for use in each.occurrences
    ]:
        counts["scripts with forced renames"] += 1
        counts["of those, with another result"] += run(apply_edits(code, forced)) != expected


def run_script(launcher: list[str], code: str) -> Result | None:
    """None if the script fails or exceeds the timeout."""
    with TemporaryDirectory() as temporary:
        script = Path(temporary, "script")
        script.write_text(code, "utf-8")
        sandbox = [executable("bwrap"), "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/"]
        sandbox += [
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--tmpfs",
            "/run",
            "--bind",
            temporary,
            "/mnt",
            "--chdir",
            "/mnt",
        ]
        environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": "/run",
            "TMPDIR": "/run",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
        }
        environment |= {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        command = [*sandbox, "prlimit", f"--as={_MEMORY_BYTES}", *launcher]
        try:
            output = subprocess.check_output(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.SubprocessError:
            return None
        files = (
            path
            for path in Path(temporary).iterdir()
            if path != script and path.is_file(follow_symlinks=False)
        )
        return output, {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def _get_new_name(binding: Binding) -> str:
    return f"renamed{binding.start}"


if __name__ == "__main__":
    typer.run(main)
