"""Turning windows into model tokens. Training and serving both use it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from rastaserver.languages.windows import Piece

_LONGEST_WORD = 12


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    starts: list[int]
    """Where each piece starts, and then where the last one ends."""

    def positions(self, piece: int) -> range:
        """Empty for a piece that did not fit."""
        return range(self.starts[piece], self.starts[piece + 1])


class Vocabulary:
    def __init__(self, tokenizer: Path, cls_id: int, sep_id: int, mask_id: int, max_tokens: int) -> None:
        self._tokenizer_path = tokenizer
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[MASK]" in a student's string is only text.
        self.cls_id, self.sep_id, self.mask_id, self.max_tokens = cls_id, sep_id, mask_id, max_tokens
        self.starting_with = lru_cache(maxsize=32)(self._starting_with)
        self.ids = lru_cache(maxsize=20_000)(self.tokenise)

    def __reduce__(self) -> tuple[type[Vocabulary], tuple[Path, int, int, int, int]]:
        """The caches cannot be pickled, so a worker process loads the tokenizer again."""
        return Vocabulary, (self._tokenizer_path, self.cls_id, self.sep_id, self.mask_id, self.max_tokens)

    def tokenise(self, text: str) -> tuple[int, ...]:
        """`ids` is the same with a cache, for words."""
        text = text.encode("utf-8", "replace").decode()
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def word_ids(self, text: str) -> tuple[int, ...]:
        return self.ids(text[:200])[:_LONGEST_WORD]

    def encode(self, pieces: Sequence[Piece], replaced: Mapping[int, Sequence[int]] = {}) -> Encoded:
        ids, starts = [self.cls_id], [1]
        for index, piece in enumerate(pieces):
            if index in replaced:
                ids += replaced[index]
            else:
                ids += self.ids(piece.text) if piece.token is None else self.word_ids(piece.text)
            starts.append(len(ids))
        limit = self.max_tokens - 1
        if len(ids) > limit:
            limit = max(start for start in starts if start <= limit)
        return Encoded([*ids[:limit], self.sep_id], [min(start, limit) for start in starts])

    def text(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(ids)))

    @cached_property
    def texts(self) -> list[str]:
        """The text of every token."""
        return list(self._tokenizer.decode_batch([[i] for i in range(self._tokenizer.get_vocab_size())]))

    @cached_property
    def twins(self) -> NDArray[np.intp]:
        """For each token, the same text with its leading space added or dropped, or else itself."""
        index = {text: i for i, text in reversed(list(enumerate(self.texts)))}
        twins = (text[1:] if text.startswith(" ") else f" {text}" for text in self.texts)
        return np.array([index.get(twin, i) for i, twin in enumerate(twins)])

    @cached_property
    def continues_word(self) -> NDArray[np.bool_]:
        return self._matching(r"\w+")

    @cached_property
    def continues_name(self) -> NDArray[np.bool_]:
        """A dot too, which joins words in R."""
        return self._matching(r"\w+|\.")

    def word_start(self, token: int) -> int:
        """Of two twins, the one with the space stands for both."""
        return token if self.texts[token].startswith(" ") else int(self.twins[token])

    def word_start_log_probs(self, log_probs: NDArray[np.float32]) -> NDArray[np.float32]:
        """Moves each token's probability to its `word_start`, and rules out what starts no word."""
        starts, twins = self._word_starts
        folded = np.full_like(log_probs, -np.inf)
        folded[..., starts] = np.maximum(log_probs[..., starts], log_probs[..., twins])
        return folded

    @cached_property
    def _word_starts(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        starts = np.unique(
            [self.word_start(int(token)) for token in np.flatnonzero(self._matching(r" ?[A-Za-z_]\w*"))]
        )
        return starts, self.twins[starts]

    @cached_property
    def _bare_texts(self) -> NDArray[np.bytes_]:
        return np.array([text.lstrip(" ").encode()[:24] for text in self.texts])

    def _starting_with(self, prefix: str) -> NDArray[np.intp]:
        return np.flatnonzero(np.strings.startswith(self._bare_texts, prefix.encode("utf-8", "replace")))

    def _matching(self, pattern: str) -> NDArray[np.bool_]:
        compiled = re.compile(pattern, re.ASCII)
        return np.array([compiled.fullmatch(text) is not None for text in self.texts])

    def warm_up(self) -> None:
        """Builds the tables that naming and completion need, so that no request waits for them."""
        _ = self._word_starts, self._bare_texts, self.continues_word, self.continues_name
