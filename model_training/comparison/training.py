"""Training one variant: masked pre-training, then all the tasks together."""

import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from accelerate import Accelerator

from model_export.bundle import TOKENIZER_FILE
from model_export.errors import UserError
from model_training.batching import batches
from model_training.comparison.contestants import Trained
from model_training.comparison.tasks import Material, Tasks, material
from model_training.comparison.variants import Variant
from model_training.examples import masked_tokens
from model_training.network import Network
from model_training.optimiser import Optimiser
from model_training.scratch import start_model, vocabulary_in

BATCH_TOKENS = 2_000
_RATE = 1.5e-3
_MIX = ("detection", "naming", "tokens", "detection", "naming", "search")
_DETECTION_EPOCHS = 2
_REPORT_EVERY = 1_000


class Workshop:
    def __init__(self, corpus: Path, tokens: int) -> None:
        self._corpus, self._tokens = corpus, tokens
        self._steps = max(tokens // 2 // BATCH_TOKENS, len(_MIX))
        self._materials: dict[object, Material] = {}

    def train(self, variant: Variant, folder: Path) -> Trained:
        """`folder` then holds a checkpoint that `rastaserver-export` takes, if it knows the family."""
        shutil.rmtree(folder, ignore_errors=True)
        data = self._prepare(variant, folder)
        torch.manual_seed(variant.seed)
        accelerator, rng, vocabulary = Accelerator(), random.Random(variant.seed), vocabulary_in(folder)
        tasks = Tasks(Network(folder, variant.architecture), vocabulary).to(accelerator.device)
        streams: dict[str, Iterator[Sequence[object]]] = {
            "tokens": batches(
                lambda: masked_tokens(vocabulary, rng.choice(data.windows), rng, variant.is_causal),
                BATCH_TOKENS,
                rng,
            ),
            "detection": batches(lambda: rng.choice(data.detections), BATCH_TOKENS, rng),
            "naming": batches(lambda: rng.choice(data.namings), BATCH_TOKENS, rng),
            "search": batches(lambda: rng.choice(data.searches), BATCH_TOKENS, rng),
        }
        for mix in [("tokens",)] * variant.is_pretrained + [_MIX]:
            tasks.network.standardise(data.detections[:16])
            optimiser = Optimiser(accelerator, tasks, _RATE, self._steps)
            for step in range(1, self._steps + 1):
                optimiser.step(step, next(streams[mix[step % len(mix)]]), rng)
                if step % _REPORT_EVERY == 0:
                    phase = "tasks" if mix is _MIX else "pre-training"
                    print(f"{variant.name}: {phase}, step {step} of {self._steps}", file=sys.stderr)
        tasks.network.save(folder)
        return Trained(variant, tasks.eval(), vocabulary)

    def _prepare(self, variant: Variant, folder: Path) -> Material:
        """A variant that reads as the last one did takes over its examples."""
        start_model(variant.architecture, self._corpus, folder, variant.seed)
        key = variant.reading, (folder / TOKENIZER_FILE).read_bytes()
        if key not in self._materials:
            self._materials.clear()
            size = self._tokens // 2 * _MIX.count("detection") // len(_MIX) // _DETECTION_EPOCHS
            self._materials[key] = material(self._corpus, *variant.reading, vocabulary_in(folder), size)
        if not self._materials[key].searches:
            raise UserError(f"{self._corpus} has no documented functions to train search on.")
        return self._materials[key]
