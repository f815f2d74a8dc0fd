"""`to_rules(only=)` selects what the model does, in the fewest words, with true figures."""

import math
import random
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hand_trees import X, category, chain, fork, leaf, model_of
from random_trees import STYLES, random_model, random_rows
from rule_readers import meets, reads_true
from shared_data import needs_shared, public_table

import gaintree
from gaintree.render.rules.records import RuleTest
from gaintree.tree.column import Column, Kind
from gaintree.tree.formatting import format_rows, format_share
from gaintree.tree.split import BLEND, STOP, Split

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")  # the rows are odd ones
Z = Column("z", Kind.NUMBER)


def random_case(seed, style):
    most_splits = 6 if style in ("c4.5", "any") else 30  # each blend multiplies the rules
    model = random_model(seed, style, n_splits=1 + seed * 7 % most_splits, varied=seed % 3 > 0)
    return model, random_rows(seed, model.schema, 200)


def selected(rules, rows):
    return [any(meets(rule.tests, row) for rule in rules) for row in rows]


def answered(model, rows, label):
    return [answer == label for answer in model.predict(rows)]


@pytest.mark.parametrize("style", STYLES)
def test_the_rules_select_exactly_the_rows_with_that_answer(style):
    for seed in range(40):
        model, rows = random_case(seed, style)
        for label in model.classes:
            assert selected(model.to_rules(only=label), rows) == answered(model, rows, label)


@pytest.mark.parametrize("style", STYLES)
def test_the_words_of_a_rule_say_what_its_tests_do(style):
    for seed in range(20):
        model, rows = random_case(seed, style)
        columns = {column.name: column for column in model.schema.columns}
        for rule in model.to_rules(only=model.classes[0])[:8]:
            names = dict.fromkeys(test.column for test in rule.tests)
            for text, name in zip(rule.conditions, names, strict=True):
                assert text in rule.text
                tests = [test for test in rule.tests if test.column == name]
                for row in rows[:30]:
                    assert reads_true(text, columns[name], row[name]) == meets(tests, row), text


@pytest.mark.parametrize("style", STYLES)
def test_the_tests_of_a_leaf_select_its_rows(style):
    for seed in range(10):
        model = random_model(seed, style, seed == 1 and style != "c4.5", varied=True)
        rows = random_rows(seed, model.schema, 100)
        nodes = list(model.apply(rows))
        for rule in model.to_rules():
            assert selected([rule], rows) == [node == rule.node for node in nodes]


def small_tree(rng, blanks, n_splits):
    """A tree on columns with so few cells that every row can be tried."""
    if not n_splits:
        return leaf(rng.randint(0, 5), rng.randint(1, 5))
    column, blank = rng.randrange(3), rng.choice(blanks)
    if column < 2:
        split = Split(column, 2, (rng.choice((0.5, 1.5, 2.5)),), blank=blank)
    else:
        first, *others = rng.sample(range(3), 3)
        groups = (first,), tuple(sorted(others))
        split = Split(2, 2, groups=groups, blank=blank, unseen=rng.choice((0, 1, STOP)))
    left = rng.randrange(n_splits)
    return fork(split, *(small_tree(rng, blanks, n) for n in (left, n_splits - 1 - left)))


@pytest.mark.parametrize("blanks", [(0, 1), (0, 1, STOP), (0, BLEND)])
def test_no_rule_condition_or_bound_can_be_dropped(blanks):
    numbers = (0, 1, 2, 3, None)
    cells = product(numbers, numbers, (*"abc", "unseen", None))
    rows = [dict(zip("xzc", row, strict=True)) for row in cells]
    for seed in range(60):
        root = small_tree(random.Random(seed), blanks, 2 + seed % 12)
        model = model_of(root, X, Z, category("c", *"abc"))
        rules, wanted = list(model.to_rules(only="yes")), answered(model, rows, "yes")
        unwanted = [row for row, is_wanted in zip(rows, wanted, strict=True) if not is_wanted]
        assert selected(rules, rows) == wanted
        for rule in rules:
            assert selected([other for other in rules if other is not rule], rows) != wanted
            for test in rule.tests:
                without_test = [other for other in rule.tests if other != test]
                assert any(meets(without_test, row) for row in unwanted), (seed, rule, test)


def is_rounded(text, share):
    return text in {format_share(share * factor) for factor in (1 - 1e-12, 1, 1 + 1e-12)}


def assert_true_figures(model, label, rows, labels, weights):
    """Counts each row under the first rule that it meets. Gives how many rules had figures."""
    rules = model.to_rules(only=label)
    hits, positives = labels == label, labels == model.positive
    left = np.ones(len(rows), bool)
    for rule in rules:
        own = left & selected([rule], rows)
        left &= ~own
        if rule.support is None:
            assert (rule.share, rule.confidence, rule.rate) == (None, None, None)
            least = re.search(r"\((?:at least ([\d,]+) rows?|rows not counted)\)$", rule.text)
            assert int((least[1] or "0").replace(",", "")) <= own.sum()
            assert "no exact figures" in rules.summary
            continue
        assert rule.support == pytest.approx(own.sum())
        assert rule.share == pytest.approx(weights[own].sum() / weights.sum())
        if not own.any():
            assert rule.confidence is None
            assert rule.text.endswith("(no training rows)")
            continue
        assert rule.confidence == pytest.approx(np.average(hits[own], weights=weights[own]))
        if model.positive is not None:
            assert rule.rate == pytest.approx(np.average(positives[own], weights=weights[own]))
        assert f"({format_rows(own.sum())}, {format_share(rule.share)} of " in rule.text
        assert f"; {format_share(rule.confidence)} " in rule.text
    together = r"selects? ([\d,]+) training rows? \((\S+) .*\), which hold (\S+) of"
    if said := re.search(together, rules.summary):
        found = weights[~left & hits].sum()
        assert said[1] == f"{(~left).sum():,}"
        assert is_rounded(said[2], found / weights[~left].sum())
        assert is_rounded(said[3], found / weights[hits].sum())
    return [rule.support is not None for rule in rules]


