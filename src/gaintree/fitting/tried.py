"""Lists every two-way split of a column at a node, as a textbook does."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from gaintree.cells.frame import BLANK
from gaintree.counts.settings import SLACK, Blanks, Search
from gaintree.fitting.recipe import Recipe
from gaintree.support.arrays import Array, Floats
from gaintree.tree.column import Column
from gaintree.tree.split import BLEND, Split
from gaintree.tree.worksheet import SMALL_TABLE

MOST_CATEGORIES = 6  # which can be split in 31 ways


def splits_tried(index: int, column: Column, cells: Array, recipe: Recipe) -> list[Split]:
    """Every threshold or subset of these cells, with their blanks wherever the search puts them.

    There are none for a column that has a branch for each value, or that has too many to list.
    """
    is_known = ~np.isnan(cells) if column.numeric else cells != BLANK
    values, rule = np.unique(cells[is_known]), recipe.search.blanks
    if column.numeric or column.ordinal:
        if not 1 < len(values) <= SMALL_TABLE:
            return []
        splits = list(_thresholds(index, column, values.astype(np.float64), recipe))
    elif recipe.search.subsets and 1 < len(values) <= MOST_CATEGORIES:
        splits = list(_subsets(index, values.tolist()))
    else:
        return []
    if is_known.all():
        return splits
    if rule is Blanks.SHARED:
        return [replace(each, blank=BLEND, saw_blank=True) for each in splits]
    if rule is Blanks.OWN_BRANCH:
        return [_with_blanks_apart(each) for each in splits]
    sided = [replace(each, blank=side, saw_blank=True) for each in splits for side in (0, 1)]
    codes = tuple(sorted(code for group in splits[0].groups for code in group))
    return [*sided, _with_blanks_apart(Split(index, 1, groups=(codes,) if codes else ()))]


def is_large_enough(rows: Floats, search: Search) -> bool:
    """Whether a two-way split's branches have enough rows, without any blanks that are shared."""
    least = max(search.min_leaf, min(search.side_share * float(rows.sum()), search.side_cap))
    return bool((rows[:2] >= least - SLACK).all())


def _thresholds(index: int, column: Column, values: Floats, recipe: Recipe) -> Iterator[Split]:
    levels = tuple(range(len(column.categories)))
    columns = np.full(len(values) - 1, index, np.int32)
    for cut in recipe.place(columns, values[:-1], values[1:]).tolist():
        if column.ordinal:
            yield Split(index, 2, groups=(levels[: int(cut) + 1], levels[int(cut) + 1 :]))
        else:
            yield Split(index, 2, (cut,))


def _subsets(index: int, codes: list[int]) -> Iterator[Split]:
    first, *others = codes
    for size in range(len(others)):
        for with_first in combinations(others, size):
            rest = tuple(code for code in others if code not in with_first)
            yield Split(index, 2, groups=((first, *with_first), rest))


def _with_blanks_apart(split: Split) -> Split:
    groups, size = split.groups and (*split.groups, ()), split.n_branches
    return replace(split, n_branches=size + 1, groups=groups, blank=size, saw_blank=True)
