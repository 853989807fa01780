import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from model_export.errors import UserError
from rastaserver.classroom.closeness import closeness, fingerprint_of
from rastaserver.classroom.comments.hints import find_hints
from rastaserver.classroom.plain_text import csv_text, markdown_comment
from rastaserver.classroom.structure import Work
from rastaserver.languages.program import analyse
from rastaserver.text.document import Document
from tests.classroom.coursework import (
    CLASS,
    LOOP,
    RECURSION,
    SORT,
    comment_on,
    read_csv,
    run,
    write_feedback,
    write_files,
)


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "class", CLASS)


def give(folder, *comments, options=()):
    """Each student's feedback, by their initial."""
    file = write_feedback(folder.with_name("feedback.json"), *comments)
    run("feedback", file, folder, "--out", folder.with_name("out"), *options)
    rows = read_csv(folder.with_name("out") / "gradebook.csv")
    return {row["student"][0]: row["feedback"] for row in rows if row["feedback"]}


def looks(folder):
    return {row["student"]: row["reason"] for row in read_csv(folder.with_name("out") / "needs-a-look.csv")}


def handout(folder, student):
    return (folder.with_name("out") / "students" / f"{student}.md").read_text("utf-8")


def fingerprint(text):
    return fingerprint_of([Work(analyse(Document(text, "python")), set())])


def test_a_comment_reaches_only_close_submissions(folder):
    assert give(folder, comment_on(folder, "Ada Byron", "Try `max`.")) == dict.fromkeys("ABC", "Try `max`.")
    assert list(looks(folder)) == ["Di Evans", "Ed Fox", "Flo Gray", "Gus Hill"]
    assert "## On solutions like yours\n\nTry `max`." in handout(folder, "Cy Diaz")
    assert "no comments" in handout(folder, "Di Evans")


def test_closeness_one_tells_a_wrong_variable_from_a_renamed_one(folder):
    write_files(folder, {"Hal.py": LOOP.replace("return best", "return number")})
    assert list(give(folder, comment_on(folder, "Ada Byron", "Right.", 1))) == ["A", "B"]


def test_fingerprints_of_this_version_of_the_formats_do_not_change():
    pinned = fingerprint(LOOP)
    assert (pinned.shape, pinned.sketch[:8].hex()) == ("9fd115073bb965164dd7b261", "506d8fcee2870e45")
    assert closeness(pinned, fingerprint(SORT)) < 0.2


def test_a_personal_comment_stays_with_its_student(folder):
    comment = comment_on(folder, "Ada Byron", "See me.", None)
    write_files(folder, {"Twin.py": LOOP})
    assert give(folder, comment) == {"A": "See me."}
    write_files(folder, {"Ada Byron.py": SORT})
    assert give(folder, comment) == {}
    assert "Twin" in looks(folder)


def test_a_resubmission_is_pointed_out(folder):
    comments = (
        comment_on(folder, "Ada Byron", "See me.", None),
        comment_on(folder, "Di Evans", "No need to sort."),
    )
    write_files(folder, {"Ada Byron.py": SORT})
    assert give(folder, *comments)["A"] == "No need to sort."
    assert "another version" in looks(folder)["Ada Byron"]


def test_comments_follow_content_when_files_are_renamed(folder):
    comment = comment_on(folder, "Di Evans", "See me.", None)
    (folder / "Di Evans.py").rename(folder / "Zed.py")
    assert give(folder, comment) == {"Z": "See me."}
    assert "under another name" in looks(folder)["Zed"]


def test_late_work_and_new_comments_take_nothing_from_anyone(folder):
    first = comment_on(folder, "Ada Byron", "Try `max`.")
    before = give(folder, first)
    write_files(folder, {"Late.py": LOOP.replace(">", ">=")})
    after = give(folder, first, comment_on(folder, "Cy Diaz", "Do not print.", 1))
    assert after == before | {"L": "Try `max`.", "C": "Do not print.\n\nTry `max`."}


def test_next_term_needs_only_the_feedback_file(folder, tmp_path):
    given = "".join(f"print('step {n}', len(str({n})) * {n})\n" for n in range(9))
    write_files(folder, {"Ada Byron.py": given + LOOP})
    comment = comment_on(
        folder, "Ada Byron", "Try `max`.", starter=write_files(tmp_path / "s", {"s.py": given})
    )
    shutil.rmtree(folder)
    write_files(
        folder, {"New.py": given + LOOP.replace("best", "m"), "Other.py": given + SORT, "Plain.py": given}
    )
    assert give(folder, comment) == {"N": "Try `max`."}


def test_a_rerun_keeps_what_the_instructor_edited(folder, tmp_path):
    give(folder, comment_on(folder, "Ada Byron", "First."))
    for name in ("students/Ada Byron.md", "gradebook.csv"):
        (tmp_path / "out" / name).write_text("edited")
    give(folder, comment_on(folder, "Ada Byron", "Second."))
    assert handout(folder, "Ada Byron") == (tmp_path / "out/gradebook.csv").read_text() == "edited"
    assert "Second." in (tmp_path / "out/students/Ada Byron.md.new").read_text()
    assert "Second." in handout(folder, "Bo Chen")


def test_files_are_merged_and_the_later_version_of_a_comment_counts(folder, tmp_path):
    new = write_feedback(
        tmp_path / "a.json", comment_on(folder, "Di Evans", "New.", id="x", edited="2030-02")
    )
    old = comment_on(folder, "Di Evans", "Old.", id="x", edited="2030-01")
    other = write_feedback(tmp_path / "b.json", old, comment_on(folder, "Di Evans", "Other."))
    run("feedback", new, other, folder, "--out", tmp_path / "out")
    assert handout(folder, "Di Evans").endswith("New.\n\nOther.\n")


