"""Small inputs on which tree libraries go wrong, for each algorithm to which they apply."""

import math
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from shared_data import EXAMPLES

import gaintree
from gaintree import GaintreeError

ALGORITHMS = ["id3", "c4.5", "cart", "compact", "optimal"]
REPEATS = 20  # enough rows to survive pruning
AWKWARD = ["a,b", "kid's", 'say "hi"', "x:y", "a\\b", "line\nbreak", ""]


@pytest.fixture(params=ALGORITHMS)
def algorithm(request):
    return request.param


@pytest.fixture
def learn(algorithm, tmp_path):
    """Learns from columns with their rows repeated, and gives the model as saved and loaded."""

    def learn(columns, repeats=REPEATS, **options):
        data = {name: list(cells) * repeats for name, cells in columns.items()}
        model = gaintree.learn(data, algorithm=algorithm, **options)
        model.save(tmp_path / "model.json")
        loaded = gaintree.load(tmp_path / "model.json")
        assert loaded.to_text() == model.to_text()
        assert list(map(repr, loaded.predict(data))) == list(map(repr, model.predict(data)))
        return loaded

    return learn


def answers(model, cells, name="x"):
    """By every way of asking, which must agree."""
    rows = [{name: cell} for cell in cells]
    together = model.predict({name: cells}).tolist()
    assert [model.predict_one(row) for row in rows] == together
    assert [model.explain(row).prediction for row in rows] == together
    assert [model.classes[at] for at in model.predict_proba(rows).argmax(axis=1)] == together
    return together


def test_a_value_never_seen(learn, algorithm):
    model = learn({"colour": ["red", "blue", "blue"], "y": "ABB"})
    (answer,) = answers(model, ["green"], "colour")
    assert answer in ("A", "B") if algorithm == "optimal" else answer == "B"
    assert re.search("green.*never seen|never seen.*green", str(model.explain({"colour": "green"})))


def test_a_value_never_seen_under_this_branch(learn):
    model = learn({"side": "LLLRRRR", "x": "aababcc", "y": "AABCCCC"}, categorical=["x"])
    row = {"side": "L", "x": "c"}
    assert model.predict_one(row) in model.classes
    assert model.predict([row])[0] == model.explain(row).prediction == model.predict_one(row)
    assert model.predict_proba([row]).sum() == pytest.approx(1)


@pytest.mark.parametrize("labels", [[0, 1, 2], [True, False, True]])
def test_labels_keep_their_type(learn, labels):
    model = learn({"x": "abc", "y": labels})
    assert list(map(repr, answers(model, list("abc")))) == list(map(repr, labels))
    assert type(model.predict_one(["a"])) is type(labels[0])


def test_awkward_categories_each_stay_their_own(learn, algorithm):
    labels = list("ABCDEFG")
    assert answers(learn({"x": AWKWARD, "y": labels}), AWKWARD) == labels
    assert answers(learn({"x": labels, "y": AWKWARD}), labels) == AWKWARD
    frame = pd.DataFrame({"x": AWKWARD * REPEATS, "y": labels * REPEATS})
    assert (gaintree.learn(frame, algorithm=algorithm).predict(frame) == frame["y"]).all()


