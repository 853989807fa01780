import re

import pytest

from rastaserver.feedback.checking import check
from rastaserver.feedback.conventions import speller
from rastaserver.feedback.naming import suggest_names
from rastaserver.languages.program import analyse
from rastaserver.settings import Settings
from rastaserver.text.document import Document
from rastaserver.text.source import Source

AVERAGE = "def average(values):\n    NAME = 0\n    for value in values:\n        NAME += value\n    return NAME / len(values)\n"
AREA = "def area(width, NAME):\n    return width * NAME\n"


def binding_of(language, code, name):
    program = analyse(Document(code, language))
    return program, next(binding for binding in program.bindings if binding.name == name)


def hints(model, code, **settings):
    findings = check(
        model, Source.script(code, "python"), Settings(wrong_variable=False, unusual_code=False, **settings)
    )
    return {code[finding.start : finding.end]: finding.replacements for finding in findings}


@pytest.mark.parametrize(
    ("language", "code", "name", "spelled"),
    [
        ("python", "unit_cost = 1\nv = 2", "v", "total_price"),
        ("python", "unitCost = 1\nv = 2", "v", "totalPrice"),
        ("python", "LIMIT = 1", "LIMIT", "TOTAL_PRICE"),
        ("python", "_v = 1\na_b = 2", "_v", "_total_price"),
        ("java", "class A { static final int v = 1; }", "v", "TOTAL_PRICE"),
        ("r", "unit.cost <- 1\nv <- 2", "v", "total.price"),
    ],
)
def test_names_are_spelled_as_the_file_spells_them(language, code, name, spelled):
    spell = speller(*binding_of(language, code, name))
    assert spell("totalPrice") == spell("total_price") == spelled


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("python", AVERAGE.replace("NAME", "v"), "total"),
        (
            "python",
            "def greet(first_name, v):\n    full_name = first_name + ' ' + v\n    print(full_name)\n",
            "last_name",
        ),
        (
            "java",
            "class P { void set(String firstName, String v) { fullName = firstName + v; } }",
            "lastName",
        ),
        ("r", "area <- function(width, v) {\n  width * v\n}\n", "height"),
    ],
)
def test_the_obvious_name_is_among_at_most_five(model, language, code, expected):
    names = suggest_names(model, *binding_of(language, code, "v"))
    assert expected in names and len(names) <= 5
    assert not names.keys() & {*re.findall(r"\w+", code), *(["sum"] * (language == "python"))}


@pytest.mark.real_model
def test_a_placeholder_gets_a_hint_and_a_good_name_does_not(model):
    assert hints(model, AREA.replace("NAME", "temp2"))["temp2"][0] == "height"
    assert hints(model, AREA.replace("NAME", "height")) == {}


@pytest.mark.real_model
def test_conventional_names_are_left_alone(model):
    code = "def move(df, n, x, y):\n    for i in range(n):\n        df.plot(x + i, y + i)\n    tmp = x\n    x = y\n    y = tmp\n    return x, y\n"
    assert hints(model, code) == {}


@pytest.mark.real_model
def test_a_file_gets_three_hints_at_most(model):
    code = "".join(AREA.replace("NAME", f"temp{n}").replace("area", f"area{n}") for n in range(5))
    assert len(hints(model, code, min_confidence=0)) == 3


@pytest.mark.real_model
def test_names_that_a_course_relies_on_are_kept(model, tmp_path):
    code = AREA.replace("NAME", "temp2")
    (tmp_path / "start.py").write_text("temp2 = None\n")
    assert (
        hints(model, code, keep_names=frozenset({"temp2"})) == hints(model, code, starter=str(tmp_path)) == {}
    )
