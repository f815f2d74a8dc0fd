"""A target that is compared between two groups: a node answers with their difference.

The search is that for means, on a working response whose mean is the difference between like rows.
Beside its moments, a node has those of the target in each group, which give the counted figures.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gaintree.cells.conversion import blanks, count_distinct, first_row
from gaintree.cells.frame import Categories, Cells, Frame, Numbers
from gaintree.columns.encoding import Encoded
from gaintree.columns.roles import Role, Roles
from gaintree.errors import GaintreeError, Notice, require
from gaintree.read.text.frames import infer_cells
from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.targets.adjustment import Adjustment, ColumnModels
from gaintree.targets.base import AnsweredRows, NumberTarget
from gaintree.targets.classes import Classes, ClassReader, ListReader
from gaintree.targets.decisions import decision_of
from gaintree.targets.difference_phrases import PHRASES
from gaintree.targets.labels import classes_of, listed_labels, says_yes, two_classes
from gaintree.targets.like_rows import drawn_in, like_row_differences, shift_between
from gaintree.targets.means import MeanReader, Means, encode_numbers
from gaintree.targets.outliers import outlier_notice
from gaintree.targets.reading import KindReader, Labels, TargetRequest
from gaintree.targets.spans import Span, event_roles
from gaintree.targets.two_groups import (
    BASE,
    OTHER,
    check_both_present,
    read_groups,
    read_known_groups,
)
from gaintree.tree.column import Column, Kind
from gaintree.tree.counted import CountedTree
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.estimates import Estimates
from gaintree.tree.formatting import (
    format_amount,
    format_list,
    format_points,
    format_share,
    format_value,
    format_weight,
    signed,
)
from gaintree.tree.intervals import Proportions, SampleDifferences, SampleMeans, SampleStatistic
from gaintree.tree.monotone import made_monotone
from gaintree.tree.phrases import FigureFormat, NodeTerm, NumberStyle, Shorten, Terms
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name, label_of, shown_category
from gaintree.tree.stats import N_MOMENTS, Moments, NodeStats
from gaintree.tree.target import Target

RESPONSE, VALUE, GROUP = range(3)  # the places in an outcome
# A learner's leaf is large enough to expect so many rows of the smaller group, or half the square
# root of that group's rows if that is less.
ROWS_OF_A_GROUP = 30
NOTABLE_UNMATCHED = 0.05  # of a group's rows


@dataclass(frozen=True)
class Differences(NumberTarget):
    """A rate or a mean in two groups. `span` is their column, whose first category is the base.

    An outcome is three floats: the working response, the target as a number, and the group's code.
    """

    written: Column = field(kw_only=True)  # the target as it is written, with any two classes
    positive: int = field(default=0, kw_only=True)  # the code of the class whose rate is compared
    is_listed: bool = field(default=False, kw_only=True)  # whether a list made the two classes
    shifted: tuple[str, ...] = field(default=(), kw_only=True)  # the groups differ in these columns

    kind_name = "differences"
    task = "regression"
    purpose = "comparison"
    span_option = "compare"
    takes_positive = is_adjusted = is_difference = is_faint = needs_recount = True
    has_lift = False
    criterion = Criterion.VARIANCE
    criteria = (Criterion.VARIANCE,)
    stats_type = Moments
    value_name = "difference"
    training_score = "qini"
    loss_name = "squared error"
    phrases = PHRASES

    @property
    def is_rate(self) -> bool:
        return not self.written.numeric

    @property
    def learning_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"base": self.span_column.categories[BASE]}
        if self.is_listed:
            options["positive"] = list(self.written.spellings or self.written.categories[:1])
        elif self.is_rate:
            options["positive"] = self.written.categories[self.positive]
        return options

    def outcomes(self, values: Array, spans: Floats | None) -> Array:
        """The outcomes with no working response yet, which `DifferenceReader.adjusted` adds."""
        return np.array([np.zeros(len(values)), values, spans]).T

    def response(self, outcomes: Array) -> Array:
        return outcomes[:, RESPONSE]

    def recorded(self, outcomes: Array) -> Array:
        return outcomes[:, VALUE:]

    def cells_of(self, outcomes: Array) -> list[tuple[Column, Array]]:
        values, groups = outcomes[:, VALUE], outcomes[:, GROUP].astype(np.intp)
        if not self.is_rate:
            return [(self.span_column, groups), (self, values)]
        codes = np.where(values, self.positive, 1 - self.positive)
        return [(self.span_column, groups), (self.written, codes)]

    def tested_response(self, response: Floats, n_rows: Floats) -> Floats:
        """The response without its extremes. Ranks would follow its spread, not its mean."""
        return drawn_in(response, n_rows)

    def least_leaf_rows(self, everyone: NodeStats) -> float:
        smaller = min(each.total.item(0) for each in _by_group(everyone))
        wanted = min(ROWS_OF_A_GROUP, smaller**0.5 / 2)
        return float(np.ceil(wanted * everyone.total.item(0) / max(smaller, 1)))

    # Statistics

    @property
    def width(self) -> int:
        return 3 * N_MOMENTS

    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        of_response = Moments.count(nodes, outcomes[:, RESPONSE], weights, n_nodes)
        cells = 2 * nodes.astype(np.intp) + (outcomes[:, GROUP] == OTHER)
        of_groups = Moments.count(cells, outcomes[:, VALUE], weights, 2 * n_nodes)
        return self.stats(np.hstack([of_response[:], of_groups[:].reshape(n_nodes, 2 * N_MOMENTS)]))

    def root_stats(self, outcomes: Array, weights: Floats | None) -> Floats:
        return self.count(np.zeros(len(outcomes), np.intp), outcomes, weights, 1)[:]

    def varies(self, stats: NodeStats) -> bool:
        return any(group.mixed[0] for group in _by_group(stats)) or bool(_counted(stats)[0])

    def are_same_rows(self, one: NodeStats, other: NodeStats) -> bool:
        """Whether the groups' own figures agree. The response also depends on how rows are read."""
        return np.allclose(one[:][:, N_MOMENTS:], other[:][:, N_MOMENTS:])

    # Losses

    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        return stats.squared_error + stats.total * (stats.mean - fitted) ** 2

    def share_explained(self, leaves: NodeStats) -> float:
        """None, since a column that explains a difference well does not give the target away."""
        return 0.0

    # Estimates

    def estimates(self, tree: CountedTree) -> Estimates:
        """The like-for-like differences. A node that lacks a group answers as its parent does."""
        answers = self.observed(tree.counts.weighted)
        answers[0] = np.nan_to_num(answers[0])
        for level in tree.levels[1:]:
            own = answers[level]
            answers[level] = np.where(np.isnan(own), answers[tree.parent[level]], own)
        return Estimates(
            made_monotone(tree, answers.clip(-1, 1) if self.is_rate else answers), None
        )

    # Figures of any rows

    def observed(self, stats: NodeStats) -> Floats:
        """The like-for-like difference at each node, against which predictions are scored."""
        return np.where(np.isnan(_counted(stats)), np.nan, stats.mean)

    def values(self, tree: CountedTree, stats: NodeStats) -> Floats:
        return _counted(stats)

    def measured(self, tree: CountedTree, stats: NodeStats) -> SampleStatistic:
        return SampleDifferences.of(*map(self._measured_group, _by_group(stats)))

    def _measured_group(self, group: NodeStats) -> SampleStatistic:
        if self.is_rate:
            return Proportions(_means(group).clip(0, 1), group.total)
        variances = group.squared_error / np.where(group.total > 0, group.total, np.nan)
        return SampleMeans(_means(group), group.total, variances, variances)

    def figures(self, counts: Counts) -> dict[str, Floats]:
        """Each group's rows, and its rate or mean."""
        base_rows, other_rows = (each.total for each in _by_group(counts.rows))
        base, other = _by_group(counts.population)
        return {
            "base_rows": base_rows,
            "base_value": _means(base),
            "other_rows": other_rows,
            "other_value": _means(other),
        }

    def segment_figures(self, ended: Counts, everyone: NodeStats) -> dict[str, Floats]:
        """Each segment's part of the overall difference.

        That is its own difference times its share of the other group, plus the change in its share
        times its distance from the base group's overall figure.
        """
        origin = _by_group(everyone)[BASE].mean[0]
        base, other = (
            group.total / whole.total[0] * (group.mean - origin)
            for group, whole in zip(_by_group(ended.population), _by_group(everyone), strict=True)
        )
        return {"contribution": other - base}

    def cumulative_values(self, tree: CountedTree, stats: NodeStats, nodes: Ints) -> Floats:
        base, other = (
            np.cumsum((group.total * group.mean)[nodes])
            / np.where((so_far := np.cumsum(group.total[nodes])) > 0, so_far, np.nan)
            for group in _by_group(stats)
        )
        return other - base

    def order_scores(
        self, groups: NodeStats, answers: Floats, rows: AnsweredRows | None
    ) -> dict[str, float]:
        """The area between the Qini curve and that of rows picked at random, for each row."""
        ranks = np.unique(-answers, return_inverse=True)[1]
        tied = groups.pooled(ranks, int(ranks.max()) + 1)
        shares = tied.total / tied.total.sum()
        middles = shares.cumsum() - shares / 2
        return {"qini": float((0.5 - middles) @ (shares * tied.mean))}

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats, Floats]:
        return Means.of(self).limits(places % N_MOMENTS)

    def check_loaded(self) -> None:
        require(self.numeric and self.span, "its target is not of the kind that it predicts")
        require(len(self.span_column.categories) == 2, "it does not compare two groups")
        n_classes = len(self.written.categories)
        require(not self.is_rate or self.positive < n_classes <= 2, "it has no positive class")

    # How figures are written

    @property
    def number_style(self) -> NumberStyle:
        return "points" if self.is_rate else Means.of(self).number_style

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        if self.is_rate:
            return format_points(value)
        return signed(format_amount(self, float(value)), value)

    def level_text(self, value: float) -> str:
        """The rate or the mean of one group."""
        return format_share(value) if self.is_rate else format_amount(self, float(value))

    @property
    def figure_formats(self) -> Mapping[str, FigureFormat]:
        style: NumberStyle = "share" if self.is_rate else self.number_style
        formats = {}
        for code, side in ((BASE, "base"), (OTHER, "other")):
            group = self._group_text(str, code)
            formats[f"{side}_rows"] = FigureFormat("count", format_weight, f"rows, {group}")
            formats[f"{side}_value"] = FigureFormat(
                style, self.level_text, f"{self._level}, {group}"
            )
        return formats

    def terms(self, tree: CountedTree, figures: Mapping[str, Floats], shorten: Shorten) -> Terms:
        counted, like = figures[self.value_name].item(0), tree.counts.population.mean.item(0)
        terms: dict[str, str | NodeTerm | None] = {
            "measure": self._measure_text(shorten),
            "level": self._level,
            "points": " (pts are percentage points)" if self.is_rate else "",
            "shifted": format_list(list(map(format_value, self.shifted))) if self.shifted else None,
            "overall_difference": self.figure_text(counted),
            "like_for_like": self.figure_text(like),
            "mix": self.figure_text(counted - like),
        }
        for code, side in ((BASE, "base"), (OTHER, "other")):
            value = shown_category(self.span_column, code)
            terms[side] = self._group_text(shorten, code)
            terms[f"{side}_condition"] = f"{brief_name(self.span_column)} = {value}"
            terms[f"{side}_rows"] = NodeTerm(figures[f"{side}_rows"], format_weight)
            terms[f"{side}_value"] = NodeTerm(figures[f"{side}_value"], self.level_text)
        return terms

    @property
    def skill_meaning(self) -> str:
        return "the share of the scatter in single rows' differences that it explains"

    def worksheet_columns(self, branches: NodeStats, parent: NodeStats) -> Mapping[str, NodeTerm]:
        return {"like for like": NodeTerm(branches.mean, self.figure_text)}

    @property
    def _level(self) -> str:
        return "rate" if self.is_rate else "mean"

    def _measure_text(self, shorten: Shorten) -> str:
        """What is compared: `spend`, `bought` where a 1 or a yes says so, or `status = bad`."""
        name = shorten(brief_name(self))
        if not self.is_rate:
            return name
        if says_yes(label_of(self.written, self.written.categories[self.positive])):
            return name
        return f"{name} = {shorten(shown_category(self.written, self.positive))}"

    def _group_text(self, shorten: Shorten, code: int) -> str:
        """A group beside a figure: `Dec`, or `paid = 1` if its value would read as a figure."""
        label = label_of(self.span_column, self.span_column.categories[code])
        text = shorten(shown_category(self.span_column, code))
        return (
            text if isinstance(label, str) else f"{shorten(brief_name(self.span_column))} = {text}"
        )


