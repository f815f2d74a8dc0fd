"""The view of a whole tree, for a page to draw."""

from collections.abc import Container, Iterator
from functools import cache, partial

import numpy as np
from msgspec import structs

from gaintree.predict.counting import NewRows
from gaintree.render.view.cards import Cards, OtherRows
from gaintree.render.view.descriptions import Describer
from gaintree.render.view.fields import field_of
from gaintree.render.view.labels import in_words, label_lines
from gaintree.render.view.legend import legend_of, outputs_of
from gaintree.render.view.look import look_of
from gaintree.render.view.records import (
    DecisionView,
    Description,
    Format,
    NodeView,
    SizeView,
    SplitView,
    Term,
    TreeView,
    WorksheetView,
)
from gaintree.render.view.splits import SplitViewer
from gaintree.render.wording.conditions import brief_clause
from gaintree.render.wording.sentences import as_weighted, cutoff_opening
from gaintree.support.arrays import Ints
from gaintree.tree.conditions import (
    Condition,
    SeenInNewRows,
    leftover_on,
    node_conditions,
    path_conditions,
)
from gaintree.tree.schema import Schema
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree

Branches = tuple[int, ...]  # a joined split's children, each by its index in the whole tree
Join = tuple[Branches, ...]  # those of a split and of the joined ones above, which move intervals


def view_of(
    schema: Schema,
    tree: Tree,
    other: NewRows | None = None,
    other_name: str = "test",
    with_prose: bool = True,
) -> TreeView:
    """A tree's view, with no sizes. Each card also has the figure of the `other` rows.

    Without `with_prose` it can only be drawn, and `worksheet_view` gives the rest a node at a time.
    """
    return Viewer(schema, tree, other, other_name, has_sizes=False, with_prose=with_prose).view([])


def worksheet_view(
    schema: Schema, tree: Tree, other: NewRows | None, other_name: str, node: int
) -> WorksheetView:
    """The words of one node's worksheet, just as the tree's whole view has them."""
    cards = Cards(schema, tree, OtherRows(tree, other_name, other, False) if other else None)
    describer, why = Describer(cards), None
    if not tree.is_leaf[node]:
        why = SplitViewer(schema, cards.words).why(node, node_conditions(schema, tree, node))
    return WorksheetView(
        {at: describer.description(at) for at in (node, *tree.children(node))}, why
    )


class Viewer:
    """Makes the view of a tree, and of the nodes that differ in its pruned subtrees."""

    def __init__(
        self,
        schema: Schema,
        tree: Tree,
        other: NewRows | None,
        other_name: str = "test",
        has_sizes: bool = True,
        with_prose: bool = True,
    ) -> None:
        self._has_sizes = has_sizes
        self.schema, self.tree, self._other_name = schema, tree, other_name
        self._seen = other.tally.met if other else SeenInNewRows()
        self._cards = self._cards_of(tree, other)
        self._descriptions, places = Describer(self._cards).all(with_prose)
        nodes = _nodes(
            self._cards, dict(enumerate(places)), self._seen, range(len(tree)), with_prose
        )
        self._nodes = [nodes[node] for node in range(len(tree))]
        self._joins: dict[Join, tuple[SplitView | None, list[NodeView]]] = {}

    def _cards_of(self, tree: Tree, other: NewRows | None) -> Cards:
        rows = OtherRows(tree, self._other_name, other, self._has_sizes) if other else None
        return Cards(self.schema, tree, rows)

    def joined_nodes(
        self, pruned: Tree, origins: Ints, other: NewRows | None
    ) -> dict[int, NodeView]:
        """The views of a pruned subtree's splits that have branches joined, and of their children.

        `origins` has each of its nodes' index in the whole tree. Those are the keys.
        """
        joins = ~pruned.is_leaf & (pruned.splits.n_branches < self.tree.splits.n_branches[origins])
        branches = {
            node: tuple(origins[pruned.children(node)].tolist())
            for node in np.flatnonzero(joins).tolist()
        }
        keys = {node: tuple(_on_the_way(pruned, node, branches)) for node in branches}
        if unmet := {node: key for node, key in keys.items() if key not in self._joins}:
            self._describe_joins(pruned, origins, other, unmet)
        nodes: dict[int, NodeView] = {}
        for node, key in keys.items():
            split, children = self._joins[key]
            origin = origins.item(node)
            nodes[origin] = structs.replace(nodes.get(origin, self._nodes[origin]), split=split)
            nodes.update(zip(branches[node], children, strict=True))
        return nodes

    def _describe_joins(
        self, pruned: Tree, origins: Ints, other: NewRows | None, joins: dict[int, Join]
    ) -> None:
        """Keeps the views of these splits of a pruned subtree, for every size that has them."""
        cards = self._cards_of(pruned, other)
        cards.shade_as(self._cards)
        describer = Describer(cards)
        has_other_rows = pruned.counts.rows.total != self.tree.counts.rows.total[origins]
        children = [child for node in joins for child in pruned.children(node)]
        places = {node: self._nodes[origins[node]].description for node in [*joins, *children]}
        for child in children:
            if has_other_rows[child]:
                places[child] = len(self._descriptions)
                self._descriptions.append(describer.description(child))
        nodes = _nodes(cards, places, self._seen, with_split=joins)

        def as_branch(child: int) -> NodeView:
            own_split = None if has_other_rows[child] else self._nodes[origins[child]].split
            return structs.replace(nodes[child], split=own_split)

        for node, key in joins.items():
            self._joins[key] = nodes[node].split, [*map(as_branch, pruned.children(node))]

    def view(self, sizes: list[SizeView]) -> TreeView:
        schema, tree, cards, words = self.schema, self.tree, self._cards, self._cards.words
        descriptions = self._descriptions
        answers = [a for each in descriptions for a in (each.answer, each.other_answer) if a]
        drawn = [*self._nodes, *(node for size in sizes for node in size.replaced.values())]
        return TreeView(
            nodes=self._nodes,
            descriptions=descriptions,
            sizes=sizes,
            columns={index: field_of(schema.columns[index]) for index in tree.used_columns},
            n_columns=len(schema.columns),
            target=words.name,
            outputs=outputs_of(cards),
            output_format=Format(*words.figure_style(tree.target.value_name)),
            choice=_decision_view(tree),
            branch_headings=["rows", *words.branch_headings],
            impurity_name=as_weighted(tree, tree.method.impurity),
            shows_arithmetic=words.rows[0] <= TEXTBOOK_ROWS,
            legend=legend_of(cards),
            look=look_of(_drawn_texts(drawn, descriptions), {answer.colour for answer in answers}),
        )


