"""Judges of a rename that know nothing of our scope resolution. None of them runs the code that it judges."""

from typing import NamedTuple, Protocol


class Sample(NamedTuple):
    code: str
    path: str
    package: str = ""


class Change(NamedTuple):
    code: str
    old: str
    new: str


class Judge(Protocol):
    def load(self, sample: Sample) -> bool:
        """Makes it the original that changes are compared with. False if it does not compile."""

    def fault(self, change: Change) -> str | None:
        """How the changed code differs from the original in more than one variable's name."""
