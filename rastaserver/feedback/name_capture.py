"""Whether code that we cannot read may observe a binding's name, through an argument or a function object."""

from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.languages.r_capture import Argument, is_passed_by_value, list_enclosing_arguments
from rastaserver.languages.references import References
from rastaserver.text.document import Span


def find_capturing_callee(program: Program, references: References, binding: Binding) -> str | None:
    """A function that gets the binding in an argument, and is not known to use only that argument's value."""
    for use in binding.occurrences if program.language.has_lazy_arguments else ():
        node = program.syntax.find_node(Span(use.start, use.end))
        if node is None or use in references.unquoted:
            continue
        for argument in list_enclosing_arguments(node, binding.scope.start):
            name = program.document.text[argument.callee.start_byte : argument.callee.end_byte]
            if not _uses_only_the_value(program, references, name, argument):
                return name
    return None


def is_function_object_exposed(program: Program, references: References, binding: Binding) -> bool:
    """Whether the function is handed on as a value, so that its `__name__` may end up in the output."""
    if not program.language.functions_know_names or all(each.role != "function" for each in binding.writes):
        return False
    known_uses = references.calls.keys() | references.callbacks.keys() | references.called_starts
    return any(use.start not in known_uses for use in binding.reads)


def _uses_only_the_value(program: Program, references: References, name: str, argument: Argument) -> bool:
    if any(method.startswith(f"{name}.") for method in references.quoting_names):
        return False
    callee = program.occurrence_at.get(argument.callee.start_byte)
    binding = callee.binding if callee else None
    # A call passes over a variable that holds no function, such as one named `c` or `max`.
    if binding is None or (name in program.language.builtins and binding.kind == "variable"):
        return is_passed_by_value(name, argument)
    return all(write.role == "function" for write in binding.writes) and name not in references.quoting_names
