import random
from pathlib import Path

import pytest
from lsprotocol import types

pytestmark = pytest.mark.real_model

EXAMPLES = Path(__file__).parents[2] / "examples"
GRADES = (EXAMPLES / "grades.py").read_text()
BUG = "highest = lowest"


def warnings(diagnostics):
    return [each for each in diagnostics if each.code == "wrong-variable"]


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
async def test_a_slip_after_an_emoji_is_marked_exactly_fixed_and_cleared(editor, encoding, width):
    assert (await editor.start(encoding)).position_encoding == encoding
    correct = (EXAMPLES / "Table.java").read_text().replace("columns; i++", "columns; /* ö😀 */ j++")
    uri = editor.open(correct, "java")
    assert warnings(await editor.settled(uri)) == []
    at = correct.index("j++")
    editor.type(uri, at, at + 1, "i")
    [warning] = warnings(await editor.settled(uri))
    column = len("            for (int j = 0; j < columns; /*  */ ") + width
    assert warning.range == types.Range(types.Position(4, column), types.Position(4, column + 1))
    assert warning.severity == types.DiagnosticSeverity.Warning and warning.message.count("?") == 1
    fix = (await editor.actions(uri, warning.range, only=["quickfix"]))[0]
    assert editor.result_of(fix) == {uri: correct} and not fix.is_preferred
    editor.type(uri, at, at + 1, "j")
    assert warnings(await editor.settled(uri)) == []


async def test_files_as_people_save_them_give_the_same_finding_and_fix(editor):
    await editor.start()
    variants = [
        GRADES.replace("\n", "\r\n"),
        GRADES.replace("\n", "\r"),
        "\ufeff" + GRADES,
        GRADES.replace("    ", "\t"),
        GRADES.rstrip(),
        "# a\u2028b\x85c\n\f\n" + GRADES,
    ]
    for number, text in enumerate(variants):
        uri = editor.open(text.replace(BUG, "pass"), uri=f"untitled:{number}")
        editor.type(uri, text.index(BUG), text.index(BUG) + len("pass"), BUG)
        [warning] = warnings(await editor.settled(uri))
        fix = (await editor.actions(uri, warning.range, only=["quickfix"]))[0]
        assert editor.result_of(fix) == {uri: text.replace(BUG, "highest = score")}


async def test_two_spellings_of_a_drive_are_one_document(editor):
    await editor.start()
    first, second = editor.open("", uri="file:///C:/work/a.py"), "file:///c%3A/work/a.py"
    editor.texts[second], editor.versions[second] = "", 1
    editor.type(second, 0, 0, GRADES)
    assert len(warnings(await editor.settled(second))) == 1
    assert not any(each.diagnostics for each in editor.published if each.uri == first)


async def test_fast_typing_with_cancellations_ends_as_a_fresh_check_would(editor):
    await editor.start()
    rng, uri = random.Random(0), editor.open(GRADES)
    for number in range(150):
        at = rng.randrange(len(editor.texts[uri]))
        text = rng.choice(["x", "😀", "\n", "\f", "(", '"', "\u2028", " + 1"])
        editor.type(uri, at, at, text)
        request = editor.client.protocol.send_request(
            types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams(*editor.at(uri, at)), msg_id=f"r{number}"
        )
        request.add_done_callback(lambda future: future.exception())
        editor.client.cancel_request(types.CancelParams(f"r{number}"))
        editor.type(uri, at, at + len(text), "")
    typed = await editor.settled(uri)
    assert typed == await editor.settled(editor.open(GRADES, uri="untitled:fresh")) and warnings(typed)
    versions = [each.version for each in editor.published if each.uri == uri]
    assert versions == sorted(versions) and len(versions) < 50


async def test_r_markdown_is_read_chunk_by_chunk(editor):
    await editor.start()
    code = (EXAMPLES / "distance.R").read_text()
    text = f"Prose with dx^2 (\n\n```{{r}}\nbroken <- function( {{\n```\n\n```{{r}}\n{code}```\n"
    uri = editor.open(text, "rmd")
    [warning] = warnings(await editor.settled(uri))
    assert editor.span(uri, warning.range)[0] == text.index("dx^2)")


async def test_notebook_cells_share_a_scope_and_stay_in_step(editor):
    await editor.start()
    client, notebook = editor.client, "file:///work/book.ipynb"
    setup, loop = GRADES.replace("\n    ", "\n").split("\n", 1)[1].split("return")[0].split("for ")
    loop = loop.replace(BUG, "highest = scores")
    texts = ["%matplotlib inline\nscores = [7, 9]\n" + setup, f"!ls\nfor {loop}", "print(lowest, highest)"]
    uris = [f"vscode-notebook-cell:/work/book.ipynb#{number}" for number in range(3)]
    cells = [types.NotebookCell(types.NotebookCellKind.Code, uri) for uri in uris]
    items = [editor.item(uri, text, "python") for uri, text in zip(uris, texts, strict=True)]

    def change(**cells):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells))
        identifier = types.VersionedNotebookDocumentIdentifier(2, notebook)
        client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(identifier, event))

    def splice(start, count, new, **documents):
        array = types.NotebookCellArrayChange(start, count, new)
        change(structure=types.NotebookDocumentCellChangeStructure(array, **documents))

    opened = types.NotebookDocument(notebook, "jupyter-notebook", 1, [cells[0], cells[2]])
    client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(opened, [items[0], items[2]]))
    await editor.settled(uris[0])
    splice(1, 0, [cells[1]], did_open=[items[1]])
    await editor.settled(uris[0])
    [warning] = warnings(editor.diagnostics(uris[1]))
    fix = (await editor.actions(uris[1], warning.range, only=["quickfix"]))[0]
    assert editor.result_of(fix) == {uris[1]: texts[1].replace("highest = scores", "highest = score")}

    rename = (await editor.actions(uris[2], editor.range(uris[2], 7, 7), only=["refactor.rename"]))[0]
    new_name = rename.title.split("`")[3]
    assert editor.result_of(rename) == {uri: editor.texts[uri].replace("lowest", new_name) for uri in uris}

    change(
        text_content=[types.NotebookDocumentCellContentChanges(*editor.change(uris[1], 0, 0, "# moved\n"))]
    )
    splice(1, 2, [cells[2], cells[1]])
    splice(1, 2, [cells[1], cells[2]])
    await editor.settled(uris[0])
    assert warnings(editor.diagnostics(uris[1]))[0].range.start.line == warning.range.start.line + 1
    splice(1, 1, [], did_close=[types.TextDocumentIdentifier(uris[1])])
    await editor.settled(uris[0])
    assert editor.diagnostics(uris[1]) == []


async def test_a_name_on_its_way_to_a_longer_one_is_not_questioned(editor):
    def is_questioned(diagnostics):
        return any(editor.span(uri, each.range)[1] == at + 1 for each in warnings(diagnostics))

    await editor.start(min_confidence=0)
    text = "def average(scores):\n    total = 0\n    for score in scores:\n        total += score\n    return total / len(scor)\n"
    uri, at = editor.open(text), text.rindex(")")
    await editor.settled(uri)
    editor.type(uri, at, at, "e")
    assert is_questioned(await editor.settled(uri))
    before_the_pause = next(each for each in editor.published if each.version == 2)
    assert not is_questioned(before_the_pause.diagnostics)
