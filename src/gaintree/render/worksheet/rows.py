"""Names the rows at a node."""

from itertools import pairwise

import numpy as np

from gaintree.tree.formatting import format_member
from gaintree.tree.worksheet import SMALL_TABLE, RowList

RUNS_LISTED = SMALL_TABLE  # so that a small table's rows are all named
LONGEST_NUMBER = 18  # digits


def row_list_text(rows: RowList) -> str:
    """Rows by the table's identifier, as `D1, D2, D8`, or by their places from 1, as `1-4, 7`."""
    if rows.names is not None and not all(map(_is_plain_number, rows.names)):
        parts = [format_member(name) for name in rows.names[:RUNS_LISTED]]
        n_listed = len(parts)
    else:
        numbers = np.sort(rows.positions + 1 if rows.names is None else list(map(int, rows.names)))
        breaks = (np.flatnonzero(np.diff(numbers) != 1) + 1)[:RUNS_LISTED].tolist()
        edges = [0, *breaks, len(numbers)][: RUNS_LISTED + 1]
        runs = [numbers[start:stop] for start, stop in pairwise(edges)]
        parts = [
            f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs
        ]
        n_listed = edges[-1]
    rest = len(rows.positions) - n_listed
    return ", ".join(parts) + (f" and {rest:,} more" if rest else "")


def _is_plain_number(name: str) -> bool:
    return name.isdecimal() and len(name) <= LONGEST_NUMBER and str(int(name)) == name
