"""The rows that the search works on: a sample of the source, in small codes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaintree.counts.binning import binned
from gaintree.fitting.canonical import scrambled
from gaintree.fitting.copies import copy_sets, merged_copies
from gaintree.fitting.job import Job
from gaintree.learners.compact import tuning
from gaintree.sources.source import Source
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.table.table import Table
from gaintree.tree.thresholds import significant
from gaintree.tree.tree import Tree

LIGHTEST = 1e-6  # of the mean weight; a lighter row would be lost in rounding


@dataclass(frozen=True, eq=False)
class Sample:
    """Copies that cannot be chance are one row of more weight."""

    table: Table
    share: float  # of the source's real rows that it holds
    row_weight: float  # the weight, in the source, that holds one row's evidence

    @classmethod
    def of(cls, source: Source, job: Job) -> Self:
        drawn = table = source.sample(tuning.SAMPLE_ROWS)
        if drawn.counts is not None and (sets := copy_sets(drawn)) is not None:
            # The few most repeated rows are crowds, such as inactive accounts, and are real.
            is_crowd = drawn.counts > _capped(np.where(sets < 0, 1, drawn.counts))
            table = merged_copies(drawn, np.where(is_crowd, -1, sets))
        row_weight = 1.0
        if table.weighted:  # Kish's effective sample size is the total weight over this
            assert table.weights is not None
            each = table.weights / (1 if table.counts is None else table.counts)
            weights = table.weights * (_capped(each) / each)
            table = replace(table, weights=weights)
            row_weight = np.average(_capped(each), weights=weights)
            row_weight = float(significant(np.array([row_weight]), 9)[0])
        if job.min_leaf and table is not drawn:  # which counts copies as the rows that they are
            table = drawn
        return cls(table, drawn.n_rows / source.n_rows, row_weight)


def _capped(values: Floats) -> Floats:
    """The values, with the few greatest kept near the next, so that odd rows cannot rule."""
    few = min(tuning.CROWDS, len(values) // tuning.CROWDS)
    return np.minimum(values, tuning.CROWDS * np.sort(values)[-1 - few])


def telling_columns(grown: Tree, n_columns: int) -> Ints:
    """Of very many, those that gained most at some node of the grown tree."""
    if n_columns <= tuning.MOST_COLUMNS:
        return np.arange(n_columns)
    rivals, gains = grown.rivals, np.zeros(n_columns)
    listed = rivals.column >= 0
    np.maximum.at(gains, rivals.column[listed], (rivals.gain * grown.weight[:, None])[listed])
    best = np.argsort(-significant(gains, 9), kind="stable")[: tuning.MOST_COLUMNS]
    return np.union1d(best, grown.used_columns)


@dataclass(frozen=True, eq=False)
class SearchRows:
    """Code 0 is a blank. Weights are in rows' worth of evidence.

    A rate or a standardised mean takes one slot, and more than two classes take one each.
    """

    columns: Ints  # of the schema, that are searched
    codes: Array  # uint16, columns × rows
    tops: list[Array]  # for each column, by code from 1: the greatest value, or the category
    ordered: Array  # uint8
    directions: Ints
    n_slots: int
    target: Array
    weights: Floats
    reals: Floats  # 0 for a made-up row
    origins: Ints  # each real row's place in the sample. They come first
    regression: bool
    noise: float = 0.0  # the variance of a real target about that of a made-up row

    @classmethod
    def of(cls, sample: Sample, columns: Ints, job: Job) -> Self:
        table, schema = sample.table, sample.table.schema
        codes = np.empty((len(columns), len(table)), np.uint16)
        tops: list[Array] = []
        for place, index in enumerate(columns.tolist()):
            cells = table.columns[index]
            if schema.columns[index].numeric:
                coded = binned(cells, None)
                assert coded.highs is not None
                codes[place] = coded.codes
                tops.append(coded.highs[1 : coded.n_codes])
            else:
                cells = cells.astype(np.intp)
                present = np.bincount(cells + 1) > 0
                present[0] = True
                codes[place] = (present.cumsum() - 1)[cells + 1]
                tops.append(np.flatnonzero(present[1:]))
        reals = np.ones(len(table)) if table.counts is None else table.counts
        weights = reals
        if table.weights is not None:
            weights = table.weights / sample.row_weight
            weights = significant(np.maximum(weights, LIGHTEST * weights.mean()), 7)
        target = table.target
        if not schema.classes:
            target = (target - target.min()) / (np.ptp(target) or 1)
            target = target - np.median(target)
        described, directions = [schema.columns[index] for index in columns], dict(job.monotone)
        return cls(
            columns,
            codes,
            tops,
            np.array([column.numeric or column.ordinal for column in described], np.uint8),
            np.array([directions.get(index, 0) for index in columns.tolist()], np.intp),
            len(schema.classes) if len(schema.classes) > 2 else 1,
            target,
            weights,
            reals,
            np.arange(len(table)),
            not schema.classes,
        )

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: Ints) -> Self:
        """Some of the real rows."""
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            target=self.target[rows],
            weights=self.weights[rows],
            reals=self.reals[rows],
            origins=self.origins[rows],
        )

    @cached_property
    def n_codes(self) -> Ints:
        return np.array([max(len(top), 1) + 1 for top in self.tops], np.intp)

    @property
    def column_bits(self) -> Floats:
        """Half of those that name a threshold, since neighbouring ones gain much the same."""
        return np.log2(self.n_codes - 1) / 2

    @property
    def slots(self) -> Ints:
        return (self.target * (self.n_slots > 1)).astype(np.int32)

    @cached_property
    def amounts(self) -> Floats:
        return self.weights * (self.target if self.n_slots == 1 else 1.0)

    @cached_property
    def squares(self) -> Floats:
        if not self.regression:
            return self.amounts
        return self.amounts * self.target + self.noise * self.weights * (self.reals == 0)

    @property
    def keys(self) -> Array:
        return scrambled(np.arange(1, len(self) + 1, dtype=np.uint64))

    @cached_property
    def variance(self) -> float:
        """The squared error of a row, when the tree is one leaf."""
        means = np.bincount(self.slots, self.amounts) / self.weights.sum()
        return float(self.squares.sum() / self.weights.sum() - (means**2).sum())
