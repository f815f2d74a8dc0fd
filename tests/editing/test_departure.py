"""A student's dict is told where it first departs from the algorithm."""

import math
import random
from collections import Counter

import pytest
from shared_data import ROOT

import gaintree

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
WEATHER = ROOT / "examples/weather.nominal.csv"
SUNNY = {"humidity": {"high": "no", "normal": "yes"}}
RAINY = {"windy": {False: "yes", True: "no"}}


def entropy(rows):
    counts = Counter(row["y"] for row in rows).values()
    return -sum(n / len(rows) * math.log2(n / len(rows)) for n in counts)


def parts(rows, column):
    values = sorted({row[column] for row in rows})
    return {value: [row for row in rows if row[column] == value] for value in values}


def gains(rows):
    """The gain of each column that varies."""
    split = {column: parts(rows, column).values() for column in "abcd"}
    return {
        column: entropy(rows) - sum(len(each) / len(rows) * entropy(each) for each in branches)
        for column, branches in split.items()
        if len(branches) > 1
    }


def homework(rows, rng, verdicts):
    """A tree with a few slips. Each node adds None to `verdicts`, or its gain and the best gain."""
    scores, counts = gains(rows), Counter(row["y"] for row in rows)
    best = max(scores.values()) if scores and len(counts) > 1 else None
    is_leaf = not scores or (best is None) != (rng.random() < 0.05)
    if is_leaf:
        most = [label for label, n in counts.items() if n == max(counts.values())]
        label = rng.choice(most if rng.random() < 0.95 else ["no", "yes"])
        stops_early = best is not None and best > 1e-9
        verdicts.append((None, best) if stops_early else None if label in most else (None, None))
        return label
    ties = [column for column in scores if best is not None and scores[column] > best - 1e-9]
    column = rng.choice(ties if ties and rng.random() < 0.9 else list(scores))
    verdicts.append(None if column in ties else (scores[column], best))
    branches = parts(rows, column).items()
    return {column: {value: homework(each, rng, verdicts) for value, each in branches}}


def test_the_node_and_the_gains_are_those_of_plain_arithmetic():
    seen = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        rows = [
            {column: rng.choice("pqr") for column in "abcd"} | {"y": ["no", "yes"][at % 2]}
            for at in range(rng.randint(6, 20))
        ]
        given = homework(rows, rng, verdicts := [])
        departure = gaintree.edit(rows, "y", model=given).departure
        first = next((at for at, each in enumerate(verdicts) if each), None)
        if first is None:
            assert not departure
            assert "does not depart from id3" in str(departure)
            seen["none"] += 1
            continue
        assert departure.node == first + 1, seed
        assert (departure.gain, departure.best_gain) == pytest.approx(verdicts[first], abs=1e-9)
        for gain in filter(None, verdicts[first]):
            assert gain < 1e-9 or f"gain of {gain:.6f}" in str(departure)
        seen[tuple(each is None for each in verdicts[first])] += 1
    assert len(seen) == 5


def weather(rainy=RAINY, sunny=SUNNY, overcast="yes"):
    return {"outlook": {"overcast": overcast, "rainy": rainy, "sunny": sunny}}


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (
            weather(sunny={"windy": {False: "no", True: "no"}}),
            "at node 6 (outlook = sunny). It splits on windy, with a gain of 0.019973, and id3 "
            "splits on humidity, with a gain of 0.970951.",
        ),
        (
            weather(rainy="yes"),
            "at node 3 (outlook = rainy). It stops there, and id3 goes on: its best split is on "
            "windy, with a gain of 0.970951.",
        ),
        (
            weather(overcast=RAINY),
            "at node 2 (outlook = overcast). It splits on windy, with a gain of 0.000000, and id3 "
            "stops, as its rows all have the same answer.",
        ),
        (
            weather(overcast="no", rainy="yes"),
            "at node 2 (outlook = overcast). It answers 'no', and id3 'yes': of its 4 rows, 'yes' "
            "has 4 and 'no' has 0.",
        ),
    ],
)
def test_it_says_why(given, text):
    editor = gaintree.edit(WEATHER, model=given)
    assert str(editor.prune(1).departure) == f"The dict first departs from id3 {text}"


def test_any_threshold_in_the_gap_will_do():
    rows = {"x": [1.5, 2.5, 6.5, 7.5, 8.5], "y": list("aabbb")}
    assert not gaintree.edit(rows, model={"x": {"<= 3": "a", "> 3": "b"}}).departure
    departure = gaintree.edit(rows, model={"x": {"<= 7": "a", "> 7": "b"}}).departure
    assert "on x (<= 7 | > 7)" in str(departure)
    assert "on x (<= 4.5 | > 4.5)" in str(departure)


def test_a_tree_before_or_after_pruning_is_no_departure():
    rng = random.Random(3)
    rows = [{column: rng.choice("pqr") for column in "abcd"} for _ in range(150)]
    target = [(row["a"] == "p") != (rng.random() < 0.25) for row in rows]
    whole, pruned = (gaintree.learn(rows, target, algorithm="c4.5", prune=x) for x in (False, True))
    assert whole.n_leaves > pruned.n_leaves > 1

    def departure(given, **options):
        return gaintree.edit(rows, target, model=given, algorithm="c4.5", **options).departure

    assert not departure(whole.to_dict())
    assert not departure(pruned.to_dict())
    assert departure(pruned.to_dict(), prune=False)
    assert "gain ratio" in str(departure(False))


def test_a_split_that_the_algorithm_does_not_try_is_named_as_one():
    departure = gaintree.edit(WEATHER, model=weather(), algorithm="cart").departure
    assert departure.gain > departure.best_gain
    assert "not among those that cart tries" in str(departure)


def test_compact_is_not_checked_node_by_node():
    departure = gaintree.edit(WEATHER, model=weather(), algorithm="compact").departure
    assert not departure
    assert "not checked" in str(departure)


def test_a_first_split_that_was_asked_for_is_the_algorithms():
    forced = gaintree.learn(WEATHER, split_first=["windy"]).to_dict()
    assert not gaintree.edit(WEATHER, model=forced, split_first=["windy"]).departure
    departure = gaintree.edit(WEATHER, model=weather(), split_first=["windy"]).departure
    assert departure.node == 1
    assert "id3 splits on windy" in str(departure)
