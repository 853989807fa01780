import io
import json
import zipfile

import pytest

from model_export.errors import UserError
from rastaserver.classroom import entries
from rastaserver.classroom.starter import starter_tokens
from rastaserver.classroom.submissions import read_class
from rastaserver.languages.program import analyse
from rastaserver.text.document import Document
from tests.classroom.coursework import write_files


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    def read(files):
        if request.param == "zip":
            return read_class(write_files(tmp_path, {"class.zip": zipped(files)}) / "class.zip")
        return read_class(write_files(tmp_path / "class", files))

    return read


def texts(course):
    return {each.student: [file.source.text.strip() for file in each.files] for each in course.submissions}


def test_a_file_a_folder_or_a_zip_for_each_student(read):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "d"}]})
    course = read(
        {
            "ann.py": "a",
            "zoë/src/Main.java": "b",
            "zoë/env/pyvenv.cfg": "",
            "zoë/env/lib/six.py": "library",
            "zoë/.ipynb_checkpoints/old.py": "old",
            "cat.zip": zipped({"work/inner.zip": zipped({"c.R": "c"}), "__MACOSX/._c.R": "\0"}),
            "dan.ipynb": notebook,
            "grades.csv": "",
        }
    )
    assert texts(course) == {"ann": ["a"], "cat": ["c"], "dan": ["d"], "zoë": ["b"]}
    assert course.submissions[1].files[0].path.endswith("cat.zip/work/inner.zip/c.R")
    assert course.notes == []


def test_canvas_takes_the_latest_of_each_file(read):
    course = read(
        {
            "smithann_101_9001_hw.py": "old",
            "smithann_LATE_101_10002_hw-1.py": "new",
            "smithann_101_9002_helper.py": "helper",
            "leebo_102_9003_hw.py": "one",
            "leebo_103_9004_hw.py": "another",
        }
    )
    assert texts(course) == {
        "leebo (102)": ["one"],
        "leebo (103)": ["another"],
        "smithann": ["helper", "new"],
    }
    assert "smithann: resubmitted; left out the earlier smithann_101_9001_hw.py" in course.notes
    assert "smithann: submitted late" in course.notes
    assert sum("have this name" in note for note in course.notes) == 2


def test_numbered_files_are_not_taken_for_one_canvas_student(read):
    assert len(read({"hw_2030_001_ann.py": "a", "hw_2030_002_bo.py": "b"}).submissions) == 2


def test_a_folder_that_is_an_environment_is_still_a_student(read):
    assert list(texts(read({"ann.py": "a", "bo/pyvenv.cfg": ""}))) == ["ann", "bo"]


def test_moodle_in_folders_or_flat(read):
    course = read(
        {
            "Ann Smith_11_assignsubmission_file_/hw.py": "a",
            "Bo Lee_12_assignsubmission_file_hw.py": "b",
            "Bo Lee_12_assignsubmission_file_more.py": "c",
            "Cy Wu_13_assignsubmission_file/hw.pdf": "",
        }
    )
    assert texts(course) == {"Ann Smith": ["a"], "Bo Lee": ["b", "c"], "Cy Wu": []}
    assert course.notes == ["Cy Wu: no code was found, only hw.pdf"]


def test_gradescope_names_come_from_its_metadata(read):
    metadata = (
        "submission_7:\n  :submitters:\n  - :name: Ann Smith\n    :sid: '0042'\n  - :name: Bo Lee\n"
        "    :email: bo@example.org\n  :created_at: !ruby/object:Time {}\n"
    )
    files = {"submission_metadata.yml": metadata, "submission_7/hw.py": "a", "submission_8/hw.py": "b"}
    course = read({f"assignment_1_export/{name}": text for name, text in files.items()})
    assert texts(course) == {"Ann Smith and Bo Lee": ["a"], "submission_8": ["b"]}
    assert course.submissions[0].id == "0042+bo@example.org"


def test_blackboard_takes_the_last_attempt(read):
    course = read(
        {
            "HW_1_a_smith_attempt_2030-01-01-10-00-00_first.py": "old",
            "HW_1_a_smith_attempt_2030-01-02-10-00-00_second.py": "new",
            "HW_1_a_smith_attempt_2030-01-02-10-00-00.txt": "Name: Ann Smith (a_smith)\nAssignment: HW_1",
        }
    )
    assert texts(course) == {"Ann Smith": ["new"]}
    assert course.submissions[0].id == "a_smith"
    assert "resubmitted" in course.notes[0]


