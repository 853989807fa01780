"""Self-contained HTML pages, from the templates in `templates/`. Every value is escaped.

A page extends `page.html`, whose policy lets it load nothing and run only scripts that carry `nonce`.
"""

import secrets
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from rastaserver.classroom.output import write_atomically


def write_page(path: Path, template: str, **values: Any) -> None:
    write_atomically(
        path, _environment().get_template(template).generate(nonce=secrets.token_hex(), **values)
    )


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("rastaserver.classroom"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
