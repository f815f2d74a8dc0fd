"""A model file is either sound or refused, with the cause."""

import copy
import json
import random
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gaintree
from gaintree import GaintreeError, limits
from gaintree.model_file import node_stats
from gaintree.options import KEPT
from gaintree.tree.counts import Counts

SOUND = {
    "format": "gaintree",
    "version": 1,
    "algorithm": "c4.5",
    "notices": ["A notice."],
    "certificate": {
        "proven": False,
        "errors": 1,
        "lower_bound": 0,
        "leaves_lower_bound": 2,
        "halt": "time limit",
    },
    "method": {"impurity": "entropy", "score": "gain ratio", "rule": "The best wins."},
    "smoothing": 0.5,
    "target": {"name": "y", "kind": "category", "categories": ["no", "yes"]},
    "inputs": ["colour", "size", "day"],
    "columns": [
        {"name": "colour", "kind": "category", "categories": ["a", "b"], "spellings": {"A": 0}},
        {"name": "size", "kind": "number", "decimal": ",", "spellings": {"x": -1}},
        {"name": "day", "kind": "date", "day_first": True},
    ],
    "nodes": [
        {
            "counts": [6, 4],
            "column": 0,
            "groups": [[0], [1]],
            "children": [1, 2],
            "blank": "blend",
            "rivals": [[0, None, 0.5, 0.5, True], [2, 0, 0.1, 0.2, False]],
        },
        {"counts": [3, 2], "column": 1, "cuts": ["-inf", 2.5], "children": [3, 4, 5], "blank": 1},
        {
            "counts": [3, 2],
            "column": 2,
            "cuts": [86400],
            "children": [6, 7, 8],
            "blank": 2,
            "saw_blank": True,
            "reason": "forced",
        },
        *({"counts": counts} for counts in ([3, 0], [0, 2], [0, 0], [2, 0], [0, 2], [1, 0])),
    ],
}
ABSENT = object()
ODD_VALUES = [
    *(ABSENT, None, True, False, "", "inf", "-inf", "stop", "blend", "number", "category", "date"),
    *(-3, -2, -1, 0, 1, 2, 3, 9, 2**31, 2**32 + 1, 2**64, 10**400, 0.5, 1e-320, 1e299, 1.7e308),
    *([], [[]], [0], [1, 2], [[0], []], [[0, 1]], {}, {"number": "inf"}, {"counts": [1, 1]}),
]


def regression_document():
    document = copy.deepcopy(SOUND) | {"algorithm": "cart", "certificate": None}
    document["target"] = {"name": "y", "kind": "number"}
    document["method"]["impurity"] = "variance"
    for node in document["nodes"]:
        no, yes = node.pop("counts")
        node |= {"weight": no + yes, "mean": yes / 2, "squared_error": no}
    return document


def changed(document, place, value):
    document = copy.deepcopy(document)
    holder = document
    for key in place[:-1]:
        holder = holder[key]
    if value is ABSENT:
        del holder[place[-1]]
    else:
        holder[place[-1]] = copy.deepcopy(value)
    return document


def places(value, prefix=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*prefix, key)
            yield from places(value[key], (*prefix, key))


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "model.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return gaintree.load(path)

    return load


