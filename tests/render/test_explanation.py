import datetime as dt

import numpy as np
import pytest
from hand_trees import X, category, chain, fork, leaf, model_of, node
from random_trees import STYLES, random_model, random_rows, twin_ends

from gaintree.tree.schema import Column, Kind
from gaintree.tree.split import BLEND, Split

C = category("x", "blue", "grey", "pink", "red")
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
            f"blank, {NEVER}, so the row takes the larger branch: x <= 1",
        ),
        (
            X,
            Split(0, 2, (1.0,), blank=1, saw_blank=True),
            None,
            "blank, so the row goes where blanks went in training: x > 1 or blank",
        ),
        (C, Split(0, 2, groups=((0,), (3,))), "red", "red"),
        (C, Split(0, 2, groups=((0, 1), (3,))), "grey", "grey, which is one of blue and grey"),
        (C, Split(0, 2, groups=((0,), (1, 3)), unseen=1), "red", "red, which is not blue"),
        (C, Split(0, 2, groups=((0,), (3,))), "pink", f"pink, {NEVER}, so the row stops here"),
        (
            C,
            Split(0, 2, groups=((0,), (3,)), unseen=1),
            "gr\neen",
            '"gr\\neen", which was never seen in training, so the row takes the branch: x = red',
        ),
        (
            Column("x", Kind.DATE),
            Split(0, 2, (0.0,)),
            dt.date(2020, 1, 5),
            "2020-01-05, which is after 1970-01-01",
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
    assert str(mean.explain({})) == "So y is 2.5, the mean of the 4 training rows here (spread 2)."


def test_a_blended_row():
    model = model_of(fork(Split(0, 2, (1.0,), blank=BLEND), leaf(2, 1), leaf(0, 7)), X)
    assert str(model.explain({"x": None})).splitlines() == [
        "x is blank, so the row is shared among the branches in proportion to their training rows.",
        "70% of it ends where x > 1 (yes: 7).",
        "30% of it ends where x <= 1 (no: 2, yes: 1).",
        "So y is yes, with a probability of 80% over all the parts.",
    ]


def test_a_row_in_very_many_parts_is_summed_up():
    steps = chain(2000, BLEND).explain({"x": None}).steps
    assert len(steps) == 7
    assert steps[-1] == "The other 99.8% ends in 1996 other places."


@pytest.mark.parametrize("style", STYLES)
def test_explanations_agree_with_predict(style):
    for seed in range(6):
        model = random_model(seed, style, seed == 0 and style != "c4.5", hostile=True)
        rows = random_rows(seed, model.schema, 60)
        for row, answer in zip(rows, model.predict(rows).tolist(), strict=True):
            explanation = model.explain(row)
            parents = set(model.tree.parent[list(explanation.nodes)])
            assert explanation.prediction == answer
            assert set(explanation.nodes) - parents == set(twin_ends(model, row))
            assert explanation.line.isprintable()
