import datetime as dt
import random

import numpy as np
import pandas as pd
import pytest
from training_tables import contents, decoded, table_of, typed

import gaintree
from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.targets.labels import typed_labels
from gaintree.tree.column import Kind

SMALL = {"colour": ["red", "blue", "red", "grey"], "n": [1, 2, 3, 4], "play": ["y", "n", "y", "m"]}


def names(table):
    return [column.name for column in table.schema.columns]


def of_labels(labels, **options):
    return table_of({"x": [0.5] * len(labels)}, labels, **options)


@pytest.mark.parametrize(
    ("cells", "algorithm", "kind"),
    [
        ([1, 2, 3, 4], "id3", Kind.CATEGORY),
        ([1, 2, 3, 4, 5], "id3", Kind.NUMBER),
        ([1] * 300 + [2, 3, 4, 5], "id3", Kind.NUMBER),
        ([1] * 300 + [2, 3, 10**9], "id3", Kind.CATEGORY),
        ([1] * 300 + [2.5], "id3", Kind.NUMBER),
        ([1, float("inf")], "id3", Kind.NUMBER),
        ([1, 2], "c4.5", Kind.NUMBER),
        ([1, 2, 3, 4, 4] * 5, "auto", Kind.CATEGORY),
        ([1, 2] * 13, "auto", Kind.NUMBER),
        (["007", "1"], "cart", Kind.CATEGORY),
    ],
)
def test_a_few_whole_numbers_are_categories_only_for_id3(cells, algorithm, kind):
    assert typed(cells, algorithm=algorithm)[0].kind is kind


def test_auto_is_id3_only_for_tiny_classification():
    def chosen(n_rows, task):
        return gaintree.learn({"x": np.arange(n_rows) / 2}, np.arange(n_rows) % 2, task=task)

    assert chosen(25, "classification").algorithm == "id3"
    assert chosen(26, "classification").algorithm == "compact"
    assert chosen(3, "regression").algorithm == "compact"


def test_categories_are_sorted_plain_and_only_those_present():
    unused = pd.Categorical(["z", "b"], ["z", "unused", "b"])
    assert typed(unused)[0].categories == ("b", "z")
    column, _ = typed(np.array([2.0, -0.0, 0.0, np.nan, 0.5]), categorical="x")
    assert repr(column.categories) == "(0, 0.5, 2)"
    assert typed([dt.date(2024, 1, 2)], categorical="x")[1] == ["2024-01-02"]


@pytest.mark.parametrize(
    "labels", [[2, 0, 1], [True, False], [1.0, 0.0], ["1", "0"], [2**70, 2**70 + 1]]
)
def test_labels_keep_their_type(labels):
    table = of_labels(labels)
    assert repr(decoded(table.schema.target, table.target)) == repr(labels)
    assert table.target.dtype == np.int32
    assert repr(list(typed_labels(iter(labels)).values)) == repr(sorted(labels))


@pytest.mark.parametrize(
    ("labels", "regression"),
    [
        ([0, 1, 0.5], True),
        ([0] * 300 + [0.5], True),
        (list(range(21)) * 20, True),
        (list(range(20)) * 20, False),
        (list(range(5)), False),
        (list(range(6)), True),
        (list(range(6)) * 2, False),
        (pd.Categorical(range(30)), False),
    ],
)
def test_the_task_follows_from_the_target(labels, regression):
    assert (of_labels(labels).schema.target.task == "regression") is regression
    assert of_labels(labels, task="classification").schema.classes
    assert of_labels(labels, algorithm="c4.5").schema.classes
    assert of_labels(labels, task="regression").schema.target.task == "regression"


def test_rows_with_a_blank_target_are_left_out_with_a_notice():
    table = table_of({"x": ["a", "b", "c"], "y": ["p", None, "q"]}, weights=[1, None, 1])
    assert table.schema.columns[0].categories == ("a", "c")
    assert table.positions.tolist() == [0, 2]
    assert table.notices == ("Left out 1 row in which the target 'y' is blank.",)


@pytest.mark.parametrize(
    "name", ["id", "PassengerId", "customer_id", "userID", "index", "编号", "", "Unnamed: 0", "No."]
)
def test_distinct_whole_numbers_under_such_a_name_are_an_identifier(name):
    data = {name: [5, 1, 2, 3, 4], "x": [1] * 5, "y": list("ababa")}
    table = table_of(data)
    assert names(table) == ["x"]
    assert table.schema.inputs == (name, "x")
    assert "identifier" in table.notices[0]
    assert name in names(table_of(data, numeric=[name]))
    assert name in names(table_of(data, ignore=["x"]))
    assert name in names(table_of(data, counts=[1, 1, 1, 1, 2]))
    assert name in names(table_of(data, counts=[1, 1, 1, 1, 0]))
    assert name in names(table_of({**data, name: [1, 2, 3, 4, 5.5]}))


