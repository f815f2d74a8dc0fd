"""The search's slow twin: it tries every tree, with no bounds, and adds weights as fractions."""

from fractions import Fraction
from functools import cache

import numpy as np


def questions(table, rows):
    """Each test that divides the rows, in the order that settles ties, and the rows that pass."""
    for index, (column, cells) in enumerate(zip(table.schema.columns, table.columns, strict=True)):
        blank = np.isnan(cells) if column.numeric else cells < 0
        for value in sorted({cells[row] for row in rows if not blank[row]}):
            passes = (
                (cells <= value) & ~blank if column.numeric or column.ordinal else cells == value
            )
            yield index, frozenset(row for row in rows if passes[row])
        yield index, frozenset(row for row in rows if blank[row])


def best_tree(table, weights, max_depth=None, max_leaves=None, min_leaf=None):
    """The best tree's errors, its leaves, and its splits as a set of (column, {side, side})."""

    def weigh(rows):
        return sum((weights[row] for row in rows), Fraction(0))

    @cache
    def best(rows, depth, leaves):
        classes = {table.target[row] for row in rows}
        right = max(weigh(row for row in rows if table.target[row] == c) for c in classes)
        found = weigh(rows) - right, 1, frozenset()
        if depth == 0 or leaves == 1:
            return found
        below = depth and depth - 1
        shares = [(n, leaves - n) for n in range(1, leaves)] if leaves else [(None, None)]
        for column, passing in questions(table, rows):
            failing = rows - passing
            if passing and failing and min(len(passing), len(failing)) >= (min_leaf or 0):
                for left_leaves, right_leaves in shares:
                    one, other = (
                        best(passing, below, left_leaves),
                        best(failing, below, right_leaves),
                    )
                    score = one[0] + other[0], one[1] + other[1]
                    if score < found[:2]:
                        split = column, frozenset([passing, failing])
                        found = *score, one[2] | other[2] | {split}
        return found

    return best(frozenset(range(len(table))), max_depth, max_leaves)


def rows_by_node(tree, table):
    """The rows that reach each node, going by nothing but the Split records."""
    rows = {0: frozenset(range(len(table)))}
    for node in range(len(tree)):
        if split := tree.splits[node]:
            cells = table.columns[split.column]
            for branch, child in enumerate(tree.children(node)):
                rows[child] = frozenset(r for r in rows[node] if _branch(split, cells[r]) == branch)
    return rows


def _branch(split, cell):
    if split.groups:
        return split.blank if cell < 0 else [cell in group for group in split.groups].index(True)
    return split.blank if np.isnan(cell) else sum(cell > cut for cut in split.cuts)


def splits_of(tree, table):
    rows = rows_by_node(tree, table)
    return {
        (int(tree.splits.column[node]), frozenset(rows[child] for child in tree.children(node)))
        for node in np.flatnonzero(~tree.is_leaf)
    }
