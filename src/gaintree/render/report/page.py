"""The report: one page to decide from, which works offline."""

from collections.abc import Callable, Iterator, Sequence

from jinja2.utils import htmlsafe_json_dumps

from gaintree.errors import GaintreeError, warn_of
from gaintree.limits import MAX_REPORT_NODES
from gaintree.predict.counting import NewRows
from gaintree.predict.segments import unknown_label_notices, unseen_text
from gaintree.render.displays import Html
from gaintree.render.pictures.captions import Captions
from gaintree.render.pictures.svg import checked_title
from gaintree.render.report.contents import contents
from gaintree.render.report.document import document
from gaintree.render.report.plots import charts_of
from gaintree.render.report.subtrees import Subtree, subtrees_of
from gaintree.render.view.lettering import counted, printable
from gaintree.support.arrays import Flags
from gaintree.tree.answers import certificate_text, sharing_text
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import format_rows
from gaintree.tree.privacy import without_unused_values
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND
from gaintree.tree.tree import Tree

# They share one scope, and each uses only those before it.
SCRIPTS = (
    "formats", "model", "elements", "cells", "predict", "cards", "folding", "layout", "viewport",
    "drawing", "explorer", "input", "worksheet", "form", "segments", "summary", "decision",
    "printing", "main",
)  # fmt: skip
STYLES = ("base", "controls", "page", "tree", "panels", "segments", "decision", "narrow")


def to_html(
    schema: Schema,
    tree: Tree,
    *,
    algorithm: str,
    subtrees: Callable[[int], Flags],
    notices: Sequence[str] = (),
    certificate: Certificate | None = None,
    new: NewRows | None = None,
    title: str | None = None,
) -> Html:
    """`subtrees` gives the splits that are kept for a size of up to MOST_PRUNED_LEAVES."""
    if len(tree) > MAX_REPORT_NODES:
        raise GaintreeError(
            f"The tree has {len(tree):,} nodes, and a report holds at most {MAX_REPORT_NODES:,}. "
            "Learn a smaller tree with max_leaves or max_depth, or export SVG, which folds it."
        )
    title = checked_title(title)
    if new:
        notices = [*notices, *_notices_of(schema, new)]
    schema, tree, notices = without_unused_values(schema, tree, notices)
    captions = Captions(schema, tree)
    sizes = subtrees_of(tree, subtrees, new)
    data = contents(captions, sizes)
    subject = captions.words.subject
    return document(
        "page",
        STYLES,
        SCRIPTS,
        title=title or f"What predicts {subject}",
        whole=data["sizes"][-1],
        basis=_basis(sizes[-1]),
        tested=len(sizes[-1].trials) > 1,
        weighting=captions.words.weighting,
        sharing=sharing_text(tree),
        blending=new and bool((new.rows[tree.splits.blank == BLEND] > 0).any()),
        has_cutoff=len(schema.classes) == 2 and tree.decision.positive is not None,
        charts=charts_of(sizes),
        facts=[
            f"{algorithm} {'regression' if tree.regression else 'classification'} tree",
            counted(tree.n_leaves, "leaf", "leaves"),
            f"depth {tree.depth}",
        ],
        certificate=certificate and certificate_text(tree, certificate),
        notices=[printable(str(notice)) for notice in notices],
        method=tree.method,
        data=htmlsafe_json_dumps(data, separators=(",", ":"), allow_nan=False),
    )


def _basis(whole: Subtree) -> str:
    """Which rows the scores are from."""
    if len(whole.trials) > 1:
        return f"It is tested on {format_rows(whole.trials[1].rows)}."
    if whole.new:
        return "The new rows have no labels, so scores are from training, and may flatter the tree."
    return "All figures are from training, and may flatter the tree."


def _notices_of(schema: Schema, new: NewRows) -> Iterator[str]:
    """On the test rows. None of them quotes a cell."""
    if new.labelled and new.unknown_labels:
        known = bool(new.labelled.rows.total.any())
        warn_of(unknown_label_notices(schema, new.unknown_labels, known))
        rows = counted(new.unknown_labels.total(), "test row has", "test rows have")
        yield f"{rows} a label that is not a class of the model. The scores leave those out."
    if unseen := {name: int(count) for name, count in new.tally.unseen.items() if count}:
        yield f"In the test rows: {unseen_text(unseen)}"
