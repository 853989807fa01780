"""The losses of a batch, and the hard examples that it turns up for free."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch.nn import functional

from model_training.examples import IGNORED, Detection, Hard, Masked
from model_training.network import Network
from rastaserver.model import heads

_FALSE_ALARM = 0.6


class Objectives(torch.nn.Module):
    """A module, so that distributed training sees a batch's whole loss as one forward pass."""

    def __init__(self, network: Network, hard: Hard) -> None:
        super().__init__()
        self.network, self._hard = network, hard
        self.tally: Counter[str] = Counter()
        """Sums under a name, and how many were summed under that name and "#"."""

    def forward(self, batch: Sequence[object], rng: random.Random) -> torch.Tensor:
        detections = [example for example in batch if isinstance(example, Detection)]
        if detections:
            return self._detection_loss(detections)
        return self._masked_loss([example for example in batch if isinstance(example, Masked)], rng)

    def _detection_loss(self, batch: Sequence[Detection]) -> torch.Tensor:
        all_states = self.network([example.ids for example in batch])
        with torch.autocast(all_states.device.type, enabled=False):
            return self._heads_loss(batch, all_states)

    def _heads_loss(self, batch: Sequence[Detection], all_states: torch.Tensor) -> torch.Tensor:
        weights = dict(self.network.heads)
        losses = []
        for example, states in zip(batch, all_states, strict=True):
            projected = heads.project(weights, states.float(), example.encoded)
            if example.variables:
                logits = heads.variable_logits(weights, projected, _on(states, example.variables))
                losses.append(self._site_loss("variable", logits, example.variable_labels, example))
            if example.choices:
                logits = heads.choice_logits(projected, _on(states, example.choices))
                losses.append(0.7 * self._site_loss("choice", logits, example.choice_labels, example))
            for pieces, is_misnamed in example.names:
                logit = heads.misnamed_logit(projected, pieces)
                losses.append(0.4 * functional.softplus(-logit if is_misnamed else logit))
        return torch.stack(losses).sum() / (4 * len(batch))

    def _site_loss(
        self, name: str, logits: torch.Tensor, labels: list[int], example: Detection
    ) -> torch.Tensor:
        targets = torch.tensor(labels, device=logits.device)
        loss = functional.cross_entropy(logits, targets, reduction="sum")
        self._record(f"{name} loss", loss.item(), len(labels))
        planted, clean = targets > 0, targets == 0
        self._record(
            f"{name} slips fixed", (logits.argmax(1) == targets)[planted].sum().item(), int(planted.sum())
        )
        alarms = int((logits.softmax(1)[clean, 0] < 1 - _FALSE_ALARM).sum())
        self._record(f"{name} false alarms", alarms, int(clean.sum()))
        if alarms and planted.any() and example.clean:
            self._hard.append((*example.clean, []))
        return loss

    def _masked_loss(self, batch: Sequence[Masked], rng: random.Random) -> torch.Tensor:
        states, all_logits = self.network.predict(
            [each.ids for each in batch], [each.positions for each in batch]
        )
        counts = [len(example.positions) for example in batch]
        losses = []
        for example, own, logits in zip(
            batch, torch.split(states, counts), torch.split(all_logits, counts), strict=True
        ):
            targets = torch.tensor(example.targets, device=logits.device)
            each = functional.cross_entropy(logits, targets, reduction="none", ignore_index=IGNORED)
            losses.append(each @ each.new_tensor(example.weights))
            self._record(f"{example.objective} loss", losses[-1].item(), sum(example.weights))
            if example.name_length:
                length, weight = example.name_length
                lengths = heads.name_length_logits(dict(self.network.heads), own.float())
                losses.append(-0.4 * weight * lengths.log_softmax(0)[length - 1])
            self._mine_slips(example, logits.detach(), rng)
        return torch.stack(losses).sum() / (2 * len(batch))

    def _mine_slips(self, example: Masked, logits: torch.Tensor, rng: random.Random) -> None:
        if example.clean and example.rivals:
            slips = []
            for index in rng.sample(list(example.rivals), min(2, len(example.rivals))):
                rivals = example.rivals[index]
                slips += rng.choices(list(rivals.values()), logits[index, list(rivals)].softmax(0).tolist())
            self._hard.append((*example.clean, slips))

    def _record(self, name: str, total: float, count: float) -> None:
        self.tally.update({name: total, f"{name}#": count})


def _on[Inputs: (heads.VariableInputs, heads.ChoiceInputs)](like: torch.Tensor, inputs: Inputs) -> Inputs:
    return replace(
        inputs, **{name: torch.as_tensor(each, device=like.device) for name, each in vars(inputs).items()}
    )