def test_nobody_sees_anothers_name_or_code_unless_asked(folder):
    text = "Good, Ada. Unlike Flo Gray's, `if number > best:` is clear. Gray areas remain."
    comment = comment_on(folder, "Ada Byron", text)
    given = give(folder, comment)
    assert given["A"] == text.replace("Flo Gray", "(name withheld)")
    assert (
        given["B"]
        == "Good, (name withheld). Unlike (name withheld)'s, `(code withheld)` is clear. Gray areas remain."
    )
    assert not any(word in handout(folder, "Bo Chen") for word in ("Ada", "Byron", "best"))
    give(folder, comment, options=["--share-code"])
    assert "best = numbers[0]" in handout(folder, "Bo Chen")
    assert "Ada" not in handout(folder, "Bo Chen")


def test_names_that_canvas_joined_are_withheld(tmp_path):
    folder = write_files(
        tmp_path / "class", {"byronada_10101_9000_a.py": LOOP, "chenbo_10202_9001_a.py": LOOP}
    )
    given = give(folder, comment_on(folder, "byronada", "Ada (10101) did well."))
    assert given == {"b": "Ada (10101) did well.", "c": "(name withheld) ((name withheld)) did well."}


def test_awkward_names_get_files_of_their_own(tmp_path):
    names = ("a:b", "a?b", "con", "<b>x", "é" * 120)
    folder = write_files(tmp_path / "class", {f"{name}.py": LOOP for name in names})
    give(folder, comment_on(folder, "con", "=SUM(A1)"))
    rows = read_csv(tmp_path / "out/gradebook.csv")
    assert len(list((tmp_path / "out/students").iterdir())) == len(names)
    assert {row["feedback"] for row in rows} == {"'=SUM(A1)"}
    assert "<b>" not in MarkdownIt().render((tmp_path / "out" / rows[0]["file"]).read_text("utf-8"))


def test_no_cell_starts_a_formula():
    assert csv_text([["@a", " -1", "a;=b", "a-b", -1]]) == "\ufeff'@a,' -1,a;'=b,a-b,-1\r\n"


MARKUP = [
    "`",
    "```",
    "\n",
    "\n\n",
    "    ",
    "<b>",
    "[a](b)",
    "![a](b)",
    "\\",
    "a",
    "1. ",
    "> ",
    "~~~",
    "|",
    "# ",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(MARKUP)).map("".join))
def test_a_comment_stays_text_in_markdown(text):
    html = MarkdownIt().render(markdown_comment(text) + "\n\nafter")
    assert not any(tag in html for tag in ("<b>", "<a ", "<img", "<h1>"))
    assert html.endswith("<p>after</p>\n")


def test_hints_hold_no_code_or_names_and_show_on_similar_code(folder, tmp_path):
    comments = (
        comment_on(folder, "Ada Byron", "Ada, try `max`."),
        comment_on(folder, "Di Evans", "See me.", None),
    )
    give(folder, *comments, options=["--hints", path := tmp_path / "hints.json"])
    assert not any(word in path.read_text() for word in ("Ada", "Byron", "best", "numbers", "See me"))

    def hints(text):
        return [hint.message for hint in find_hints(path, analyse(Document(text, "python")))]

    assert hints(CLASS["Bo Chen.py"]) == ["On a solution like yours: (name withheld), try `max`."]
    assert hints(SORT) == hints("") == hints("# rastaserver: ignore[course-feedback]\n" + LOOP) == []


def test_the_quiz_is_anonymous(folder, tmp_path):
    signed = "# by Flo\nimport flo_gray\nflosList = ['Flo was here', 20304050]\n" + RECURSION
    write_files(folder, {"Flo Gray.py": signed})
    comments = [
        comment_on(folder, "Ada Byron", "Try <max>."),
        comment_on(folder, "Bo Chen", "Fits two."),
        comment_on(folder, "Flo Gray", "Flo, `flosList` is unused."),
        comment_on(folder, "Di Evans", "See me.", None),
    ]
    give(folder, *comments, options=["--quiz", tmp_path / "quiz.html"])
    page = (tmp_path / "quiz.html").read_text("utf-8")
    assert not any(word in page for word in ("Flo", "flo_", "flos", "20304050", "Ada", "See me", "Fits two"))
    assert "Try &lt;max&gt;." in page and "def largest(numbers):" in page


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content.update(version=2), "has version 2"),
        (lambda content: content.update(format="other"), "Name a rastaserver-feedback file"),
        (lambda content: content["comments"][0].update(closeness=7), "closeness"),
        (lambda content: content["comments"][0]["example"]["code"][0].update(language="cobol"), "language"),
        (lambda content: content["comments"].extend(content["comments"]), "two comments"),
    ],
)
def test_a_bad_feedback_file_is_explained(folder, tmp_path, change, message):
    path = write_feedback(tmp_path / "feedback.json", comment_on(folder, "Ada Byron", "Text."))
    change(content := json.loads(path.read_text()))
    path.write_text(json.dumps(content))
    with pytest.raises(UserError, match=message):
        run("feedback", path, folder, "--out", tmp_path / "out")


def test_the_feedback_file_is_never_overwritten(folder):
    with pytest.raises(UserError, match="would be overwritten"):
        give(folder, options=["--hints", folder.with_name("feedback.json")])


def test_a_name_from_a_macs_file_system_is_withheld(tmp_path):
    folder = write_files(tmp_path / "class", {"Zoe\u0308.py": LOOP, "Bo.py": LOOP})
    assert (
        give(folder, comment_on(folder, "Zo\xeb", "Well done, Zo\xeb."))["B"] == "Well done, (name withheld)."
    )
