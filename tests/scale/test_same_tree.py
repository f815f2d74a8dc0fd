"""One suite for every source: each must give what the table gives in memory."""

import re

import numpy as np
import pyarrow as pa
import pytest
from large_tables import NO_LIMIT, assert_same, mixed

import gaintree
from gaintree import GaintreeError, learning, limits
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.sources.large import batches, budget
from gaintree.table.chunked import chunk_typer

LOCAL = ["parquet", "csv", "folder", "relation"]
every_source = pytest.mark.parametrize("source", [*LOCAL, "spark"])
local_sources = pytest.mark.parametrize("source", LOCAL)


@pytest.fixture
def both(held_in, source):
    """Two ways to learn a table: where it is held, and in memory."""

    def learners(table):
        data = held_in(source, table)
        whole = data if source == "csv" else table
        return (
            lambda **options: gaintree.learn(data, "y", **options),
            lambda **options: gaintree.learn(whole, "y", memory_limit=NO_LIMIT, **options),
        )

    return learners


@pytest.fixture
def check(both):
    def same_model(table, **options):
        large, in_memory = both(table)
        model = large(**options)
        assert_same(model, in_memory(**options))
        return model

    return same_model


@pytest.fixture
def check_error(both, source):
    def same_error(table, **options):
        messages = []
        for learn in both(table):
            with pytest.raises(GaintreeError) as caught:
                learn(**options)
            messages.append(str(caught.value))
        if source == "spark":
            messages[1] = re.sub(r"row \d+", "a row", messages[1])
        assert messages[0] == messages[1]

    return same_error


def with_cell(values, row, cell):
    return [cell if at == row else value for at, value in enumerate(values.tolist())]


@every_source
def test_classification(check, held_in, source):
    assert check(mixed(), max_depth=4, prune=False).n_leaves > 6
    data = held_in(source, mixed(500))
    fitted = learning.fit(data, TableOptions(), TreeOptions(max_depth=0), FileOptions())
    assert fitted.table is None, "it was read into memory, so this suite would prove nothing"


@every_source
def test_regression_under_a_large_offset(check):
    assert check(mixed(y=lambda _, score: 1e9 + score), max_depth=3).n_leaves == 8


@pytest.mark.parametrize("source", ["parquet", "spark"])
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_exact_algorithms_on_thousands_of_numbers(check, algorithm):
    table = mixed(x=lambda rng, score: score + rng.normal(size=len(score)))
    assert 6 in check(table, algorithm=algorithm, max_depth=3).tree.used_columns


@pytest.mark.parametrize("source", ["parquet"])
def test_pruning_against_a_second_table(check):
    check(mixed(), algorithm="cart", max_depth=5, validation=mixed(500, 1))


@every_source
def test_id3_on_categories(check):
    model = check(mixed(), algorithm="id3", ignore=["size", "day", "shop"])
    assert model.depth == 3


@every_source
@pytest.mark.filterwarnings("ignore:Left out:gaintree.GaintreeWarning")
def test_counts_weights_and_rows_that_are_left_out(check):
    table = mixed(
        y=lambda rng, score: pa.array(score.round().clip(0, 3), mask=rng.random(3000) < 0.1),
        n=lambda rng, _: rng.integers(4, size=3000),
        w=lambda rng, _: rng.random(3000).round(1) * 1e300,
    )
    model = check(table, counts="n", weights="w", class_weight="balanced", max_depth=2)
    assert "Left out" in model.notices[0]


@every_source
def test_identifiers_are_told_from_near_misses(check, monkeypatch):
    monkeypatch.setattr(chunk_typer, "MOST_VALUES", 300)
    table = mixed(
        id=lambda *_: np.arange(3000) + 2**60,
        order_no=lambda *_: with_cell(np.arange(3000), 2999, 1234),
        name=lambda *_: [f"n{row % 2850}" for row in range(3000)],
        street=lambda *_: [f"n{row % 2849}" for row in range(3000)],
    )
    model = check(table, max_depth=0)
    assert [column.name for column in model.schema.columns[-2:]] == ["order_no", "street"]
    assert len(model.notices) == 2


