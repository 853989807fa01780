"""Training examples for each objective, made with the server's own windows, sites and prompts."""

import random
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from model_training.architecture import Objective
from model_training.coursework import as_coursework, renamed, variables_in
from model_training.mutants import Slip, choice_slips, plant, variable_slips
from model_training.sources import Sources
from rastaserver.languages.bindings import VARIABLE_KINDS
from rastaserver.languages.evidence import Evidence
from rastaserver.languages.program import Program
from rastaserver.languages.sites import VariableSite, choice_sites, variable_pieces, variable_sites
from rastaserver.model import heads
from rastaserver.model.prompts import (
    MASKS_FOR_A_LINE,
    completion_prompt,
    naming_excerpt,
    naming_prompt,
    spaced_like,
)
from rastaserver.model.vocabulary import Encoded, Vocabulary

Hard = deque[tuple[Program, range, list[Slip]]]
"""Windows to show again: false alarms, and slips that the language model found plausible."""

IGNORED = -100
_MASKED_SHARE = 0.15
_LENGTH_SHARE = 0.4


@dataclass(frozen=True)
class Detection:
    """Labels index each site's candidates; 0 means that the code is right."""

    encoded: Encoded
    variables: heads.VariableInputs | None
    variable_labels: list[int]
    choices: heads.ChoiceInputs | None
    choice_labels: list[int]
    names: list[tuple[list[int], bool]]
    """Each variable's pieces, and whether it was given a misleading name."""
    clean: tuple[Program, range] | None

    @property
    def ids(self) -> list[int]:
        return self.encoded.ids

    @property
    def site_positions(self) -> list[int]:
        pieces = (piece for inputs in (self.variables, self.choices) if inputs for piece in inputs.pieces)
        return [self.encoded.starts[piece] for piece in pieces]


@dataclass(frozen=True)
class Masked:
    objective: str
    ids: list[int]
    positions: list[int]
    targets: list[int]
    weights: list[float]
    name_length: tuple[int, float] | None = None
    """The hidden name's length in tokens, and the weight of that label."""
    rivals: dict[int, dict[int, Slip]] = field(default_factory=dict)
    """Index in `positions` -> a legal alternative's token -> the slip that writes it."""
    clean: tuple[Program, range] | None = None


