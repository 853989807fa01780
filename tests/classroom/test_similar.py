import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from model_export.errors import UserError
from rastaserver.classroom.similar.comparison import Comparison
from rastaserver.classroom.submissions import read_class
from rastaserver.cli.main import app

MEAN = """def mean(values):
    total, seen = 0.0, 0
    while seen != len(values):
        total, seen = total + values[seen], seen + 1
    return total / max(seen, 1)
"""
REPORT = """def report(values):
    spread = sorted(values)[-1] - sorted(values)[0]
    print(f"The avarage is {mean(values)} , spread {spread}")
"""
ORIGINAL = MEAN + REPORT
DISGUISED = '''# My own work.
def show(xs):
    """Prints a summary."""
    width = sorted(xs)[-1] - sorted(xs)[0]
    print(f"The avarage is {avg(xs)} , spread {width}")

def avg(xs):
    acc, i = 0.0, 0  # start
    while i != len(xs):
        acc, i = acc + xs[i], i + 1
    return acc / max(i, 1)
'''
HONEST = {
    "cy.py": 'def mean(v):\n    return sum(v) / len(v)\nprint("Average:", mean([1, 2]), max([1, 2]))\n',
    "di.py": 'import statistics\ndef report(v):\n    print("mean", statistics.mean(v), max(v) - min(v))\n',
    "ed.py": "def mean(v):\n    t = 0\n    for x in v:\n        t += x\n    return t / len(v)\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8", "surrogateescape"))
    return folder


def similar(*arguments):
    return CliRunner().invoke(app, ["similar", *map(str, arguments)], catch_exceptions=False).stdout


def scores(folder, *options):
    pairs = json.loads(similar(folder, "--format", "json", "--min-score", 0, *options))
    return {
        " ".join(pair[side].replace("\\", "/").rpartition("/")[2] for side in ("left", "right")): pair[
            "score"
        ]
        for pair in pairs
    }


@pytest.fixture
def course(tmp_path):
    return write(tmp_path / "class", {"al.py": ORIGINAL, "bo.py": DISGUISED, **HONEST})


def test_a_renamed_reordered_and_recommented_copy_stands_out(course):
    found = scores(course)
    first, second, *_ = found.values()
    assert next(iter(found)) == "al.py bo.py"
    assert first > 0.8 > 0.5 > second
    assert [pair["left"] for pair in json.loads(similar(course, "--format", "json"))] == [
        str(course / "al.py")
    ]


def test_a_formatter_and_new_messages_do_not_hide_a_copy(course):
    write(
        course,
        {"bo.py": ORIGINAL.replace(", ", ",").replace(" = ", "=").replace("The avarage is", "Moyenne")},
    )
    assert scores(course)["al.py bo.py"] > 0.9


@pytest.mark.parametrize(
    ("suffix", "template", "other"),
    [
        (
            "java",
            "class {0} {{ int {1}(int {2}) {{ while ({2} % 7 != 3) {2} >>= 1; return -{2}; }} }}",
            "class Z { int f(int n) { for (int i = 0; i < n; i++) n = n / 2; return n; } }",
        ),
        (
            "R",
            "{0} <- function({1}) {{\n  {2} <- rev(cumsum({1} %% 7))\n  {2}[-1] / nchar({1})\n}}\n",
            "f <- function(x) {\n  for (i in x) print(i + 1)\n}\n",
        ),
    ],
)
def test_names_do_not_count_in_any_language(tmp_path, suffix, template, other):
    texts = {"a": template.format("A", "b", "d"), "b": template.format("Pp", "q", "r"), "c": other}
    found = scores(write(tmp_path, {f"{name}.{suffix}": text for name, text in texts.items()}))
    assert found[f"a.{suffix} b.{suffix}"] > 0.85 > 0.5 > found[f"a.{suffix} c.{suffix}"]


def test_what_the_whole_class_has_is_weak_evidence(tmp_path):
    def score_when_shared_by(count):
        files = {
            f"s{n:02}.py": (MEAN if n < count else "") + f"x = y.m{n}({n}) @ z.k{n}\n" for n in range(12)
        }
        return scores(write(tmp_path / str(count), files))["s00.py s01.py"]

    assert score_when_shared_by(2) > 2 * score_when_shared_by(12)


