"""What a page needs to work out a row's answer itself: the outputs, and the choice among them.

A tree of classes has an output for each class, and any other tree has one.
"""

from gaintree.render.view.cards import Cards
from gaintree.render.view.palette import RULE
from gaintree.render.view.records import DecisionView, Output
from gaintree.render.wording.sentences import cutoff_opening, decision_text
from gaintree.tree.formatting import format_value
from gaintree.tree.tree import Tree

ESTIMATE_PLACES = 12  # of a probability


def outputs_of(cards: Cards) -> list[Output]:
    """What the model estimates: a probability for each class, or else one number."""
    classes = enumerate(cards.schema.classes)
    outputs = [Output(format_value(label), cards.palette.of_class(code)) for code, label in classes]
    return outputs or [Output(cards.words.name, RULE)]


def estimates_at(tree: Tree, node: int) -> tuple[list[tuple[int, float]], float]:
    """A node's estimate of each output.

    Returns:
        The outputs that it lists, each with its estimate; and its estimate of any other.
    """
    if not tree.target.has_classes:
        return [(0, tree.answers.item(node))], 0.0
    codes, chances = tree.probabilities.listed.present(node)
    listed = zip(codes.tolist(), chances.round(ESTIMATE_PLACES).tolist(), strict=True)
    return list(listed), round(tree.probabilities.floor.item(node), ESTIMATE_PLACES)


def choice_of(tree: Tree) -> DecisionView | None:
    """How a class is chosen from the probabilities, if the tree has classes."""
    if not tree.target.has_classes:
        return None
    decision, costs = tree.decision, tree.decision.costs
    return DecisionView(
        positive=decision.positive,
        cutoff=decision.cutoff,
        missing_costs=None if costs is None else list(costs.missing.items()),
        pair_costs=[] if costs is None else [(*pair, cost) for pair, cost in costs.pairs.items()],
        text=decision_text(tree),
        cutoff_text=cutoff_opening(tree) if tree.has_cutoff else "",
        weighted=tree.counts.has_row_weights,
    )
