"""Downloading a package's archive into a cache. Nothing is built, installed or run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from model_export.errors import UserError
from model_training.corpus.packages import Package

PUBLIC_INDEX = "https://pypi.org/simple/"
DEBIAN_SOURCES = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
    "http://deb.debian.org/debian bookworm main\n"
)


def fetch(package: Package, cache: Path) -> Path:
    """Return the package's archive, downloading it unless the cache holds it."""
    folder = cache / package.origin / f"{package.name}-{package.version}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            if package.origin == "pypi":
                archive = _from_pypi(package, Path(scratch))
            else:
                archive = _from_debian(package, Path(scratch), cache / "apt")
            complete = Path(scratch, "complete")
            complete.mkdir()
            archive.rename(complete / archive.name)
            complete.rename(folder)
    return next(folder.iterdir())


def _from_pypi(package: Package, folder: Path) -> Path:
    # `pip download` would run the setup.py of a package that has no wheel.
    from httpx2 import HTTPError
    from unearth import PackageFinder
    from unearth.errors import UnpackError

    finder = PackageFinder(index_urls=[_pip_index()], ignore_compatibility=True)
    try:
        match = finder.find_best_match(f"{package.name}=={package.version}").best
        if match is None:
            raise _unavailable(package, "the package index does not offer it")
        finder.download_and_unpack(match.link, folder, download_dir=folder)
    except (HTTPError, UnpackError) as error:
        raise _unavailable(package, str(error)) from error
    return folder / match.link.filename


def _pip_index() -> str:
    command = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
    return (
        os.environ.get("PIP_INDEX_URL")
        or subprocess.run(command, capture_output=True, text=True).stdout.strip()
        or PUBLIC_INDEX
    )


def _from_debian(package: Package, folder: Path, state: Path) -> Path:
    if shutil.which("apt-get") is None:
        raise UserError(
            f"{package.name} comes from Debian's source archive, and apt-get is missing. Build the corpus "
            "on Debian or in a Debian container, or use your own code with --no-packages --folder DIR."
        )
    # A private source list and state leave the system's own untouched, and need no root.
    state = state.resolve()
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(DEBIAN_SOURCES)
    apt = [
        "apt-get",
        "-qq",
        f"-oDir::Etc::SourceList={state / 'sources.list'}",
        "-oDir::Etc::SourceParts=-",
        f"-oDir::State::Lists={state / 'lists'}",
        f"-oDir::Cache={state}",
    ]
    download = ["source", "--download-only", "--tar-only", "--only-source"]
    for arguments in (["update"], [*download, f"{package.name}={package.version}"]):
        result = subprocess.run([*apt, *arguments], cwd=folder, capture_output=True, text=True)
        if result.returncode:
            raise _unavailable(package, result.stderr.strip())
    return next(folder.glob("*.orig.tar.?z*"))


def _unavailable(package: Package, reason: str) -> UserError:
    return UserError(
        f"Cannot download {package.name} {package.version}: {reason}\n"
        "Check the network; if that version was withdrawn, pin a current one in packages.toml."
    )
