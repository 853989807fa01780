"""Waiting for an editor. The limit is only there to end a test that has already failed."""

import time

PATIENCE_SECONDS = 60


def eventually(observe, accept=bool, patience=PATIENCE_SECONDS):
    deadline = time.monotonic() + patience
    while not accept(seen := observe()):
        assert time.monotonic() < deadline, f"Gave up waiting; last saw {seen!r}"
        time.sleep(0.1)
    return seen


def becomes(observe, expected):
    eventually(observe, lambda seen: seen == expected)
