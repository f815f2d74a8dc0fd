"""The tree for the report's script, as one list for each fact about the nodes."""

import itertools
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from gaintree.predict.counting import NewRows
from gaintree.predict.figures import figures_of, values_of
from gaintree.render.pictures.captions import Captions
from gaintree.render.view.labels import HOVER_LENGTH, label_lines
from gaintree.render.view.lettering import clipped
from gaintree.render.view.reasons import why_chosen
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.tree.conditions import Condition, leftover, path_conditions
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_ordered
from gaintree.tree.tree import Tree

Json = dict[str, Any]

SPLITS_IN_FULL = 1000  # those of the most rows list every rival that the model kept
FEW_RIVALS = 3  # and the rest this many


def node_facts(captions: Captions, new: NewRows | None, stopping: Collection[int]) -> Json:
    """Rows end at the splits that are `stopping`, so each has a rule of its own."""
    tree, splits = captions.tree, captions.tree.splits
    criterion = tree.method.criterion
    figures = figures_of(tree, tree.rows)
    impurity = criterion.loss if criterion is Criterion.ERRORS else criterion.impurity
    facts: Json = {
        "column": splits.column.tolist(),
        "nBranches": splits.n_branches.tolist(),
        "blank": splits.blank.tolist(),
        "unseen": splits.unseen.tolist(),
        # Cuts are text because JSON has no infinity.
        "cuts": _pieces(
            [repr(x).replace("inf", "Infinity") for x in splits.cuts.tolist()], splits.cut_start
        ),
        "routes": _pairs(splits.route_start, splits.route_codes, splits.route_branches),
        "byHand": (tree.reasons == Reason.BY_HAND).astype(int).tolist(),
        "searched": (tree.reasons == Reason.SEARCHED).astype(int).tolist(),
        "rows": plain(tree.rows.total),
        "low": plain(figures.low if tree.regression else figures.low.round(6)),
        "high": plain(figures.high if tree.regression else figures.high.round(6)),
        "impurity": plain(_scores(impurity(tree.stats), tree)),
        "answer": plain(tree.answers),
        "rivals": _rivals(captions),
        "why": [why_chosen(captions.schema, tree, node) for node in range(len(tree))],
        **_wording(captions, stopping),
    }
    if tree.regression:
        facts["mean"] = plain(figures.value)
        facts["spread"] = plain(tree.spread[tree.answering_node])
    else:
        listed = tree.probabilities.listed
        facts["counts"] = _pairs(tree.rows.starts, tree.rows.places, tree.rows.amounts)
        facts["chances"] = _pairs(listed.starts, listed.places, listed.amounts.round(12))
        facts["floor"] = plain(tree.probabilities.floor.round(12))
    if captions.palette.shaded:
        facts["shade"] = [captions.palette[node] for node in range(len(tree))]
    if ((splits.blank < -1) | (splits.unseen < -1)).any():
        facts["blendShare"] = plain(tree.shares)
    if new:
        facts["testRows"] = plain(tree.sum_upward(new.rows))
    if new and new.labelled:
        facts["testValue"] = plain(values_of(tree, tree.pool_upward(new.labelled.rows)))
    return facts


def plain(values: Array | list[Any]) -> list[Any]:
    """For JSON: whole numbers have no point, and what is not finite is null."""
    values = np.asarray(values)
    if values.dtype.kind != "f":
        return values.tolist()
    whole = (values == np.trunc(values)) & (np.abs(values) < 2**53)
    cells = values.astype(object)
    cells[whole], cells[~np.isfinite(values)] = values[whole].astype(np.int64), None
    return cells.tolist()


def _wording(captions: Captions, stopping: Collection[int]) -> Json:
    """A rule is the last `term` of each column on a node's path, so no rule is written whole."""
    schema, tree = captions.schema, captions.tree
    facts: Json = {name: [None] * len(tree) for name in ("condition", "label", "term", "stopTerm")}
    conditions, labels, terms, stops = facts.values()
    columns = tree.splits.column[tree.parent].tolist()
    for node, path in path_conditions(schema, tree):
        if node:
            edge = captions.condition(node)
            conditions[node] = clipped(str(edge), HOVER_LENGTH)
            labels[node] = label_lines(edge)
            terms[node] = _term(path[columns[node]])
        if node in stopping and (split := tree.splits[node]):
            rest = leftover(schema, split)
            stops[node] = _term(path[split.column] & rest if split.column in path else rest)
    return facts


def _term(condition: Condition) -> tuple[str, int, int] | None:
    """Its words, if they need brackets, and if they name blanks that training never had there."""
    if condition.any_value and condition.blank:
        return None
    complete = condition.completed()
    return str(complete), int(complete.has_or), int(complete.saw_blank > condition.saw_blank)


def _rivals(captions: Captions) -> list[Any]:
    """For each node, rows of a column, a threshold, a gain, a score and whether it was eligible."""
    tree, rivals = captions.tree, captions.tree.rivals
    listed = rivals.column >= 0
    by_rows = np.argsort(-tree.rows.total * ~tree.is_leaf, kind="stable")
    listed[by_rows[SPLITS_IN_FULL:], FEW_RIVALS:] = False

    @cache
    def worded(column: int, threshold: float | None) -> str:
        return (
            "" if threshold is None else format_ordered(captions.schema.columns[column], threshold)
        )

    columns = rivals.column[listed].tolist()
    thresholds = [x if x == x else None for x in rivals.threshold[listed].tolist()]
    rows = zip(
        columns,
        map(worded, columns, thresholds),
        plain(_scores(rivals.gain[listed], tree)),
        plain(_scores(rivals.score[listed], tree)),
        rivals.eligible[listed].astype(int).tolist(),
        strict=True,
    )
    return _pieces(list(rows), np.append(0, listed.sum(axis=1).cumsum()))


def _scores(scores: Floats, tree: Tree) -> Floats:
    """With no more digits than are shown."""
    digits = "{:.6g}" if tree.regression else "{:.6f}"
    return np.array([float(digits.format(score)) for score in scores.tolist()])


def _pairs(starts: Ints, codes: Ints, amounts: Array) -> Json:
    """Flat, as a tree of many classes has millions. The script gives each node its own."""
    return {"starts": starts.tolist(), "codes": codes.tolist(), "amounts": plain(amounts)}


def _pieces(items: list[Any], starts: Ints) -> list[Any]:
    return [items[start:stop] for start, stop in itertools.pairwise(starts.tolist())]