def _on_the_way(tree: Tree, node: int, branches: dict[int, Branches]) -> Iterator[Branches]:
    """The branches of each joined split, from a node up to the root."""
    while node >= 0:
        if node in branches:
            yield branches[node]
        node = tree.parent.item(node)


def _nodes(
    cards: Cards,
    descriptions: dict[int, int],
    seen: SeenInNewRows,
    with_split: Container[int],
    with_prose: bool = True,
) -> dict[int, NodeView]:
    """The view of each node that `descriptions` has, which gives the place of its description.

    Only the nodes that are also in `with_split` have their splits described.
    """
    schema, tree = cards.schema, cards.tree
    splits = SplitViewer(schema, cards.words, with_prose)
    shares, parents = tree.shares.tolist(), tree.parent.tolist()
    columns, first_children = tree.splits.column.tolist(), tree.first_child.tolist()
    branches_of = cache(partial(node_conditions, schema, tree))
    nodes = {}
    for node, path in path_conditions(schema, tree):
        if node not in descriptions:
            continue
        split_view, parent = None, parents[node]
        if node in with_split and (split := tree.splits[node]):
            rest = leftover_on(schema, split, path)
            stop_term = _term(rest, seen) if rest.possible else None
            split_view = splits.split(node, branches_of(node), stop_term)
        edge = branches_of(parent)[node - first_children[parent]] if node else None
        nodes[node] = NodeView(
            description=descriptions[node],
            condition=in_words(edge) if edge else "",
            label=label_lines(edge) if edge else [],
            term=_term(path[columns[parent]], seen) if edge else None,
            share=shares[node],
            split=split_view,
        )
    return nodes


def _term(condition: Condition, seen: SeenInNewRows) -> Term | None:
    """A condition as a part of a rule. None if every cell meets it."""
    if condition.any_value and condition.blank:
        return None
    complete = condition.completed(seen)
    return Term(*brief_clause(complete), complete.brief, complete.has_alternatives)


def _drawn_texts(nodes: list[NodeView], descriptions: list[Description]) -> Iterator[str]:
    """Every text on a card or a label."""
    for node in nodes:
        yield from node.label
    for each in descriptions:
        other = each.other_answer.card if each.other_answer else None
        for card in filter(None, (each.answer.card, other, each.split, each.folded)):
            yield from card.title
            yield from (line.text for line in card.lines)


def _decision_view(tree: Tree) -> DecisionView | None:
    """How a class is chosen from the probabilities, if the tree has classes."""
    if not tree.target.has_classes:
        return None
    decision, costs = tree.decision, tree.decision.costs
    return DecisionView(
        positive=decision.positive,
        cutoff=decision.cutoff,
        missing_costs=None if costs is None else list(costs.missing.items()),
        pair_costs=[] if costs is None else [(*pair, cost) for pair, cost in costs.pairs.items()],
        cutoff_text=cutoff_opening(tree) if tree.has_cutoff else "",
        weighted=tree.counts.has_row_weights,
    )
