"""Turning a function into the top-level script that a beginner would have written."""

import random
import re
import textwrap
from collections.abc import Callable

from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.windows import render
from rastaserver.text.document import Document

# Parameters, each with whether it is used as a sequence; the body; a source of variety.
Writer = Callable[[dict[Binding, bool], str, random.Random], str | None]


def as_script(program: Program, body: range, rng: random.Random) -> Program | None:
    """The function in the middle of `body`, reading its parameters and printing its result."""
    middle = program.tokens[body[len(body) // 2]].start
    scope = next((o.scope.owner for o in program.occurrences if o.start >= middle), None)
    if scope is None or scope.kind != "function" or program.language.name not in _WRITERS:
        return None
    header = program.tokens[program.token_index(scope.start)].line
    last = program.tokens[program.token_index(scope.end - 1)].line
    lines = [line for line in program.lines[header : last + 1] if line.depth > program.lines[header].depth]
    if len(lines) < 4:
        return None
    text = "".join(piece.text for piece in render(program, [range(lines[0].first, lines[-1].stop)]))
    parameters = {
        binding: _is_sequence(program, binding)
        for binding in scope.bindings.values()
        if binding.kind == "parameter"
    }
    script = _WRITERS[program.language.name](parameters, textwrap.dedent(text), rng)
    if script is None:
        return None
    result = analyse(Document(script, program.language.name))
    return None if any(line.broken for line in result.lines) else result


def _is_sequence(program: Program, binding: Binding) -> bool:
    for occurrence in binding.reads:
        index = program.token_index(occurrence.start)
        before = [token.text for token in program.tokens[max(index - 2, 0) : index]]
        after = [token.text for token in program.tokens[index + 1 : index + 2]]
        if after in (["["], ["."]) or before in (["len", "("], ["length", "("]) or before[-1:] == ["in"]:
            return True
    return False


def _python(parameters: dict[Binding, bool], body: str, rng: random.Random) -> str | None:
    if re.search(r"\b(self|cls|yield|await|def)\b", body):
        return None
    numbers = [binding.name for binding, is_sequence in parameters.items() if not is_sequence]
    lines = [f"{name} = int(input())" for name in numbers]
    if len(numbers) > 1 and rng.random() < 0.8:
        lines = [f"{', '.join(numbers)} = map(int, input().split())"]
    readers = ("list(map(int, input().split()))", "[int(x) for x in input().split()]", "input()")
    lines += [
        f"{each.name} = {rng.choice(readers)}" for each, is_sequence in parameters.items() if is_sequence
    ]
    body = re.sub(r"(?m)^( +)return (.+)$", r"\1print(\2)\n\1exit()", body)
    body = re.sub(r"(?m)^return (.+)$", r"print(\1)", body)
    return "\n".join([*lines, re.sub(r"(?m)^( *)return$", r"\1exit()", body)])


def _java(parameters: dict[Binding, bool], body: str, rng: random.Random) -> str | None:
    scanner = rng.choice(("sc", "in", "scanner", "input"))
    readers = {"int": "nextInt", "long": "nextLong", "double": "nextDouble", "String": "next"}
    lines = [f"Scanner {scanner} = new Scanner(System.in);"]
    for binding in parameters:
        element = binding.type.removesuffix("[]")
        if element not in readers:
            return None
        read, name = f"{scanner}.{readers[element]}()", binding.name
        if element == binding.type:
            lines.append(f"{element} {name} = {read};")
        else:
            lines.append(f"{binding.type} {name} = new {element}[{scanner}.nextInt()];")
            lines.append(f"for (int i = 0; i < {name}.length; i++) {name}[i] = {read};")
    body = re.sub(r"(?m)^return (.+);$", r"System.out.println(\1);\nreturn;", body).removesuffix("return;\n")
    return "\n".join(
        ["public class Main {", "public static void main(String[] args) {", *lines, body, "}", "}"]
    )


def _r(parameters: dict[Binding, bool], body: str, rng: random.Random) -> str | None:
    lines = [
        f"{binding.name} <- c({', '.join(str(rng.randrange(20)) for _ in range(4))})"
        if is_sequence
        else f"{binding.name} <- {rng.choice((2, 5, 10, 100))}"
        for binding, is_sequence in parameters.items()
    ]
    return "\n".join([*lines, re.sub(r"\breturn\(", "print(", body)])


_WRITERS: dict[str, Writer] = {"python": _python, "java": _java, "r": _r}
