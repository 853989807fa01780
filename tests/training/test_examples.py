import random

import pytest

from model_training.evaluation.samples import PLANTED_OPERATOR, PLANTED_VARIABLE, Sample, planted
from model_training.examples import Examples
from model_training.mutants import Slip, plant
from model_training.scripts import as_script
from model_training.sources import Sources, read_exercises
from rastaserver.languages.program import analyse
from rastaserver.languages.windows import cut, window_of
from rastaserver.model.model import Model
from rastaserver.text.document import Document

MASKED = ("tokens", "cloze", "naming", "completion")


def test_a_function_becomes_a_script():
    code = "def f(a, n):\n    t = 0\n    for i in range(n):\n        t += a[i]\n    return t\n"
    program = analyse(Document(code, "python"))
    script = as_script(program, cut(program)[0], random.Random(0)).document.text
    assert script.startswith("n = int(input())\na = ")
    assert script.endswith("t = 0\nfor i in range(n):\n    t += a[i]\nprint(t)\n")


def test_a_mutant_reads_exactly_like_the_same_code_typed_by_hand():
    mutant = plant(analyse(Document("x=a<b+1", "python")), [Slip(3, ">="), Slip(4, "x")])
    typed = analyse(Document("x = a >= x + 1", "python"))
    assert window_of(mutant, cut(mutant)[0]).pieces == window_of(typed, cut(typed)[0]).pieces
    assert plant(analyse(Document("x>-1", "r")), [Slip(1, "<")]) is None


@pytest.mark.parametrize("kind", [PLANTED_VARIABLE, PLANTED_OPERATOR])
def test_a_planted_bug_is_one_token_from_its_original(kind):
    for number, code in enumerate(read_exercises("python")[:20]):
        if bug := planted(Sample(str(number), "python", "", "", code), kind):
            assert bug.fixed == code != bug.code
            compile(bug.code, "mutant", "exec")


def test_labels_point_at_real_candidates_and_masks_at_masks(corpus, tiny_bundle):
    vocabulary, rng = Model(tiny_bundle).vocabulary, random.Random(0)
    examples = Examples(Sources(corpus), vocabulary)
    detections = [examples.detection(rng, 0.1) for _ in range(30)]
    labels = [
        prior[label]
        for each in detections
        if each.variables
        for prior, label in zip(each.variables.prior, each.variable_labels, strict=True)
        if label > 0
    ]
    assert len(labels) > 10 and min(labels) > -10
    maskeds = [examples.masked(rng, dict.fromkeys(MASKED, 1)) for _ in range(40)]
    assert {each.objective for each in maskeds} == set(MASKED)
    for each in maskeds:
        assert {each.ids[at] for at in each.positions} == {vocabulary.mask_id}
        assert len(each.positions) == len(each.targets) == len(each.weights)


def test_a_run_resumes_and_its_adapters_serve_as_they_trained(corpus, tiny_checkpoint, tmp_path):
    torch = pytest.importorskip("torch", reason="training needs the train extra")
    from model_export.build import Source, build_bundle
    from model_training.loop import Run, train
    from model_training.network import Network
    from rastaserver.model import heads

    for steps in (4, 6):
        train(Run(corpus, tmp_path, tiny_checkpoint, steps, 500, 0.05, 0, False, None, 2))
    assert (tmp_path / "curves.jsonl").read_text().count("\n") == 3 and (tmp_path / "curves.png").exists()
    adapters = tmp_path / "adapters.safetensors"
    model = Model(
        build_bundle(Source(tiny_checkpoint, "random"), tmp_path / "bundle", adapters, name="trained")
    )
    network = Network(tiny_checkpoint)
    network.load_adapters(adapters)
    program = analyse(Document(read_exercises("python")[0], "python"))
    window = window_of(program, cut(program)[0])
    encoded = model.vocabulary.encode(window.pieces)
    trained = heads.project(dict(network.heads), network([encoded.ids])[0], encoded)
    assert torch.cosine_similarity(trained, torch.from_numpy(model.project(window))).mean() > 0.99


def test_int8_layers_agree_with_float_ones_in_both_directions():
    torch = pytest.importorskip("torch", reason="training needs the train extra")
    from model_training.int8 import Int8Linear

    torch.manual_seed(0)
    exact, results = torch.nn.Linear(96, 64).requires_grad_(False), []
    rows, pull = torch.randn(2, 5, 96, requires_grad=True), torch.randn(2, 5, 64)
    for layer in (exact, Int8Linear(exact)):
        output = layer(rows)
        results.append((output, *torch.autograd.grad(output, rows, pull)))
    for wanted, got in zip(*results, strict=True):
        assert (got - wanted).norm() < 0.03 * wanted.norm()
