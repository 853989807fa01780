"""From a checkpoint to a bundle, with numpy and onnx alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import save as serialise_tensors

from model_export import backbone
from model_export.bundle import (
    HEADS_FILE,
    TOKENIZER_FILE,
    Bundle,
    Manifest,
    Precision,
    Provenance,
    Thresholds,
    check_name,
    graph_file,
    open_bundle,
    record_files,
    weights_file,
    write_manifest,
)
from model_export.checkpoint import Checkpoint, read_adapters
from model_export.errors import UserError
from model_export.families import find_family
from model_export.families.base import Family
from model_export.graph import Graph, WeightsFile, integers
from model_export.kernels import KERNELS, Kernels, Select, Table
from model_export.progress import Progress, silent
from model_export.staging import staged_folder
from model_export.vocabulary import read_tokenizer

DEFAULT_EXIT_LAYER = 16

_BYTES_PER_WEIGHT: dict[Precision, float] = {"int8": 1.1, "fp16": 2.1, "fp32": 4.1}


@dataclass(frozen=True)
class Source:
    """A transformers folder, and how the manifest credits it."""

    folder: Path
    name: str
    revision: str | None = None
    embeds_only: bool = False
    """Every layer goes into the lower graph, and there is no upper one."""


def build_from_backbone(
    destination: Path,
    adapters: Path | None = None,
    thresholds: Thresholds | Path | None = None,
    *,
    name: str = "modernbert-base",
    precisions: Sequence[Precision] = ("int8",),
    progress: Progress = silent,
    pinned: backbone.Backbone = backbone.MODERNBERT,
) -> Bundle:
    """Build a bundle from the pinned backbone, which is downloaded first if need be."""
    source = Source(backbone.fetch(pinned, progress), pinned.repository, pinned.revision, pinned.embeds_only)
    return build_bundle(
        source, destination, adapters, thresholds, name=name, precisions=precisions, progress=progress
    )


def build_bundle(
    source: Source,
    destination: Path,
    adapters: Path | None = None,
    thresholds: Thresholds | Path | None = None,
    *,
    name: str,
    precisions: Sequence[Precision] = ("int8",),
    progress: Progress = silent,
    check: Callable[[Bundle], object] = lambda bundle: None,
) -> Bundle:
    """Write a bundle, whole or not at all. `check` sees it first, and may refuse it by raising."""
    check_name(name)
    thresholds = _read_thresholds(thresholds) if isinstance(thresholds, Path) else thresholds
    trained = read_adapters(adapters) if adapters else None
    checkpoint = Checkpoint(source.folder, trained)
    family = find_family(checkpoint.config)(checkpoint)
    exit_layer = _choose_exit_layer(family, trained.exit_layer if trained else None)
    capabilities = trained.capabilities if trained else ("masked",)
    if source.embeds_only:
        exit_layer, capabilities = family.layers, ("embedding",)
    vocab_size = checkpoint.shape(family.embedding_table)[0]
    tokenizer, special = read_tokenizer(source.folder, vocab_size)
    size = int(checkpoint.parameters * sum(_BYTES_PER_WEIGHT[precision] for precision in precisions))

    with staged_folder(destination, size) as folder:
        for done, precision in enumerate(precisions):

            def report(layer: int, done: int = done) -> None:
                progress("Building the model", (done + layer / family.layers) / len(precisions))

            _write_graphs(family, precision, exit_layer, folder, report, source.embeds_only)
        (folder / TOKENIZER_FILE).write_bytes(tokenizer.to_str().encode())
        if trained and trained.heads:
            (folder / HEADS_FILE).write_bytes(serialise_tensors(trained.heads))
        manifest = Manifest(
            name=name,
            capabilities=capabilities,
            input_form=trained.input_form if trained else "text",
            max_tokens=family.max_tokens,
            cls_id=special["cls"],
            sep_id=special["sep"],
            mask_id=special["mask"],
            pad_id=special["pad"],
            hidden_size=family.hidden_size,
            vocab_size=vocab_size,
            layers=family.layers,
            exit_layer=exit_layer,
            precisions=tuple(precisions),
            thresholds=thresholds or {},
            provenance=Provenance(
                source=source.name,
                revision=source.revision,
                family=checkpoint.config["model_type"],
                adapters_sha256=trained.sha256 if trained else None,
            ),
            files=record_files(folder),
        )
        write_manifest(folder, manifest)
        check(open_bundle(folder))
    return open_bundle(destination)


def _write_graphs(
    family: Family,
    precision: Precision,
    exit_layer: int,
    folder: Path,
    report: Callable[[int], None],
    lower_only: bool,
) -> None:
    kind, stream = KERNELS[precision], ("batch", "tokens", family.hidden_size)

    def add_layers(kernels: Kernels, x: str, indices: range, select_last: Select = str) -> str:
        for index in indices:
            x = family.layer(kernels, index, x, select_last if index == indices[-1] else str)
            report(index + 1)
        return x

    with (folder / weights_file(precision)).open("wb") as file:
        weights = WeightsFile(file)

        def store_table(name: str) -> Table:
            return kind.store_table(weights, lambda: family.checkpoint.chunks(name))

        report(0)
        table = store_table(family.embedding_table)
        lower = Graph(weights)
        ids = lower.input("ids", np.int64, ["batch", "tokens"])
        kernels = kind(lower, ids, family.max_tokens)
        x = add_layers(kernels, family.embed(kernels, kernels.lookup(table, ids)), range(exit_layer))
        lower.output("stream", x, np.float32, stream)
        lower.save(folder / graph_file(precision, "lower"))
        if lower_only:
            return

        if family.decoder_table != family.embedding_table:
            table = store_table(family.decoder_table)
        upper = Graph(weights)
        x = upper.input("stream", np.float32, stream)
        select = _selector(upper, upper.input("positions", np.int64, ["positions", 2]))
        kernels = kind(upper, x, family.max_tokens)
        remaining = range(exit_layer, family.layers)
        x = add_layers(kernels, x, remaining, select) if remaining else select(x)
        _add_predictions(family, kernels, x, table)
        upper.save(folder / graph_file(precision, "upper"))


def _selector(graph: Graph, positions: str) -> Select:
    """Pick (sequence, token) pairs out of a batch, as one sequence of their own."""
    return lambda x: graph.op("Unsqueeze", graph.op("GatherND", x, positions), integers(0))


def _add_predictions(family: Family, kernels: Kernels, x: str, table: Table) -> None:
    graph = kernels.graph
    vocab_size, width = table.values.dims
    states = graph.op("Squeeze", family.head(kernels, x), integers(0))
    log_probs = graph.op("LogSoftmax", kernels.decode(states, table, family.decoder_bias))
    top_log_probs, top_ids = graph.op_many("TopK", 2, log_probs, graph.input("k", np.int64, [1]))
    graph.output("states", states, np.float32, ["positions", width])
    graph.output("log_probs", log_probs, np.float32, ["positions", vocab_size])
    graph.output("top_ids", top_ids, np.int64, ["positions", "k"])
    graph.output("top_log_probs", top_log_probs, np.float32, ["positions", "k"])


def _choose_exit_layer(family: Family, trained: int | None) -> int:
    if trained is None:
        return max(1, min(DEFAULT_EXIT_LAYER, family.layers - 1))
    if not 1 <= trained <= family.layers:
        raise UserError(
            f"The adapters' heads read layer {trained}, and the backbone has {family.layers} layers. "
            "Use the backbone that the adapters were trained on."
        )
    return trained


def _read_thresholds(path: Path) -> Thresholds:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Thresholds)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(
            f"Cannot read the thresholds in {path}: {error}. They must map each language to named numbers."
        ) from error
