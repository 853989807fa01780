"""One window as the model reads it: the passes that the findings share."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rastaserver.languages.bindings import Binding
from rastaserver.languages.evidence import Evidence
from rastaserver.languages.program import Program
from rastaserver.languages.references import references_of
from rastaserver.languages.sites import ChoiceSite, VariableSite, choice_sites, variable_sites
from rastaserver.model import heads
from rastaserver.model.model import Guess, Model

_PASSES_WITHOUT_HEADS = 3
_EVEN_ODDS_SURPRISE, _TELLING_SURPRISE = 4.0, 8.0
_SUSPECTS = 2
_RIVALS, _RIVAL_MARGIN = 3, 3.0
_UNUSED_BONUS = 2.0
"""In log-odds. Training code has many unused names, so the heads make too little of one."""
_SHORT_FILE, _LONG_FILE = 100, 600
"""In tokens."""


@dataclass(frozen=True)
class Suspect:
    site: int
    piece: int
    rivals: dict[str, float]
    """With the heads' log-odds for each. The rival "" stands for whatever the model expects."""

    @property
    def odds(self) -> float:
        return max(self.rivals.values())


class Reading:
    def __init__(self, model: Model, program: Program, body: range, evidence: Evidence) -> None:
        self.model, self.program, self.evidence = model, program, evidence
        self.window = model.form.window(program, body)

    @property
    def handicap(self) -> float:
        """In log-odds. A longer file is hardly likelier to hold a slip, so each of its sites is less so."""
        size = _LONG_FILE if self.program.document.skipped else len(self.program.tokens)
        return math.log(min(max(size, _SHORT_FILE), _LONG_FILE) / _SHORT_FILE)

    @cached_property
    def variables(self) -> list[VariableSite]:
        return variable_sites(self.program, self.window)

    @cached_property
    def choices(self) -> list[ChoiceSite]:
        """Without the names that the student chose, which are surprising by nature."""
        program = self.program
        sites = choice_sites(program, self.window)
        if program.document.skipped:  # It may define the methods that are called here.
            sites = [site for site in sites if site.alternatives]
        return [site for site in sites if program.tokens[site.token].text not in program.chosen_names]

    @cached_property
    def projected(self) -> NDArray[np.float32]:
        return self.model.project(self.window)

    def variable_logits(self) -> NDArray[np.float32]:
        inputs = heads.variable_inputs(self.program, self.window, self.variables, self.evidence)
        return np.asarray(heads.variable_logits(self.model.heads, self.projected, inputs))

    def choice_logits(self) -> NDArray[np.float32]:
        return np.asarray(heads.choice_logits(self.projected, heads.choice_inputs(self.choices)))

    @cached_property
    def variable_suspects(self) -> list[Suspect]:
        sites = [(site.piece, [other.name for other in site.alternatives]) for site in self.variables]
        unused = (
            (row, column)
            for row, site in enumerate(self.variables)
            for column, other in enumerate(site.alternatives)
            if site.occurrence.reads
            and self._seems_unused(other)
            and not any(w.steps_loop for w in other.writes)
        )
        return self._suspects(sites, self.variable_logits, unused)

    def _seems_unused(self, binding: Binding) -> bool:
        """Enough to examine a site, but not to tell the student."""
        if binding.reads or binding.scope.dynamic:
            return False
        return not references_of(self.program).is_mentioned(binding.name, binding.scope)

    @cached_property
    def choice_suspects(self) -> list[Suspect]:
        return self._suspects(
            [(site.piece, heads.choice_candidates(site)) for site in self.choices], self.choice_logits
        )

    @cached_property
    def screening(self) -> dict[int, Guess]:
        """A first guess at every site, for a model without heads."""
        pieces = {site.piece for site in self.variables} | {site.piece for site in self.choices}
        return self.guess_each(sorted(pieces), _PASSES_WITHOUT_HEADS)

    def _suspects(
        self,
        sites: Sequence[tuple[int, Sequence[str]]],
        logits: Callable[[], NDArray[np.float32]],
        favoured: Iterable[tuple[int, int]] = (),
    ) -> list[Suspect]:
        """The likeliest first. Without heads, a site's surprise in the screening stands in for its odds."""
        if not sites:
            return []
        if not self.model.can("detection"):
            screened = (
                Suspect(index, piece, dict.fromkeys(rivals, _odds_from(self.screening[piece])))
                for index, (piece, rivals) in enumerate(sites)
                if piece in self.screening
            )
            return sorted(screened, key=lambda suspect: -suspect.odds)[:_SUSPECTS]
        odds, suspects = log_odds(logits())[:, 1:], []
        for row, column in favoured:
            odds[row, column] += _UNUSED_BONUS
        for index in np.argsort(-odds.max(1), kind="stable")[:_SUSPECTS]:
            piece, rivals = sites[index]
            ranked = sorted(zip(rivals, odds[index].tolist(), strict=False), key=lambda pair: -pair[1])
            likely = {rival: each for rival, each in ranked[:_RIVALS] if each > ranked[0][1] - _RIVAL_MARGIN}
            suspects.append(Suspect(int(index), piece, likely))
        return suspects

    def guess_each(self, pieces: Sequence[int], passes: int) -> dict[int, Guess]:
        """The passes take turns at the pieces, so that those hidden together lie apart."""
        guesses: dict[int, Guess] = {}
        for first in range(min(passes, len(pieces))):
            hidden = pieces[first::passes]
            guesses |= self.model.guess(self.window.pieces, {i: [self.window.pieces[i].text] for i in hidden})
        return guesses


def _odds_from(guess: Guess) -> float:
    """Past a point, more surprise says only that a name is long; and it counts less where anything fits."""
    surprise = min(-guess.log_probs[0], _TELLING_SURPRISE)
    return surprise - _EVEN_ODDS_SURPRISE + guess.expected_log_prob / 2


def log_odds(logits: NDArray[np.float32]) -> NDArray[np.float64]:
    """Of each candidate against all the others in its row."""
    odds = np.exp(logits.astype(np.float64) - logits.max(1, keepdims=True)) + 1e-12
    return np.asarray(np.log(odds / np.maximum(odds.sum(1, keepdims=True) - odds, 1e-12)))
