"""The R code inside help pages (Rd) and vignettes, as scripts."""

import re
import textwrap

_RD_TOKEN = re.compile(
    r"""
      (?P<macro> \\(?:dontrun|donttest|dontdiff|dontshow|testonly)\{ )
    | (?P<remark> %.* )
    | \\.
    | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | \#(?:\\.|[^\n{}\\%])*
    | [\s\S]
    """,
    re.VERBOSE,
)
_HIDDEN_MACROS = {r"\dontshow{", r"\testonly{"}
_CHUNK = re.compile(
    r"^[ \t]*```+ *\{r\b[^\n]*\n(?P<markdown>.*?)^[ \t]*```|^<<[^\n]*>>=[ \t]*\n(?P<sweave>.*?)^@",
    re.MULTILINE | re.DOTALL,
)


def help_page_examples(page: str) -> str:
    """The examples section as a reader of the help page sees it; empty if there is none."""
    section = re.search(r"^\\examples\s*\{", page, re.MULTILINE)
    if section is None:
        return ""
    pieces: list[str] = []
    openers: list[str] = []
    for token in _RD_TOKEN.finditer(page, section.end()):
        text = token[0]
        if text == "}":
            if not openers:
                break
            if openers.pop() != "{":
                continue
        elif text == "{" or token["macro"]:
            openers.append(text)
        if not token["macro"] and not token["remark"] and _HIDDEN_MACROS.isdisjoint(openers):
            pieces.append(text)
    return _script(re.sub(r"\\([\\%{}])", r"\1", "".join(pieces)))


def vignette_code(vignette: str) -> str:
    """All chunks in one script, since later ones use the variables of earlier ones."""
    chunks = (
        textwrap.dedent(match["markdown"] or match["sweave"] or "") for match in _CHUNK.finditer(vignette)
    )
    return _script(re.sub(r"(?m)^[ \t]*(<<.*>>|#\|.*)[ \t]*\n", "", "\n".join(chunks)))


def _script(code: str) -> str:
    code = textwrap.dedent(code).strip("\n")
    return code and code + "\n"
