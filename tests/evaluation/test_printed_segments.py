"""The table that `segments` prints: what it leads with, and that it fits a page."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from event_tables import customers, policies
from noisy_tables import loans, noisy_table
from rich.cells import cell_len

import gaintree
from gaintree.render.text.csv_lines import segments_csv
from gaintree.render.text.wrapping import table_of_rules, wrapped_rule
from gaintree.tree.formatting import format_share

PIECES = ["a", "Wm", "名前", " and ", "x y", "_" * 30, "é", ", "]


def heading_of(segments):
    return next(line for line in str(segments).splitlines() if line.startswith("rule")).split()


def squeezed(text):
    return re.sub(r"\s", "", text)


def test_it_leads_with_the_rule_the_rows_the_figure_and_its_interval():
    found = gaintree.learn(loans(), algorithm="cart", max_leaves=2).segments(loans(seed=1))
    assert heading_of(found)[:5] == ["rule", "rows", "rate", "95%", "interval"]
    for each in found:
        (line,) = (line for line in str(found).splitlines() if line.startswith(each.rule))
        rate, low, high, new = map(format_share, (each.rate, each.low, each.high, each.new_rate))
        cells = line.removeprefix(each.rule).split()
        assert cells[:5] == [str(each.rows), rate, low, "to", high]
        assert cells[-3:] == [str(each.new_rows), new, str(each.node)]
    saved = next(csv.DictReader(io.StringIO(segments_csv(found))))
    assert {"lift", "share", "estimate", "new_share", "new_cumulative_rate"} <= set(saved)


def test_the_answers_are_printed_only_where_they_add_to_the_figures():
    rare = loans(3000).assign(y=lambda rows: (rows.y == "bad") & (rows.index % 3 == 0))
    assert "predicts" not in heading_of(gaintree.learn(rare, max_leaves=3).segments())
    assert "predicts" in heading_of(gaintree.learn(rare, max_leaves=3, cutoff=0.1).segments())
    seen = set()
    for seed in range(20):
        model = gaintree.learn(policies(400, seed), "claims", exposure="years", max_leaves=4)
        found = model.segments()
        is_apart = any(abs(each.estimate - each.rate) > 0.05 * each.rate for each in found)
        assert ("estimate" in heading_of(found)) == is_apart
        seen.add(is_apart)
    assert seen == {False, True}


def test_it_says_that_nothing_moved_only_if_nothing_did():
    model, seen = gaintree.learn(loans(), algorithm="cart", max_leaves=4), set()
    for seed in range(20):
        found = model.segments(loans(seed=seed + 1).eval(f"size = size + {seed / 30}"))
        has_moved = any(each.moved for each in found)
        assert ("None of these segments has moved" in str(found)) != has_moved
        assert ("moved" in heading_of(found)) == has_moved
        seen.add(has_moved)
    assert seen == {False, True}


def awkward_table(rng, kind, seed):
    """A table with long and wide names and values, and its options."""

    def text(most):
        return "".join(rng.choice(PIECES, rng.integers(1, most))).strip()

    frame, options = {
        "classes": (noisy_table(300, seed=seed), {"target": "y"}),
        "two classes": (loans(300, seed), {"target": "y", "costs": {"bad": 4}}),
        "amounts": (noisy_table(300, True, seed).eval("y = y * -1e14"), {"target": "y"}),
        "durations": (noisy_table(300, True, seed), {"target": "y"}),
        "rates": (policies(600, seed), {"target": "claims", "exposure": "years"}),
        "times": (customers(600, seed), {"target": "left", "duration": "months"}),
    }[kind]
    if kind == "durations":
        frame["y"] = pd.to_timedelta(frame["y"] * 1e7 + 1e9, "s")
    if kind == "classes":
        frame["y"] = frame["y"].map({label: label + text(12) for label in "abc"})
    name = "colour" if "colour" in frame else "region"
    spellings = {value: f"{value} {text(8)}" for value in sorted(set(frame[name]))}
    frame[name] = frame[name].map(spellings)
    frame = frame.rename(columns={name: name + text(8)})
    return frame.assign(w=rng.uniform(1, 9, len(frame))), options


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
@pytest.mark.parametrize(
    "kind", ["classes", "two classes", "amounts", "durations", "rates", "times"]
)
def test_it_fits_100_columns_with_any_rule_weights_or_new_rows(kind):
    rng = np.random.default_rng(0)
    for seed in range(8):
        frame, options = awkward_table(rng, kind, seed)
        weights = {"weights": "w"} if seed % 2 else {}
        model = gaintree.learn(frame, algorithm="cart", max_leaves=9, **options, **weights)
        for found in (model.segments(), model.segments(frame.sort_values(options["target"])[90:])):
            assert max(map(cell_len, str(found).splitlines())) <= 100
            assert heading_of(found)[:2] == ["rule", "rows"]


def test_wrapping_loses_nothing_and_keeps_the_columns_in_line():
    rng = np.random.default_rng(0)
    for _ in range(300):
        rule = "".join(rng.choice(PIECES, rng.integers(1, 60))).strip() or "a"
        width = int(rng.integers(24, 60))
        lines = wrapped_rule(rule, width, width)
        assert max(map(cell_len, lines)) <= width
        assert squeezed("".join(lines)) == squeezed(rule)
        words = {word for line in lines for word in line.split()}
        assert all(word in words for word in rule.split() if cell_len(word) <= width - 2)

        heading, first, *rest = table_of_rules([["rule", rule], ["figure", "1" * width]], 24)
        assert cell_len(heading) == cell_len(first) <= 100
        assert squeezed(first.removesuffix("1" * width) + "".join(rest)) == squeezed(rule)


def test_a_rule_is_broken_between_its_conditions():
    rule = "income <= 30,000 and grade in {A, B} and age > 40"
    assert wrapped_rule(rule, 30, 30) == [
        "income <= 30,000",
        "  and grade in {A, B}",
        "  and age > 40",
    ]
