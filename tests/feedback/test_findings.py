import re
from pathlib import Path

import pytest

from model_training.sources import read_exercises
from rastaserver.feedback.checking import check, read_ahead
from rastaserver.feedback.stored import StoredFindings
from rastaserver.feedback.unusual_code import kept_apart
from rastaserver.model.model import Model
from rastaserver.model.store import fetch_bundle
from rastaserver.settings import Settings
from rastaserver.sources import read_source, source_of
from rastaserver.text.source import Source

pytestmark = pytest.mark.real_model

SLIPS = Settings(unclear_name=False)
EXAMPLES = Path(__file__).parents[2] / "examples"
MARK = re.compile(r"«(.*?)→(.*?)»")


def check_findings(model, language, marked, code, settings=SLIPS):
    """`«wrong→right»` marks each finding and its first replacement. With those applied, nothing is found."""
    text = MARK.sub(r"\1", marked)
    findings = check(model, Source.script(text, language), settings)
    for finding in reversed(findings):
        assert finding.rule.code == code and 0 < finding.confidence < 1
        text = f"{text[: finding.start]}«{text[finding.start : finding.end]}→{finding.replacements[0]}»{text[finding.end :]}"
    assert text == marked
    assert check(model, Source.script(MARK.sub(r"\2", marked), language), settings) == []


WRONG_VARIABLES = [
    ("python", "h, w = map(int, input().split())\ngrid = [input() for _ in range(h)]\nfor i in range(h):\n    for j in range(w):\n        print(grid[i][«i→j»])\n"),
    ("python", "def average(scores):\n    total = 0\n    for score in scores:\n        total += «scores→score»\n    return total / len(scores)\n"),
    ("java", "class A {\n  static void fill(int[][] a, int n, int m) {\n    for (int i = 0; i < n; i++) {\n      for (int j = 0; j < m; «i→j»++) {\n        a[i][j] = i * j;\n      }\n    }\n  }\n}\n"),
    ("r", "heights <- c(1.6, 1.8)\nweights <- c(60, 80)\nmean_height <- mean(heights)\nmean_weight <- mean(«heights→weights»)\ncat(mean_height, mean_weight)\n"),
]  # fmt: skip


@pytest.mark.parametrize(("language", "marked"), WRONG_VARIABLES)
def test_wrong_variables(model, language, marked):
    check_findings(model, language, marked, "wrong-variable")


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("python", "def total(values):\n    result = 0\n    i = 0\n    while i «>→<» len(values):\n        result += values[i]\n        i += 1\n    return result\n"),
        ("java", "class A {\n  static int sum(int[] a) {\n    int s = 0;\n    for (int i = 0; i < a.length; i«--→++») s += a[i];\n    return s;\n  }\n}\n"),
    ],
)  # fmt: skip
def test_unusual_code(model, language, marked):
    check_findings(model, language, marked, "unusual-code")


def test_comments_strings_new_names_and_columns_are_never_findings(model):
    weakest = Settings(unclear_name=False, min_confidence=0)
    text = '# zq xv kk\ndef zqxv(qq):\n    print("kx zzq [MASK] vv")\nzqxv("vq")\n'
    assert {text[f.start : f.end] for f in check(model, Source.script(text, "python"), weakest)} <= {"print"}
    text = "a <- 1\nb <- 2\nd <- read.csv(file) %>% filter(a > a) %>% mutate(b = a)\n"
    assert all(f.rule.code != "wrong-variable" for f in check(model, Source.script(text, "r"), weakest))


def test_masking_alone_finds_the_examples_slips_too():
    plain = Model(fetch_bundle(plain=True))
    assert not plain.can("detection")
    for name, fix in (("grades.py", "score"), ("Table.java", "j"), ("distance.R", "dy")):
        findings = check(plain, read_source(EXAMPLES / name), Settings(unclear_name=False, min_confidence=0))
        best = max((f for f in findings if f.rule.code == "wrong-variable"), key=lambda f: f.confidence)
        assert best.replacements[0] == fix


def test_an_edit_runs_the_model_on_one_window(model, passes):
    text = "\n".join(read_exercises("python")[40:52]) + "print(7)\n"
    check(model, Source.script(text, "python"), SLIPS)
    assert passes.count("states") > 5
    passes.clear()
    check(model, Source.script("# a comment\n" + text.replace("print(7)", "print(8)"), "python"), SLIPS)
    assert passes.count("states") == 1


@pytest.mark.parametrize(("language", "marked"), WRONG_VARIABLES)
def test_an_unfinished_line_alone_brings_no_warning(model, language, marked):
    text = MARK.sub(r"\2", marked)
    for end in [match.end() for match in re.finditer(r"\w+|\S", text)][-24:]:
        findings = check(
            model, Source.script(text[:end], language), Settings(unclear_name=False, unusual_code=False)
        )
        assert findings == [], text[:end]


def test_a_suggested_operator_does_not_merge_with_its_neighbour():
    assert kept_apart("if (x>-1) y", 5, 6, "<") == "< "
    assert kept_apart("if (x>1) y", 5, 6, "<") == "<"


def test_reading_ahead_makes_one_call_for_many_files(model, passes, monkeypatch):
    monkeypatch.setattr(Model, "gains_from_batches", True)
    sources = [Source.script(code, "r") for code in read_exercises("r")[:4]]
    read_ahead(model, (source.documents[0] for source in sources))
    for source in sources:
        check(model, source, SLIPS)
    assert passes.count("states") == 1


def test_stored_findings_serve_only_the_same_text_and_settings(model, tmp_path, monkeypatch):
    monkeypatch.setenv("RASTASERVER_HOME", str(tmp_path))
    source, stored = read_source(EXAMPLES / "Table.java"), StoredFindings(model.runtime.bundle)
    findings = stored.get(source, SLIPS, lambda: check(model, source, SLIPS))
    assert findings and stored.get(source, SLIPS, list) == findings
    [path] = (tmp_path / "findings").iterdir()
    assert stored.get(source, Settings(), list) == []
    assert stored.get(Source.script(source.text + " ", "java"), SLIPS, list) == []
    path.write_bytes(path.read_bytes()[:-5])
    assert stored.get(source, SLIPS, list) == []


@pytest.mark.parametrize(
    ("use", "is_unused"), [("", True), ("It is `r b`.", False), ("```{r}\nglue('{b}')\n```", False)]
)
def test_a_variable_that_only_text_uses_is_not_called_unused(model, use, is_unused):
    source = source_of(f"```{{r}}\na <- 1\nb <- 2\nprint(a + a)\n```\n\n{use}\n", "rmd")
    findings = check(model, source, Settings(unclear_name=False, unusual_code=False, min_confidence=0))
    assert findings and ("Nothing in this file uses" in findings[0].message) == is_unused
