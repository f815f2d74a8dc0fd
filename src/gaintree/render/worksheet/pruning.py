"""The sections of a worksheet on pruning: each split's losses, and the verdict."""

import math
from collections.abc import Iterator

from gaintree.render.view.reasons import SplitReason
from gaintree.render.view.shortened import short_condition
from gaintree.render.wording import wording_of
from gaintree.render.wording.sentences import split_name
from gaintree.render.worksheet.parts import SheetPart, SheetSection
from gaintree.render.worksheet.rows import row_list_text
from gaintree.tree.conditions import joined, path_conditions
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_estimate, format_leaves, format_share
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningOutcome, PruningStep, PruningWorksheet

NAMING = "Nodes are named by their paths before this step. Those with no number did not survive."
OUTCOMES = {
    PruningOutcome.KEPT: "keep the split",
    PruningOutcome.CUT: "make it a leaf",
    PruningOutcome.RAISED: "raise the largest branch into its place",
}


def pruning_sections(
    schema: Schema, final: Tree, pruning: PruningWorksheet
) -> Iterator[SheetSection]:
    """One pruning's rule, and then its steps. Nodes go by their numbers in the `final` tree."""
    tree = pruning.tree
    if not pruning.steps:
        return
    numbers = _surviving_numbers(tree, final)
    naming = NAMING * any(each.node not in numbers for each in pruning.steps)
    prices = [
        (_loss_text(price), f"{leaves:,}", _loss_text(loss))
        for price, leaves, loss in pruning.prices
    ]
    headings = ("price", "leaves", f"cross-validated {tree.target.loss_name}")
    yield SheetSection(
        f"Pruning a tree of {format_leaves(tree.n_leaves)}",
        [f"{pruning.rule} {naming}".rstrip()],
        [SheetPart("The price of a leaf", [headings, *prices])] if prices else [],
    )
    paths = {
        node: joined(path.values(), write=short_condition) or "all rows"
        for node, path in path_conditions(schema, tree)
        if not tree.is_leaf[node]
    }
    words, visited = wording_of(tree), set()
    for step in pruning.steps:
        node, column = step.node, split_name(schema, tree, step.node)
        place = f"node {numbers[node]}: " if node in numbers else ""
        title = f"{'Again, with more rows, at' if node in visited else 'At'} {place}{paths[node]}"
        visited.add(node)
        lines = _step_lines(step, pruning.measure, column, tree.reasons[node] == Reason.FORCED)
        # The nodes' sections show why a split was chosen only if it survived.
        why = [SplitReason(schema, words, node).by_scores()] if step.rows else []
        yield SheetSection(title, [*why, *lines], is_step=True)


def _step_lines(step: PruningStep, measure: str, column: str, forced: bool) -> Iterator[str]:
    if step.rows:
        rows = row_list_text(step.rows) if len(step.rows.positions) else "none"
        yield f"validation rows: {rows}"
    figures = f"{_loss_text(step.as_leaf)} as a leaf, {_loss_text(step.as_split)} split on {column}"
    if not math.isnan(step.as_raised):
        figures += f", {_loss_text(step.as_raised)} as its largest branch"
    yield f"{measure}: {figures}"
    if step.whole:
        as_leaf, as_split = (format_share(round(share, 12)) for share in step.whole)
        yield f"accuracy of the whole tree: {as_leaf} with the leaf, {as_split} with the split"
    yield f"Verdict: {OUTCOMES[step.outcome]}{', which was asked for first' * bool(forced)}"


def _surviving_numbers(tree: Tree, final: Tree) -> dict[int, int]:
    """The number in the `final` tree of each node that the same splits lead to in both."""
    pairs = [(0, 0)]
    for old, new in pairs:
        if tree.splits[old] == final.splits[new]:
            pairs.extend(zip(tree.children(old), final.children(new), strict=True))
    return {old: int(final.numbers[new]) for old, new in pairs}


def _loss_text(number: float) -> str:
    """A loss or a price to three places, or to more digits if it is small."""
    return format_estimate(0.0 if abs(number) < 1e-12 else number, 0.01 * (abs(number) < 1e6))
