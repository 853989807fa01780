"""Short forms of `benchmarks.soak` and `benchmarks.truncation`."""

import pytest

from benchmarks.soak import ENCODINGS, Soak
from benchmarks.truncation import cuts, run_every_analysis
from model_training.sources import read_exercises
from rastaserver.feedback.checking import check
from rastaserver.languages import LANGUAGES
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.source import Source


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_random_edits_and_requests_end_as_a_fresh_check_would(tiny_bundle, encoding):
    soak = Soak(encoding, 0, str(tiny_bundle.path))
    with soak.client:
        for _ in range(150):
            soak.step()
        assert soak.compare_with(Model(tiny_bundle)) > 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_analysis_survives_every_cut(tiny_bundle, language):
    model = Model(tiny_bundle)
    code = min(read_exercises(language), key=lambda each: abs(len(cuts(each)) - 70))
    for end in cuts(code):
        run_every_analysis(model, language, code[:end])
        findings = check(model, Source.script(code[:end], language), Settings(min_confidence=0))
        assert all(f"`{code[f.start : f.end]}`" in f.message and f.end <= end for f in findings)
