"""The entropy and the gain on the cards of a textbook's tree."""

import re

import pytest
from plain_splits import random_table
from shared_data import EXAMPLES

import gaintree
from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.render.view.tree_view import view_of
from gaintree.tree.evidence import Reason

WEATHER = EXAMPLES / "weather.nominal.csv"


def figures(card):
    found = (re.fullmatch(r"(?:entropy|Gini|gain) (\S+)", line.text) for line in card.lines)
    return [float(each[1]) for each in found if each]


@pytest.mark.parametrize("format", ["svg", "dot", "mermaid", "html"])
def test_every_picture_has_the_textbooks_figures(format):
    picture = getattr(gaintree.learn(WEATHER), f"to_{format}")()
    for line in ("entropy 0.940", "gain 0.247", "entropy 0.971", "gain 0.971", "entropy 0.000"):
        assert line in picture


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
def test_a_card_has_the_figures_of_the_worksheet(algorithm):
    n_gains = 0
    for seed in range(60):
        columns, target = random_table(seed, 24, 2 + seed % 2)
        options = TableOptions(), TreeOptions(algorithm), FileOptions()
        model, steps, _ = fit(columns | {"y": target}, *options, steps=True)
        view = view_of(model.schema, model.tree)
        for node, sheet in steps.nodes.items():
            if not model.tree.counts.rows.total[node]:
                continue
            description = view.descriptions[view.nodes[node].description]
            assert figures(description.answer.card) == pytest.approx([sheet.impurity], abs=5.1e-4)
            if sheet.made:
                impurity, *gain = figures(description.split)
                assert impurity == pytest.approx(sheet.impurity, abs=5.1e-4)
                assert gain or model.tree.reasons[node] == Reason.REFITTED
                assert gain in ([], [pytest.approx(sheet.made.gain, abs=5.1e-4)])
                n_gains += len(gain)
    assert n_gains > 30


def test_a_weighted_entropy_is_called_so():
    assert "weighted entropy 1.000" in gaintree.learn(WEATHER, class_weight="balanced").to_svg()


def test_a_larger_tree_has_neither():
    columns, target = random_table(0, 200, 3)
    picture = gaintree.learn(columns, target, algorithm="id3", max_depth=2).to_svg()
    assert not re.search("entropy|gain ", picture)
