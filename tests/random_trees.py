"""Random trees and rows, and a plain Python twin of the walk that everything must agree with."""

import datetime as dt
import math
import random

import numpy as np

from gaintree.model import Model
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Method
from gaintree.tree.schema import Column, Kind, Schema
from gaintree.tree.split import BLEND, STOP, Split
from gaintree.tree.tree import Node, Tree

STYLES = ("id3", "c4.5", "cart", "compact", "any")
EPOCH = dt.datetime(1970, 1, 1)
NUMBERS = (-math.inf, -1e300, -2.5, -1.0, 0.0, 1e-9, 0.3, 0.1 + 0.2, 1.0, 7.0, 1e17, math.inf)
SECONDS = (-86_400.0, 0.0, 1_700_000_000.0, 1_704_067_200.0, 1_704_070_800.5, 1_704_153_600.0)
HOSTILE_NAMES = ("order", 'a"; DROP TABLE t; --', "R&D <b>", "密度", "it's", "a b")
HOSTILE_TEXT = ("", "a,b", "kid's", 'say "hi"', "x:y", "a\\b", "a\nb", "</script>", "Red", "red")
CLASSES = (("maybe", "no", "yes"), (0, 1), (False, True), (-1, 2, 5, 9))


def random_schema(rng, regression=False, hostile=False):
    names = HOSTILE_NAMES if hostile else ("size", "price", "day", "colour", "code", "flag")
    text = HOSTILE_TEXT if hostile else ("blue", "green", "grey", "red", "white")
    columns = (
        Column(names[0], Kind.NUMBER),
        Column(names[1], Kind.NUMBER),
        Column(names[2], Kind.DATE),
        Column(names[3], Kind.CATEGORY, tuple(sorted(text))),
        Column(names[4], Kind.CATEGORY, tuple(range(-3, 120, 2))),
        Column(names[5], Kind.CATEGORY, (False, True)),
    )
    classes = () if regression else rng.choice(CLASSES)
    target = Column("target", Kind.NUMBER if regression else Kind.CATEGORY, classes)
    return Schema(columns, target, names)


def random_split(rng, schema, style):
    """A split as that algorithm makes them. The style "any" mixes all that a Split can say."""
    index = rng.randrange(len(schema.columns))
    column = schema.columns[index]
    most = {"cart": 2, "compact": 4}.get(style, 9)
    cuts = groups = ()
    if column.numeric:
        choices = SECONDS if column.kind is Kind.DATE else NUMBERS[:-1]
        n_cuts = rng.randint(1, min(most - 1, len(choices))) if style in ("compact", "any") else 1
        cuts = tuple(sorted(rng.sample(choices, n_cuts)))
        n_branches = n_cuts + 1
    else:
        size = len(column.categories)
        codes = rng.sample(range(size), rng.randint(2, min(size, rng.choice((4, 40)))))
        n_branches = rng.randint(2, min(most, len(codes)))
        if style in ("id3", "c4.5"):
            codes = sorted(codes[:n_branches])
        groups = tuple(tuple(sorted(codes[at::n_branches])) for at in range(n_branches))
    if style == "c4.5":
        return Split(index, n_branches, cuts, groups, BLEND, STOP, rng.random() < 0.5)
    stops = style == "id3" or (style == "any" and rng.random() < 0.4)
    unseen = STOP if stops else rng.randrange(n_branches)
    if rng.random() < 0.25:  # blanks have the last branch to themselves
        if style == "cart" or rng.random() < 0.2:
            cuts, groups = (), groups and (tuple(sorted(sum(groups, ()))),)
            n_branches, unseen = 1, min(unseen, 0)
        return Split(
            index, n_branches + 1, cuts, groups and (*groups, ()), n_branches, unseen, True
        )
    if style == "any" and not schema.regression and rng.random() < 0.3:
        return Split(index, n_branches, cuts, groups, BLEND, unseen, True)
    saw_blank = style != "id3" and rng.random() < 0.5
    blank = rng.randrange(n_branches) if saw_blank else unseen
    return Split(index, n_branches, cuts, groups, blank, unseen, saw_blank)


