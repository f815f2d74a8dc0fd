"""A threshold lies in its gap, and is as short as it can be."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaintree.tree.thresholds import midpoints, round_dates, round_times
from gaintree.tree.thresholds_kernel import shortest_decimals


def placed(place, low, high):
    return place(np.array([low], float), np.array([high], float))[0]


@pytest.mark.parametrize("place", [midpoints, shortest_decimals, round_dates, round_times])
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True), st.booleans())
def test_it_separates_its_neighbours(place, pair, adjacent):
    low, high = sorted(pair)
    high = np.nextafter(low, high) if adjacent else high
    assert low <= placed(place, low, high) < high


@pytest.mark.parametrize(
    ("place", "low", "high", "expected"),
    [
        (midpoints, 0.245, 0.343, 0.294),
        (midpoints, 0.3, 0.1 + 0.2, 0.3),
        (shortest_decimals, 9999.97, 10000.02, 10000),
        (shortest_decimals, 10000, 10000.01, 10000),
        (shortest_decimals, 9999.6, 10000, 9999.8),
        (shortest_decimals, -3, 70, 0),
        (shortest_decimals, 1.21e-30, 1.39e-30, 1.3e-30),
        (shortest_decimals, 0.1, 0.2, 0.15),
        (shortest_decimals, 0.7, 0.8, 0.7),
        (shortest_decimals, 30, 31, 30),
        (round_times, 86_000, 90_000, 86_400),
        (round_dates, 86_000, 90_000, np.nextafter(86_400.0, 0)),
        (round_dates, 0, 86_400, np.nextafter(86_400.0, 0)),
        (round_dates, 3_000, 5_000, 3_600),
    ],
)
def test_right_values(place, low, high, expected):
    assert placed(place, low, high) == expected


@pytest.mark.parametrize("place", [midpoints, shortest_decimals])
@pytest.mark.parametrize("unit", [1, 10, 100, 1000])
def test_neighbours_keep_their_sides_to_and_from_float32(place, unit):
    values = np.arange(-300, 300) / unit
    narrow = values.astype(np.float32).astype(float)
    for learned, later in [(values, narrow), (narrow, values)]:
        cuts = place(learned[:-1], learned[1:])
        assert (later[:-1] <= cuts).all() and (cuts < later[1:]).all()


def test_a_value_that_the_node_did_not_see_keeps_its_side_in_float32():
    values = np.arange(-300, 300) / 10
    cuts = shortest_decimals(values[:-2], values[2:])
    unseen = values[1:-1]
    np.testing.assert_array_equal(unseen.astype(np.float32) <= cuts, unseen <= cuts)
