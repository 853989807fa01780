"""The one thread that owns the model.

Jobs run in order of priority. A job of a more urgent class aborts the pass in progress, whose job is then run
again later; cancelling a job aborts its pass for good.
"""

import asyncio
import heapq
import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from rastaserver.model.model import Model
from rastaserver.model.runtime import Aborted

IDLE_SECONDS = 30 * 60


class Urgency(IntEnum):
    AWAITED = 0
    AT_CURSOR = 1
    BACKGROUND = 2


@dataclass(order=True)
class _Job:
    urgency: Urgency
    rank: int
    number: int
    work: Callable[[Model], Any] = field(compare=False)
    future: Future[Any] = field(compare=False)


class Worker:
    def __init__(self, load: Callable[[], Model], idle_seconds: float = IDLE_SECONDS) -> None:
        self._load, self._idle_seconds = load, idle_seconds
        self._model: Model | None = None
        self._is_outdated = False
        self._jobs: list[_Job] = []
        self._running: _Job | None = None
        self._numbers = itertools.count()
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="model", daemon=True).start()

    async def run[Result](self, work: Callable[[Model], Result], urgency: Urgency, rank: int = 0) -> Result:
        """Within a class of urgency, the lowest rank goes first."""
        job = _Job(urgency, rank, next(self._numbers), work, Future())
        job.future.add_done_callback(lambda _: self._forget(job))
        with self._changed:
            heapq.heappush(self._jobs, job)
            if self._running and urgency < self._running.urgency:
                self._abort()
            self._changed.notify()
        result: Result = await asyncio.wrap_future(job.future)
        return result

    def reload(self) -> None:
        """The next job loads the model afresh."""
        self._is_outdated = True

    def _forget(self, job: _Job) -> None:
        if not job.future.cancelled():
            return
        with self._changed:
            self._jobs = sorted(other for other in self._jobs if other is not job)
            if job is self._running:
                self._abort()

    def _abort(self) -> None:
        if model := self._model:
            model.runtime.abort()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._running = None
                while not self._changed.wait_for(
                    lambda: self._jobs, self._idle_seconds if self._model else None
                ):
                    self._model = None
                self._running = heapq.heappop(self._jobs)
            with suppress(InvalidStateError):  # It was cancelled meanwhile.
                self._do(self._running)

    def _do(self, job: _Job) -> None:
        try:
            if self._model is None or self._is_outdated:
                self._model, self._is_outdated = None, False
                self._model = self._load()
            if job.future.cancelled():
                return
            result = job.work(self._model)
        except Aborted:
            with self._changed:
                heapq.heappush(self._jobs, job)
        except Exception as error:
            job.future.set_exception(error)
        else:
            job.future.set_result(result)