def random_model(seed, style="any", regression=False, hostile=False, n_splits=12):
    rng = random.Random(seed)
    schema = random_schema(rng, regression, hostile)
    nodes = [Node(None)]
    leaves = nodes.copy()
    for _ in range(n_splits):
        node = leaves.pop(rng.randrange(len(leaves)))
        node.split = random_split(rng, schema, style)
        node.children = [Node(None) for _ in range(node.split.n_branches)]
        nodes += node.children
        leaves += node.children
    for node in reversed(nodes):
        node.stats = _stats(rng, schema, node.children)
    criterion = Criterion["VARIANCE" if regression else "GINI" if style == "cart" else "ENTROPY"]
    tree = Tree.from_root(nodes[0], regression, Method(criterion, "gain", "Made at random."))
    return Model(schema, tree, "compact" if style == "any" else style)


def _stats(rng, schema, children):
    if not children and schema.regression:
        return np.array([rng.randint(1, 9), rng.uniform(-50, 50), rng.random()])
    if not children:
        counts = np.array([rng.choice((0.0, 0.0, 1.0, 2.0, 5.0)) for _ in schema.classes])
        counts[rng.randrange(len(counts))] += 1
        return counts
    below = np.array([child.stats for child in children])
    if not schema.regression:
        return below.sum(axis=0)
    weights, means, errors = below.T
    mean = weights @ means / weights.sum()
    return np.array([weights.sum(), mean, errors.sum() + weights @ (means - mean) ** 2])


def random_rows(seed, schema, n_rows=200):
    """Dicts with blanks (None), unseen values, and numbers on and beside the thresholds."""
    rng = random.Random(seed)
    return [{column.name: _cell(rng, column) for column in schema.columns} for _ in range(n_rows)]


def _cell(rng, column):
    if rng.random() < 0.15:
        return None
    if column.kind is Kind.DATE:
        return EPOCH + dt.timedelta(seconds=rng.choice(SECONDS) + rng.choice((-1, 0, 0, 0.25)))
    if column.kind is Kind.NUMBER:
        number = rng.choice(NUMBERS)
        return rng.choice((number, number, math.nextafter(number, math.inf), rng.uniform(-3, 9)))
    unseen = {str: "never seen", int: 1000}.get(type(column.categories[0]))
    return unseen if unseen and rng.random() < 0.1 else rng.choice(column.categories)


def twin_branch(column, split, cell):
    if cell is None or cell != cell:
        return split.blank
    if column.numeric:
        number = (cell - EPOCH).total_seconds() if column.kind is Kind.DATE else cell
        return sum(number > cut for cut in split.cuts)
    for branch, group in enumerate(split.groups):
        if any(column.categories[code] == cell for code in group):
            return branch
    return split.unseen


def twin_ends(model, row):
    """The nodes where a row ends, each with its share of the row."""
    tree, ends, pending = model.tree, {}, [(0, 1.0)]
    for node, share in pending:
        split, children = tree.splits[node], tree.children(node)
        column = split and model.schema.columns[split.column]
        branch = twin_branch(column, split, row[column.name]) if split else STOP
        if branch == STOP:
            ends[node] = share
        elif branch == BLEND:
            total = sum(tree.weight[child] for child in children)
            pending += [(child, share * tree.weight[child] / total) for child in children]
        else:
            pending.append((children[branch], share))
    return ends


def twin_proba(model, row):
    ends = twin_ends(model, row)
    return sum(share * model.tree.probabilities[node] for node, share in ends.items())


def twin_predict(model, row):
    if model.schema.regression:
        (node,) = twin_ends(model, row)
        return float(model.tree.answers[node])
    chances = twin_proba(model, row)
    return next(c for c, p in zip(model.classes, chances, strict=True) if p >= max(chances) - TIE)
