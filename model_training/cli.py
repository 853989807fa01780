"""`rastaserver-train`."""

import os
import sys

import typer

from model_export.errors import UserError, describe_extra_installation
from model_training.adapting import adapt
from model_training.command import train
from model_training.comparison.command import compare
from model_training.corpus.command import corpus
from model_training.evaluation.command import evaluate
from model_training.search.command import search

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (corpus, train, adapt, evaluate, compare, search):
    app.command()(command)


def main() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    try:
        app()
    except ModuleNotFoundError as error:
        sys.exit(f"Training needs {error.name}. {describe_extra_installation('train')}.")
    except UserError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
