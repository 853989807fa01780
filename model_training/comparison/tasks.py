"""What the compared models are trained on: the product's objectives, a name decoder, and search."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch.nn import functional

from model_training.comparison.encoders import mean_pooled
from model_training.comparison.name_decoder import NameDecoder
from model_training.comparison.searches import Search, training_searches
from model_training.evaluation.scoring import FUNCTIONS, VARIABLES, windows_of
from model_training.examples import IGNORED, Detection, Examples
from model_training.network import Network, Sequences
from model_training.objectives import Objectives
from model_training.search.pairs import Pair, read_pairs
from model_training.search.tuning import contrastive_loss
from model_training.sources import Sources, sample_programs
from rastaserver.classroom.search.functions import functions_of
from rastaserver.languages.bindings import Binding
from rastaserver.languages.forms import Form
from rastaserver.languages.program import Program
from rastaserver.model.heads import LONGEST_NAME
from rastaserver.model.prompts import naming_excerpt, naming_prompt
from rastaserver.model.vocabulary import Vocabulary

_CHARACTERS = 5_000_000
_NAMES_IN_A_FILE = 30
_PAIRS_OF_A_LANGUAGE = 2_000
_SLIP_RATE = 0.1


@dataclass(frozen=True)
class Naming:
    ids: list[int]
    name: tuple[int, ...]


@dataclass(frozen=True)
class Material:
    """Made once for all the models that read alike, because making it takes longer than training on it."""

    windows: list[list[int]]
    detections: list[Detection]
    namings: list[Naming]
    searches: list[Search]


def material(
    corpus: Path, languages: Sequence[str], form: Form, vocabulary: Vocabulary, tokens: int
) -> Material:
    """`tokens` is the size of the detection examples."""
    rng, windows, namings, functions = random.Random(0), [], [], []
    for program in sample_programs(corpus, languages, "train", min(_CHARACTERS, 20 * tokens)):
        windows += windows_of(form, vocabulary, [program])
        functions += functions_of(program.document)
        bindings = [each for each in program.bindings if each.kind in VARIABLES + FUNCTIONS]
        for binding in rng.sample(bindings, min(len(bindings), _NAMES_IN_A_FILE)):
            namings.append(naming(form, vocabulary, program, binding))
    examples, detections = Examples(Sources(corpus, languages, form), vocabulary), []
    while tokens > 0:
        detections.append(replace(examples.detection(rng, _SLIP_RATE), clean=None))
        tokens -= len(detections[-1].ids)
    pairs: list[Pair] = []
    for own in (read_pairs(corpus, language, "train") for language in languages):
        pairs += rng.sample(own, min(len(own), _PAIRS_OF_A_LANGUAGE))
    searches = list(training_searches(form, vocabulary, pairs, functions, rng))
    return Material(
        windows, detections, [each for each in namings if vocabulary.mask_id in each.ids], searches
    )


def naming(form: Form, vocabulary: Vocabulary, program: Program, binding: Binding) -> Naming:
    prompt = naming_prompt(vocabulary, naming_excerpt(form, program, binding), 1)
    return Naming(prompt.ids, (*vocabulary.ids(binding.name)[:LONGEST_NAME], vocabulary.sep_id))


class Tasks(Objectives):
    def __init__(self, network: Network, vocabulary: Vocabulary) -> None:
        super().__init__(network, deque(maxlen=0))
        self._vocabulary, config = vocabulary, network.backbone.config
        self.decoder = NameDecoder(config.vocab_size, config.hidden_size)
        self.search_head = torch.nn.Linear(config.hidden_size, config.hidden_size)

    def forward(self, batch: Sequence[object], rng: random.Random) -> torch.Tensor:
        if namings := [each for each in batch if isinstance(each, Naming)]:
            names, mask = self.network.padded([each.name for each in namings])
            logits = self.name_logits([each.ids for each in namings], names[:, :-1], names.shape[1])
            return functional.cross_entropy(logits.mT, names.masked_fill(mask == 0, IGNORED))
        if searches := [each for each in batch if isinstance(each, Search)]:
            return contrastive_loss(
                *self.search_vectors(list({id(each.ids): each for each in searches}.values()))
            )
        return super().forward(batch, rng)

    def name_logits(self, sequences: Sequences, given: torch.Tensor, steps: int) -> torch.Tensor:
        ids, mask = self.network.padded(sequences)
        given = functional.pad(given.to(ids), (1, 0), value=self._vocabulary.cls_id)
        logits: torch.Tensor = self.decoder(
            self.network(sequences), mask, ids == self._vocabulary.mask_id, given, steps
        )
        return logits

    def search_vectors(self, searches: Sequence[Search]) -> tuple[torch.Tensor, torch.Tensor]:
        """Of the queries, and of the functions."""
        return self._embed([each.query for each in searches]), self._embed([each.ids for each in searches])

    def _embed(self, sequences: Sequences) -> torch.Tensor:
        pooled = mean_pooled(self.network(sequences), self.network.padded(sequences)[1])
        return functional.normalize(self.search_head(pooled))
