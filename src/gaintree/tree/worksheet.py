"""The arithmetic behind a tree, in full, for a worksheet. A model keeps none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from gaintree.support.arrays import Floats, Ints
from gaintree.tree.evidence import Method
from gaintree.tree.split import Split
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

SMALL_TABLE = 50  # rows; up to so many, a worksheet has every column's working


class RowList(NamedTuple):
    """Some rows of a table, in its order."""

    positions: Ints  # in the data as it was given, from 0
    names: Sequence[str] | None = None  # by the table's identifier, if it has one


@dataclass(frozen=True, eq=False)
class CandidateSplit:
    """One column's best split of a node."""

    split: Split
    gain: float
    penalty: float  # taken off the gain, for the number of splits that were tried
    split_info: float
    score: float
    eligible: bool
    in_average: bool | None  # whether it counts in `c4.5`'s average gain; None if there is none

    @property
    def net_gain(self) -> float:
        return self.gain - self.penalty

    @property
    def gain_ratio(self) -> float:
        return self.net_gain / self.split_info if self.split_info > 0 else 0.0


@dataclass(frozen=True, eq=False)
class ScoredSplit(CandidateSplit):
    """A candidate split, with the counts of its branches."""

    stats: NodeStats  # of each branch
    rows: Floats  # the real rows of each branch
    shared_weight: float = 0.0  # of the blanks that `c4.5` leaves out of `stats`

    def divides_as(self, other: "ScoredSplit") -> bool:
        """Whether both are on one column, and give their branches the same rows."""
        return (
            self.split.column == other.split.column
            and np.array_equal(self.rows, other.rows)
            and np.array_equal(self.stats.amounts, other.stats.amounts)
        )


@dataclass(frozen=True, eq=False)
class NodeWorksheet:
    """A node's rows and the splits of them. A leaf has no splits."""

    method: Method  # by which the splits were scored
    impurity: float
    rows: RowList | None  # None if they are too many to name
    candidates: Sequence[CandidateSplit] = ()  # each column's best, from the best down
    counted: Sequence[ScoredSplit] = ()  # the first of those
    made: ScoredSplit | None = None  # the node's own split, which may be one of those
    tried: Mapping[int, Sequence[ScoredSplit]] = field(default_factory=dict)  # by column

    @property
    def has_best(self) -> bool:
        """Whether the node's own split heads its candidates."""
        return bool(self.counted) and self.counted[0] is self.made


class PruningOutcome(Enum):
    KEPT = auto()
    CUT = auto()
    RAISED = auto()  # its largest branch took its place


class PruningStep(NamedTuple):
    """A split's loss as a leaf and as it stands, and what pruning made of that."""

    node: int
    as_leaf: float
    as_split: float
    outcome: PruningOutcome
    as_raised: float = np.nan
    rows: RowList | None = None  # the validation rows that reach it
    whole: tuple[float, float] | None = None  # the tree's validation accuracy: as a leaf, as it is


class PricedSubtree(NamedTuple):
    """One subtree on the cost-complexity path, among which cross-validation chose."""

    price: float  # the complexity parameter: the cost of one more leaf
    leaves: int
    held_out_loss: float


@dataclass(frozen=True, eq=False)
class PruningWorksheet:
    tree: Tree  # before it was pruned; the steps name its nodes
    measure: str  # what the losses are
    rule: str
    steps: Sequence[PruningStep]  # in the order in which they were reached
    prices: Sequence[PricedSubtree] = ()


@dataclass(frozen=True, eq=False)
class Worksheet:
    nodes: Mapping[int, NodeWorksheet]  # of the finished tree; of a large table, only its splits
    prunings: Sequence[PruningWorksheet]
    in_full: bool  # whether the table is small, so that every column is worked out
    table: Sequence[Sequence[str]] = ()  # a small table's cells as people read them, under headings
