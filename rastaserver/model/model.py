"""A loaded bundle, with caches by input content: after an edit, only the changed window is run again."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from safetensors.numpy import load_file

from model_export.bundle import Bundle
from model_export.errors import UserError
from model_export.progress import Progress
from rastaserver.languages.forms import FORMS
from rastaserver.languages.windows import Piece, Window
from rastaserver.model import heads
from rastaserver.model.runtime import Prediction, Runtime
from rastaserver.model.store import obtain_bundle
from rastaserver.model.vocabulary import Vocabulary

_WINDOWS_CACHED = 700
_READINGS_CACHED = 4_000
_RESULTS_REMEMBERED = 500


@dataclass(frozen=True)
class Guess:
    """What the model makes of one hidden word."""

    log_probs: tuple[float, ...]
    """Of each spelling that was asked about."""
    expected: str
    expected_log_prob: float


class Model:
    """Only `runtime.abort` may be called from a second thread."""

    def __init__(self, bundle: Bundle, device: str = "auto") -> None:
        manifest = self.manifest = bundle.manifest
        if "masked" not in manifest.capabilities:
            raise UserError(f"The model {manifest.name} only embeds text. Use it with `rastaserver search`.")
        if manifest.input_form not in FORMS:
            raise UserError(
                f"The model {manifest.name} reads code as {manifest.input_form!r}, which this release cannot "
                "write. Use the release of rastaserver that made it."
            )
        self.form = FORMS[manifest.input_form]
        self.runtime = Runtime(bundle, device)
        self.vocabulary = Vocabulary(
            bundle.tokenizer_path, manifest.cls_id, manifest.sep_id, manifest.mask_id, manifest.max_tokens
        )
        self.heads = load_file(bundle.heads_path) if bundle.heads_path else {}
        self._projected = LRUCache[tuple[Piece, ...], NDArray[np.float16]](_WINDOWS_CACHED)
        self._guessed = lru_cache(_READINGS_CACHED)(self._guess)
        self.predict_again = lru_cache(4)(lambda ids, positions: self.predict(ids, positions).log_probs)
        """For input that recurs on every keystroke through a word."""
        self._remembered = LRUCache[Hashable, Any](_RESULTS_REMEMBERED)

    def can(self, capability: str) -> bool:
        return capability in self.manifest.capabilities

    @property
    def gains_from_batches(self) -> bool:
        return self.can("detection") and self.runtime.provider != "CPUExecutionProvider"

    def project(self, window: Window) -> NDArray[np.float32]:
        """The detection pass: one row for each piece, as the heads read it."""
        self.read_ahead([window])
        return self._projected[_content(window.pieces)].astype(np.float32)

    def read_ahead(self, windows: Sequence[Window]) -> None:
        """The detection passes of as many windows as the cache holds, in one call for a GPU to batch."""
        contents = dict.fromkeys(_content(window.pieces) for window in windows[:_WINDOWS_CACHED])
        missing = {each: self.vocabulary.encode(each) for each in contents if each not in self._projected}
        all_states = self.runtime.states([encoded.ids for encoded in missing.values()]) if missing else []
        for (content, encoded), states in zip(missing.items(), all_states, strict=True):
            self._projected[content] = np.asarray(heads.project(self.heads, states, encoded), np.float16)

    def guess(self, pieces: Sequence[Piece], hidden: dict[int, Sequence[str]]) -> dict[int, Guess]:
        """One masked pass. `hidden` gives, for each piece, spellings of it that have equally many tokens.

        Pieces that lie past the model's longest input are left out of the result.
        """
        return self._guessed(_content(pieces), tuple((index, tuple(each)) for index, each in hidden.items()))

    def predict(self, ids: Sequence[int], positions: Sequence[int]) -> Prediction:
        return self.runtime.predict([ids], [positions])[0]

    def warm_up(self) -> None:
        """Loads the rest of the bundle: no request then waits for that, and its files may be replaced."""
        self.predict([self.manifest.cls_id, self.manifest.mask_id, self.manifest.sep_id], [1])

    def remember[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """A cache for small results of several passes."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        result: Result = self._remembered[key]
        return result

    def _guess(
        self, pieces: tuple[Piece, ...], hidden: tuple[tuple[int, tuple[str, ...]], ...]
    ) -> dict[int, Guess]:
        vocabulary = self.vocabulary
        spellings = {index: [vocabulary.word_ids(text) for text in texts] for index, texts in hidden}
        encoded = vocabulary.encode(
            pieces, {i: [vocabulary.mask_id] * len(s[0]) for i, s in spellings.items()}
        )
        fitting = [index for index in spellings if encoded.positions(index)]
        if not fitting:
            return {}
        rows = iter(self.predict(encoded.ids, [at for i in fitting for at in encoded.positions(i)]).log_probs)
        guesses = {}
        for index in fitting:
            own = [next(rows) for _ in encoded.positions(index)]
            best = [int(row.argmax()) for row in own]
            *asked, top = (
                float(sum(row[token] for row, token in zip(own, ids, strict=True)))
                for ids in (*spellings[index], best)
            )
            guesses[index] = Guess(tuple(asked), vocabulary.text(best).strip(), top)
        return guesses


def load_model(name: str | None, device: str, progress: Progress) -> Model:
    """Downloads and builds the default model first, if this is the first run."""
    return Model(obtain_bundle(name, progress), device)


def _content(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """The pieces without their place in the file."""
    return tuple(_placeless(piece.text, piece.token is not None) for piece in pieces)


@lru_cache(20_000)
def _placeless(text: str, is_word: bool) -> Piece:
    return Piece(text, 0 if is_word else None)
