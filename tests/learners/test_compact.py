"""What `compact` promises beyond its scores."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import plain_splits as plain
import pytest
from large_tables import assert_same
from shared_data import SHARED, needs_shared, public_table

import gaintree
from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.tree.evidence import Reason

# A small table may have a teacher, and a large one has none.
sizes = pytest.mark.parametrize("n_rows", [1000, 20_000])


def noise(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    columns = {f"x{at}": rng.normal(size=n_rows) for at in range(5)}
    return rng, columns | {"word": rng.choice(list("abcdefgh"), n_rows)}


def test_a_threshold_is_exact_although_the_search_uses_bins():
    rng, columns = noise(1_000_000)
    columns["amount"] = rng.lognormal(9, 1, 1_000_000).round(2)
    model = gaintree.learn(columns, columns["amount"] > 10_000)
    assert model.to_dict() == {"amount": {"<= 10000": False, "> 10000": True}}


@sizes
def test_splits_on_one_column_show_as_one_node(n_rows):
    rng, columns = noise(n_rows)
    columns["age"] = rng.integers(18, 80, n_rows)
    labels = np.where((columns["age"] > 30) & (columns["age"] <= 50), "yes", "no")
    (branches,) = gaintree.learn(columns, labels).to_dict().values()
    assert list(branches.values()) == ["no", "yes", "no"]
    assert "30 < age <= 50" in gaintree.learn(columns, labels).to_text()


@sizes
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("max_depth", [None, 5])
def test_a_finding_is_kept_although_it_changes_no_answer(n_rows, seed, max_depth):
    rng, columns = noise(n_rows, seed)
    columns["plan"] = np.where(rng.random(n_rows) < 0.3, "monthly", "yearly")
    churn = rng.random(n_rows) < np.where(columns["plan"] == "monthly", 0.35, 0.02)
    model = gaintree.learn(columns, churn, max_depth=max_depth)
    assert model.to_dict() == {"plan": {"monthly": False, "yearly": False}}


def test_a_split_that_only_ranks_is_kept_beside_one_that_decides():
    rng, columns = noise(50_000)
    chance = np.where(columns["x0"] > 0, 0.9, np.where(columns["x1"] > 0, 0.08, 0.12))
    assert gaintree.learn(columns, rng.random(50_000) < chance).n_leaves == 3


@pytest.mark.parametrize("max_depth", [None, 5])
@pytest.mark.parametrize("sign", ["category", "top", "middle", "two columns"])
def test_a_rare_class_gets_its_leaf(sign, max_depth):
    _, columns = noise(100_000)
    x0, x1 = (columns[name].argsort().argsort() for name in ("x0", "x1"))
    rare = {
        "category": np.arange(100_000) < 20,
        "top": x0 >= 99_980,
        "middle": (x0 >= 41_000) & (x0 < 41_020),
        "two columns": (x0 < 1500) & (x1 < 1500),
    }[sign]
    if sign == "category":
        columns["word"][rare] = "z"
    model = gaintree.learn(columns, rare, max_depth=max_depth)
    np.testing.assert_array_equal(model.predict(columns), rare)
    assert model.n_leaves <= 3


@pytest.mark.parametrize("n_rows", [100, 500, 2000, 30_000])
@pytest.mark.parametrize("n_classes", [0, 2, 5, 20])
@pytest.mark.calibration
def test_noise_gives_very_few_leaves(n_rows, n_classes):
    leaves = []
    for seed in range(5):
        rng, columns = noise(n_rows, seed)
        target = rng.integers(n_classes, size=n_rows) if n_classes else rng.normal(size=n_rows)
        leaves.append(gaintree.learn(columns, target).n_leaves)
    assert np.median(leaves) <= (1 if n_classes else 2) and max(leaves) <= 4


@sizes
def test_two_columns_that_matter_only_together(n_rows):
    columns = {"a": np.arange(n_rows) % 2, "b": np.arange(n_rows) // 2 % 2}
    model = gaintree.learn(columns, columns["a"] ^ columns["b"])
    np.testing.assert_array_equal(model.predict(columns), columns["a"] ^ columns["b"])


def test_a_small_leaf_does_not_claim_certainty():
    model = gaintree.learn({"x": ["a"] * 40 + ["b"] * 3}, ["p"] * 40 + ["q"] * 3)
    large, small = model.predict_proba({"x": ["a", "b"]}).max(axis=1)
    assert model.predict_one(["b"]) == "q"
    assert 0.5 < small < 0.9 < large < 1


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_a_node_borrows_from_its_parent_but_keeps_its_own_answer(n_classes):
    tree = gaintree.learn(*diagonal(1500, n_classes, spread=1), max_leaves=60).tree
    own = (
        tree.counts.weighted[:] / tree.counts.weighted.total[:, None]
        if n_classes
        else tree.counts.weighted.mean[:, None]
    )
    given = tree.probabilities[:] if n_classes else tree.answers[:, None]
    unshrunk = replace(tree, estimation=replace(tree.estimation, shrinkage=0.0))
    before = unshrunk.probabilities[:] if n_classes else unshrunk.answers[:, None]
    gaps = [abs(each - given[tree.parent])[1:].sum(axis=1) for each in (given, before)]
    assert (gaps[0] <= gaps[1] + 1e-12).all() and gaps[0].mean() < 0.95 * gaps[1].mean()
    if n_classes:
        np.testing.assert_array_equal(own[np.arange(len(tree)), tree.answers], own.max(axis=1))


@needs_shared
@pytest.mark.parametrize("name", ["soybean", "credit-g", "vote", "auto-mpg", "adult"])
def test_a_public_table_reads_truly(name):
    frame = public_table(name)[:12_000]
    model = gaintree.learn(frame)
    tree, reached = model.tree, plain.rows_at_nodes(model, frame)
    assert tree.counts.weighted.total.tolist() == list(map(len, reached))
    for node in np.flatnonzero(~tree.is_leaf):
        split, children = tree.splits[node], tree.children(node)
        column = model.schema.columns[split.column]
        assert split.column not in tree.splits.column[children]
        for child, group in zip(children, split.groups, strict=False):
            listed = {column.categories[code] for code in group}
            counts = frame[column.name].iloc[reached[child]].value_counts()
            assert set(counts.index[counts >= 3]) <= listed <= set(counts.index[counts > 0])
            assert split.saw_other or listed == set(counts.index[counts > 0])
            assert all((frame[column.name] == value).sum() >= 3 for value in listed)
    assert tree.counts.rows.total.min() >= 3
    if model.classes:
        likeliest = np.array(model.classes)[model.predict_proba(frame).argmax(axis=1)]
        np.testing.assert_array_equal(likeliest, model.predict(frame))


def diagonal(n_rows, n_classes, seed=0, spread=0.3):
    """A table that no small tree fits, so that the search has work to do."""
    rng, columns = noise(n_rows, seed)
    columns["x4"][rng.random(n_rows) < 0.1] = np.nan
    score = columns["x0"] + columns["x1"] * columns["x2"] + (columns["word"] < "d")
    score += spread * rng.normal(size=n_rows)
    return columns, score.argsort().argsort() * n_classes // n_rows if n_classes else score


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("n_rows", [500, 4500])
def test_the_worksheet_says_truly_how_each_split_was_chosen(n_rows, n_classes):
    columns, target = diagonal(n_rows, n_classes)
    options = TableOptions(target), TreeOptions(max_leaves=10), FileOptions()
    model, steps, _ = fit(columns, *options, steps=True)
    tree = model.tree
    assert model.to_text() == gaintree.learn(columns, target, max_leaves=10).to_text()
    assert list(steps.nodes) == np.flatnonzero(~tree.is_leaf).tolist()
    for node, sheet in steps.nodes.items():
        assert sheet.made.rows.tolist() == tree.counts.rows.total[tree.children(node)].tolist()
    gains = (
        tree.falls(tree.method.criterion.loss(tree.counts.weighted)) / tree.counts.weighted.total
    )
    competitors = tree.competitors
    for node in np.flatnonzero(~tree.is_leaf & (tree.splits.n_branches == 2)):
        assert competitors.column[node, 0] == tree.splits.column[node]
        assert competitors.gain[node, 0] == pytest.approx(gains[node])
        is_best = competitors.score[node, 0] >= competitors.score[node, 1:].max() - 1e-9
        assert is_best == (tree.reasons[node] == Reason.SCORED)
        assert (competitors.lead[node] > 0) == (tree.reasons[node] == Reason.AHEAD)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("max_leaves", [16, 32])
def test_a_size_that_is_asked_for_is_used_and_beats_cart(max_leaves, n_classes):
    columns, target = diagonal(12_000, n_classes)
    known, fresh = ({k: v[rows] for k, v in columns.items()} for rows in np.s_[:6000, 6000:])
    ours, greedy = (
        gaintree.learn(known, target[:6000], algorithm=name, max_leaves=max_leaves)
        for name in ("compact", "cart")
    )
    assert ours.n_leaves == max_leaves
    assert skill(ours, fresh, target[6000:]) > skill(greedy, fresh, target[6000:]) + 0.005


def test_a_large_default_tree_gives_up_little_and_says_how_to_get_it():
    columns, target = diagonal(40_000, 0)
    known, fresh = ({k: v[rows] for k, v in columns.items()} for rows in np.s_[:20_000, 20_000:])
    model = gaintree.learn(known, target[:20_000])
    too_large, too_small = model.notices
    held = skill(model.pruned(16), known, target[:20_000]) / skill(model, known, target[:20_000])
    said = re.search(r"best 16 hold ([\d.]+)%.*`max_leaves` to 16", too_large)[1]
    assert float(said) == pytest.approx(100 * held, abs=0.2) and "`sizes`" in too_small
    large = gaintree.learn(known, target[:20_000], max_leaves=1000)
    assert not large.notices and large.n_leaves > 1.5 * model.n_leaves
    own, best = (skill(each, fresh, target[20_000:]) for each in (model, large))
    assert 0.92 * best < own < best


@pytest.mark.parametrize("n_rows", [3000, 70_000])
@pytest.mark.parametrize("n_classes", [0, 2])
def test_an_exact_rule_of_many_leaves_is_found_whole(n_rows, n_classes):
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(6, size=n_rows) for name in "abc"}
    target = rng.integers(n_classes or 100, size=(6, 6))[columns["a"], columns["b"]]
    model = gaintree.learn(columns, target, task="classification" if n_classes else "regression")
    np.testing.assert_allclose(model.predict(columns), target, atol=1e-9)
    assert model.n_leaves <= 36


def test_a_clear_rare_class_gets_its_leaf_beside_a_large_pattern():
    columns, target = diagonal(60_000, 2)
    rare = columns["x0"] >= np.sort(columns["x0"])[-20]
    model = gaintree.learn(columns, np.where(rare, 2, target))
    found = model.predict(columns) == 2
    assert found.sum() >= 15 and (found & ~rare).sum() <= 1  # its cut is placed on a sample
    assert model.notices


def test_a_searched_sample_gives_the_same_tree_in_any_order():
    columns, target = diagonal(60_000, 2)
    order = np.random.default_rng(0).permutation(len(target))
    shuffled = {name: cells[order] for name, cells in columns.items()}
    model = gaintree.learn(columns, target, max_leaves=8, threads=1)
    assert Reason.AHEAD in model.tree.reasons
    assert_same(gaintree.learn(shuffled, target[order], max_leaves=8, threads=3), model)


def test_ordered_levels_stay_in_runs_through_search_and_merging():
    columns, _ = diagonal(6000, 0)
    levels = list("hgfedcbaz")
    places = np.array([levels.index(word) for word in columns["word"]])
    target = np.sin(places) * 2 + columns["x0"] + columns["x1"] / 3
    tree = gaintree.learn(columns, target, ordered={"word": levels}, max_leaves=14).tree
    splits = [tree.splits[node] for node in np.flatnonzero(tree.splits.column == 5)]
    assert max(split.n_branches for split in splits) > 2
    for split in splits:
        assert sum(split.groups, ()) == tuple(range(len(levels)))


@needs_shared
@pytest.mark.parametrize(
    ("name", "max_leaves", "least_skill", "most_leaves"),
    [
        ("eeg-eye-state", 16, 0.22, 16),
        ("bike-sharing", 16, 0.73, 16),
        ("bank-churn", None, 0.3, 32),
        ("compas", None, 0.13, 20),
        ("credit-default", None, 0.21, 24),
        ("hmeq", None, 0.45, 32),
        ("pol", None, 0.94, 40),
        ("power-plant", None, 0.92, 24),
        ("auto-mpg", None, 0.75, 40),
        ("concrete", None, 0.75, 90),
        ("vehicle", None, 0.42, 45),
        ("vote", None, 0.75, 12),
    ],
)
def test_the_floor_of_each_table(name, max_leaves, least_skill, most_leaves):
    found, leaves = scored(name, 3, max_leaves=max_leaves)
    assert found > least_skill and leaves <= most_leaves


def scored(name, held_out_folds, **options):
    """The skill on the first few folds, and the leaves."""
    frame = pd.read_parquet(next(SHARED.glob(f"tables/**/{name}.parquet")))
    fresh, known = (
        frame[rows] for rows in (frame.fold < held_out_folds, frame.fold >= held_out_folds)
    )
    task = "regression" if frame.target.nunique() > 10 else "classification"
    model = gaintree.learn(known.drop(columns="fold"), "target", task=task, **options)
    return skill(model, fresh, fresh.target.to_numpy()), model.n_leaves


def skill(model, rows, target):
    if not model.classes:
        return 1 - np.mean((model.predict(rows) - target) ** 2) / target.var()
    truth = target[:, None] == np.array(model.classes)
    return 1 - ((model.predict_proba(rows) - truth) ** 2).mean() / truth.var(axis=0).mean()
