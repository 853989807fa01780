"""How closely a bundle's predictions follow those of a reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model_export.bundle import Precision
from model_export.engine import Engine
from model_export.quantise import Floats
from model_export.samples import MaskedWindow

# The mean divergence, in nats, that each precision may have. On ModernBERT-base, 0.01 changes about
# 3% of the top predictions, and plain dynamic int8 is ten times over.
TOLERANCES: dict[Precision, float] = {"fp32": 1e-5, "fp16": 1e-3, "int8": 0.02}
# One window may be this many times worse, so that a fault at one length cannot hide in the mean.
_WINDOW_ALLOWANCE = 10


@dataclass(frozen=True)
class Agreement:
    positions: int
    top1: float
    divergence: float  # mean Kullback-Leibler divergence from the reference
    worst_divergence: float  # that of the worst window
    loss: float
    reference_loss: float

    def suffices_for(self, precision: Precision) -> bool:
        """False, too, if anything is not a number."""
        limit = TOLERANCES[precision]
        return self.divergence <= limit and self.worst_divergence <= limit * _WINDOW_ALLOWANCE

    def __str__(self) -> str:
        return (
            f"top-1 agreement {self.top1:.1%} of {self.positions}, divergence {self.divergence:.1e} nats, "
            f"loss {self.loss:.3f} against {self.reference_loss:.3f}"
        )


def predict_windows(engine: Engine, windows: Sequence[MaskedWindow]) -> list[Floats]:
    """Log-probabilities at the masks, from one call, so that the engine pads and batches as usual."""
    predictions = engine.predict([window.ids for window in windows], [window.positions for window in windows])
    return [prediction.log_probs for prediction in predictions]


def compare(
    windows: Sequence[MaskedWindow], ours: Sequence[Floats], reference: Sequence[Floats]
) -> Agreement:
    pairs = list(zip(ours, reference, strict=True))
    divergences = [(np.exp(theirs) * (theirs - mine)).sum(axis=1, dtype=np.float64) for mine, theirs in pairs]
    same = np.concatenate([mine.argmax(axis=1) == theirs.argmax(axis=1) for mine, theirs in pairs])

    def loss(log_probs: Sequence[Floats]) -> float:
        right = [
            rows[np.arange(len(rows)), window.answers]
            for rows, window in zip(log_probs, windows, strict=True)
        ]
        return -float(np.concatenate(right).mean())

    return Agreement(
        positions=len(same),
        top1=float(same.mean()),
        divergence=abs(float(np.concatenate(divergences).mean())),
        worst_divergence=float(np.max([abs(each.mean()) for each in divergences])),
        loss=loss(ours),
        reference_loss=loss(reference),
    )
