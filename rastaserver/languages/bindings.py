"""Scopes, bindings and their occurrences: the result of scope resolution."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

VARIABLE_KINDS = frozenset({"variable", "parameter", "field", "pattern"})


@dataclass(eq=False)
class Scope:
    kind: str
    """module, function, class, comprehension, block, or generic (which holds type parameters)."""
    start: int
    end: int
    parent: Scope | None
    bindings: dict[str, Binding] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    """Names declared `global` or `nonlocal`."""
    static: bool = False
    initializer: bool = False
    """It runs while the fields of its class are still being given their values."""
    sealed: bool = False
    """It sees no variable around it, except those that it redirects."""
    dynamic: bool = False
    """Code in it, or in a scope within it, reaches variables by name, as `eval` does."""

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @cached_property
    def owner(self) -> Scope:
        """The function, class or module whose statements these are."""
        return next(scope for scope in self.chain() if scope.kind not in ("block", "comprehension"))


@dataclass(eq=False)
class Loop:
    start: int
    end: int
    body_start: int
    parent: Loop | None
    variables: list[Binding] = field(default_factory=list)

    def chain(self) -> Iterator[Loop]:
        loop: Loop | None = self
        while loop:
            yield loop
            loop = loop.parent


@dataclass(frozen=True, slots=True)
class Arm:
    """A branch that rules out the later ones of its statement, which lie between `end` and `fork_end`."""

    end: int
    fork_end: int
    parent: Arm | None

    def rules_out(self, offset: int) -> bool:
        arm: Arm | None = self
        while arm and arm.fork_end <= offset:
            arm = arm.parent
        return arm is not None and arm.end <= offset


@dataclass(eq=False)
class Binding:
    name: str
    kind: str
    """One of VARIABLE_KINDS, or function, class, import or method."""
    scope: Scope
    start: int
    """Where it is first bound."""
    visible: int = 0
    """Where it comes into scope."""
    type: str = ""
    modifiers: frozenset[str] = frozenset()
    occurrences: list[Occurrence] = field(default_factory=list)

    @cached_property
    def writes(self) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.writes]

    @cached_property
    def reads(self) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.reads]

    @cached_property
    def deletions(self) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.role == "delete"]

    @cached_property
    def is_captured(self) -> bool:
        """It is used from a function or class other than its own."""
        return any(occurrence.scope.owner is not self.scope.owner for occurrence in self.occurrences)


@dataclass(slots=True, eq=False)
class Occurrence:
    start: int
    end: int
    name: str
    role: str
    """The query's capture: read, write, update, parameter, and so on."""
    scope: Scope
    loop: Loop | None
    reads: bool
    writes: bool
    effective: int
    """Where the value that it writes can first be read."""
    branch_end: int
    """The end of the innermost part of the program that may be skipped."""
    uncertain: bool
    """It may mean something other than the variable, such as a column of a data frame."""
    steps_loop: bool
    binding: Binding | None = None
    arm: Arm | None = None
    mask_start: int = -1
    """The start of the innermost region that makes it uncertain."""
    temporary: bool = False
    """The variable that it writes is unbound again at `branch_end`."""
    exact_type: bool = False
    """A value of a narrower type would not compile here."""