@every_source
def test_errors_name_the_same_cell(check_error):
    check_error(mixed(w=lambda *_: with_cell(np.ones(3000), 2500, -1.0)), weights="w")
    check_error(mixed(y=lambda _, score: with_cell(score, 2500, np.inf)))


@every_source
def test_cuts_in_a_column_of_many_values_are_short_and_their_counts_true(both, monkeypatch):
    monkeypatch.setattr(chunk_typer, "MOST_VALUES", 4000)
    rng = np.random.default_rng(1)
    amount, rate = rng.lognormal(9, 1, 40_000), rng.random(40_000)
    table = pa.table({"amount": amount, "rate": rate, "y": (amount > 10_000) & (rate <= 0.37)})
    model = both(table)[0]()
    assert sorted(model.tree.splits.cuts) == [0.37, 10_000]
    assert model.tree.counts.weighted[model.tree.is_leaf].min(axis=1).max() == 0


@local_sources
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prune": False, "min_leaf": 20},
        {"max_leaves": 7},
        {"split_first": ["member", "day"], "max_depth": 3},
        {"class_weight": {"low": 0, "mid": 3}, "max_depth": 3},
        {"categorical": ["size", "day"], "max_depth": 3},
        {"algorithm": "id3", "ignore": ["shop"], "max_depth": 3},
        {"threads": 1, "max_depth": 3},
    ],
    ids=str,
)
def test_options(check, options):
    check(mixed(1500), **options)


@pytest.mark.parametrize("source", ["parquet"])
@pytest.mark.parametrize("target", [{}, {"y": lambda _, score: score}], ids=["classes", "numbers"])
class TestLittleRoom:
    def test_a_level_is_counted_in_several_passes(self, check, monkeypatch, target):
        monkeypatch.setattr(budget, "MOST_PASS_BYTES", 8000)
        check(mixed(1500, **target), max_depth=5, prune=False)

    def test_nodes_that_fit_are_grown_in_memory(self, check, monkeypatch, target):
        monkeypatch.setattr(batches, "MANY_NODES", 3)
        monkeypatch.setattr(batches.LoadedBatch, "most_rows", lambda _: 400)
        table = mixed(**target, w=lambda rng, _: rng.integers(1, 4, 3000))
        check(table, weights="w", prune=False, min_leaf=5)


@pytest.mark.parametrize("source", ["parquet"])
@pytest.mark.parametrize("most_rows", [1, 5000])
def test_many_values_are_as_accurate_and_counted_truly(both, monkeypatch, most_rows):
    monkeypatch.setattr(chunk_typer, "MOST_VALUES", 3000)
    monkeypatch.setattr(batches, "MANY_NODES", 3)
    monkeypatch.setattr(batches.LoadedBatch, "most_rows", lambda _: most_rows)
    rng = np.random.default_rng(2)
    a, b = rng.normal(size=60_000), rng.zipf(1.2, 60_000)
    a[::50], a[1::500], a[2::500] = np.nan, np.inf, -np.inf
    table = pa.table({"a": a, "b": b, "y": (np.nan_to_num(a) > 0.123456) ^ (b > 3)})
    train, fresh = table[:30_000], table[30_000:]
    model, expected = (learn(max_depth=5) for learn in both(train))
    accuracy = [np.mean(each.predict(fresh) == fresh["y"].to_numpy()) for each in (model, expected)]
    assert accuracy[0] > accuracy[1] - 0.001
    leaves = model.tree.counts.weighted[model.tree.is_leaf]
    assert (model.predict(train) == train["y"].to_numpy()).sum() == leaves.max(axis=1).sum()


@local_sources
def test_odd_columns(check):
    check(
        mixed(
            empty=lambda *_: pa.nulls(3000, pa.string()),
            late=lambda rng, _: [None] * 2900 + rng.choice(["a", "b"], 100).tolist(),
            constant=lambda *_: np.ones(3000),
            endless=lambda _, score: np.where(score > 3, np.inf, -np.inf),
            words=lambda _, score: (
                ["zero"] * 7 + with_cell(score.round(1).astype(str), 2500, "x")[7:]
            ),
        ),
        numeric=["words"],
        max_depth=3,
    )


