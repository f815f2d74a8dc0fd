"""Finds the rows that are totals.

`Total` may be an ordinary category. So a label marks totals only if every row that has it holds the
sums of the rows above: of all of them, or of those since an earlier total.
"""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from gaintree.cells.parsing import ParsedTexts, TextType
from gaintree.cells.text_column import TextColumn
from gaintree.read.files.column_parser import ColumnParser
from gaintree.read.files.grid import CellGrid
from gaintree.read.files.header import filled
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


class TotalsFinder:
    """Finds the totals of a table, block by block in one pass.

    Few blocks have a label, so the others are not added up unless a label follows them. They are
    then taken from `second_pass`. Every array of sums is laid out as `_terms` gives it.
    """

    def __init__(self, second_pass: Iterator[CellGrid]) -> None:
        self._second_pass = second_pass
        self._n_summed = 0  # blocks that the second pass has yet to give, and that are in the sums
        self._n_unsummed = 0  # the blocks after those, which are not in the sums
        self._sums: Floats = np.zeros(1)  # of the data rows so far
        self._sums_at_totals: deque[Floats] = deque(maxlen=MOST_EARLIER_TOTALS)
        self._ordinary: set[str] = set()  # labels that have turned out to be categories
        # The line of the last label that occurs once and does not hold the sums.
        self.unproven_line = 0

    def among(self, grid: CellGrid, leading: list[TextColumn]) -> list[int]:
        """The rows of the next block that are totals. `leading` are its first few columns."""
        labels = self._labels(leading) if grid.cells.starts.shape[1] > 1 else {}
        if not labels:
            self._n_unsummed += 1
            return []
        self._add_skipped_blocks()
        terms, counts = _terms(grid), Counter(labels.values())
        # Labels that recur are judged first: if they are ordinary, their rows add to true totals.
        for judges_all in (False, True):
            rows = sorted(row for row, label in labels.items() if label not in self._ordinary)
            data = np.nan_to_num(terms, posinf=0, neginf=0)
            data[rows] = 0
            sums = self._sums + data.cumsum(axis=0)
            sums_at_totals = self._sums_at_totals.copy()
            for row in rows:
                label = labels[row]
                if (
                    (judges_all or counts[label] > 1)
                    and label not in self._ordinary
                    and not _has_only_label(grid, row, terms)
                    and not _holds_sums(terms[row], sums[row], sums_at_totals)
                ):
                    self._ordinary.add(label)
                    self.unproven_line = grid.lines[row] if counts[label] == 1 else 0
                sums_at_totals.append(sums[row])
        totals = [row for row in rows if labels[row] not in self._ordinary]
        self._sums_at_totals.extend(sums[totals])
        self._sums = self._sums + np.nansum(np.delete(terms, totals, axis=0), axis=0)
        self._n_summed += 1
        return totals

    def _labels(self, columns: list[TextColumn]) -> dict[int, str]:
        """The label of each row that is labelled as a total."""
        labels: dict[int, str] = {}
        for column in columns:
            joined = "\n".join(column.texts).lower()
            if any(stem in joined for stem in _STEMS):  # far quicker than the pattern
                is_label = [
                    text not in self._ordinary and _LABEL.fullmatch(text) for text in column.texts
                ]
                rows = np.flatnonzero(column.by_row(np.array(is_label, bool), False))
                labels.update((row, column.text(row)) for row in rows.tolist())
        return labels

    def _add_skipped_blocks(self) -> None:
        """Adds to the sums the blocks that were passed over for having no label."""
        if self._n_unsummed:
            stop = self._n_summed + self._n_unsummed
            for earlier in islice(self._second_pass, self._n_summed, stop):
                self._sums = self._sums + np.nansum(_terms(earlier), axis=0)
            self._n_summed = self._n_unsummed = 0


def _holds_sums(row: Floats, sums: Floats, sums_at_totals: deque[Floats]) -> bool:
    """Whether a row's numbers are the sums since the top of the table, or since some total."""
    starts = np.array([np.zeros(len(sums)), *sums_at_totals])
    sums_since, n_terms = np.hsplit(sums - starts, 2)
    numbers = row[: len(row) // 2]
    checked = np.isfinite(numbers) & (sums_since[0] != 0)
    matches = np.isclose(sums_since[:, checked], numbers[checked], rtol=1e-4).all(axis=1)
    # A sum of one number is that number, which proves nothing unless totals came before it.
    least_terms = 1 if sums_at_totals else 2
    return bool(numbers[checked].any() and (n_terms[matches][:, checked] >= least_terms).any())


def _has_only_label(grid: CellGrid, row: int, numbers: Floats) -> bool:
    """Whether a row has only its label, in a column of numbers, where it cannot be data."""
    place, *others = filled(grid.row(row))
    return not others and 2 * np.isfinite(numbers[:row, place]).sum() > max(row, 2)


def _terms(grid: CellGrid) -> Floats:
    """What each row adds to the sums.

    Returns:
        An array of shape (rows, 2 * columns): each cell's number or NaN, and then a 1 for each cell
        that is a finite number.
    """
    numbers = np.empty(grid.cells.starts.shape)
    for index in range(grid.cells.starts.shape[1]):
        column = ColumnParser().parse(grid.column(index))
        parsed = ParsedTexts(column.texts)
        convention = 1 if parsed.only[1].any() else 0  # a decimal comma, if some cell needs one
        numbers[:, index] = column.values(parsed.read(TextType.NUMBER, convention))
    return np.hstack([numbers, np.isfinite(numbers)])
