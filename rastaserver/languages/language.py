"""What a language module has to say about its language. `docs/architecture.md` lists the query captures."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Literal

import tree_sitter

from rastaserver.languages.rewrites import Rewrite

QUOTED = r"""\"(?:\\.|[^"\\\r\n])*+"?|'(?:\\.|[^'\\\r\n])*+'?"""
TRIPLE_QUOTED = r"""(?P<quotes>\"{3}|'{3})(?s:\\.|.)*?(?:(?P=quotes)|\Z)"""


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    extensions: tuple[str, ...]
    load_grammar: Callable[[], tree_sitter.Language]
    comment: str
    """What starts a line comment."""
    keywords: frozenset[str]
    blocks: frozenset[str]
    """Node types whose children are statements."""
    strings: frozenset[str]
    """Node types that are read as one token."""
    confusable: tuple[tuple[str, ...], ...]
    """Groups of operators and words that can stand in each other's place."""
    identifier: re.Pattern[str]
    """A name that needs no quoting, and that the language gives no special treatment."""
    builtins: frozenset[str]
    """Names that mean something without being defined, and so should not be given to anything else."""
    hooks: re.Pattern[str]
    """Names of functions that the language or its usual tools look for."""
    library: frozenset[str] = frozenset()
    """Names that a local variable may hide, but that cannot be defined again at the top level."""
    macros: re.Pattern[str] | None = None
    """Names that an unseen header may define as macros. So may any that a file uses without declaring it."""
    line_starters: frozenset[str] = frozenset()
    """Node types that start a line without being a statement of a block."""
    name_pattern: re.Pattern[str] = re.compile(r"[^\W\d]\w*")
    """A name or a keyword, for completion in text that does not parse yet."""
    text_pattern: re.Pattern[str] = re.compile(
        rf"//.*|/\*(?s:.*?)(?:\*/|\Z)|{TRIPLE_QUOTED}|{QUOTED}|`[^`]*`?"
    )
    """A comment or a string, even if it is not closed yet."""
    declaration_prefix: re.Pattern[str] = re.compile(
        r"(?:\b(?!(?:return|new|else|throw|case|await|yield|assert|typeof|in|of|range|if|echo"
        r"|public|private|protected|static|final|abstract)\b)\w+|\w>+|\]) +$"
    )
    """The end of a line before a name that is declared, or that may be defined in another file."""
    import_prefix: re.Pattern[str] | None = None
    """The same before a module of the group `package`, if any, or before a member of the group `module`."""
    find_open_modules: Callable[[str], Iterable[str]] = lambda _code: ()
    """The modules whose members the code can use without qualification."""
    member_operators: tuple[str, ...] = (".",)
    indent: str = ""
    """One level of indentation in the model's input; empty where braces say the same."""
    declares: bool = False
    """Only a declaration makes a variable."""
    ordered: bool = False
    """A variable is in scope only from where it is first bound, unless the query says that it is hoisted."""
    assigns_outwards: bool = False
    """An assignment makes a variable only if none of that name is in scope."""
    tracks_assignment: bool = False
    """The compiler checks that a variable has a value when it is read, and keeps it if it is captured."""
    rejects_unused: bool = False
    """A local variable that is never read does not compile."""
    falls_through: bool = False
    """Reading a local variable that has no value yet reads the outer one of that name."""
    fits: Callable[[str, str], bool] = str.__eq__
    """Whether a value of the first declared type may be used where the second was."""
    type_of: Callable[[tree_sitter.Node, str, Callable[[int], str]], str] | None = None
    """A declared name's type where no query gives it, from the text and the types of names by offset."""
    targets: Callable[[tree_sitter.Node], Iterable[tree_sitter.Node]] = lambda node: (node,)
    """The names that a compound target assigns to, for captures that end in `.targets`."""
    has_coding_line: bool = False
    """A file can declare its encoding in a comment, as in PEP 263."""
    rewrites: tuple[Rewrite, ...] = ()
    """For syntax that the grammar does not know yet."""
    string_reach: Literal["nothing", "top level", "everything"] = "nothing"
    """The variables that a library can look up when it is handed a string."""
    has_lazy_arguments: bool = False
    """A function can see the expressions of its arguments."""
    functions_know_names: bool = False
    """A function object carries the name that it was defined with."""
    shares_top_level: bool = True
    """Files in one directory can use each other's top-level names without an import."""
    links_declarations: bool = False
    """Top-level declarations of one name in two files are the same thing."""
    companion_extensions: tuple[str, ...] = ()
    """Of files that may use its names, and that we do not analyse."""
    names_argument: Callable[[str, str], bool] | None = None
    """Whether a keyword in a call can select the parameter of that name. None: calls have no keywords."""

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        return self.load_grammar()

    @cached_property
    def query(self) -> tree_sitter.Query:
        return self._load_query(f"{self.name}.scm")

    @cached_property
    def rename_query(self) -> tree_sitter.Query:
        """Apart from `query`, so that it costs nothing until a rename is considered."""
        return self._load_query(f"{self.name}.rename.scm")

    def confused_with(self, text: str) -> tuple[str, ...]:
        if text.isdecimal():
            return tuple(number for number in ("0", "1", "2") if number != text)
        return tuple(other for group in self.confusable if text in group for other in group if other != text)

    def _load_query(self, name: str) -> tree_sitter.Query:
        source = files("rastaserver.languages").joinpath("queries", name).read_text("utf-8")
        return tree_sitter.Query(self.grammar, source)


COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
C_LIKE_CONFUSABLE = (
    COMPARISONS,
    ("+", "-", "*", "/", "%"),
    ("=", "+=", "-=", "*="),
    ("&&", "||"),
    ("++", "--"),
    ("true", "false"),
    ("min", "max"),
    ("break", "continue"),
)
