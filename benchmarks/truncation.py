"""Programs cut off after each token, as typing leaves them: `python -m benchmarks.truncation DATA`.

Every analysis must survive each cut. A warning is blamed on the unfinished line if it is there neither before
that line is begun nor once it is finished.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import typer

from benchmarks.programs import LANGUAGES
from model_training.evaluation.samples import clean_programs, shuffled
from rastaserver.cli.options import ModelOption, chosen_model
from rastaserver.feedback.checking import check
from rastaserver.feedback.completion import complete
from rastaserver.feedback.inline_completion import complete_line
from rastaserver.feedback.naming import suggest_names
from rastaserver.feedback.renaming import rename
from rastaserver.feedback.surprise import surprises
from rastaserver.languages.program import analyse
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.source import Source

_WARNINGS = Settings(unusual_code=False, unclear_name=False)
_THOROUGH_EVERY = 25
_SHORT = range(40, 130)


def main(data: Path, count: int = 2, model: ModelOption = None) -> None:
    loaded = chosen_model(model, "auto")
    for language in LANGUAGES:
        codes = (each.code for each in shuffled(clean_programs(data, language)))
        chosen = [code for code in codes if len(cuts(code)) in _SHORT][:count]
        for code in chosen:
            for end in cuts(code)[::_THOROUGH_EVERY]:
                run_every_analysis(loaded, language, code[:end])
        blamed = [cut for code in chosen for cut in blamed_cuts(loaded, language, code)]
        print(f"{language}: {len(blamed)} of {sum(len(cuts(code)) for code in chosen)} cuts", flush=True)
        for text in blamed:
            print(f"    {text.splitlines()[-1].strip()}")


def cuts(code: str) -> list[int]:
    return [match.end() for match in re.finditer(r"\w+|\S", code)]


def run_every_analysis(model: Model, language: str, text: str) -> None:
    source = Source.script(text, language)
    program = analyse(source.whole)
    check(model, source, Settings(min_confidence=0))
    surprises(model, source)
    complete(model, source.whole, len(text), program)
    complete_line(model, source.whole, len(text))
    for binding in program.bindings[-1:]:
        for name in suggest_names(model, program, binding):
            rename(program, binding, name)


def blamed_cuts(model: Model, language: str, code: str) -> Iterator[str]:
    """The cursor's line ends in a line break, as it does anywhere but at the very end of a file."""

    @cache
    def warnings(end: int) -> set[int]:
        return {each.start for each in check(model, Source.script(code[:end] + "\n", language), _WARNINGS)}

    for end in cuts(code):
        begun, finished = code.rfind("\n", 0, end) + 1, (code + "\n").index("\n", end)
        if warnings(end) and warnings(end) - warnings(begun) - warnings(finished):
            yield code[:end]


if __name__ == "__main__":
    typer.run(main)
