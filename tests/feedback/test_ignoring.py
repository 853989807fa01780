import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rastaserver.feedback.finding import Finding
from rastaserver.feedback.ignoring import Ignores, ignore_edit
from rastaserver.feedback.wrong_variable import RULE
from rastaserver.languages.program import analyse
from rastaserver.text.document import Document, apply_edits

IGNORE = "rastaserver: ignore[wrong-variable]"


def finding_in(code, language="python"):
    at = code.index("odd")
    return analyse(Document(code, language)), Finding(RULE, at, at + 3, "", 0, 0, ())


def is_silenced(code, language="python"):
    program, finding = finding_in(code, language)
    return Ignores(program).silences(finding)


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", "f(odd)\r\nx = 1", f"f(odd)  # {IGNORE}\r\nx = 1"),
        ("python", "f(odd)  # why\r\n", f"f(odd)  # why  # {IGNORE}\r\n"),
        ("python", "if a:\n  x = odd + \\\n 1\n", f"if a:\n  # {IGNORE}\n  x = odd + \\\n 1\n"),
        ("python", "x = 1 + \\\r\n odd + \\\r\n 2", f"# {IGNORE}\r\nx = 1 + \\\r\n odd + \\\r\n 2"),
        ("python", 'x = f"""a\n{odd}\n"""\n', f'# {IGNORE}\nx = f"""a\n{{odd}}\n"""\n'),
        ("java", "f(odd); /* a\nb */", f"// {IGNORE}\nf(odd); /* a\nb */"),
        ("java", 'f(odd, """\na""");', f'// {IGNORE}\nf(odd, """\na""");'),
        ("r", 'paste(odd, "a\nb")', f'# {IGNORE}\npaste(odd, "a\nb")'),
        ("javascript", "x = <p>{odd}\n</p>", f"// {IGNORE}\nx = <p>{{odd}}\n</p>"),
        ("php", "<?php\necho $odd ?>", f"<?php\n// {IGNORE}\necho $odd ?>"),
        ("ruby", "puts odd, <<A\nb\nA\n", f"puts odd, <<A  # {IGNORE}\nb\nA\n"),
    ],
)
def test_the_comment_lands_where_it_is_safe_and_works(language, before, after):
    program, finding = finding_in(before, language)
    assert apply_edits(before, [ignore_edit(program, finding)]) == after
    assert is_silenced(after, language)


def test_no_comment_is_offered_where_none_is_safe():
    assert ignore_edit(*finding_in("<p><?= $odd ?></p>\n", "php")) is None
    assert ignore_edit(*finding_in('a = """\n"""; b = odd + """\n"""')) is None


@pytest.mark.parametrize(
    ("code", "silenced"),
    [
        ("odd  # rastaserver: ignore", True),
        ("odd  # rastaserver: ignore[unusual-code, wrong-variable]", True),
        ("odd  # rastaserver: ignore[unusual-code]", False),
        (f'odd + "# {IGNORE}"', False),
        (f"x  # {IGNORE}\nodd", False),
        (f"# {IGNORE}\nx\nodd", False),
        (f"odd\n# {IGNORE}", False),
    ],
)
def test_what_a_comment_silences(code, silenced):
    assert is_silenced(code) == silenced


PARTS = [
    "a",
    " + ",
    "\\\n",
    "\n",
    "(",
    ")",
    '"""',
    "'",
    "# c",
    " ",
    ",",
    "\r\n",
    "; ",
    "rastaserver: ignore[",
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PARTS), max_size=6), st.lists(st.sampled_from(PARTS), max_size=6))
def test_an_ignore_comment_never_changes_what_python_reads(before, after):
    code = "x = " + "".join(before) + " odd " + "".join(after)
    program, finding = finding_in(code)
    edit = ignore_edit(program, finding) if finding.start in program.occurrence_at else None
    try:
        tree = ast.dump(ast.parse(code))
    except SyntaxError:
        return
    assert edit is None or ast.dump(ast.parse(apply_edits(code, [edit]))) == tree


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(["python", "java", "r"]),
    st.lists(
        st.sampled_from(["rastaserver:", " ignore", *"[],#\n\r'\\ x😀", "//", "/*", "*/", "wrong-variable"])
    ),
)
def test_any_text_silences_only_what_follows_a_directive(language, parts):
    text = "".join(parts)
    program = analyse(Document(text, language))
    ignores, directive = Ignores(program), text.find("rastaserver:")
    for at in range(len(text)):
        if ignores.silences(Finding(RULE, at, at + 1, "", 0, 0, ())):
            assert directive >= 0 and "ignore" in text
            assert program.document.position(at).line >= program.document.position(directive).line
