"""A node shows its counted figure in every view, and the model's answer only where that is far."""

import re

import numpy as np
import pandas as pd
import pytest
from event_tables import customers, policies

import gaintree
from gaintree.render.view.cards import Cards
from gaintree.render.view.descriptions import Describer
from gaintree.render.wording import wording_of


def amounts(seed):
    table = policies(600, seed)
    noise = np.random.default_rng(seed).lognormal(0, 1, len(table))
    table["cost"] = 1000 * noise * (1 + 9 * (table["age"] < 21) + 2 * (table["region"] == "north"))
    return gaintree.learn(table[["age", "region", "cost"]])


def rates(seed):
    return gaintree.learn(
        policies(800, seed), "claims", exposure="years", prune=False, max_leaves=8
    )


def times(seed):
    return gaintree.learn(customers(300, seed), "left", duration="months", horizon=45 - 5 * seed)


@pytest.fixture(params=[amounts, rates, times], scope="module")
def models(request):
    return [request.param(seed) for seed in range(8)]


def texts(card):
    return [*card.title, *(line.text for line in card.lines)]


def test_every_view_of_a_node_leads_with_its_counted_figure(models):
    for model in models:
        tree, words = model.tree, wording_of(model.tree)
        cards, lines = Cards(model.schema, tree), str(model).splitlines()
        describer = Describer(cards)
        for node in np.flatnonzero(~np.isnan(words.values)).tolist():
            counted, headline = words.value(words.values[node]), words.headline(node, cards.shorten)
            assert counted in headline
            assert cards.leaf(node).title == cards.folded(node).title == [headline]
            assert tree.is_leaf[node] or headline in texts(cards.split(node))
            assert counted in describer.description(node).figures[0]
            assert re.search(rf"(-> |  \()(mean )?{counted}", lines[tree.numbers[node] - 1])


def test_a_leaf_names_an_answer_that_is_over_a_twentieth_away(models):
    n_apart = 0
    for model in models:
        cards, lines = Cards(model.schema, model.tree), str(model).splitlines()
        rules = {rule.node: rule.text for rule in model.to_rules()}
        for each in model.segments():
            node = int(np.flatnonzero(model.tree.numbers == each.node)[0])
            counted = each.mean or each.rate
            is_apart = counted is None or abs(each.estimate - counted) > 0.05 * counted
            answer = f"predicts {cards.words.value(each.estimate)}"
            assert (answer in lines[each.node - 1]) == is_apart
            assert (answer in rules[each.node]) == is_apart
            assert (answer in texts(cards.leaf(node))) == is_apart
            assert cards.words.is_apart(node) == is_apart
            n_apart += is_apart
    assert n_apart


def test_an_answer_is_said_to_lean_only_where_it_does(models):
    n_leaning = 0
    for model in models:
        tree, words = model.tree, wording_of(model.tree)
        for node in range(1, len(tree)):
            if "leans toward the group above" in words.estimate_note(node):
                own, above = words.values[node], words.values[tree.parent[node]]
                assert (tree.answers[node] > own) == (above > own)
                n_leaning += 1
    assert n_leaning


def test_a_tree_whose_leaves_all_answer_alike_gives_just_the_rates(printed, tmp_path):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 80, 2000)
    is_worse = rng.random(2000) < np.where(age > 60, 0.42, 0.2)
    table = pd.DataFrame({"age": age, "state": np.where(is_worse, "Worse", "Not worse")})
    model = gaintree.learn(table)
    assert set(model.predict(table)) == {"Not worse"}
    assert not model.notices
    assert "predicts" not in model.to_svg()
    assert len(re.findall(r"-> [\d.]+% Worse", str(model))) == model.n_leaves > 1
    assert len(re.findall(r"THEN [\d.]+% Worse", str(model.to_rules()))) == model.n_leaves
    table.to_csv(tmp_path / "table.csv", index=False)
    summary = printed("fit", str(tmp_path / "table.csv")).splitlines()[-1]
    assert "AUC" in summary
    assert "accuracy" not in summary
    assert "predicts Worse" in model.with_decision(cutoff=0.3).to_svg()
