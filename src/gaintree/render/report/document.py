"""A page in one file, which runs nothing but its own script and asks for nothing."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from gaintree.render.displays import Html
from gaintree.render.pictures.templates import template


def document(name: str, styles: Sequence[str], scripts: Sequence[str], **values: Any) -> Html:
    script = "\n".join(source(f"{each}.js") for each in scripts)
    style = "\n".join(source(f"{each}.css") for each in styles)
    page = template(f"report/{name}.jinja").render(
        script=script, script_hash=_hash(script), style=style, style_hash=_hash(style), **values
    )
    return Html(page)


def source(name: str) -> str:
    return files("gaintree.render.report").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """For the content security policy."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
