"""What every kind of target provides, so that other code need not ask which kind it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.tree.column import Column, Value
from gaintree.tree.counted import CountedTree
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.decision import Decision
from gaintree.tree.estimates import Estimates
from gaintree.tree.intervals import SampleStatistic
from gaintree.tree.phrases import FigureFormat, NodeTerm, NumberStyle, Phrases, Shorten, Terms
from gaintree.tree.significance import normal_scores
from gaintree.tree.stats import NodeStats

MAX_WEIGHT = 1e300  # so that sums of weights stay finite


class Curves(NamedTuple):
    """How to find the curves of nodes over time, and what their chart calls the axes."""

    times: Floats  # in the unit of the axis. Before the first, every share is 1
    shares: Callable[[NodeStats], SampleStatistic]  # nodes × times; NaN once a share is unknown
    horizon: float
    time_axis: str
    share_axis: str


@dataclass(frozen=True)
class Target(Column, ABC):
    """The column that a tree predicts, with all that follows from its kind.

    A row's `outcome` is the target as the learners see it: its working response. An array of them
    has one of three forms, by which the kernels count it, or else `response` gives one that has:

    - int32 codes of classes;
    - float64 numbers, for squared error;
    - rows of float64 that start with events and an exposure, for Poisson deviance.

    Other code only slices such an array and hands it back. The fields that a kind adds are saved
    with a model.
    """

    kind_name: ClassVar[str]  # what a model file calls this kind
    task: ClassVar[str]  # the value of the option `task` that suits it
    purpose: ClassVar[str]  # what a title says that the tree does, such as `regression`
    has_classes: ClassVar[bool] = False  # and so probabilities, costs and a cut-off
    takes_positive: ClassVar[bool] = False  # whether `positive` names a class or an event of it
    criterion: ClassVar[Criterion]  # the impurity that a learner lowers unless it is told another
    criteria: ClassVar[tuple[Criterion, ...]]  # all those that suit it
    stats_type: ClassVar[type[NodeStats]]
    has_distributions: ClassVar[bool] = False  # whether its nodes keep percentiles of the outcomes
    # Whether its response is nearly all noise, in which a wider search would mostly find chance.
    is_faint: ClassVar[bool] = False
    needs_recount: ClassVar[bool] = False  # whether its stats hold more than the kernels count
    # Whether an outcome also depends on the row's other cells. Its rows are then read all at once.
    is_adjusted: ClassVar[bool] = False
    is_difference: ClassVar[bool] = False  # and so is evaluated by its gain, with a Qini curve
    has_lift: ClassVar[bool] = True  # whether a figure may be set over the overall one
    # Whether it is just a typed column, by which any other table's target can be read. If not, its
    # outcomes depend on a span or on what was learned from the whole training table.
    is_plain_column: ClassVar[bool] = False
    value_name: ClassVar[str]  # what a node's figure is called, such as `mean`
    loss_name: ClassVar[str]  # what `loss` measures
    skill_name: ClassVar[str] = "skill"  # the share of the deviance that a tree explains
    training_score: ClassVar[str] = "skill"  # the one that sums up a fit, if it has no accuracy
    span_option: ClassVar[str | None] = None  # the option that names its `span`
    sparse_field: ClassVar[str | None] = None  # if saved nodes list the places that they fill
    phrases: ClassVar[Phrases]

    span: Column | None = field(default=None, kw_only=True)  # an exposure, a time or two groups
    # If `positive` was a list: the labels that make up the first class. All others are the second.
    listed: tuple[Value, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, column: Column, **more: Any) -> Self:
        """This kind of target for a column. `more` gives the fields that the kind adds."""
        return cls(**{each.name: getattr(column, each.name) for each in fields(Column)}, **more)

    @property
    def source_columns(self) -> list[Column]:
        """The columns that labelled rows must bring: the target, and any span."""
        return [self, self.span] if self.span else [self]

    @property
    def span_column(self) -> Column:
        """The `span` of a kind that always has one."""
        assert self.span
        return self.span

    def with_span(self, change: Callable[[Column], Column]) -> Self:
        """The target with a change made to its span, if it has one."""
        return replace(self, span=self.span and change(self.span))

    @property
    def learning_options(self) -> dict[str, Any]:
        """The options of `learn`, but for the span, that make this target of another table."""
        return {"positive": self.listed} if self.listed else {}

    def outcomes(self, values: Array, spans: Floats | None) -> Array:
        """The working response of rows that have these values of the target and of its span."""
        return values

    def response(self, outcomes: Array) -> Array:
        """The part of the outcomes that the kernels count, as a view."""
        return outcomes

    def recorded(self, outcomes: Array) -> Array:
        """The part of the outcomes that follows from a row's own cells, by which rows are equal."""
        return outcomes

    def cells_of(self, outcomes: Array) -> list[tuple[Column, Array]]:
        """The columns whose encoded cells the outcomes still show, each with those cells."""
        return [] if self.span else [(self, outcomes)]

    def tested_response(self, response: Floats, n_rows: Floats) -> Floats:
        """What the test of a split takes in place of numbers, which stand for so many rows each."""
        return normal_scores(response, n_rows)

    def least_leaf_rows(self, everyone: NodeStats) -> float | None:
        """The fewest rows that a learner gives a leaf by default, if its figure needs several."""
        return None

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
        """The stats of all these rows together, as a dense array of 1 × `width`."""

    def varies(self, stats: NodeStats) -> bool:
        """Whether the rows of the first node differ in the target."""
        return bool(stats.mixed[0])

    def are_same_rows(self, one: NodeStats, other: NodeStats) -> bool:
        """Whether two counts agree at every node, as those of the same rows do."""
        return np.array_equal(one.places, other.places) and np.allclose(one.amounts, other.amounts)

    def strata(self, outcomes: Array) -> Ints:
        """A number from 0 for each row. Each fold gets its share of the rows of each number."""
        return np.zeros(len(outcomes), np.int64)

    # Losses, which add up over the leaves

    def loss(self, stats: NodeStats) -> Floats:
        """Each node's loss as a leaf, on its own rows. Pruning goes by it."""
        return stats.deviance

    @abstractmethod
    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        """The `loss` of any rows at each node, given that node's `fitted` value."""

    def fitted(self, tree: CountedTree) -> Array:
        """Each node's fitted value, against which losses are measured. By default, its answer."""
        return tree.answers

    def share_explained(self, leaves: NodeStats) -> float:
        """The share of the deviance that some leaves explain on their own rows, from 0 to 1."""
        whole = float(leaves.together().deviance[0])
        return 1 - float(leaves.deviance.sum()) / whole if whole else 0.0

    # Estimates

    @abstractmethod
    def estimates(self, tree: CountedTree) -> Estimates:
        """What each node answers, worked out from its stats."""

    def monotone_estimates(self, tree: CountedTree) -> Floats:
        """Each node's figure that `monotone` keeps in order."""
        return tree.answers

    def predictions(self, answers: Array) -> Array:
        """What `predict` gives for each of these answers."""
        return answers

    def labels(self, answers: Array) -> list[Value]:
        """The `predictions` for these answers, as plain Python values."""
        return answers.tolist()

    def require_classes(self, cure: str) -> None:
        """Refuses a request for the probabilities of classes, unless this target has them."""
        raise GaintreeError(f"A {self.purpose} tree has no class probabilities. {cure}")

    def survival(self, tree: CountedTree, times: Any) -> Floats:
        """Each node's chance of no event by each of the times that a user gave: nodes × times."""
        raise GaintreeError("This tree has no survival curves. Learn one with `duration`.")

    def blend(self, tree: CountedTree, parts: Sequence[tuple[int, float]]) -> Value:
        """The answer for a row that is shared out. Each part is a node and its share."""
        return float(sum(share * tree.answers[node] for node, share in parts))

    def blends(
        self, tree: CountedTree, rows: Ints, nodes: Ints, shares: Floats
    ) -> dict[str, Array]:
        """The answers for many rows that are shared out.

        The arguments have an entry for each part: its row, from 0 up, its node and its share.

        Returns:
            By the name of each output, such as "prediction", an array with an entry for each row.
        """
        return {"prediction": sums(rows, shares * tree.answers[nodes], 0)}

    # Figures of any rows

    def ranks(self, decision: Decision) -> bool:
        """Whether all nodes' `values` measure one thing, so that they can be put in order."""
        return True

    @abstractmethod
    def values(self, tree: CountedTree, stats: NodeStats) -> Floats:
        """The figure that `value_name` names, for these rows at each node. NaN without rows."""

    @abstractmethod
    def measured(self, tree: CountedTree, stats: NodeStats) -> SampleStatistic:
        """The `values` of these rows, in the form that gives intervals and tests for a change."""

    def estimated_values(self, tree: CountedTree) -> Floats:
        """The figure that `value_name` names, as the model estimates it at each node."""
        return tree.answers

    def figures(self, counts: Counts) -> dict[str, Floats]:
        """Any other figures of these rows at each node, by the names that a segment gives them."""
        return {}

    def segment_figures(self, ended: Counts, everyone: NodeStats) -> dict[str, Floats]:
        """Any figures that only segments have, since they are parts of that of `everyone`."""
        return {}

    def ratio_parts(self, stats: NodeStats) -> tuple[Floats, Floats]:
        """The `values` as ratios whose parts add up over nodes.

        Returns:
            Each node's denominator and its numerator, such as its exposure and its events.
        """
        return stats.total, stats.total * stats.mean

    def cumulative_values(self, tree: CountedTree, stats: NodeStats, nodes: Ints) -> Floats:
        """For each of some nodes in turn, the `values` of its rows and the earlier ones' together.

        It is NaN until there are rows.
        """
        sizes, values = self.ratio_parts(stats)[0][nodes], self.values(tree, stats)[nodes]
        so_far = np.cumsum(sizes)
        return np.nancumsum(sizes * values) / np.where(so_far > 0, so_far, np.nan)

    def lifts(self, tree: CountedTree, stats: NodeStats, everyone: NodeStats) -> Floats:
        """Each node's figure over the overall one, or NaN where such a ratio means nothing.

        The overall figure is that of the first node of `everyone`.
        """
        values, overall = self.values(tree, stats), self.values(tree, everyone)[0]
        has_meaning = self.has_lift and overall > 0 and not (values < 0).any()
        return values / (overall if has_meaning else np.nan)

    def curves(self, most_times: int) -> Curves | None:
        """Survival curves at the horizon and up to so many other times, if the target is a time."""
        return None

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats | float, Floats | float]:
        """The range that a saved amount must be in.

        Returns:
            The least and the greatest, for each of these places in a row of stats or for all.
        """
        return 0.0, MAX_WEIGHT

    @abstractmethod
    def check_loaded(self) -> None:
        """Raises `DamagedModel` unless the fields that a model file gave suit this kind."""

    # How figures are written

    @property
    @abstractmethod
    def number_style(self) -> NumberStyle:
        """How a page writes one of the `values`."""

    @abstractmethod
    def figure_text(self, value: float, spread: float = 0.0) -> str:
        """A rate or a mean for people to read, with digits enough to show a gap of `spread`."""

    def prediction_text(self, written: str) -> str:
        """A prediction as it stands in a file of answers, rounded for people to read."""
        try:
            return self.figure_text(float(written))
        except ValueError:  # a duration is already in words
            return written

    def resolution(self, tree: CountedTree) -> float:
        """The gap that the digits of a tree's `values` must show, if the usual ones may not."""
        return 0.0

    @abstractmethod
    def format_score(self, score: float) -> str:
        """The text of an impurity, a gain or a split's score."""

    @property
    def figure_formats(self) -> Mapping[str, FigureFormat]:
        """How each of the `figures` is written. One that is left out is written as a value is."""
        return {}

    def terms(self, tree: CountedTree, figures: Mapping[str, Floats], shorten: Shorten) -> Terms:
        """The slots that this kind's `phrases` have beside the usual ones.

        `figures` has the `values` of the tree's nodes and their other `figures`, by name.
        """
        return {}

    @property
    def skill_meaning(self) -> str:
        """What a tree's skill measures, in a few words."""
        return f"the share of {self.loss_name} that it removes"

    @property
    def deadline(self) -> str:
        """The words that follow an outcome if only those up to some time count: ` by 5 years`."""
        return ""

    def worksheet_columns(self, branches: NodeStats, parent: NodeStats) -> Mapping[str, NodeTerm]:
        """By heading, what a worksheet shows of each branch of a split of one `parent` node."""
        return {}
