"""Exporting a checkpoint: build its bundle, and keep it only if it agrees with PyTorch."""

import importlib.util
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import onnx

from model_export import backbone
from model_export.agreement import TOLERANCES, Agreement, compare, predict_windows
from model_export.build import Source, build_bundle
from model_export.bundle import Bundle, Part, Precision, graph_file
from model_export.engine import Engine
from model_export.errors import UserError, describe_extra_installation
from model_export.families import FAMILIES
from model_export.progress import Progress, silent
from model_export.samples import masked_windows
from model_export.sources import readable_source

_FUSED_KERNELS = (
    "MultiHeadAttention",
    "RotaryEmbedding",
    "LayerNormalization",
    "Gelu",
    "FastGelu",
    "MatMulIntegerToFloat",
)
# Some share a batch and need padding, and some are longer than a local attention window.
_CHECKED_LENGTHS = (5, 19, 32, 50, 64, 100, 128, 300)


@dataclass(frozen=True)
class Export:
    bundle: Bundle
    fused: dict[Precision, Counter[str]]
    agreements: dict[Precision, Agreement]

    @property
    def caveat(self) -> str | None:
        return FAMILIES[self.bundle.manifest.provenance.family].caveat


def export(
    checkpoint: str,
    destination: Path,
    *,
    name: str,
    precisions: Sequence[Precision] = ("int8",),
    base: str | None = None,
    revision: str | None = None,
    thresholds: Path | None = None,
    progress: Progress = silent,
) -> Export:
    """`checkpoint` is a hub name, a transformers folder, or adapters trained on `base`."""
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise UserError(
            f"Exporting needs PyTorch, to check the result. {describe_extra_installation('export')}."
        )
    adapters = _find_adapters(Path(checkpoint).expanduser())
    if adapters:
        is_whole = adapters.with_name("config.json").exists()
        checkpoint = base or (str(adapters.parent) if is_whole else backbone.MODERNBERT.repository)
        beside = adapters.with_name("thresholds.json")
        thresholds = thresholds or (beside if beside.exists() else None)
    elif base:
        raise UserError(
            f"{checkpoint} holds no adapters.safetensors, so it takes no backbone. Leave that out."
        )
    fused: dict[Precision, Counter[str]] = {}
    agreements: dict[Precision, Agreement] = {}

    def check(bundle: Bundle, source: Source) -> None:
        from model_export.reference import load_reference, reference_log_probs

        progress("Checking against PyTorch", None)
        windows = masked_windows(
            bundle, [min(length, bundle.manifest.max_tokens) for length in _CHECKED_LENGTHS]
        )
        expected = reference_log_probs(load_reference(source.folder, adapters), windows)
        for precision in precisions:
            engine = Engine(bundle, precision=precision)
            fused[precision] = _count_fused(bundle, precision)
            agreements[precision] = compare(windows, predict_windows(engine, windows), expected)
            if not agreements[precision].suffices_for(precision):
                raise UserError(_refusal(precision, agreements[precision]))

    with readable_source(checkpoint, revision, progress) as source:
        bundle = build_bundle(
            source,
            destination,
            adapters,
            thresholds,
            name=name,
            precisions=precisions,
            progress=progress,
            check=lambda staged: check(staged, source),
        )
    return Export(bundle, fused, agreements)


def _count_fused(bundle: Bundle, precision: Precision) -> Counter[str]:
    paths = [bundle.path / graph_file(precision, part) for part in get_args(Part)]
    nodes = [node for path in paths for node in onnx.load(path, load_external_data=False).graph.node]
    operators = Counter(node.op_type for node in nodes)
    return Counter({kind: operators[kind] for kind in _FUSED_KERNELS if operators[kind]})


def _find_adapters(path: Path) -> Path | None:
    """The output of `rastaserver-train`: its folder, or the adapters in it."""
    adapters = path / "adapters.safetensors" if path.is_dir() else path
    return adapters if adapters.is_file() and adapters.match("adapters*.safetensors") else None


def _refusal(precision: Precision, agreement: Agreement) -> str:
    remedy = (
        "The model uses an option that the exporter lacks."
        if precision == "fp32"
        else "Try --precision fp32."
    )
    return (
        f"The {precision} graphs disagree with PyTorch, so no bundle was written: {agreement}; worst window "
        f"{agreement.worst_divergence:.1e}; the limit for the mean is {TOLERANCES[precision]:.0e}. {remedy}"
    )
