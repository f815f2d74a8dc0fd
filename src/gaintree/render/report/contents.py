"""What the report's script is given. It comes from the model alone, so it holds no rows."""

from typing import Any

import numpy as np

from gaintree.cells.values import BLANK_WORDS
from gaintree.render.pictures import layout, palette
from gaintree.render.pictures.captions import HOVER_LENGTH, Captions
from gaintree.render.pictures.cards import Cards
from gaintree.render.pictures.figure import Figure
from gaintree.render.pictures.folding import Shown
from gaintree.render.pictures.lettering import FAMILY, clipped
from gaintree.render.pictures.scene import MAX_BRANCHES, legible_fold
from gaintree.render.text.reasons import why_chosen
from gaintree.render.text.rules import to_rules
from gaintree.tree.conditions import joined
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_ordered, format_score, format_value, format_weight
from gaintree.tree.schema import Column, Schema
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree

Json = dict[str, Any]


def contents(schema: Schema, tree: Tree) -> Json:
    cards = Cards(Captions(schema, tree))
    figures: dict[tuple[Any, ...], int] = {}  # many nodes look alike

    def place_of(figure: Figure) -> int:
        key = (*figure.size, tuple(figure.boxes), tuple(figure.texts))
        return figures.setdefault(key, len(figures))

    nodes = []
    for node, impurity in enumerate(_impurities(tree)):
        box = Shown(node, int(tree.parent[node]), int(tree.depths[node]))
        colour = cards.colour(box)
        nodes.append(
            _counts(cards.captions, node)
            | _question(cards.captions, node)
            | {
                "condition": cards.captions.edge_hover(box) if node else "",
                "impurity": impurity,
                "card": place_of(cards.card(box)),
                "label": place_of(cards.label(box)),
                "colour": colour,
                "pale": palette.pale(colour),
            }
        )
    used = np.unique(tree.splits.column[~tree.is_leaf]).tolist()
    return {
        "nodes": nodes,
        "figures": list(figures),
        "columns": {index: _column(schema.columns[index]) for index in used},
        "classes": [
            {"name": name, "colour": palette.class_colour(code)}
            for code, name in enumerate(cards.captions.classes)
        ],
        "rules": [
            {"node": rule.node, "premise": clipped(joined(rule.conditions, " AND "), HOVER_LENGTH)}
            for rule in to_rules(schema, tree)
        ],
        "target": format_value(schema.target.name),
        "regression": tree.regression,
        "smoothing": tree.estimation.smoothing,
        "impurityName": tree.method.impurity,
        "scoreName": tree.method.score,
        "constants": {"STOP": STOP, "BLEND": BLEND, "TIE": TIE, "BLANK_WORDS": sorted(BLANK_WORDS)},
        "look": _look(cards),
    }


def _counts(captions: Captions, node: int) -> Json:
    tree = captions.tree
    found = {"weight": float(tree.weight[node]), "leaves": int(captions.leaves[node])}
    if tree.regression:
        mean = float(tree.answers[node])
        return found | {
            "mean": mean,
            "answer": captions.answer(node),
            "spread": captions.spread(node),
        }
    counts = tree.stats[node]
    present = [(code, float(counts[code])) for code in np.flatnonzero(counts).tolist()]
    return found | {"counts": present, "code": int(tree.answers[node])}


def _question(captions: Captions, node: int) -> Json:
    """A node's split, as its conditions have it, and the contest that the split won."""
    schema, tree = captions.schema, captions.tree
    if tree.is_leaf[node]:
        return {}
    conditions = [captions.condition(child) for child in tree.children(node)]
    return {
        "column": int(tree.splits.column[node]),
        # Bounds are text because JSON has no infinity.
        "branches": [
            {
                "upTo": "Infinity"
                if each.high is None
                else repr(each.high).replace("inf", "Infinity")
            }
            if each.ranged
            else {"codes": each.codes}
            for each in conditions
        ],
        "blank": int(tree.splits.blank[node]),
        "unseen": int(tree.splits.unseen[node]),
        "rivals": _rivals(schema, tree, node),
        "why": why_chosen(schema, tree, node),
    }


def _rivals(schema: Schema, tree: Tree, node: int) -> list[tuple[str, str, str, bool]]:
    rivals, rows = tree.rivals, []
    for place in np.flatnonzero(rivals.column[node] >= 0).tolist():
        column, threshold = (
            schema.columns[rivals.column[node, place]],
            rivals.threshold[node, place],
        )
        split = format_value(column.name)
        if not np.isnan(threshold):
            split += f" <= {format_ordered(column, float(threshold))}"
        gain, score = (
            format_score(float(values[node, place]), tree.regression)
            for values in (rivals.gain, rivals.score)
        )
        rows.append((split, gain, score, bool(rivals.eligible[node, place])))
    return rows


def _impurities(tree: Tree) -> list[str]:
    if tree.method.impurity == "errors":
        return [format_weight(errors) for errors in tree.weight - tree.stats.largest]
    if tree.regression:
        values = tree.spread**2
    else:
        nodes = tree.stats.owners
        shares = tree.stats.amounts / tree.weight[nodes]
        surprise = -np.log2(shares) if tree.method.impurity == "entropy" else 1 - shares
        values = np.bincount(nodes, shares * surprise, len(tree)).astype(np.float64)
    return [format_score(value, tree.regression) for value in values.tolist()]


def _column(column: Column) -> Json:
    texts = {value: code for code, value in enumerate(column.categories) if isinstance(value, str)}
    return {
        "name": format_value(column.name),
        "kind": column.kind,
        "labels": [format_value(value) for value in column.categories],
        "texts": list({**column.spellings, **texts}.items()),
        "numbers": [
            code for code, value in enumerate(column.categories) if not isinstance(value, str)
        ],
    }


def _look(cards: Cards) -> Json:
    (depth, opened), tree = legible_fold(cards, False), cards.tree
    return {
        "depth": depth,
        "opened": sorted(opened),
        "maxBranches": MAX_BRANCHES,
        "sideways": False,
        "family": FAMILY,
        "gap": layout.GAP,
        "stub": layout.STUB,
        "bend": (layout.MIN_BEND, layout.MAX_BEND, layout.BEND_SLOPE),
        "thickness": (layout.THINNEST, layout.THICKEST),
        "ramp": cards.palette.ramp,
        "extremes": (int(tree.answers.argmin()), int(tree.answers.argmax())),
    }
