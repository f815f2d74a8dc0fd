"""Tables whose truth is known: the tree has what is there, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from shared_data import SHARED, needs_shared, public_table

import gaintree

seeds = pytest.mark.parametrize("seed", range(3))


def used(model):
    return {each.column for each in model.splits()}


@pytest.mark.parametrize("n_rows", [500, 20_000])
def test_one_plan_that_differs_gives_two_leaves(n_rows):
    sizes = []
    for rng in map(np.random.default_rng, range(10)):
        levels = {"plan": "abcd", "region": "xyz", "sex": "fm"}
        columns = {name: rng.choice(list(each), n_rows) for name, each in levels.items()}
        left = rng.random(n_rows) < np.where(columns["plan"] == "a", 0.4, 0.1)
        sizes.append(gaintree.learn(columns, left).n_leaves)
    assert sizes.count(2) >= 9 and max(sizes) <= 3


@seeds
def test_one_bad_store_of_many_is_named(seed):
    rng = np.random.default_rng(seed)
    store = np.append(np.zeros(59, int), rng.integers(1, 200, 12_000))
    bad = np.append(np.arange(59) < 47, rng.random(12_000) < 0.1)
    columns = {"store": np.char.add("s", store.astype(str)), "x": rng.normal(size=len(store))}
    model = gaintree.learn(columns, bad)
    assert model.n_leaves == 2 and model.splits()[0].clear
    np.testing.assert_array_equal(model.predict(columns), store == 0)


@seeds
def test_a_list_of_names_is_not_a_split(seed):
    rng = np.random.default_rng(seed)
    customer = np.repeat(np.arange(1500), 4)
    level = rng.normal(size=1500)[customer]
    columns = {"a": level + rng.normal(size=6000) / 10, "b": rng.normal(size=6000)}
    named = columns | {"name": np.char.add("Customer ", customer.astype(str))}
    model = gaintree.learn(named, level > 0)
    assert "a" in used(model) and "name" not in used(model)
    assert not any("gives the answer away" in each and "'name'" in each for each in model.notices)


@seeds
def test_overdispersed_counts_give_the_true_size(seed):
    rng, n = np.random.default_rng(seed), 10_000
    cells, exposure = rng.random((n, 6)), rng.lognormal(0, 1, n)
    rate = np.where(cells[:, 0] < 0.5, 0.2, np.where(cells[:, 1] < 0.5, 0.5, 1))
    counts = rng.poisson(rate * exposure * rng.gamma(0.5, 2, n))
    assert gaintree.learn(cells, counts, exposure=exposure).n_leaves == 3


@needs_shared
def test_the_largest_claim_does_not_decide_the_tree():
    claims = pd.read_csv(next(SHARED.glob("tables/raw/claim-amounts*")))
    others = claims.drop(index=claims.iloc[:, -1].idxmax())
    with_it, without = (gaintree.learn(each) for each in (claims, others))
    np.testing.assert_array_equal(with_it.apply(others), without.apply(others))


@pytest.mark.parametrize("n_months", [16, 20, 23])
def test_a_season_is_found_in_under_two_years(n_months):
    rng = np.random.default_rng(0)
    days = pd.date_range("2021-01-01", periods=int(30.4 * (n_months + 12)))
    frame = pd.DataFrame({"day": days.repeat(4), "x": rng.normal(size=4 * len(days))})
    frame["sales"] = 10 * np.sin(frame.day.dt.month * np.pi / 6) + rng.normal(size=len(frame))
    known, later = frame[: -4 * 365], frame[-4 * 365 :]
    assert gaintree.evaluate(later, model=gaintree.learn(known)).skill > 0.95


@needs_shared
@pytest.mark.parametrize("name", ["iris", "heart-c", "sonar", "breast-cancer", "tic-tac-toe"])
def test_a_new_spelling_changes_no_tree(name):
    frame = public_table(name)
    respelled = frame.copy()
    for column in frame.select_dtypes(exclude="number"):
        values = sorted(frame[column].dropna().unique())
        if not any(character.isdigit() for character in "".join(values)):  # such as a scale
            respelled[column] = frame[column].map(
                {v: f"{'zyxwvu'[at % 6]}{v}" for at, v in enumerate(values)}
            )
    old, new = (gaintree.learn(each).apply(each) for each in (frame, respelled))
    assert len(set(zip(old, new, strict=True))) == len(set(old)) == len(set(new))


@pytest.mark.calibration
def test_pruned_cart_keeps_little_of_shuffled_labels():
    sizes = []
    for rng in map(np.random.default_rng, range(20)):
        cells, labels = rng.normal(size=(400, 5)), rng.integers(2, size=400)
        sizes.append(gaintree.learn(cells, labels, algorithm="cart", prune=True).n_leaves)
    assert sizes.count(1) >= 18 and max(sizes) <= 12


def ranked_rows(n_rows, seed, offset):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n_rows, 6))
    return cells, cells[:, :3] @ [1.5, 1, 0.5] + rng.logistic(size=n_rows) > offset


@pytest.mark.calibration
def test_min_recall_holds_on_new_rows_on_average():
    fresh, truth = ranked_rows(30_000, 99, 2.5)
    models = (gaintree.learn(*ranked_rows(5000, seed, 2.5), min_recall=0.95) for seed in range(24))
    assert 0.947 < np.mean([model.predict(fresh)[truth].mean() for model in models]) < 0.97


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("strength", [0.25, 0.5])
def test_allowing_more_leaves_never_gives_fewer(seed, strength):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(7000, 6))
    labels = strength * cells[:, :2].sum(axis=1) + rng.logistic(size=7000) > 3
    sizes = [gaintree.learn(cells, labels, max_leaves=most).n_leaves for most in (2, 4, 8, 16, 32)]
    assert sizes == sorted(sizes)
    default = gaintree.learn(cells, labels).n_leaves
    assert sizes[2] >= min(default, 8) and sizes[-1] >= default


@pytest.mark.parametrize("algorithm", ["compact", "cart"])
@pytest.mark.parametrize(("n_blank", "words"), [(300, "x is blank or > 9"), (30, "x > 9 or blank")])
def test_a_branch_of_mostly_blanks_starts_with_them(algorithm, n_blank, words, tmp_path):
    x = np.append(np.arange(1000) % 11, np.full(n_blank, np.nan))
    model = gaintree.learn({"x": x}, ~(x <= 9), algorithm=algorithm)
    model.save(tmp_path / "model.json")
    for each in (model, gaintree.load(tmp_path / "model.json")):
        assert words in each.to_text().replace("9.5", "9")


@pytest.mark.parametrize("cut", [0, 2.3])
def test_a_long_table_is_not_split_on_names_that_each_have_a_few_rows(cut):
    rng = np.random.default_rng(0)
    cause, names = rng.normal(size=120_000), rng.integers(20_000, size=120_000)
    table = {"cause": cause, "user": names, "y": cause + rng.normal(size=120_000) > cut}
    model = gaintree.learn(table, categorical=["user"])
    assert {each.column for each in model.splits()} == {"cause"}
