"""The report: one page that explores the tree, and works offline."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.resources import files

from jinja2.utils import htmlsafe_json_dumps

from gaintree.errors import GaintreeError
from gaintree.limits import MAX_REPORT_NODES
from gaintree.render.pictures.lettering import counted
from gaintree.render.pictures.templates import template
from gaintree.render.report.contents import contents
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import format_rows, format_share, format_value
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

# They share one scope, and each uses only those before it.
SCRIPTS = (
    "model", "elements", "cells", "predict", "folding", "layout", "viewport", "drawing", "explorer",
    "worksheet", "form", "rules", "main",
)  # fmt: skip
STYLES = ("page", "tree", "panels")


def to_html(
    schema: Schema,
    tree: Tree,
    *,
    algorithm: str,
    importances: Mapping[str, float],
    notices: Sequence[str] = (),
    certificate: Certificate | None = None,
) -> str:
    if len(tree) > MAX_REPORT_NODES:
        raise GaintreeError(
            f"The tree has {len(tree):,} nodes, and a report holds at most {MAX_REPORT_NODES:,}. "
            "Learn a smaller tree with max_leaves or max_depth, or export SVG, which folds it."
        )
    script = "\n".join(_source(f"{name}.js") for name in SCRIPTS)
    style = "\n".join(_source(f"{name}.css") for name in STYLES)
    used = [(name, share) for name, share in importances.items() if share > 0]
    return template("report/page.jinja").render(
        target=format_value(schema.target.name),
        facts=[
            f"{algorithm} {'regression' if tree.regression else 'classification'} tree",
            counted(tree.n_leaves, "leaf", "leaves"),
            f"depth {tree.depth}",
            format_rows(float(tree.weight[0])),
        ],
        certificate=certificate,
        notices=[_printable(str(notice)) for notice in notices],
        method=tree.method,
        importances=[
            (format_value(name), f"{share:.4f}", format_share(share))
            for name, share in sorted(used, key=lambda item: -item[1])
        ],
        unused=counted(len(schema.columns) - len(used), "other column", "other columns")
        if len(used) < len(schema.columns)
        else "",
        data=htmlsafe_json_dumps(contents(schema, tree), separators=(",", ":"), allow_nan=False),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
    )


def _source(name: str) -> str:
    return files("gaintree.render.report").joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """For the content security policy, which lets nothing else run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _printable(text: str) -> str:
    return text if text.isprintable() else format_value(text)
