"""The arithmetic behind a tree, in full, for a worksheet. A model keeps none of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from gaintree.support.arrays import Floats, Ints
from gaintree.tree.split import Split
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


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


@dataclass(frozen=True, eq=False)
class ScoredSplit(CandidateSplit):
    """A candidate split, with the counts of its branches."""

    stats: NodeStats  # of each branch
    rows: Floats  # the real rows of each branch
    shared_weight: float = 0.0  # of the blanks that `c4.5` leaves out of `stats`


@dataclass(frozen=True, eq=False)
class NodeWorksheet:
    rows: RowList
    candidates: tuple[ScoredSplit, ...] = ()  # in column order; a leaf has none
    tied: tuple[int, ...] = ()  # the other columns that scored as well as the winner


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
    nodes: Sequence[NodeWorksheet]  # one for each node of the finished tree
    prunings: Sequence[PruningWorksheet] = ()
