"""What is said of why a split was made, against a count of the rows that it speaks of."""

import re

import plain_splits
import pytest
from plain_splits import random_table, rows_at_nodes

import gaintree
from gaintree.render.view.tree_view import view_of
from gaintree.tree.evidence import Reason
from gaintree.tree.formatting import format_share

RIVAL = re.compile(r"“(\w+) is (.*?)” \(([\d,]+) rows?, (\S+) against (\S+)\)")
AMOUNT = re.compile(r"tells (?:(\d+)%|([\d.]+) times|(about|just)) as much")


@pytest.fixture(scope="module")
def splits():
    """Each split of many default trees: its model, node, reason, and the table's rows at it."""
    found = []
    for seed in range(40):
        columns, target = random_table(seed, 200 + 20 * seed, 2)
        model = gaintree.learn(columns | {"y": target}, positive=1, max_leaves=10)
        nodes = view_of(model.schema, model.tree).nodes
        for node, rows in enumerate(rows_at_nodes(model, columns)):
            if split := nodes[node].split:
                table = plain_splits.taken(columns | {"y": target}, rows)
                found.append((model, node, split.why.text, table))
    return found


def holds(words, cell):
    """Whether a cell meets a condition such as `over 3, or blank`."""
    if words == "not blank":
        return cell is not None
    if cell is None:
        return "blank" in words
    if bound := re.search(r"(over|at most) (-?[\d.]+)", words):
        return (cell > float(bound[2])) == (bound[1] == "over")
    if number := re.match(r"-?[\d.]+", words):
        return cell == float(number[0])
    return cell in re.split(r",? or |, ", words)


def labelled(table, name):
    return [(cell, label, 1) for cell, label in zip(table[name], table["y"], strict=True)]


def test_a_rival_has_the_rows_the_rates_and_the_gain_that_are_said(splits):
    n_rivals = 0
    for model, node, text, table in splits:
        if not (rival := RIVAL.search(text)):
            continue
        name, words, size, *rates = rival.groups()
        rows = labelled(table, name)
        sides = [[row for row in rows if holds(words, row[0]) == side] for side in (True, False)]
        assert int(size.replace(",", "")) == len(sides[0]), text
        assert rates == [format_share(sum(row[1] for row in x) / len(x)) for x in sides], text
        if (amount := AMOUNT.search(text)) and "first cut" not in text:
            ratio = plain_splits.gain(plain_splits.gini, sides) / model.tree.gains[node]
            share, times, _ = amount.groups()
            said = int(share) / 100 if share else float(times or 1)
            assert ratio == pytest.approx(said, abs=0.0051 if share else 0.051), text
        n_rivals += 1
    assert n_rivals > 0.8 * len(splits) > 150


def test_no_other_column_tells_more_only_where_none_does(splits):
    n_claims = 0
    for model, node, text, table in splits:
        if "No other column tells more" not in text or len(model.tree.children(node)) > 2:
            continue
        own = model.schema.columns[model.tree.splits.column[node]].name
        for name in {"few", "pair", "word"} - {own}:
            tried = plain_splits.two_way_splits(labelled(table, name), ordered=name == "few")
            best = plain_splits.best_gain(plain_splits.gini, tried, min_leaf=3)
            assert best <= model.tree.gains[node] + 1e-9, text
        n_claims += 1
    assert n_claims > 50


def test_a_split_is_said_to_do_better_only_where_that_was_measured(splits):
    passed_over = [each for each in splits if "By itself" in each[2]]
    assert len(passed_over) > 10
    for model, node, text, _ in passed_over:
        competitors = model.tree.competitors
        assert competitors.score[node, 1] > competitors.score[node, 0]
        assert ("in a trial" in text) == (competitors.lead[node] > 0)


def test_a_rivals_rows_are_not_told_of_a_tree_that_was_counted_anew(splits):
    model = next(model for model, node, text, _ in splits if "By itself" in text)
    columns, target = random_table(99, 500, 2)
    refitted = model.refit(columns | {"y": target})
    for node, view in enumerate(view_of(refitted.schema, refitted.tree).nodes):
        if view.split and model.tree.reasons[node] == Reason.SCORED:
            assert "On the rows that it was first chosen on" in view.split.why.text
        elif view.split:
            assert "tells" not in view.split.why.text
