"""Whether CUDA is worth trying, answered without starting it."""

import ctypes
import sys
from importlib import metadata

from model_export.errors import describe_extra_installation

_DRIVER, _CUDNN = (
    ("nvcuda.dll", "cudnn64_9.dll") if sys.platform == "win32" else ("libcuda.so.1", "libcudnn.so.9")
)


def has_driver() -> bool:
    return _loads(_DRIVER)


def obstacle() -> str | None:
    """What keeps CUDA from working on this machine, with the remedy; None if nothing is known to."""
    if not has_driver():
        return "no NVIDIA driver is installed"
    if not _is_installed("onnxruntime-gpu"):
        return "ONNX Runtime has no CUDA build for this platform"
    if not _is_installed("nvidia-cudnn-cu13") and not _loads(_CUDNN):
        return f"the CUDA libraries are missing. {describe_extra_installation('cuda')}"
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _is_installed(distribution: str) -> bool:
    try:
        metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return False
    return True
