"""The pinned backbone, and its download.

The hub client supplies the address (so HF_ENDPOINT), the connection (so proxies and certificates) and the
offline switch. Its own downloader starts a file afresh in each process, which is no use to a student whose
laptop sleeps half-way, so the transfer is done here.
"""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path

from filelock import FileLock

from model_export.bundle import FileRecord, file_record
from model_export.errors import UserError
from model_export.home import home
from model_export.progress import Progress, silent
from model_export.staging import explained_write_errors, megabytes, require_space

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class Backbone:
    repository: str
    revision: str
    files: Mapping[str, FileRecord]
    embeds_only: bool = False
    """It has no vocabulary head."""

    @property
    def size(self) -> int:
        return sum(record.size for record in self.files.values())


MODERNBERT = Backbone(
    "answerdotai/ModernBERT-base",
    "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    {
        "config.json": FileRecord(1193, "1609d59e627c33eaed524b4f01e546d42e84190a079a5a5ded84b212c41c324f"),
        "tokenizer_config.json": FileRecord(
            20810, "3cd2017ff46d0a527e5d39cae39272eccfa1f19bb9f89b05d166aab2e38354e2"
        ),
        "tokenizer.json": FileRecord(
            2132967, "9fd55248d51d33976b324fc11592e28071da7d41e0e9401dfb7082e30574b7b1"
        ),
        "model.safetensors": FileRecord(
            598635032, "340ac08b74eef0d7bdec2d7981a6a3d4249bf0e6aab60634b72ad02c2b8023a9"
        ),
    },
)

MINILM = Backbone(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    {
        "config.json": FileRecord(612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        "tokenizer_config.json": FileRecord(
            350, "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"
        ),
        "tokenizer.json": FileRecord(
            466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"
        ),
        "model.safetensors": FileRecord(
            90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
        ),
    },
    embeds_only=True,
)

# Attempts in a row that may bring no new byte before the download is given up.
_FRUITLESS_ATTEMPTS = 3
_RETRY_SECONDS = 0.5
_BUSY_STATUSES = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_DEFAULT_BUSY_SECONDS, _MAX_BUSY_SECONDS = 5, 300
_CONNECTION_REMEDY = (
    "Check the connection (HTTPS_PROXY and HF_ENDPOINT are honoured, and HF_HUB_OFFLINE must be unset)"
)


@dataclass(frozen=True)
class _Interruption:
    cause: str
    remedy: str = _CONNECTION_REMEDY
    retry_seconds: float = 0
    """The delay that the server asked for."""


def fetch(backbone: Backbone = MODERNBERT, progress: Progress = silent) -> Path:
    """A transformers folder with the backbone's files: an earlier download, the hub's cache, or a new one."""
    folder = downloads_folder() / backbone.revision
    for candidate in (folder, _hub_snapshot(backbone)):
        if candidate and all(_is_intact(candidate / name, record) for name, record in backbone.files.items()):
            return candidate
    message = f"Downloading {backbone.repository} ({megabytes(backbone.size)})"
    with explained_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            held = sum(file.stat().st_size for file in folder.iterdir())
            # The bundle that is built next takes a little over a quarter as much again.
            require_space(folder, backbone.size - held + backbone.size * 3 // 10)
            done = 0
            for name, record in backbone.files.items():

                def report(size: int, done: int = done) -> None:
                    progress(message, (done + size) / backbone.size)

                if not _is_intact(folder / name, record):
                    _download(backbone, name, folder, report, progress)
                done += record.size
    return folder


def downloads_folder() -> Path:
    return home() / "downloads"


def _download(
    backbone: Backbone, name: str, folder: Path, report: Callable[[int], None], progress: Progress
) -> None:
    from huggingface_hub import hf_hub_url

    url = hf_hub_url(backbone.repository, name, revision=backbone.revision)
    record, partial = backbone.files[name], folder / f"{name}.partial"
    partial.touch()
    furthest, fruitless = partial.stat().st_size, 0
    while (size := partial.stat().st_size) < record.size:
        report(size)
        fault = _continue_download(url, partial, record.size, report)
        size = partial.stat().st_size
        furthest, fruitless = (size, 0) if size > furthest else (furthest, fruitless + 1)
        if fruitless == _FRUITLESS_ATTEMPTS or fault.retry_seconds > _MAX_BUSY_SECONDS:
            raise UserError(
                f"Cannot download {backbone.repository} ({megabytes(backbone.size)}): {fault.cause}. "
                f"{fault.remedy} and run `rastaserver model fetch`, which resumes. Without a network, "
                "install a bundle with `rastaserver model import`."
            )
        if fault.retry_seconds:
            progress(f"The model hub is busy; retrying in {fault.retry_seconds:.0f} s", None)
        time.sleep(max(fault.retry_seconds, fruitless * _RETRY_SECONDS))
    if not _is_intact(partial, record):
        partial.unlink()
        raise UserError(
            f"The download of {name} does not match its checksum, so it was deleted. A proxy, a mirror or "
            "a Wi-Fi login page may have answered instead. Run `rastaserver model fetch` to try again."
        )
    partial.replace(folder / name)


def _continue_download(url: str, partial: Path, size: int, report: Callable[[int], None]) -> _Interruption:
    """Append to `partial` for as long as the connection lasts, and say what ended it."""
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    # A private mirror may want the user's token. The hub does not, and would refuse an expired one.
    token = None if os.environ.get("HF_ENDPOINT") else False
    headers = build_hf_headers(token=token) | {"Accept-Encoding": "identity"}
    if start := partial.stat().st_size:
        headers["Range"] = f"bytes={start}-"
    try:
        with (
            get_session().stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
            ) as response,
            partial.open("ab") as file,
        ):
            if response.status_code not in (200, 206):
                return _describe_status(response.status_code, response.reason_phrase, response.headers)
            written = start
            if response.status_code == 200:  # The server ignored the range.
                written = file.truncate(0)
            for chunk in response.iter_bytes():
                written += file.write(chunk)
                report(min(written, size))
                if written > size:
                    break
    except Exception as error:  # The client's HTTP library, and so its exceptions, differ between releases.
        if isinstance(error, OSError) and error.errno is not None:
            raise
        return _Interruption(str(error).rstrip(".") or type(error).__name__)
    return _Interruption("the server sent too little")


def _describe_status(status: int, reason: str, headers: Mapping[str, str]) -> _Interruption:
    """The server was reached, so the remedy is never to check the connection."""
    cause = f"the server answered {status} {reason}"
    if status in _BUSY_STATUSES:
        seconds = _parse_retry_after(headers.get("Retry-After", ""))
        return _Interruption(f"{cause}, so it is busy", f"Wait {seconds:.0f} s or more", seconds)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return _Interruption(cause, "Wait a few minutes")
    return _Interruption(cause, "Check HF_ENDPOINT, HTTPS_PROXY and the mirror's access token")


def _parse_retry_after(value: str) -> float:
    """The delay in seconds, from either form of the header: a number of seconds or an HTTP date."""
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    return _DEFAULT_BUSY_SECONDS


def _hub_snapshot(backbone: Backbone) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(backbone.repository, "config.json", revision=backbone.revision)
    return Path(found).parent if isinstance(found, str) else None


def _is_intact(path: Path, record: FileRecord) -> bool:
    return path.is_file() and file_record(path) == record
