"""Writing a folder so that a kill, a full disk or a second writer never leaves half of it in place."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from filelock import FileLock

from model_export.bundle import HEADS_FILE, MANIFEST_FILE, TOKENIZER_FILE, Precision, precision_files
from model_export.errors import UserError

_MAKE_ROOM = "Free some space, or use another disk (RASTASERVER_HOME sets where installed models are kept)."
_FILE_MANAGER_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def staged_folder(destination: Path, size: int) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `destination` if the block ends without an error.

    `size` is the number of bytes that the block is going to write.
    """
    destination = destination.resolve()
    staging = _sibling(destination, "partial")
    with explained_write_errors(destination), _lock(destination):
        if destination.exists() and not _is_replaceable(destination):
            raise UserError(f"{destination} exists and is not a model bundle. Name a new or empty folder.")
        # With the lock held, a staging folder can only be what a killed writer left.
        shutil.rmtree(staging, ignore_errors=True)
        require_space(destination.parent, size)
        staging.mkdir()
        try:
            yield staging
            for file in staging.iterdir():
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())
            _discard(destination)
            staging.rename(destination)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    with explained_write_errors(folder), _lock(folder):
        _discard(folder)


def require_space(folder: Path, size: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < size:
        raise UserError(
            f"The model needs {megabytes(size)} in {folder}, and only {megabytes(free)} is free. {_MAKE_ROOM}"
        )


@contextmanager
def explained_write_errors(destination: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise UserError(f"The disk filled up while writing {destination}. {_MAKE_ROOM}") from error
        raise UserError(
            f"Cannot write {destination}: {error}. Close any editor that is using this model, and check "
            "the folder's permissions (RASTASERVER_HOME sets where installed models are kept)."
        ) from error


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def _is_replaceable(folder: Path) -> bool:
    """Whether a folder is empty or holds only what bundles hold, so that replacing it loses no other work."""
    if not folder.is_dir():
        return False
    names = {file.name for file in folder.iterdir()} - _FILE_MANAGER_LITTER
    graphs = {name for precision in get_args(Precision) for name in precision_files(precision)}
    return not names or (
        bool(names & graphs) and names <= graphs | {MANIFEST_FILE, TOKENIZER_FILE, HEADS_FILE}
    )


def _discard(folder: Path) -> None:
    """Rename first: that is atomic, and on Windows it fails without harm while the files are in use."""
    trash = _sibling(folder, "removed")
    shutil.rmtree(trash, ignore_errors=True)
    if folder.exists():
        folder.rename(trash)
        shutil.rmtree(trash, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(_sibling(folder, "lock"))


def _sibling(folder: Path, suffix: str) -> Path:
    return folder.with_name(f".{folder.name}.{suffix}")
