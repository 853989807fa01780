"""A masked language model of any family, with our heads, and with adapters if it is pretrained."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file, save_file
from transformers import AutoModelForMaskedLM

from model_export.errors import UserError
from model_training.architecture import ADAPTERS, Architecture
from model_training.examples import Detection
from model_training.int8 import use_int8
from rastaserver.model.heads import weight_shapes

_RANK, _SCALE = 16, 2
_CONSTANTS = ("mean", "scale")

Sequences = Sequence[Sequence[int]]


class _EarlyExit(Exception):
    pass


class Network(torch.nn.Module):
    def __init__(self, backbone: Path, architecture: Architecture = ADAPTERS, int8: bool = False) -> None:
        super().__init__()
        self.architecture = architecture
        self.backbone: Any = AutoModelForMaskedLM.from_pretrained(backbone, dtype=torch.float32)
        layers = len(self._layers())
        self.exit_layer = architecture.exit_layer or (
            layers if architecture.model else round(layers * 16 / 22)
        )
        if self.exit_layer > layers:
            raise UserError(f"exit_layer is {self.exit_layer}, and the model has {layers} layers.")
        if int8:
            use_int8(self.backbone.base_model)
        if not architecture.model:
            adapted = "|".join(map(str, range(self.exit_layer // 4, layers)))
            targets = rf"model\.layers\.({adapted})\.\w+\.W\w+"
            inject_adapter_in_model(
                LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=targets), self.backbone
            )
        self.heads = torch.nn.ParameterDict(
            {
                name: torch.nn.Parameter(_initial(name, shape), requires_grad=name not in _CONSTANTS)
                for name, shape in weight_shapes(self.backbone.config.hidden_size).items()
            }
        )
        self.train()

    def forward(self, sequences: Sequences) -> torch.Tensor:
        """The padded states at the early exit."""
        ids, mask = self.padded(sequences)
        exits: list[torch.Tensor] = []

        def stop(_module: torch.nn.Module, _inputs: Any, output: Any) -> None:
            exits.append(output[0] if isinstance(output, tuple) else output)
            raise _EarlyExit

        with self._layers()[self.exit_layer - 1].register_forward_hook(stop), suppress(_EarlyExit):
            self.backbone.base_model(ids, attention_mask=mask)
        return exits[0][:, : ids.shape[1]]

    def predict(self, sequences: Sequences, positions: Sequences) -> tuple[torch.Tensor, torch.Tensor]:
        """The decoder's inputs and its logits, at these positions only, one sequence's after another's."""
        ids, mask = self.padded(sequences)
        rows = [row for row, own in enumerate(positions) for _ in own]
        inputs: list[torch.Tensor] = []

        def select(_module: torch.nn.Module, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = output[0][rows, [at for own in positions for at in own]]

        decoder = self.backbone.get_output_embeddings()
        with (
            self.backbone.base_model.register_forward_hook(select),
            decoder.register_forward_pre_hook(lambda _module, arguments: inputs.extend(arguments)),
        ):
            logits = self.backbone(ids, attention_mask=mask).logits
        return inputs[0], logits.float()

    def padded(self, sequences: Sequences) -> tuple[torch.Tensor, torch.Tensor]:
        """Ids and their attention mask."""
        rows, pad = [torch.tensor(ids) for ids in sequences], torch.nn.utils.rnn.pad_sequence
        ids = pad(rows, True, self.backbone.config.pad_token_id)
        mask = pad([torch.ones_like(row) for row in rows], True)
        return ids.to(self.heads["mean"].device), mask.to(self.heads["mean"].device)

    def compile_layers(self) -> None:
        """One at a time, so that they share their compiled code and the early exit still works."""
        if self.heads["mean"].is_cpu:
            self.backbone.set_attn_implementation("eager")  # The fused kernel is slow there in bf16.
        for module in self.modules():
            if isinstance(module, LoraLayer):
                module.cast_input_dtype_enabled = False
        for layer in self._layers():
            layer.forward = torch.compile(layer.forward, dynamic=True)

    @torch.no_grad()
    def standardise(self, sample: Sequence[Detection]) -> None:
        """Fixes the heads' input scale from the states at these examples' sites."""
        states = torch.cat([self([example.ids])[0, example.site_positions] for example in sample])
        self.heads["mean"].copy_(states.mean(0))
        self.heads["scale"].copy_(1 / states.std(0).clamp_min(1e-3))

    def trained_state(self) -> dict[str, torch.Tensor]:
        return {
            name: each
            for name, each in self.state_dict().items()
            if self.architecture.model or "lora_" in name or name.startswith("heads.")
        }

    def save(self, folder: Path) -> None:
        """In the form that `rastaserver-export` takes. Each file is replaced in one step."""
        tensors = {name: (tensor * factor).detach() for name, (tensor, factor) in self._added().items()}
        stored = {name: each if name.startswith("heads.") else each.half() for name, each in tensors.items()}
        metadata = {
            "exit_layer": str(self.exit_layer),
            "capabilities": ",".join(self.architecture.capabilities),
            "input_form": self.architecture.form,
        }
        with TemporaryDirectory(dir=folder) as partial:
            save_file(stored, Path(partial, "adapters.safetensors"), metadata)
            if self.architecture.model:
                self.backbone.save_pretrained(partial)
            for file in Path(partial).iterdir():
                file.replace(folder / file.name)

    @torch.no_grad()
    def load_adapters(self, path: Path) -> None:
        stored = load_file(path)
        for name, (tensor, factor) in self._added().items():
            tensor.copy_(stored[name].float() / factor)

    def _layers(self) -> torch.nn.ModuleList:
        return next(
            each for each in self.backbone.base_model.modules() if isinstance(each, torch.nn.ModuleList)
        )

    def _added(self) -> dict[str, tuple[torch.Tensor, int]]:
        """For the heads and adapters: the stored name, the parameter, and the factor folded into it."""
        added: dict[str, tuple[Any, int]] = {f"heads.{name}": (each, 1) for name, each in self.heads.items()}
        for name, module in self.backbone.named_modules():
            if isinstance(module, LoraLayer):
                added[f"{name}.lora_a"] = (module.lora_A["default"].weight, 1)
                added[f"{name}.lora_b"] = (module.lora_B["default"].weight, _SCALE)
        return added


def _initial(name: str, shape: tuple[int, ...]) -> torch.Tensor:
    if name.endswith("bias") or name in ("direct_evidence", "name_length"):
        return torch.zeros(shape)
    return torch.randn(shape).mul((0.3 if name == "projection" else 1) / shape[0] ** 0.5)
