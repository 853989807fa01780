"""A small trained model and the default one, behind the same questions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from model_export.engine import Prediction
from model_training.comparison import tasks
from model_training.comparison.searches import search
from model_training.comparison.variants import Variant
from model_training.search.pairs import Pair
from rastaserver.classroom.search.encoder import Encoder
from rastaserver.classroom.search.wording import function_text, query_text
from rastaserver.cli.options import chosen_model
from rastaserver.feedback.naming import predict_names
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.model.heads import LONGEST_NAME
from rastaserver.model.store import obtain_search_bundle
from rastaserver.model.vocabulary import Vocabulary

Floats = NDArray[np.float32]


class Trained:
    def __init__(self, variant: Variant, trained: tasks.Tasks, vocabulary: Vocabulary) -> None:
        self.form, self.is_causal, self.vocabulary = variant.form, variant.is_causal, vocabulary
        self._tasks, self._network = trained.cpu().requires_grad_(False), trained.network
        self.heads = {name: each.numpy() for name, each in self._network.heads.items()}
        self.parameters = sum(each.numel() for each in self._network.backbone.parameters())

    def states(self, ids: list[int]) -> Floats:
        return np.asarray(self._network([ids])[0])

    def predict(self, ids: Sequence[int], positions: Sequence[int]) -> Prediction:
        states, logits = self._network.predict([ids], [positions])
        return Prediction(logits.log_softmax(-1).numpy(), states.numpy())

    def name(self, program: Program, binding: Binding) -> str:
        ids = tasks.naming(self.form, self.vocabulary, program, binding).ids
        written = self._tasks.name_logits([ids], torch.zeros(1, 0), LONGEST_NAME)[0].argmax(-1).tolist()
        return self.vocabulary.text(
            written[: [*written, self.vocabulary.sep_id].index(self.vocabulary.sep_id)]
        )

    def similarities(self, pairs: Sequence[Pair]) -> Floats:
        searches = [search(self.form, self.vocabulary, pair) for pair in pairs]
        queries, functions = self._tasks.search_vectors(searches)
        return (queries @ functions.T).numpy()


class Default:
    """Its names come from masks, and its search from the encoder that `rastaserver search` uses."""

    is_causal, parameters = False, 0

    def __init__(self) -> None:
        model = self._model = chosen_model(None, "cpu")
        self.form, self.vocabulary, self.heads, self.predict = (
            model.form,
            model.vocabulary,
            model.heads,
            model.predict,
        )
        self._encoder = Encoder(obtain_search_bundle())

    def states(self, ids: list[int]) -> Floats:
        return self._model.runtime.states([ids])[0]

    def name(self, program: Program, binding: Binding) -> str:
        return next(iter(predict_names(self._model, program, binding)), "")

    def similarities(self, pairs: Sequence[Pair]) -> Floats:
        texts = [function_text(replace(pair.function, documentation="")) for pair in pairs]
        queries = np.stack([self._encoder.encode(query_text(pair.description)) for pair in pairs])
        return np.asarray(queries @ np.stack([self._encoder.encode(text) for text in texts]).T)
