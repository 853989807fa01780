"""From the model's scores to confidences, and the confidence at which a finding is shown."""

import math
from dataclasses import dataclass, replace

from rastaserver.model.model import Model


@dataclass(frozen=True)
class Calibration:
    slope: float
    intercept: float
    threshold: float

    def confidence(self, score: float) -> float:
        return 0.5 + 0.5 * math.tanh((self.slope * score + self.intercept) / 2)

    @property
    def lowest_score(self) -> float:
        """The lowest that is shown."""
        if not 0 < self.threshold < 1:
            return math.inf if self.threshold else -math.inf
        return (math.log(self.threshold / (1 - self.threshold)) - self.intercept) / self.slope


UNCALIBRATED = {
    "wrong-variable": Calibration(slope=1.2, intercept=-4.4, threshold=0.37),
    "unusual-code": Calibration(slope=0.7, intercept=-4.7, threshold=0.27),
    "unclear-name": Calibration(slope=1, intercept=0, threshold=0.08),
}
"""For a model without numbers of its own: the plain backbone's, in its noisiest language.

A suggested name's confidence is its probability, which needs no fitting.
"""


def calibration_of(
    model: Model, language: str, code: str, min_confidence: float | None = None
) -> Calibration:
    numbers = {
        key.removeprefix(f"{code}."): value
        for key, value in model.manifest.thresholds.get(language, {}).items()
        if key.startswith(f"{code}.")
    }
    calibration = replace(UNCALIBRATED[code], **numbers)
    return calibration if min_confidence is None else replace(calibration, threshold=min_confidence)
