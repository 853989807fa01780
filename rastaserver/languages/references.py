"""Uses of names that scope resolution does not show: keywords, strings, reflection."""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import tree_sitter

from rastaserver.languages.bindings import Binding, Occurrence, Scope
from rastaserver.languages.language import Language
from rastaserver.languages.program import Program
from rastaserver.languages.scopes import falls_through, look_up
from rastaserver.languages.sites import is_surely_bound, may_be_bound
from rastaserver.languages.syntax import Match
from rastaserver.text.document import Span

_QUOTES = "\"'`"


class Keyword(NamedTuple):
    start: int
    end: int
    name: str


@dataclass(eq=False)
class Arguments:
    span: Span
    keywords: list[Keyword] = field(default_factory=list)
    spreads: bool = False
    """Some keywords are known only when the program runs."""


class References:
    """Built in one pass, so that each question about a name costs no more than that name's uses."""

    def __init__(self, program: Program) -> None:
        self._program = program
        matches = [
            match
            for tree in program.syntax.trees
            for _, match in tree_sitter.QueryCursor(program.language.rename_query).matches(tree.root_node)
        ]
        self._spans: dict[str, list[Span]] = defaultdict(list)
        for match in matches:
            for capture, nodes in match.items():
                self._spans[capture] += [Span(*node.byte_range) for node in nodes]
        self.data_nodes = {node.id for match in matches for node in match.get("data", ())}
        self.formatting_nodes = {node.id for match in matches for node in match.get("formatting", ())}
        self.public_type_names = {program.document.text[start:end] for start, end in self._spans["type.name"]}
        self.called_starts = {span.start for span in self._spans["called"]}
        self.keyword_starts = {span.start for span in self._spans["keyword"]}
        self.label_starts = program.syntax.starts("label")

        self._named: dict[str, list[Occurrence]] = {}
        for occurrence in program.occurrences:
            self._named.setdefault(occurrence.name, []).append(occurrence)
        self._mentions = self._words(self._spans["mention"])
        self._module_mentions = self._words([*self._spans["mention.module"], *program.document.embedded])
        self._macro_mentions = self._words(self._spans["mention.everywhere"])
        self._broken = program.broken_spans
        self._inheriting = {span.start for span in self._spans["inherits"]}
        self._fallen_through: dict[str, set[Binding]] = {}

        captures = program.syntax.captures
        self.strings = {self._bare_text(node) for node in captures.get("string", ())}
        self.labels = {
            self._bare_text(node)
            for node in captures.get("label", ())
            if node.start_byte not in program.occurrence_at
        }
        """Words that look like names but were not resolved, such as attributes."""
        self._opens_closures = bool(self._spans["opens"])
        self.last_wildcard = max((span.start for span in self._spans["wildcard"]), default=-1)
        self.positional = {span.start for span in self._spans["positional"]}

        self.definitions: dict[int, Occurrence] = {}
        """The name given to the function that starts at an offset."""
        self.calls: dict[int, Arguments] = {}
        """By the start of the called name."""
        self.callbacks: dict[int, Arguments] = {}
        """By the start of a function that is handed to one that calls it, passing on no other keywords."""
        self.keywords: set[str] = set()
        self.has_spread = bool(self._spans["spread"])
        self._read_calls(matches)

        self.unquoted = set(self._occurrences_in(self._spans["unquoted"]))
        reflective, intrusive = self._scopes_with("reflective"), self._scopes_with("intrusive")
        self.introspective = reflective | self._scopes_with("redispatch")
        """Functions that handle their own parameters by name."""
        quoting = reflective | intrusive | self._scopes_with("forwards")
        self.quoting_names = {name.name for scope in quoting if (name := self.definitions.get(scope.start))}
        """Of the functions that may see their arguments' expressions, or pass them on."""
        self._intruded = {scope for call in self._calls_of(intrusive) for scope in call.scope.chain()}
        """Scopes from which a function is called that reaches into its caller."""
        self.pinned = set(self._occurrences_in(self._spans["pinned"])) - self.unquoted

    @cached_property
    def non_local_names(self) -> set[str]:
        """Those that are somewhere used for anything but a function's own variable."""
        uses = self._program.occurrences
        return {use.name for use in uses if not use.binding or use.binding.scope.owner.kind != "function"}

    @cached_property
    def lookalikes(self) -> set[str]:
        """Names that differ only as the micro sign does from mu, which Python takes for one."""
        plain = {name: unicodedata.normalize("NFKC", name) for name in self._named}
        counts = Counter(plain.values())
        return {name for name in plain if counts[plain[name]] > 1}

    def named(self, name: str, scope: Scope) -> list[Occurrence]:
        """The occurrences of a name within the text of a scope, whatever they refer to."""
        return _between(self._named.get(name, []), scope.start, scope.end)

    def is_mentioned(self, name: str, scope: Scope) -> bool:
        """Whether text that is not analysed may use a variable of this name in this scope."""
        if name in self._macro_mentions or (scope.parent is None and name in self._module_mentions):
            return True
        return _any_within(self._mentions.get(name, []), scope)

    def is_open_to_lookup(self, binding: Binding) -> bool:
        """Whether code that finds variables by their names, as `eval` does, can reach it."""
        scope, is_spelled = binding.scope, binding.name in self.strings or binding.name in self.labels
        is_opened = self._opens_closures and is_spelled and (binding.is_captured or not scope.parent)
        return scope.dynamic or scope in self._intruded or is_opened

    def is_broken(self, scope: Scope) -> bool:
        index = bisect_left(self._broken, scope.start, key=lambda span: span.end)
        return index < len(self._broken) and self._broken[index].start <= scope.end

    def inherits(self, scope: Scope) -> bool:
        return scope.kind == "class" and scope.start in self._inheriting

    def may_fall_through(self, binding: Binding) -> bool:
        """Whether some use of its name may mean either this binding or another, depending on the run."""
        name = binding.name
        if name not in self._fallen_through:
            self._fallen_through[name] = {each for use in self._named[name] for each in self._rivals(use)}
        return binding in self._fallen_through[name]

    def _rivals(self, use: Occurrence) -> list[Binding]:
        language, is_super = self._program.language, use.role == "write.super"
        first = use.binding if is_super else look_up(use.name, use.scope, use.start, language)
        # A call that scope resolution left unbound comes before any value of the variable.
        if not first or not use.binding or not may_pass_over(first, use, language):
            return []
        rivals = [scope.bindings[use.name] for scope in first.scope.chain() if use.name in scope.bindings]
        is_read_first = use.scope.owner is first.scope and not may_be_bound(first, use)
        from_elsewhere = use.name in language.builtins or _calls_a_value(first, use) or is_read_first
        return rivals if len(rivals) > 1 or from_elsewhere else []

    def _read_calls(self, matches: list[Match]) -> None:
        lists: dict[Span, Arguments] = {}
        for match in matches:
            if "definition" in match:
                if name := self._program.occurrence_at.get(match["definition.name"][0].start_byte):
                    self.definitions[match["definition"][0].start_byte] = name
            elif "arguments" in match:
                span = Span(*match["arguments"][0].byte_range)
                arguments = lists.setdefault(span, Arguments(span))
                arguments.spreads |= "spread" in match
                for node in match.get("keyword", ()):
                    arguments.keywords.append(Keyword(*node.byte_range, self._bare_text(node)))
                    self.keywords.add(self._bare_text(node))
                self.calls.update((node.start_byte, arguments) for node in match.get("callee", ()))
                self.callbacks.update((node.start_byte, arguments) for node in match.get("callback", ()))

    def _scopes_with(self, capture: str) -> set[Scope]:
        spans = set(self._spans[capture]) - set(self._spans[f"{capture}.harmless"])
        starts = sorted(span.start for span in spans)
        scopes = {use.scope for use in self._program.occurrences} if starts else set()
        return {scope for inner in scopes for scope in inner.chain() if _any_within(starts, scope)}

    def _calls_of(self, functions: set[Scope]) -> list[Occurrence]:
        names = {
            self.definitions[scope.start].binding for scope in functions if scope.start in self.definitions
        }
        return [use for name in names if name for use in name.reads if use.start in self.calls]

    def _occurrences_in(self, spans: Iterable[Span]) -> Iterator[Occurrence]:
        return chain.from_iterable(_between(self._program.occurrences, *span) for span in _disjoint(spans))

    def _words(self, spans: Iterable[Span]) -> dict[str, list[int]]:
        words: dict[str, list[int]] = {}
        for span in _disjoint(spans):
            for word in self._program.language.identifier.finditer(self._program.document.text, *span):
                words.setdefault(word.group(), []).append(word.start())
        return words

    def _bare_text(self, node: tree_sitter.Node) -> str:
        return self._program.document.text[node.start_byte : node.end_byte].strip(_QUOTES)