@local_sources
def test_a_table_in_which_few_rows_count_is_read_into_memory(check):
    model = check(mixed(n=lambda *_: np.arange(3000) % 150 == 0), counts="n")
    assert model.algorithm == "id3"


@local_sources
def test_a_lone_identifier_is_kept(check, monkeypatch):
    monkeypatch.setattr(chunk_typer, "MOST_VALUES", 300)
    check(
        mixed(name=lambda *_: np.arange(3000).astype("U4").astype(object) + "n").select(
            ["name", "y"]
        )
    )


@local_sources
@pytest.mark.parametrize(
    ("more", "options"),
    [
        ({"x": lambda _, score: with_cell(score.round(1).astype(str), 2500, "oops")}, {}),
        ({"x": lambda *_: ["word"] * 3000}, {"numeric": ["x"]}),
        ({"y": lambda *_: pa.nulls(3000, pa.string())}, {}),
        ({"y": lambda _, score: score}, {"task": "classification"}),
        ({"y": lambda _, score: score}, {"class_weight": "balanced"}),
        ({"y": lambda _, s: with_cell(s.round().astype(str), 2500, "x")}, {"task": "regression"}),
        ({"x": lambda _, score: score}, {"categorical": ["x"]}),
        ({"n": lambda *_: np.zeros(3000)}, {"counts": "n"}),
        ({}, {"class_weight": {"lwo": 2}}),
        ({}, {"ignore": ["color"]}),
    ],
)
def test_bad_tables_are_refused_alike(check_error, monkeypatch, more, options):
    monkeypatch.setattr(chunk_typer, "MOST_VALUES", 300)
    monkeypatch.setattr(limits, "MAX_CLASSES", 200)
    monkeypatch.setattr(limits, "MAX_CATEGORIES", 1000)
    check_error(mixed(**more), **options)


@every_source
def test_what_needs_all_the_rows_is_refused(held_in, source, monkeypatch):
    monkeypatch.setattr(chunk_typer, "MOST_VALUES", 1000)
    data = held_in(source, mixed(y=lambda _, score: score > 2, x=lambda _, score: score))
    for options in [
        *({"algorithm": name} for name in ("c4.5", "optimal")),
        {"algorithm": "id3", "prune": True},
        {"algorithm": "cart", "prune": True},
        {"algorithm": "id3"},
    ]:
        with pytest.raises(GaintreeError, match=r"needs all the rows in memory.* compact"):
            gaintree.learn(data, "y", **options)
    with pytest.raises(GaintreeError, match="must be the name of one of its columns"):
        gaintree.learn(data, np.zeros(3000))
    for job in (gaintree.gains, gaintree.evaluate):
        with pytest.raises(GaintreeError, match="Give it a sample"):
            job(data, "y")


@every_source
def test_formulas_the_parts_of_dates_and_scales(check):
    def at(rng, score):
        hours = 24 * rng.integers(5, size=len(score)) + np.clip(score * 5, 0, 23).astype(int)
        moments = np.datetime64("1969-12-29", "us") + hours.astype("timedelta64[h]")
        return pa.array(moments, mask=np.arange(len(score)) < 10)

    def mood(rng, score):
        return np.array(["never", "often", "always"])[np.digitize(score % 1, [0.3, 0.6])]

    table = mixed(at=at, mood=mood)
    derive = {"each": "size / `a.``b`", "wait": "day - day", "name": "month(day)"}
    levels = {"y": ["low", "mid", "high"]}
    model = check(table, derive=derive, ignore=["a.`b", "shop"], ordered=levels, max_depth=3)
    columns = {column.name: column for column in model.schema.columns}
    assert "hour of at" in str(model) and "weekday of day" in columns and columns["mood"].ordinal
    assert model.classes[0] == "low"
