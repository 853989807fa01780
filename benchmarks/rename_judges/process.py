"""One long-lived process for all of a judge's questions, as starting a JVM or R costs more than answering."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from model_export.errors import UserError

Ask = Callable[[list[str]], str]


def executable(tool: str) -> str:
    if not (path := shutil.which(tool)):
        raise UserError(f"`{tool}` is not on PATH; install it, or leave its language out with --language")
    return path


@contextmanager
def serving(tool: str, *options: str, script: str) -> Iterator[Ask]:
    """A question is a line of tab-separated fields, and its answer is a line."""
    command = [executable(tool), *options, str(Path(__file__).with_name(script))]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:

        def ask(fields: list[str]) -> str:
            assert process.stdin and process.stdout
            print(*fields, sep="\t", file=process.stdin, flush=True)
            answer: str = process.stdout.readline()
            if not answer:
                raise UserError(f"`{tool}` stopped before it had answered")
            return answer.rstrip("\n")

        yield ask
