"""Running `assess` on the instructor's own Ray cluster, whose machines have rastaserver and the model."""

import itertools
import logging
import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib import import_module

from model_export.bundle import Bundle
from model_export.errors import UserError
from rastaserver import __version__
from rastaserver.classroom.review.assessing import Runner, model_identity
from rastaserver.classroom.review.assessment import Assessment, Assignment, Files, assess
from rastaserver.model.model import Model
from rastaserver.model.store import obtain_bundle

_TASKS_FOR_EACH_CORE = 4
_LEAST_TASKS = 32


def on_ray(address: str, bundle: Bundle, model_name: str | None, device: str) -> Runner:
    """Never starts a cluster: Ray then contacts outside hosts, even with its usage statistics off."""
    if address == "local":
        raise UserError("--ray needs a cluster that is running. On this machine alone, leave it out.")

    def run(assignment: Assignment, pending: Mapping[str, Files]) -> Iterator[tuple[str, Assessment]]:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        # Under `uv run`, Ray would otherwise upload the working directory to the cluster.
        os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
        ray = import_module("ray")
        try:
            ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            raise UserError(
                f"Cannot join a Ray cluster at {address}: {error} Give the address that `ray start` printed."
            ) from error
        try:
            task, shared = ray.remote(_assess), ray.put(assignment)
            wanted = (model_name, device, f"{__version__} {model_identity(bundle)}")
            waiting = (task.remote(wanted, shared, key, files) for key, files in pending.items())
            cores = int(ray.cluster_resources().get("CPU", 0))
            running = list(itertools.islice(waiting, max(_TASKS_FOR_EACH_CORE * cores, _LEAST_TASKS)))
            while running:
                (finished,), running = ray.wait(running)
                running += itertools.islice(waiting, 1)
                yield ray.get(finished)
        except ray.exceptions.RayError as error:
            raise UserError(
                f"The Ray cluster failed: {getattr(error, 'cause', error)}\nEach of its machines needs this "
                "release of rastaserver and the same model. Run the command again to go on from here."
            ) from error
        finally:
            ray.shutdown()

    return run


def _assess(
    wanted: tuple[str | None, str, str], assignment: Assignment, key: str, files: Files
) -> tuple[str, Assessment]:
    return key, assess(_model(*wanted), assignment, files)


@lru_cache(maxsize=1)
def _model(name: str | None, device: str, identity: str) -> Model:
    """Ray starts one process for each core, and keeps it between tasks."""
    os.environ["RASTASERVER_THREADS"] = "1"
    bundle = obtain_bundle(name)
    if f"{__version__} {model_identity(bundle)}" != identity:
        raise UserError(
            f"a worker has rastaserver {__version__} with {bundle.path}, which is not what is here."
        )
    return Model(bundle, device)
