"""`unusual-code`: an operator, literal or call that the model would not expect."""

from collections.abc import Iterator
from dataclasses import replace

from rastaserver.feedback.calibration import Calibration
from rastaserver.feedback.finding import Finding, Rule
from rastaserver.feedback.reading import Reading
from rastaserver.feedback.suspects import Weights, examine
from rastaserver.languages.program import Program
from rastaserver.text.document import Edit, apply_edits

RULE = Rule(
    "unusual-code",
    "information",
    "An operator, literal, call or idiom that the model would not expect.",
    """**This is an unusual thing to write here.** Similar programs nearly always have something else in \
this place. Often that means a small slip, such as a comparison that is off by one or the wrong way round. \
For example:

```
if value < largest     (meant: value > largest)
```

Try the line by hand on a tiny input, and on the first and last values that it can meet. \
This is a guess, and unusual is not the same as wrong: if your code does what you want, leave it.""",
)

_OPERATOR_CHARACTERS = frozenset("+-*/<>=!&|%")
_LONGEST_UNIT = 60
_WEIGHTS = Weights(heads=0.3, surprise=0.65, repair=0.35, least_odds=-2)


def find(reading: Reading, calibration: Calibration) -> Iterator[Finding]:
    program, findings = reading.program, []
    for verdict in examine(reading, reading.choice_suspects, _WEIGHTS, calibration.lowest_score):
        token = program.tokens[reading.choices[verdict.site].token]
        expected = verdict.rivals[0] or verdict.expected
        if not verdict.rivals[0] and (expected == token.text or not expected.isidentifier()):
            continue
        # A name that the model merely expects may not exist, so it is mentioned but never written.
        replacements = tuple(
            kept_apart(program.document.text, token.start, token.end, each) for each in verdict.rivals if each
        )
        message = f"Is `{token.text}` what you meant? Code like this usually has `{expected}` here."
        confidence, causes = calibration.confidence(verdict.score), frozenset({f"line {token.line}"})
        findings.append(
            Finding(RULE, token.start, token.end, message, verdict.score, confidence, replacements, causes)
        )
    yield from _merged(program, sorted(findings, key=lambda finding: finding.start), calibration)


def kept_apart(text: str, start: int, end: int, operator: str) -> str:
    """`x>-1` must not become `x<-1`."""
    if operator[0] not in _OPERATOR_CHARACTERS:
        return operator
    before, after = (
        text[start - 1 : start] in _OPERATOR_CHARACTERS,
        text[end : end + 1] in _OPERATOR_CHARACTERS,
    )
    return " " * before + operator + " " * after


def _merged(program: Program, findings: list[Finding], calibration: Calibration) -> list[Finding]:
    """Surprises in one short expression become one finding on that expression."""
    if len(findings) < 2 or not all(
        f.replacements and f.confidence >= calibration.threshold > 0 for f in findings
    ):
        return findings
    start, end = program.unit_around(findings[0].start, findings[-1].end)
    unit = program.document.text[start:end]
    if len(unit) > _LONGEST_UNIT or not unit.isprintable() or len({f.causes for f in findings}) > 1:
        return findings
    expected = apply_edits(unit, [Edit(f.start - start, f.end - start, f.replacements[0]) for f in findings])
    message = f"Is `{unit}` what you meant? Code like this usually has `{expected}` here."
    strongest = max(findings, key=lambda finding: finding.score)
    return [replace(strongest, start=start, end=end, message=message, replacements=(expected,))]
