"""The real words that can stand at a cursor: the document's, the language's and its libraries'."""

import re
from collections.abc import Iterator

from rastaserver.feedback.completion_context import CompletionContext, Role
from rastaserver.languages.bindings import Binding
from rastaserver.languages.library import load_library
from rastaserver.languages.program import Program
from rastaserver.languages.visibility import names_visible_at
from rastaserver.text.document import Document, changed_span

SEARCH_RADIUS = 6_000
"""In characters, on each side of the cursor."""


class Candidates:
    def __init__(self, document: Document, context: CompletionContext, program: Program) -> None:
        """`program` may be the analysis of a slightly older text than `document`."""
        self._document, self._context, self._program = document, context, program
        self._change = changed_span(program.document.text, document.text)
        self._library = load_library(document.language)
        self._visible = self._find_visible_bindings()
        self.members = self._find_receiver_members()
        """All members of the receiver, or none if its type is not known."""

    def list_document_words(self) -> dict[str, str]:
        """With their kinds. Keywords are included."""
        context, language = self._context, self._program.language
        if context.is_imported or self.members:
            return {}
        is_member = context.role is Role.MEMBER
        words = dict.fromkeys(self._find_unbound_words(), "member" if is_member else "text")
        for name, binding in self._visible.items():
            if not is_member or binding.scope.kind == "class":
                words[name] = "function" if binding.kind in ("function", "method", "class") else "variable"
        return words if is_member else words | dict.fromkeys(language.keywords - {"_"}, "keyword")

    def list_library_words(self) -> tuple[frozenset[str], str]:
        """The words, and the kind that they share."""
        context, library, language = self._context, self._library, self._program.language
        if context.role is Role.MODULE:
            parts = (
                name.rpartition(".") if "." in language.member_operators else ("", "", name)
                for name in library.modules
            )
            return frozenset(name for package, _, name in parts if package == context.receiver), "module"
        if context.role is Role.MEMBER:
            # A member of a listed module, such as `sys.stdin`, is an object.
            qualified = self._resolve_import(context.receiver)
            is_module = context.is_imported or (
                qualified and not library.get_members(qualified.partition(".")[0])
            )
            if self.members or is_module:
                return self.members, "member"
            return library.all_type_members, "library member"
        attached = (library.get_members(name) for name in language.find_open_modules(self._document.code))
        return language.builtins.union(language.library, *attached), "builtin"

    def is_out_of_scope_word(self, word: str) -> bool:
        """Whether `word` may be valid all the same: a name bound elsewhere, or any library's member."""
        if self._context.role is not Role.MEMBER:
            return word in self._program.chosen_names
        owners = (*self._library.types.values(), *self._library.modules.values())
        return not self.members and any(word in each for each in owners)

    def _find_visible_bindings(self) -> dict[str, Binding]:
        document, change, start = self._document, self._change, self._context.word.start
        line = document.text[document.line_starts[document.position(start).line] : start]
        offset = start if start <= change.start else max(start - len(change.text), change.start)
        return names_visible_at(self._program, offset, len(line) - len(line.lstrip()))

    def _find_receiver_members(self) -> frozenset[str]:
        context = self._context
        binding = self._visible.get(context.receiver.partition(".")[0])
        if context.role is not Role.MEMBER or self._document.text.endswith(("$", "@"), 0, context.word.start):
            return frozenset()
        if context.is_imported or "." not in self._program.language.member_operators:
            return self._library.get_members(context.receiver)
        if binding and binding.kind == "import":
            return self._library.get_members(self._resolve_import(context.receiver))
        if binding is None:
            owner = context.receiver
        elif binding.name == context.receiver:
            owner = "[]" if binding.type.endswith("[]") else binding.type.partition("<")[0]
        else:
            return frozenset()
        # A student's own Stack or List is not the library's.
        is_own_type = re.search(rf"(?:class|interface|record) +{re.escape(owner)}\b", self._document.code)
        return frozenset() if is_own_type else self._library.get_members(owner)

    def _resolve_import(self, receiver: str) -> str:
        """The qualified name of an imported `receiver`, or else the empty string."""
        first, dot, rest = receiver.partition(".")
        binding = self._visible.get(first)
        if binding is None or binding.kind != "import":
            return ""
        document = self._program.document
        before = document.text[document.line_starts[document.position(binding.start).line] : binding.start]
        package, original = re.search(r"\bfrom +(\S+)", before), re.search(r"([\w.]+) +as +$", before)
        return (f"{package[1]}." if package else "") + (original[1] if original else first) + dot + rest

    def _find_unbound_words(self) -> Iterator[str]:
        """Those in the same role as the word at the cursor: members, or names from elsewhere."""
        text, program, change, word = self._document.code, self._program, self._change, self._context.word
        language, is_member = program.language, self._context.role is Role.MEMBER
        start, end = max(word.start - SEARCH_RADIUS, 0), word.end + SEARCH_RADIUS
        for match in language.name_pattern.finditer(text, start, end):
            at = match.start()
            # Where the text is unchanged, the program knows which words are code.
            old = at if at < change.start else at - len(change.text) + change.end - change.start
            is_new = change.start <= at < change.start + len(change.text)
            is_code = is_new or (program.tokens and program.tokens[program.token_index(old)].start == old)
            occurrence = None if is_new else program.occurrence_at.get(old)
            if at == word.start or not is_code or (occurrence and occurrence.binding):
                continue
            if text.endswith(language.member_operators, 0, at) == is_member:
                yield match.group()
