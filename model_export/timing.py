"""Timing a pass."""

import statistics
import time
from collections.abc import Callable


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object], repeats: int = 5) -> float:
    """After one untimed call, which loads and allocates."""
    call()
    return statistics.median(seconds(call) for _ in range(repeats))
