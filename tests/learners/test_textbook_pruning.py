"""Pruning by estimated errors and against a validation table, beside doing each by hand."""

import math
from dataclasses import replace

import numpy as np
import plain_splits as plain
import pytest
from plain_trees import Plain, class_weights, divided, plain_tree, records
from random_trees import twin_predict

import gaintree
from gaintree.tree.evidence import Reason
from gaintree.tree.split import BLEND, Split


def errors(schema, rows):
    weights = class_weights(schema, rows)
    return sum(weights) - max(weights)


def estimate(schema, rows):
    n, wrong, z = sum(row[2] for row in rows), errors(schema, rows), 0.6744897501960817

    def extra(e):
        if e + 0.5 >= n:
            return max(n - e, 0)
        f = (e + 0.5) / n
        root = math.sqrt(f * (1 - f) / n + z * z / (4 * n * n))
        return n * (f + z * z / (2 * n) + z * root) / (1 + z * z / n) - e

    if not rows:
        return 0
    flawless = n * (1 - 0.25 ** (1 / n))
    return wrong + (extra(wrong) if wrong >= 1 else flawless + wrong * (extra(1) - flawless))


def fed(schema, node, rows):
    """The split and its children, with a new leaf for each value that it has not seen."""
    split = node.split
    if split.blank == BLEND:
        return split, node.children
    column = schema.columns[split.column]
    cells = {row[0][column.name] for row in rows}
    old, blanks = dict(zip(split.groups, node.children, strict=False)), None in cells
    groups = tuple((code,) for code, value in enumerate(column.categories) if value in cells)
    children = [old.get(group, Plain()) for group in groups] or node.children[: len(split.cuts) + 1]
    if not blanks:
        return replace(split, n_branches=len(children), groups=groups), children
    size, groups = len(children), groups and (*groups, ())
    children.append(node.children[-1] if split.saw_blank else Plain())
    return Split(split.column, size + 1, split.cuts, groups, size, saw_blank=True), children


def over_leaves(measure, schema, node, rows):
    if not node.split:
        return measure(schema, rows)
    split, children = fed(schema, node, rows)
    pairs = zip(children, divided(schema, split, rows), strict=True)
    return sum(over_leaves(measure, schema, *pair) for pair in pairs)


def collapsed(schema, node, rows):
    if over_leaves(errors, schema, node, rows) >= errors(schema, rows) - 1e-3:
        return Plain()
    pairs = zip(node.children, divided(schema, node.split, rows), strict=True)
    return Plain(node.split, [collapsed(schema, *pair) for pair in pairs])


def pruned(schema, node, rows):
    if not node.split:
        return node
    split, children = fed(schema, node, rows)
    parts = divided(schema, split, rows)
    node = Plain(split, [pruned(schema, *pair) for pair in zip(children, parts, strict=True)])
    sizes = [round(sum(row[2] for row in part), 7) for part in parts]
    largest = node.children[max(range(len(sizes)), key=lambda at: (sizes[at], at))]
    as_split, as_raised = (over_leaves(estimate, schema, each, rows) for each in (node, largest))
    if estimate(schema, rows) <= min(as_split, as_raised) + 0.100001:
        return Plain()
    return pruned(schema, largest, rows) if as_raised <= as_split + 0.100001 else node


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_subtree_raising_is_as_by_hand(algorithm):
    n_raised = 0
    for seed in range(10):
        columns, target = plain.random_table(seed, 120, 2 + seed % 2)
        grown = gaintree.learn(columns, target, algorithm=algorithm, prune=False)
        model = gaintree.learn(columns, target, algorithm=algorithm, prune=True)
        rows, schema = records(columns, target), model.schema
        expected = pruned(schema, collapsed(schema, plain_tree(grown.tree), rows), rows)
        assert plain_tree(model.tree) == expected
        n_raised += (model.tree.reasons == Reason.REFITTED).any()
    assert n_raised >= 2


def validation_loss(model, kept, rows):
    cut = replace(model, tree=model.tree.pruned(kept))
    answers = [(twin_predict(cut, cells), y) for cells, y, _ in rows]
    return sum(a != y if model.classes else (a - y) ** 2 for a, y in answers)


@pytest.mark.parametrize("when", ["pre", "post"])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("algorithm", "n_classes"), [("id3", 3), ("c4.5", 2), ("cart", 0)])
def test_each_split_is_judged_by_the_whole_trees_validation_score(algorithm, n_classes, seed, when):
    columns, target = plain.random_table(seed, 80, n_classes, blanks=algorithm != "c4.5")
    table = columns | {"y": target}
    training, held_out = plain.taken(table, range(50)), plain.taken(table, range(50, 80))
    options = {"algorithm": algorithm, "max_depth": 4}
    grown, rows = gaintree.learn(training, prune=False, **options), records(held_out, held_out["y"])
    inner = np.flatnonzero(~grown.tree.is_leaf)
    kept = np.full(len(grown.tree), when == "post")
    for node in inner if when == "pre" else inner[::-1]:
        kept[node] = False
        as_leaf = validation_loss(grown, kept, rows)
        kept[node] = True
        kept[node] = validation_loss(grown, kept, rows) < as_leaf
    model = gaintree.learn(training, validation=held_out, prune=when, **options)
    assert plain_tree(model.tree) == plain_tree(grown.tree.pruned(kept))
    assert model.options["prune"] == when


def test_a_validation_table_is_weighed_as_the_training_table_is():
    training = {"x": list("aab"), "n": [1, 1, 1], "y": list("ppq")}

    def leaves(counts, **options):
        held_out = {"x": list("bb"), "n": counts, "y": list("pq")}
        return gaintree.learn(training, counts="n", validation=held_out, **options).n_leaves

    assert (leaves([1, 1]), leaves([1, 2])) == (1, 2)
    assert leaves([1, 1], class_weight={"q": 1.5}) == 2


def test_validation_rows_that_cannot_be_used_are_counted_or_refused():
    training = {"x": list("aab"), "y": list("ppq")}
    with pytest.warns(gaintree.GaintreeWarning, match="Left out 2 rows of the `validation`"):
        gaintree.learn(training, validation={"x": list("abb"), "y": [None, "r", "q"]})
    for held_out, words in [
        ({"x": ["a"]}, "has no target, 'y'"),
        ({"x": ["a"], "y": ["r"]}, "such as 'p'. It has 'r'"),
        ({"z": ["a"], "y": ["p"]}, "'x'"),
    ]:
        with pytest.raises(gaintree.GaintreeError, match=words):
            gaintree.learn(training, validation=held_out)
