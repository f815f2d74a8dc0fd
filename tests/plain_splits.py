"""The slow, obvious search for a split, and random tables to hold the learners against it.

A row here is (cell, target, weight), and a blank cell is None.
"""

import math
from collections import Counter
from itertools import combinations

import numpy as np


def weight(rows):
    return sum(row[2] for row in rows)


def shares(rows):
    counts = Counter()
    for _, label, amount in rows:
        counts[label] += amount
    total = weight(rows)
    return [count / total for count in counts.values()]


def entropy(rows):
    return -sum(share * math.log2(share) for share in shares(rows))


def gini(rows):
    return 1 - sum(share * share for share in shares(rows))


def variance(rows):
    mean = sum(target * amount for _, target, amount in rows) / weight(rows)
    return sum((target - mean) ** 2 * amount for _, target, amount in rows) / weight(rows)


def gain(impurity, branches):
    rows = [row for branch in branches for row in branch]
    return impurity(rows) - sum(weight(each) * impurity(each) for each in branches) / weight(rows)


def among(rows, cells):
    return [row for row in rows if row[0] in cells]


def distinct(rows):
    return sorted({row[0] for row in rows} - {None})


def cuts(rows):
    """The values on each side of every threshold. The last has none on its right."""
    values = distinct(rows)
    return [(values[:place], values[place:]) for place in range(1, len(values) + 1)]


def id3_splits(rows, ordered):
    groupings = cuts(rows) if ordered else [[[value] for value in distinct(rows)]]
    for groups in groupings:
        yield [branch for group in (*groups, [None]) if (branch := among(rows, group))]


def two_way_splits(rows, ordered):
    values = [*distinct(rows), None]
    if ordered:
        lefts = [left + blank for left, _ in cuts(rows) for blank in ([], [None])]
    else:
        lefts = [left for size in range(len(values)) for left in combinations(values, size)]
    for left in lefts:
        yield [among(rows, left), among(rows, set(values).difference(left))]


def best_gain(impurity, splits, min_leaf=0):
    """-inf if there is no split."""
    allowed = [
        branches
        for branches in splits
        if len(branches) > 1 and all(each and len(each) >= min_leaf for each in branches)
    ]
    return max((gain(impurity, branches) for branches in allowed), default=-math.inf)


def random_table(seed, n_rows=60, n_classes=3, blanks=True):
    """Columns of few and of many numbers and words, and a target: numbers if `n_classes` is 0."""
    rng = np.random.default_rng(seed)
    arrays = {
        "few": rng.integers(6, size=n_rows) / 2 + 0.25,
        "many": rng.normal(size=n_rows).round(3),
        "pair": rng.choice(["no", "yes"], n_rows),
        "word": rng.choice(list("abcdef"), n_rows),
    }
    score = arrays["few"] * (arrays["word"] < "d") + arrays["many"] + rng.normal(size=n_rows)
    columns = {
        name: np.where(rng.random(n_rows) < 0.15 * blanks * rng.integers(2), None, cells).tolist()
        for name, cells in arrays.items()
    }
    target = score.argsort().argsort() * n_classes // n_rows if n_classes else score
    return columns, target.tolist()


def taken(columns, rows):
    return {name: [cells[row] for row in rows] for name, cells in columns.items()}


def rows_at_nodes(model, columns):
    """The numbers of the rows that pass through each node."""
    reached = {number: [] for number in model.tree.numbers.tolist()}
    for row, explanation in enumerate(model.explain_rows(columns)):
        for node in explanation.nodes:
            reached[node].append(row)
    return list(reached.values())
