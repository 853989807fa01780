import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.real_model, pytest.mark.usefixtures("real_bundle")]

EXAMPLES = Path(__file__).parents[2] / "examples"
GRADES = (EXAMPLES / "grades.py").read_text()


def run(*arguments, cwd=EXAMPLES):
    command = [sys.executable, "-m", "rastaserver", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, encoding="utf-8")


def test_the_readmes_command_shows_a_fix_in_each_language():
    result = run("check", "examples", cwd=EXAMPLES.parent)
    assert (result.returncode, result.stderr) == (1, "")
    for fixed in ("highest = score", "for (int j = 0; j < columns; j++) {", "sqrt(dx^2 + dy^2)"):
        assert f"= perhaps: {fixed}\n" in result.stdout
    assert "  8 |             highest = lowest\n    |                       ^^^^^^\n" in result.stdout


def test_json_counts_code_points_from_one_in_any_encoding(tmp_path):
    text = (EXAMPLES / "Table.java").read_text().replace("columns; i++", "columns; /* é */ i++")
    (tmp_path / "a é.java").write_bytes(text.encode())
    (tmp_path / "b.JAVA").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "c.java").write_bytes(text.encode("cp1252"))
    cells = [
        {"cell_type": "markdown", "source": "Hi"},
        {"cell_type": "code", "source": text.splitlines(True)},
    ]
    notebook = {"cells": cells, "metadata": {"kernelspec": {"language": "java"}}}
    (tmp_path / "d.ipynb").write_text(json.dumps(notebook))
    records = json.loads(run("check", ".", "--format", "json", cwd=tmp_path).stdout)
    assert [record.pop("path") for record in records] == ["a é.java", "b.JAVA", "c.java", "d.ipynb"]
    assert records[3].pop("cell") == 2 and all(record == records[0] for record in records)
    assert 0 < records[0].pop("confidence") < 1 and records[0].pop("replacements")[0] == "j"
    assert records[0] == {
        **{"line": 5, "column": 50, "end_line": 5, "end_column": 51},
        **{"code": "wrong-variable", "severity": "warning"},
        "message": "Did you mean `j` here, instead of `i`?",
    }


def test_sarif(tmp_path):
    shutil.copy(EXAMPLES / "grades.py", tmp_path / "my file.py")
    [sarif_run] = json.loads(run("check", "my file.py", "--format", "sarif", cwd=tmp_path).stdout)["runs"]
    assert all(
        0 < len(rule["fullDescription"]["text"]) <= 1024 for rule in sarif_run["tool"]["driver"]["rules"]
    )
    [result] = sarif_run["results"]
    assert (result["ruleId"], result["level"]) == ("wrong-variable", "warning")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20file.py"},
        "region": {"startLine": 8, "startColumn": 23, "endLine": 8, "endColumn": 29},
    }


def test_each_bad_file_gets_one_line_and_the_rest_are_checked(tmp_path):
    bad = {
        "binary.py": (b"\0\1", "not text"),
        "notes.txt": (b"hello", "not supported"),
        "huge.py": (b"x = 1\n" * 400_000, "too large"),
        "latin.py": (b"caf\xe9 = 1\n", "line 1 is not valid UTF-8"),
        "deep.py": (b"x = " + b"(" * 3000 + b"1" + b")" * 3000, "nested"),
        "broken.ipynb": (b"{", "not a Jupyter notebook"),
    }
    for name, (data, _) in bad.items():
        (tmp_path / name).write_bytes(data)
    result = run("check", *bad, "missing.py", EXAMPLES / "grades.py", cwd=tmp_path)
    lines = dict(line.split(": not checked: ") for line in result.stderr.splitlines())
    assert result.returncode == 2 and "highest = score" in result.stdout
    assert lines.keys() == {*bad, "missing.py"} and all(
        cause in lines[name] for name, (_, cause) in bad.items()
    )


def test_skipped_lines_and_unread_files_qualify_the_summary(tmp_path):
    (tmp_path / "a.py").write_text("a = 1\nprint(a +)\nb = 2\nprint(b,, a)\nprint(* / b)\n")
    (tmp_path / "b.R").write_text('title <- "表"\nprint(title)\n', "shift_jis")
    skipped = "a.py: skipped because of syntax errors: line 2, lines 4-5\n"
    result = run("check", ".", cwd=tmp_path)
    summary = "No findings in 1 file, but 3 lines with syntax errors and 1 other file could not be checked.\n"
    assert result.stdout == skipped + summary and "--encoding" in result.stderr
    result = run("check", ".", "--format", "json", "--encoding", "shift_jis", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "[]\n", skipped)


def test_a_clean_folder_exits_with_zero_and_what_git_ignores_is_left_out(tmp_path):
    (tmp_path / "good.py").write_text(GRADES.replace("highest = lowest", "highest = score"))
    (tmp_path / "empty.R").touch()
    (tmp_path / ".gitignore").write_text("build/\n")
    for folder in ("build", ".hidden", "env"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "bad.py").write_text(GRADES)
    (tmp_path / "env" / "pyvenv.cfg").touch()
    result = run("check", tmp_path)
    assert (result.returncode, result.stdout) == (0, "No findings in 2 files.\n")
    assert json.loads(run("check", tmp_path, "--format", "json", "--min-confidence", "0").stdout)


def test_the_heatmap_page_keeps_code_as_text(tmp_path):
    (tmp_path / "a.py").write_text(GRADES + "print('<script>[bold]\x1b[31m')\n")
    page = run("check", "a.py", "--heatmap", "--format", "html", cwd=tmp_path).stdout
    assert "&lt;script&gt;[bold]" in page and "<script>" not in page and "\x1b" not in page
    assert "background-color: #ff" in page


def test_names_and_complete():
    assert run("complete", "grades.py:5:14").stdout.split()[0] == "score"
    names = json.loads(run("names", "Table.java:3:13", "--format", "json").stdout)
    assert len(names) == 5 and names == sorted(names, key=lambda each: -each["confidence"])
    for place, cause in (
        ("grades.py", "FILE:LINE:COL"),
        ("grades.py:99:1", "no such place"),
        ("grades.py:1:1", "no variable"),
    ):
        result = run("names", place)
        assert result.returncode == 2 and cause in result.stderr
