"""The time and memory of `rastaserver review`, from launch to exit, on submissions of up to 256 tokens.

    python -m benchmarks.review DATA --count 500 --count 5000

Where there are too few programs, each further one gets a statement of its own at the top, so that nothing is
answered from a cache.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.passes import measure_p
from model_training.evaluation.samples import clean_programs, shuffled
from rastaserver.model.model import Model
from rastaserver.model.store import obtain_bundle

MOST_TOKENS = 256
_ADDED_TOKENS = 8


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder with clean-python")
    parser.add_argument(
        "--count", type=int, action="append", help="submissions; may be repeated (default 500)"
    )
    parser.add_argument("--least-tokens", type=int, default=0, help="take only programs at least this long")
    parser.add_argument("--names", action="store_true", help="look for unclear names too")
    parser.add_argument("--model", default="default", help="a tiny one shows how everything else scales")
    parser.add_argument("--p", type=float, help="P in seconds, instead of measuring it")
    arguments = parser.parse_args()
    programs = _programs(arguments.data, arguments.least_tokens)
    p = arguments.p or measure_p()
    print(f"P is {p * 1e3:.0f} ms\n")
    print("| Submissions | Mean tokens | Seconds | P | Peak MB | Seconds to run again |\n|" + " --- |" * 6)
    for count in arguments.count or [500]:
        chosen = list(itertools.islice(itertools.cycle(programs), count))
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary, "class")
            folder.mkdir()
            for number, (code, _) in enumerate(chosen):
                variation = f"LIMIT = {number}\n" if number >= len(programs) else ""
                (folder / f"student{number}.py").write_text(variation + code, "utf-8")
            command = [
                "review",
                str(folder),
                "--out",
                str(folder.with_name("out")),
                *("--model", arguments.model),
                *["--names"] * arguments.names,
            ]
            (seconds, peak), (again, _) = _run(command), _run(command)
        tokens = statistics.mean(length for _, length in chosen)
        print(
            f"| {count} | {tokens:.0f} | {seconds:.1f} | {seconds / p:.0f} | {peak / 1e6:.0f} | {again:.1f} |"
        )


def _programs(data: Path, least_tokens: int) -> list[tuple[str, int]]:
    vocabulary = Model(obtain_bundle(None)).vocabulary
    sized = ((s.code, len(vocabulary.tokenise(s.code))) for s in shuffled(clean_programs(data, "python")))
    return [(code, length) for code, length in sized if least_tokens <= length <= MOST_TOKENS - _ADDED_TOKENS]


def _run(arguments: list[str]) -> tuple[float, int]:
    """Seconds, and peak resident bytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "rastaserver", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("The review failed.")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    main()
