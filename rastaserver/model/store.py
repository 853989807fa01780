"""The installed bundles, and the default one, which is built on first use.

With a bundle in place nothing here touches the network or imports the builder.
"""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from model_export import backbone
from model_export.bundle import (
    BUILDER_VERSION,
    FORMAT,
    MANIFEST_FILE,
    Bundle,
    Precision,
    check_contents,
    file_sha256,
    open_bundle,
)
from model_export.devices import choose_gpu
from model_export.errors import UserError
from model_export.home import home
from model_export.progress import Progress, silent
from model_export.staging import explained_write_errors, remove_folder
from model_export.worker import Order, build_in_subprocess

DEFAULT = "default"
PLAIN = "plain"
SEARCH = "search"

WEIGHTS_FOLDER = Path(__file__).with_name("weights")

# Another environment may still run the release that a superseded bundle belongs to.
_UNUSED_SECONDS = 7 * 24 * 3600


def obtain_bundle(model: str | None = None, progress: Progress = silent) -> Bundle:
    """The default bundle, downloaded and built if need be; or an installed bundle, or the one in a folder."""
    if model not in (None, "", DEFAULT):
        return find_bundle(model)
    return _open_or_fetch(default_name(), lambda: fetch_bundle(progress))


def obtain_search_bundle(model: str | None = None, progress: Progress = silent) -> Bundle:
    """Like `obtain_bundle`, for the small encoder that search uses."""
    if model not in (None, "", SEARCH):
        return find_bundle(model)
    return _open_or_fetch(search_name(), lambda: fetch_search_bundle(progress))


def find_bundle(model: str | None = None) -> Bundle:
    """Like `obtain_bundle`, but it never builds."""
    if folder := _installed_folder(model or DEFAULT):
        _mark_used(folder)
        return open_bundle(folder)
    if not model or model == DEFAULT:
        raise UserError("The default model is not built yet. Run `rastaserver model fetch`.")
    if not Path(model).expanduser().is_dir():
        raise _not_installed(model)
    return open_bundle(Path(model).expanduser())


def fetch_bundle(progress: Progress = silent, *, plain: bool = False, gpu: bool = False) -> Bundle:
    """Build the default bundle, or the plain backbone's, unless it is intact and fit for this machine."""
    folder = bundles_folder() / (PLAIN if plain else default_name())
    precisions: tuple[Precision, ...] = ("int8", "fp16") if gpu or choose_gpu() else ("int8",)
    adapters, thresholds = (None, None) if plain else shipped_files()
    return _build(backbone.MODERNBERT, folder, adapters, thresholds, precisions, progress)


def fetch_search_bundle(progress: Progress = silent) -> Bundle:
    """Build the encoder that search uses, unless it is intact."""
    folder = bundles_folder() / search_name()
    try:
        return _build(backbone.MINILM, folder, _search_adapters(), None, ("int8",), progress)
    except UserError as error:  # That command fetches only the default model.
        raise UserError(str(error).replace("`rastaserver model fetch`", "the search again")) from error


def _build(
    pinned: backbone.Backbone,
    folder: Path,
    adapters: Path | None,
    thresholds: Path | None,
    precisions: tuple[Precision, ...],
    progress: Progress,
) -> Bundle:
    lock = FileLock(bundles_folder() / ".building.lock")
    with explained_write_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("Waiting for another process that is preparing the model", None)
            lock.acquire()
    try:
        bundle = _intact_bundle(folder)
        if bundle is None:
            remove_folder(folder)
        if bundle is None or not _is_current(bundle, precisions):
            progress("Preparing the model", None)
            order = Order(
                backbone=pinned,
                destination=str(folder),
                name=folder.name,
                adapters=str(adapters) if adapters else None,
                thresholds=str(thresholds) if thresholds else None,
                precisions=precisions,
            )
            build_in_subprocess(order, progress)
        return open_bundle(folder)
    finally:
        lock.release()


def import_bundle(source: Path, name: str | None = None) -> Bundle:
    """Install the bundle in a folder or an archive. Named "default", it stands in for this release's own."""
    from model_export.archive import unpack

    return unpack(source, bundles_folder(), default_name() if name == DEFAULT else name)


def remove_download() -> Path | None:
    """Free the backbone's space. Bundles go on working, but the next one to be built downloads it again."""
    folder = backbone.downloads_folder()
    if not folder.exists():
        return None
    remove_folder(folder)
    return folder


def remove_bundle(name: str) -> Path:
    if not (folder := _installed_folder(name)):
        raise _not_installed(name)
    remove_folder(folder)
    return folder


def installed_folders() -> list[Path]:
    return sorted(path for path in bundles_folder().glob("[!.]*") if path.is_dir())


def bundles_folder() -> Path:
    return home() / "models"


def default_name() -> str:
    """Differs whenever a release would build a different bundle."""
    return _recipe_name(DEFAULT, backbone.MODERNBERT, *shipped_files())


def search_name() -> str:
    return _recipe_name(SEARCH, backbone.MINILM, _search_adapters())


def shipped_files() -> tuple[Path | None, Path | None]:
    """The adapters and thresholds that come with this release, where it has them."""
    adapters, thresholds = WEIGHTS_FOLDER / "adapters.safetensors", WEIGHTS_FOLDER / "thresholds.json"
    return adapters if adapters.exists() else None, thresholds if thresholds.exists() else None


def _search_adapters() -> Path | None:
    adapters = WEIGHTS_FOLDER / "search.safetensors"
    return adapters if adapters.exists() else None


def _recipe_name(kind: str, pinned: backbone.Backbone, *files: Path | None) -> str:
    recipe = repr((FORMAT, BUILDER_VERSION, pinned.revision, [path and file_sha256(path) for path in files]))
    return f"{kind}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def _open_or_fetch(name: str, fetch: Callable[[], Bundle]) -> Bundle:
    folder = bundles_folder() / name
    try:
        bundle = open_bundle(folder)
    except UserError:
        bundle = fetch()
    _mark_used(folder)
    _prune(keep=folder)
    return bundle


def _installed_folder(name: str) -> Path | None:
    name = default_name() if name == DEFAULT else search_name() if name == SEARCH else name
    return next((folder for folder in installed_folders() if folder.name == name), None)


def _not_installed(name: str) -> UserError:
    names = ", ".join(folder.name for folder in installed_folders()) or "none"
    remedy = (
        "Run `rastaserver model fetch --plain`."
        if name == PLAIN
        else "Add one with `rastaserver model import`."
    )
    return UserError(f"There is no model {name!r}. Installed: {names}. {remedy}")


def _intact_bundle(folder: Path) -> Bundle | None:
    try:
        bundle = open_bundle(folder)
        check_contents(bundle)
    except UserError:
        return None
    return bundle


def _is_current(bundle: Bundle, precisions: tuple[Precision, ...]) -> bool:
    manifest = bundle.manifest
    return (
        set(precisions) <= set(manifest.precisions) and manifest.provenance.builder_version == BUILDER_VERSION
    )


def _mark_used(folder: Path) -> None:
    with suppress(OSError):  # A lab's shared folder may be read-only.
        os.utime(folder / MANIFEST_FILE)


def _prune(keep: Path) -> None:
    for folder in bundles_folder().glob(keep.name[:-12] + "[0-9a-f]" * 12):
        with suppress(OSError, UserError):
            if folder != keep and time.time() - (folder / MANIFEST_FILE).stat().st_mtime > _UNUSED_SECONDS:
                remove_folder(folder)
