"""The questions from unseen packages that every model answers, and its score on each."""

import itertools
import timeit
from pathlib import Path

import msgspec

from model_export.errors import UserError
from model_training.comparison.contestants import Default, Trained
from model_training.corpus.rows import read_rows
from model_training.evaluation import samples, scoring
from model_training.search.pairs import read_pairs
from model_training.sources import sample_programs
from rastaserver.feedback.reading import log_odds
from rastaserver.languages.evidence import Evidence
from rastaserver.languages.program import analyse
from rastaserver.languages.sites import variable_sites
from rastaserver.model import heads
from rastaserver.text.document import Document

_QUESTIONS, _POOL = 400, 128
_CHARACTERS, _TIMED = 200_000, 20


class Scores(msgspec.Struct):
    tokens: int
    parameters: int
    answers: dict[str, list[float]]
    """For each measure, the score on each question."""


class Exam:
    def __init__(self, corpus: Path, language: str) -> None:
        self._programs = list(sample_programs(corpus, [language], "test", _CHARACTERS))
        codes = [row.code for row in samples.shuffled(read_rows(corpus, language, "test"))]
        hidden = scoring.hidden_bindings(language, codes, scoring.VARIABLES + scoring.FUNCTIONS)
        self._names = list(itertools.islice(hidden, _QUESTIONS))
        pairs = samples.shuffled(read_pairs(corpus, language, "test"))[: 3 * _POOL]
        self._pools = [pairs[at : at + _POOL] for at in range(0, max(len(pairs) - _POOL, 0) + 1, _POOL)]
        programs = samples.package_programs(corpus, language, _QUESTIONS)
        functions = (each for each in programs if each.source == samples.FUNCTIONS)
        self._slips = [
            slip for each in functions if (slip := samples.planted(each, samples.PLANTED_VARIABLE))
        ]
        if min(len(self._names), len(pairs), len(self._slips)) < 2:
            raise UserError(f"{corpus} has too few documented {language} functions held out to compare on.")

    def score(self, model: Trained | Default, tokens: int) -> Scores:
        windows = scoring.windows_of(model.form, model.vocabulary, self._programs)[:_QUESTIONS]
        ranks = [
            (row >= row[index]).sum()
            for pool in self._pools
            for index, row in enumerate(model.similarities(pool))
        ]
        answers = {
            "loss": scoring.losses(model, windows, model.is_causal),
            "naming": [scoring.subtoken_f1(model.name(p, binding), name) for p, binding, name in self._names],
            "search": [1 / int(rank) for rank in ranks],
            "wrong variable": [float(_repairs(model, slip)) for slip in self._slips],
        }
        return Scores(tokens, model.parameters, answers)

    def milliseconds(self, model: Trained | Default) -> float:
        """For a pass over 100 source tokens: the best of a few rounds."""
        programs = self._programs[:_TIMED]
        windows = scoring.windows_of(model.form, model.vocabulary, programs)
        seconds = min(timeit.repeat(lambda: [model.states(ids) for ids in windows], number=1, repeat=3))
        return 1e5 * seconds / sum(len(program.tokens) for program in programs)


def _repairs(model: Trained | Default, slip: samples.Sample) -> bool:
    """Whether the heads' likeliest site and replacement, after one pass, are the right ones."""
    program, candidates = analyse(Document(slip.code, slip.language)), []
    for window in (model.form.window(program, body) for body in model.form.cut(program)):
        if sites := variable_sites(program, window):
            encoded = model.vocabulary.encode(window.pieces)
            projected = heads.project(model.heads, model.states(encoded.ids), encoded)
            inputs = heads.variable_inputs(program, window, sites, Evidence(program))
            for site, odds in zip(
                sites, log_odds(heads.variable_logits(model.heads, projected, inputs)), strict=True
            ):
                rivals = zip(odds[1:], site.alternatives, strict=False)
                candidates += [(each, site.occurrence.start, other.name) for each, other in rivals]
    return bool(candidates) and max(candidates)[1:] == (slip.start, slip.right)
