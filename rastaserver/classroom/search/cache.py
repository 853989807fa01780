"""Results kept on disk under a hash of what they were computed from, so that none can go stale."""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

Remember = Callable[[str, Callable[[], bytes]], bytes]

_DAYS_KEPT = 60
_SECONDS_WAITED = 10

logger = logging.getLogger(__name__)


@contextmanager
def open_cache(path: Path) -> Iterator[Remember]:
    """Each result is saved at once, so interrupted work resumes. If the file fails, work goes on."""
    today, failures = int(time.time() // 86_400), list[Exception]()

    with closing(_connect(path, today, failures)) as database:

        def execute(statement: str, *values: object) -> list[tuple[bytes, int]]:
            try:
                return database.execute(statement, values).fetchall() if not failures else []
            except sqlite3.Error as error:
                failures.append(error)
                return []

        def remember(origin: str, compute: Callable[[], bytes]) -> bytes:
            key = hashlib.sha256(origin.encode("utf-8", "surrogatepass")).digest()
            [(value, used)] = execute("SELECT value, used FROM results WHERE key = ?", key) or [
                (compute(), 0)
            ]
            if used != today:
                execute("REPLACE INTO results VALUES (?, ?, ?)", key, today, value)
            return value

        yield remember
    for error in failures:
        # SQLite's other errors, such as a lock or a full disk, are of subclasses.
        is_damaged = type(error) is sqlite3.DatabaseError
        logger.warning(
            f"The index {path} was not used: {error}." + " The next search rebuilds it." * is_damaged
        )
        if is_damaged:
            with suppress(OSError):
                path.unlink()


def _connect(path: Path, today: int, failures: list[Exception]) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # It holds words from the user's code.
        return _prepared(str(path), today)
    except (OSError, sqlite3.Error) as error:
        failures.append(error)
        return sqlite3.connect(":memory:")


def _prepared(name: str, today: int) -> sqlite3.Connection:
    database = sqlite3.connect(name, timeout=_SECONDS_WAITED, isolation_level=None)
    try:
        database.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, used INTEGER, value BLOB);
            DELETE FROM results WHERE used < {today - _DAYS_KEPT};
        """)
    except sqlite3.Error:
        database.close()
        raise
    return database
