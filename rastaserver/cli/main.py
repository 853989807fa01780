"""The `rastaserver` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import io
import sys
from typing import Annotated

import typer

from model_export.errors import UserError
from rastaserver import __version__
from rastaserver.cli import model
from rastaserver.cli.check import check
from rastaserver.cli.cursor import complete, names
from rastaserver.cli.doctor import doctor
from rastaserver.cli.feedback import feedback
from rastaserver.cli.review import review
from rastaserver.cli.search import search
from rastaserver.cli.similar import similar
from rastaserver.cli.tree import tree

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rastaserver {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A tutor's feedback on your code, from a model that runs on this machine."""


@app.command()
def serve(
    stdio: Annotated[bool, typer.Option("--stdio", help="Accepted, as it is the only transport.")] = True,
    client_process_id: Annotated[
        int | None, typer.Option("--clientProcessId", metavar="PID", help="Exit when this process does.")
    ] = None,
) -> None:
    """Run the language server on standard input and output."""
    from rastaserver.lsp.server import serve

    serve(client_process_id)


for command in (check, names, complete, doctor, review, feedback, similar, search, tree):
    app.command()(command)
app.add_typer(model.app, name="model")


def main() -> None:
    """Exit status 1 means findings, so every failure, foreseen or not, exits with 2."""
    # At the default threshold, a quarter of an analysis's time goes on collecting garbage.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="rastaserver")
    except UserError as error:
        print(f"rastaserver: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
