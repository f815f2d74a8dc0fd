import json
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from random_trees import STYLES, random_model, random_rows
from shared_data import needs_shared, public_table

import gaintree
from gaintree.errors import Notice
from gaintree.model_file import node_stats, write_nodes
from gaintree.tree.column import Column, Kind, Notation, Profile
from gaintree.tree.counts import Counts
from gaintree.tree.estimates import Probabilities
from gaintree.tree.evidence import COMPETITOR_TABLES, Certificate, Competitors, StopReason
from gaintree.tree.privacy import without_unused_values
from gaintree.tree.split import Split, Splits
from gaintree.tree.tree import Tree


def assert_same(left, right, place="model"):
    """Field by field, so that a field that is added but not saved is noticed."""
    if isinstance(left, Tree):
        left, right = (replace(tree, stored=tree.estimates) for tree in (left, right))
    if isinstance(left, Probabilities):
        np.testing.assert_array_equal(left[:], right[:], place)
    elif is_dataclass(left):
        for field in fields(left):
            name = field.name
            assert_same(getattr(left, name), getattr(right, name), f"{place}.{name}")
    elif place.endswith(tuple(f".competitors.{name}" for name in COMPETITOR_TABLES)):
        places = right.shape[1]  # those that no node fills are not saved
        np.testing.assert_array_equal(left[:, :places], right, place)
        assert not place.endswith("column") or (left[:, places:] == -1).all()
    elif isinstance(left, np.ndarray):
        np.testing.assert_array_equal(left, right, place)
    elif isinstance(left, tuple):
        for one, other in zip(left, right, strict=True):
            assert_same(one, other, place)
    else:
        assert left == right, place
        assert "categories" not in place or type(left) is type(right), place


def reopened(model, folder):
    model.save(folder / "first.json")
    loaded = gaintree.load(folder / "first.json")
    schema, tree, notices = without_unused_values(model.schema, model.tree, model.notices)
    assert_same(replace(model, schema=schema, tree=tree, notices=notices), loaded)
    loaded.save(folder / "second.json")
    assert (folder / "second.json").read_bytes() == (folder / "first.json").read_bytes()
    return loaded


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_any_tree_comes_back_whole(tmp_path, monkeypatch, style, regression):
    monkeypatch.setattr(write_nodes, "NODES_A_BATCH", 7)
    for seed in range(10):
        monkeypatch.setattr(node_stats, "FEW_CLASSES", 1 if seed > 5 and not regression else 32)
        model = random_model(seed, style, regression, hostile=seed % 2, varied=seed > 2)
        rows = random_rows(seed, model.schema, 30)
        assert reopened(model, tmp_path).predict(rows).tolist() == model.predict(rows).tolist()


@needs_shared
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            (name, {"algorithm": algorithm})
            for name in ("labor", "audiology", "colic")
            for algorithm in ("id3", "c4.5", "cart", "compact")
        ),
        ("labor", {"algorithm": "optimal", "max_depth": 2}),
        ("colic", {"class_weight": "balanced"}),
        ("colic", {"algorithm": "c4.5", "cutoff": 0.2, "max_depth": 3, "min_leaf": 0.05}),
        ("labor", {"costs": {"bad": 5, "good": {"bad": 2}}, "class_weight": {"bad": 2}}),
        ("auto-mpg", {"algorithm": "cart"}),
        ("auto-mpg", {"algorithm": "compact"}),
    ],
)
def test_learned_trees_come_back_whole(tmp_path, name, options):
    table = public_table(name)
    model = gaintree.learn(table, **options)
    assert reopened(model, tmp_path).predict(table).tolist() == model.predict(table).tolist()


def test_every_kind_of_value_comes_back_in_strict_json(tmp_path):
    model = random_model(0)
    values = (-np.inf, -1, 0.1 + 0.2, 2**70, np.inf, "", "1", "inf", "纹理\n", "\ud800")
    columns = (
        Column("odd values", Kind.CATEGORY, values, {" 1 ": 6}, ordinal=True),
        Column("odd prices", Kind.NUMBER, notation=Notation(",", percent=True), blanks=("tbc",)),
        Column(
            "odd days",
            Kind.DATE,
            notation=Notation(day_first=False),
            profile=Profile(0.5, 0.0, 1.0, 2.0),
        ),
        Column("odd waits", Kind.DURATION, profile=Profile(0.0, binary=True)),
    )
    schema = replace(model.schema, columns=columns, inputs=tuple(each.name for each in columns))
    splits = [Split(0, 2, groups=((0,), (1,))), *(Split(at, 2, (1.5,)) for at in (1, 2, 3))]
    stats = schema.target.stats(np.outer([5, 3, 2, 2, 1, 1, 1, 1, 1], [1] * len(schema.classes)))
    tree = Tree(
        Splits.of(splits + [None] * 5),
        counts=Counts(stats),
        target=schema.target,
        method=model.tree.method,
        reasons=np.zeros(9, "i1"),
        competitors=Competitors.none(9),
    )
    certificate = Certificate(False, 2.5, 1.0, 3, StopReason.TIME)
    model = replace(
        model,
        schema=schema,
        tree=tree,
        notices=("One.", Notice("Two.", "odd days")),
        certificate=certificate,
    )
    assert str(reopened(model, tmp_path).certificate) == str(certificate)
    text = (tmp_path / "first.json").read_text("utf-8")
    assert len(json.loads(text, parse_constant=pytest.fail)["nodes"]) == len(model.tree)
    assert "纹理" in text
    assert sum(line.startswith('  {"rows"') for line in text.splitlines()) == len(model.tree)
