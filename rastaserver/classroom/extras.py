"""Optional dependencies."""

from importlib.util import find_spec

from model_export.errors import UserError, describe_extra_installation

_MODULES = {"classroom": ("jinja2", "sklearn", "yaml"), "umap": ("umap",), "ray": ("ray",)}


def require_extra(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise UserError(f"{purpose} needs the `{extra}` extra. {describe_extra_installation(extra)}.")
