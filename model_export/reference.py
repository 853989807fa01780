"""The same checkpoint in transformers at fp32: what a bundle has to agree with. Needs the export extra."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from model_export.checkpoint import read_adapters
from model_export.quantise import Floats
from model_export.samples import MaskedWindow


def load_reference(folder: Path, adapters: Path | None = None) -> Any:
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = transformers.AutoModelForMaskedLM.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, local_files_only=True
    )
    model.eval().requires_grad_(False)
    for name, (a, b) in (read_adapters(adapters).factors if adapters else {}).items():
        model.get_parameter(f"{name}.weight").add_(torch.from_numpy(b @ a))
    return model


def reference_log_probs(model: Any, windows: Sequence[MaskedWindow]) -> list[Floats]:
    """Each window is run alone and unpadded, so padding in the bundle has to make no difference."""
    with torch.inference_mode():
        return [
            model(input_ids=torch.tensor([window.ids])).logits[0, window.positions].log_softmax(-1).numpy()
            for window in windows
        ]
