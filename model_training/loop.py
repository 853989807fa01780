"""The training loop: the same on a CPU, a GPU, or several of either."""

import json
import random
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from model_export.errors import UserError
from model_training.architecture import ADAPTERS, Architecture
from model_training.batching import Stream
from model_training.curves import draw_curves
from model_training.examples import Examples
from model_training.network import Network
from model_training.objectives import Objectives
from model_training.optimiser import Optimiser
from model_training.scratch import start_model, vocabulary_in
from model_training.sources import Sources
from rastaserver.languages.forms import FORMS


@dataclass(frozen=True)
class Run:
    corpus: Path
    out: Path
    backbone: Path
    """A pretrained model for adapters; `out` for a model of one's own."""
    steps: int
    batch_tokens: int
    learning_rate: float
    seed: int = 0
    int8: bool = False
    start_from: Path | None = None
    save_every: int = 50
    compiled: bool = False
    architecture: Architecture = ADAPTERS
    workers: int = 0
    minutes: float = float("inf")


def train(run: Run) -> None:
    """Continues from the checkpoint in `run.out`, if there is one."""
    deadline, architecture = time.monotonic() + 60 * run.minutes, run.architecture
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    sources = Sources(run.corpus, architecture.languages, FORMS[architecture.form])
    if architecture.model:
        with accelerator.main_process_first():
            start_model(architecture, run.corpus, run.out, run.seed)
    torch.manual_seed(run.seed)
    network = Network(run.backbone, architecture, run.int8).to(accelerator.device)
    examples = Examples(sources, vocabulary_in(run.backbone))
    objectives = Objectives(network, examples.hard)
    stored = _restore(run, network, Examples(sources, examples.vocabulary))
    if run.compiled:
        network.compile_layers()
    optimiser = Optimiser(accelerator, objectives, run.learning_rate, run.steps)
    if stored:
        optimiser.adam.load_state_dict(stored["optimizer"])

    steps, seed = range(stored.get("step", 0) + 1, run.steps + 1), f"{run.seed} {accelerator.process_index}"
    batches = Stream(examples, architecture, steps, run.batch_tokens, seed).loaded(run.workers)
    rng, since, tokens = random.Random(seed), time.monotonic(), 0
    for step, batch in zip(steps, batches, strict=True):
        optimiser.step(step, batch, rng)
        tokens += sum(len(example.ids) for example in batch) * accelerator.num_processes
        if time.monotonic() > deadline:
            accelerator.set_trigger()
        is_last = accelerator.check_trigger() or step == run.steps
        if accelerator.is_main_process and (step % run.save_every == 0 or is_last):
            _save(run, step, network, optimiser)
            _report(run, step, objectives, tokens, time.monotonic() - since)
            since, tokens = time.monotonic(), 0
        if is_last:
            break
    if accelerator.is_main_process and steps:
        draw_curves(run.out / "curves.jsonl", run.out / "curves.png")
    accelerator.end_training()


def _restore(run: Run, network: Network, examples: Examples) -> dict[str, Any]:
    """The checkpoint, which is empty at the start of a run."""
    checkpoint = run.out / "checkpoint.pt"
    if checkpoint.exists():
        stored: dict[str, Any] = torch.load(checkpoint, weights_only=True, map_location="cpu")
        shapes = [
            {name: each.shape for name, each in state.items()}
            for state in (stored["network"], network.trained_state())
        ]
        if shapes[0] != shapes[1]:
            raise UserError(f"{run.out} holds a run of another architecture. Name another folder.")
        network.load_state_dict(stored["network"], strict=False)
        return stored
    if run.start_from:
        network.load_adapters(run.start_from)
    else:
        rng = random.Random(run.seed)
        network.standardise([examples.detection(rng, 0) for _ in range(16)])
    return {}


def _save(run: Run, step: int, network: Network, optimiser: Optimiser) -> None:
    run.out.mkdir(parents=True, exist_ok=True)
    partial = run.out / "checkpoint.partial"
    torch.save(
        {"network": network.trained_state(), "optimizer": optimiser.adam.state_dict(), "step": step}, partial
    )
    partial.replace(run.out / "checkpoint.pt")
    network.save(run.out)


def _report(run: Run, step: int, objectives: Objectives, tokens: int, seconds: float) -> None:
    tally = objectives.tally
    means = {name: round(tally[name] / tally[f"{name}#"], 4) for name in sorted(tally) if tally[f"{name}#"]}
    tally.clear()
    with (run.out / "curves.jsonl").open("a", encoding="utf-8") as curves:
        print(json.dumps({"step": step, "tokens": tokens, **means}), file=curves)
    figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
    print(f"step {step}/{run.steps}, {tokens / seconds:.0f} tokens/s: {figures}", flush=True)
