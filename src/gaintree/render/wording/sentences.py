"""Sentences on a whole tree and its answers, which suit every kind of target."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gaintree.tree.column import Column
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import (
    format_grouped,
    format_list,
    format_share,
)
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, label_of, shown_category, shown_name
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree


def is_plain(tree: Tree) -> bool:
    """Whether it is a textbook's tree of a few rows, which prints with no numbers or shares."""
    return tree.counts.rows.total.item(0) <= TEXTBOOK_ROWS and not tree.decision.explicit


def first_alike(tree: Tree) -> list[int]:
    """For each node, the first whose figures read the same. In a large tree most are alike."""
    parts: list[Iterable[object]] = [
        tree.answers.tolist(),
        (tree.is_leaf + 2 * (tree.parent < 0)).tolist(),
    ]
    for stats in dict.fromkeys([tree.counts.weighted, *tree.counts.population_sums]):
        entries = np.column_stack([stats.places, stats.amounts])
        packed, ends = entries.tobytes(), (stats.starts * 2 * entries.itemsize).tolist()
        parts.append([packed[start:stop] for start, stop in pairwise(ends)])
    if distributions := tree.counts.distributions:
        parts += np.nan_to_num(distributions.percentiles, nan=np.inf).T.tolist()
    first: dict[tuple[object, ...], int] = {}
    return [first.setdefault(key, node) for node, key in enumerate(zip(*parts, strict=True))]


def split_name(schema: Schema, tree: Tree, node: int) -> str:
    """The name of the column that a node is split on, for people to read."""
    return shown_name(schema.columns[tree.splits.column[node]])


def as_weighted(tree: Tree, figure: str) -> str:
    """A figure's name, as in `weighted mean` if the tree was learned with weights."""
    return f"weighted {figure}" if tree.counts.is_weighted else figure


def class_text(schema: Schema, code: int) -> str:
    """A class after a percentage: `bad`, or `default = 1` if the label would read as a figure."""
    target, label = schema.target, shown_category(schema.target, code)
    return f"{brief_name(target)} = {label}" if reads_as_figure(target, code) else label


def reads_as_figure(target: Column, code: int) -> bool:
    """Whether a class could be taken for a number that stands beside it."""
    label = label_of(target, target.categories[code])
    return not isinstance(label, str) or label.lstrip("+-.")[:1].isdigit()


def cutoff_opening(tree: Tree) -> str:
    """The sentence on a cut-off, up to its figure."""
    assert tree.decision.positive is not None
    label = shown_category(tree.target, tree.decision.positive)
    return f"The answer is {label} where its {as_weighted(tree, 'probability')} is at least"


def decision_text(tree: Tree) -> str:
    """A sentence on how costs or a cut-off choose the answers. Empty if the likeliest class is."""
    decision = tree.decision
    if decision.cutoff is not None and decision.min_recall is not None:
        recall = format_share(decision.min_recall)
        which = f"the highest cut-off that finds {recall} of those training rows"
        if tree.allows_for_search:
            which = f"a cut-off that finds {recall} of those training rows, and allows for new ones"
        opening = f"{cutoff_opening(tree)} {format_share(decision.cutoff)}"
        return f"{opening}: {which}."
    if decision.cutoff is not None and decision.positive is not None:
        return f"{cutoff_opening(tree)} {decision.cutoff * 100:.10g}%."
    if decision.costs is None:
        return ""

    def class_(code: int) -> str:
        """A label that is a number must not read as a cost, or as a count of rows."""
        name = shown_category(tree.target, code)
        return f"class {name}" if reads_as_figure(tree.target, code) else name

    costs = [
        f"missing {class_(actual)} costs {format_grouped(cost)}"
        for actual, cost in sorted(decision.costs.missing.items())
    ] + [
        f"answering {class_(predicted)} for {class_(actual)} costs {format_grouped(cost)}"
        for (actual, predicted), cost in sorted(decision.costs.pairs.items())
    ]
    listed = format_list(costs) if costs else "each mistake costs 1"
    if costs and decision.costs.leaves_some_out(tree.target.width):
        listed += ", and any other mistake 1"
    return f"The answer is the class of least expected cost: {listed}."


def sharing_text(tree: Tree) -> str:
    """Why the figures of segments are not those of the leaves. Empty if they are."""
    if tree.counts.unshared is None:
        return ""
    return (
        "A row with a blank can be shared among branches, and is then answered by a blend of their "
        "leaves. This table counts it whole, at the split that first shares it. The tree counts it "
        "in parts."
    )


def certificate_text(tree: Tree, certificate: Certificate) -> str:
    """What the search proved, with a warning if costs or a cut-off now choose the answers."""
    if tree.decision.likeliest:
        return str(certificate)
    return f"{certificate} These errors are with each leaf answering its likeliest class."
