"""Each row's survival curve, at the times that the user asks for."""

from typing import Any

import numpy as np

from gaintree.errors import GaintreeError, Notice, warn_of
from gaintree.support.arrays import Floats
from gaintree.table.horizon import time_given
from gaintree.table.roles import is_name
from gaintree.targets import Times
from gaintree.tree.formatting import format_amount
from gaintree.tree.tree import Tree


def survival_by_number(tree: Tree, times: Any) -> Floats:
    """A row for each node, at the place of its number, with its chance of no event by each time."""
    target = tree.target
    if not isinstance(target, Times) or target.span is None:
        raise GaintreeError("This tree has no survival curves. Learn one with `duration`.")
    listed = [times] if is_name(times) else list(times)
    values = np.array([time_given(target.span, each, "A time") for each in listed])
    if (values > (longest := target.grid.ends[-1])).any():
        text = (
            f"No training row was watched for longer than {format_amount(target.span, longest)}, "
            "so each later time gets the chance at that one."
        )
        warn_of([Notice(text, warns=True)])
    curves = np.empty((len(tree) + 1, len(values)))
    curves[tree.numbers] = target.survival(tree, values)
    return curves
