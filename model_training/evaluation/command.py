"""`rastaserver-train evaluate`."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model_export.errors import UserError
from rastaserver.cli.options import DeviceOption, ModelOption, chosen_model

if TYPE_CHECKING:
    from model_training.evaluation.observations import Observation
    from model_training.evaluation.report import Judged
    from model_training.evaluation.samples import Sample
    from rastaserver.feedback.calibration import Calibration

_FOLDS = 5


def evaluate(
    data: Annotated[
        Path, typer.Argument(help="A folder of clean-LANGUAGE and bugs-LANGUAGE .jsonl(.gz) files.")
    ],
    corpus: Annotated[
        Path | None, typer.Option(help="Also score the unseen packages of this corpus.")
    ] = None,
    language: Annotated[list[str] | None, typer.Option(help="Only these languages.")] = None,
    most: Annotated[
        int, typer.Option(min=1, help="The most clean programs, and real bugs of each kind.")
    ] = 5_000,
    plant: Annotated[
        int, typer.Option(min=0, help="The most planted bugs of each kind, and functions.")
    ] = 300,
    bug_kind: Annotated[list[str] | None, typer.Option(help="Only real bugs of these kinds.")] = None,
    journal: Annotated[
        Path | None, typer.Option(help="Keeps the model's candidates, to resume or re-score.")
    ] = None,
    calibrate: Annotated[
        Path | None,
        typer.Option(help="Fit thresholds into this file, and report them cross-validated by task."),
    ] = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Score the product's own findings by language, source and kind."""
    from model_training.evaluation import report, thresholds
    from model_training.evaluation.observations import observe, shown_by
    from rastaserver.languages import LANGUAGES

    if unknown := set(language or ()) - LANGUAGES.keys():
        raise UserError(f"There is no language {min(unknown)}. Choose from {', '.join(LANGUAGES)}.")
    samples = {name: _samples(data, corpus, name, most, plant, bug_kind) for name in language or LANGUAGES}
    if not any(samples.values()):
        raise UserError(f"{data} holds no clean-LANGUAGE.jsonl.gz or bugs-LANGUAGE.jsonl.gz file.")
    loaded = cache(lambda: chosen_model(model, device))
    print(report.HEADER)
    for name, own in samples.items():
        observations = observe(loaded, own, journal)
        if calibrate and own:
            judged = _cross_validated(observations)
            _store(calibrate, name, thresholds.fit(observations))
        else:
            judged = [(each, shown_by(loaded(), each)) for each in observations]
        for row in report.rows(name, judged):
            print(row, flush=True)


def _samples(
    data: Path, corpus: Path | None, language: str, most: int, plant: int, kinds: list[str] | None
) -> list[Sample]:
    """Each mutant follows its original, whose other windows are then still cached."""
    from model_training.evaluation import samples as s

    packages = s.package_programs(corpus, language, plant) if corpus else []
    programs = s.shuffled(
        s.clean_programs(data, language)
        + [each for each in packages if each.source not in (s.FUNCTIONS, s.LONG_FILES)]
    )
    bugs = s.shuffled(s.real_bugs(data, language))
    chosen: list[Sample] = []
    for kind in sorted(kinds or {bug.kind for bug in bugs}):
        chosen += [bug for bug in bugs if bug.kind == kind][:most]
    twins: dict[str, list[Sample]] = {}
    for bug in chosen:
        twins.setdefault(bug.fixed, []).append(bug)
    samples, room = [], dict.fromkeys((s.PLANTED_VARIABLE, s.PLANTED_OPERATOR), plant)
    for program in programs[:most]:
        samples += [program, *twins.pop(program.code, ())]
        for kind in room:
            if room[kind] and (mutant := s.planted(program, kind)):
                samples.append(mutant)
                room[kind] -= 1
    for each in packages:
        if each.source == s.LONG_FILES:
            samples.append(each)
        elif each.source == s.FUNCTIONS and (mutant := s.planted(each, s.PLANTED_VARIABLE)):
            samples += [each, mutant]
    return samples + [bug for group in twins.values() for bug in group]


def _judged(observations: list[Observation], calibrations: dict[str, Calibration]) -> list[Judged]:
    lowest = {code: calibration.lowest_score for code, calibration in calibrations.items()}
    return [(each, each.shown(lowest)) for each in observations]


def _cross_validated(observations: list[Observation]) -> list[Judged]:
    """Each sample is judged with thresholds that were fitted without its task."""
    from model_training.evaluation.samples import fold_of
    from model_training.evaluation.thresholds import fit

    judged = []
    for fold in range(_FOLDS):
        others = fit([each for each in observations if fold_of(each.sample, _FOLDS) != fold])
        judged += _judged([each for each in observations if fold_of(each.sample, _FOLDS) == fold], others)
    return judged


def _store(path: Path, language: str, calibrations: dict[str, Calibration]) -> None:
    stored = json.loads(path.read_text("utf-8")) if path.exists() else {}
    for code, calibration in calibrations.items():
        numbers = {f"{code}.{key}": round(value, 5) for key, value in asdict(calibration).items()}
        stored.setdefault(language, {}).update(numbers)
    path.write_text(json.dumps(stored, indent=2, sort_keys=True) + "\n", "utf-8")
