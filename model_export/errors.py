"""The one exception that front ends show as a message instead of a traceback."""


class UserError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""


def describe_extra_installation(extra: str) -> str:
    """The sentence that says how to install the optional dependencies named `extra`."""
    return f"In a clone of rastaserver, run `uv sync --inexact --extra {extra}`"