def test_starter_code_counts_for_nothing_even_when_edited(tmp_path):
    edited = ORIGINAL.replace("max(seen, 1)", "max(seen, 2)")
    files = {"al.py": ORIGINAL + "del a[0]\n", "bo.py": edited + "assert b > 5\n", **HONEST}
    course, starter = write(tmp_path / "class", files), write(tmp_path / "given", {"s.py": ORIGINAL})
    assert scores(course)["al.py bo.py"] > 0.75
    assert scores(course, "--starter", starter)["al.py bo.py"] < 0.2
    assert "avarage" not in similar(course, "--starter", starter, "--min-score", 0)


def test_every_pair_is_listed_once_whatever_was_handed_in(course):
    write(
        course, {"empty.py": "", "broken.py": "def (:\n  '", "latin.py": "caf\udce9 = 1", "note.py": "# hi"}
    )
    found = scores(course)
    assert len(found) == 9 * 8 // 2
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert all(0 <= score <= 1 for score in found.values())
    assert found["al.py empty.py"] == found["latin.py note.py"] == 0


def test_a_class_without_any_code_scores_zero(tmp_path):
    assert scores(write(tmp_path, {"a.py": "#", "b.py": "#"})) == {"a.py b.py": 0}


def test_nearest_to_a_member_or_to_a_file_from_elsewhere(course, tmp_path):
    assert list(scores(course, "--to", course / "bo.py", "--top", 1)) == ["bo.py al.py"]
    write(tmp_path, {"last year.py": HONEST["ed.py"]})
    found = list(scores(course, "--to", tmp_path / "last year.py"))
    assert (found[0], len(found)) == ("last year.py ed.py", 5)
    with pytest.raises(UserError, match="cannot be compared"):
        similar(course, "--to", tmp_path / "absent.py")


def test_regions_follow_code_into_other_files_and_notebooks(tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in (REPORT, MEAN)]
    notebook = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4})
    write(
        tmp_path,
        {"al/a.py": MEAN, "al/b.py": "from a import mean\n" + REPORT, "bo.ipynb": notebook, **HONEST},
    )
    comparison = Comparison(read_class(tmp_path))
    regions = comparison.evidence(next(comparison.pairs(0))).regions
    assert [(region.left.label, region.right.label, region.holders) for region in regions] == [
        (f"{tmp_path / 'al' / 'a.py'}:1", f"{tmp_path / 'bo.ipynb'}:cell 2:1", 2),
        (f"{tmp_path / 'al' / 'b.py'}:2", f"{tmp_path / 'bo.ipynb'}:cell 1:1", 2),
    ]


def test_text_shows_both_sides_and_the_shared_misspelling(course):
    text = similar(course)
    assert 'Shared string, in 2 of 5 submissions: f"The avarage is' in text
    assert any(
        "while seen != len(values):" in line and "while i != len(xs):" in line for line in text.split("\n")
    )
    assert "A score is no proof" in text


def test_students_text_stays_text(course, tmp_path):
    pytest.importorskip("sklearn")
    shout = 'print("</pre><script>alert(1)</script> [bold]x\x1b[2J")\n'
    write(course, {"al.py": ORIGINAL + shout, "bo.py": ORIGINAL + shout})
    text = similar(course, "--html", tmp_path / "pairs.html")
    page = (tmp_path / "pairs.html").read_text("utf-8")
    assert "\x1b" not in text and "[bold]x" in text
    assert "<script" not in page and "&lt;script&gt;" in page
    assert 'id="pair-1-left-1" href="#pair-1-right-1"' in page


def test_one_submission_is_refused(tmp_path):
    with pytest.raises(UserError, match="only one submission"):
        similar(write(tmp_path, {"al.py": ORIGINAL}))


def test_it_needs_no_extra(course):
    script = "import sys; sys.modules.update(jinja2=None, sklearn=None, scipy=None, yaml=None, torch=None)\n"
    script += "from rastaserver.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", script, "similar", course], capture_output=True, text=True)
    assert (result.returncode, "1 pair scored" in result.stdout) == (0, True)


def test_where_honest_work_is_all_alike_only_what_stands_out_is_listed(tmp_path):
    code = 'for {0} in range(5):\n    print("Welcome to Python", {0} + 1, sep="-", end="!")\n'
    files = {f"{name}.py": code.format(name) + f"{name} = {ord(name)}\n" for name in "abcdefghij"}
    comparison = Comparison(read_class(write(tmp_path / "class", files)))
    scores = [pair.score for pair in comparison.pairs(0)]
    assert comparison.remarkable_score() == max(0.75, round((1 + sorted(scores)[22]) / 2, 2)) > max(scores)
