"""What every kind of target provides, so that other code need not ask which kind it has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.targets.intervals import Measured
from gaintree.targets.wording import Wording
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import Estimates
from gaintree.tree.formatting import format_grouped
from gaintree.tree.schema import Column, Value
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

MAX_WEIGHT = 1e300  # so that sums of weights stay finite


@dataclass(frozen=True)
class Target(Column, ABC):
    """The column that a tree predicts, with all that follows from its kind.

    `outcomes` are what a Table holds of it: an array with an entry for each row, which may be
    several numbers. Only the target knows what they are, so other code slices the array and hands
    it back.
    """

    kind_name: ClassVar[str]  # what a model file calls this kind
    task: ClassVar[str]  # "classification" or "regression"
    criterion: ClassVar[Criterion]  # the impurity that a learner lowers unless it is told another
    criteria: ClassVar[tuple[Criterion, ...]]  # all those that suit it
    stats_type: ClassVar[type[NodeStats]]
    value_name: ClassVar[str]  # what a segment's main figure is called
    value_is_share: ClassVar[bool] = False  # whether that is written as a percentage
    loss_name: ClassVar[str]  # what `loss` measures
    skill_name: ClassVar[str] = "skill"  # the share of the deviance that a tree explains
    span_option: ClassVar[str | None] = None  # the option that names its `span`
    sparse_field: ClassVar[str | None] = None  # if saved nodes list the places that they fill

    span: Column | None = field(default=None, kw_only=True)  # an exposure or a time, if it has one
    # If `positive` was a list: the labels that make up the first class. All others are the second.
    listed: tuple[Value, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, column: Column, **more: Any) -> Self:
        """This kind of target for a column. `more` gives the fields that the kind adds."""
        return cls(**{each.name: getattr(column, each.name) for each in fields(Column)}, **more)

    @property
    def learning_options(self) -> dict[str, Any]:
        """The options of `learn`, but for the span, that make this target of another table."""
        return {"positive": self.listed} if self.listed else {}

    # Statistics

    @property
    @abstractmethod
    def width(self) -> int:
        """The length of a dense row of stats."""

    def stats(self, dense: Floats) -> NodeStats:
        """The stats of nodes, from a dense row for each."""
        return self.stats_type.from_dense(dense)

    @abstractmethod
    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        """The stats of rows, each added to the node that `nodes` gives."""

    @abstractmethod
    def root_stats(self, outcomes: Array, weights: Floats | None) -> Floats:
        """The stats of all these rows together, as one dense row."""

    @abstractmethod
    def strata(self, outcomes: Array, counts: Floats, rows: Ints, sets: Ints) -> Array:
        """A key for each set of rows, which sorts like sets together so that folds can share them.

        `outcomes` and `counts` are the whole table's, and `sets` gives the set of each of `rows`.
        """

    # Losses, which add up over the leaves

    @abstractmethod
    def loss(self, stats: NodeStats) -> Floats:
        """Each node's loss as a leaf, on its own rows. Pruning goes by it."""

    @abstractmethod
    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        """The same loss on any rows, if each node has that one of the `fitted` values."""

    def fitted(self, tree: Tree) -> Array:
        """What the losses hold each node's rows against: as a rule, its answer."""
        return tree.answers

    def deviance(self, stats: NodeStats) -> Floats:
        """What skill is a share of: each node's loss by a proper score, on its own rows."""
        return stats.deviance

    def share_explained(self, leaves: NodeStats) -> float:
        """How much of the target some leaves tell, from 0 to 1, on their own rows."""
        whole = float(self.deviance(leaves.together())[0])
        return 1 - float(self.deviance(leaves).sum()) / whole if whole else 0.0

    def deviance_on(self, tree: Tree, stats: NodeStats) -> Floats:
        """The same score on any rows at each node, if that node's estimate answers them."""
        return self.loss_on(stats, self.fitted(tree))

    # Estimates

    @abstractmethod
    def estimates(self, tree: Tree) -> Estimates:
        """What each node answers, worked out from its stats."""

    def monotone_estimates(self, tree: Tree) -> Floats:
        """Each node's figure that `monotone` keeps in order."""
        return tree.answers

    def predictions(self, answers: Array) -> Array:
        """What `predict` gives for each of these answers."""
        return answers

    def labels(self, answers: Array) -> list[Value]:
        """The same as plain Python values."""
        return answers.tolist()

    def require_classes(self, cure: str) -> None:
        """Refuses a request for the probabilities of classes, unless this target has them."""
        raise GaintreeError(f"A {self.purpose} tree has no class probabilities. {cure}")

    def blend(self, tree: Tree, parts: Sequence[tuple[int, float]]) -> Value:
        """The answer for a row that is shared out. Each part is a node and its share."""
        return float(sum(share * tree.answers[node] for node, share in parts))

    def blends(self, tree: Tree, rows: Ints, nodes: Ints, shares: Floats) -> dict[str, Array]:
        """The same for many rows, which are numbered from 0: each output that it has, by name."""
        return {"prediction": sums(rows, shares * tree.answers[nodes], 0)}

    # Figures of any rows

    @abstractmethod
    def values(self, tree: Tree, stats: NodeStats) -> Floats:
        """The figure that `value_name` names, for these rows at each node. NaN without rows."""

    @abstractmethod
    def measured(self, tree: Tree, stats: NodeStats) -> Measured:
        """Those figures, in the form that gives their intervals and tests whether they moved."""

    def accuracy(self, tree: Tree, ended: NodeStats) -> float | None:
        """The share of the rows that end at the nodes which is answered rightly, if any can be."""
        return None

    def more_figures(self, census: Counts) -> dict[str, Floats]:
        """Any other figures that a segment has, by their names there."""
        return {}

    def node_amounts(self, stats: NodeStats) -> tuple[Floats, Floats]:
        """What each node's rows add below and above the line of an overall figure."""
        return stats.total, stats.total * stats.mean

    def curves(self, stats: NodeStats) -> tuple[Floats, Floats] | None:
        """Times from 0, and the share of each node's rows with no event by each, if it has times.

        A share holds until the next time. It is NaN once no row is watched.
        """
        return None

    def estimated_values(self, tree: Tree) -> Floats:
        """The same figure as the model estimates it at each node."""
        return tree.answers

    def lifts(self, tree: Tree, stats: NodeStats, everyone: NodeStats) -> Floats:
        """Each figure over that of the root of `everyone`. NaN where such a ratio means nothing."""
        values, overall = self.values(tree, stats), self.values(tree, everyone)[0]
        return values / (overall if overall > 0 and not (values < 0).any() else np.nan)

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats | float, Floats | float]:
        """The least and the greatest that an amount may be, at each of these places in stats."""
        return 0.0, MAX_WEIGHT

    # Words

    @property
    def purpose(self) -> str:
        """What a title says that the tree does, as in `compact regression of price`."""
        return self.task

    @abstractmethod
    def wording(self, tree: Tree) -> Wording:
        """All that text, pictures and pages say about this tree's nodes."""

    @abstractmethod
    def figure_text(self, value: float, spread: float = 0.0) -> str:
        """A rate or a mean for people to read, with digits enough to show a gap of `spread`."""

    def value_text(self, tree: Tree, value: float) -> str:
        """One of a tree's `values`, for people to read."""
        return self.figure_text(value)

    @abstractmethod
    def format_score(self, score: float) -> str:
        """An impurity, a gain or a split's score."""


