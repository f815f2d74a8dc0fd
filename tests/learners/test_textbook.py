"""The values that the textbooks print."""

import math

import pytest
from shared_data import EXAMPLES, needs_shared, table_path

import gaintree

FISH, PURCHASE = EXAMPLES / "fish.csv", EXAMPLES / "purchase.txt"


def gains(table):
    return {name: round(each.gain, 6) for name, each in gaintree.gains(table).items()}


def test_fish():
    labels = ["yes", "yes", "no", "no", "no"]
    assert round(gaintree.entropy(labels), 6) == 0.970951
    assert round(gaintree.entropy(labels, base=math.e), 6) == 0.673012
    assert gains(FISH) == {"no surfacing": 0.419973, "flippers": 0.170951}
    expected = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
    assert repr(gaintree.learn(FISH).to_dict()) == repr(expected)


def test_purchase():
    expected = {"Age": 0.207519, "Education": 0.666667, "Income": 0.081704, "Status": 0.190875}
    assert gains(PURCHASE) == expected
    model = gaintree.learn(PURCHASE)
    assert (model.algorithm, *model.to_dict()) == ("id3", "Education")
    assert model.predict_one(["36-55", "master's", "high", "single"]) == "will buy"


def test_split_first_starts_the_tree_and_still_fits_every_row():
    model = gaintree.learn(PURCHASE, split_first=["Status", "Income"])
    below = model.to_dict()["Status"].values()
    assert {name for branch in below if isinstance(branch, dict) for name in branch} == {"Income"}
    labels = [line.split("\t")[-1] for line in PURCHASE.read_text().splitlines()[1:]]
    assert model.predict(PURCHASE).tolist() == labels


@needs_shared
def test_watermelon():
    model = gaintree.learn(table_path("watermelon-2.0"))
    assert [*model.to_dict()] == ["纹理"]
    assert "编号" in model.notices[0]
    assert round(gains(table_path("watermelon-2.0"))["纹理"], 3) == 0.381
    density = gaintree.gains(table_path("watermelon-3.0"))["密度"]
    assert (round(density.gain, 3), density.threshold) == (0.262, 0.3815)


def test_id3_splits_at_zero_gain_as_xor_needs():
    model = gaintree.learn([[a, b, a ^ b] for a in (0, 1) for b in (0, 1)], columns=["a", "b", "y"])
    assert model.to_dict() == {"a": {0: {"b": {0: 0, 1: 1}}, 1: {"b": {0: 1, 1: 0}}}}


def test_a_tie_goes_to_the_first_column_the_lowest_threshold_and_the_first_class():
    cells = [0.5, 1.5, 2.5, 3.5]
    model = gaintree.learn({"b": cells, "a": cells}, list("yxxy"), max_depth=1)
    assert model.to_dict() == {"b": {"<= 1": "y", "> 1": "x"}}
    assert gaintree.learn({"a": cells}, list("yxxy"), max_depth=0).to_dict() == "x"


@pytest.mark.parametrize(("n_rows", "algorithm"), [(25, "id3"), (26, "compact")])
def test_auto_is_id3_only_for_a_tiny_table(n_rows, algorithm):
    model = gaintree.learn({"x": ["a", "b"]}, ["p", "q"], counts=[1, n_rows - 1])
    assert model.algorithm == algorithm


def test_auto_counts_copies_once_if_chance_does_not_explain_them():
    cells = [[math.sin(row * column) for column in range(1, 6)] for row in range(15)]
    assert gaintree.learn(cells * 3, list("pqq") * 15).algorithm == "id3"
    assert gaintree.learn(cells, list("pqq") * 5, counts=[3] * 15).algorithm == "id3"
