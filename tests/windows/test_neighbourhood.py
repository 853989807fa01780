import pytest

from rastaserver.languages.evidence import Evidence
from rastaserver.languages.neighbourhood import neighbourhood
from rastaserver.languages.program import analyse
from rastaserver.languages.sites import variable_sites
from rastaserver.languages.windows import cut, window_of
from rastaserver.text.document import Document

FUNCTIONS = {
    "python": ("class A:\n{}", "    def fN(a, b):\n        c = a + b * N\n        while c > b:\n            c -= a\n        return c * c + a\n"),
    "java": ("class A {{\n{}}}\n", "int fN(int a, int b) {\nint c = a + b * N;\nwhile (c > b) { c -= a; }\nreturn c * c + a;\n}\n"),
    "r": ("{}", "fN <- function(a, b) {\nc <- a + b * N\nwhile (c > b) { c <- c - a }\nc * c + a\n}\n"),
}  # fmt: skip


def seen_at(document, offset):
    program = analyse(document)
    window = window_of(program, next(body for body in cut(program) if program.token_index(offset) in body))
    evidence = [Evidence(program).describe(site).tolist() for site in variable_sites(program, window)]
    return len(program.tokens), window.text, evidence


@pytest.mark.parametrize("language", FUNCTIONS)
def test_the_edited_window_and_its_evidence_are_as_in_the_whole_file(language):
    frame, function = FUNCTIONS[language]
    text = frame.format("".join(function.replace("N", str(number)) for number in range(200)))
    at = text.index("* 90")
    edited = Document(f"{text[:at]}* a {text[at:]}", language)
    size, *near = seen_at(neighbourhood(analyse(Document(text, language)), edited), at)
    whole_size, *whole = seen_at(edited, at)
    assert near == whole and size < whole_size / 2
