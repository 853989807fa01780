"""Files as people save them give what a clean one gives, or an error that names the cause."""

import json

import pytest

from model_export.errors import UserError
from rastaserver.classroom.comments.file import read_comments
from rastaserver.classroom.submissions import read_class
from rastaserver.languages.program import analyse
from rastaserver.settings import load_settings
from rastaserver.sources import decode_source, read_source
from tests.classroom.coursework import LOOP, comment_on, write_feedback, write_files

PYTHON = "# café\ndef f(a):\n    print('é', a)\n"
R = "# café\nf <- function(a) {\n    cat('é', a)\n}\n"
SOURCES = {
    "a.py": PYTHON,
    "A.JAVA": '// café\nclass A {\n    String f(int a) { return "é" + a; }\n}\n',
    "a.R": R,
    "a.RMD": f"Thé\n\n```{{r}}\n{R}```\n",
    "a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": PYTHON}]}, indent=1, ensure_ascii=False),
}
SAVINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16, as from Windows PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


def reading(data, name, *encoding):
    """What the model would be shown, and where."""
    source = decode_source(data, name, *encoding)
    return [(t.gap + t.text, source.coordinates(t.start, t.end)) for t in analyse(source.documents[0]).tokens]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SOURCES)
def test_sources(name, saving):
    assert reading(SAVINGS[saving](SOURCES[name]), name) == reading(SOURCES[name].encode(), name) != []


def test_no_break_spaces_are_spaces():
    assert reading(PYTHON.replace(" ", "\xa0").encode(), "a.py") == reading(PYTHON.encode(), "a.py")


@pytest.mark.parametrize(
    ("encoding", "code"), [("latin-1", "größe = 1\nprint(größe)\n"), ("shift_jis", "数 = '表'\nprint(数)\n")]
)
def test_a_python_coding_line_is_honoured(encoding, code):
    clean = reading(f"#\n#\n{code}".encode(), "a.py")
    declared = f"#!/usr/bin/env python {code[:3]}\n# -*- coding: {encoding} -*-\n{code}"
    assert reading(declared.encode(encoding), "a.py") == clean
    assert reading(declared.encode("utf-8-sig"), "a.py") == clean


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"# coding: klingon\n", "`coding` line"),
        (b"# coding: rot13\n", "`coding` line"),
        (b"# coding: utf-16\nx = 1\n", "`coding` line"),
        (PYTHON.encode("utf-16-le"), "UTF-16 without a byte-order mark.*--encoding"),
        (PYTHON.encode("utf-16")[:-1], "not valid UTF-16"),
        ("x = 1\ngröße = 2\n".encode("cp1252"), "line 2 is not valid UTF-8"),
        (b"x = " + b"[" * 50_000, "nested more than 1,000"),
        (b"x = 1" + b" + 1" * 1_100, "nested more than 1,000"),
        (b"x = '" + b"a" * 1_000_000 + b"'", "a line is too long"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(UserError, match=cause):
        reading(data, "a.py")


# The second byte of 表 in Shift JIS, and of 功 in Big5, is a backslash. That of チ is a backtick.
MULTIBYTE_SOURCES = [
    ("a.R", "shift_jis", 'title <- "成績表"\nprint(title)\n'),
    ("a.R", "shift_jis", 'a <- "表"\nb <- "表"\nprint(a)\n'),
    ("a.Rmd", "shift_jis", '```{r}\ntitle <- "表"\nprint(title)\n```\n'),
    ("a.py", "shift_jis", "title = '表'\nprint(title)\n"),
    ("A.java", "big5", 'class A { String ok = "成功"; int b; }\n'),
    ("a.c", "shift_jis", "// 表\nint a;\nint b;\n"),
    ("a.js", "shift_jis", "let a = `チ`;\nlet b = a;\n"),
]


@pytest.mark.parametrize(("name", "encoding", "code"), MULTIBYTE_SOURCES)
def test_a_multibyte_encoding_is_refused_until_it_is_named(name, encoding, code):
    with pytest.raises(UserError, match=r"line [12] is not valid UTF-8.*`encoding` setting"):
        reading(code.encode(encoding), name)
    assert reading(code.encode(encoding), name, encoding) == reading(code.encode(), name)
    assert reading(code.encode("utf-8-sig"), name, encoding) == reading(code.encode(), name)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("A.java", "class A { char c = 'ñ'; }"),
        ("A.java", 'class A { String s = "café\\n"; int = ; }'),
        ("a.R", 'cat("dijo \\"olé\\" ayer")\n'),
        ("a.c", "char c = 'ñ';\n"),
    ],
)
def test_legacy_accents_in_literals_need_no_setting(name, code):
    assert reading(code.encode("cp1252"), name) == reading(code.encode(), name)


