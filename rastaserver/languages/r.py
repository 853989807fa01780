"""R."""

import re
from collections.abc import Iterator
from importlib.resources import files

import tree_sitter

from rastaserver.languages.language import COMPARISONS, Language

_KEYWORDS = """if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_
NA_character_ NA_complex_"""
# What `ls()` lists in the packages that R attaches when it starts.
_BUILTINS = files("rastaserver.languages").joinpath("r_builtins.txt").read_text("utf-8")
_TIDYVERSE = "dplyr forcats ggplot2 lubridate purrr readr stringr tibble tidyr"


def _load_grammar() -> tree_sitter.Language:
    from tree_sitter_language_pack import get_language

    return get_language("r")


def _find_open_modules(code: str) -> list[str]:
    packages = re.findall(r"""(?:library|require)\(["']?([\w.]+)""", code)
    return packages + _TIDYVERSE.split() * ("tidyverse" in packages)


def _targets(target: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    """The `x` of `x[1]`, `x$a` or `names(x)`, however they are nested."""
    node: tree_sitter.Node | None = target
    while node and node.type != "identifier":
        if node.type == "call":
            arguments = node.child_by_field_name("arguments")
            first = arguments.child_by_field_name("argument") if arguments else None
            node = first.child_by_field_name("value") if first else None
        else:
            node = node.child_by_field_name("function") or node.child_by_field_name("lhs")
    if node:
        yield node


R = Language(
    name="r",
    extensions=(".r",),
    load_grammar=_load_grammar,
    comment="#",
    keywords=frozenset(_KEYWORDS.split()),
    identifier=re.compile(r"(?:[^\W\d_]|\.(?=[^\W\d]))[\w.]*"),
    builtins=frozenset(_BUILTINS.split()),
    # Any function with a dot in its name may be the S3 method of a generic in some package.
    hooks=re.compile(r".*\..*"),
    targets=_targets,
    names_argument=lambda keyword, parameter: parameter.startswith(keyword),
    blocks=frozenset({"braced_expression"}),
    strings=frozenset({"string"}),
    name_pattern=re.compile(r"[^\W\d_][\w.]*"),
    member_operators=("$", "@", "::"),
    text_pattern=re.compile(r"""#.*|(?P<quote>["'`])(?s:\\.|.)*?(?:(?P=quote)|\Z)"""),
    declaration_prefix=re.compile(r"(?:\bfunction|\\) *\((?:[^()]*,)?\s*$|\bfor *\($|-> *$"),
    import_prefix=re.compile(r"\b(?:library|require)\($"),
    find_open_modules=_find_open_modules,
    string_reach="everything",
    has_lazy_arguments=True,
    companion_extensions=(".rnw",),
    falls_through=True,
    confusable=(
        COMPARISONS,
        ("+", "-", "*", "/", "%%", "%/%"),
        ("&&", "||"),
        ("&", "|"),
        ("TRUE", "FALSE"),
        ("min", "max"),
        ("nrow", "ncol"),
        ("break", "next"),
    ),
)
