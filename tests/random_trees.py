"""Random trees and rows, and a plain Python twin of the walk that everything must agree with."""

import datetime as dt
import math
import operator
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
from hand_trees import node as new_node
from hand_trees import target_named, tree_of, with_learner_weights

from gaintree.model import Model
from gaintree.tree.column import Column, Kind, Profile
from gaintree.tree.criterion import Criterion
from gaintree.tree.decision import Costs, Decision
from gaintree.tree.evidence import TIE, Method
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, STOP, Split

STYLES = ("id3", "c4.5", "cart", "compact", "any")
EPOCH = dt.datetime(1970, 1, 1)
NUMBERS = (-math.inf, -1e300, -2.5, -1.0, 0.0, 1e-9, 0.3, 0.1 + 0.2, 1.0, 7.0, 1e17, math.inf)
SECONDS = (-86_400.0, 0.0, 1_700_000_000.0, 1_704_067_200.0, 1_704_070_800.5, 1_704_153_600.0)
DAY_ENDS = tuple(math.nextafter(midnight, -math.inf) for midnight in (0.0, 1_704_153_600.0))
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
WAITS = (-90.0, 0.0, 0.25, 3_900.0, 86_400.0, 3_456_000.5)
GRADES = ("low", "mid", "high", "C4", "A1", "top")
HOSTILE_NAMES = ("order", 'a"; DROP TABLE t; --', "R&D <b>", "密度", "it's", "a b")
HOSTILE_TEXT = ("", "a,b", "kid's", 'say "hi"', "x:y", "a\\b", "a\nb", "</script>", "Red", "red")
CLASSES = (("maybe", "no", "yes"), (0, 1), (False, True), (-1, 2, 5, 9))


def random_schema(rng, regression=False, hostile=False, varied=False):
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
    if varied:
        columns += (
            Column("grade", Kind.CATEGORY, GRADES, ordinal=True),
            Column("wait", Kind.DURATION),
            Column("bit", Kind.NUMBER, profile=Profile(0.15, binary=True)),
        )
    classes = () if regression else rng.choice(CLASSES)
    target = target_named("target", classes)
    return Schema(columns, target, tuple(column.name for column in columns))


def random_split(rng, schema, style):
    """A split as that algorithm makes them. The style "any" mixes all that a Split can say."""
    index = rng.randrange(len(schema.columns))
    column = schema.columns[index]
    most = {"cart": 2, "compact": 4}.get(style, 9)
    cuts = groups = ()
    if column.numeric:
        choices = {Kind.DATE: SECONDS, Kind.DURATION: WAITS}.get(column.kind, NUMBERS[:-1])
        choices = (0.5,) if column.profile else choices
        n_cuts = rng.randint(1, min(most - 1, len(choices))) if style in ("compact", "any") else 1
        cuts = tuple(sorted(rng.sample(choices, n_cuts)))
        if column.kind is Kind.DATE:  # some midnights give way to the end of the day before
            ends = {math.nextafter(end, math.inf): end for end in DAY_ENDS}
            cuts = tuple(ends.get(cut, cut) for cut in cuts)
        n_branches = n_cuts + 1
    elif column.ordinal:
        n_branches = rng.randint(2, 4) if style in ("compact", "any") else 2
        ends = [0, *sorted(rng.sample(range(1, len(GRADES)), n_branches - 1)), len(GRADES)]
        groups = tuple(tuple(range(*run)) for run in pairwise(ends))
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
    if style == "any" and schema.classes and rng.random() < 0.3:
        return Split(index, n_branches, cuts, groups, BLEND, unseen, True)
    saw_blank = style != "id3" and rng.random() < 0.5
    blank = rng.randrange(n_branches) if saw_blank else unseen
    return Split(index, n_branches, cuts, groups, blank, unseen, saw_blank)


def random_model(seed, style="any", regression=False, hostile=False, n_splits=12, varied=False):
    """`varied` adds ordinal, duration and 0/1 columns, empty nodes, weights and a decision."""
    rng = random.Random(seed)
    schema = random_schema(rng, regression, hostile, varied)
    nodes = [new_node(None)]
    leaves = nodes.copy()
    for _ in range(n_splits):
        node = leaves.pop(rng.randrange(len(leaves)))
        node.split = random_split(rng, schema, style)
        node.children = [new_node(None) for _ in range(node.split.n_branches)]
        nodes += node.children
        leaves += node.children
    for node in reversed(nodes):
        node.stats = _stats(rng, schema, node.children)
        if varied and not node.children and node is not nodes[-1] and rng.random() < 0.2:
            node.stats = node.stats * 0
    criterion = Criterion["VARIANCE" if regression else "GINI" if style == "cart" else "ENTROPY"]
    tree = tree_of(
        nodes[0], regression, Method(criterion, "gain", "Made at random."), schema.target
    )
    if varied:
        if rng.random() < 0.5:
            tree = _weighted(rng, tree)
            weights = tree.counts.weighted
            counts = replace(tree.counts, by_weight=weights, by_square=weights.scaled(2))
            tree = replace(tree, counts=counts)
        tree = tree if regression else tree.with_decision(_decision(rng, len(schema.classes)))
    return Model(schema, tree, "compact" if style == "any" else style)


