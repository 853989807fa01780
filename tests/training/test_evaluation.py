import json
import random
from pathlib import Path

import pytest
from typer.testing import CliRunner

from model_training.cli import app
from model_training.evaluation.observations import WRONG, Observation
from model_training.evaluation.report import share
from model_training.evaluation.samples import PLANTED_VARIABLE, Sample
from model_training.evaluation.thresholds import fit
from rastaserver.feedback.finding import Finding
from rastaserver.feedback.wrong_variable import RULE


def test_wilsons_interval():
    assert share([True] * 2 + [False] * 8) == "20.0% (5.7 to 51.0)"


def test_a_fitted_threshold_keeps_the_promise_and_confidence_grows_with_the_score():
    rng = random.Random(0)

    def observed(sample, mean):
        return Observation(sample, [Finding(RULE, 0, 1, "", rng.gauss(mean, 2), 0, ("b",))])

    clean = [observed(Sample("", "python", "", "", "b"), 0) for _ in range(500)]
    bugs = [observed(Sample("", "python", "", "", "a", PLANTED_VARIABLE, 0, "a", "b"), 6) for _ in range(200)]
    calibration = fit(clean + bugs)[WRONG]
    assert 5 <= sum(each.best(WRONG).score >= calibration.lowest_score for each in clean) <= 15
    assert calibration.confidence(1) < 0.1 < 0.9 < calibration.confidence(8)


@pytest.mark.real_model
def test_the_command_scores_a_folder_by_language_source_and_kind(tmp_path, real_bundle):
    buggy = (Path(__file__).parents[2] / "examples" / "grades.py").read_text()
    fixed = buggy.replace("highest = lowest", "highest = score")
    place = {"kind": "variable", "line": 7, "column": 22, "wrong": "lowest", "right": "score"}
    (tmp_path / "bugs-python.jsonl").write_text(
        json.dumps({"id": "b", "source": "ours", "buggy": buggy, "fixed": fixed, **place})
    )
    (tmp_path / "clean-python.jsonl").write_text(
        json.dumps({"id": "c", "source": "ours", "task": "t", "code": fixed})
    )
    table = CliRunner().invoke(app, ["evaluate", str(tmp_path)]).stdout
    assert "| python | ours | clean | with a warning | 0.0% " in table
    assert "| python | ours | variable | fixed | 100.0% " in table
    assert "| python | ours | planted variable | fixed | " in table
