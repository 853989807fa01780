import pytest

from model_export.errors import UserError
from rastaserver.settings import Settings, load_settings


def test_inline_completion_is_off_unless_asked_for(tmp_path):
    assert load_settings(tmp_path, {}) == Settings(inline_completion=False)
    assert load_settings(tmp_path, {"inline-completion": True}).inline_completion


def test_the_editor_overrides_the_course_but_cannot_turn_a_feature_back_on(tmp_path):
    (tmp_path / "rastaserver.toml").write_text('completion = false\nmin-confidence = 0.9\nkeep-names = ["a"]')
    (tmp_path / "week1").mkdir()
    editor = {"completion": True, "min-confidence": 0.5, "unusual-code": False, "keep-names": ["b"]}
    assert load_settings(tmp_path / "week1", editor) == Settings(
        completion=False, min_confidence=0.5, unusual_code=False, keep_names=frozenset("ab")
    )


def test_a_pyproject_without_our_table_is_passed_over(tmp_path):
    (tmp_path / "pyproject.toml").write_bytes(
        b"\xef\xbb\xbf[tool.rastaserver]\r\nunclear-name = false # caf\xe9"
    )
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "pyproject.toml").write_text("[broken")
    assert not load_settings(tmp_path / "inner", {}).unclear_name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("keep_names = []", "no setting `keep_names`. Did you mean `keep-names`"),
        ('completion = "no"', "Expected `bool`.*completion"),
        ("min-confidence = 7", "min-confidence"),
        ('model = "/somewhere"', "cannot set `model`"),
        ("completion =", "cannot be read"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, message):
    (tmp_path / "rastaserver.toml").write_text(text)
    with pytest.raises(UserError, match=f"rastaserver.toml.*{message}"):
        load_settings(tmp_path, {})