@pytest.mark.parametrize(
    "name", ["paid", "acid", "age", "price index", "no surfacing", "%", "密度"]
)
def test_other_names_keep_their_numbers(name):
    assert name in names(table_of({name: range(5), "x": [1] * 5, "y": list("ababa")}))


@pytest.mark.parametrize(
    ("distinct", "repeats", "blanks", "kept"),
    [(19, 1, 0, False), (18, 2, 0, True), (4, 0, 0, True), (10, 0, 5, False), (6, 0, 90, True)],
)
def test_nearly_distinct_text_is_an_identifier(distinct, repeats, blanks, kept):
    text = [f"n{at}" for at in range(distinct)] + ["n0"] * repeats + [None] * blanks
    data = {"name": text, "x": [1] * len(text), "y": ["a"] * len(text)}
    assert ("name" in names(table_of(data))) is kept
    assert "name" in names(table_of(data, categorical=["name"]))


@pytest.mark.parametrize("spell", [str, float])
def test_numbers_with_a_stray_word_are_refused_until_named(spell):
    cells = [spell(at / 2) for at in range(9)] + ["oops"]
    with pytest.raises(GaintreeError, match=r"row 10 has 'oops'.*`numeric`.*`categorical`"):
        typed(cells)
    with pytest.raises(GaintreeError, match="row 10 has 'oops'"):
        of_labels(cells)
    assert typed(cells, numeric=["x"])[1] == [at / 2 for at in range(9)] + [None]
    assert len(typed(cells, categorical=["x"])[0].categories) == 10
    assert len(typed(pd.Categorical(list(map(str, cells)) * 2))[0].categories) == 10
    assert len(typed(cells[1:] * 2)[0].categories) == 9


def test_numbers_held_as_text_are_not_passed_over_in_silence():
    with pytest.raises(GaintreeError, match="numbers as text"):
        typed([str(at / 4) for at in range(30)])
    table = table_of({"zone": [str(at) for at in range(30)] * 2}, ["a"] * 60)
    assert "whole numbers as text" in table.notices[0]


def test_dates_held_as_text_are_ordered_when_named():
    column, seconds = typed(["1970-01-02", "soon", "1970-01-01 00:01"], numeric=["x"])
    assert (column.kind, seconds) == (Kind.DATE, [86_400, None, 60])
    assert column.blanks == ("soon",)


def test_a_first_row_of_names_is_not_learned_as_data():
    rows = [[1, "y"], [0, "n"]]
    with pytest.raises(GaintreeError, match="first row looks like"):
        table_of([["size", "play"], *rows])
    assert len(table_of([["5more", "y"], *rows])) == len(table_of([["?", "maybe"], *rows])) == 3


def test_the_default_target_is_the_last_column_with_no_other_part():
    data = {**SMALL, "note": list("abcd"), "times": [1, 2, 1, 1]}
    schema = table_of(data, counts="times", ignore=["note"]).schema
    assert (schema.target.name, schema.inputs) == ("play", ("colour", "n", "note"))


def test_a_target_taken_from_the_frame_does_not_predict_itself():
    frame = pd.DataFrame(SMALL)
    assert contents(table_of(frame, frame["play"])) == contents(table_of(frame))
    assert names(table_of(frame, frame["play"] == "y")) == list(SMALL)
    assert table_of(frame[["n"]], frame[["play"]]).schema.classes == ("m", "n", "y")


@pytest.mark.parametrize("seed", range(40))
def test_counts_equal_repeated_rows(seed):
    rng = random.Random(seed)
    size = rng.randint(3, 14)
    rows = [
        [
            at,
            f"t{at}",
            rng.choice([*range(5), None]),
            rng.choice([1, 2, 2, "a"]),
            rng.choice([0, 1, 2.5]),
            rng.randrange(9),
        ]
        for at in range(size)
    ]
    rows[0][4] = 1
    counts = [1] + [rng.choice(rng.choice([[1], [0, 1], [0, 1, 5]])) for _ in rows[1:]]
    options = {"algorithm": "auto", "columns": ["id", "t", "n", "mixed", "w", "y"], "weights": "w"}
    if seed % 2:
        options.update(task="classification", class_weight="balanced")
    counted = table_of(rows, counts=counts, **options)
    repeated = table_of(
        [row for row, n in zip(rows, counts, strict=True) for _ in range(n)], **options
    )
    times = np.ones(len(counted), int) if counted.counts is None else counted.counts.astype(int)
    spread = np.repeat(np.arange(len(counted)), times)
    assert contents(counted.take(spread)) == contents(repeated)
    each = (np.ones(len(counted)) if counted.weights is None else counted.weights) / times
    np.testing.assert_allclose(each[spread], 1 if repeated.weights is None else repeated.weights)


