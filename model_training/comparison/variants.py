"""The models that are compared. Each differs from the baseline in one thing."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from model_training.architecture import Architecture
from model_training.corpus.rows import LANGUAGES, Language
from rastaserver.languages.forms import TEXT, TREE, Form
from rastaserver.languages.program import Program
from rastaserver.languages.windows import Piece, Window

BASELINE, DEFAULT = "roberta", "default"
_SIZE = {"vocab_size": 4_096, "hidden_size": 128, "max_position_embeddings": 1_026}
_SIZE |= {"num_attention_heads": 8}
_BERT_SIZE = {"num_hidden_layers": 3, "intermediate_size": 512}

Pieces = tuple[Piece, ...]


@dataclass(frozen=True)
class Variant:
    name: str
    title: str
    model: dict[str, Any]
    languages: tuple[Language, ...]
    form: Form = TEXT
    is_pretrained: bool = True
    seed: int = 0

    @property
    def is_causal(self) -> bool:
        return self.model.get("kind") == "causal lstm"

    @property
    def reading(self) -> tuple[tuple[Language, ...], Form]:
        """Variants that read alike share their examples."""
        return self.languages, self.form

    @property
    def architecture(self) -> Architecture:
        return Architecture(
            model=self.model,
            form="tree" if self.form is TREE else "text",
            languages=self.languages,
            objectives={"tokens": 1, "detection": 1},
        )


def variants(language: Language) -> list[Variant]:
    base = Variant(BASELINE, "RoBERTa (the baseline)", _family("roberta"), (language,))
    encoders = {
        "bag": ("Bag of words", _small("bag")),
        "causal-lstm": ("LSTM, causal", _small("causal lstm")),
        "lstm": ("LSTM, masked", _small("lstm")),
        "cnn": ("CNN", _small("cnn")),
        "transformer": ("Transformer", _small("transformer")),
        "bert": ("BERT", _family("bert")),
        "convbert": ("ConvBERT", _family("convbert", embedding_size=_SIZE["hidden_size"])),
        "longformer": ("Longformer", _family("longformer", attention_window=32)),
    }
    return [
        base,
        *(replace(base, name=name, title=title, model=model) for name, (title, model) in encoders.items()),
        *(replace(base, name=f"seed-{seed}", title=f"Baseline, seed {seed}", seed=seed) for seed in (1, 2)),
        replace(base, name="random", title="Not pre-trained", is_pretrained=False),
        replace(base, name="rastaberta", title="Tree sequence (RASTaBERTa)", form=TREE),
        replace(base, name="all-languages", title="All languages of the corpus", languages=LANGUAGES),
        replace(base, name="stripped", title="Punctuation stripped", form=STRIPPED),
        replace(base, name="shuffled", title="Tokens shuffled", form=SHUFFLED),
    ]


def _family(name: str, **settings: int) -> dict[str, Any]:
    """Dropout on attention weights would take half of the time on a CPU."""
    return {"model_type": name, "attention_probs_dropout_prob": 0.0, **_SIZE, **_BERT_SIZE, **settings}


def _small(kind: str) -> dict[str, Any]:
    return {"model_type": "small-encoder", "kind": kind, "tie_word_embeddings": True, **_SIZE}


def _altered(name: str, alter: Callable[[Pieces], Pieces]) -> Form:
    def window(program: Program, body: range) -> Window:
        return Window(body, alter(TEXT.window(program, body).pieces))

    def render(program: Program, runs: Iterable[range]) -> Pieces:
        return alter(TEXT.render(program, runs))

    return Form(name, TEXT.cut, window, render)


STRIPPED = _altered("stripped", lambda pieces: tuple(each for each in pieces if each.token is not None))
SHUFFLED = _altered("shuffled", lambda pieces: tuple(random.Random(repr(pieces)).sample(pieces, len(pieces))))
