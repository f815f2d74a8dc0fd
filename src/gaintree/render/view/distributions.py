"""The histogram of an amount at a node."""

import numpy as np

from gaintree.render.view.records import DistributionView
from gaintree.render.wording import Wording
from gaintree.tree.distributions import LEAST_DRAWN_POINTS, PERCENTILES
from gaintree.tree.ranges import range_ends

MOST_BARS = 20
POINTS_A_BAR = 3  # on average, at least. With fewer, chance makes the shape
MOST_TICKS = 6
SHARE_PLACES = 3


def distribution_view(words: Wording, node: int) -> DistributionView | None:
    """A node's histogram, if the tree keeps enough points of it. It shows no least or greatest."""
    tree, target = words.tree, words.target
    distributions = tree.counts.distributions
    if not distributions or len(points := distributions.points_of(node)) < LEAST_DRAWN_POINTS:
        return None
    if target.profile and target.profile.whole:  # under `min_leaf`, points are means of rows
        points = points.round()
    ends, single_values = range_ends(target, points, min(len(points) // POINTS_A_BAR, MOST_BARS))
    shares = np.bincount(np.searchsorted(ends[1:-1], points), minlength=len(ends) - 1) / len(points)
    if len(shares) < 2:
        return None

    # A single value is named under the middle of its bar, and a cut between two bars.
    if single_values:
        values, places = ends[1:], (np.arange(len(shares)) + 0.5) / len(shares)
        named = slice(None)
    else:
        values, places = ends, np.linspace(0, 1, len(ends))
        named = slice(1, -1)
    ticks = list(zip(places[named].tolist(), values[named].tolist(), strict=True))
    gap = float(np.diff(values[named]).min(initial=abs(ticks[0][1])))
    percentiles = dict(zip(PERCENTILES, distributions.percentiles[node].tolist(), strict=True))
    marks = {"median": percentiles["median"], "mean": words.values[node]}
    return DistributionView(
        shares=shares.round(SHARE_PLACES).tolist(),
        ticks=[
            (round(place, SHARE_PLACES), target.figure_text(value, gap))
            for place, value in ticks[:: -(-len(ticks) // MOST_TICKS)]
        ],
        marks=[
            (round(float(np.interp(value, values, places)), SHARE_PLACES), name)
            for name, value in marks.items()
            if not np.isnan(value)
        ],
        caption=_caption(words, single_values),
    )


def _caption(words: Wording, single_values: bool) -> str:
    whole = "weight" if words.tree.counts.has_row_weights else "rows"
    if single_values:
        return f"Each bar is the share of the {whole} at one value of {words.name}."
    return (
        f"Each bar is the share of the {whole} in a range of {words.name}. "
        "The first and the last hold all that lies beyond them."
    )
