import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rastaserver.text.document import Document, Position, apply_edits, changed_span

texts = st.text("ab ö😀\n\r\f\u2028\x85\t", max_size=30)
seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 7), ("utf-16", 4), ("utf-32", 3)])
def test_columns_count_the_encodings_units(encoding, column):
    assert Document("a\nö😀 x", "python").position(5, encoding) == (1, column)


def test_only_lf_crlf_and_cr_end_lines():
    assert Document("a\fb\u2028c\x85d\r\ne\rf\ng", "python").line_starts == [0, 9, 11, 13]


def test_positions_past_the_end_are_clamped():
    document = Document("ab\r\nc", "python")
    assert document.offset(Position(0, 99)) == 2
    assert document.offset(Position(7, 0)) == 5


@seeded
@given(texts, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_offsets_survive_a_round_trip(text, encoding):
    document = Document(text, "python")
    for offset in range(len(text) + 1):
        if text[max(offset - 1, 0) : offset + 1] != "\r\n" or offset == 0:
            assert document.offset(document.position(offset, encoding), encoding) == offset


@seeded
@given(texts, texts, texts, texts)
def test_the_changed_span_is_exact_and_small(before, old, new, after):
    change = changed_span(before + old + after, before + new + after)
    assert apply_edits(before + old + after, [change]) == before + new + after
    assert len(change.text) <= len(new)
