"""The survival curve of every node, with its band. The page draws a few at a time."""

from collections.abc import Sequence

import numpy as np

from gaintree.predict.figures import banded_curves
from gaintree.render.pictures.charts import curves_chart
from gaintree.render.report.subtrees import Subtree
from gaintree.render.view.records import Curve, CurvesView
from gaintree.support.arrays import Floats

MOST_POINTS, LEAST_TIMES = 400_000, 20  # the curves of a very large tree have fewer times
SCALE = 1000
BAND_STEP = 10  # where a curve is level, its band is redrawn only as it moves by about so much
CAPTION = "A line is of the training rows, for as long as any was watched."
BANDS = "Its band is a 95% interval at each time."


def curves_of(subtrees: Sequence[Subtree]) -> CurvesView | None:
    """The curves for every size of a tree, if its target is a time."""
    whole = subtrees[-1].tree
    curves = whole.target.curves(max(MOST_POINTS // len(whole), LEAST_TIMES))
    if curves is None:
        return None
    points = banded_curves(whole, curves)
    listed = [_steps(each) for each in points]
    places: dict[tuple[int, float], int] = {}  # many sizes have the same joined leaf
    joined = []
    for subtree in subtrees:
        rows, origins = subtree.tree.counts.rows.total, subtree.origins
        leaves = np.flatnonzero(rows != whole.counts.rows.total[origins]).tolist()
        keys = {leaf: (origins.item(leaf), rows.item(leaf)) for leaf in leaves}
        if unmet := [leaf for leaf in leaves if keys[leaf] not in places]:
            own = banded_curves(subtree.tree, curves)
            for leaf in unmet:
                places[keys[leaf]] = len(listed)
                listed.append(_steps(own[leaf]))
        joined.append({key[0]: places[key] for key in keys.values()})
    has_bands = np.isfinite(points[0, 0]).all()
    return CurvesView(
        axes=str(curves_chart(curves, float(np.nanmin(points[..., 0]))).__html__()),
        caption=f"{CAPTION} {BANDS}" if has_bands else CAPTION,
        times=curves.times.tolist(),
        curves=listed,
        joined=joined,
    )


def _steps(points: Floats) -> Curve:
    """The steps of one curve, from its share and its interval at each time."""
    shares = points[:, 0]
    had_rows_left = np.append(1, shares[:-1]) > 0
    known = points[np.isfinite(shares) & had_rows_left]
    # An old model with weights has no intervals, and so its bands have no width.
    scaled = (SCALE * np.where(np.isnan(known), known[:, :1], known)).round().astype(np.int64)
    coarse = scaled // [1, BAND_STEP, BAND_STEP]
    is_kept = np.abs(np.diff(coarse, axis=0, prepend=-1)).sum(axis=1) > 0
    is_kept[-1:] = True
    return list(zip(np.flatnonzero(is_kept).tolist(), *scaled[is_kept].T.tolist(), strict=True))
