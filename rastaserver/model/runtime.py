"""Running a bundle on the chosen device, and on the CPU when `auto` finds nothing better."""

import logging
import os
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from model_export.bundle import Bundle
from model_export.devices import CPU, DeviceError, choose_gpu
from model_export.engine import Aborted, Engine, Prediction, Sequences, TopTokens
from model_export.errors import UserError

__all__ = ["Aborted", "Prediction", "Runtime", "TopTokens", "default_threads"]


_MOST_THREADS = 8

logger = logging.getLogger(__name__)


class Runtime:
    """Sequences carry their CLS and SEP tokens and may differ in length; no result depends on the others.

    `notice` says why `auto` gave up a GPU, if it did. It is also logged, once.
    """

    def __init__(self, bundle: Bundle, device: str = "auto", threads: int | None = None) -> None:
        self.bundle = bundle
        self.threads = threads or default_threads()
        self.notice: str | None = None
        self._may_fall_back = device == "auto"
        self._open((choose_gpu() or CPU) if device == "auto" else device)

    @property
    def provider(self) -> str:
        """The execution provider that really runs the model."""
        return self._engine.provider

    @property
    def precision(self) -> str:
        return self._engine.precision

    def states(self, sequences: Sequences) -> list[NDArray[np.float32]]:
        """The raw residual stream [tokens, hidden] of each sequence at the bundle's exit layer."""
        return self._call(lambda engine: engine.states(sequences))

    def predict(self, sequences: Sequences, positions: Sequences) -> list[Prediction]:
        """The whole distribution at each sequence's `positions`."""
        return self._call(lambda engine: engine.predict(sequences, positions))

    def top(self, sequences: Sequences, positions: Sequences, k: int) -> list[TopTokens]:
        """The `k` likeliest tokens at each sequence's `positions`; on a GPU far less is copied back."""
        return self._call(lambda engine: engine.top(sequences, positions, k))

    def abort(self) -> None:
        """From any thread, make the call that is running raise `Aborted`. Later calls are not affected."""
        self._engine.abort()

    def _open(self, device: str) -> None:
        self._device = device
        try:
            self._engine = Engine(self.bundle, device, threads=self.threads)
        except DeviceError as error:
            self._fall_back(error)

    def _call[Result](self, call: Callable[[Engine], Result]) -> Result:
        try:
            return call(self._engine)
        except DeviceError as error:
            self._fall_back(error)
        return self._call(call)

    def _fall_back(self, error: DeviceError) -> None:
        if self._device == CPU:
            raise UserError(
                f"The model {self.bundle.path} cannot run on the CPU: {error}. "
                "Run `rastaserver doctor` to check its files."
            ) from error
        if not self._may_fall_back:
            raise UserError(
                f"The model cannot run on {self._device}: {error}. Set the device to auto or cpu."
            ) from error
        self.notice = f"Using the CPU, because the model cannot run on {self._device}: {error}."
        logger.warning(self.notice)
        self._open(CPU)


def default_threads() -> int:
    """RASTASERVER_THREADS, or about one thread for each physical core."""
    if chosen := os.environ.get("RASTASERVER_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise UserError(
                f"RASTASERVER_THREADS is {chosen!r}. Set it to a whole number above 0, or unset it."
            )
        return int(chosen)
    affinity = getattr(os, "sched_getaffinity", None)
    processors = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(processors, max(2, processors // 2), _MOST_THREADS)