@dataclass(frozen=True)
class NumberTarget(Target):
    """A target whose answer is one number. It tells `evaluate` how to score such answers.

    Here `answers` has an entry for each row, as `predict` gives it.
    """

    def values(self, tree: Tree, stats: NodeStats) -> Floats:
        return np.where(stats.total > 0, stats.mean, np.nan)

    def format_score(self, score: float) -> str:
        """The score to six digits, since it is in the target's units and may be of any size."""
        return format_grouped(float(f"{score:.6g}"))

    @abstractmethod
    def overall(self, outcomes: Array, weights: Floats) -> float:
        """The one fitted value that suits all these rows best."""

    @abstractmethod
    def row_losses(self, outcomes: Array, fitted: Floats) -> Floats:
        """Each row's deviance from that value, for one unit of weight. Skill is made of these."""

    @abstractmethod
    def scores(self, outcomes: Array, answers: Floats, weights: Floats) -> dict[str, float]:
        """The scores other than skill, by the names of their fields in a `Regression`."""

    @abstractmethod
    def amounts(self, outcomes: Array, weights: Floats) -> tuple[Floats, Floats]:
        """What each row adds below and above the line of a fitted value."""

    def observed(self, outcomes: Array, answers: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The same for the figure that its answer foretells, for lift and calibration."""
        return self.amounts(outcomes, weights)
