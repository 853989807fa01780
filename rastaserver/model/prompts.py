"""The masked inputs for naming and completion. Training and serving both use them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rastaserver.languages.bindings import Binding
from rastaserver.languages.forms import Form
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.windows import Piece
from rastaserver.model.vocabulary import Vocabulary
from rastaserver.text.document import LINE_BREAK, Document, Span

MASKS_FOR_A_LINE = 8
_NAMING_SIZE = 100
_NAMING_LINE_SIZE = 40
_TOKENS_BEFORE, _TOKENS_AFTER, _HEADER_TOKENS = 72, 20, 20


@dataclass(frozen=True)
class Excerpt:
    """The lines that show how a binding is used."""

    pieces: tuple[Piece, ...]
    hidden: list[int]
    """The pieces that hold its name."""


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    masks: list[int]


def naming_excerpt(form: Form, program: Program, binding: Binding) -> Excerpt:
    runs: dict[int, range] = {}
    room = _NAMING_SIZE
    for index in _telling_tokens(program, binding):
        number = program.tokens[index].line
        line = program.lines[number]
        first = max(line.first, index - _NAMING_LINE_SIZE + 8)
        run = range(first, min(line.stop, first + _NAMING_LINE_SIZE))
        if number not in runs and len(run) <= room:
            runs[number] = run
            room -= len(run)
    pieces = form.render(program, runs.values())
    starts = {occurrence.start for occurrence in binding.occurrences}
    tokens = [None if piece.token is None else program.tokens[piece.token] for piece in pieces]
    return Excerpt(pieces, [index for index, token in enumerate(tokens) if token and token.start in starts])


def naming_prompt(vocabulary: Vocabulary, excerpt: Excerpt, length: int, known: Sequence[int] = ()) -> Prompt:
    """Each occurrence becomes `length` tokens: the `known` ones, then masks."""
    replaced = {}
    for index in excerpt.hidden:
        ids = [*known, *[vocabulary.mask_id] * (length - len(known))]
        if known:
            ids[0] = spaced_like(vocabulary, ids[0], excerpt.pieces[index])
        replaced[index] = ids
    encoded = vocabulary.encode(excerpt.pieces, replaced)
    return Prompt(
        encoded.ids, [at for index in excerpt.hidden for at in encoded.positions(index)[len(known) :]]
    )


def spaced_like(vocabulary: Vocabulary, token: int, piece: Piece) -> int:
    """`token` or its twin, whichever starts with a space if the piece does."""
    alike = vocabulary.texts[token].startswith(" ") == piece.text.startswith(" ")
    return token if alike else int(vocabulary.twins[token])


def completion_prompt(vocabulary: Vocabulary, text: str, start: int, end: int, masks: int) -> Prompt:
    """Masks in place of `text[start:end]`. The text is left as typed: half a line has no syntax tree."""
    *above, line = LINE_BREAK.split(text[max(start - 4_000, 0) : start].expandtabs(4))
    if line.strip():
        line = line.rstrip(" ")  # The space belongs to the next token.
    before = vocabulary.tokenise(line)[-_TOKENS_BEFORE:]
    above = [each.rstrip() for each in above if each.strip()]
    indent = _indent(line)
    while above and len(before) + len(ids := vocabulary.ids(above[-1][:400] + "\n")) <= _TOKENS_BEFORE:
        before, indent = ids + before, min(indent, _indent(above.pop()))
    room = _HEADER_TOKENS
    for header in reversed(above):
        if _indent(header) < indent:
            indent = _indent(header)
            ids = vocabulary.ids(header[:400] + "\n")
            if len(ids) <= room:
                before, room = ids + before, room - len(ids)
    rest, *below = LINE_BREAK.split(text[end : end + 400].expandtabs(4))
    after = vocabulary.tokenise("\n".join([rest.rstrip(), *filter(str.strip, below), ""]))[:_TOKENS_AFTER]
    sequence = [vocabulary.cls_id, *before, *[vocabulary.mask_id] * masks, *after, vocabulary.sep_id]
    return Prompt(sequence, list(range(1 + len(before), 1 + len(before) + masks)))


def node_prompt(vocabulary: Vocabulary, form: Form, document: Document, hidden: Span) -> Prompt:
    """For a model that reads no raw text: the span becomes a name, which is then masked."""
    text = document.code[: hidden.start] + "x" + document.code[hidden.end :]
    program = analyse(Document(text, document.language))
    at = program.token_index(hidden.start)
    pieces = form.render(
        program, [range(max(at - _TOKENS_BEFORE, 0), min(at + _TOKENS_AFTER, len(program.tokens)))]
    )
    piece = next((index for index, each in enumerate(pieces) if each.token == at), len(pieces) - 1)
    encoded = vocabulary.encode(pieces, {piece: [vocabulary.mask_id]})
    return Prompt(encoded.ids, [encoded.starts[piece]])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _telling_tokens(program: Program, binding: Binding) -> Iterator[int]:
    """A token of each line, the most telling line first."""
    lines = program.lines
    uses = [program.token_index(occurrence.start) for occurrence in binding.occurrences[:12]]
    definition = program.token_index(binding.start)
    first = program.tokens[definition].line
    yield definition
    if binding.kind in ("function", "method"):
        for line in lines[first + 1 : first + 30]:
            if line.depth <= lines[first].depth:
                break
            yield line.first
    yield from uses
    header = lines[first].parent
    while header is not None:
        yield lines[header].first
        header = lines[header].parent
    for distance in (-1, 1, -2, 2, -3, 3):
        for use in uses:
            number = program.tokens[use].line + distance
            if 0 <= number < len(lines):
                yield lines[number].first
