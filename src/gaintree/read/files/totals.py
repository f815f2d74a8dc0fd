"""Proves rows to be totals. `Total` may be an ordinary category, so every row with the label must
hold the sums of the rows above it: all of them, or those since an earlier total."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from gaintree.cells.readings import Readings, Sort
from gaintree.read.files.grid import Grid
from gaintree.read.files.header import filled
from gaintree.read.files.text_column import ColumnParser, TextColumn
from gaintree.support.arrays import Floats

LABEL_COLUMNS = 3  # a total's label is in one of the first few
MOST_EARLIER_TOTALS = 100

_STEMS = ("tota", "sum", "somme", "gesamt", "итого", "всего", "计", "計", "합계")
_LABEL = re.compile(
    r"\W*(?:(?:grand|sub|overall)[ -]?totals?|totals?|totale|totaal|totaux|sum|summe|suma|somme"
    r"|gesamt(?:summe)?|insgesamt|итого|всего|[合总總小][计計]|합계)"
    r"(?: (?:général|general|geral|result))?\W*|.{1,60} total|totals? (?:of |for |\().{1,60}",
    re.IGNORECASE,
)


class Totals:
    """One pass over a table. Few blocks have a label, so `again` gives the rest only if needed."""

    def __init__(self, again: Iterator[Grid]) -> None:
        self._again, self._unsummed, self._summed = again, 0, 0  # blocks that it is behind
        self._sums: Floats = np.zeros(1)  # of each column of `_numbers` so far
        self._marks: deque[Floats] = deque(maxlen=MOST_EARLIER_TOTALS)  # the same, at each total
        self._ordinary: set[str] = set()
        self.doubtful = 0  # the line of the last label that stands alone and does not hold

    def among(self, grid: Grid, leading: list[TextColumn]) -> list[int]:
        """`leading` are the first columns."""
        labels: dict[int, str] = {}
        for column in leading if grid.cells.starts.shape[1] > 1 else ():
            joined = "\n".join(column.texts).lower()
            if any(stem in joined for stem in _STEMS):
                found = [
                    text not in self._ordinary and _LABEL.fullmatch(text) for text in column.texts
                ]
                rows = np.flatnonzero(column.spread(np.array(found, bool), False)).tolist()
                labels.update(zip(rows, map(column.text, rows), strict=True))
        if not labels:
            self._unsummed += 1
            return []
        if self._unsummed:
            for earlier in islice(self._again, self._summed, self._summed + self._unsummed):
                self._sums = self._sums + np.nansum(_numbers(earlier), axis=0)
            self._summed = self._unsummed = 0
        self._summed += 1
        numbers, counts = _numbers(grid), Counter(labels.values())
        # The rows of a label that turns out to be ordinary count towards the true totals.
        for is_final in (False, True):
            rows = sorted(row for row, label in labels.items() if label not in self._ordinary)
            terms = np.nan_to_num(numbers, posinf=0, neginf=0)
            terms[rows] = 0
            sums, marks = self._sums + terms.cumsum(axis=0), self._marks.copy()
            for row in rows:
                label = labels[row]
                is_due = (is_final or counts[label] > 1) and label not in self._ordinary
                is_due = is_due and not _is_bare(grid, row, numbers)
                if is_due and not _holds(numbers[row], sums[row], marks):
                    self._ordinary.add(label)
                    self.doubtful = grid.lines[row] if counts[label] == 1 else 0
                marks.append(sums[row])
        totals = [row for row in rows if labels[row] not in self._ordinary]
        self._marks.extend(sums[totals])
        self._sums = self._sums + np.nansum(np.delete(numbers, totals, axis=0), axis=0)
        return totals


def _holds(row: Floats, sums: Floats, marks: deque[Floats]) -> bool:
    """A sum of one number is that number, which proves nothing unless totals came before it."""
    since, terms = np.hsplit(sums - np.array([np.zeros(len(sums)), *marks]), 2)
    own = row[: len(row) // 2]
    checked = np.isfinite(own) & (since[0] != 0)
    close = np.isclose(since[:, checked], own[checked], rtol=1e-4).all(axis=1)
    return bool(own[checked].any() and (terms[close][:, checked] > (not marks)).any())


def _is_bare(grid: Grid, row: int, numbers: Floats) -> bool:
    """Whether the label is all that the row has, and is under numbers, where it cannot be data."""
    place, *others = filled(grid.row(row))
    return not others and 2 * np.isfinite(numbers[:row, place]).sum() > max(row, 2)


def _numbers(grid: Grid) -> Floats:
    """The cells that are numbers, and beside them a 1 for each."""
    numbers = np.empty(grid.cells.starts.shape)
    for index in range(grid.cells.starts.shape[1]):
        column = ColumnParser().parse(grid.column(index))
        readings = Readings(column.texts)
        numbers[:, index] = column.values(readings.read(Sort.NUMBER, int(readings.only[1].any())))
    return np.hstack([numbers, np.isfinite(numbers)])