def test_the_document_that_these_tests_damage_is_sound(load):
    assert load(SOUND).predict_one({"colour": "A", "size": 1, "day": None}) == "yes"
    assert load(regression_document()).predict_one({"colour": "A", "size": 1, "day": None}) == 1


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["version"], 7, "newer gaintree.*Upgrade"),
        (["version"], "1", "version is not one"),
        (["format"], ABSENT, "not a gaintree model"),
        (["algorithm"], "forest", "forest.*algorithm"),
        (["smoothing"], -1, ">= 0.*smoothing"),
        (["nodes"], [], "no nodes"),
        (["nodes"], [*SOUND["nodes"], {"counts": [1, 1]}], "node 9 has no parent"),
        (["nodes", 1, "children", 2], 99, "node 1, 'children'.*out of range"),
        (["nodes", 1, "children", 2], -1, "out of range"),
        (["nodes", 1, "children", 0], 2**32 + 3, "out of range"),
        (["nodes", 1, "children", 0], 0, "cycle"),
        (["nodes", 2, "children", 0], 2, "cycle"),
        (["nodes", 2, "children", 0], 5, "shares a child"),
        (["nodes", 2, "children", 0], 6.0, "not a whole number"),
        (["nodes", 1, "column"], 3, "out of range"),
        (["nodes", 1, "column"], True, "not a whole number"),
        (["nodes", 1, "column"], 0, "'groups' is missing"),
        (["nodes", 1, "cuts"], [2.5, 1], "does not ascend"),
        (["nodes", 1, "cuts"], [1, 1], "does not ascend"),
        (["nodes", 1, "cuts"], [1, 2, 3], "does not match its children"),
        (["nodes", 1, "cuts"], [1], "does not match its children"),
        (["nodes", 1, "cuts", 1], float("nan"), "NaN"),
        (["nodes", 1, "cuts", 1], None, "null or an infinity"),
        (["nodes", 1, "cuts", 1], "inf", "null or an infinity"),
        (["nodes", 1, "cuts", 1], "2.5", "not a number"),
        (["nodes", 1, "blank"], 3, "out of range"),
        (["nodes", 1, "blank"], -1, "out of range"),
        (["nodes", 1, "blnak"], 1, "out of place, 'blnak'"),
        (["nodes", 0, "groups"], [[0], [2]], "out of range"),
        (["nodes", 0, "groups"], [[0], [0]], "a category twice"),
        (["nodes", 0, "groups"], [[0, 1], []], "nothing takes"),
        (["nodes", 0, "rivals", 1, 0], 3, "out of range"),
        (["nodes", 0, "rivals"], [[0, None, 0, 0, True]] * 99, "more than 32"),
        (["nodes", 0, "counts"], [0, 0], "node 0 has no weight"),
        (["nodes", 3, "counts"], [1], "one number for each class"),
        (["nodes", 3, "counts"], [1, -1], "negative"),
        (["nodes", 3, "counts"], [1, 10**400], "too large"),
        (["columns", 0, "spellings", "A"], 2, "does not point to a category"),
        (["columns", 0, "categories"], ["a", "a"], "a category twice"),
        (["columns", 1, "name"], "colour", "one name"),
        (["target", "categories"], [], "classes"),
    ],
)
def test_damage_is_named(load, place, value, cause):
    with pytest.raises(GaintreeError, match=cause):
        load(changed(SOUND, place, value))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b"a,b\n1,2\n", "not valid JSON"),
        (json.dumps(SOUND).encode()[:-40], "not valid JSON"),
        (b"\x80\x04cos\nsystem\n", "not text"),
        (b"[1]", "not a gaintree model"),
        (b"[" * 1_000_000, "nested too deeply"),
        (b"1" * 100_000, "too many digits"),
    ],
    ids=range(7),
)
def test_other_content_is_refused(load, content, cause):
    with pytest.raises(GaintreeError, match=cause):
        load(content)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(GaintreeError, match=r"absent\.json.*No such file"):
        gaintree.load(tmp_path / "absent.json")


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(limits.MAX_MODEL_BYTES + 1)
    with pytest.raises(GaintreeError, match="512 MiB"):
        gaintree.load(tmp_path / "huge.json")


def test_the_size_limit_holds_for_an_endless_stream_and_for_saving(load, tmp_path, monkeypatch):
    model = load(SOUND)
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", 500)
    with pytest.raises(GaintreeError, match="larger than the limit"):
        gaintree.load("/dev/zero")
    with pytest.raises(GaintreeError, match="smaller tree"):
        model.save(tmp_path / "big.json")
    assert not (tmp_path / "big.json").exists()


def test_depth_is_limited(load):
    def chain(depth):
        link = {"counts": [1, 1], "column": 1, "cuts": []}
        nodes = [link | {"children": [node + 1]} for node in range(depth)]
        return SOUND | {"nodes": [*nodes, {"counts": [1, 1]}]}

    assert load(chain(limits.MAX_DEPTH)).depth == limits.MAX_DEPTH
    with pytest.raises(GaintreeError, match="deeper than the limit"):
        load(chain(limits.MAX_DEPTH + 1))


def use(model):
    """Whatever was loaded gives answers, and prints."""
    columns = model.schema.columns
    rows = [
        {each.name: None if each.numeric else value for each in columns}
        for value in (None, "a", "b", "new")
    ]
    answers = model.predict(rows)
    if not model.schema.classes:
        assert np.isfinite(answers).all()
    else:
        assert set(answers.tolist()) <= set(model.schema.classes)
        assert np.allclose(model.predict_proba(rows).sum(axis=1), 1)
    assert model.to_text()
    assert str(model.explain(rows[2]))


@pytest.fixture
def saved_again(load, tmp_path):
    """A document of format 1 in today's format, with every optional part filled in."""

    def saved_again(document):
        model = load(document)
        rows = model.tree.counts.weighted
        tree = model.tree.recounted(Counts(rows, by_learner=rows + rows))
        model = replace(model, tree=tree, options={"class_weight": {"no": 2}, "max_depth": 3})
        if model.classes:
            model = model.with_decision(costs={"yes": 3, "no": {"yes": 2}})
        model.save(tmp_path / "again.json")
        return json.loads((tmp_path / "again.json").read_text())

    return saved_again


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["nodes", 3, "answer"], 2, "node 3, 'answer'.*out of range"),
        (["nodes", 3, "probabilities"], [0.5, 0.6], "does not add up to 1"),
        (["nodes", 3, "probabilities"], [-0.5, 1.5], "too low"),
        (["nodes", 3, "weights"], ABSENT, "node 3, 'weights' is missing"),
        (["decision", "positive"], 2, "names no class"),
        (["decision", "costs", "pairs", 0, 1], 2, "names no class"),
        (["decision", "cutoff"], 0.5, "cut-off"),
        (["estimation", "monotone"], [[3, 1]], "out of range"),
        (["options", "depth"], 1, "option that is unknown"),
        (["options", "class_weight"], [[[], 1]], "not pairs"),
        (["method", "impurity"], "variance", "does not suit"),
        (["columns", 0, "odd"], 1, "unknown field `odd`"),
    ],
)
def test_damage_to_the_parts_of_format_2_is_named(load, saved_again, place, value, cause):
    with pytest.raises(GaintreeError, match=cause):
        load(changed(saved_again(SOUND), place, value))


