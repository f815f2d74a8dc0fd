"""The textbook's arithmetic for the node that was last grown."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.counts.settings import SLACK, Blanks
from gaintree.editing.branching import ParsedBranching
from gaintree.editing.by_hand import NodeSplitter
from gaintree.editing.editor import index_of
from gaintree.editing.history import Snapshot
from gaintree.fitting.members import NodeMembers
from gaintree.fitting.steps import node_worksheet
from gaintree.render.text.worksheet import NodeSheet
from gaintree.render.wording import wording_of
from gaintree.studio.answers import Lesson, Sheet
from gaintree.tree.conditions import branch_conditions, path_text
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_weight
from gaintree.tree.shown import shown_name
from gaintree.tree.split import BLEND, Split

MOST_COLUMNS = 20  # of a wider table, only the best are worked out
MOST_TABLE_ROWS = 50
MOST_SPLITS_LISTED = 40  # a longer list is no help in checking a tree by hand


def lesson_of(snapshot: Snapshot) -> Lesson:
    """The worksheet of the node that a step split, with the splits tried on each column."""
    tables, tree, schema = snapshot.tables, snapshot.tree, snapshot.tables.schema
    index = index_of(tree, snapshot.step.node)
    node = tables.splitter(tree, index)
    best = sorted(node.candidates[:MOST_COLUMNS], key=lambda each: each.split.column)
    impurity = float(node.batch.nodes.impurity[0])
    members = node.counter.training.members or NodeMembers(np.arange(len(tables.source.table)))
    worksheet = node_worksheet(tree, index, impurity, tables.source, members, best)
    sheet = NodeSheet(schema, wording_of(tree), index, worksheet, impurity)

    sheets = [
        Sheet("The rows here", [], None, [sheet.row_list(), *sheet.summary(), tree.method.rule])
    ]
    for candidate in worksheet.candidates:
        name = shown_name(schema.columns[candidate.split.column])
        if tried := _splits_tried(node, candidate.split.column, f"{name}: the splits tried"):
            sheets.append(tried)
        counts = sheet.table(candidate)
        lines = list(sheet.arithmetic(candidate))
        if len(counts) > MOST_TABLE_ROWS:
            lines.insert(0, f"and {len(counts) - MOST_TABLE_ROWS:,} more branches")
        cells = [[cell.strip() for cell in row] for row in counts[:MOST_TABLE_ROWS]]
        sheets.append(Sheet(name, cells, None, lines))
    if (n_more := len(node.candidates) - len(best)) > 0:
        sheets.append(Sheet("The rest", [], None, [f"{n_more:,} more columns ranked lower."]))
    title = f"Node {node.number}: {path_text(schema, tree, index) or 'all rows'}"
    return Lesson(title, sheets, sheet.why_chosen())


def _splits_tried(node: NodeSplitter, column: int, heading: str) -> Sheet | None:
    """A table of the splits among which a column's best was chosen, if there were several."""
    gains = dict(
        node.complete_split(column, each, None) for each in _two_way_branchings(node, column)
    )
    if len(gains) < 2:
        return None
    allowed = {split for split in gains if _is_allowed(node, split)}
    highest = max((gains[split] for split in allowed), default=np.inf)
    chosen = [_sides(each.split) for each in node.candidates if each.split.column == column]
    table, best_row = [["split", "rows", "gain", ""]], None
    for split, gain in gains.items():
        note = "" if split in allowed else "too few rows"
        if split in allowed and gain >= highest - TIE * float(node.batch.nodes.impurity[0]):
            note = "highest gain"
            if best_row is None or _sides(split) in chosen:
                best_row = len(table)
        labels = " | ".join(each.label for each in branch_conditions(node.schema, split))
        sizes = " | ".join(map(format_weight, node.counter.counts_of(split).rows[1:].tolist()))
        table.append([labels, sizes, node.schema.target.format_score(gain), note])
    return Sheet(heading, table, best_row, [])


def _sides(split: Split) -> tuple[object, ...]:
    """What two splits have in common if they divide the values alike, in any order."""
    return split.cuts, frozenset(filter(None, split.groups))


def _two_way_branchings(node: NodeSplitter, index: int) -> Iterator[ParsedBranching]:
    """Every threshold or subset of a column at a node, as a textbook lists them.

    There are none for a column that has a branch for each value, or that has too many to list.
    """
    column, search = node.schema.columns[index], node.recipe.search
    cells = node.counter.training.cells(index)
    known = ~np.isnan(cells) if column.numeric else cells != BLANK
    values = np.unique(cells[known])
    if column.numeric or column.ordinal:
        if len(values) - 1 > MOST_SPLITS_LISTED:
            return
        places = np.full(max(len(values) - 1, 0), index, np.int32)
        lows, highs = values[:-1].astype(np.float64), values[1:].astype(np.float64)
        levels = tuple(range(len(column.categories)))
        for cut in node.recipe.place(places, lows, highs).tolist():
            if column.ordinal:
                yield ParsedBranching(groups=(levels[: int(cut) + 1], levels[int(cut) + 1 :]))
            else:
                yield ParsedBranching(cuts=(cut,))
        everything = ParsedBranching(groups=(levels,) if levels else (), blank=1)
    elif search.subsets and 1 < len(values) <= MOST_SPLITS_LISTED.bit_length():
        first, *others = values.tolist()
        for size in range(len(others)):
            for with_first in combinations(others, size):
                rest = tuple(code for code in others if code not in with_first)
                yield ParsedBranching(groups=((first, *with_first), rest))
        everything = ParsedBranching(groups=((first, *others),), blank=1)
    else:
        return
    if search.blanks is Blanks.LEARNED_SIDE and known.any() and not known.all():
        yield everything  # against the blanks


def _is_allowed(node: NodeSplitter, split: Split) -> bool:
    """Whether the branches are large enough, without the blanks that `c4.5` shares out."""
    search = node.recipe.search
    rows = node.counter.counts_of(split).rows[1:]
    if split.blank == BLEND:
        rows = node.counter.counts_of(Split(split.column, 2, split.cuts, split.groups)).rows[1:]
    least = max(search.min_leaf, min(search.side_share * float(rows.sum()), search.side_cap))
    return bool((rows[:2] >= least - SLACK).all())
