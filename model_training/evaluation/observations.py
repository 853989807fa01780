"""Running the product on samples, keeping weak candidates too, so that any threshold can be applied later."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import track

from model_training.evaluation.samples import CLEAN, Sample
from rastaserver.feedback.calibration import calibration_of
from rastaserver.feedback.checking import RULES, check, one_for_each_cause
from rastaserver.feedback.finding import Finding
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.source import Source

WRONG, UNUSUAL = "wrong-variable", "unusual-code"
LEAST_SCORE = 2.0
"""However quiet a sample of clean files is, weaker candidates are mostly wrong."""
_RULES = {rule.code: rule for rule in RULES}


@dataclass(frozen=True)
class Observation:
    sample: Sample
    candidates: list[Finding]

    def best(self, code: str) -> Finding | None:
        return max(
            (each for each in self.candidates if each.rule.code == code), key=lambda f: f.score, default=None
        )

    def shown(self, lowest_scores: Mapping[str, float]) -> list[Finding]:
        return one_for_each_cause(
            each for each in self.candidates if each.score >= lowest_scores[each.rule.code]
        )

    def is_on_bug(self, finding: Finding | None) -> bool:
        return bool(
            finding and self.sample.kind != CLEAN and finding.start <= self.sample.start < finding.end
        )

    def is_fix(self, finding: Finding | None) -> bool:
        if not finding or not self.is_on_bug(finding) or not finding.replacements:
            return False
        code = self.sample.code
        fixed = code[: finding.start] + finding.replacements[0] + code[finding.end :]
        return fixed.replace(" ", "") == self.sample.fixed.replace(" ", "")


class _Stored(msgspec.Struct, array_like=True):
    key: str
    candidates: list[tuple[str, int, int, float, tuple[str, ...], frozenset[str]]]


def observe(model: Callable[[], Model], samples: Sequence[Sample], journal: Path | None) -> list[Observation]:
    """What the journal already holds is not run again: keep one journal for each model and version."""
    stored: dict[str, _Stored] = {}
    if journal and journal.exists():
        whole_lines = journal.read_bytes().rpartition(b"\n")[0]
        stored = {each.key: each for each in msgspec.json.Decoder(_Stored).decode_lines(whole_lines)}
    console = Console(stderr=True)
    missing = [sample for sample in samples if _key(sample) not in stored]
    for sample in track(
        missing, "Checking", console=console, transient=True, disable=not console.is_terminal
    ):
        found = [
            (f.rule.code, f.start, f.end, f.score, f.replacements, f.causes)
            for f in _candidates(model(), sample)
        ]
        stored[_key(sample)] = _Stored(_key(sample), found)
        if journal:
            with journal.open("ab") as file:
                file.write(msgspec.json.encode(stored[_key(sample)]) + b"\n")
    return [
        Observation(
            sample,
            [
                Finding(_RULES[code], start, end, "", score, 0, replacements, causes)
                for code, start, end, score, replacements, causes in stored[_key(sample)].candidates
            ],
        )
        for sample in samples
    ]


def shown_by(model: Model, observation: Observation) -> list[Finding]:
    """At the model's own thresholds."""
    language = observation.sample.language
    return observation.shown(
        {code: calibration_of(model, language, code).lowest_score for code in (WRONG, UNUSUAL)}
    )


def _key(sample: Sample) -> str:
    return f"{sample.language} {sample.kind} {sample.id}"


def _candidates(model: Model, sample: Sample) -> list[Finding]:
    """For a real bug, the best candidates of its own kind however weak."""
    ranked = {"variable": WRONG, "operator": UNUSUAL}.get(sample.kind)
    source, findings = Source.script(sample.code, sample.language), []
    for code in (WRONG, UNUSUAL):
        calibration = calibration_of(model, sample.language, code)
        weakest = min(calibration.confidence(LEAST_SCORE), calibration.threshold)
        settings = Settings(
            wrong_variable=code == WRONG,
            unusual_code=code == UNUSUAL,
            unclear_name=False,
            min_confidence=0 if code == ranked else weakest,
        )
        findings += check(model, source, settings)
    return findings
