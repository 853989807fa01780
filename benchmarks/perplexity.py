"""How often a faulty program is more surprising than its fix: `python -m benchmarks.perplexity DATA`."""

from pathlib import Path
from statistics import mean

import typer

from model_training.evaluation import samples
from model_training.evaluation.report import share
from rastaserver.cli.options import ModelOption, chosen_model
from rastaserver.feedback.surprise import surprises_in
from rastaserver.languages import LANGUAGES
from rastaserver.languages.program import analyse
from rastaserver.languages.windows import cut
from rastaserver.model.model import Model
from rastaserver.text.document import Document


def main(data: Path, count: int = 50, model: ModelOption = None) -> None:
    loaded = chosen_model(model, "auto")
    real = [bug for language in LANGUAGES for bug in samples.real_bugs(data, language)]
    clean = [each for language in LANGUAGES for each in samples.clean_programs(data, language)]
    planted = [
        samples.planted(each, samples.PLANTED_VARIABLE) for each in samples.shuffled(clean)[: count // 2]
    ]
    for kind, bugs in (("real bugs", samples.shuffled(real)[:count]), ("planted variables", planted)):
        higher = [_bits(loaded, bug, bug.code) > _bits(loaded, bug, bug.fixed) for bug in bugs if bug]
        print(f"{kind}: {share(higher)} of {len(higher)}", flush=True)


def _bits(model: Model, bug: samples.Sample, code: str) -> float:
    """The mean for a word of the window that holds the fault, which is the only one that differs."""
    program = analyse(Document(code, bug.language))
    body = next(body for body in cut(program) if program.token_index(bug.start) in body)
    return mean(each.bits for each in surprises_in(model, program, body))


if __name__ == "__main__":
    typer.run(main)
