"""Gathering rows into splits that share no file."""

from collections.abc import Iterable
from hashlib import sha256

from model_training.corpus.rows import LANGUAGES, SPLITS, Language, Row, Split

Corpus = dict[tuple[Language, Split], list[Row]]


def gather(sources: Iterable[tuple[Split, list[Row]]]) -> Corpus:
    """Of files that differ only in whitespace, the first is kept, whichever splits they belong to."""
    corpus: Corpus = {(language, split): [] for language in LANGUAGES for split in SPLITS}
    seen: set[bytes] = set()
    for split, rows in sources:
        for row in rows:
            fingerprint = sha256("".join(row.code.split()).encode()).digest()
            if fingerprint not in seen:
                seen.add(fingerprint)
                corpus[row.language, split].append(row)
    return corpus
