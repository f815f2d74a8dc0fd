"""What training saw of a column. Rows are counted as `counts` has them."""

import math

import numpy as np

from gaintree.cells.codes_kernel import count_rare
from gaintree.support.arrays import Floats, Ints
from gaintree.table.profile_kernel import extent
from gaintree.tree.schema import Kind, Profile


def category_profile(codes: Ints, n_categories: int, counts: Floats | None) -> Profile:
    if counts is None:
        count_rare(codes, rows := np.zeros(n_categories + 1, np.int64))
    else:
        rows = np.bincount(codes.astype(np.intp) + 1, counts, n_categories + 1)
    blank, *by_category = rows.tolist()
    total = len(codes) if counts is None else float(counts.sum())
    return Profile(blank / total, by_category.count(1) / total)


def number_profile(values: Floats, kind: Kind, counts: Floats | None) -> Profile:
    blanks, low, high, whole = extent(values)
    if counts is None or not blanks:
        blank_share = blanks / len(values)
    else:
        blank_share = float(counts[np.isnan(values)].sum() / counts.sum())
    if not math.isfinite(low) or not math.isfinite(high):
        return Profile(blank_share)
    whole &= kind is Kind.NUMBER
    binary = whole and (low, high) == (0, 1)
    return Profile(blank_share, 0.0, low + 0.0, high + 0.0, binary, whole)
