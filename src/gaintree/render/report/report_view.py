"""All that a report shows. It comes from counts alone, so it holds no rows."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.limits import MAX_REPORT_NODES
from gaintree.options.doors import for_page
from gaintree.predict.counting import NewRows
from gaintree.predict.figures import old_and_new_shares, segment_figures, stability_text
from gaintree.predict.importance import importances
from gaintree.predict.scores import Scores
from gaintree.render.pictures.svg import checked_title
from gaintree.render.report import headlines
from gaintree.render.report.command import ReportOrigin, command_of
from gaintree.render.report.curves import curves_of
from gaintree.render.report.plots import charts_of
from gaintree.render.report.segment_table import segment_columns, segment_key
from gaintree.render.report.subtrees import Subtree, segment_intervals, subtrees_of
from gaintree.render.text.segments import unseen_rows, unseen_text, warn_of_unknown_labels
from gaintree.render.view.fields import grammar
from gaintree.render.view.fonts import printable
from gaintree.render.view.records import NodeView, RankingView, ReportView, ScoresView, SizeView
from gaintree.render.view.tree_view import Viewer
from gaintree.render.wording import Wording
from gaintree.render.wording.sentences import certificate_text, decision_text, sharing_text
from gaintree.support.arrays import Floats
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import format_count, format_leaves, format_rows
from gaintree.tree.privacy import without_unused_values
from gaintree.tree.schema import Schema
from gaintree.tree.shown import shown_title
from gaintree.tree.split import BLEND
from gaintree.tree.tree import PrunedTree, Tree

UNTESTED = "These are of the training rows, as the report was made with no labelled test rows."


def report_of(
    schema: Schema,
    tree: Tree,
    *,
    algorithm: str,
    best_subtree: Callable[[int], PrunedTree],
    notices: Sequence[str] = (),
    certificate: Certificate | None = None,
    new: NewRows | None = None,
    title: str | None = None,
    origin: ReportOrigin | None = None,
) -> ReportView:
    """The view of a report on a tree, with any `new` rows as its test rows.

    `best_subtree` gives the best pruned subtree for a size of up to MOST_PRUNED_LEAVES.
    """
    if len(tree) > MAX_REPORT_NODES:
        raise GaintreeError(
            f"The tree has {len(tree):,} nodes, and a report holds at most {MAX_REPORT_NODES:,}. "
            "Learn a smaller tree with `max_leaves` or `max_depth`, or export SVG, which folds it."
        )
    title = checked_title(title)
    if new:
        notices = [*notices, *_notices_of(schema, new)]
    schema, tree, notices = without_unused_values(schema, tree, notices)
    stops = subtrees_of(tree, best_subtree, new)
    whole = stops[-1]
    viewer = Viewer(schema, tree, new)
    sizes = [
        size_view(schema, each, intervals, viewer.joined_nodes(each.tree, each.origins, each.new))
        for each, intervals in zip(stops, segment_intervals(stops), strict=True)
    ]
    facts = [
        f"{algorithm} {tree.target.purpose} tree",
        format_leaves(tree.n_leaves),
        f"depth {tree.depth}",
    ]
    return ReportView(
        view=viewer.view(sizes),
        grammar=grammar(),
        command=command_of(tree, origin),
        title=title or f"What predicts {whole.words.in_full(whole.words.subject)}",
        basis=f"{_basis(whole)} {sharing_note(whole)}".rstrip(),
        tested=whole.tested,
        weighting=whole.words.weights_note,
        sharing=sharing_text(tree),
        charts_note="" if whole.tested else UNTESTED,
        charts=[(str(chart.__html__()), caption) for chart, caption in charts_of(stops)],
        curves=curves_of(stops),
        facts=" · ".join(facts),
        certificate=certificate_text(tree, certificate) if certificate else "",
        method=tree.method.rule,
        notices=[printable(for_page(notice)) for notice in notices],
    )


def size_view(
    schema: Schema,
    subtree: Subtree,
    intervals: Floats | None = None,
    joined_nodes: dict[int, NodeView] | None = None,
) -> SizeView:
    """All that is shown for one size of a tree: a stop of the report's slider, or a whole tree."""
    tree, words, origins = subtree.tree, subtree.words, subtree.origins
    segments, figures = segment_figures(tree, subtree.new, intervals)
    key = segment_key(words, figures)
    if subtree.new:
        key += " " + stability_text(*old_and_new_shares(tree, subtree.new, segments))
    shares = importances(schema, tree)
    names = {column.name: shown_title(column) for column in schema.columns}
    return SizeView(
        leaves=tree.n_leaves,
        splits=origins[~tree.is_leaf].tolist(),
        replaced=joined_nodes or {},
        cutoff=tree.decision.cutoff,
        decision=decision_text(tree),
        segments=origins[segments].tolist(),
        figures={name: values.tolist() for name, values in figures.items()},
        columns=segment_columns(words, figures),
        sorted_by=tree.target.value_name,
        answer_heading=words.say(words.phrases.answer_heading),
        key=key,
        scores=[_scores_view(words, *each) for each in subtree.scores.items()],
        lead=headlines.lead(subtree, len(segments)),
        findings=headlines.findings(subtree, int(np.sum(figures.get("moved", 0)))),
        highlights=headlines.highlights(subtree, segments, figures),
        importances=[(names[name], round(x, 6)) for name, x in shares.items() if x > 0],
    )


def _scores_view(words: Wording, table: str, scores: Scores) -> ScoresView:
    """A tree's scores on one table, with what the page needs to move its cut-off."""
    ranking, positive = None, scores.decision.positive
    if words.tree.has_cutoff and positive is not None:
        rows, weights = scores.counts.rows.total, scores.truth.total
        groups = np.flatnonzero(rows)
        scale = scores.n_rows / weights.sum()  # so that the weights have a mean of 1
        ranking = RankingView(
            chances=scores.ranking[groups].round(12).tolist(),
            selected=(scores.answers[groups] == positive).tolist(),
            rows=rows[groups].tolist(),
            weights=(scale * weights[groups]).tolist(),
            hits=(scale * scores.truth.of_class(positive)[groups]).tolist(),
        )
    skill = scores.skill if math.isfinite(scores.skill) else None
    return ScoresView(table, words.score(scores), skill, ranking)


def _basis(whole: Subtree) -> str:
    """A sentence on which rows the scores are from."""
    if whole.tested:
        return f"The tree is tested on {format_rows(whole.scores['test'].n_rows)}."
    if whole.new:
        return "The new rows have no labels, so scores are from training, and may flatter the tree."
    return "All figures are from training, and may flatter the tree."


def sharing_note(whole: Subtree) -> str:
    """A sentence on the scores that only come near the model's, as a blank blends some rows."""
    tree, new = whole.tree, whole.new
    tables = ["training"] if tree.counts.unshared else []
    if new and whole.tested and not new.blends and new.rows[tree.splits.blank == BLEND].any():
        tables.append("test")
    if not tables:
        return ""
    return (
        f"The {' and '.join(tables)} scores and costs are approximate, as they take a row with a "
        "blank to stop at the split that asks for it."
    )


def _notices_of(schema: Schema, new: NewRows) -> Iterator[str]:
    """Notices on the test rows. None of them quotes a cell."""
    if new.labelled and new.unknown_labels:
        warn_of_unknown_labels(schema, new)
        rows = format_count(new.unknown_labels.total(), "test row has", "test rows have")
        yield f"{rows} a label that is not a class of the model. The scores leave those out."
    if unseen := unseen_rows(new):
        yield f"In the test rows: {unseen_text(schema, unseen)}"
