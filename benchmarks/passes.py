"""One pass of ModernBERT-base: ours beside transformers, a stock ONNX export and OpenVINO, in one run.

    python -m benchmarks.passes

The peers run the encoder alone. Our full pass also applies the vocabulary head at one position.
"""

import argparse
import importlib.util
import platform
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from model_export import backbone
from model_export.home import home
from model_export.samples import masked_windows
from model_export.timing import median_seconds, seconds
from rastaserver.model.runtime import Runtime, default_threads
from rastaserver.model.store import obtain_bundle

Pass = Callable[[list[int]], object]

LENGTHS = (64, 128, 256)
REPEATS = 7
FULL, DETECTION = "ours, full pass", "ours, detection pass"
# Long enough for the previous engine's threads to stop spinning.
_PAUSE_SECONDS = 0.03


def measure_p() -> float:
    """P, the unit of the latency targets: the seconds that transformers takes for 128 tokens at fp32.

    Measured in another process, so that the caller is left with none of PyTorch's memory or threads.
    """
    command = [sys.executable, "-m", "benchmarks.passes", "--only-p"]
    return float(subprocess.check_output(command, cwd=Path(__file__).parent.parent))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only-p", action="store_true", help="print P in seconds, and nothing else")
    parser.add_argument("--repeats", type=int, default=REPEATS)
    arguments = parser.parse_args()
    encoder = _load_encoder()
    if arguments.only_p:
        print(median_seconds(partial(_transformers(encoder), list(range(1000, 1128))), arguments.repeats))
        return

    runtime, export = Runtime(obtain_bundle(None), "cpu"), _stock_export(encoder)
    engines: dict[str, Pass] = {
        "transformers, fp32": _transformers(encoder),
        "stock ONNX export, fp32": _stock(export),
    }
    if importlib.util.find_spec("openvino"):
        engines |= _openvino(export)
    peers = list(engines)
    engines[FULL] = lambda ids: runtime.predict([ids], [[1]])
    engines[DETECTION] = lambda ids: runtime.states([ids])
    inputs = [window.ids for window in masked_windows(runtime.bundle, LENGTHS)]
    medians = [_race(engines, ids, arguments.repeats) for ids in inputs]

    print(f"{_processor()}, {default_threads()} threads; median of {arguments.repeats}, in ms\n")
    rows = [["Engine", *(f"{length} tokens" for length in LENGTHS)], ["---"] * (len(LENGTHS) + 1)]
    rows += [[name, *(f"{times[name] * 1e3:.0f}" for times in medians)] for name in engines]
    for ours in (FULL, DETECTION):
        for peer in peers:
            rows.append([f"{ours}, against {peer}", *(f"{t[peer] / t[ours]:.2f}x" for t in medians)])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def _race(engines: dict[str, Pass], ids: list[int], repeats: int) -> dict[str, float]:
    """The engines take turns, so that a noisy moment costs them all alike. The first round warms them up."""
    times: dict[str, list[float]] = {name: [] for name in engines}
    for _ in range(repeats + 1):
        for name, run in engines.items():
            time.sleep(_PAUSE_SECONDS)
            times[name].append(seconds(partial(run, ids)))
    return {name: statistics.median(rounds[1:]) for name, rounds in times.items()}


def _load_encoder() -> Any:
    import torch

    from model_export.reference import load_reference

    torch.set_num_threads(default_threads())
    return load_reference(backbone.fetch()).base_model


def _transformers(encoder: Any) -> Pass:
    import torch

    def run(ids: list[int]) -> object:
        with torch.inference_mode():
            return encoder(input_ids=torch.tensor([ids]))

    return run


def _stock_export(encoder: Any) -> Path:
    """What `torch.onnx.export` makes of the encoder. It takes a while, so it is kept."""
    import torch

    path = home() / "benchmarks" / f"stock-{backbone.MODERNBERT.revision[:12]}.onnx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".partial")
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                encoder,
                (),
                unfinished,
                kwargs={"input_ids": torch.arange(1000, 1200)[None]},
                input_names=["ids"],
                dynamic_axes={"ids": {1: "tokens"}},
                dynamo=False,
            )
        unfinished.replace(path)
    return path


def _stock(export: Path) -> Pass:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = default_threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(export, options, ["CPUExecutionProvider"])
    return lambda ids: session.run(None, {"ids": np.array([ids], np.int64)})


def _openvino(export: Path) -> dict[str, Pass]:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # It runs without, and sends nothing.
    import openvino

    compiled = openvino.Core().compile_model(export, "CPU", {"INFERENCE_NUM_THREADS": default_threads()})
    precision = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    return {f"OpenVINO, {precision}": lambda ids: compiled(np.array([ids], np.int64))}


def _processor() -> str:
    description = Path("/proc/cpuinfo")
    if not description.exists():
        return platform.processor()
    fields = {
        key.strip(): value.strip()
        for key, _, value in (line.partition(":") for line in description.read_text().splitlines())
    }
    features = [
        flag
        for flag in ("avx2", "avx_vnni", "avx512_vnni", "avx512_bf16")
        if flag in fields.get("flags", "").split()
    ]
    return f"{fields.get('model name', platform.machine())} ({', '.join(features)})"


if __name__ == "__main__":
    main()
