"""`rastaserver model`: fetch, list, import, pack and remove model bundles."""

from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError

app = typer.Typer(
    help="Fetch, list, import, pack and remove models.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def fetch(
    plain: Annotated[bool, typer.Option("--plain", help="The backbone alone, installed as 'plain'.")] = False,
    gpu: Annotated[bool, typer.Option("--gpu", help="Add GPU graphs even if no GPU is found here.")] = False,
) -> None:
    """Download and build the default model, or mend it. Does nothing if it is intact."""
    from model_export.terminal import terminal_progress
    from rastaserver.model.store import fetch_bundle

    with terminal_progress() as progress:
        bundle = fetch_bundle(progress, plain=plain, gpu=gpu)
    print(f"{bundle.manifest.name} is ready in {bundle.path}")


@app.command("list")
def list_models() -> None:
    """List the installed models. A star marks the default."""
    from model_export.bundle import open_bundle
    from model_export.staging import megabytes
    from rastaserver.model.store import default_name, installed_folders

    folders, default = installed_folders(), default_name()
    if not folders:
        print("No model is installed. Run `rastaserver model fetch`.")
    for folder in folders:
        try:
            bundle = open_bundle(folder)
        except UserError as error:
            details = [str(error)]
        else:
            manifest = bundle.manifest
            listed = ["+".join(manifest.precisions), ", ".join(manifest.capabilities)]
            details = [megabytes(bundle.size), manifest.provenance.source, *listed]
        print("*" if folder.name == default else " ", "  ".join([f"{folder.name:20}", *details]))


@app.command("import")
def import_model(
    source: Annotated[Path, typer.Argument(help="A bundle's folder, or a zip or tar file of one.")],
    name: Annotated[str | None, typer.Option(help="Install it under this name instead of its own.")] = None,
) -> None:
    """Install a bundle without a network. One of the same name is replaced."""
    from rastaserver.model.store import default_name, import_bundle, search_name

    installed = import_bundle(source, name).manifest.name
    if installed == default_name():
        print("Installed the default model.")
    elif installed == search_name():
        print("Installed the model of `rastaserver search`.")
    else:
        print(f"Installed {installed}. Use it with --model {installed}, or the editor's model setting.")


@app.command()
def pack(
    archive: Annotated[Path, typer.Argument(help="The zip file to write.")],
    model: Annotated[
        str | None, typer.Option(help="A name or a folder, in place of the default model.")
    ] = None,
) -> None:
    """Write a model to one file, for `rastaserver model import` on machines without a network."""
    from model_export.archive import pack as pack_bundle
    from model_export.terminal import terminal_progress
    from rastaserver.model.store import obtain_bundle

    with terminal_progress() as progress:
        bundle = obtain_bundle(model, progress)
    pack_bundle(bundle, archive)
    print(f"Wrote {archive}")


@app.command()
def remove(
    name: Annotated[str | None, typer.Argument(help="A name from `model list`, or 'default'.")] = None,
    download: Annotated[bool, typer.Option("--download", help="Remove the downloaded backbone.")] = False,
) -> None:
    """Remove an installed model, or the download that models are built from."""
    from rastaserver.model.store import remove_bundle, remove_download

    if not name and not download:
        raise UserError("Name a model from `rastaserver model list`, or give --download.")
    if name:
        print(f"Removed {remove_bundle(name)}")
    if download:
        print(f"Removed {folder}" if (folder := remove_download()) else "There is no download to remove.")
