"""The impurity and the gain that the cards of a textbook's tree show."""

from gaintree.render.wording.sentences import as_weighted, is_plain
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Reason
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND
from gaintree.tree.tree import Tree

IMPURITY_NAMES = {Criterion.ENTROPY: "entropy", Criterion.GINI: "Gini"}


def card_arithmetic(schema: Schema, tree: Tree) -> dict[int, tuple[str, ...]]:
    """The lines that a student checks: each node's impurity, and then any split's gain.

    A node with no rows has none, and nor has any tree but a textbook's.
    """
    criterion, stats = tree.method.criterion, tree.counts.weighted
    if not is_plain(tree) or criterion not in IMPURITY_NAMES:
        return {}
    name, lines = as_weighted(tree, IMPURITY_NAMES[criterion]), dict[int, tuple[str, ...]]()
    for node, impurity in enumerate(criterion.impurity(stats).tolist()):
        if stats.total[node]:
            lines[node] = (f"{name} {impurity:z.3f}",)
            if (gain := _gain(schema, tree, node)) is not None:
                lines[node] += (f"gain {gain:z.3f}",)
    return lines


def _gain(schema: Schema, tree: Tree, node: int) -> float | None:
    """A split's gain as the worksheet has it, or None if there is no split or that is not known.

    Blanks that are shared out are in the branches' counts, but are left out of the gain. So only
    the score that was kept gives it, and only while the node has the rows that it was scored on.
    """
    split = tree.splits[node]
    if split is None:
        return None
    profile = schema.columns[split.column].profile
    if split.blank != BLEND or (profile and not profile.blank_share):
        return tree.gains.item(node)
    was_scored = split.column in tree.competitors.column[node, :1]
    if was_scored and tree.reasons[node] == Reason.SCORED:
        return tree.competitors.gain.item(node, 0)
    return None
