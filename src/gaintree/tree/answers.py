"""What a node answers, and the training rows behind that answer, in words.

Rows, rates and shares are those of the real rows. A figure that is weighted says so.
"""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import (
    format_amount,
    format_grouped,
    format_list,
    format_member,
    format_rows,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Schema, Value
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree

CLASSES_NAMED = 4


def is_plain(tree: Tree) -> bool:
    """Whether it is a textbook's tree of a few rows, which prints with no numbers or shares."""
    return tree.rows.total.item(0) <= TEXTBOOK_ROWS and not tree.decision.explicit


def like_nodes(tree: Tree) -> list[int]:
    """For each node, the first whose figures read the same. In a large tree most are alike."""
    parts: list[Iterable[object]] = [
        tree.answers.tolist(),
        (tree.is_leaf + 2 * (tree.parent < 0)).tolist(),
    ]
    for stats in filter(None, (tree.stats, tree.unweighted)):
        entries = np.column_stack([stats.places, stats.amounts])
        packed, ends = entries.tobytes(), (stats.starts * 2 * entries.itemsize).tolist()
        parts.append([packed[start:stop] for start, stop in pairwise(ends)])
    first: dict[tuple[object, ...], int] = {}
    return [first.setdefault(key, node) for node, key in enumerate(zip(*parts, strict=True))]


def answer(schema: Schema, tree: Tree, node: int) -> Value:
    """The label, or the mean, that a row gets if it ends at this node."""
    found = tree.answers[node]
    return float(found) if tree.regression else schema.classes[int(found)]


def answer_text(schema: Schema, tree: Tree, node: int) -> str:
    if tree.regression:
        return mean_text(schema, tree, tree.answers[node])
    return format_value(answer(schema, tree, node))


def mean_text(schema: Schema, tree: Tree, mean: float) -> str:
    """With digits enough to tell this tree's means apart."""
    return format_amount(schema.target, float(mean), float(tree.spread[0]) / 10)


def rates(tree: Tree) -> Floats:
    """The positive class's share of each node's rows, and NaN where there are none."""
    assert tree.decision.positive is not None
    with np.errstate(invalid="ignore"):
        return tree.rows.of_class(tree.decision.positive) / tree.rows.total


def class_share(stats: NodeStats, node: int, code: int) -> float:
    """One class's share of a node, which must not be empty."""
    start, stop = stats.starts.item(node), stats.starts.item(node + 1)
    at = bisect_left(stats.places.data, code, start, stop)
    found = at < stop and stats.places.item(at) == code
    return stats.amounts.item(at) / stats.total.item(node) if found else 0.0


def class_text(schema: Schema, code: int) -> str:
    """To follow a percentage: `bad`, or `default = 1` if the label alone would read as a figure."""
    label = format_value(schema.classes[code])
    return f"{format_value(schema.target.name)} = {label}" if _is_figure(schema, code) else label


def _is_figure(schema: Schema, code: int) -> bool:
    label = schema.classes[code]
    return not isinstance(label, str) or label.lstrip("+-.")[:1].isdigit()


def _of_class(share: str, schema: Schema, code: int) -> str:
    return f"{share} {'with ' * _is_figure(schema, code)}{class_text(schema, code)}"


def rows_text(tree: Tree, rows: float) -> str:
    """Of a figure from `tree.rows`: `1,400 rows`, or `weight 15.02` where only that is known."""
    return f"weight {format_weight(rows)}" if tree.only_weights else format_rows(rows)


def share_text(tree: Tree, node: int) -> str:
    """`8.4% of rows`."""
    share = format_share(tree.rows.total.item(node) / tree.rows.total.item(0))
    return f"{share} of {'the weight' if tree.only_weights else 'rows'}"


def rate_text(schema: Schema, tree: Tree, node: int, brief: bool = False) -> str:
    """`10.7% bad`, or `10.7% with default = 1`, which is `rate 10.7%` if `brief`.

    Empty if the tree shows no rate, or the node has no rows.
    """
    code = tree.decision.positive
    if code is None or not tree.shows_rate or not tree.rows.total[node]:
        return ""
    rate = format_share(class_share(tree.rows, node, code))
    rate = f"rate {rate}" if brief and _is_figure(schema, code) else _of_class(rate, schema, code)
    return f"weighted {rate}" if tree.only_weights else rate


def weighted_text(schema: Schema, tree: Tree, node: int, brief: bool = False) -> str:
    """What weights made of a node's rows: `weighted 68% bad`, `weighted mean`. Or empty.

    If `brief`, it follows the rate, and does not name that class again.
    """
    if not tree.weighted or not tree.weight[node]:
        return ""
    if tree.regression or tree.only_weights:  # an old file's rate is itself the weighted one
        return "weighted mean" * tree.regression
    code = tree.decision.positive if tree.shows_rate else None
    code = int(tree.answers[node]) if code is None else code
    share = format_share(class_share(tree.stats, node, code))
    if tree.rows.total[node] and share == format_share(class_share(tree.rows, node, code)):
        return ""
    return f"weighted {share if brief and tree.shows_rate else _of_class(share, schema, code)}"


def spread_text(schema: Schema, tree: Tree, node: int) -> str:
    spread = format_amount(schema.target, float(tree.spread[node]))
    return f"{'weighted ' * tree.weighted}spread {spread}"


def counts_text(schema: Schema, tree: Tree, node: int) -> str:
    """`no: 9, yes: 5`, largest first, with small classes summed; or `14 rows, spread 2.5`."""
    rows = float(tree.rows.total[node])
    if not rows:
        return "no rows"
    if tree.regression:
        return f"{rows_text(tree, rows)}, {spread_text(schema, tree, node)}"
    codes, counts = tree.rows.present(node)
    ranked = sorted(zip(codes.tolist(), counts.tolist(), strict=True), key=lambda pair: -pair[1])
    named = ranked if len(ranked) <= CLASSES_NAMED + 1 else ranked[:CLASSES_NAMED]
    parts = [f"{format_member(schema.classes[code])}: {format_weight(n)}" for code, n in named]
    if rest := ranked[len(named) :]:
        parts.append(f"{len(rest):,} other classes: {format_weight(sum(n for _, n in rest))}")
    return "weights " * tree.only_weights + ", ".join(parts)


def figures_text(schema: Schema, tree: Tree, node: int, brief: bool = False) -> str:
    """A node's rate, what weights made of it, and its share of the rows, as far as they show."""
    figures = [rate_text(schema, tree, node, brief), weighted_text(schema, tree, node, brief=True)]
    if not is_plain(tree) and node and tree.rows.total[node]:
        figures.append(share_text(tree, node))
    return ", ".join(filter(None, figures))


def evidence_text(schema: Schema, tree: Tree, node: int, brief: bool = False) -> str:
    """`10.7% bad, 5% of rows; good: 267, bad: 32`."""
    texts = figures_text(schema, tree, node, brief), counts_text(schema, tree, node)
    return "; ".join(filter(None, texts))


def decision_text(schema: Schema, tree: Tree) -> str:
    """A sentence on how costs or a cut-off choose the answers. Empty if the likeliest class is."""
    decision = tree.decision

    def name(code: int) -> str:
        return format_value(schema.classes[code])

    if decision.cutoff is not None and decision.positive is not None:
        return (
            f"The answer is {name(decision.positive)} where its {'weighted ' * tree.weighted}"
            f"probability is at least {decision.cutoff * 100:.10g}%."
        )
    if decision.costs is None:
        return ""

    def class_(code: int) -> str:
        """A label that is a number must not read as a cost, or as a count of rows."""
        return "class " * _is_figure(schema, code) + name(code)

    costs = [
        f"missing {class_(actual)} costs {format_grouped(cost)}"
        for actual, cost in decision.costs.missing.items()
    ] + [
        f"answering {class_(predicted)} for {class_(actual)} costs {format_grouped(cost)}"
        for (actual, predicted), cost in decision.costs.pairs.items()
    ]
    listed = f"{format_list(costs)}, and any other mistake 1" if costs else "each mistake costs 1"
    return f"The answer is the class of least expected cost: {listed}."


def sharing_text(tree: Tree) -> str:
    """Why the figures of segments are not those of the leaves. Empty if they are."""
    if tree.unshared is None:
        return ""
    return (
        "A row that a blank shares among branches counts whole at the split that first shares it, "
        "and is answered by a blend of the leaves. The tree's own figures count it in parts."
    )


def certificate_text(tree: Tree, certificate: Certificate) -> str:
    """The search counts errors before costs or a cut-off choose the answers."""
    if tree.decision.likeliest:
        return str(certificate)
    return f"{certificate} These errors are with each leaf answering its likeliest class."
