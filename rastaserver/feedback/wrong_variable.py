"""`wrong-variable`: another variable in scope fits here much better."""

from collections.abc import Iterator

from rastaserver.feedback.calibration import Calibration
from rastaserver.feedback.finding import Finding, Rule
from rastaserver.feedback.reading import Reading
from rastaserver.feedback.suspects import Weights, examine
from rastaserver.languages.appearances import is_provably_unused

RULE = Rule(
    "wrong-variable",
    "warning",
    "Another variable in scope fits here much better.",
    """**Is this the variable that you meant?** Another one that you can use here seems to fit better. \
Slips like this are easy to make after copying a line, and the program often still runs. For example:

```
cost = price * price     (meant: price * quantity)
```

Say in words what the line should do, then see which variable holds that value. \
This is a guess: if your code does what you want, leave it.""",
)
_WEIGHTS = Weights(heads=0.45, surprise=0.3, repair=0.75, least_odds=-1.5)


def find(reading: Reading, calibration: Calibration) -> Iterator[Finding]:
    program = reading.program
    for verdict in examine(reading, reading.variable_suspects, _WEIGHTS, calibration.lowest_score):
        site = reading.variables[verdict.site]
        at = site.occurrence
        meant = next(other for other in site.alternatives if other.name == verdict.rivals[0])
        if program.document.skipped and "function" not in {meant.scope.owner.kind} & {
            site.current.scope.owner.kind
        }:
            continue  # The skipped code may use these variables too.
        message = f"Did you mean `{meant.name}` here, instead of `{at.name}`?"
        if at.reads and is_provably_unused(program, meant):
            message += f" Nothing in this file uses the value of `{meant.name}` yet."
        line = program.tokens[program.token_index(at.start)].line
        # One slip makes every use of the variables that it mixes up look odd.
        causes = {
            f"line {line}",
            f"lacks {meant.start}",
            f"mixes {sorted((meant.start, site.current.start))}",
        }
        confidence = calibration.confidence(verdict.score)
        yield Finding(
            RULE,
            at.start,
            at.end,
            message,
            verdict.score,
            confidence,
            tuple(verdict.rivals),
            frozenset(causes),
        )
