"""`rastaserver-train adapt`: the default model, continued on a course's good solutions."""

import random
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated

import typer

from model_export.errors import UserError
from model_training.architecture import Architecture
from model_training.command import Int8Option, pinned_backbone
from model_training.corpus.rows import Row

if TYPE_CHECKING:
    from rastaserver.model.model import Model

_HELD_BACK, _MOST_HELD_BACK = 0.2, 100
_FEWEST_FILES, _FEWEST_FOLDERS = 10, 5
_ARCHITECTURE = Architecture(
    objectives={"detection": 0.5, "tokens": 0.25, "cloze": 0.1, "naming": 0.11, "completion": 0.04},
    learning_rate=4e-4,
)
"""Only masked tokens teach the names of a course's own library."""


def adapt(
    folder: Annotated[Path, typer.Argument(help="Correct solutions.", exists=True, file_okay=False)],
    out: Annotated[Path, typer.Argument(help="Gets the run and its bundle. A run in it is resumed.")],
    steps: Annotated[int, typer.Option(min=1)] = 300,
    seed: int = 0,
    int8: Int8Option = False,
) -> None:
    """Continue the default model on a course's solutions, compare before and after, and write a bundle."""
    from model_export.build import build_from_backbone
    from model_training.corpus.extraction import folder_rows
    from model_training.corpus.rows import write_rows
    from model_training.corpus.splits import gather
    from rastaserver.cli.options import chosen_model
    from rastaserver.model.model import Model
    from rastaserver.model.store import shipped_files

    rows = [row for own in gather([("train", folder_rows(folder))]).values() for row in own]
    if len(rows) < _FEWEST_FILES:
        raise UserError(
            f"{folder} has {len(rows)} distinct files that parse, and {_FEWEST_FILES} are needed."
        )
    held_back = hold_back(rows, seed)
    (corpus := out / "corpus").mkdir(parents=True, exist_ok=True)
    for (language, split), own in gather([("test", held_back), ("train", rows)]).items():
        write_rows(corpus, language, split, own)
    from model_training.loop import Run, train

    adapters, thresholds = shipped_files()
    backbone, rate = pinned_backbone(), _ARCHITECTURE.learning_rate
    train(Run(corpus, out, backbone, steps, 600, rate, seed, int8, adapters, architecture=_ARCHITECTURE))
    bundle = build_from_backbone(out / "bundle", out / "adapters.safetensors", thresholds, name="adapted")
    judged = held_back[:_MOST_HELD_BACK]
    before, after = (_measures(model, judged) for model in (chosen_model(None, "auto"), Model(bundle)))
    print(f"\nTrained on {len(rows) - len(held_back)} files. On {len(judged)} that were held back:\n")
    print("| Measure | Before | After |\n| --- | --- | --- |")
    for measure in before:
        print(f"| {measure} | {before[measure]} | {after[measure]} |")
    print(f"\nWrote {bundle.path}. If more files have a warning than before, keep to the default model.")


def hold_back(rows: list[Row], seed: int) -> list[Row]:
    """Whole subfolders where there are several, since one task's or student's files are alike."""
    groups = {row: PurePosixPath(row.path).parts[0] for row in rows}
    if len(set(groups.values())) < _FEWEST_FOLDERS:
        groups = {row: row.path for row in rows}
    names, rng = sorted(set(groups.values())), random.Random(seed)
    chosen = set(rng.sample(names, round(len(names) * _HELD_BACK)))
    return [row for row in rng.sample(rows, len(rows)) if groups[row] in chosen]


def _measures(model: Model, rows: list[Row]) -> dict[str, str]:
    from model_training.evaluation import report
    from model_training.evaluation import samples as s
    from model_training.evaluation.observations import observe, shown_by
    from model_training.evaluation.scoring import losses, perplexity, windows_of
    from rastaserver.languages.program import analyse
    from rastaserver.text.document import Document

    windows = windows_of(model.form, model.vocabulary, (analyse(Document(r.code, r.language)) for r in rows))
    results = {"Perplexity of masked tokens": f"{perplexity(losses(model, windows[:300])):.2f}"}
    clean = [s.Sample(row.path, row.language, "", row.path, row.code) for row in rows]
    for kind in (s.CLEAN, s.PLANTED_VARIABLE, s.PLANTED_OPERATOR):
        samples = [own for each in clean if (own := each if kind == s.CLEAN else s.planted(each, kind))]
        judged = [(each, shown_by(model, each)) for each in observe(lambda: model, samples, None)]
        label = "Files" if kind == s.CLEAN else f"{kind.capitalize()}s"
        results |= {f"{label} {name}": result for name, result in report.measures("", kind, judged, judged)}
    return results
