"""Reading base-protocol messages from a stream. pygls accepts only one spelling of the length header."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

MAX_MESSAGE_BYTES = 500_000_000
# Not anchored at the start, so that reading recovers after a message without a valid length.
_CONTENT_LENGTH = re.compile(rb"content-length\s*:\s*(\d{1,18})\s*$", re.IGNORECASE)


async def read_messages(stream: BinaryIO, handle_body: Callable[[bytes], None]) -> None:
    """Calls `handle_body` on the event loop for each message, until `stream` ends."""
    loop, executor = asyncio.get_running_loop(), ThreadPoolExecutor(1, "transport")
    while (body := await loop.run_in_executor(executor, _read_body, stream)) is not None:
        handle_body(body)


def _read_body(stream: BinaryIO) -> bytes | None:
    """None at the end of `stream`. The body is empty if its length is missing or above the limit."""
    length, has_header = 0, False
    for line in stream:
        if match := _CONTENT_LENGTH.search(line):
            length = int(match[1])
        if line.strip():
            has_header = True
        elif has_header:
            return stream.read(length if length <= MAX_MESSAGE_BYTES else 0)
    return None
