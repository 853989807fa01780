"""Reading files from an archive or a folder, without unpacking anything to disk."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from model_export.errors import UserError

LARGEST_FILE = 100_000


def read_files(source: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each wanted file of at most `LARGEST_FILE` bytes."""
    read = _folder if source.is_dir() else _wheel if source.suffix == ".whl" else _tarball
    try:
        yield from read(source, lambda path, size: size <= LARGEST_FILE and wanted(path))
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise UserError(f"{source} is damaged ({error}). Delete its folder to download it again.") from error


def _folder(folder: Path, wanted: Callable[[str, int], bool]) -> Iterator[tuple[str, bytes]]:
    for file in folder.rglob("*"):
        path = file.relative_to(folder).as_posix()
        if file.is_file() and wanted(path, file.stat().st_size):
            yield path, file.read_bytes()


def _wheel(archive: Path, wanted: Callable[[str, int], bool]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as wheel:
        for member in wheel.infolist():
            if wanted(member.filename, member.file_size):
                yield member.filename, wheel.read(member)


def _tarball(archive: Path, wanted: Callable[[str, int], bool]) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(archive) as tarball:
        for member in tarball:
            # A source release keeps everything in one folder, named after its version.
            path = member.name.removeprefix("./").split("/", 1)[-1]
            if member.isfile() and wanted(path, member.size) and (file := tarball.extractfile(member)):
                yield path, file.read()
