import asyncio
import threading
from types import SimpleNamespace

import pytest

from rastaserver.lsp.worker import Urgency, Worker
from rastaserver.model.runtime import Aborted


class Passes:
    """Stands in for a model whose first pass lasts until it is aborted."""

    def __init__(self):
        self.started, self.aborted, self.log = threading.Event(), threading.Event(), []
        self.runtime = SimpleNamespace(abort=self.aborted.set)

    def slow(self, _model):
        if not self.started.is_set():
            self.started.set()
            self.aborted.wait(60)
            raise Aborted
        self.log.append("slow")

    def quick(self, name):
        return lambda _model: self.log.append(name)


async def start_slow(passes):
    worker = Worker(lambda: passes)
    task = asyncio.ensure_future(worker.run(passes.slow, Urgency.BACKGROUND))
    await asyncio.to_thread(passes.started.wait)
    return worker, task


async def test_an_awaited_job_interrupts_the_background_which_then_goes_on():
    passes = Passes()
    worker, slow = await start_slow(passes)
    later = worker.run(passes.quick("later"), Urgency.BACKGROUND, 1)
    await asyncio.gather(slow, later, worker.run(passes.quick("awaited"), Urgency.AWAITED))
    assert passes.log == ["awaited", "slow", "later"]


async def test_cancelled_jobs_are_aborted_or_never_run():
    passes = Passes()
    worker, slow = await start_slow(passes)
    queued = asyncio.ensure_future(worker.run(passes.quick("queued"), Urgency.BACKGROUND))
    await asyncio.sleep(0)
    for task in (queued, slow):
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    await worker.run(passes.quick("last"), Urgency.BACKGROUND, 1)
    assert passes.log == ["last"]


async def test_an_idle_model_is_released_and_loaded_again():
    loads = []
    worker = Worker(lambda: loads.append(Passes()) or loads[-1], idle_seconds=0.01)
    async with asyncio.timeout(60):
        while len(loads) < 2:
            assert await worker.run(lambda model: model, Urgency.AWAITED) is loads[-1]
            await asyncio.sleep(0.05)
