"""What an analysis returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    code: str
    severity: str
    """warning, information or hint."""
    summary: str
    explanation: str
    """Markdown for a first-year student, with an example."""


@dataclass(frozen=True)
class Finding:
    rule: Rule
    start: int
    end: int
    message: str
    score: float
    """The model's own log-odds, from which `confidence` is calibrated."""
    confidence: float
    replacements: tuple[str, ...]
    causes: frozenset[str] = frozenset()
    """Of findings that share one, only the strongest is shown."""
