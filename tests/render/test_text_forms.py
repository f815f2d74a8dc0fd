"""Text, the nested dict and rules."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from hand_trees import X, category, chain, fork, leaf, model_of, node, with_learner_weights
from random_trees import STYLES, random_model

import gaintree
from gaintree.render.text.nested_dict import to_dict_text
from gaintree.render.wording import wording_of
from gaintree.render.wording.evidence import TENTATIVE_MEANING
from gaintree.render.wording.sentences import first_alike
from gaintree.targets.means import Means
from gaintree.tree.column import Kind
from gaintree.tree.evidence import Reason
from gaintree.tree.split import Split


@pytest.fixture
def model():
    ages = fork(Split(0, 2, (50.0,), blank=1, saw_blank=True), leaf(1, 3), leaf(2, 0))
    red = fork(Split(0, 2, (30.0,), blank=1, saw_blank=True), leaf(4, 0), ages)
    root = fork(Split(1, 3, groups=((0,), (1,), (2,))), leaf(0, 10), leaf(0, 0), red)
    return model_of(root, X, category("colour", "blue", "grey", "red"))


def test_text(model):
    assert model.to_text().splitlines() == [
        "colour = blue -> yes  (yes: 10)",
        "colour = grey -> yes  (no rows)",
        "colour = red",
        "|   x <= 30 -> no  (no: 4)",
        "|   x > 30 or blank",
        "|   |   x <= 50 -> yes  (yes: 3, no: 1)",
        "|   |   x > 50 or blank -> no  (no: 2)",
    ]


def test_a_split_made_by_hand_is_marked_in_a_numbered_tree(model):
    reasons = np.where(np.arange(len(model.tree)) == 3, Reason.BY_HAND, model.tree.reasons)
    lines = replace(model, tree=replace(model.tree, reasons=reasons)).to_text().splitlines()
    assert lines[0] == "[1] all rows  (yes: 13, no: 7)"
    assert [line for line in lines if "hand" in line] == ["|   [4] colour = red  split by hand"]


def test_dict(model):
    older = {"x": {"<= 50": "yes", "> 50 or blank": "no"}}
    red = {"x": {"<= 30": "no", "> 30 or blank": older}}
    assert model.to_dict() == {"colour": {"blue": "yes", "grey": "yes", "red": red}}


def test_rules(model):
    rules = model.to_rules()
    assert str(rules).splitlines()[-2:] == [
        "IF colour = red AND 30 < x <= 50 THEN y = yes  (support 4 rows, 20%; confidence 75%)",
        "IF colour = red AND (x > 50 or blank) THEN y = no  (support 2 rows, 10%; confidence 100%)",
    ]
    assert [(rule.prediction, rule.support, rule.confidence) for rule in rules] == [
        *(("yes", 10, 1), ("yes", 0, None), ("no", 4, 1), ("yes", 4, 0.75), ("no", 2, 1))
    ]
    assert list(pickle.loads(pickle.dumps(rules))) == list(rules)


def test_rules_are_a_sequence(model):
    import pandas as pd

    rules = model.to_rules()
    assert (len(rules), rules[-1].node, rules[-1].share) == (5, 8, 0.1)
    assert str(rules[1:3]).splitlines() == str(rules).splitlines()[1:3]
    assert pd.DataFrame(list(rules))["node"].tolist() == [2, 3, 5, 7, 8]


@pytest.fixture
def loans():
    debts = fork(Split(0, 3, (45_000.0, 90_000.0)), leaf(267, 32), leaf(0, 0), leaf(1, 0))
    root = fork(Split(0, 2, (30_000.0,)), leaf(1_690, 10), debts)
    return model_of(root, X, classes=("good", "bad")).with_decision(positive="bad")


def weighted(model, factors):
    tree = model.tree
    return replace(model, tree=with_learner_weights(tree, factors))


@pytest.mark.parametrize(
    ("costs", "ending"),
    [
        ({"bad": 18, "good": 2}, "missing good costs 2 and missing bad costs 18."),
        ({"bad": 18, "good": {"bad": 2}}, "answering bad for good costs 2."),
        ({"bad": {"good": 2}}, "and any other mistake 1."),
    ],
)
def test_other_mistakes_are_spoken_of_only_if_there_are_any(loans, costs, ending):
    lines = loans.with_decision(costs=costs).to_text().splitlines()
    (sentence,) = (line for line in lines if "least expected cost" in line)
    assert sentence.endswith(ending)


def test_a_larger_tree_has_numbers_rates_and_shares(loans):
    assert loans.with_decision(costs={"bad": 18}).to_text().splitlines() == [
        "[1] all rows  (2.1% bad; good: 1,958, bad: 42)",
        "|   [2] x <= 30,000 -> good  (0.6% bad, 85% of rows; good: 1,690, bad: 10)",
        "|   [3] x > 30,000  (10.7% bad, 15% of rows)  tentative split",
        "|   |   [4] x <= 45,000 -> bad  (10.7% bad, 14.9% of rows; good: 267, bad: 32)",
        "|   |   [5] 45,000 < x <= 90,000 -> bad  (no rows)",
        "|   |   [6] x > 90,000 -> good  (0% bad, <0.1% of rows; good: 1)",
        "",
        "The answer is the class of least expected cost: missing bad costs 18, "
        "and any other mistake 1.",
        "",
        TENTATIVE_MEANING,
    ]
    assert list(loans.to_dict()["x"]) == ["<= 30000", "> 30000"]


def test_rows_are_real_and_a_weighted_figure_says_so(loans):
    model = weighted(loans, [1, 18])
    assert (
        model.to_text()
        .splitlines()[3]
        .endswith("-> bad  (10.7% bad, weighted 68.3%, 14.9% of rows; good: 267, bad: 32)")
    )
    rule = model.to_rules()[1]
    assert rule.text.endswith(
        "(support 299 rows, 14.9%; confidence 10.7%; 10.7% bad; weighted 68.3%; node 4)"
    )
    assert (rule.support, rule.confidence, rule.rate) == (299, 32 / 299, 32 / 299)
    means = weighted(model_of(node(np.array([4, 2.5, 16.0])), X, classes=()), [2, 1, 2])
    assert means.to_text() == "all rows -> mean 2.5  (weighted; 4 rows, sd 2)"


def test_a_label_that_is_a_figure_is_named():
    root = fork(Split(0, 2, (1.0,)), leaf(81, 0), leaf(9, 10))
    model = model_of(root, X, classes=(0, 1)).with_decision(positive=1)
    assert model.to_text().splitlines()[:2] == [
        "[1] all rows  (10% with y = 1; 0: 90, 1: 10)",
        "|   [2] x <= 1 -> 0  (rate 0%, 81% of rows; 0: 81)",
    ]
    assert model.to_rules()[1].text.endswith("52.6% with y = 1; node 3)")


@pytest.mark.parametrize("style", STYLES)
def test_text_and_rules_number_the_nodes_in_printed_order(style):
    for seed in range(4):
        model = random_model(seed, style, seed == 0 and style != "c4.5", n_splits=20, varied=True)
        numbers = re.findall(r"(?m)^[| ]*\[(\d+)\]", model.to_text())
        leaves = re.findall(r"(?m)^[| ]*\[(\d+)\].* -> ", model.to_text())
        assert numbers == [str(at + 1) for at in range(len(model.tree))]
        assert [str(rule.node) for rule in model.to_rules()] == leaves
        assert "nan" not in f"{model}{model.to_rules()}"


@pytest.mark.parametrize("style", STYLES)
def test_nodes_that_share_their_words_have_the_same_figures(style):
    model = random_model(3, style, n_splits=60, varied=True)
    tree, like = model.tree, first_alike(model.tree)
    wording = wording_of(tree)
    words = [(wording.answer(at), wording.evidence(at)) for at in range(len(tree))]
    assert [words[at] for at in like] == words
    assert len(set(like)) < len(tree)


def test_one_leaf_of_a_regression():
    model = model_of(node(np.array([4, 23.456, 16.0])), X, classes=())
    assert model.to_text() == "all rows -> mean 23.46  (4 rows, sd 2)"
    assert str(model.to_rules()) == "ALWAYS y: mean 23.46  (support 4 rows, 100%; sd 2)"
    assert model.to_dict() == 23.456


def test_a_duration_is_predicted_with_its_units():
    model = model_of(node(np.array([4, 3900.2, 14_400.0])), X, classes=())
    target = Means("y", Kind.DURATION)
    schema, tree = replace(model.schema, target=target), replace(model.tree, target=target)
    model = replace(model, schema=schema, tree=tree)
    assert model.to_text() == "all rows -> mean 1 h 5 min 0.2 s  (4 rows, sd 1 min)"


def test_many_classes_are_never_spelled_out_for_every_node():
    import tracemalloc

    size = 1000
    split = Split(0, size, tuple(map(float, range(size - 1))))
    root = fork(split, *(leaf(*counts) for counts in np.eye(size)))
    model = model_of(root, X, classes=tuple(f"c{code}" for code in range(size)))
    model_of(leaf(1, 1), X).to_sql(), model_of(leaf(1, 1), X).to_python()  # for their imports
    tracemalloc.start()
    texts = [model.to_text(), str(model.to_rules()), model.to_sql(), model.to_python()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all("c999" in text for text in texts)
    assert peak < len(model.tree) * len(model.classes) * 8 / 2


def test_many_classes_fit_on_a_line():
    model = model_of(leaf(*range(1, 27)), X, classes=tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    assert model.to_text().endswith("Z  (Z: 26, Y: 25, X: 24, W: 23, 22 other classes: 253)")


def test_a_category_cannot_take_the_key_of_a_condition():
    split = Split(0, 3, groups=((0,), (1,), ()), blank=2, saw_blank=True)
    root = fork(split, leaf(1, 0), leaf(1, 0), leaf(0, 1))
    model = model_of(root, category("x", "(is blank)", "is blank"))
    assert model.to_dict() == {"x": {"(is blank)": "no", "is blank": "no", "((is blank))": "yes"}}


def test_a_very_deep_tree():
    model = chain(5000)
    lines = model.to_text().removesuffix(f"\n\n{TENTATIVE_MEANING}").splitlines()
    assert len(lines) == 10_001
    assert max(map(len, lines)) < 150
    assert lines[-1].startswith("[+5000] [10001] x > ")
    assert str(model.to_rules()[-2]).startswith("IF 4998.5 < x <= 4999.5 THEN y = yes")
    assert list(model.to_dict()["x"]) == ["<= 0.5", "> 0.5"]
    assert to_dict_text(model.schema, model.tree).endswith("'> 4999.5': 'no'" + "}" * 10_000)


@pytest.mark.parametrize("style", STYLES)
def test_hostile_text_keeps_to_its_line(style):
    model = random_model(1, style, hostile=True, n_splits=30)
    text = model.to_text().removesuffix(f"\n\n{TENTATIVE_MEANING}")
    assert len(text.splitlines()) == len(model.tree)
    assert len(str(model.to_rules()).splitlines()) == model.n_leaves
    assert to_dict_text(model.schema, model.tree) == repr(model.to_dict())


def test_a_class_that_is_a_number_does_not_read_as_a_cost():
    model = gaintree.learn({"x": list("aab"), "y": [0, 0, 1]}, costs={1: 4, 0: {1: 2}})
    assert "missing class 1 costs 4 and answering class 1 for class 0 costs 2." in model.to_text()


def test_a_large_variance_has_separators():
    scores = [4_167_617_320.0, 478_384.2, 1234.5678, -0.0, 1.5e-7]
    written = ["4,167,620,000", "478,384", "1234.57", "0", "1.5e-07"]
    assert [Means("y", Kind.NUMBER).format_score(score) for score in scores] == written
