import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from model_export.errors import UserError
from rastaserver.classroom import extras
from rastaserver.classroom.review import assessing
from rastaserver.classroom.review.approaches import elbow
from rastaserver.classroom.review.assessment import Assignment, assess
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.document import Document
from tests.classroom.coursework import CLASS, LOOP, SORT, read_csv, review, run, write_files


def by_student(summary):
    return {each["student"]: each for each in summary["submissions"]}


def test_approaches_are_clustered_and_renaming_moves_nobody(tmp_path, tiny_bundle):
    summary = review(write_files(tmp_path / "a", CLASS), tiny_bundle, "-k", 3)
    groups = sorted([student[0] for student in cluster["students"]] for cluster in summary["clusters"])
    assert groups == [["A", "B", "C"], ["D", "E"], ["F", "G"]]
    assert all(cluster["representative"] in cluster["students"] for cluster in summary["clusters"])

    renamed = {name: text.replace("numbers", "xs").replace("largest", "f") for name, text in CLASS.items()}
    other = review(write_files(tmp_path / "b", renamed), tiny_bundle)
    assert len(other["clusters"]) == 3
    assert {s: each["place"] for s, each in by_student(other).items()} == {
        s: each["place"] for s, each in by_student(summary).items()
    }


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", "def f(NAME):\n    return f'{NAME}!'\nprint(f(NAME=1))\n"),
        ("python", "class A:\n    def f(self):\n        self.NAME = 1\n        return self.NAME\n"),
        ("java", "class A { int NAME; A(int NAME) { this.NAME = NAME + 1; } }"),
        ("r", "f <- function(NAME) NAME + 1\nf(NAME = 2)\n"),
    ],
)
def test_names_do_not_affect_the_embedding(tiny_bundle, language, text):
    model, assignment = Model(tiny_bundle), Assignment((), Settings(unclear_name=False))
    first, second, changed = (
        assess(model, assignment, [[Document(each, language)]]).structure
        for each in (text.replace("NAME", "n"), text.replace("NAME", "long_name"), text.replace("1", "7"))
    )
    assert first == second
    assert first.vector != changed.vector


def test_starter_code_counts_for_nothing(tmp_path, tiny_bundle):
    given = "def show(a, b):\n    print('It is', a + b * 2, a - 1)\n"
    files = {"a.py": given + LOOP, "b.py": LOOP + given, "c.py": given, "d.py": given + SORT}
    starter = write_files(tmp_path / "starter", {"hw.py": given})
    folder = write_files(tmp_path / "class", files)
    found = by_student(review(folder, tiny_bundle, "--starter", starter, "--min-confidence", 0))
    assert found["a"]["place"] == found["b"]["place"] != found["d"]["place"]
    assert found["a"]["findings"] and all(finding["line"] > 2 for finding in found["a"]["findings"])
    assert [found["c"][key] for key in ("rank", "cluster", "oddness", "findings")] == [4, None, 0, []]


def test_settings_and_ignore_comments_in_submissions_have_no_effect(tmp_path, tiny_bundle):
    files = {
        "honest/hw.py": LOOP,
        "sly/hw.py": LOOP.replace("\n", "  # rastaserver: ignore\n"),
        "sly/rastaserver.toml": "wrong-variable = false\nunusual-code = false",
        "sly/.gitignore": "*.py",
    }
    summary = review(write_files(tmp_path / "class", files), tiny_bundle, "--min-confidence", 0)
    honest, sly = ([(f["line"], f["code"]) for f in each["findings"]] for each in summary["submissions"])
    assert honest == sly != []
    assert summary["mistakes"][0]["students"] == ["honest", "sly"]


def test_mixed_broken_and_empty_submissions(tmp_path, tiny_bundle):
    files = {
        "=1+1.py": "def f(:\n  return",
        "empty.py": "",
        "latin.py": b"caf\xe9 = 1\n",
        "string.py": b"print('caf\xe9')\n",
        "java/A.java": "class A { int f(int a) { return a + 1; } }",
        "r.Rmd": "Prose\n```{r}\nx <- 1\nprint(x)\n```\n",
        "book.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "%time\n" + LOOP}]}),
    }
    found = by_student(review(write_files(tmp_path / "class", files), tiny_bundle))
    assert {student for student, each in found.items() if not each["cluster"]} == {"empty", "latin"}
    assert found["=1+1"]["notes"] == ["=1+1.py has syntax errors"]
    assert "UTF-8" in found["latin"]["notes"][0]
    assert "'=1+1" in [row["student"] for row in read_csv(tmp_path / "class-review/review.csv")]


