"""Options that several commands share, and the model that they choose."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rastaserver.model.model import Model

ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", envvar="RASTASERVER_MODEL", help="An installed bundle's name, or a bundle's folder."
    ),
]
DeviceOption = Annotated[
    str, typer.Option("--device", help="auto, cpu, cuda, or another execution provider.")
]


def _validate_encoding(name: str | None) -> str | None:
    from rastaserver.text.decoding import is_text_encoding

    if name is not None and not is_text_encoding(name):
        raise typer.BadParameter(f"{name!r} is no encoding. Examples: shift_jis, big5, cp1252.")
    return name


EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        callback=_validate_encoding,
        help="Of source files without a byte-order mark or a coding line.  [default: the setting, or UTF-8]",
    ),
]


def chosen_model(name: str | None, device: str) -> Model:
    from model_export.terminal import terminal_progress
    from rastaserver.model.model import load_model

    with terminal_progress() as progress:
        return load_model(name, device, progress)