@pytest.mark.parametrize("form", ["format 1", "format 2", "many classes"])
@pytest.mark.parametrize("document", [SOUND, regression_document()], ids=["classes", "regression"])
def test_fuzzed_values_are_refused_or_harmless(
    load, saved_again, monkeypatch, document, form, rounds=600
):
    if form == "many classes" and document is SOUND:
        monkeypatch.setattr(node_stats, "FEW_CLASSES", 1)
    document = document if form == "format 1" else saved_again(document)
    draw, loaded = random.Random(0), 0
    for _ in range(rounds):
        damaged = document
        for _ in range(draw.choice([1, 1, 2])):
            damaged = changed(damaged, draw.choice(list(places(damaged))), draw.choice(ODD_VALUES))
        try:
            model = load(damaged)
        except GaintreeError:
            continue
        use(model)
        loaded += 1
    assert 0 < loaded < rounds / 2


def test_fuzzed_bytes_are_refused_or_harmless(load, rounds=600):
    draw, loaded = random.Random(0), 0
    sound = json.dumps(SOUND).encode()
    for _ in range(rounds):
        at = draw.randrange(len(sound))
        noise = bytes(draw.choices(b'0123456789-e.,[]{}"\\\x00\xff', k=draw.randrange(3)))
        try:
            model = load(sound[:at] + noise + sound[at + draw.randrange(3) :])
        except GaintreeError:
            continue
        use(model)
        loaded += 1
    assert 0 < loaded < rounds / 2


@pytest.mark.parametrize("surplus", [5, -5])
def test_a_node_has_the_rows_of_its_children(tmp_path, surplus):
    path = tmp_path / "model.json"
    gaintree.learn({"x": range(20), "y": ["a"] * 8 + ["b"] * 12}, algorithm="cart").save(path)
    document = json.loads(path.read_text())
    document["nodes"][0]["rows"][0] += surplus
    path.write_text(json.dumps(document))
    with pytest.raises(GaintreeError, match="rows of node 0 are not those of its children"):
        gaintree.load(path)


TABLE = {"size": [1, 2, 8, 9] * 3, "colour": list("aabb") * 3, "y": ["no", "no", "yes", "yes"] * 3}


@pytest.fixture
def document(tmp_path):
    gaintree.learn(TABLE, algorithm="cart").save(tmp_path / "sound.json")
    return json.loads((tmp_path / "sound.json").read_text()) | {"notices": ["A notice."]}


def test_a_lone_surrogate_anywhere_is_refused_or_harmless(load, document):
    text, n_refused = json.dumps(document), 0
    for found in re.finditer(r'"(?:[^"\\]|\\.)*"', text):
        try:
            model = load(f"{text[: found.end() - 1]}\\ud800{text[found.end() - 1 :]}".encode())
        except GaintreeError:
            n_refused += 1
        else:
            assert model.to_html().encode() and str(model).encode()
    assert n_refused > 20


@pytest.mark.parametrize("option", KEPT)
def test_an_option_of_the_wrong_type_gives_no_raw_error(load, document, option):
    for value in (2, "x", None, [[1]], {"size": [1]}):
        with suppress(GaintreeError):
            model = load(changed(document, ["options", option], value))
            assert model.segments(TABLE) and model.refit(TABLE).n_leaves == 2
            assert gaintree.edit(TABLE, model=model).model.n_leaves == 2


@pytest.mark.parametrize("option", ["derive", "monotone", "weights"])
def test_an_option_of_the_wrong_type_is_named(load, document, option):
    with pytest.raises(GaintreeError, match=f"damaged.*`{option}` is of the wrong type"):
        load(changed(document, ["options", option], 2))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("percentiles", ABSENT, "node 1, 'percentiles' is missing"),
        ("percentiles", [1, 2], "is not of 3 items"),
        ("percentiles", [1, 2, "inf"], "too large"),
        ("points", [2, 1], "node 1, 'points'.*does not ascend"),
        ("points", [1, None], "node 1, 'points'"),
        ("points", [1] * 101, "more than 100 items"),
    ],
)
def test_a_damaged_distribution_is_refused(load, field, value, cause):
    document = json.loads((Path(__file__).parent / "format_6" / "amounts.json").read_bytes())
    with pytest.raises(GaintreeError, match=cause):
        load(changed(document, ["nodes", 1, field], value))
