"""How long jobs report to a terminal or an editor."""

from collections.abc import Callable

# Receives what is being done and, where it is known, the fraction of it that is finished.
Progress = Callable[[str, float | None], None]


def silent(message: str, fraction: float | None) -> None:
    """Report nothing."""
