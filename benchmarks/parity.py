"""A bundle's masked predictions beside those of transformers at fp32, on Python's standard library.

    python -m benchmarks.parity                      the default model, with its adapters merged in both
    python -m benchmarks.parity --precision fp16     its GPU graphs, in true fp16 on the CPU
    python -m benchmarks.parity --checkpoint FacebookAI/roberta-base
    python -m benchmarks.parity --checkpoint google-bert/bert-base-cased

Exits with 1 unless top-1 agreement is at least 97% and the losses are within 0.02.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import get_args

from benchmarks.half_precision import predict_in_half_precision
from model_export.agreement import compare, predict_windows
from model_export.backbone import MODERNBERT
from model_export.build import build_bundle
from model_export.bundle import Precision
from model_export.engine import Engine
from model_export.progress import silent
from model_export.reference import load_reference, reference_log_probs
from model_export.samples import masked_windows
from model_export.sources import readable_source
from rastaserver.model.runtime import default_threads
from rastaserver.model.store import shipped_files

LEAST_TOP1 = 0.97
MOST_LOSS_DIFFERENCE = 0.02

_LENGTHS = (64, 128, 128, 192)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--checkpoint", help="a hub name or a folder, in place of the default model")
    parser.add_argument("--adapters", type=Path, help="in place of the shipped ones")
    parser.add_argument("--precision", choices=get_args(Precision), default="int8")
    parser.add_argument("--windows", type=int, help="80, or 16 at fp16")
    arguments = parser.parse_args()
    precision = arguments.precision
    adapters = arguments.adapters or (None if arguments.checkpoint else shipped_files()[0])
    count = arguments.windows or (16 if precision == "fp16" else 80)

    with (
        readable_source(arguments.checkpoint or MODERNBERT.repository, None, silent) as source,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        bundle = build_bundle(
            source, Path(scratch, "bundle"), adapters, name="parity", precisions=[precision]
        )
        windows = masked_windows(bundle, [_LENGTHS[index % len(_LENGTHS)] for index in range(count)])
        if precision == "fp16":
            ours, peak = predict_in_half_precision(bundle, windows)
            print(f"Largest fp16 activation: {peak:.0f}, of at most 65504")
        else:
            ours = predict_windows(Engine(bundle, threads=default_threads()), windows)
        agreement = compare(
            windows, ours, reference_log_probs(load_reference(source.folder, adapters), windows)
        )
    print(f"{source.name}{' with adapters' if adapters else ''}, {precision}: {agreement}")
    close = abs(agreement.loss - agreement.reference_loss) <= MOST_LOSS_DIFFERENCE
    return 0 if agreement.top1 >= LEAST_TOP1 and close else 1


if __name__ == "__main__":
    sys.exit(main())
