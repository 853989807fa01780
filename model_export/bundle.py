"""The bundle format: a folder with a manifest, a tokenizer, optional heads and ONNX graphs.

Each precision has two graphs over one file of weights. The lower graph holds the embeddings and the first
`exit_layer` layers, which is all that detection needs. The upper graph holds the other layers and the
vocabulary head, which it applies only at requested positions. A model that only embeds has no upper graph.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from model_export.errors import UserError

FORMAT = 1
# Raise this when the same weights would give different graphs: cached bundles are then rebuilt.
BUILDER_VERSION = 1

MANIFEST_FILE = "manifest.json"
TOKENIZER_FILE = "tokenizer.json"
HEADS_FILE = "heads.safetensors"

Capability = Literal["masked", "detection", "naming", "embedding"]
Precision = Literal["int8", "fp16", "fp32"]
Part = Literal["lower", "upper"]
Thresholds = dict[str, dict[str, float]]
# Names become paths, so they hold no separator and no leading or trailing dot.
PlainName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9]([A-Za-z0-9._-]{0,98}[A-Za-z0-9_-])?\Z")]


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    source: str
    revision: str | None = None
    family: str
    adapters_sha256: str | None = None
    builder_version: int = BUILDER_VERSION


class FileRecord(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: PlainName
    capabilities: tuple[Capability, ...]
    input_form: str = "text"
    max_tokens: int
    cls_id: int
    sep_id: int
    mask_id: int
    pad_id: int
    hidden_size: int
    vocab_size: int
    layers: int
    exit_layer: int
    precisions: Annotated[tuple[Precision, ...], msgspec.Meta(min_length=1)]
    thresholds: Thresholds = {}
    provenance: Provenance
    files: dict[PlainName, FileRecord]


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest

    @property
    def tokenizer_path(self) -> Path:
        return self.path / TOKENIZER_FILE

    @property
    def heads_path(self) -> Path | None:
        return self.path / HEADS_FILE if HEADS_FILE in self.manifest.files else None

    @property
    def size(self) -> int:
        return sum(record.size for record in self.manifest.files.values())


class DamagedBundle(UserError):
    def __init__(self, path: Path, fault: str) -> None:
        super().__init__(
            f"The model bundle {path} is damaged: {fault}. "
            "Import or export it again, or run `rastaserver model fetch` for the default model."
        )


def open_bundle(path: Path | str) -> Bundle:
    """Read the manifest and check that every file has its recorded size. Quick enough for each launch."""
    path = Path(path).absolute()
    try:
        manifest = decode_manifest((path / MANIFEST_FILE).read_bytes(), path)
    except OSError as error:
        raise UserError(
            f"{path} is not a model bundle: cannot read {MANIFEST_FILE} ({error.strerror}). "
            "Name a folder written by `rastaserver-export` or `rastaserver model fetch`."
        ) from error
    for name, record in manifest.files.items():
        if not (path / name).is_file():
            raise DamagedBundle(path, f"{name} is missing")
        if (size := (path / name).stat().st_size) != record.size:
            raise DamagedBundle(path, f"{name} has {size} bytes instead of {record.size}")
    return Bundle(path, manifest)


def check_contents(bundle: Bundle) -> None:
    """Compare every file with its recorded checksum, which reads the whole bundle."""
    for name, record in bundle.manifest.files.items():
        if file_sha256(bundle.path / name) != record.sha256:
            raise DamagedBundle(bundle.path, f"{name} does not match its checksum")


def decode_manifest(data: bytes, origin: Path) -> Manifest:
    try:
        found = msgspec.json.decode(data, type=_Versioned).format
        if found != FORMAT:
            raise UserError(
                f"The model bundle {origin} has format {found}, and this release reads format {FORMAT}. "
                "Use the release of rastaserver that made it, or export it again with this one."
            )
        manifest = msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedBundle(origin, f"{MANIFEST_FILE} is invalid ({error})") from error
    required = {TOKENIZER_FILE}
    for precision in manifest.precisions:
        required |= precision_files(precision)
        if "masked" not in manifest.capabilities:
            required.remove(graph_file(precision, "upper"))
    if unlisted := required - manifest.files.keys():
        raise DamagedBundle(origin, f"{MANIFEST_FILE} does not list {min(unlisted)}")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def check_name(name: str) -> str:
    try:
        msgspec.convert(name, PlainName)
    except msgspec.ValidationError as error:
        raise UserError(
            f"{name!r} cannot name a model. Use letters, digits, dots, hyphens and underscores, "
            "and start with a letter or digit."
        ) from error
    return name


def record_files(folder: Path) -> dict[str, FileRecord]:
    return {file.name: file_record(file) for file in sorted(folder.iterdir())}


def file_record(path: Path) -> FileRecord:
    return FileRecord(path.stat().st_size, file_sha256(path))


def precision_files(precision: Precision) -> set[str]:
    return {graph_file(precision, "lower"), graph_file(precision, "upper"), weights_file(precision)}


def graph_file(precision: Precision, part: Part) -> str:
    return f"{precision}.{part}.onnx"


def weights_file(precision: Precision) -> str:
    return f"{precision}.weights"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Versioned(msgspec.Struct):
    format: int