def _by_group(stats: NodeStats) -> list[Moments]:
    """The moments of the target in the base group, and in the other."""
    assert isinstance(stats, Moments)
    return [stats.part(1 + code) for code in (BASE, OTHER)]


def _means(group: NodeStats) -> Floats:
    return np.where(group.total > 0, group.mean, np.nan)


def _counted(stats: NodeStats) -> Floats:
    """The other group's figure less the base's. NaN at a node that lacks either."""
    base, other = map(_means, _by_group(stats))
    return other - base


@dataclass(frozen=True)
class DifferenceReader(KindReader):
    """Reads a target of two classes or of amounts, and each row's group."""

    target_type = Differences
    other_tasks = (Classes.task,)
    base: Any = None
    positive: Any = None
    task: str | None = None  # as it was given, or as the target's named kind implies

    @classmethod
    def for_request(cls, request: TargetRequest) -> Self:
        options, kind = request.options, request.roles.kinds.get(request.roles.target.name)
        implied = kind and (Classes.task if kind is Kind.CATEGORY else Means.task)
        return cls(base=options.base, positive=options.positive, task=options.task or implied)

    @classmethod
    def read_new(cls, target: Target, roles: Roles) -> Labels:
        assert isinstance(target, Differences)
        target_role, group_role = event_roles(target, roles)
        if target.is_rate:
            labels = _hits(target, replace(roles, target=target_role))
        else:
            labels = MeanReader.read_new(Means.of(target), roles)
        groups = read_known_groups(group_role, labels.known, target.span_column)
        known = labels.known & ~np.isnan(groups)
        outcomes = target.outcomes(labels.outcomes, np.nan_to_num(groups))
        return Labels(outcomes, known, labels.blank, None, int((labels.known & ~known).sum()))

    @classmethod
    def adjusted(cls, target: Target, outcomes: Array, models: ColumnModels) -> Adjustment:
        assert isinstance(target, Differences)
        values, is_other = (np.ascontiguousarray(outcomes[:, at]) for at in (VALUE, GROUP))
        check_both_present(target.span_column, is_other)
        shift = shift_between(is_other, models)
        response = like_row_differences(values, is_other, models, shift.tree)
        shifted, notices = tuple(shift.tree.marginal or shift.tree.cuts), []
        if shifted:
            names = format_list(list(map(repr, shifted)))
            notices.append(
                f"The groups differ in {names}, which is counted as mix. If the group itself may "
                "have changed such a column, name it in `ignore`, or it hides some difference."
            )
        if shift.unmatched >= NOTABLE_UNMATCHED:
            notices.append(
                f"Of one group's rows, {format_share(shift.unmatched)} have next to no like rows "
                "in the other. They are taken to differ as the nearest rows that have some do."
            )
        target = replace(target, shifted=shifted)
        outcomes = np.array([response, values, is_other]).T
        return Adjustment(target, outcomes, shift.giveaways, notices)

    def keeps_as_text(self, typed: Categories) -> bool:
        return len(typed.values) <= 2 or self.positive is not None

    def read_span(self, role: Role, option: str, labelled: Flags) -> Span:
        return read_groups(role, labelled, self.base)

    def exposed_rows(self, frame: Frame, name: str, cells: Cells, span: Span) -> Flags:
        return ~np.isnan(span.values) & ~blanks(cells)

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        assert self.span
        if self._holds_amounts(frame, name, cells):
            amounts = encode_numbers(frame, name, cells, counts)
            written = Column(name, amounts.column.kind)
            target = Differences.of(amounts.column, span=self.span.column, written=written)
            return Encoded(target, target.outcomes(amounts.values, self.span.values))
        classes, codes, positive = self._two_classes(frame, name, cells, counts)
        target = Differences(
            name,
            Kind.NUMBER,
            span=self.span.column,
            written=Column(name, Kind.CATEGORY, classes.categories, classes.spellings),
            positive=positive,
            is_listed=bool(classes.listed),
        )
        return Encoded(target, target.outcomes(codes == positive, self.span.values))

    def notices(
        self, frame: Frame, name: str, outcomes: Array, counts: Floats | None
    ) -> list[Notice]:
        return outlier_notice(frame, name, outcomes[:, VALUE], counts)

    def _holds_amounts(self, frame: Frame, name: str, cells: Cells) -> bool:
        if self.positive is not None or self.task:
            return self.positive is None and self.task == Means.task
        numbers = infer_cells(name, cells, frame.place) or cells
        return isinstance(numbers, Numbers) and count_distinct(numbers, 2) != 2

    def _two_classes(
        self, frame: Frame, name: str, cells: Cells, counts: Floats | None
    ) -> tuple[Target, Array, int]:
        """The target as classes, each row's code, and the code of the positive class."""
        labels, listed = classes_of(cells).values, listed_labels(self.positive)
        if len(labels) > 2 and self.positive is None:
            raise GaintreeError(
                f"`compare` needs a target of two classes or of amounts, but {name!r} has "
                f"{format_list(list(map(repr, labels)))}. Name those that count with `positive`."
            )
        if listed or len(labels) > 2:
            listed = listed or listed_labels([self.positive]) or ()
            joined = two_classes(cells, listed)
            encoded = ListReader(listed=listed).encode(frame, name, joined, counts)
            return (
                Classes.of(replace(encoded.column, spellings=joined.spellings), listed=listed),
                encoded.values,
                0,
            )
        encoded = ClassReader().encode(frame, name, cells, counts)
        classes = Classes.of(encoded.column)
        rows = classes.stats(classes.root_stats(encoded.values, counts))
        positive = decision_of(Schema((), classes, ()), rows, self.positive).positive
        return classes, encoded.values, positive or 0


def _hits(target: Differences, roles: Roles) -> Labels:
    """For each new row, whether it is of the positive class. An unknown label is an error."""
    written = target.written
    listed = tuple(target.learning_options["positive"]) if target.is_listed else ()
    labels = ClassReader.read_new(Classes.of(written, listed=listed), roles)
    if (is_unknown := ~labels.known & ~labels.blank).any() and labels.unknown:
        row = first_row(is_unknown)
        raise GaintreeError(
            f"The target {target.name!r} was {' or '.join(map(repr, written.categories))} in "
            f"training, but {roles.target.frame.place(row)} has "
            f"{labels.unknown.values[labels.unknown.codes[row]]!r}. Respell it."
        )
    return labels._replace(outcomes=labels.outcomes == target.positive)
