"""Seeded random edits, requests and cancellations against the real server: `python -m benchmarks.soak`.

It fails on an error, an unanswered request, a finding that does not fit the text of its version, or last
findings that differ from a fresh `check`. Each position encoding gets a server and a third of the steps.
"""

import random
import time
from collections.abc import Callable
from typing import Any

import psutil
import typer

from benchmarks.client import Client, Message
from model_training.sources import read_exercises
from rastaserver.cli.options import ModelOption, chosen_model
from rastaserver.feedback.checking import check
from rastaserver.languages import LANGUAGES
from rastaserver.model.model import Model
from rastaserver.settings import load_settings
from rastaserver.text.document import Document, Edit, Position, apply_edits
from rastaserver.text.source import Source

ENCODINGS = ("utf-8", "utf-16", "utf-32")
# The weakest findings too, so that there are always some to keep in step.
_SETTINGS = {"min-confidence": 0.01, "inline-completion": True}
_KEYS = ("i", "n", " ", "(", ")", '"', "\n", "\r\n", "\f", "😀", "ö", " + 1", "{", "}", "#", ".", "\u2028")
_REQUESTS = ("hover", "completion", "codeAction", "inlineCompletion")
_CANCELLED = -32800


class File:
    def __init__(self, uri: str, language: str, text: str) -> None:
        self.uri, self.language, self.original = uri, language, text
        self.texts = [text]
        """By version."""

    @property
    def version(self) -> int:
        return len(self.texts) - 1


class Soak:
    def __init__(self, encoding: str, seed: int, model: str | None) -> None:
        self._encoding, self._rng = encoding, random.Random(f"{seed} {encoding}")
        capabilities = {"general": {"positionEncodings": [encoding]}}
        self.client = Client(capabilities=capabilities, initializationOptions=_SETTINGS | {"model": model})
        self._files = {
            (uri := f"untitled:{name}{number}"): File(uri, name, code)
            for name in LANGUAGES
            for number, code in enumerate(self._rng.sample(read_exercises(name), 2))
        }
        self._waiting: set[int] = set()
        self._checked: dict[str, int] = {}
        self._shown: dict[str, Message] = {}
        for file in self._files.values():
            self.client.open(file.uri, file.texts[-1], file.language, file.version)

    def step(self) -> None:
        rng, file = self._rng, self._rng.choice(list(self._files.values()))
        act = rng.choices((self._edit, self._ask, self._reopen, self._pause), (72, 25, 1, 2))[0]
        act(file)
        time.sleep(rng.expovariate(300))
        for message in self.client.arrived():
            self._examine(message)

    def compare_with(self, model: Model) -> int:
        """The number of findings that were compared."""
        self._read_until(self._is_settled)
        settings, count = load_settings(None, _SETTINGS), 0
        for uri, file in self._files.items():
            fresh = check(model, Source.script(file.texts[-1], file.language), settings)
            shown = [(*self._span(file.texts[-1], d), d["message"]) for d in self._shown[uri]["diagnostics"]]
            assert sorted(shown) == sorted((f.start, f.end, f.message) for f in fresh), (
                file.texts[-1],
                shown,
            )
            count += len(fresh)
        return count

    def _is_settled(self) -> bool:
        return not self._waiting and all(self._checked.get(u) == f.version for u, f in self._files.items())

    def _edit(self, file: File) -> None:
        rng, text = self._rng, file.texts[-1]
        start = self._place(text)
        edit = rng.choices(
            (
                Edit(start, start, rng.choice(_KEYS)),
                Edit(start, max(self._place(text[: start + 12]), start), ""),
                Edit(start, start, rng.choice(file.original.splitlines(keepends=True))),
                Edit(0, len(text), file.original),
            ),
            (55, 25, 8, 12),
        )[0]
        file.texts.append(apply_edits(text, [edit]))
        span = {"start": self._position(text, edit.start), "end": self._position(text, edit.end)}
        document = {"uri": file.uri, "version": file.version}
        changes = [{"range": span, "text": edit.text}]
        self.client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def _ask(self, file: File) -> None:
        at = self._position(file.texts[-1], self._place(file.texts[-1]))
        params = {"textDocument": {"uri": file.uri}, "position": at, "range": {"start": at, "end": at}}
        context = {"context": {"triggerKind": 1, "diagnostics": []}}
        number = self.client.ask(f"textDocument/{self._rng.choice(_REQUESTS)}", params | context)
        self._waiting.add(number)
        if self._rng.random() < 0.8:
            time.sleep(self._rng.expovariate(100))
            self.client.notify("$/cancelRequest", {"id": number})

    def _reopen(self, file: File) -> None:
        self.client.close(file.uri)
        file.texts.append(file.original)
        self.client.open(file.uri, file.original, file.language, file.version)

    def _pause(self, _file: File) -> None:
        """Until the requests are answered, and then long enough for some checking."""
        self._read_until(lambda: not self._waiting)
        time.sleep(self._rng.uniform(0, 0.6))

    def _read_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._examine(self.client.wait(bool))

    def _examine(self, message: Message) -> None:
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            self._waiting.remove(message["id"])
            assert message.get("error", {}).get("code") in (None, _CANCELLED), message
        elif method == "rastaserver/checked":
            self._checked[params["uri"]] = params["version"]
        elif method == "textDocument/publishDiagnostics" and "version" in params:
            earlier = self._shown.get(params["uri"])
            assert not earlier or params["version"] >= earlier["version"], message
            self._shown[params["uri"]] = params
            text = self._files[params["uri"]].texts[params["version"]]
            for diagnostic in params["diagnostics"]:
                start, end = self._span(text, diagnostic)
                assert f"`{text[start:end]}`" in diagnostic["message"], (text, diagnostic)
        else:
            assert not method.startswith("window/"), message

    def _place(self, text: str) -> int:
        """No editor puts a cursor inside a CRLF."""
        at = self._rng.randint(0, len(text))
        return at - (text[at - 1 : at] == "\r")

    def _position(self, text: str, offset: int) -> Message:
        line, column = Document(text, "").position(offset, self._encoding)
        return {"line": line, "character": column}

    def _span(self, text: str, diagnostic: Any) -> list[int]:
        ends = (diagnostic["range"][end] for end in ("start", "end"))
        return [
            Document(text, "").offset(Position(at["line"], at["character"]), self._encoding) for at in ends
        ]


def main(steps: int = 10_000, seed: int = 0, model: ModelOption = None) -> None:
    loaded = chosen_model(model, "auto")
    for encoding in ENCODINGS:
        soak, megabytes = Soak(encoding, seed, model), []
        with soak.client as client:
            for _ in range(4):
                for _ in range(-(-steps // (4 * len(ENCODINGS)))):
                    soak.step()
                megabytes.append(round(psutil.Process(client.process.pid).memory_info().rss / 1e6))
            count = soak.compare_with(loaded)
        print(f"{encoding}: {count} findings equal a fresh check's; MB after each quarter: {megabytes}")


if __name__ == "__main__":
    typer.run(main)
