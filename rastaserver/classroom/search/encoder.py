"""Texts as unit vectors, from the small sentence encoder."""

import numpy as np
from numpy.typing import NDArray

from model_export.bundle import Bundle
from model_export.devices import CPU
from model_export.errors import UserError
from rastaserver.model.runtime import Runtime
from rastaserver.model.vocabulary import Vocabulary

_MOST_TOKENS = 128


class Encoder:
    def __init__(self, bundle: Bundle) -> None:
        manifest = self._manifest = bundle.manifest
        if "embedding" not in manifest.capabilities:
            raise UserError(f"The model {manifest.name} is not made for search. Leave out --model.")
        self.size = manifest.hidden_size
        self.identity = repr(sorted(record.sha256 for record in manifest.files.values()))
        """Differs whenever the vectors would."""
        self._runtime = Runtime(bundle, CPU)
        self._vocabulary = Vocabulary(
            bundle.tokenizer_path, manifest.cls_id, manifest.sep_id, manifest.mask_id, manifest.max_tokens
        )

    def encode(self, text: str) -> NDArray[np.float32]:
        """The mean of the states of the text's first tokens."""
        manifest = self._manifest
        ids = self._vocabulary.tokenise(text)[: min(_MOST_TOKENS, manifest.max_tokens) - 2]
        mean = self._runtime.states([[manifest.cls_id, *ids, manifest.sep_id]])[0].mean(0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)
