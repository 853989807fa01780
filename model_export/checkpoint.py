"""Reading a checkpoint one tensor at a time, with low-rank adapters merged on the way."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 of many checkpoints)
import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open

from model_export.bundle import Capability, file_sha256
from model_export.errors import UserError
from model_export.quantise import Floats

_CHUNK_ROWS = 4096


@dataclass(frozen=True)
class Linear:
    weight: Floats  # [out, in]
    bias: Floats | None = None

    def split(self, parts: int) -> list[Linear]:
        biases = [None] * parts if self.bias is None else np.split(self.bias, parts)
        return [Linear(*pair) for pair in zip(np.split(self.weight, parts), biases, strict=True)]

    def scaled(self, factors: Floats) -> Linear:
        """The same layer with each output multiplied by its factor."""
        return Linear(self.weight * factors[:, None], None if self.bias is None else self.bias * factors)


@dataclass(frozen=True)
class Norm:
    weight: Floats
    bias: Floats | None
    epsilon: float


@dataclass(frozen=True)
class Adapters:
    """What training adds to a backbone: low-rank updates of its linear layers, and heads."""

    factors: Mapping[str, tuple[Floats, Floats]]  # layer name -> (a [rank, in], b [out, rank])
    heads: dict[str, Floats]
    exit_layer: int | None
    capabilities: tuple[Capability, ...]
    input_form: str
    sha256: str


def read_adapters(path: Path) -> Adapters:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name).astype(np.float32) for name in list(file.keys())}
        heads = {
            name.removeprefix("heads."): tensors.pop(name) for name in list(tensors) if name[:6] == "heads."
        }
        layers = {name.rpartition(".")[0] for name in tensors}
        factors = {name: (tensors.pop(f"{name}.lora_a"), tensors.pop(f"{name}.lora_b")) for name in layers}
        named = [word.strip() for word in metadata.get("capabilities", "").split(",") if word.strip()]
        capabilities = msgspec.convert(list(dict.fromkeys(["masked", *named])), tuple[Capability, ...])
        exit_layer = int(metadata["exit_layer"]) if "exit_layer" in metadata else None
    except (OSError, SafetensorError, KeyError, ValueError, msgspec.ValidationError) as error:
        raise UserError(
            f"Cannot read the adapters in {path}: {error!r}. "
            "They must be a safetensors file written by `rastaserver-train`."
        ) from error
    return Adapters(
        factors, heads, exit_layer, capabilities, metadata.get("input_form", "text"), file_sha256(path)
    )


class Checkpoint:
    """A transformers folder with safetensors weights, in one file or in shards."""

    def __init__(self, folder: Path, adapters: Adapters | None = None) -> None:
        self.folder = folder
        self.config = _Config(read_json(folder / "config.json"))
        self._factors = adapters.factors if adapters else {}
        self._places: dict[str, tuple[Path, str]] = {}
        self._shapes: dict[str, tuple[int, ...]] = {}
        for path in _weight_files(folder):
            try:
                with safe_open(path, "numpy") as file:
                    for stored in list(file.keys()):
                        name = _current_name(stored)
                        self._places[name] = path, stored
                        self._shapes[name] = tuple(file.get_slice(stored).get_shape())
            except (OSError, SafetensorError) as error:
                raise UserError(
                    f"Cannot read {path}: {error}. Download or save the checkpoint again."
                ) from error
        for name, (a, b) in self._factors.items():
            fits = a.ndim == b.ndim == 2 and b.shape[1] == len(a)
            if not fits or self._shapes.get(f"{name}.weight") != (len(b), a.shape[1]):
                raise UserError(
                    f"The adapter for {name} does not fit the backbone in {folder}. "
                    "Use the backbone that the adapters were trained on."
                )

    def __contains__(self, name: str) -> bool:
        return name in self._places

    @property
    def parameters(self) -> int:
        return sum(int(np.prod(shape)) for shape in self._shapes.values())

    def shape(self, name: str) -> tuple[int, ...]:
        if name not in self:
            raise UserError(
                f"The checkpoint in {self.folder} has no tensor {name}. "
                "It must be a masked language model, saved with its prediction head."
            )
        return self._shapes[name]

    def tensor(self, name: str, rows: slice = slice(None)) -> Floats:
        start, stop, _ = rows.indices(self.shape(name)[0])
        path, stored = self._places[name]
        # Opened anew each time, because the pages of a mapped file count as memory until it is closed.
        with safe_open(path, "numpy") as file:
            values = np.asarray(file.get_slice(stored)[start:stop], np.float32)
        if name.endswith(".weight") and (factors := self._factors.get(name.removesuffix(".weight"))):
            values = values + factors[1][rows] @ factors[0]
        return values

    def chunks(self, name: str) -> Iterator[Floats]:
        for start in range(0, self.shape(name)[0], _CHUNK_ROWS):
            yield self.tensor(name, slice(start, start + _CHUNK_ROWS))

    def optional(self, name: str) -> Floats | None:
        return self.tensor(name) if name in self else None

    def linear(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight"), self.optional(f"{name}.bias"))

    def norm(self, name: str, epsilon: float) -> Norm:
        return Norm(self.tensor(f"{name}.weight"), self.optional(f"{name}.bias"), epsilon)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot read {path}: {error}. Name a folder written by `save_pretrained`."
        ) from error
    if not isinstance(content, dict):
        raise UserError(f"{path} does not hold a JSON object. Name a folder written by `save_pretrained`.")
    return content


class _Config(dict[str, Any]):
    def __missing__(self, key: str) -> NoReturn:
        raise UserError(f"config.json lacks the setting {key}. Save the model again with `save_pretrained`.")


def _weight_files(folder: Path) -> list[Path]:
    single = folder / "model.safetensors"
    files = [single] if single.exists() else sorted(folder.glob("model-*-of-*.safetensors"))
    if not files:
        raise UserError(f"{folder} has no model.safetensors. Save the model with `save_pretrained`.")
    return files


def _current_name(name: str) -> str:
    """The first BERT checkpoints call a normalisation's weight and bias gamma and beta.

    One that was saved without a head, as sentence encoders are, lacks the prefix.
    """
    if name.startswith(("embeddings.", "encoder.layer.")):
        name = f"bert.{name}"
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
