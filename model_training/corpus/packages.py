"""The committed list of packages, `packages.toml`."""

from importlib.resources import files
from typing import Literal

import msgspec
from pathspec import GitIgnoreSpec

from model_training.corpus.rows import Kind, Language, Split


class Package(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of the list, whose opening comment explains the fields."""

    name: str
    version: str
    origin: Literal["pypi", "debian"]
    licence: str
    language: Language
    kind: Kind
    split: Split
    paths: tuple[str, ...] = ("*",)
    only_short_loops: bool = False

    def path_patterns(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.paths)


def listed_packages() -> list[Package]:
    listing = files("model_training.corpus").joinpath("packages.toml").read_bytes()
    return msgspec.toml.decode(listing, type=dict[str, list[Package]])["package"]