@pytest.mark.parametrize("style", STYLES)
def test_each_figure_is_that_of_the_rows_that_meet_the_rule_first(style):
    is_counted = []
    for seed in range(15):
        model, rows = random_case(seed, style)
        rng = np.random.default_rng(seed)
        labels = np.array(model.predict(rows))
        labels[::3] = rng.choice(model.classes, len(labels[::3]))
        weights = rng.choice([1.0, 2.0, 8.0] if seed % 2 else [1.0], len(rows))
        table = {name: [row[name] for row in rows] for name in rows[0]}
        model = model.refit(table, labels, weights=weights if seed % 2 else None)
        for label in model.classes:
            is_counted += assert_true_figures(model, label, rows, labels, weights)
    assert sum(is_counted) > 20


@needs_shared
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("credit-a", {}),
        ("colic", {"costs": {"no": 4}}),
        ("credit-g", {"algorithm": "id3"}),
        ("vote", {"algorithm": "c4.5"}),
        ("vehicle", {"algorithm": "cart", "max_leaves": 100, "class_weight": "balanced"}),
    ],
)
def test_learned_trees(name, options):
    table = public_table(name)
    model = gaintree.learn(table, "target", **options)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    label, labels = model.classes[0], table["target"].to_numpy()
    assert selected(model.to_rules(only=label), rows) == answered(model, table, label)
    assert any(assert_true_figures(model, label, rows, labels, np.ones(len(rows))))


@pytest.fixture
def either():
    """The answer is yes if x is over 1 or z is over 2."""
    low = fork(Split(1, 2, (2.0,), blank=0), leaf(50, 10), leaf(2, 8))
    high = fork(Split(1, 2, (7.0,), blank=0), leaf(4, 16), leaf(0, 10))
    return model_of(fork(Split(0, 2, (1.0,), blank=0), low, high), X, Z)


def test_text_and_records(either):
    rules = either.to_rules(only="yes")
    assert str(rules).splitlines() == [
        "IF x > 1 THEN y = yes  (30 rows, 30% of all; 86.7% yes; nodes 6 and 7)",
        "ELSE IF z > 2 THEN y = yes  (10 rows, 10% of all; 80% yes; node 4)",
        "",
        "No other row is answered yes.",
        "A row is counted under the first rule that it meets.",
        "The 2 rules select 40 training rows (85% yes), which hold 77.3% of those that are yes.",
    ]
    assert [rule.node for rule in rules] == [None, 4]
    assert pd.DataFrame(list(rules))["tests"][1] == (RuleTest("z", ">", (2.0,), False),)
    assert str(rules[:1]) == rules[0].text


def test_an_answer_that_is_never_or_always_given():
    model = model_of(fork(Split(0, 2, (1.0,)), leaf(90, 10), leaf(60, 40)), X)
    never = model.to_rules(only="yes")
    assert not never
    assert str(never).startswith("The tree never answers yes, whose probability is at most 40%.")
    (always,) = model.to_rules(only="no")
    assert (always.tests, always.support, always.confidence) == ((), 200, 0.75)
    assert always.text.startswith("ALWAYS y = no")


def test_a_bound_between_two_microseconds():
    wait = Column("x", Kind.DURATION)
    model = model_of(fork(Split(0, 2, (1.7e-6,), blank=0), leaf(1, 0), leaf(0, 1)), wait)
    rows = [{"x": pd.Timedelta(microseconds=n).to_pytimedelta()} for n in (1, 2)]
    assert (
        selected(model.to_rules(only="yes"), rows) == answered(model, rows, "yes") == [False, True]
    )


def test_a_very_deep_tree():
    rules = chain(1200, blank=0).to_rules(only="yes")
    assert [rule.support for rule in rules] == [1] * 600
    assert rules[0].conditions == ("0.5 < x <= 1.5",)


def test_what_is_refused(either):
    with pytest.raises(gaintree.GaintreeError, match="`only` names 'yse', which is not a class"):
        either.to_rules(only="yse")
    with pytest.raises(gaintree.GaintreeError, match="`only` names a class, so leave it out"):
        random_model(0, "cart", regression=True).to_rules(only=math.pi)
    nodes = [leaf(place % 2, 1 - place % 2) for place in range(64)]
    for column in range(63):  # each split has its own column, so any set of them may be blank
        nodes.append(fork(Split(column, 2, (0.0,), blank=BLEND), nodes.pop(0), nodes.pop(0)))
    blending = model_of(nodes[0], *(Column(f"x{place}", Kind.NUMBER) for place in range(63)))
    with pytest.raises(gaintree.GaintreeError, match=r"too many ways.*`max_leaves`"):
        blending.to_rules(only="yes")
