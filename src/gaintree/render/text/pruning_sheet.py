"""The working of a pruning: each split's figure as a leaf and as it stands, and the verdict."""

import math
import textwrap
from collections.abc import Iterator

from gaintree.render.text.row_lists import WIDTH, listed, wrapped
from gaintree.render.view.reasons import why_chosen
from gaintree.tree.conditions import joined, path_conditions
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import aligned, format_estimate, format_share, format_value
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningOutcome, PruningStep, PruningWorksheet

NAMING = "Nodes are named by their paths before this step. Those with no number did not survive."
FATES = {
    PruningOutcome.KEPT: "keep the split",
    PruningOutcome.CUT: "make it a leaf",
    PruningOutcome.RAISED: "raise the largest branch into its place",
}


def pruning_sheet(schema: Schema, final: Tree, pruning: PruningWorksheet) -> Iterator[str]:
    """Blocks of lines. `final` is the tree that is printed, whose numbers the nodes go by."""
    tree = pruning.tree
    if not pruning.verdicts:
        return
    numbers = _surviving_numbers(tree, final)
    naming = NAMING * any(each.node not in numbers for each in pruning.verdicts)
    heading = f"Pruning a tree of {tree.n_leaves:,} leaves. {pruning.rule} {naming}"
    yield textwrap.fill(heading, WIDTH)
    if pruning.prices:
        rows = [(_figure(price), f"{n:,}", _figure(loss)) for price, n, loss in pruning.prices]
        loss = tree.target.loss_name
        table = aligned([("price", "leaves", f"cross-validated {loss}"), *rows])
        yield "\n".join(f"  {line}" for line in table)
    paths = {
        node: joined(path.values()) or "all rows"
        for node, path in path_conditions(schema, tree)
        if not tree.is_leaf[node]
    }
    judged = set()
    for verdict in pruning.verdicts:
        node = verdict.node
        column = format_value(schema.columns[tree.splits.column[node]].name)
        place = f"node {numbers[node]}: " if node in numbers else ""
        title = f"{'Again, with more rows, at' if node in judged else 'At'} {place}{paths[node]}"
        judged.add(node)
        lines = _lines(verdict, pruning.measure, column, tree.reasons[node] == Reason.FORCED)
        # The sheets above show why a split was chosen only if it survived.
        why = wrapped(why_chosen(schema, tree, node)) if verdict.rows else []
        yield "\n".join([title, *(f"  {line}" for line in (*why, *lines))])


def _lines(verdict: PruningStep, measure: str, column: str, forced: bool) -> Iterator[str]:
    if verdict.rows:
        rows = listed(verdict.rows) if len(verdict.rows.positions) else "none"
        yield from wrapped(f"validation rows: {rows}")
    figures = f"{_figure(verdict.as_leaf)} as a leaf, {_figure(verdict.as_split)} split on {column}"
    if not math.isnan(verdict.as_raised):
        figures += f", {_figure(verdict.as_raised)} as its largest branch"
    yield f"{measure}: {figures}"
    if verdict.whole:
        as_leaf, as_split = (format_share(round(share, 12)) for share in verdict.whole)
        yield f"accuracy of the whole tree: {as_leaf} with the leaf, {as_split} with the split"
    yield f"Verdict: {FATES[verdict.fate]}{', which split_first asks for' * bool(forced)}"


def _surviving_numbers(tree: Tree, final: Tree) -> dict[int, int]:
    """For each node that the same splits lead to in both trees."""
    pairs = [(0, 0)]
    for old, new in pairs:
        if tree.splits[old] == final.splits[new]:
            pairs.extend(zip(tree.children(old), final.children(new), strict=True))
    return {old: int(final.numbers[new]) for old, new in pairs}


def _figure(number: float) -> str:
    """To three places, or more digits if it is small."""
    return format_estimate(0.0 if abs(number) < 1e-12 else number, 0.01 * (abs(number) < 1e6))
