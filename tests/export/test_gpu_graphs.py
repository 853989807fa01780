"""What can be known about the GPU's graphs without a GPU."""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from benchmarks.half_precision import predict_in_half_precision
from model_export import cuda, devices, gpu_check
from model_export.agreement import compare, predict_windows
from model_export.build import Source, build_bundle
from model_export.engine import Engine, onnx_runtime
from model_export.errors import UserError
from model_export.kernels import HalfKernels
from model_export.progress import silent
from model_export.samples import masked_windows

CUDA_PROVIDER = Path(onnx_runtime().__file__).parent / "capi/libonnxruntime_providers_cuda.so"
ALLOCATE = "(void **p, size_t n) { *p = aligned_alloc(256, n + 256); return 0; }"
STAND_IN_BODIES = {
    "cudaMalloc": ALLOCATE,
    "cudaMallocHost": ALLOCATE,
    "cudaGetDeviceCount": "(int *count) { *count = 1; return 0; }",
    "cudaGetDevice": "(int *device) { *device = 0; return 0; }",
}


@pytest.fixture(scope="module")
def nvidia_stand_ins(tmp_path_factory):
    """NVIDIA's libraries as functions that do nothing: enough for the real CUDA provider to load a graph."""
    if not CUDA_PROVIDER.exists() or not all(map(shutil.which, ("cc", "nm", "objdump"))):
        pytest.skip("needs the Linux CUDA build of ONNX Runtime, a C compiler and binutils")
    folder = tmp_path_factory.mktemp("nvidia")
    functions = defaultdict(list)
    for symbol in subprocess.check_output(["nm", "-Du", CUDA_PROVIDER], text=True).split():
        name, _, library = symbol.partition("@")
        if name.startswith("cu") or library.startswith("libcu"):
            functions[library or "libcuda.so.1"].append(name)
    headers = subprocess.check_output(["objdump", "-p", CUDA_PROVIDER], text=True).splitlines()
    for library in [line.split()[1] for line in headers if "NEEDED" in line and "libcu" in line]:
        bodies = [
            f"long {name}{STAND_IN_BODIES.get(name, '() { return 0; }')}" for name in functions[library]
        ]
        (folder / "code.c").write_text("\n".join(["#include <stdlib.h>", *bodies]))
        (folder / "versions").write_text(f"{library} {{ global: *; }};")
        flags = ["-shared", "-fPIC", f"-Wl,--version-script=versions,-soname,{library}"]
        subprocess.run(["cc", *flags, "code.c", "-o", library], cwd=folder, check=True)
    return folder


def test_the_cuda_provider_has_a_kernel_for_every_operator_and_type(
    family_checkpoint, nvidia_stand_ins, tmp_path
):
    """The provider looks each node up in its kernel table, and leaves to the CPU what it does not find."""
    bundle = build_bundle(Source(family_checkpoint, "x"), tmp_path / "out", name="x", precisions=["fp16"])
    script = f"""
import json, os
from model_export import bundle, cuda, engine
cuda.obstacle = engine.onnx_runtime().preload_dlls = lambda: None
placement = engine.Engine(bundle.open_bundle({str(bundle.path)!r}), "cuda").placement()
print(json.dumps([[*place, count] for place, count in placement.items()]), flush=True)
os._exit(0)
"""
    environment = os.environ | {"LD_LIBRARY_PATH": str(nvidia_stand_ins)}
    placement = json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))
    assert ["CUDAExecutionProvider", "MultiHeadAttention", 2] in placement
    # All that stays behind is each graph's reading of the sequence length from a shape.
    assert [node for node in placement if node[0] != "CUDAExecutionProvider"] == [
        ["CPUExecutionProvider", "Gather", 2]
    ]


def half_agreement(checkpoint, destination):
    bundle = build_bundle(Source(checkpoint, "x"), destination, name="x", precisions=["fp16", "fp32"])
    windows = masked_windows(bundle, [9, 40, 64])
    ours, peak = predict_in_half_precision(bundle, windows)
    return compare(windows, ours, predict_windows(Engine(bundle, precision="fp32", threads=1), windows)), peak


def test_true_fp16_arithmetic_agrees_with_fp32(family_checkpoint, tmp_path):
    agreement, _ = half_agreement(family_checkpoint, tmp_path / "out")
    assert agreement.suffices_for("fp16")


def test_a_residual_stream_beyond_the_range_of_fp16_does_not_overflow(tiny_checkpoint, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")
    tensors = load_file(folder / "model.safetensors")
    tensors["model.layers.1.mlp.Wo.weight"][5] *= 200_000
    save_file(tensors, folder / "massive.safetensors")
    (folder / "massive.safetensors").replace(folder / "model.safetensors")
    agreement, peak = half_agreement(folder, tmp_path / "safe")
    assert agreement.suffices_for("fp16")
    assert np.isfinite(peak)

    monkeypatch.setattr(HalfKernels, "_HEADROOM", np.float32(1))
    with np.errstate(all="ignore"):
        agreement, peak = half_agreement(folder, tmp_path / "unsafe")
    assert not np.isfinite(peak)
    assert not agreement.suffices_for("fp16")


def test_the_device_check_reports_parity_placement_and_speed(tiny_checkpoint, monkeypatch):
    monkeypatch.setitem(devices.DEVICES, "pretend", devices.Device("CPUExecutionProvider", ("fp16",)))
    monkeypatch.setattr(gpu_check, "_TIMED_SHAPES", [(2, 16)])
    report = gpu_check.check_device("pretend", tiny_checkpoint, False, silent)
    assert (report.passed, report.precision) == (True, "fp16")
    assert "2 x 16 tokens" in str(report)

    report.placement["OtherExecutionProvider", "MatMul"] = 1
    assert str(report).endswith("FAILED")


def test_the_device_check_without_a_card_says_so(monkeypatch):
    monkeypatch.setattr(cuda, "has_driver", lambda: False)
    with pytest.raises(UserError, match="no NVIDIA driver"):
        gpu_check.check_device("cuda", None, True, silent)
