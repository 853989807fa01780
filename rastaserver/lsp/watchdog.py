"""Exiting with the editor, even if another process keeps the server's standard input open."""

import os
import threading
import time
from contextlib import suppress

_POLL_SECONDS = 1.0


def exit_with_process(process_id: int | None) -> None:
    """Ignores a `process_id` that does not exist, as when the editor is outside the server's container."""
    if process_id is None or process_id <= 0:
        return
    import psutil

    try:
        process = psutil.Process(process_id)
    except psutil.Error, OverflowError:
        return

    def wait_and_exit() -> None:
        with suppress(psutil.AccessDenied):
            with suppress(psutil.NoSuchProcess):
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(_POLL_SECONDS)
            os._exit(1)

    threading.Thread(target=wait_and_exit, name="watchdog", daemon=True).start()
