"""A page in one file, which runs nothing but its own script and asks for nothing."""

import base64
import hashlib
from typing import Any

import msgspec
from msgspec import Struct

from gaintree.render.browser.linking import linked, source
from gaintree.render.displays import Html
from gaintree.render.pictures.templates import template


def document(name: str, style: str, script: str = "", **values: Any) -> Html:
    """The template of this name, under a policy that allows just this style and this script."""
    page = template(f"report/{name}.jinja").render(
        script=script, script_hash=_hash(script), style=style, style_hash=_hash(style), **values
    )
    return Html(page)


def mounted_page(title: str, host: str, view: Struct | None = None) -> Html:
    """A page that runs one of the modules in `browser/hosts/`, on a view that it holds."""
    # No text of a user's can then end the element that holds it.
    data = view and msgspec.json.encode(view).decode().replace("<", "\\u003c")
    script = linked(f"hosts/{host}.js")
    return document("page", source("hosts/page.css"), script, title=title, data=data)


def _hash(source: str) -> str:
    """How a content security policy names a script or a style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
