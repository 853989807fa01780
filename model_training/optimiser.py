"""One step of training: the schedule, the parameter groups and the clipping."""

import random
from collections.abc import Sequence

import torch
from accelerate import Accelerator

from model_training.examples import Detection
from model_training.objectives import Objectives

_WARM_UP = 30
_WARM_UP_SHARE = 0.03
_DECAY_SHARE = 0.7
_RATE_FACTORS = {"body": 1.0, "wide heads": 0.5, "narrow heads": 4.0}
"""A step moves a head's output in proportion to the number of its inputs."""
_MASKED_GRADIENT = 0.5
"""Against 1 for detection, whose signal is sparser and would otherwise be drowned."""


class Optimiser:
    def __init__(self, accelerator: Accelerator, objectives: Objectives, rate: float, steps: int) -> None:
        self._accelerator, self._rate, self._steps = accelerator, rate, steps
        self._groups = _parameter_groups(objectives)
        groups = [{"params": each} for each in self._groups.values()]
        adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self._model, self.adam = accelerator.prepare(objectives, adam)

    def step(self, step: int, batch: Sequence[object], rng: random.Random) -> None:
        """Steps count from 1."""
        warmth = step / max(_WARM_UP, _WARM_UP_SHARE * self._steps)
        rate = self._rate * min(warmth, decay(step - 1, self._steps))
        for group, factor in zip(self.adam.param_groups, _RATE_FACTORS.values(), strict=True):
            group["lr"] = rate * factor
        self._accelerator.backward(self._model(batch, rng))
        self._accelerator.unscale_gradients()
        for parameters in self._groups.values():
            torch.nn.utils.clip_grad_norm_(
                parameters, 1 if isinstance(batch[0], Detection) else _MASKED_GRADIENT
            )
        self.adam.step()
        self.adam.zero_grad()


def decay(step: int, steps: int) -> float:
    """Flat, then falling to zero, so a run can be lengthened or shortened until the fall begins."""
    return min((steps - step) / (steps * _DECAY_SHARE), 1)


def _parameter_groups(objectives: Objectives) -> dict[str, list[torch.nn.Parameter]]:
    groups: dict[str, list[torch.nn.Parameter]] = {name: [] for name in _RATE_FACTORS}
    for name, each in objectives.named_parameters():
        if each.requires_grad:
            head = "wide heads" if len(each) == len(objectives.network.heads["mean"]) else "narrow heads"
            groups[head if name.startswith("network.heads.") else "body"].append(each)
    return groups
