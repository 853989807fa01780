"""`check` on a class, beside transformers masking each token: `python -m benchmarks.throughput DATA`."""

import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import torch
import typer
from transformers import AutoModelForMaskedLM, AutoTokenizer

from model_export import backbone
from model_training.evaluation.samples import clean_programs, shuffled
from rastaserver.model.store import obtain_bundle

_TOKENS_TIMED = 16


def main(data: Path, count: int = 200) -> None:
    obtain_bundle(None)
    programs = [each.code for each in shuffled(clean_programs(data, "python"))[-count:]]
    baseline, tokens = _masking_each_token(programs)
    print(f"{len(programs)} programs of {tokens:,} tokens. transformers would take {baseline:,.0f} s.")
    with tempfile.TemporaryDirectory() as folder:
        unseen = uuid.uuid4()
        for number, code in enumerate(programs):
            Path(folder, f"{number}.py").write_text(f"{code}\n# {unseen}\n", "utf-8")
        for cache in ("cold", "warm"):
            started = time.perf_counter()
            subprocess.call([sys.executable, "-m", "rastaserver", "check", folder], stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - started
            print(f"check, {cache} cache: {seconds:.1f} s, {baseline / seconds:,.0f} times as fast.")


@torch.inference_mode()
def _masking_each_token(programs: list[str]) -> tuple[float, int]:
    """Seconds, estimated from tokens drawn evenly from all programs; and the number of tokens."""
    folder = backbone.fetch()
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForMaskedLM.from_pretrained(folder)
    encoded = [tokenizer(code, return_tensors="pt").input_ids for code in programs]
    lengths = [ids.shape[1] for ids in encoded]
    model(encoded[0])
    started = time.perf_counter()
    for ids in random.Random(0).choices(encoded, lengths, k=_TOKENS_TIMED):
        model(ids.index_fill(1, torch.tensor(ids.shape[1] // 2), tokenizer.mask_token_id))
    return (time.perf_counter() - started) / _TOKENS_TIMED * sum(lengths), sum(lengths)


if __name__ == "__main__":
    typer.run(main)