def _weighted(rng, tree):
    if not tree.target.categories:
        factors = [1.5, 1, 1.5]
    else:
        factors = [rng.choice((0.25, 1, 7.5)) for _ in range(tree.counts.weighted.width)]
    return with_learner_weights(tree, factors)


def _decision(rng, n_classes):
    first, second = rng.sample(range(n_classes), 2)
    plain = Decision(first, explicit=True)
    choices = [
        plain,
        replace(plain, costs=Costs({first: rng.choice((0.0, 2.0, 18.0))})),
        replace(plain, costs=Costs({second: 3.0}, {(first, second): 5.0, (first, first): 0.5})),
    ]
    cutoffs = [replace(plain, cutoff=cutoff) for cutoff in (0.0, 0.2, 0.5, 1.0)]
    return rng.choice(choices + cutoffs * (n_classes == 2))


def _stats(rng, schema, children):
    if not children and (not schema.classes):
        return np.array([rng.randint(1, 9), rng.uniform(-50, 50), rng.random()])
    if not children:
        counts = np.array([rng.choice((0.0, 0.0, 1.0, 2.0, 5.0)) for _ in schema.classes])
        counts[rng.randrange(len(counts))] += 1
        return counts
    below = np.array([child.stats for child in children])
    if schema.classes:
        return below.sum(axis=0)
    weights, means, errors = below.T
    mean = weights @ means / (weights.sum() or 1)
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
    if column.kind is Kind.DURATION:
        return dt.timedelta(seconds=rng.choice(WAITS) + rng.choice((-1, 0, 0, 1e-6)))
    if column.profile:
        return rng.choice((0.0, 1.0))
    if column.kind is Kind.NUMBER:
        number = rng.choice(NUMBERS)
        return rng.choice((number, number, math.nextafter(number, math.inf), rng.uniform(-3, 9)))
    unseen = {str: "never seen", int: 1000}.get(type(column.categories[0]))
    return unseen if unseen and rng.random() < 0.1 else rng.choice(column.categories)


def as_number(cell):
    cell = cell - EPOCH if isinstance(cell, dt.datetime) else cell
    return cell.total_seconds() if isinstance(cell, dt.timedelta) else cell


def twin_branch(column, split, cell):
    if cell is None or cell != cell:
        return split.blank
    if column.numeric:
        return sum(as_number(cell) > cut for cut in split.cuts)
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
            totals = tree.counts.weighted.total
            weights = {child: totals[child] for child in children if totals[child]}
            weights = weights or dict.fromkeys(children, 1)
            pending += [(child, share * w / sum(weights.values())) for child, w in weights.items()]
        else:
            pending.append((children[branch], share))
    return ends


def twin_proba(model, row):
    ends = twin_ends(model, row)
    return sum(share * model.tree.probabilities[node] for node, share in ends.items())


def twin_predict(model, row):
    if not model.schema.classes:
        (node,) = twin_ends(model, row)
        return float(model.tree.answers[node])
    chances, decision = twin_proba(model, row), model.tree.decision
    if decision.cutoff is not None:
        reached = chances[decision.positive] >= decision.cutoff - TIE
        return model.classes[decision.positive if reached else 1 - decision.positive]
    codes, cost = range(len(chances)), (decision.costs or Costs()).of
    costs = [sum(chances[actual] * cost(actual, answer) for actual in codes) for answer in codes]
    slack = TIE * (max(costs) if decision.costs else 1)
    return next(c for c, x in zip(model.classes, costs, strict=True) if x <= min(costs) + slack)


def twin_node(model, row):
    """The number of the node where a row ends, or is first shared."""
    tree, node = model.tree, 0
    while split := tree.splits[node]:
        column = model.schema.columns[split.column]
        if (branch := twin_branch(column, split, row[column.name])) < 0:
            break
        node = tree.children(node)[branch]
    return list(tree.preorder()).index(node) + 1
