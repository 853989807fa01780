"""The next identifier, with no prefix and the rest of the line missing.

`python -m benchmarks.completion CORPUS`. `--peer` is the path of another Python language server, such as
jedi-language-server, to ask at the same sites.
"""

import itertools
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import typer

from benchmarks.client import Client, position
from benchmarks.programs import groups
from model_training.evaluation.report import share
from rastaserver.cli.options import ModelOption, chosen_model
from rastaserver.feedback.completion import complete
from rastaserver.languages.program import analyse
from rastaserver.model.model import Model
from rastaserver.text.document import Document

Site = tuple[Document, int, str]
_TYPED = 3


def main(
    corpus: Path,
    data: Path | None = None,
    count: int = 150,
    peer: str | None = None,
    model: ModelOption = None,
    language: list[str] | None = None,
) -> None:
    loaded = chosen_model(model, "auto")
    print("| Language | Source | Completer | Top-1 | Top-5 | n |\n| --- | --- | --- | --- | --- | --- |")
    for own, source, codes in groups(corpus, data, language):
        sites = list(itertools.islice(sites_in(own, codes), count))
        ours = [[each.text for each in complete(loaded, text, at, analyse(text))] for text, at, _ in sites]
        rankings = {"rastaserver": ours}
        if peer and own == "python":
            rankings[Path(peer).name] = list(_ask(peer, sites))
        for completer, ranked in rankings.items():
            hits = (
                [name in names[:top] for (*_, name), names in zip(sites, ranked, strict=True)]
                for top in (1, 5)
            )
            print(
                f"| {own} | {source} | {completer} | {' | '.join(map(share, hits))} | {len(sites)} |",
                flush=True,
            )
        typed = [
            (name, _complete_prefix(loaded, text, at, name)) for text, at, name in sites if name[_TYPED:]
        ]
        hits = ([name in names[:top] for name, names in typed] for top in (1, 5))
        print(
            f"| {own} | {source} | after {_TYPED} letters | {' | '.join(map(share, hits))} | {len(typed)} |"
        )


def _complete_prefix(model: Model, document: Document, offset: int, name: str) -> list[str]:
    """As an editor asks, so the list is empty if the first letters may be a complete word."""
    typed = Document(document.text[:offset] + name[:_TYPED] + document.text[offset:], document.language)
    return [each.text for each in complete(model, typed, offset + _TYPED, analyse(typed), while_typing=True)]


def sites_in(language: str, codes: list[str]) -> Iterator[Site]:
    """One of each file in turn: a variable, function or member that is used there, not newly named."""
    rng = random.Random(0)
    for code in codes * 5:
        program = analyse(Document(code, language))
        reads = {occurrence.start for occurrence in program.occurrences if occurrence.reads}
        uses = [
            token
            for before, token in itertools.pairwise(program.tokens)
            if token.start in reads
            or (before.text in program.language.member_operators and token.text.isidentifier())
        ]
        if uses:
            token = rng.choice(uses)
            line_end = program.document.line_span(program.document.position(token.start).line).end
            yield Document(code[: token.start] + code[line_end:], language), token.start, token.text


def _ask(peer: str, sites: list[Site]) -> Iterator[list[str]]:
    with Client([peer]) as client, tempfile.TemporaryDirectory() as folder:
        for number, (document, offset, _) in enumerate(sites):
            uri = Path(folder, f"site{number}.py").as_uri()
            client.open(uri, document.text)
            params = {"textDocument": {"uri": uri}, "position": position(document.text, offset)}
            items = (client.request("textDocument/completion", params) or {}).get("items", [])
            client.close(uri)
            yield [item["label"].rstrip("=") for item in sorted(items, key=lambda item: item["sortText"])]


if __name__ == "__main__":
    typer.run(main)
