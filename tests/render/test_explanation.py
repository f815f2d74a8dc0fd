import datetime as dt
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hand_trees import X, category, chain, fork, leaf, model_of, node, with_learner_weights
from random_trees import STYLES, random_model, random_rows, twin_ends, twin_node

from gaintree.model import explanation_pieces
from gaintree.render.explanations import narration
from gaintree.tree.column import Column, Kind, Profile
from gaintree.tree.split import BLEND, Split

C = category("x", "blue", "grey", "pink", "red")
GRADE = category("x", "low", "mid", "high", ordinal=True)
BITS = Column("x", Kind.NUMBER, profile=Profile(0, binary=True))
NEVER = "which was never seen here in training"


@pytest.mark.parametrize(
    ("column", "split", "cell", "sentence"),
    [
        (X, Split(0, 2, (30.0,)), 30, "30, which is at most 30"),
        (X, Split(0, 2, blank=1), 4.5, "4.5, which is not blank"),
        (
            X,
            Split(0, 2, blank=1, saw_blank=True),
            None,
            "blank, so the row takes the branch for blanks",
        ),
        (X, Split(0, 2, (1.0,)), None, f"blank, {NEVER}, so the row stops here"),
        (
            X,
            Split(0, 2, (1.0,), blank=0),
            None,
            f"blank, {NEVER}, so the row takes the larger branch, where x is at most 1",
        ),
        (
            X,
            Split(0, 2, (1.0,), blank=1, saw_blank=True),
            None,
            "blank, so the row takes the branch where x is over 1 (or blank), "
            "as blanks did in training",
        ),
        (C, Split(0, 2, groups=((0,), (3,))), "red", "red"),
        (C, Split(0, 2, groups=((0, 1), (3,))), "grey", "grey, which is one of blue and grey"),
        (C, Split(0, 2, groups=((0,), (1, 3)), unseen=1), "red", "red, which is not blue"),
        (C, Split(0, 2, groups=((0,), (3,))), "pink", f"pink, {NEVER}, so the row stops here"),
        (
            C,
            Split(0, 2, groups=((0,), (3,)), unseen=1),
            "gr\neen",
            '"gr\\neen", which was never seen in training, '
            "so the row takes the branch where x is red",
        ),
        (
            Column("x", Kind.DATE),
            Split(0, 2, (0.0,)),
            dt.date(2020, 1, 5),
            "2020-01-05, which is after 1970-01-01 00:00:00",
        ),
        (X, Split(0, 2, (30_000.0,)), 1e6, "1,000,000, which is over 30,000"),
        (BITS, Split(0, 2, (0.0,)), 1, "1"),
        (BITS, Split(0, 2, (0.0,)), 2, "2, which is over 0"),
        (GRADE, Split(0, 2, groups=((0, 1), (2,))), "low", "low, which is at most mid"),
        (
            Column("x", Kind.DURATION),
            Split(0, 2, (3900.0,)),
            dt.timedelta(days=2),
            "2 d, which is over 1 h 5 min",
        ),
    ],
)
def test_sentences(column, split, cell, sentence):
    model = model_of(fork(split, leaf(4, 1), leaf(0, 3)), column)
    assert model.explain({"x": cell}).steps == (f"x is {sentence}.",)


def test_the_rows_behind_the_answer():
    split = Split(0, 3, groups=((0,), (1,), (3,)))
    model = model_of(fork(split, leaf(4, 1), leaf(0, 0), leaf(0, 3)), C)
    assert [model.explain({"x": cell}).conclusion for cell in ("blue", "red", "grey")] == [
        "So y is no, as in 4 of the 5 training rows here (no: 4, yes: 1).",
        "So y is yes, as in all 3 training rows here.",
        "So y is no, as in 4 of the 8 training rows one step up (no: 4, yes: 4). "
        "Classes tie, and the first in sorted order wins.",
    ]
    mean = model_of(node(np.array([4, 2.5, 16.0])), X, classes=())
    assert str(mean.explain({})) == "So y is 2.5, the mean of the 4 training rows here (sd 2)."


