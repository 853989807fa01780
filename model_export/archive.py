"""Carrying a bundle to a machine without a network."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

import msgspec

from model_export.bundle import (
    MANIFEST_FILE,
    Bundle,
    DamagedBundle,
    check_contents,
    check_name,
    decode_manifest,
    file_record,
    open_bundle,
    write_manifest,
)
from model_export.errors import UserError
from model_export.staging import explained_write_errors, require_space, staged_folder

# Opens one of a bundle's files by name.
Opener = Callable[[str], IO[bytes]]

_MANIFEST_LIMIT = 1 << 20
_CHUNK = 1 << 20


def pack(bundle: Bundle, archive: Path) -> None:
    """Write a zip file. It is not compressed, because weights hardly shrink."""
    check_contents(bundle)
    partial = archive.with_name(f".{archive.name}.partial")
    with explained_write_errors(archive):
        require_space(archive.absolute().parent, bundle.size)
        try:
            with zipfile.ZipFile(partial, "w", strict_timestamps=False) as file:
                for name in (MANIFEST_FILE, *bundle.manifest.files):
                    file.write(bundle.path / name, name)
            partial.replace(archive)
        finally:
            partial.unlink(missing_ok=True)


def unpack(source: Path, parent: Path, name: str | None = None) -> Bundle:
    """Copy the bundle in a folder, zip or tar file to `parent`/`name`, checking every byte.

    Nothing is extracted by the archive's own paths: only the files that the manifest lists are read, and
    their names can hold no separator.
    """
    with _opened(source) as open_member:
        with open_member(MANIFEST_FILE) as file:
            manifest = decode_manifest(file.read(_MANIFEST_LIMIT), source)
        manifest = msgspec.structs.replace(manifest, name=check_name(name or manifest.name))
        destination = parent / manifest.name
        with staged_folder(destination, sum(record.size for record in manifest.files.values())) as folder:
            for member, record in manifest.files.items():
                with open_member(member) as file, (folder / member).open("wb") as copy:
                    while copy.tell() <= record.size and (chunk := file.read(_CHUNK)):
                        copy.write(chunk)
                if file_record(folder / member) != record:
                    raise DamagedBundle(source, f"{member} does not match its checksum")
            write_manifest(folder, manifest)
    return open_bundle(destination)


@contextmanager
def _opened(source: Path) -> Iterator[Opener]:
    if not source.exists():
        raise UserError(
            f"{source} does not exist. Name a bundle's folder, or a file from `rastaserver model pack`."
        )
    try:
        if source.is_dir():
            open_bundle(source)
            yield lambda name: (source / name).open("rb")
        elif zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as zipped:
                yield _member_opener(source, zipped.namelist(), zipped.open)
        else:
            with tarfile.open(source) as tarred:
                files = [member.name for member in tarred if member.isfile()]
                yield _member_opener(source, files, lambda name: cast(IO[bytes], tarred.extractfile(name)))
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise UserError(
            f"Cannot read {source} as a zip or tar file; it may be cut short. "
            "Copy it again, or make a new one with `rastaserver model pack`."
        ) from error


def _member_opener(source: Path, names: list[str], open_member: Opener) -> Opener:
    """Archives made by hand usually wrap the bundle in a folder, so look beside the manifest."""
    members = {PurePosixPath(name): name for name in names}
    manifests = [path for path in members if path.name == MANIFEST_FILE]
    if len(manifests) != 1:
        raise UserError(
            f"{source} does not hold exactly one bundle. Make an archive with `rastaserver model pack`."
        )

    def open_beside_manifest(name: str) -> IO[bytes]:
        if (path := manifests[0].with_name(name)) not in members:
            raise DamagedBundle(source, f"{name} is missing")
        return open_member(members[path])

    return open_beside_manifest