def test_none_and_na_among_words_are_categories(algorithm, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("x,y\n" + "None,A\nNA,B\nSome,C\n" * REPEATS)
    model = gaintree.learn(path, algorithm=algorithm)
    assert answers(model, ["None", "NA", "Some"]) == list("ABC")
    assert model.predict(path).tolist() == list("ABC") * REPEATS
    assert "blank" not in model.to_text()


@pytest.mark.parametrize(("low", "high"), [(1e-9, 3e-9), (0.3, 0.1 + 0.2), (-1.7e308, 1.7e308)])
def test_close_numbers_are_told_apart_by_the_printed_threshold(learn, low, high):
    model = learn({"x": [low, high], "y": "AB"}, numeric=["x"])
    assert answers(model, [low, high]) == ["A", "B"]
    assert low <= float(re.search(r"x <= (\S+)", model.to_text())[1]) < high


def test_blanks_that_are_the_signal(learn, algorithm):
    model = learn({"x": [1.5, 2.5, 3.5, None], "y": "AAAB"})
    assert not re.search("inf|nan", model.to_text())
    if algorithm != "c4.5":
        assert "x is blank" in model.to_text()
        assert answers(model, [-1e300, 2.0, math.inf, None]) == list("AAAB")


@pytest.mark.parametrize("cells", [[1.5, 2.5, 3.5], ["a", "b", "c"]])
def test_blanks_where_training_had_none(learn, cells):
    model = learn({"x": cells, "y": "ABB"})
    given = {answers(model, [blank])[0] for blank in (None, math.nan, pd.NA)}
    assert len(given) == 1
    assert given <= {"A", "B"}


def test_columns_in_another_order(algorithm):
    frame = pd.concat([pd.read_csv(EXAMPLES / "weather.nominal.csv")] * REPEATS)
    model = gaintree.learn(frame, algorithm=algorithm)
    assert model.predict(frame[frame.columns[::-1]]).tolist() == frame["play"].tolist()


@pytest.mark.parametrize("name", ["R&D <b>", "order", 'a"; DROP TABLE t; --', "纹理"])
def test_hostile_names_and_values_are_only_text(learn, name):
    cells = ["</script><script>alert(1)</script>", "=1+1"]
    model = learn({name: cells, "y": cells})
    assert answers(model, cells, name) == cells
    assert name in model.to_text()


@pytest.mark.filterwarnings("error")
def test_a_column_of_one_value_is_never_chosen(learn):
    model = learn({"word": "ss", "number": [1.5, 1.5], "x": "ab", "y": "AB"})
    assert [name for name, share in model.importances.items() if share] == ["x"]
    assert learn({"word": "ss", "y": "AB"}).n_leaves == 1


@pytest.mark.filterwarnings("error")
def test_the_gain_ratio_of_a_column_of_one_value_is_zero():
    scores = gaintree.gains({"same": list("ssss"), "x": list("aabb"), "y": list("AABB")})
    assert (scores["same"].gain, scores["same"].gain_ratio, scores["x"].gain_ratio) == (0, 0, 1)


@pytest.mark.parametrize("deep", ["id3", "cart"])
def test_a_very_deep_tree(deep, tmp_path):
    data = {"x": np.arange(1500), "y": np.arange(1500) % 2}
    model = gaintree.learn(data, algorithm=deep)
    model.save(tmp_path / "model.json")
    assert model.depth > 1000
    for copy in (model, gaintree.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict(data) == data["y"]).all()
        assert copy.predict_one([1499]) == copy.explain([1499]).prediction == 1
        assert copy.to_text().count("->") == len(list(copy.to_rules())) == 1500


@pytest.mark.parametrize(("cells", "labels"), [([1.5], "A"), ([1.5, 2.5, 3.5], "AAA")])
def test_one_row_or_one_class_is_a_leaf(learn, cells, labels):
    model = learn({"x": cells, "y": labels}, repeats=1)
    assert (model.n_leaves, model.depth, model.to_dict()) == (1, 0, "A")
    assert answers(model, [0, None]) == ["A", "A"]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"x": [], "y": []}, {}, "no rows"),
        ("x,y\n", {}, "no rows"),
        ({"y": ["A", "B"]}, {}, "only the target"),
        ("y\nA\nB\n", {}, "only the target|one column"),
        ([[1, "A"], [2]], {}, "Row 2 has 1 cell"),
        ("x,y\n1,A\n2,B,3\n4,A\n", {}, "[Ll]ine 3"),
        ({"x": [1], "churn": ["A"]}, {"target": "chrun"}, "'chrun'.*Did you mean 'churn'"),
        (pd.DataFrame([[1, 2, "A"]], columns=["x", "x", "y"]), {}, "Two columns.*'x'"),
        ("x,x,y\n1,2,A\n", {}, "[Tt]wo columns.*'x'"),
        ({"x": [1, 2], "y": ["A", "B"]}, {"weights": [1, -1]}, "negative.*row 2"),
        ({"x": [1, 2], "y": ["A", "B"]}, {"counts": [1, -1]}, "negative.*row 2"),
    ],
)
def test_errors_name_the_cause(algorithm, tmp_path, data, options, cause):
    if isinstance(data, str):
        (tmp_path / "table.csv").write_text(data)
        data = tmp_path / "table.csv"
    with pytest.raises(GaintreeError, match=cause):
        gaintree.learn(data, algorithm=algorithm, **options)


@pytest.mark.parametrize(
    "cells", [[-math.inf, 0.5, math.inf], [-math.inf, math.inf], [-math.inf, -1.7e308]]
)
def test_infinities_are_ordered_like_other_numbers(learn, cells):
    labels = list("ABC")[: len(cells)]
    model = learn({"x": cells, "y": labels})
    assert answers(model, cells) == labels
    assert "nan" not in model.to_text()


@pytest.mark.parametrize("regressor", ["cart", "compact"])
@pytest.mark.parametrize("infinity", [math.inf, -math.inf])
def test_an_infinite_regression_target_names_its_row(regressor, infinity):
    with pytest.raises(GaintreeError, match="row 2"):
        gaintree.learn({"x": [1, 2, 3], "y": [0.5, infinity, 1.5]}, algorithm=regressor)


@pytest.mark.parametrize("first", [2**53, 2**63, 10**30])
def test_huge_whole_numbers_stay_distinct_as_categories(learn, algorithm, tmp_path, first):
    cells = [first, first + 1]
    model = learn({"x": cells, "y": "AB"}, categorical=["x"])
    assert answers(model, cells) == ["A", "B"]
    assert answers(learn({"x": "ab", "y": cells}), ["a", "b"]) == cells
    path = tmp_path / "table.csv"
    path.write_text("x,y\n" + f"{first},A\n{first + 1},B\n" * REPEATS)
    for each in (model, gaintree.learn(path, algorithm=algorithm, categorical=["x"])):
        assert each.predict(path).tolist() == ["A", "B"] * REPEATS


MANY_CLASSES = """
import numpy as np, gaintree
rows = np.random.default_rng(0).random((20_000, 8))
labels = rows[:, 0].argsort().argsort() * 9_000 // 20_000
gaintree.learn(rows, np.char.add("c", labels.astype(str))).save("model.json")
model = gaintree.load("model.json")
model.to_text(), model.predict(rows)
print(len(model.tree), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads its peak memory from /proc")
def test_memory_follows_the_rows_and_not_nodes_times_classes(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", MANY_CLASSES], cwd=tmp_path)
    nodes, peak_kilobytes = map(int, printed.split())
    assert peak_kilobytes * 1024 < 300e6 < nodes * 9_000 * 8