def test_rates_real_rows_weights_and_decisions():
    root = fork(Split(0, 3, (1.0, 2.0)), leaf(267, 32), leaf(0, 0), leaf(1700, 1))
    model = model_of(root, X, classes=("good", "bad")).with_decision(positive="bad")
    tree = model.tree
    weighted = replace(
        model,
        tree=with_learner_weights(tree, [1, 18]),
    )
    evidence = "10.7% bad, 14.9% of rows; good: 267, bad: 32"
    assert model.explain([0]).conclusion == (
        f"So y is good, as in 267 of the 299 training rows at node 2 ({evidence})."
    )
    assert model.with_decision(cutoff=0.1).explain([0]).conclusion == (
        "So y is bad, with a probability of 10.7%, from the 299 training rows at node 2 "
        f"({evidence}). The answer is bad where its probability is at least 10%."
    )
    assert weighted.explain([0]).conclusion == (
        "So y is bad, with a weighted probability of 68.3%, from the 299 training rows at node 2 "
        "(10.7% bad, weighted 68.3%, 14.9% of rows; good: 267, bad: 32)."
    )
    assert model.explain([2]).line == (
        "x is 2, which is over 1 and at most 2, like no training row here. "
        "So y is good, as in 1,967 of the 2,000 training rows at node 1, as node 3 has none "
        "(1.7% bad; good: 1,967, bad: 33)."
    )


def test_a_blended_row():
    model = model_of(fork(Split(0, 2, (1.0,), blank=BLEND), leaf(2, 1), leaf(0, 7)), X)
    assert str(model.explain({"x": None})).splitlines() == [
        "x is blank, so the row is shared among the branches in proportion to their training rows.",
        "70% of it ends where x is over 1 (yes: 7).",
        "30% of it ends where x is at most 1 (no: 2, yes: 1).",
        "So y is yes, with a probability of 80% over all the parts.",
    ]


def test_a_row_in_very_many_parts_is_summed_up():
    steps = chain(2000, BLEND).explain({"x": None}).steps
    assert len(steps) == 7
    assert steps[-1] == "The other 99.8% ends in 1,996 other places."


@pytest.mark.parametrize("style", STYLES)
def test_explanations_agree_with_predict(style):
    for seed in range(6):
        regression = seed == 0 and style != "c4.5"
        model = random_model(seed, style, regression, hostile=True, varied=seed % 2 == 0)
        tree, rows = model.tree, random_rows(seed, model.schema, 60)
        printed = list(tree.preorder())
        for row, answer in zip(rows, model.predict(rows).tolist(), strict=True):
            explanation = model.explain(row)
            visited = [printed[number - 1] for number in explanation.nodes]
            assert explanation.prediction == answer
            assert explanation.node == twin_node(model, row)
            assert set(visited) - set(tree.parent[visited]) == set(twin_ends(model, row))
            assert explanation.line.isprintable()


@pytest.mark.parametrize("style", STYLES)
def test_a_table_is_explained_as_its_rows_are(style):
    for seed in range(5):
        regression = seed == 1 and style != "c4.5"
        model = random_model(seed, style, regression, seed % 2, n_splits=seed * 8, varied=True)
        rows = random_rows(seed, model.schema, 80)
        singly = list(map(model.explain, rows))
        assert list(model.explain_rows(rows)) == singly
        assert lines_in_bulk(model, rows) == [each.line for each in singly]


def test_numbers_read_the_same_in_bulk():
    numbers = [10.0**power * sign for power in range(-8, 22) for sign in (1, -1.0625, 1 / 3)]
    rows = [{"x": x} for x in (*numbers, -0.0, 100.05, 9999.999, np.inf, None)]
    model = chain(3)
    assert lines_in_bulk(model, rows) == [model.explain(row).line for row in rows]


def lines_in_bulk(model, rows):
    starts, codes, texts = explanation_pieces(model, rows)
    return ["".join(texts[code] for code in codes[slice(*run)]) for run in pairwise(starts)]


def test_a_group_is_worded_once_however_many_of_its_categories_come(monkeypatch):
    worded = []
    monkeypatch.setattr(narration, "_membership", lambda each: worded.append(each.codes) or "")
    model = model_of(fork(Split(0, 2, groups=((0, 1), (2, 3))), leaf(3, 0), leaf(0, 3)), C)
    assert len(list(model.explain_rows({"x": list(C.categories)}))) == 4
    assert worded == [(0, 1), (2, 3)]