def test_what_may_be_a_resubmission_is_pointed_out_and_kept(read):
    course = read({"ann.py": "a", "ann (1).py": "b", "bo.py": "c", "bo.R": "d"})
    assert list(texts(course)) == ["ann", "ann (1)", "bo (bo.py)", "bo (bo.R)"]
    assert all("may be a resubmission" in each.notes[0] for each in course.submissions)


def test_a_bad_file_stops_no_other(read):
    course = read({"a.py": "a", "b.py": " \n", "c.py": b"\0", "d.ipynb": "{", "e.zip": "not a zip"})
    assert texts(course) == {"a": ["a"], "b": [], "c": [], "d": [], "e": []}
    for each, reason in zip(
        course.submissions[1:], ("empty", "not text", "notebook", "damaged"), strict=True
    ):
        assert reason in each.notes[0]


def test_an_archive_writes_nothing_and_its_paths_stay_inside_it(tmp_path):
    archive = write_files(
        tmp_path / "in", {"c.zip": zipped({"../../up.py": "a", "/root.py": "b", "..\\w.py": "c"})}
    )
    course = read_class(archive / "c.zip")
    assert [each.path for each in course.submissions] == [
        str(archive / "c.zip" / n) for n in ("root.py", "up.py", "w.py")
    ]
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "c.zip"]


def test_archives_cannot_expand_without_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_ARCHIVE_BYTES", 3_000_000)
    deep = zipped({"a.py": "a"})
    for _ in range(entries.MAX_DEPTH):
        deep = zipped({"deeper.zip": deep})
    files = {
        "big.zip": zipped({"a.py": " " * 2_500_000}),
        "bzip.zip": zipped({"a.py": "a"}, zipfile.ZIP_BZIP2),
        "deep.zip": deep,
        "fine.py": "a",
        "many.zip": zipped({f"{n}.py": "a" * 1_000_000 for n in range(4)}),
    }
    reasons = {each.student: each.notes[:1] for each in read_class(write_files(tmp_path, files)).submissions}
    for student, reason in {
        "big": "too large",
        "bzip": "unusual",
        "deep": "within",
        "many": "unpacks",
    }.items():
        assert reason in reasons[student][0]
    monkeypatch.setattr(entries, "MAX_CLASS_BYTES", 1_000_000)
    with pytest.raises(UserError, match="Split it"):
        read_class(tmp_path)


def test_a_link_does_not_bring_in_anothers_work(tmp_path):
    write_files(tmp_path, {"ann/hw.py": "a", "bo/notes.txt": ""})
    (tmp_path / "bo/hw.py").symlink_to(tmp_path / "ann/hw.py")
    assert texts(read_class(tmp_path)) == {"ann": ["a"], "bo": []}


def test_starter_code_among_the_submissions_is_no_student(tmp_path):
    course = read_class(write_files(tmp_path, {"ann.py": "a", "given/hw.py": "g"}), tmp_path / "given")
    assert (texts(course), [source.text for source in course.starter]) == ({"ann": ["a"]}, ["g"])


@pytest.mark.parametrize(
    ("name", "message"), [("missing", "does not exist"), ("a.pdf", "zip"), (".", "no code")]
)
def test_errors_say_what_is_wrong(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        read_class(write_files(tmp_path, {"a.pdf": "text"}) / name)


STARTER = """\
def load(path):
    with open(path) as file:
        return [float(line) for line in file if line.strip()]

def mean(values):
    pass

print("The mean is", mean(load("data.txt")))
"""


@pytest.mark.parametrize(
    ("edit", "own"),
    [
        (lambda text: text, ""),
        (lambda text: text.replace("pass", "return sum(values)"), "return sum ( values )"),
        (lambda text: text.replace("data.txt", "mine.txt"), "mine.txt"),
        (lambda text: text.replace("path", "p").replace("line", "row").replace("file", "f"), ""),
        (lambda text: "\n\n".join(reversed(text.split("\n\n"))), ""),
    ],
)
def test_starter_code_is_recognised_when_edited_renamed_or_moved(edit, own):
    program = analyse(Document(edit(STARTER), "python"))
    provided = starter_tokens(program, [analyse(Document(STARTER, "python"))])
    assert " ".join(t.text for i, t in enumerate(program.tokens) if i not in provided) == own
