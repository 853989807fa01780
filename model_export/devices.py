"""The devices that a bundle can run on, and which of its precisions suits each."""

from dataclasses import dataclass

from model_export import cuda
from model_export.bundle import Bundle, Precision
from model_export.errors import UserError

CPU = "cpu"
CUDA = "cuda"


class DeviceError(Exception):
    """The device is missing, or could not load a graph or run it."""


@dataclass(frozen=True)
class Device:
    provider: str
    precisions: tuple[Precision, ...]  # best first


DEVICES = {
    CPU: Device("CPUExecutionProvider", ("int8", "fp32", "fp16")),
    CUDA: Device("CUDAExecutionProvider", ("fp16", "fp32")),
}


def choose_gpu() -> str | None:
    """The GPU that `auto` should try, if any."""
    return None if cuda.obstacle() else CUDA


def require_device(name: str) -> Device:
    if name not in DEVICES:
        raise UserError(f"There is no device {name!r}. Choose auto, {', '.join(DEVICES)}.")
    if name == CUDA and (obstacle := cuda.obstacle()):
        raise DeviceError(obstacle)
    return DEVICES[name]


def suitable_precision(bundle: Bundle, device: Device) -> Precision:
    for precision in device.precisions:
        if precision in bundle.manifest.precisions:
            return precision
    raise DeviceError(
        "the bundle has no fp16 graphs; add them with `rastaserver model fetch --gpu`, "
        "or with `rastaserver-export --precision fp16` for a model of your own"
    )
