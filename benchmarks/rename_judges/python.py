"""Python's compiler as judge: the same instructions, on variables that correspond one to one."""

import ast
import dis
import warnings
from collections import defaultdict
from collections.abc import Iterator
from inspect import CO_OPTIMIZED
from types import CodeType
from typing import NamedTuple

from benchmarks.rename_judges import Change, Sample

# Their order, or their presence, depends on how names sort, how many there are, and which are imported.
_BOOKKEEPING = frozenset({"MAKE_CELL", "EXTENDED_ARG", "PUSH_NULL"})


class _Variable(NamedTuple):
    owner: tuple[int, ...]
    """The way from the module to the code object that holds it."""
    name: str


class _Compiled(NamedTuple):
    literals: list[object]
    """Constants, and the parameter that each keyword selects."""
    instructions: list[tuple[str, object]]


class PythonJudge:
    def __init__(self) -> None:
        self._original = _Compiled([], [])

    def load(self, sample: Sample) -> bool:
        try:
            self._original = _compile(sample.code)
        except SyntaxError, ValueError, RecursionError:
            return False
        return True

    def fault(self, change: Change) -> str | None:
        try:
            changed = _compile(change.code)
        except SyntaxError as error:
            return str(error)
        original = self._original
        if changed.literals != original.literals:
            return "a keyword or a constant differs"
        if [name for name, _ in changed.instructions] != [name for name, _ in original.instructions]:
            return "the instructions differ"
        pairs = set()
        for (name, before), (_, after) in zip(original.instructions, changed.instructions, strict=True):
            if isinstance(before, _Variable) and isinstance(after, _Variable):
                pairs.add((before, after))
            elif before != after and (name, before, after) != ("constant", change.old, change.new):
                return f"{name} has {after!r} for {before!r}"
        if not len(pairs) == len({before for before, _ in pairs}) == len({after for _, after in pairs}):
            return "variables were merged or split"
        renamed = [(before, after) for before, after in pairs if before != after]
        if len(renamed) > 1 or any(before.owner != after.owner for before, after in renamed):
            return "another variable changed"
        stored = {value for name, value in original.instructions if name.startswith("STORE")}
        if any(not before.owner and before not in stored for before, _ in renamed):
            return "a built-in was renamed"
        return None


class _ComprehensionsToGenerators(ast.NodeTransformer):
    """A comprehension shares its function's code object, where two variables of one name look like one."""

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.ListComp(element, generators) | ast.SetComp(element, generators):
                return ast.GeneratorExp(element, generators)
            case ast.DictComp(key, value, generators):
                return ast.GeneratorExp(ast.Tuple([key, value]), generators)
            case ast.Call(ast.Name("all" | "any" | "tuple"), [ast.GeneratorExp() as generator]):
                # The compiler would emit this generator twice.
                node.args = [ast.Starred(generator)]
        return node


def _compile(code: str) -> _Compiled:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(code)
        ast.fix_missing_locations(_ComprehensionsToGenerators().visit(tree))
        module = compile(tree, "<judged>", "exec", dont_inherit=True)
    return _Compiled(list(_literals(tree)), list(_instructions(module, (), {})))


def _literals(tree: ast.Module) -> Iterator[object]:
    nodes = list(ast.walk(tree))
    signatures = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            signatures[node.name].append(node.args)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            signatures[ast.unparse(node.targets[0])].append(node.value.args)
    for node in nodes:
        if isinstance(node, ast.Constant):
            yield repr(node.value)
        elif isinstance(node, ast.Call):
            known = signatures[node.func.id] if isinstance(node.func, ast.Name) else []
            names = [[each.arg for each in (*args.args, *args.kwonlyargs)] for args in known]
            for keyword in node.keywords:
                selected = (each.index(keyword.arg) for each in names if keyword.arg in each)
                yield next(selected, keyword.arg)


def _instructions(
    code: CodeType, path: tuple[int, ...], cells: dict[str, tuple[int, ...]]
) -> Iterator[tuple[str, object]]:
    cells = cells | dict.fromkeys(code.co_cellvars, path)
    instructions = [each for each in dis.get_instructions(code) if each.opname not in _BOOKKEEPING]
    is_class = bool(path) and not code.co_flags & CO_OPTIMIZED
    attributes = {each.argval for each in instructions if each.opname == "STORE_NAME" and is_class}
    yield from (("local", _Variable(path, name)) for name in code.co_varnames)
    for index, each in enumerate(instructions):
        values = each.argval if isinstance(each.argval, tuple) else (each.argval,)
        if isinstance(each.argval, CodeType):
            yield from _instructions(each.argval, (*path, index), cells)
        elif each.opcode in dis.haslocal or each.opcode in dis.hasfree:
            if "DEREF" in each.opname:
                yield each.opname, _Variable(cells.get(each.argval, path), each.argval)
            else:
                # Loading a cell itself only builds a closure, in the order in which the names sort.
                own = (v for v in values if v not in (*code.co_cellvars, *code.co_freevars))
                yield from ((each.opname, _Variable(path, v)) for v in own)
        elif each.opname.endswith(("_GLOBAL", "_NAME")) and each.opname != "IMPORT_NAME":
            yield each.opname, each.argval if each.argval in attributes else _Variable((), each.argval)
        elif each.opname == "LOAD_CONST":
            # Annotations and defaults are keyed by name, and a class knows the function that it is in.
            yield from (("constant", _comparable(value)) for value in values)
        else:
            is_incidental = each.opcode in dis.hasjrel or each.opname == "KW_NAMES"
            yield each.opname.replace("_METHOD", "_ATTR"), None if is_incidental else each.argval


def _comparable(value: object) -> object:
    """Only the names that the compiler adds: `_literals` covers the rest."""
    return value if isinstance(value, str) and value.isidentifier() else None
