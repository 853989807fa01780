"""Checking a device on the spot, with nothing but this package: predictions, node placement and speed."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from model_export import backbone
from model_export.agreement import Agreement, compare, predict_windows
from model_export.build import Source, build_bundle
from model_export.bundle import Bundle, Precision
from model_export.devices import DeviceError, require_device
from model_export.engine import Engine, onnx_runtime
from model_export.errors import UserError
from model_export.progress import Progress
from model_export.samples import masked_windows
from model_export.synthetic import write_random_modernbert
from model_export.timing import median_seconds

_CHECKED_LENGTHS = (5, 19, 32, 50, 64, 100, 128, 128, 250, 256, 500)
_TIMED_SHAPES = ((1, 64), (1, 128), (1, 256), (32, 128))
# ONNX Runtime keeps arithmetic on shapes and token indices on the CPU, where it costs nothing.
_INDEX_OPERATORS = {"Shape", "Gather", "Range", "Reshape", "Unsqueeze", "Sub", "Abs", "LessOrEqual"}


@dataclass(frozen=True)
class DeviceReport:
    weights: str
    provider: str
    precision: Precision
    agreement: Agreement
    placement: Counter[tuple[str, str]]
    seconds: dict[tuple[int, int], tuple[float, float]]  # (batch, tokens) -> on the device, int8 on the CPU

    @property
    def misplaced(self) -> set[str]:
        return {
            operator for provider, operator in self.placement if provider != self.provider
        } - _INDEX_OPERATORS

    @property
    def passed(self) -> bool:
        return self.agreement.suffices_for(self.precision) and not self.misplaced

    def __str__(self) -> str:
        elsewhere = [
            f"{count} {kind}"
            for (provider, kind), count in self.placement.items()
            if provider != self.provider
        ]
        lines = [
            f"{self.provider} at {self.precision}, ONNX Runtime {onnx_runtime().__version__}, {self.weights}",
            f"Against fp32 on the CPU: {self.agreement}",
            f"Of {self.placement.total()} nodes, left to the CPU: {', '.join(elsewhere) or 'none'}",
        ]
        for (batch, tokens), (device, cpu) in self.seconds.items():
            lines.append(
                f"{batch} x {tokens} tokens: {device * 1e3:.1f} ms; int8 on the CPU {cpu * 1e3:.1f} ms"
            )
        return "\n".join([*lines, "Passed" if self.passed else "FAILED"])


def check_device(
    device: str, checkpoint: Path | None, random_weights: bool, progress: Progress
) -> DeviceReport:
    try:
        precision = require_device(device).precisions[0]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            source = _choose_weights(checkpoint, random_weights, Path(temporary), progress)
            precisions: list[Precision] = sorted({precision, "fp32", "int8"})
            bundle = build_bundle(
                source, Path(temporary, "bundle"), name="check", precisions=precisions, progress=progress
            )
            progress(f"Running on {device}", None)
            return _measure(bundle, device, source.name)
    except DeviceError as error:
        raise UserError(f"The model cannot run on {device}: {error}.") from error


def _choose_weights(
    checkpoint: Path | None, random_weights: bool, scratch: Path, progress: Progress
) -> Source:
    if checkpoint:
        return Source(checkpoint, str(checkpoint))
    name = "random weights"
    if not random_weights:
        try:
            return Source(backbone.fetch(backbone.MODERNBERT, progress), backbone.MODERNBERT.repository)
        except UserError:
            name = "random weights, because the backbone could not be downloaded"
    return Source(write_random_modernbert(scratch / "random"), name)


def _measure(bundle: Bundle, device: str, weights: str) -> DeviceReport:
    longest = bundle.manifest.max_tokens
    engine, cpu = Engine(bundle, device), Engine(bundle)
    windows = masked_windows(bundle, [min(length, longest) for length in _CHECKED_LENGTHS])
    agreement = compare(
        windows, predict_windows(engine, windows), predict_windows(Engine(bundle, precision="fp32"), windows)
    )
    seconds = {}
    for batch, tokens in _TIMED_SHAPES:
        [window] = masked_windows(bundle, [min(tokens, longest)])
        inputs = [window.ids] * batch, [window.positions] * batch
        seconds[batch, len(window.ids)] = (
            median_seconds(partial(engine.top, *inputs, 10)),
            median_seconds(partial(cpu.top, *inputs, 10), repeats=1),
        )
    return DeviceReport(weights, engine.provider, engine.precision, agreement, engine.placement(), seconds)