class Examples:
    def __init__(self, sources: Sources, vocabulary: Vocabulary) -> None:
        self._sources, self._form, self.vocabulary = sources, sources.form, vocabulary
        self._callees: dict[tuple[str, bool], deque[str]] = {}
        self._names: deque[str] = deque(maxlen=2_000)
        self.hard: Hard = deque(maxlen=24)

    def detection(self, rng: random.Random, rate: float) -> Detection:
        """`rate` is the share of sites that get a slip."""
        while True:
            if self.hard and rng.random() < 0.12:
                program, body, slips = self.hard.popleft()
                example = self._label(program, body, slips, None)
            else:
                example = self._mutate(*as_coursework(*self._sources.draw(rng), self._form, rng), rate, rng)
            if example:
                return example

    def masked(self, rng: random.Random, shares: Mapping[Objective, float]) -> Masked:
        makers = {
            "tokens": self._tokens,
            "cloze": self._cloze,
            "naming": self._naming,
            "completion": self._completion,
        }
        make = makers[rng.choices(list(shares), list(shares.values()))[0]]
        while True:
            if example := make(*self._sources.draw(rng), rng):
                return example

    def _mutate(self, program: Program, body: range, rate: float, rng: random.Random) -> Detection | None:
        misnamed = None
        variables = variables_in(program, body)
        if variables and len(self._names) > 50 and rng.random() < 0.15:
            binding, name = rng.choice(variables), rng.choice(self._names)
            if name not in program.document.text and len(binding.name) > 2:
                program, misnamed = renamed(program, {binding: name}), name
        self._names.extend(b.name for b in variables[:3] if len(b.name) > 3 and b.name.isalpha())
        window = self._form.window(program, body)
        sites, choices = variable_sites(program, window), choice_sites(program, window)
        if len(sites) < 3 and rng.random() < 0.85:
            return None
        slips = []
        if rng.random() < 8 * rate + 0.55:  # The rarer the slips, the more windows are left as they are.
            slips = variable_slips(program, sites, _count(len(sites), 1.25 * rate, rng), rng)
            is_member = rng.random() < 0.5
            callees = self._callees.setdefault((program.language.name, is_member), deque(maxlen=300))
            choices = [
                site
                for site in choices
                if site.alternatives or (program.tokens[site.token - 1].text == ".") == is_member
            ]
            callees.extend({program.tokens[site.token].text: 0 for site in choices if not site.alternatives})
            slips += choice_slips(program, choices, _count(len(choices), rate, rng), callees, rng)
        return self._label(program, body, slips, misnamed)

    def _label(
        self, clean: Program, body: range, slips: list[Slip], misnamed: str | None
    ) -> Detection | None:
        program = plant(clean, slips) if slips else clean
        if program is None:
            return None
        window = self._form.window(program, body)
        sites, choices = variable_sites(program, window), choice_sites(program, window)
        meant = {slip.token: clean.tokens[slip.token].text for slip in slips}
        variable_labels = [
            _label([each.name for each in site.alternatives], meant.get(window.pieces[site.piece].token or 0))
            for site in sites
        ]
        choice_labels = [_label(heads.choice_candidates(site), meant.get(site.token)) for site in choices]
        if not sites and not choices:
            return None
        return Detection(
            self.vocabulary.encode(window.pieces),
            heads.variable_inputs(program, window, sites, Evidence(program)) if sites else None,
            variable_labels,
            heads.choice_inputs(choices) if choices else None,
            choice_labels,
            [(pieces, each.name == misnamed) for each, pieces in variable_pieces(program, window).items()],
            (clean, body),
        )

    def _tokens(self, program: Program, _body: range, _kind: str, rng: random.Random) -> Masked | None:
        window = self._form.window(program, rng.choice(self._form.cut(program)))
        return masked_tokens(self.vocabulary, self.vocabulary.encode(window.pieces).ids, rng)

    def _cloze(self, program: Program, body: range, kind: str, rng: random.Random) -> Masked | None:
        """Whole words are masked, with as many masks as they have tokens, as when a suspect is examined."""
        program, body = as_coursework(program, body, kind, self._form, rng)
        window, vocabulary = self._form.window(program, body), self.vocabulary
        sites = {site.piece: site for site in variable_sites(program, window)}
        judged = sites.keys() | {site.piece for site in choice_sites(program, window)}
        hidden = {
            index: vocabulary.word_ids(piece.text)
            for index, piece in enumerate(window.pieces)
            if piece.token is not None and rng.random() < (0.25 if index in judged else 0.05)
        }
        if len(hidden) < 4:
            return None
        encoded = vocabulary.encode(
            window.pieces, {i: [vocabulary.mask_id] * len(t) for i, t in hidden.items()}
        )
        positions: list[int] = []
        targets: list[int] = []
        rivals = {}
        for index, ids in hidden.items():
            if index in sites and len(ids) == 1:
                rivals[len(positions)] = self._rivals(program, sites[index])
            positions += encoded.positions(index)
            targets += ids[: len(encoded.positions(index))]
        weights = [2 / len(positions)] * len(positions)
        return Masked("cloze", encoded.ids, positions, targets, weights, None, rivals, (program, body))

    def _rivals(self, program: Program, site: VariableSite) -> dict[int, Slip]:
        at = program.token_index(site.occurrence.start)
        gap = program.tokens[at].gap
        return {
            self.vocabulary.word_ids(gap + each.name)[0]: Slip(at, each.name) for each in site.alternatives
        }

    def _naming(self, program: Program, body: range, kind: str, rng: random.Random) -> Masked | None:
        vocabulary = self.vocabulary
        kinds = ("function", "method") if rng.random() < 0.22 else VARIABLE_KINDS
        bindings = [
            binding
            for o in program.occurrences
            if (binding := o.binding) and binding.start == o.start and binding.kind in kinds
            if binding.name not in ("self", "cls", "main", "args") and not binding.name.startswith("_")
            if len(binding.name) > 2 or rng.random() < 0.3
        ]
        if not bindings or (kind == "exercise" and rng.random() < 0.7):
            return None
        binding = rng.choice(bindings)
        name, excerpt = vocabulary.ids(f" {binding.name}"), naming_excerpt(self._form, program, binding)
        if len(name) > heads.LONGEST_NAME or not excerpt.hidden:
            return None
        if len(name) > 1 and rng.random() < _LENGTH_SHARE:
            prompt = naming_prompt(vocabulary, excerpt, 1)
            count = len(prompt.masks)
            length = (len(name), 1 / _LENGTH_SHARE)
            return Masked("naming", prompt.ids, prompt.masks, [IGNORED] * count, [0] * count, length)
        known = rng.randrange(len(name)) if rng.random() < 0.3 else 0
        prompt = naming_prompt(vocabulary, excerpt, len(name), name[:known])
        spellings = ((spaced_like(vocabulary, name[0], excerpt.pieces[i]), *name[1:]) for i in excerpt.hidden)
        targets = [token for spelling in spellings for token in spelling[known:]][: len(prompt.masks)]
        weights = [1 / len(targets)] * len(targets)
        return Masked(
            "naming", prompt.ids, prompt.masks, targets, weights, (1, 1) if len(name) == 1 else None
        )

    def _completion(self, program: Program, body: range, kind: str, rng: random.Random) -> Masked | None:
        token, document = program.tokens[rng.choice(body)], program.document
        if not token.word or not token.text[0].isalpha():
            return None
        line = document.line_span(document.position(token.start).line)
        is_spaced = document.text[line.start : token.start].strip() and document.text[token.start - 1] == " "
        rest = " " * bool(is_spaced) + document.text[token.start : line.end].rstrip()
        targets = (self.vocabulary.tokenise(rest) + self.vocabulary.ids("\n") * MASKS_FOR_A_LINE)[
            :MASKS_FOR_A_LINE
        ]
        prompt = completion_prompt(self.vocabulary, document.text, token.start, line.end, MASKS_FOR_A_LINE)
        weights = [0.6 / (1 + index) ** 1.3 for index in range(MASKS_FOR_A_LINE)]
        return Masked("completion", prompt.ids, prompt.masks, list(targets), weights)


def masked_tokens(
    vocabulary: Vocabulary, ids: list[int], rng: random.Random, is_causal: bool = False
) -> Masked:
    """BERT's objective. A causal model predicts as many tokens, each from the position before it."""
    chosen = sorted(rng.sample(range(1, len(ids) - 1), max(round((len(ids) - 2) * _MASKED_SHARE), 1)))
    shown = list(ids)
    for at in () if is_causal else chosen:
        shown[at] = vocabulary.mask_id
    weights = [2 / len(chosen)] * len(chosen)
    return Masked("tokens", shown, [at - is_causal for at in chosen], [ids[at] for at in chosen], weights)


def _count(sites: int, rate: float, rng: random.Random) -> int:
    return sum(rng.random() < rate for _ in range(sites))


def _label(candidates: Sequence[str], meant: str | None) -> int:
    if meant is None:
        return 0
    if meant in candidates:
        return 1 + candidates.index(meant)
    return 1 if candidates[0] == "" else IGNORED
