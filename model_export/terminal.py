"""Progress on standard error: a bar in a terminal, and one line for each stage in a log."""

from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console
from rich.markup import escape

from model_export.progress import Progress


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Shows nothing until something is reported."""
    console = Console(stderr=True)
    display = rich.progress.Progress(console=console, transient=True, redirect_stdout=False)
    stage = None

    def report(message: str, fraction: float | None) -> None:
        nonlocal stage
        if message != stage:
            stage = message
            if not console.is_terminal:
                console.out(message, highlight=False)
                return
            for task in display.task_ids:
                display.remove_task(task)
            display.add_task(escape(message), total=None)
            display.start()
        if fraction is not None and display.task_ids:
            display.update(display.task_ids[0], completed=fraction, total=1)

    try:
        yield report
    finally:
        if display.task_ids:
            display.stop()