def test_weights_average_one_and_equal_ones_vanish():
    np.testing.assert_allclose(
        table_of(SMALL, weights=[1e308, 1e308, 5e307, 1.5e308]).weights, [1, 1, 0.5, 1.5]
    )
    assert table_of(SMALL, weights=[0.1] * 4, counts=[1] * 4).weights is None
    assert table_of(SMALL, weights=[0.1] * 4, counts=[1, 2, 3, 4]).weights.tolist() == [1, 2, 3, 4]
    assert of_labels([0, 1] * 3, class_weight="balanced").weights is None
    assert table_of(SMALL, weights=[1e-320, 1e300, 1, 1]).weights.min() > 0


def test_weights_do_not_depend_on_row_order():
    rng = np.random.default_rng(0)
    weights, labels, order = rng.random(500), rng.integers(3, size=500), rng.permutation(500)
    first = of_labels(labels, weights=weights, class_weight="balanced")
    second = of_labels(labels[order], weights=weights[order], class_weight="balanced")
    assert first.weights[order].tolist() == second.weights.tolist()
    np.testing.assert_allclose(np.bincount(labels, first.weights), 500 / 3)


def test_class_weights_match_by_value():
    np.testing.assert_allclose(of_labels([0, 1], class_weight={"1": 3}).weights, [0.5, 1.5])


@pytest.mark.parametrize(
    "options", [{"weights": [1, 1, 1, 0]}, {"counts": [1, 1, 1, 0]}, {"class_weight": {"m": 0}}]
)
def test_a_row_of_no_weight_leaves_nothing_behind(options):
    table = table_of(SMALL, **options)
    assert contents(table) == contents(table_of({name: SMALL[name][:3] for name in SMALL}))
    assert table.weights is None


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "no rows"),
        ({"x": [], "y": []}, {}, "no rows"),
        ([[]], {}, "no columns"),
        ({"y": [1]}, {}, "only the target column"),
        (SMALL, {"ignore": ["colour", "n"]}, "out of `ignore`"),
        (SMALL, {"ignore": list(SMALL)}, "No column is left"),
        (SMALL, {"target": "Plya"}, "Did you mean 'play'"),
        (SMALL, {"categorical": ["color"]}, "`categorical`. Did you mean 'colour'"),
        (SMALL, {"categorical": ["n"], "numeric": ["n"]}, "both"),
        (SMALL, {"target": "n", "weights": "n"}, "both"),
        (SMALL, {"target": "n", "ignore": ["n"]}, "both"),
        (SMALL, {"numeric": ["colour"]}, "holds no numbers"),
        (SMALL, {"target": [1, 2]}, "2 values, but the table has 4 rows"),
        (SMALL, {"target": np.eye(4)}, "one column"),
        (SMALL, {"target": [None] * 4}, "blank in every row"),
        (SMALL, {"target": [None, 1.5, np.inf, 2]}, "row 3 has inf"),
        (SMALL, {"task": "regress"}, "Did you mean 'regression'"),
        (SMALL, {"task": "regression"}, "row 1 has 'y'"),
        (SMALL, {"task": "regression", "algorithm": "id3"}, "only classifies"),
        (SMALL, {"weights": [1, -1, 1, 1]}, "not negative, but row 2 has -1"),
        (SMALL, {"weights": [1, 1, None, 1]}, "row 3 has a blank"),
        (SMALL, {"weights": "colour"}, "row 1 has 'red'"),
        (SMALL, {"weights": [0] * 4}, "weight of zero"),
        (SMALL, {"counts": [1, 1.5, 1, 1]}, "use `weights`"),
        (SMALL, {"counts": [1e308] * 4}, "adds up to more"),
        (SMALL, {"class_weight": "even"}, "balanced"),
        (SMALL, {"class_weight": {"yy": 2}}, "Did you mean 'y'"),
        (SMALL, {"class_weight": {"y": -2}}, "not negative"),
        (SMALL, {"class_weight": "balanced", "target": [0.5] * 4}, "needs classes"),
        (SMALL, {"class_weight": {1: 2}, "target": [0.5] * 4}, "not a class"),
    ],
)
def test_bad_input_names_its_cause(data, options, message):
    with pytest.raises(GaintreeError, match=message):
        table_of(data, **options)


@pytest.mark.parametrize("limit", ["COLUMNS", "CATEGORIES", "CLASSES", "ROWS_IN_MEMORY"])
def test_limits_are_held(monkeypatch, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 2)
    with pytest.raises(GaintreeError, match=r"the limit (in memory )?is 2"):
        table_of(SMALL)
