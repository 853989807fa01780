"""Running a bundle's two graphs on one device. This is the only module that imports ONNX Runtime."""

import io
import os
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model_export.bundle import Bundle, Part, Precision, graph_file, open_bundle
from model_export.devices import CPU, CUDA, DeviceError, require_device, suitable_precision
from model_export.errors import UserError

Sequences = Sequence[Sequence[int]]

# Lengths are padded to a multiple of this, so that a GPU sees few shapes and its attention stays aligned.
_BUCKET = 32
_BATCH_TOKENS = 16_384
_REDISTRIBUTABLE = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


@dataclass(frozen=True)
class Prediction:
    log_probs: NDArray[np.float32]  # [positions, vocabulary]
    states: NDArray[np.float32]  # [positions, hidden]: the decoder's input


@dataclass(frozen=True)
class TopTokens:
    ids: NDArray[np.int64]  # [positions, k], likeliest first
    log_probs: NDArray[np.float32]


class Aborted(Exception):
    """Another thread stopped the call."""


@cache
def onnx_runtime() -> Any:
    """The library, which is loaded only when a model is."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        remedy = "Install rastaserver again, in a new environment"
        if sys.platform == "win32":
            remedy = f"Install Microsoft's Visual C++ Redistributable ({_REDISTRIBUTABLE}), and try again"
        raise UserError(f"ONNX Runtime, which runs the model, failed to load: {error}. {remedy}.") from error
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    return onnxruntime


class Engine:
    def __init__(
        self, bundle: Bundle, device: str = CPU, *, precision: Precision | None = None, threads: int = 0
    ) -> None:
        self.bundle = bundle
        self.device = device
        traits = require_device(device)
        self.provider = traits.provider
        self.precision = precision or suitable_precision(bundle, traits)
        self._threads = threads
        self._running: set[Any] = set()
        self._running_lock = threading.Lock()
        if device == CUDA:
            # Finds the libraries that the cuda extra installs.
            with redirect_stdout(io.StringIO()):
                onnx_runtime().preload_dlls()
        self._lower = self._load("lower")
        self._takes_padding = any(value.name == "mask" for value in self._lower.get_inputs())

    def states(self, sequences: Sequences) -> list[NDArray[np.float32]]:
        """The residual stream [tokens, hidden] of each sequence after the lower graph."""
        found: dict[int, NDArray[np.float32]] = {}
        with self._call() as options:
            for members, ids, mask in self._batches(sequences, range(len(sequences))):
                stream = self._run(self._lower, {"ids": ids, **mask}, ["stream"], options)[0].numpy()
                found |= {
                    index: stream[row, : len(sequences[index])].copy() for row, index in enumerate(members)
                }
        return [found[index] for index in range(len(sequences))]

    def predict(self, sequences: Sequences, positions: Sequences) -> list[Prediction]:
        """The distribution over the vocabulary at each sequence's `positions`."""
        return [
            Prediction(*arrays) for arrays in self._predict(sequences, positions, ["log_probs", "states"], 1)
        ]

    def top(self, sequences: Sequences, positions: Sequences, k: int) -> list[TopTokens]:
        """Only the `k` likeliest tokens, chosen on the device so that a GPU sends back little."""
        k = min(k, self.bundle.manifest.vocab_size)
        return [
            TopTokens(*arrays)
            for arrays in self._predict(sequences, positions, ["top_ids", "top_log_probs"], k)
        ]

    def placement(self) -> Counter[tuple[str, str]]:
        """How many nodes of the two graphs each (provider, operator) pair runs."""
        return Counter(
            (part.ep_name, node.op_type)
            for session in (self._lower, self._upper)
            for part in session.get_provider_graph_assignment_info()
            for node in part.get_nodes()
        )

    def abort(self) -> None:
        with self._running_lock:
            for options in self._running:
                options.terminate = True

    @cached_property
    def _upper(self) -> Any:
        """Loaded on first use: the first findings, and a file without suspects, need only the lower graph."""
        files = open_bundle(self.bundle.path).manifest.files
        if not self.bundle.manifest.files.items() <= files.items():
            raise UserError(f"The model {self.bundle.path} was replaced while in use. Restart rastaserver.")
        return self._load("upper")

    def _predict(
        self, sequences: Sequences, positions: Sequences, outputs: list[str], k: int
    ) -> list[list[Any]]:
        for sequence, wanted in zip(sequences, positions, strict=True):
            if not all(0 <= position < len(sequence) for position in wanted):
                raise ValueError(
                    f"positions {list(wanted)} do not all lie in a sequence of {len(sequence)} tokens"
                )
        found: dict[int, list[Any]] = {}
        with self._call() as options:
            asked = [index for index, wanted in enumerate(positions) if len(wanted)]
            for members, ids, mask in self._batches(sequences, asked):
                pairs = [
                    (row, position) for row, index in enumerate(members) for position in positions[index]
                ]
                [stream] = self._run(
                    self._lower, {"ids": ids, **mask}, ["stream"], options, keep_on_device=True
                )
                inputs = {
                    "stream": stream,
                    "positions": np.array(pairs, np.int64),
                    "k": np.array([k], np.int64),
                }
                ends = np.cumsum([len(positions[index]) for index in members])[:-1]
                results = self._run(self._upper, inputs | mask, outputs, options)
                pieces = [np.split(result.numpy().copy(), ends) for result in results]
                found |= {index: [piece[row] for piece in pieces] for row, index in enumerate(members)}
        return [found.get(index) or self._no_rows(outputs, k) for index in range(len(sequences))]

    def _no_rows(self, outputs: list[str], k: int) -> list[Any]:
        widths = {value.name: value.shape[1] for value in self._upper.get_outputs()}
        return [
            np.empty(
                (0, k if name.startswith("top") else widths[name]),
                np.int64 if name == "top_ids" else np.float32,
            )
            for name in outputs
        ]

    def _batches(
        self, sequences: Sequences, indices: Sequence[int]
    ) -> Iterator[tuple[list[int], NDArray[np.int64], dict[str, Any]]]:
        """Groups of sequences, their padded ids, and the mask input if the graphs have one."""
        manifest = self.bundle.manifest
        buckets: dict[int, list[int]] = {}
        for index in indices:
            length = len(sequences[index])
            if not 0 < length <= manifest.max_tokens:
                raise ValueError(
                    f"a sequence has {length} tokens; the model takes 1 to {manifest.max_tokens}"
                )
            padded = min(length + -length % _BUCKET, manifest.max_tokens) if self._takes_padding else length
            buckets.setdefault(padded, []).append(index)
        for length, bucket in buckets.items():
            size = max(1, _BATCH_TOKENS // length) if self._takes_padding else 1
            for start in range(0, len(bucket), size):
                members = bucket[start : start + size]
                mask = np.arange(length) < np.array([[len(sequences[index])] for index in members])
                ids = np.full(mask.shape, manifest.pad_id, np.int64)
                ids[mask] = np.concatenate([sequences[index] for index in members])
                if ids.min() < 0 or ids.max() >= manifest.vocab_size:
                    raise ValueError(f"a token id lies outside the vocabulary of {manifest.vocab_size}")
                yield members, ids, {"mask": mask} if self._takes_padding else {}

    @contextmanager
    def _call(self) -> Iterator[Any]:
        options = onnx_runtime().RunOptions()
        with self._running_lock:
            self._running.add(options)
        try:
            yield options
        finally:
            with self._running_lock:
                self._running.discard(options)

    def _run(
        self,
        session: Any,
        inputs: dict[str, Any],
        outputs: list[str],
        options: Any,
        keep_on_device: bool = False,
    ) -> list[Any]:
        try:
            binding = session.io_binding()
            for name, value in inputs.items():
                bind = (
                    binding.bind_cpu_input if isinstance(value, np.ndarray) else binding.bind_ortvalue_input
                )
                bind(name, value)
            for name in outputs:
                binding.bind_output(name, "cuda" if keep_on_device and self.device == CUDA else "cpu")
            session.run_with_iobinding(binding, options)
            return list(binding.get_outputs())
        except Exception as error:  # ONNX Runtime's exceptions share no base class.
            if options.terminate:
                raise Aborted from None
            raise DeviceError(str(error)) from error

    def _load(self, part: Part) -> Any:
        ort = onnx_runtime()
        options = ort.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 4
        # The graphs are fused already. The upper one has a constant to fold.
        level = ort.GraphOptimizationLevel
        options.graph_optimization_level = (
            level.ORT_ENABLE_BASIC if part == "upper" else level.ORT_DISABLE_ALL
        )
        # Shapes change with every call, so a plan of memory for each would only pile up.
        options.enable_mem_pattern = False
        # Threads spin between the operators of a pass, which is 5% faster, and sleep as soon as it ends.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        path = self.bundle.path / graph_file(self.precision, part)
        try:
            # Its own fallback would hide a failure, and print to stdout: the language server's channel.
            session = ort.InferenceSession(str(path), options, [self.provider], enable_fallback=False)
        except Exception as error:
            raise DeviceError(str(error)) from error
        if session.get_providers()[0] != self.provider:
            raise DeviceError(f"{self.provider} did not load")
        return session
