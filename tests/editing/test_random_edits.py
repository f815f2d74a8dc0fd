"""Random edits, against a plain twin of the tree and its rows."""

import copy
import random
import warnings

import numpy as np
import plain_splits as plain
import pytest
from export_engines import on_python, on_sqlite
from plain_trees import Plain, class_weights, plain_tree, records, rows_by_node
from random_trees import twin_branch, twin_predict

import gaintree

ROWS = 90
LEVELS = list("zcabfed")  # no row has the first
CASES = {
    "id3": ("id3", 3),
    "c4.5": ("c4.5", 2),
    "cart": ("cart", 2),
    "cart regression": ("cart", 0),
    "compact": ("compact", 3),
    "compact regression": ("compact", 0),
    "optimal": ("optimal", 2),
}


def random_place(rng, column):
    if rng.random() < 0.3:
        return None
    if column.numeric:
        return sorted({round(rng.uniform(-0.5, 2), 1) for _ in range(rng.choice((1, 1, 2)))})
    if column.ordinal:
        return sorted(rng.sample(LEVELS[1:-1], rng.choice((1, 2))), key=LEVELS.index)
    values = rng.sample(column.categories, rng.randint(1, len(column.categories)))
    return [values[start::2] for start in range(min(len(values), 2))]


def check_split(column, at, split):
    """That it is the split that was asked for."""
    groups = [[column.categories[code] for code in group] for group in split.groups if group]
    if column.numeric:
        assert list(split.cuts) == at
    elif column.ordinal:
        assert [group[-1] for group in groups[:-1]] == at
        assert [level for group in groups for level in group] == LEVELS
    else:
        assert groups[: len(at)] == list(map(sorted, at))


def inherited(column, old, children, new, rows):
    """The children of a new split, among which are the subtrees of an old one on its column."""
    pairs = [
        [twin_branch(column, each, row[0][column.name]) for each in (old, new)] for row in rows
    ]
    subtrees = [at for at, child in enumerate(children) if child.split]
    shared = {(a, b): pairs.count([a, b]) for a in subtrees for b in range(new.n_branches)}
    heirs = {}
    for (a, b), count in sorted(shared.items(), key=lambda item: -item[1]):
        if count and b not in heirs and a not in heirs.values():
            heirs[b] = a
    if (column.numeric or column.ordinal) and old.n_value_branches == new.n_value_branches:
        is_empty = {a: not any(shared[a, b] for b in range(new.n_branches)) for a in subtrees}
        stayed = [a for a in subtrees if (a, a) in shared and (shared[a, a] or is_empty[a])]
        if all(a in stayed for a in subtrees if a < new.n_value_branches):
            heirs = {a: a for a in stayed}
    return [children[heirs[b]] if b in heirs else Plain() for b in range(new.n_branches)]


def filled_leaves(schema, node, rows):
    """The weight of each leaf that has any."""
    reached = zip(node.preorder(), rows_by_node(schema, node, rows), strict=True)
    weights = [sum(row[2] for row in own) for each, own in reached if not each.split]
    return [weight for weight in weights if weight]


def edited(rng, editor, twin, rows):
    """Makes one random change to the editor, and returns what it should make of the twin."""
    twin = copy.deepcopy(twin)
    number = rng.randint(1, min(len(twin.preorder()), rng.choice((2, 6, 99))))
    node, kind = twin.preorder()[number - 1], rng.random()

    def result():
        return plain_tree(editor.model.tree).preorder()[number - 1]

    if kind < 0.15:
        editor.prune(number)
        node.split, node.children, node.by_hand = None, [], False
    elif kind < 0.4:
        most = len(node.preorder()) + 2
        editor.grow(number, max_leaves=most, max_depth=2)
        by_hand = [each.split for each in node.preorder() if each.by_hand]
        vars(node).update(vars(result()))
        assert [each.split for each in node.preorder() if each.by_hand] == by_hand
        assert sum(not each.split for each in node.preorder()) <= most
    else:
        index = node.split.column if node.split and kind > 0.75 else rng.randrange(4)
        column = editor.model.schema.columns[index]
        at = random_place(rng, column)
        schema = editor.model.schema
        rows = rows_by_node(schema, twin, rows)[number - 1]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            editor.split(number, column.name, at)
        said = " ".join(str(each.message) for each in caught)
        n_splits = sum(bool(each.split) for each in node.preorder())
        old, node.split, node.by_hand = node.split, result().split, True
        assert node.split.column == index
        if at is not None:
            check_split(column, at, node.split)
        if not old or old.column != index:
            node.children = [Plain() for _ in range(node.split.n_branches)]
            return twin
        node.children = inherited(column, old, node.children, node.split, rows)
        if "removed" in said:  # and no row has moved for that
            made = filled_leaves(schema, result(), rows)
            assert made == pytest.approx(filled_leaves(schema, node, rows))
            vars(node).update(vars(result()))
        n_lost = n_splits - sum(bool(each.split) for each in node.preorder())
        assert f"discards {n_lost} split" in said if n_lost else "discards" not in said
    return twin


def check_counts(model, twin, rows, stats):
    reached = rows_by_node(model.schema, twin, rows)
    for node, own in zip(model.tree.preorder(), reached, strict=True):
        if model.classes:
            assert stats[node] == pytest.approx(class_weights(model.schema, own))
            continue
        assert stats.total[node] == pytest.approx(sum(row[2] for row in own))
        if own:
            mean = np.average([row[1] for row in own], weights=[row[2] for row in own])
            assert stats.mean[node] == pytest.approx(mean)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", CASES)
def test_counts_exports_and_the_saved_file_follow_the_edits(case, seed, tmp_path):
    algorithm, n_classes = CASES[case]
    rng, path = random.Random(seed), tmp_path / "model.json"
    columns, target = plain.random_table(seed, ROWS, n_classes)
    weights = np.resize([0.5, 1, 1.5], ROWS) if seed == 3 else None
    options = {"weights": weights, "ordered": {"word": LEVELS} if seed % 2 else None}
    if seed < 2:
        editor = gaintree.edit(columns, target, algorithm=algorithm, **options)
    else:
        gaintree.learn(columns, target, algorithm=algorithm, max_depth=2, **options).save(path)
        editor = gaintree.edit(columns, target, model=gaintree.load(path), **options)
    twins, n_changes = [plain_tree(editor.model.tree)], 0
    for _ in range(16):
        if len(twins) > 1 and rng.random() < 0.15:
            editor.undo()
            twins.pop()
        else:
            try:
                twins.append(edited(rng, editor, twins[-1], records(columns, target)))
                n_changes += 1
            except gaintree.GaintreeError as error:
                assert any(word in str(error) for word in ("empty", "no split", "No row"))
        model = editor.model
        assert plain_tree(model.tree) == twins[-1]
        check_counts(
            model, twins[-1], records(columns, target, weights), model.tree.counts.weighted
        )
        if algorithm != "c4.5":  # which shares a blank by the weights of the known rows
            check_counts(model, twins[-1], records(columns, target), model.tree.counts.rows)
    assert n_changes >= 5

    rows = [cells for cells, _, _ in records(columns, target)]
    expected = pytest.approx([twin_predict(model, row) for row in rows])
    model.save(path)
    loaded = gaintree.load(path)
    assert plain_tree(loaded.tree) == twins[-1]
    assert loaded.to_text() == model.to_text()
    assert loaded.predict(columns).tolist() == model.predict(columns).tolist() == expected
    assert on_sqlite(model, rows) == on_python(model, rows) == expected
