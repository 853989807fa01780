"""Training and scoring rows, several at a time: models this small gain little from a second thread."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import torch

from model_export.errors import UserError
from model_training.comparison.contestants import Default, Trained
from model_training.comparison.exam import Exam, Scores
from model_training.comparison.tasks import Tasks
from model_training.comparison.training import Workshop
from model_training.comparison.variants import BASELINE, Variant, variants
from model_training.corpus.rows import Language
from model_training.network import Network
from model_training.scratch import vocabulary_in


@dataclass(frozen=True)
class Comparison:
    corpus: Path
    out: Path
    language: Language
    tokens: int

    @cached_property
    def variants(self) -> dict[str, Variant]:
        return {variant.name: variant for variant in variants(self.language)}

    @cached_property
    def exam(self) -> Exam:
        return Exam(self.corpus, self.language)

    @cached_property
    def _workshop(self) -> Workshop:
        return Workshop(self.corpus, self.tokens)

    def folder(self, name: str) -> Path:
        return self.out / f"{self.language}-{name}"

    def stored(self, name: str) -> Scores | None:
        path = self.folder(name).with_suffix(".json")
        scores = msgspec.json.decode(path.read_bytes(), type=Scores) if path.exists() else None
        if scores and scores.tokens != self.tokens:
            raise UserError(f"{self.out} holds a run of {scores.tokens:,} tokens. Name another folder.")
        return scores

    def run(self, names: Sequence[str], workers: int) -> None:
        """Rows with examples of their own go first, so that each worker makes the shared ones once."""
        reading = self.variants[BASELINE].reading
        names = sorted(
            names, key=lambda name: self.variants.get(name, self.variants[BASELINE]).reading == reading
        )
        if min(workers, len(names)) < 2:
            for name in names:
                self.finish(name)
            return
        with self._pool(workers) as pool:
            for row in as_completed([pool.submit(_finish, name) for name in names]):
                row.result()

    def latencies(self, names: Sequence[str]) -> dict[str, float]:
        """On one thread, in a new process, once nothing is being trained."""
        with self._pool(1) as pool:
            return dict(zip(names, pool.map(_time, names), strict=True))

    def time(self, name: str) -> float:
        if name not in self.variants:
            return self.exam.milliseconds(Default())
        variant, vocabulary = self.variants[name], vocabulary_in(self.folder(name))
        tasks = Tasks(Network(self.folder(name), variant.architecture), vocabulary)
        return self.exam.milliseconds(Trained(variant, tasks.eval(), vocabulary))

    def finish(self, name: str) -> None:
        exam, folder, start = self.exam, self.folder(name), time.monotonic()
        model: Trained | Default
        model = self._workshop.train(self.variants[name], folder) if name in self.variants else Default()
        folder.with_suffix(".partial").write_bytes(msgspec.json.encode(exam.score(model, self.tokens)))
        folder.with_suffix(".partial").replace(folder.with_suffix(".json"))
        print(f"{name}: finished in {(time.monotonic() - start) / 60:.0f} min", file=sys.stderr)

    @contextmanager
    def _pool(self, workers: int) -> Iterator[ProcessPoolExecutor]:
        settings = self.corpus, self.out, self.language, self.tokens
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, settings)
        try:
            yield pool
        except BrokenExecutor as error:
            raise UserError(
                "A worker was killed, perhaps for lack of memory. Finished rows are kept: "
                "run this again with --workers 1."
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)


_worker: list[Comparison] = []


def _start(corpus: Path, out: Path, language: Language, tokens: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Otherwise Ctrl-C only moves a worker on to the next row.
    torch.set_num_threads(1)
    os.environ["RASTASERVER_THREADS"] = "1"
    _worker.append(Comparison(corpus, out, language, tokens))


def _finish(name: str) -> None:
    _worker[0].finish(name)


def _time(name: str) -> float:
    return _worker[0].time(name)