@lru_cache(maxsize=2)
def references_of(program: Program) -> References:
    return References(program)


def may_pass_over(binding: Binding, use: Occurrence, language: Language) -> bool:
    """Whether the look-up for `use` may find nothing suitable in `binding`, and go on outwards."""
    if not (use.reads or use.role == "write.super") or not falls_through(binding.scope, language):
        return False
    has_value = binding.kind == "parameter" or (is_surely_bound(binding, use) and not binding.deletions)
    return not has_value or _calls_a_value(binding, use)


def _calls_a_value(binding: Binding, use: Occurrence) -> bool:
    """Such a call passes over the variable unless it happens to hold a function."""
    return use.role == "call" and any(write.role != "function" for write in binding.writes[:8])


def _any_within(offsets: list[int], scope: Scope) -> bool:
    return bisect_left(offsets, scope.start) < bisect_left(offsets, scope.end)


def _between(occurrences: list[Occurrence], start: int, end: int) -> list[Occurrence]:
    first, stop = (bisect_left(occurrences, at, key=lambda each: each.start) for at in (start, end))
    return occurrences[first:stop]


def _disjoint(spans: Iterable[Span]) -> Iterator[Span]:
    """The same text in order, with no part of it twice."""
    done = 0
    for start, end in sorted(spans):
        if end > done:
            yield Span(max(start, done), end)
            done = end