def test_the_encoding_setting_applies_to_files_and_classes(tmp_path):
    code = 'title <- "成績表"\n'
    (tmp_path / "rastaserver.toml").write_text('encoding = "cp932"')
    (tmp_path / "ann.R").write_text(code, "cp932")
    (tmp_path / "bo.py").write_text(f"# coding: utf-8\n# {code}", "utf-8")
    assert read_source(tmp_path / "ann.R").text == code
    assert all(code in each.files[0].source.text for each in read_class(tmp_path).submissions)
    assert read_source(tmp_path / "ann.R", "latin-1").text != code
    (tmp_path / "rastaserver.toml").write_text('encoding = "rot13"')
    with pytest.raises(UserError, match="`encoding` must name an encoding"):
        read_source(tmp_path / "ann.R")


def read_cells(*sources, **metadata):
    cells = [each if isinstance(each, dict) else {"cell_type": "code", "source": each} for each in sources]
    return decode_source(json.dumps({"cells": cells, "metadata": metadata}).encode(), "a.ipynb")


@pytest.mark.parametrize(
    ("kernel", "language"),
    [
        ({"name": "ir"}, "r"),
        ({"name": "ir44", "display_name": "R 4.4"}, "r"),
        ({"name": "java"}, "java"),
        ({"name": "conda-env-r-course-py", "display_name": "Python [conda env:r-course]"}, "python"),
        ({"name": "stats101"}, "python"),
    ],
)
def test_a_kernel_name_gives_the_language(kernel, language):
    assert [each.language for each in read_cells("a", kernelspec=kernel).documents] == [language]


def test_a_kernel_of_an_unsupported_language_is_refused():
    with pytest.raises(UserError, match="julia, is not supported"):
        read_cells("a", kernelspec={"name": "julia-1.12"})


def test_a_cell_of_an_unknown_type_is_skipped_and_still_counted():
    source = read_cells({"cell_type": "chart", "source": {"x": 1}}, "a")
    [token] = analyse(source.documents[0]).tokens
    assert source.coordinates(token.start, token.end)["cell"] == 2


@pytest.mark.parametrize(
    "code",
    [
        "files = !ls",
        "a, b = %timeit -o f()",
        "for name in names:\n    !cat {name}",
        "if a:\n    out = !ls \\\n      -l",
        'query = """\n  id = %s"""',
    ],
)
def test_a_magic_is_no_syntax_error(code):
    program = analyse(read_cells(f"{code}\nlast = 1").documents[0])
    assert not program.broken_spans and "last" in program.module.bindings


def test_a_cell_in_another_language_is_not_read_as_the_notebooks():
    sql = {"cell_type": "code", "source": "select a", "metadata": {"vscode": {"languageId": "sql"}}}
    cells = [{"cell_type": "code", "source": "a"}, sql]
    notebook = json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "python3"}}})
    assert [text for text, _ in reading(notebook.encode(), "a.ipynb")] == ["a"]


@pytest.mark.parametrize("saving", SAVINGS)
def test_settings(tmp_path, saving):
    (tmp_path / "rastaserver.toml").write_bytes(SAVINGS[saving]('# café\nkeep-names = [\n\t"f",\n]\n'))
    assert load_settings(tmp_path, {}).keep_names == {"f"}


@pytest.mark.parametrize(("encoding", "cause"), [("cp1252", "not valid UTF-8"), ("utf-16-le", "UTF-16")])
def test_settings_and_feedback_are_never_misread(tmp_path, encoding, cause):
    (tmp_path / "pyproject.toml").write_text('[tool.rastaserver]\nkeep-names = ["größe"]\n', encoding)
    with pytest.raises(UserError, match=cause):
        load_settings(tmp_path, {})
    (tmp_path / "pyproject.toml").unlink()

    comment = comment_on(write_files(tmp_path / "class", {"Ada.py": LOOP}), "Ada", "Très bien")
    file = write_feedback(tmp_path / "feedback.json", comment)
    text = json.dumps(json.loads(file.read_bytes()), indent=1, ensure_ascii=False)
    file.write_text(text, "utf-8-sig", newline="\r\n")
    assert read_comments([file]) == [comment]
    file.write_text(text, encoding)
    with pytest.raises(UserError, match=cause):
        read_comments([file])
