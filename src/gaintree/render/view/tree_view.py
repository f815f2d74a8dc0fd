"""The view of a whole tree, for a page to draw."""

from collections.abc import Iterator

from gaintree.predict.counting import NewRows
from gaintree.render.view.cards import Cards, OtherRows
from gaintree.render.view.cell_rules import cell_rules
from gaintree.render.view.descriptions import Describer
from gaintree.render.view.labels import in_full, label_lines
from gaintree.render.view.legend import legend_of, outputs_of
from gaintree.render.view.look import look_of
from gaintree.render.view.records import Choice, Description, Field, Format, Node, Term, TreeView
from gaintree.render.view.splits import SplitViews
from gaintree.tree.answers import cutoff_opening, decision_text, has_cutoff
from gaintree.tree.conditions import Condition, leftover, node_conditions, path_conditions
from gaintree.tree.formatting import format_value
from gaintree.tree.schema import Column, Schema
from gaintree.tree.tree import TEXTBOOK_ROWS, Tree


def view_of(
    schema: Schema, tree: Tree, other: NewRows | None = None, other_name: str = "test"
) -> TreeView:
    """A tree's view, with no sizes. Each card also has the figure of the `other` rows."""
    cards = Cards(schema, tree, OtherRows(tree, other_name, other) if other else None)
    words = cards.words
    descriptions, places = Describer(cards).all()
    nodes = _nodes(cards, places)
    answers = [a for each in descriptions for a in (each.answer, each.other_answer) if a]
    return TreeView(
        nodes=nodes,
        descriptions=descriptions,
        sizes=[],
        columns={index: _field(schema.columns[index]) for index in tree.used_columns},
        n_columns=len(schema.columns),
        target=words.name,
        outputs=outputs_of(cards),
        output_format=Format(*words.number_style),
        choice=_choice(tree) if schema.classes else None,
        branch_headings=["rows", *words.branch_headings],
        impurity_name="weighted " * tree.weighted + tree.method.impurity,
        shows_arithmetic=words.rows[0] <= TEXTBOOK_ROWS,
        legend=legend_of(cards),
        command=[],
        look=look_of(_drawn_texts(nodes, descriptions), {answer.colour for answer in answers}),
    )


def _nodes(cards: Cards, descriptions: list[int]) -> list[Node]:
    schema, tree = cards.schema, cards.tree
    splits, shares = SplitViews(cards), tree.shares.tolist()
    parents_column = tree.splits.column[tree.parent].tolist()
    edges: dict[int, Condition] = {}
    nodes = {}
    for node, path in path_conditions(schema, tree):
        split_view = None
        if split := tree.splits[node]:
            branches = node_conditions(schema, tree, node)
            edges.update(zip(tree.children(node), branches, strict=True))
            rest = leftover(schema, split)
            rest = path[split.column] & rest if split.column in path else rest
            split_view = splits.split(node, branches, _term(rest) if rest.possible else None)
        edge = edges.pop(node, None)
        nodes[node] = Node(
            description=descriptions[node],
            condition=in_full(edge) if edge else "",
            label=label_lines(edge) if edge else [],
            term=_term(path[parents_column[node]]) if edge else None,
            share=shares[node],
            split=split_view,
        )
    return [nodes[node] for node in range(len(tree))]


def _term(condition: Condition) -> Term | None:
    if condition.any_value and condition.blank:
        return None
    complete = condition.completed()
    return Term(str(complete).removesuffix(complete.others), complete.others)


def _field(column: Column) -> Field:
    labels = [format_value(value) for value in column.categories]
    return Field(format_value(column.name), column.kind.value, labels, cell_rules(column, labels))


def _choice(tree: Tree) -> Choice:
    decision, costs = tree.decision, tree.decision.costs
    return Choice(
        positive=decision.positive,
        cutoff=decision.cutoff,
        missing_costs=None if costs is None else list(costs.missing.items()),
        pair_costs=[] if costs is None else [(*pair, cost) for pair, cost in costs.pairs.items()],
        text=decision_text(tree),
        cutoff_text=cutoff_opening(tree) if has_cutoff(tree) else "",
        weighted=False,
    )


def _drawn_texts(nodes: list[Node], descriptions: list[Description]) -> Iterator[str]:
    """Every text on a card or a label."""
    for node in nodes:
        yield from node.label
    for each in descriptions:
        other = each.other_answer.card if each.other_answer else None
        for card in filter(None, (each.answer.card, other, each.split, each.folded)):
            yield from card.title
            yield from (line.text for line in card.lines)
