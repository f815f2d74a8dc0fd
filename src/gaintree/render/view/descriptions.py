"""Each node's figures in words: its cards, its sentences and its row in its parent's table."""

from collections.abc import Hashable

from msgspec import structs

from gaintree.predict.figures import node_figures
from gaintree.render.view.cards import Cards
from gaintree.render.view.distributions import distribution_view
from gaintree.render.view.records import AnswerView, Description
from gaintree.render.wording.sentences import first_alike
from gaintree.tree.criterion import Criterion
from gaintree.tree.formatting import format_rows, format_weight
from gaintree.tree.tree import Tree

ESTIMATE_PLACES = 12  # of a probability


class Describer:
    """Makes the `Description` of each node of a tree."""

    def __init__(self, cards: Cards) -> None:
        self.cards, self.tree, self.words = cards, cards.tree, cards.words
        tree, criterion = self.tree, self.tree.method.criterion
        figures = node_figures(tree)
        self.intervals = list(zip(figures.low.tolist(), figures.high.tolist(), strict=True))
        self.counts_errors = criterion is Criterion.ERRORS
        self.impurities = (criterion.loss if self.counts_errors else criterion.impurity)(
            tree.counts.weighted
        )

    def all(self, with_prose: bool = True) -> tuple[list[Description], list[int]]:
        """Describes every node. Nodes that read alike share a description.

        Without `with_prose`, each has only what its cards need.

        Returns:
            The distinct descriptions, and the place of each node's among them.
        """
        descriptions: list[Description] = []
        places: dict[Hashable, int] = {}
        place_of_node = []
        for node, alike in enumerate(first_alike(self.tree)):
            key = alike, self._particulars(node)
            if key not in places:
                places[key] = len(descriptions)
                descriptions.append(
                    self.description(node) if with_prose else self._cards_only(node)
                )
            place_of_node.append(places[key])
        return descriptions, place_of_node

    def _particulars(self, node: int) -> Hashable:
        """All that can differ between the descriptions of nodes whose rows are alike."""
        tree, other = self.tree, self.cards.other
        estimates, floor = _estimates_at(tree, node)
        distributions = tree.counts.distributions
        return (
            tree.splits.column.item(node),
            tree.reasons.item(node),
            tree.names.get(node),
            self.cards.arithmetic.get(node),
            None if self.words.rows[node] else tree.answering_node.item(node),
            (*estimates, floor),
            self.intervals[node],
            distributions and distributions.points_of(node).tobytes(),
            other and (other.rows[node], other.values[node]),
        )

    def description(self, node: int) -> Description:
        """A node's cards, and all that its worksheet and the form say of it."""
        words, rows = self.words, self.words.rows[node]
        return structs.replace(
            self._cards_only(node),
            size=format_rows(rows) + (f" ({words.share(node)} of all)" if node else ""),
            figures=[*self._own_sentences(node), *self._other_sentences(node)],
            distribution=distribution_view(words, node),
            estimate_note=words.estimate_note(node) if rows else "",
            is_apart=bool(rows) and words.is_apart(node),
            basis=words.basis(node),
            evidence=words.evidence(node) if self.tree.shares_blanks else "",
            cells=[format_weight(rows), *words.branch_cells(node)],
            impurity=self._impurity(node),
        )

    def _cards_only(self, node: int) -> Description:
        cards, tree = self.cards, self.tree
        own, is_leaf = tree.answers.item(node), tree.is_leaf[node]
        estimates, floor = _estimates_at(tree, node)
        answer, folded = self._answer(node, own), None if is_leaf else cards.folded(node)
        return Description(
            name=tree.names.get(node, ""),
            rows=self.words.rows[node],
            answer=answer,
            other_answer=self._answer(node, 1 - own) if tree.has_cutoff else None,
            split=None if is_leaf else cards.split(node),
            folded=None if folded == answer.card else folded,
            tints_edge=cards.tints_edge[node],
            mix=[*self.words.mix(node)],
            estimates=estimates,
            floor=floor,
        )

    def _impurity(self, node: int) -> str:
        write = format_weight if self.counts_errors else self.tree.target.format_score
        return write(self.impurities.item(node))

    def _answer(self, node: int, answer: float) -> AnswerView:
        colour = self.cards.palette.colour(node, answer)
        return AnswerView(
            answer, self.words.answer_text(answer), colour, self.cards.leaf(node, answer)
        )

    def _own_sentences(self, node: int) -> list[str]:
        if not self.words.rows[node]:
            return ["No training rows came here, so it answers as its parent does."]
        return self.words.sentences(node, *self.intervals[node])

    def _other_sentences(self, node: int) -> list[str]:
        if (other := self.cards.other) is None:
            return []
        rows, value = format_rows(other.rows[node]), other.values[node]
        figure = "" if value is None else f", {self.words.value_phrase(value)}"
        return [f"{other.name.capitalize()}: {rows}{figure}."]


def _estimates_at(tree: Tree, node: int) -> tuple[list[tuple[int, float]], float]:
    """A node's estimate of each output: a probability for each class, or else its one answer.

    Returns:
        The outputs that it lists, each with its estimate; and its estimate of any other.
    """
    if not tree.target.has_classes:
        return [(0, tree.answers.item(node))], 0.0
    codes, chances = tree.probabilities.listed.present(node)
    listed = zip(codes.tolist(), chances.round(ESTIMATE_PLACES).tolist(), strict=True)
    return list(listed), round(tree.probabilities.floor.item(node), ESTIMATE_PLACES)
