"""The names that a language's common libraries define, for completion. No library is ever imported.

Each line of `library_names/LANGUAGE.txt` is `module` or `type`, a name, and its members. The programs in
`scripts/library_names/` write these files.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files


@dataclass(frozen=True)
class Library:
    modules: dict[str, frozenset[str]]
    """A module whose members are not listed has an empty set."""
    types: dict[str, frozenset[str]]

    @cached_property
    def all_type_members(self) -> frozenset[str]:
        return frozenset().union(*self.types.values())

    def get_members(self, owner: str) -> frozenset[str]:
        return self.modules.get(owner) or self.types.get(owner, frozenset())


@cache
def load_library(language: str) -> Library:
    path = files("rastaserver.languages").joinpath("library_names", f"{language}.txt")
    owners: dict[str, dict[str, frozenset[str]]] = {"module": {}, "type": {}}
    for line in path.read_text("utf-8").splitlines() if path.is_file() else ():
        kind, owner, *members = line.split()
        owners[kind][owner] = frozenset(members)
    return Library(owners["module"], owners["type"])
