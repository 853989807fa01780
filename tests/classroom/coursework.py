"""A small class with three approaches to one exercise, and ways to run the commands on it."""

import csv
import json

import msgspec
from typer.testing import CliRunner

from rastaserver.classroom.comments.file import FORMAT, VERSION, Comment, Example, stored_code
from rastaserver.classroom.submissions import read_class
from rastaserver.cli.main import app

LOOP = """\
def largest(numbers):
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best
"""
SORT = """\
def largest(numbers):
    ordered = sorted(list(numbers))
    ordered.reverse()
    return ordered.pop(0)
"""
RECURSION = """\
def largest(numbers):
    if len(numbers) == 1:
        return numbers[0]
    return max(numbers[0], largest(numbers[1:]))
"""
CLASS = {
    "Ada Byron.py": LOOP,
    "Bo Chen.py": LOOP.replace("best", "top").replace("number ", "x ").replace("number\n", "x\n"),
    "Cy Diaz.py": LOOP.replace("    return best", "    print(best)\n    return best"),
    "Di Evans.py": SORT,
    "Ed Fox.py": SORT.replace("list(numbers)", "tuple(numbers)"),
    "Flo Gray.py": RECURSION,
    "Gus Hill.py": RECURSION.replace("== 1", "< 2"),
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def review(folder, bundle, *options, out=None):
    out = out or folder.with_name(f"{folder.name}-review")
    run("review", folder, "--model", bundle.path, "--out", out, *options)
    return json.loads((out / "review.json").read_text("utf-8"))


def comment_on(folder, student, text, closeness=0.6, starter=None, **fields):
    course = read_class(folder, starter)
    submission = next(each for each in course.submissions if each.student == student)
    code = tuple(each for file in submission.files for each in stored_code(file.name, file.source))
    return Comment(
        **{"id": f"c{sum(text.encode())}", **fields},
        text=text,
        closeness=closeness,
        example=Example(submission.digest, student, code, submission.id),
        starter=tuple(each for source in course.starter for each in stored_code("", source)),
    )


def write_feedback(path, *comments):
    path.write_bytes(msgspec.json.encode({"format": FORMAT, "version": VERSION, "comments": comments}))
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
