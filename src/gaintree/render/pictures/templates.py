"""Loads the templates, with every value escaped unless it is marked as markup."""

from functools import cache
from pathlib import Path

import jinja2

FOLDER = Path(__file__).parent.parent


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_short,
    )
    return environment.get_template(name)


def _short(value: object) -> object:
    """Lengths need no more than a tenth of a pixel."""
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else value
