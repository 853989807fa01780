"""A page on which students match comments to anonymised code."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from model_export.errors import UserError
from rastaserver.classroom.canonical import chosen_tokens
from rastaserver.classroom.closeness import Fingerprint, closeness
from rastaserver.classroom.comments.file import Comment
from rastaserver.classroom.comments.privacy import Censor
from rastaserver.classroom.comments.spreading import Matcher
from rastaserver.classroom.pages import write_page
from rastaserver.classroom.structure import Work
from rastaserver.classroom.submissions import Class

MOST_QUESTIONS = 8
_FEWEST_USERS = 3
"""A word that this many students used gives none of them away."""
_WORD = re.compile(r"\w+")
_NAME_PART = re.compile(r"[A-Z]?[a-z]{3,}")
_STRING_CONTENT = re.compile(r"\w(?:.*\w)?")
_LONGEST_NUMBER = 4


@dataclass(frozen=True)
class _Question:
    code: str
    comment: str


def write_quiz(path: Path, comments: Sequence[Comment], course: Class, censor: Censor) -> int:
    matcher = Matcher(course.starter)
    texts = (" ".join(file.source.text for file in each.files) for each in course.submissions)
    users = Counter(word for text in texts for word in set(_WORD.findall(text)))
    common = {word for word, count in users.items() if count >= _FEWEST_USERS}
    questions = []
    for comment in list(_unambiguous(comments, matcher))[:MOST_QUESTIONS]:
        provided = {w for p in matcher.starter(comment.starter) for w in _WORD.findall(p.document.text)}
        aliases: dict[str, str] = {}
        works = [work for work in matcher.works(comment) if work.own_lines]
        code = "\n\n".join(_anonymised(work, common | provided, censor, aliases) for work in works)
        text = _with_aliases(censor.text_for(comment, None), aliases)
        questions.append(_Question(code, text))
    if len(questions) < 2:
        raise UserError("A quiz needs two shared comments on code that is not alike. Write some more first.")
    shuffler = random.Random(repr(questions))
    shuffler.shuffle(questions)
    choices = shuffler.sample([question.comment for question in questions], len(questions))
    write_page(path, "quiz.html", questions=questions, choices=choices)
    return len(questions)


def _unambiguous(comments: Sequence[Comment], matcher: Matcher) -> Iterator[Comment]:
    """No comment fits another's code too."""
    taken: list[tuple[Fingerprint, float, str]] = []
    for comment in comments:
        example = matcher.example(comment)
        if (
            comment.closeness
            and example.sketch
            and all(
                closeness(example, other) < min(needed, comment.closeness) and text != comment.text
                for other, needed, text in taken
            )
        ):
            taken.append((example, comment.closeness, comment.text))
            yield comment


def _anonymised(work: Work, common: set[str], censor: Censor, aliases: dict[str, str]) -> str:
    """Without comments or the student's layout, and without names, strings and long numbers that are rare."""
    program, chosen, lines = work.program, chosen_tokens(work.program), []
    reserved = program.language.keywords | program.language.builtins
    for line in program.lines:
        text = "    " * line.depth
        for index in range(line.first, line.stop):
            token = program.tokens[index]
            word = token.text
            if word in reserved and index not in chosen:
                pass
            elif not common.issuperset(_WORD.findall(word)) or any(
                map(censor.is_name, _NAME_PART.findall(word))
            ):
                if not token.word:
                    word = _STRING_CONTENT.sub("...", word)
                elif word.isdecimal():
                    word = word if len(word) <= _LONGEST_NUMBER else "9" * len(word)
                elif index in chosen or line.broken or any(map(censor.is_name, _NAME_PART.findall(word))):
                    word = aliases.setdefault(word, f"name{len(aliases) + 1}")
            text += token.gap + word
        lines.append(text)
    return "\n".join(lines)


def _with_aliases(text: str, aliases: dict[str, str]) -> str:
    """Within backticks, a comment uses the same names as its code."""
    parts = text.split("`")
    parts[1::2] = [_WORD.sub(lambda word: aliases.get(word[0], word[0]), part) for part in parts[1::2]]
    return "`".join(parts)
