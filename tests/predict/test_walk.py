import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hand_trees import node, tree_of
from random_trees import STYLES, random_model, random_rows, twin_predict, twin_proba

from gaintree.model import Model
from gaintree.tree.column import Column, Kind
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.schema import Schema
from gaintree.tree.split import Split


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(6))
def test_every_way_to_classify_agrees_with_the_twin(style, seed):
    model = random_model(seed, style, hostile=seed % 2, n_splits=seed * 6)
    rows = random_rows(seed, model.schema)
    expected = [twin_predict(model, row) for row in rows]
    assert model.predict(rows).tolist() == expected
    assert [model.predict_one(row) for row in rows] == expected
    assert [model.predict_one(list(row.values())) for row in rows] == expected
    assert [each.prediction for each in model.explain_rows(rows)] == expected
    chances = model.predict_proba(rows)
    np.testing.assert_allclose(chances, [twin_proba(model, row) for row in rows], atol=1e-9)
    assert [model.classes[code] for code in chances.argmax(axis=1)] == expected


@pytest.mark.parametrize("style", ["cart", "compact", "any"])
@pytest.mark.parametrize("seed", range(4))
def test_regression_agrees_with_the_twin(style, seed):
    model = random_model(seed, style, regression=True)
    rows = random_rows(seed, model.schema)
    expected = [twin_predict(model, row) for row in rows]
    assert model.predict(rows).tolist() == expected
    assert [model.predict_one(row) for row in rows] == expected


@pytest.mark.parametrize("style", STYLES)
def test_many_rows_on_threads_agree_with_a_few(style):
    model = random_model(7, style, n_splits=40)
    few = pd.DataFrame(random_rows(7, model.schema, 300))
    picks = np.random.default_rng(0).integers(len(few), size=140_001)
    many = few.iloc[picks]
    assert (model.predict(many, threads=2) == model.predict(few)[picks]).all()
    assert (model.predict_proba(many, threads=3) == model.predict_proba(few)[picks]).all()


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i8", "i4", "i1", "u8", ">f8", "?"])
@pytest.mark.parametrize("style", ["id3", "compact", "any"])
def test_numbers_are_read_at_any_type_and_stride(dtype, style):
    model = random_model(3, style, n_splits=60)
    rng = np.random.default_rng(0)
    numbers = rng.choice([0, 0.3, 1, 7, 8], size=(400, 2)).astype(dtype)[::-1]
    unaligned = np.rec.fromarrays([np.zeros(400, "i1"), numbers[:, 1]])["f1"]
    data = pd.DataFrame(random_rows(3, model.schema, 400)).to_dict("list")
    data.update(size=numbers[:, 0], price=unaligned)
    rows = pd.DataFrame({**data, "size": numbers[:, 0].tolist(), "price": unaligned.tolist()})
    assert model.predict(data).tolist() == [
        twin_predict(model, row) for row in rows.to_dict("records")
    ]


def chain(column, splits):
    """Each split's first branch is a leaf that predicts its depth, and its second goes on."""
    root = node([1, len(splits), 0])
    for depth, split in reversed(list(enumerate(splits))):
        root = node([1, -1, 0], split, [node([1, depth, 0]), root])
    tree = tree_of(root, True, Method(Criterion.VARIANCE, "gain", ""))
    return Model(Schema((column,), tree.target, (column.name,)), tree, "cart")


def test_a_very_deep_tree_predicts_and_pickles():
    model = chain(Column("x", Kind.NUMBER), [Split(0, 2, (at + 0.5,)) for at in range(5000)])
    model = pickle.loads(pickle.dumps(model))
    assert model.predict({"x": np.arange(5001)}).tolist() == list(range(5001))
    assert model.predict_one([1e9]) == 5000


def test_memory_is_not_nodes_times_categories():
    column = Column("x", Kind.CATEGORY, tuple(range(50_000)))
    model = chain(column, [Split(0, 2, (), ((at * 25,), (49_999,)), 1, 1) for at in range(1000)])
    tracemalloc.start()
    answers = model.predict({"x": np.arange(0, 50_000, 25)})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert answers.tolist() == [*range(1000), *[1000] * 1000]
    assert peak < 20e6


def test_a_big_integer_is_compared_as_a_float():
    model = chain(Column("x", Kind.NUMBER), [Split(0, 2, (2.0**53,))])
    cells = [2**53 + 1, 2**53 + 2, 10**400]
    assert model.predict({"x": cells[:2]}).tolist() == [0, 1]
    assert model.predict({"x": cells}).tolist() == [0, 1, 1]
    assert [model.predict_one([cell]) for cell in cells] == [0, 1, 1]
