"""`rastaserver doctor`: what is in use, how fast it is, and the remedy for anything wrong."""

import platform
from collections.abc import Iterator

import typer

from model_export.errors import UserError
from rastaserver import __version__
from rastaserver.cli.options import DeviceOption, ModelOption

_TIMED_TOKENS = 128
_SLOW_SECONDS = 1.0


def doctor(model: ModelOption = None, device: DeviceOption = "auto") -> None:
    """Check the installation, the model and the device. Downloads nothing; exits with 2 on a problem."""
    try:
        for label, text in _examine(model, device):
            print(f"{label + ':':10} {text}", flush=True)
    except UserError as error:
        print(f"{'Problem:':10} {error}")
        raise typer.Exit(2) from error


def _examine(model: str | None, device: str) -> Iterator[tuple[str, str]]:
    from model_export import cuda
    from model_export.bundle import check_contents
    from model_export.home import home
    from model_export.staging import megabytes
    from rastaserver.model.store import find_bundle

    yield "Version", f"rastaserver {__version__}, Python {platform.python_version()}, {platform.platform()}"
    yield "Runtime", _runtime_wheel()
    yield "Cache", str(home())

    bundle = find_bundle(model)
    manifest, origin = bundle.manifest, bundle.manifest.provenance
    yield "Model", f"{manifest.name} in {bundle.path} ({megabytes(bundle.size)})"
    revision = f" at {origin.revision[:12]}" if origin.revision else ""
    yield "Weights", f"{origin.source}{revision}, {'with' if origin.adapters_sha256 else 'without'} adapters"
    yield "Can do", ", ".join(manifest.capabilities)
    check_contents(bundle)
    yield "Files", "all match their checksums"

    from model_export.samples import masked_windows
    from model_export.timing import median_seconds
    from rastaserver.model.runtime import Runtime

    runtime = Runtime(bundle, device)
    [window] = masked_windows(bundle, [min(_TIMED_TOKENS, manifest.max_tokens)])
    full = median_seconds(lambda: runtime.predict([window.ids], [window.positions[:1]]), repeats=3)
    lower = median_seconds(lambda: runtime.states([window.ids]), repeats=3)
    yield "Provider", f"{runtime.provider}, {runtime.precision}, {runtime.threads} threads"
    yield (
        "Pass",
        f"{full * 1e3:.0f} ms for {len(window.ids)} tokens; {lower * 1e3:.0f} ms for detection alone",
    )
    if runtime.notice:
        yield "Advice", runtime.notice
    elif device == "auto" and cuda.has_driver() and (obstacle := cuda.obstacle()):
        yield "Advice", f"The NVIDIA card is not used: {obstacle}."
    if full > _SLOW_SECONDS:
        yield "Advice", "That is slow. Close busy programs, leave power saving, or set RASTASERVER_THREADS."


def _runtime_wheel() -> str:
    from importlib import metadata

    from model_export.engine import onnx_runtime

    wheels = sorted(set(metadata.packages_distributions().get("onnxruntime", [])))
    if len(wheels) != 1:
        found = f"{' and '.join(wheels)} overwrite each other" if wheels else "ONNX Runtime is not installed"
        first = f"Run `pip uninstall {' '.join(wheels)}`, then install" if wheels else "Install"
        raise UserError(f"{found}. {first} rastaserver again.")
    return f"{wheels[0]} {onnx_runtime().__version__}"
