from pathlib import Path

import pytest
from lsprotocol import types

from tests.editors.scenarios import FURTHER

pytestmark = pytest.mark.real_model

GRADES = (Path(__file__).parents[2] / "examples" / "grades.py").read_text()
IMPORTS = "import sys\nimport numpy as n"


async def test_hover_explains_and_an_ignore_comment_silences(editor):
    capabilities = await editor.start()
    assert not capabilities.rename_provider
    uri = editor.open(GRADES)
    [warning] = await editor.settled(uri)
    start, _ = editor.span(uri, warning.range)
    hover = await editor.client.text_document_hover_async(types.HoverParams(*editor.at(uri, start)))
    assert "```" in hover.contents.value and "guess" in hover.contents.value
    assert await editor.client.text_document_hover_async(types.HoverParams(*editor.at(uri, 0))) is None
    *fixes, ignore = await editor.actions(uri, warning.range)
    assert {fix.kind for fix in fixes} == {"quickfix"}
    editor.type(uri, 0, len(GRADES), editor.result_of(ignore)[uri])
    assert await editor.settled(uri) == []


async def test_settings_apply_live_and_a_course_has_the_last_word(editor, tmp_path):
    await editor.start()
    uri = editor.open(GRADES, uri=(tmp_path / "grades.py").as_uri())
    assert await editor.settled(uri) and await editor.complete(uri, GRADES.index("score <"))
    editor.configure(wrong_variable=False)
    assert all(each.code != "wrong-variable" for each in await editor.settled(uri))
    (tmp_path / "rastaserver.toml").write_text("completion = false")
    editor.configure(completion=True)
    assert await editor.settled(uri) and await editor.complete(uri, GRADES.index("score <")) == []
    editor.configure(completoin=True)
    await editor.settled(uri)
    assert "Did you mean `completion`?" in editor.client.messages[-1].message


async def test_names_come_when_asked_for_and_not_on_a_cursor_move(editor):
    await editor.start()
    uri = editor.open(GRADES)
    on_function = editor.range(uri, 5, 5)
    assert await editor.actions(uri, on_function, trigger_kind=types.CodeActionTriggerKind.Automatic) == []
    actions = await editor.actions(uri, on_function, trigger_kind=types.CodeActionTriggerKind.Invoked)
    assert 1 <= len(actions) <= 5 and {action.kind for action in actions} == {"refactor.rename"}
    assert "other files may use it" in actions[0].title
    assert editor.result_of(actions[0]) == {uri: GRADES.replace("summarise", actions[0].title.split("`")[3])}


async def test_an_unsaved_use_in_another_file_withholds_a_rename(editor, tmp_path):
    await editor.start()
    (tmp_path / "main.py").touch()
    uri = editor.open(GRADES, uri=(tmp_path / "grades.py").as_uri())
    assert await editor.actions(uri, editor.range(uri, 5, 5))
    editor.open("from grades import summarise\n", uri=(tmp_path / "main.py").as_uri())
    assert await editor.actions(uri, editor.range(uri, 5, 5)) == []


async def test_completion_and_inline_completion_have_their_own_switches(editor):
    await editor.start()
    uri = editor.open(IMPORTS)
    assert (await editor.complete(uri, len(IMPORTS) - 1))[0] == "np"
    context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Automatic)
    params = types.InlineCompletionParams(context, *editor.at(uri, len(IMPORTS)))
    assert not await editor.client.text_document_inline_completion_async(params)
    editor.configure(inline_completion=True, completion=False)
    [item] = await editor.client.text_document_inline_completion_async(params)
    assert item.insert_text == "p" and await editor.complete(uri, len(IMPORTS) - 1) == []


async def test_the_heatmap_shades_the_slip_most(editor):
    await editor.start()
    uri = editor.open(GRADES)
    words = await editor.client.protocol.send_request_async(
        "rastaserver/surprise", {"textDocument": {"uri": uri}}
    )
    uses = [each for each in words if each["range"]["start"]["line"] in (5, 7)]
    worst = max(uses, key=lambda each: each["bits"])
    assert (worst["range"]["start"]["line"], worst["expected"]) == (7, "score") and worst["level"] > 0


@pytest.mark.parametrize("language", FURTHER)
async def test_a_slip_is_found_and_fixed_in_each_further_language(editor, real_bundle, language):
    assert language in real_bundle.manifest.thresholds
    await editor.start(unclear_name=False)
    uri = editor.open(FURTHER[language].with_word("i"), language)
    [warning] = await editor.settled(uri)
    fix, *_ = await editor.actions(uri, warning.range)
    assert editor.result_of(fix)[uri] == FURTHER[language].with_word("j")
