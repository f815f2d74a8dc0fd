"""Carries a two-way tree into the codes of the search, and back into the values of real rows."""

import numpy as np

from gaintree.fitting.pruning import is_forced
from gaintree.fitting.recipe import Place, placed
from gaintree.learners.compact.arena_kernel import Arena
from gaintree.learners.compact.rows import SearchRows
from gaintree.support.arrays import Array, Flags
from gaintree.table.table import Table
from gaintree.tree.evidence import Reason, Rivals
from gaintree.tree.split import LEAF, STOP, Split, Splits
from gaintree.tree.tree import Tree


def loaded(tree: Tree, rows: SearchRows, arena: Arena, n_rows: int) -> int:
    """A cut that is inside a bin moves to the bin's lower edge."""
    splits, places = tree.splits, np.searchsorted(rows.columns, tree.splits.column)
    sides = np.zeros((len(tree), 64 * (rows.n_codes.max() // 64 + 1)), bool)
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        tops, (first, stop) = rows.tops[places[node]], splits.route_start[node : node + 2]
        side = sides[node, 1 : len(tops) + 1]
        if stop > first:
            listed = splits.route_codes[first:stop]
            at = np.searchsorted(listed, tops).clip(max=len(listed) - 1)
            branches = splits.route_branches[first:stop][at]
            side[:] = np.where(listed[at] == tops, branches, splits.unseen[node])
        elif splits.cut_start[node + 1] > splits.cut_start[node]:
            side[1:] = tops[1:] > splits.cuts[splits.cut_start[node]]
        sides[node, 0] = splits.blank[node]
    words = np.packbits(sides, axis=1, bitorder="little").view("<u8").astype(np.uint64)
    return arena.load(
        np.where(tree.is_leaf, LEAF, places),
        tree.first_child,
        words,
        is_forced(tree).tolist(),
        n_rows,
    )


def unloaded(
    arena: Arena, root: int, rows: SearchRows, sample: Table, like: Tree, place: Place
) -> Tree:
    """Thresholds and lists of categories come from the real rows of each node.

    It is yet to be counted: its stats hold only each node's weight.
    """
    places, words, forced, weights = arena.unload(root)
    sides = np.unpackbits(words.astype("<u8").view(np.uint8), axis=1, bitorder="little").view(bool)
    members = [np.arange(len(rows.origins))]
    links, splits, highs = [0], [], []
    first_child = 2 * np.cumsum(places != LEAF) - 1
    for node, own in zip(links, members, strict=True):
        split = None
        if places[node] != LEAF:
            index = int(rows.columns[places[node]])
            codes, cells = rows.codes[places[node]][own], sample.columns[index][rows.origins[own]]
            goes_right = sides[node][codes]
            split, high, backward = _split_of(
                index, cells, codes > 0, goes_right, bool(rows.ordered[places[node]])
            )
            highs += [high] * len(split.cuts)
            links += [first_child[node] + backward, first_child[node] + (not backward)]
            members += [own[goes_right == backward], own[goes_right != backward]]
        splits.append(split)
    stats = np.zeros((len(links), like.stats.width))
    stats[:, 0] = weights[links]
    reasons = np.where(forced, Reason.FORCED, Reason.SEARCHED) * (places != LEAF)
    return Tree(
        like.target,
        placed(Splits.of(splits), np.array(highs, np.float64), place, sample.schema),
        like.target.stats(stats),
        like.method,
        reasons[links].astype(np.int8),
        Rivals.none(len(links)),
        estimation=like.estimation,
    )


def _split_of(
    column: int, cells: Array, known: Flags, goes_right: Flags, ordered: bool
) -> tuple[Split, float, bool]:
    """Its cut is the greatest value on the left. Then the least on the right, and whether the
    sides changed places, since the first branch is to hold the first category or lowest number.
    """
    values, sides = cells[known], goes_right[known]
    backward = bool(sides[values.argmin()])
    left, right = values[sides == backward], values[sides != backward]
    blank = STOP if len(values) == len(cells) else int(goes_right[known.argmin()] != backward)
    if not ordered:
        groups = tuple(tuple(np.unique(side).tolist()) for side in (left, right))
        return Split(column, 2, (), groups, blank, saw_blank=blank != STOP), np.nan, backward
    cuts, high = ((float(left.max()),), float(right.min())) if len(right) else ((), np.nan)
    return Split(column, 2, cuts, (), blank, saw_blank=blank != STOP), high, backward
