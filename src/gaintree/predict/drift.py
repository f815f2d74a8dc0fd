"""Notices when new rows are unlike the training rows in a column that the tree uses."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.errors import Notice
from gaintree.predict.matching import Matched
from gaintree.support.arrays import Array, Ints
from gaintree.tree.column import Column, Kind, Profile
from gaintree.tree.conditions import SeenInNewRows
from gaintree.tree.formatting import format_share, format_value
from gaintree.tree.intervals import kl_divergence
from gaintree.tree.schema import Schema

SAMPLE = 2_000  # rows of a batch that a prediction looks at, so that the check costs nothing
# A share is far above training's if it passes that by this factor and this margin,
FACTOR, MARGIN = 1.5, 0.03
LOG_ODDS = 12  # and chance would give as much less than once in e^12 batches.
UNRECORDED = Profile(blank_share=1.0, unseen_share=0.2)  # a file of format 1 has no profile


@dataclass(frozen=True)
class CellTally:
    """How many rows have an unusual cell, by column name. Tallies add up over batches."""

    rows: float = 0
    unseen: Counter[str] = field(default_factory=Counter)
    blank: Counter[str] = field(default_factory=Counter)
    outside: Counter[str] = field(default_factory=Counter)  # dates past training's range
    examples: dict[str, str] = field(default_factory=dict)  # an unseen value

    @property
    def met(self) -> SeenInNewRows:
        return SeenInNewRows(set(+self.blank), set(+self.unseen), any_rows=True)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.rows + other.rows,
            self.unseen + other.unseen,
            self.blank + other.blank,
            self.outside + other.outside,
            other.examples | self.examples,
        )


def sample_of(n_rows: int) -> Ints | slice:
    """The rows of a batch to look at. Steps of the golden ratio match no period in the rows."""
    if n_rows <= SAMPLE:
        return slice(None)
    return (np.arange(SAMPLE) * (math.sqrt(5) - 1) / 2 % 1 * n_rows).astype(np.intp)


def tally_cells(
    columns: Sequence[Column], matched: Sequence[Matched], n_rows: int, some: Ints | slice
) -> CellTally:
    """The unusual cells in `some` rows of these columns."""
    tally = CellTally(len(range(n_rows)[some]) if isinstance(some, slice) else len(some))
    for column, cells in zip(columns, matched, strict=True):
        name, values = column.name, cells.values[some]
        if cells.schema_codes is not None:
            codes = cells.schema_codes[values.astype(np.intp) + 1]
            tally.blank[name] = _count(codes == BLANK)
            tally.unseen[name] = _count(unseen := codes == UNSEEN)
            if tally.unseen[name]:
                tally.examples[name] = format_value(cells.categories[values[unseen.argmax()]])
            continue
        tally.blank[name] = _count(values != values)
        profile = column.profile or UNRECORDED
        if column.kind is Kind.DATE and profile.first is not None and profile.last is not None:
            tally.outside[name] = _count((values < profile.first) | (values > profile.last))
    return tally


def drift_notices(schema: Schema, training_rows: float, tally: CellTally) -> Iterator[Notice]:
    """A warning for each column that has far more unusual cells than it had in training."""
    for column in schema.columns:
        name, profile = column.name, column.profile or UNRECORDED
        for count, usual, what, cure in (
            (
                tally.unseen.get(name),
                profile.unseen_share,
                f"a value that training never saw, such as {tally.examples.get(name)}",
                "Check whether its categories were renamed",
            ),
            (tally.blank.get(name), profile.blank_share, "a blank", "Check how it was filled in"),
            (
                tally.outside.get(name),
                0.0,
                "a date outside the range of the training rows",
                "Check that the tree still holds at those dates",
            ),
        ):
            if count and _far_above(count / tally.rows, usual, tally.rows, training_rows):
                yield Notice(
                    f"In column {name!r}, {format_share(count / tally.rows)} of the new rows have "
                    f"{what}, where {format_share(usual)} would be usual. The tree uses that "
                    f"column, so its answers may be off. {cure}, or learn the tree again.",
                    warns=True,
                )


def _far_above(share: float, usual: float, n_rows: float, training_rows: float) -> bool:
    """Whether a share is far above the usual one, by Chernoff's bound.

    The limit leaves room for the sampling error of a usual share that few training rows gave.
    """
    limit = FACTOR * usual + MARGIN + 3 / training_rows
    return share > limit and bool(n_rows * kl_divergence(share, limit) > LOG_ODDS)


def _count(flags: Array) -> int:
    return int(np.count_nonzero(flags))
