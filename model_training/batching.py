"""The stream of batches, made in this process or in workers."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from model_training.architecture import Architecture
from model_training.examples import Detection, Examples, Masked
from model_training.optimiser import decay

_BATCHES_SORTED_TOGETHER = 8
_DENSE_SLIPS, _RARE_SLIPS = 0.12, 0.03
"""Many slips a window teach fastest; the end of the run moves towards their real rarity."""

Batch = Sequence[Detection] | Sequence[Masked]


class _Sized(Protocol):
    @property
    def ids(self) -> list[int]: ...


@dataclass
class Stream(IterableDataset[Batch]):
    """A batch for each step. Every process of a run has the same kind of batch at the same step."""

    examples: Examples
    architecture: Architecture
    steps: range
    tokens: int
    seed: str

    def loaded(self, workers: int) -> Iterator[Batch]:
        """Workers cannot be told of the loop's false alarms, so they show no hard example again."""
        return iter(DataLoader(self, None, num_workers=workers, collate_fn=_portable) if workers else self)

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        steps = self.steps[worker.id :: worker.num_workers] if worker else self.steps
        rng, shares = random.Random(f"{self.seed} {steps.start}"), dict(self.architecture.objectives)
        detection_share = shares.pop("detection", 0) / sum(self.architecture.objectives.values())

        def detection() -> Detection:
            density = min(4 * decay(step, self.steps.stop - 1), 1)
            return self.examples.detection(rng, _RARE_SLIPS + (_DENSE_SLIPS - _RARE_SLIPS) * density)

        detections = batches(detection, self.tokens, rng)
        maskeds = batches(lambda: self.examples.masked(rng, shares), self.tokens, rng)
        for step in steps:
            is_detection = int(step * detection_share) > int((step - 1) * detection_share)
            yield next(detections) if is_detection else next(maskeds)


def batches[Example: _Sized](
    make: Callable[[], Example], tokens: int, rng: random.Random
) -> Iterator[Sequence[Example]]:
    """Examples of like length together, with about `tokens` tokens in each batch."""
    while True:
        pool, total, seen = [], 0, 0
        while total < tokens * _BATCHES_SORTED_TOGETHER:
            pool.append(make())
            total += len(pool[-1].ids)
        parts: list[list[Example]] = [[] for _ in range(_BATCHES_SORTED_TOGETHER)]
        for example in sorted(pool, key=lambda example: len(example.ids)):
            parts[(seen + len(example.ids) // 2) * len(parts) // total].append(example)
            seen += len(example.ids)
        rng.shuffle(parts)
        yield from filter(None, parts)


def _portable(batch: Sequence[Detection | Masked]) -> list[Detection | Masked]:
    """Without the syntax trees, which cannot be pickled."""
    return [replace(example, clean=None) for example in batch]