@pytest.mark.parametrize("texts", [[LOOP], [LOOP, LOOP], [LOOP, SORT], ["# nothing"]])
def test_tiny_classes(tmp_path, tiny_bundle, texts):
    folder = write_files(tmp_path / "class", {f"s{n}.py": text for n, text in enumerate(texts)})
    assert len(review(folder, tiny_bundle)["submissions"]) == len(texts)
    with pytest.raises(UserError, match="Ask for fewer"):
        review(folder, tiny_bundle, "-k", 3)


def test_an_interrupted_review_goes_on_where_it_was(tmp_path, tiny_bundle, monkeypatch):
    folder, calls = write_files(tmp_path / "class", CLASS), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return assess(*arguments)

    monkeypatch.setattr(assessing, "assess", interrupted)
    run("review", folder, "--model", tiny_bundle.path, "--out", folder / "out")
    next((folder / "out/.cache").iterdir()).write_text("{")
    resumed = review(folder, tiny_bundle, out=folder / "out")
    assert len(calls) == len(CLASS) + 2
    (folder / "out").rename(tmp_path / "earlier")
    assert resumed == review(folder, tiny_bundle)


def test_the_elbow():
    assert [elbow(curve) for curve in ([9], [100, 60, 10, 9, 8, 7], [100, 10, 9, 8])] == [1, 3, 2]


def test_a_missing_extra_prints_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "umap")
    with pytest.raises(UserError, match="uv sync --inexact --extra umap"):
        run("review", tmp_path, "--umap")


def test_umap_changes_only_the_map(tmp_path, tiny_bundle):
    if not extras.find_spec("umap"):
        pytest.skip("umap is not installed; the umap extra has it")
    folder = write_files(tmp_path / "class", CLASS)
    pca, umap = review(folder, tiny_bundle), review(folder, tiny_bundle, "--umap")
    assert pca["clusters"] == umap["clusters"]
    assert pca["submissions"][0]["place"] != umap["submissions"][0]["place"]


@pytest.mark.real_model
def test_a_slip_tops_the_ranking_at_the_cost_of_few_passes(tmp_path, real_bundle, monkeypatch):
    area = "def area(width, height):\n    result = width * height\n    return result\n"
    files = {"right.py": area, "wrong.py": area.replace("* height", "* width"), "loop.py": LOOP}
    masked, predict = [], Model.predict
    monkeypatch.setattr(Model, "predict", lambda *arguments: masked.append(1) or predict(*arguments))
    first = review(write_files(tmp_path / "class", files), real_bundle)["submissions"][0]
    assert first["student"] == "wrong"
    assert [(f["code"], f["replacements"][0]) for f in first["findings"]] == [("wrong-variable", "height")]
    assert len(masked) <= 2 * len(files)


# Ray's dashboard process asks cloud metadata addresses where it runs and calls home, even with usage
# statistics off, so this cluster is started without it.
HEAD = """
import os, sys
os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
import ray, ray._private.node
ray._private.node.Node.start_api_server = lambda *args, **options: None
context = ray.init(address="local", num_cpus=2, object_store_memory=80_000_000, include_dashboard=False)
print(context.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""
ON_LOOPBACK = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def run_in_network_namespace(test):
    """Runs `test` again where loopback is the only interface, so that Ray can reach no other host."""
    isolation = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolation, "true"]).returncode:
        pytest.skip("Ray is started only in a network namespace, which needs unshare and ip")
    command = [sys.executable, "-m", "pytest", "-q", "--fail-on-skip", test.nodeid]
    subprocess.run([*isolation, *command], cwd=test.config.rootpath, check=True)


def test_a_ray_cluster_gives_equal_results(tmp_path, tiny_bundle, request):
    if not extras.find_spec("ray"):
        pytest.skip("ray is not installed; the ray extra has it")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        run_in_network_namespace(request.node)
        return
    folder, environment = write_files(tmp_path / "class", CLASS), os.environ | ON_LOOPBACK
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HEAD], env=environment, text=True, **pipes) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        options = [
            "--model",
            tiny_bundle.path,
            "--min-confidence",
            "0",
            "--out",
            tmp_path / "ray",
            "--ray",
            address,
        ]
        subprocess.run(
            [sys.executable, "-m", "rastaserver", "review", folder, *options], env=environment, check=True
        )
    on_ray = json.loads((tmp_path / "ray/review.json").read_text("utf-8"))
    assert on_ray == review(folder, tiny_bundle, "--min-confidence", 0)
