"""`unclear-name`: a name that hides or misstates what it holds, where a much better one is likely."""

import math
import re
from dataclasses import dataclass

from rastaserver.feedback.calibration import Calibration
from rastaserver.feedback.conventions import words_of
from rastaserver.feedback.finding import Finding, Rule
from rastaserver.feedback.kept_names import kept_names
from rastaserver.feedback.naming import available, predict_names
from rastaserver.feedback.reading import Reading
from rastaserver.feedback.renaming import obstacle
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.languages.sites import variable_pieces
from rastaserver.model import heads
from rastaserver.model.model import Model
from rastaserver.settings import Settings

RULE = Rule(
    "unclear-name",
    "hint",
    "A name that hides or misstates what it holds or does.",
    """**Would another name be clearer?** A good name says what a variable holds, so that a reader need not \
work it out. For example:

```
x = price * quantity     (clearer: total = price * quantity)
```

The quick fix renames every use at once. This is only a suggestion: your program does the same either way.""",
)
MOST_IN_A_FILE = 3

_PLACEHOLDER = re.compile(r"(?:my_?)?(?:te?mp|foo|bar|baz|var|variable|thing|stuff)_?\d*", re.IGNORECASE)
_TERSE = re.compile(r"[A-Za-z]{1,2}_?\d*")
_CONVENTIONAL = frozenset({"i", "j", "k", "n", "m", "df", "id", "ok", "dp", "ax"})
_COORDINATES = (("x", "y"), ("y", "x"), ("z", "x"))
_MOST_EXAMINED = 6
_MUCH_BETTER = 8
"""How many times likelier than the present name a suggestion must be."""
_MISLEADING = 1.0
_TERSE_HANDICAP, _MISLEADING_HANDICAP = 2.8, 1.7
"""In log-odds. A placeholder is surely poor; a short or an odd name may well be meant."""


@dataclass(frozen=True)
class _Suspect:
    binding: Binding
    handicap: float


class Hints:
    """Screens the variables of each window without a pass of its own, then examines a few suspects."""

    def __init__(self, model: Model, program: Program, settings: Settings, calibration: Calibration) -> None:
        self._model, self._program, self._calibration = model, program, calibration
        self.is_wanted = settings.unclear_name
        self._kept = kept_names(settings) if self.is_wanted else frozenset()
        self._suspects: list[_Suspect] = []
        self._examined = 0

    @property
    def is_pending(self) -> bool:
        return bool(self._suspects) and self._examined < _MOST_EXAMINED

    def screen(self, reading: Reading) -> None:
        program, suspects = self._program, []
        pieces = variable_pieces(program, reading.window)
        for token in program.tokens[reading.window.body.start : reading.window.body.stop]:
            occurrence = program.occurrence_at.get(token.start)
            binding = occurrence.binding if occurrence else None
            if not binding or binding.start != token.start or binding.kind in ("import", "class"):
                continue
            if binding.name in self._kept or not binding.reads or program.lines[token.line].broken:
                continue
            if _PLACEHOLDER.fullmatch(binding.name):
                suspects.append(_Suspect(binding, 0))
            elif _TERSE.fullmatch(binding.name):
                suspects += [] if _is_conventional(binding) else [_Suspect(binding, _TERSE_HANDICAP)]
            elif binding in pieces and self._seems_misnamed(reading, pieces[binding]):
                suspects.append(_Suspect(binding, _MISLEADING_HANDICAP))
        self._suspects += suspects

    def examine_next(self) -> list[Finding]:
        suspect = min(
            self._suspects, key=lambda s: (s.handicap, -len(s.binding.occurrences), s.binding.start)
        )
        findings = []
        if not obstacle(self._program, suspect.binding):
            findings = self._examine(suspect)
            self._examined += 1
        self._suspects.remove(suspect)
        return findings

    def _seems_misnamed(self, reading: Reading, pieces: list[int]) -> bool:
        return self._model.can("detection") and bool(
            heads.misnamed_logit(reading.projected, pieces) > _MISLEADING
        )

    def _examine(self, suspect: _Suspect) -> list[Finding]:
        binding, calibration = suspect.binding, self._calibration
        needed = 0.5 + 0.5 * math.tanh((calibration.lowest_score + suspect.handicap) / 2)
        predicted = predict_names(self._model, self._program, binding, needed)
        clear = {
            name: p
            for name, p in predicted.items()
            if not _TERSE.fullmatch(name) and not _PLACEHOLDER.fullmatch(name)
        }
        names = available(self._program, binding, clear)
        if not names:
            return []
        best, probability = next(iter(names.items()))
        is_variant = suspect.handicap == _MISLEADING_HANDICAP and set(words_of(best)) & set(
            words_of(binding.name)
        )
        # The model expects a placeholder among other placeholders, which makes it no better.
        present = predicted.get(binding.name, 0) if suspect.handicap else 0
        if is_variant or probability < _MUCH_BETTER * present:
            return []
        score = math.log((probability + 1e-9) / max(1 - probability, 1e-6)) - suspect.handicap
        what = "does" if binding.kind in ("function", "method") else "holds"
        message = f"Would `{best}` say better what `{binding.name}` {what}?"
        end = self._program.occurrence_at[binding.start].end
        return [
            Finding(RULE, binding.start, end, message, score, calibration.confidence(score), tuple(names))
        ]


def _is_conventional(binding: Binding) -> bool:
    """Counters, sizes, coordinates, and the short-lived variables of loops, lambdas and handlers."""
    name = binding.name.lower()
    if (
        name in _CONVENTIONAL
        or binding.kind == "pattern"
        or any(write.steps_loop for write in binding.writes)
    ):
        return True
    if binding.kind == "parameter" and binding.scope.end - binding.scope.start < 40:
        return True
    nearby = {other.lower() for scope in binding.scope.chain() for other in scope.bindings}
    return any(letter in name and name.replace(letter, partner) in nearby for letter, partner in _COORDINATES)
