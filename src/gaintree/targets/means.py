"""A target that is a number: a node answers with a mean."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import ClassVar

import numpy as np

from gaintree.cells.conversion import as_floats, blanks, first_row
from gaintree.cells.frame import Categories, Cells, Dates, Frame
from gaintree.cells.reader import cells_of_kind
from gaintree.columns.encoding import Encoded, encode
from gaintree.columns.roles import Roles
from gaintree.errors import Cure, GaintreeError, Notice, require
from gaintree.read.text.frames import coerce_numbers
from gaintree.support.arrays import Array, Floats, Ints
from gaintree.targets.base import AnsweredRows, NumberTarget
from gaintree.targets.outliers import outlier_notice
from gaintree.targets.reading import KindReader, Labels
from gaintree.targets.shrinkage import shrunk
from gaintree.tree.column import Kind
from gaintree.tree.counted import CountedTree
from gaintree.tree.counts import Counts
from gaintree.tree.criterion import Criterion
from gaintree.tree.distributions import PERCENTILES
from gaintree.tree.estimates import Estimates
from gaintree.tree.formatting import format_amount, format_estimate
from gaintree.tree.intervals import SampleMeans
from gaintree.tree.monotone import made_monotone
from gaintree.tree.phrases import NodeTerm, NumberStyle, Phrases, Shorten, Terms
from gaintree.tree.stats import Moments, NodeStats
from gaintree.tree.target import MAX_WEIGHT, Target

LARGEST_TARGET = 1e100  # the squares of sums of larger ones could overflow
PRIOR_ROWS = 8  # for each level; see `_with_ancestors`. A long tail multiplies it

# The slot `alone` is empty, and is known only at a node of one row, which has no spread to give.
CARD_NOTES = (("{alone}", "median {median}", "sd {spread}"), ("{alone}", "{range}", ""))
PHRASES = Phrases(
    legend_title="Mean of {subject}",
    legend_note=("{has_range}The range holds the middle 80% of a node's rows.", ""),
    weights_note="Means, medians and shares use the weights. Row counts do not.",
    value_phrase="{value} on average",
    value_meaning="The mean is a segment's average {name}.",
    summary="{weighted}mean {value}",
    details=(
        "{alone}",
        "median {median}, 80% from {range}",
        "median {median}, sd {spread}",
        "sd {spread}",
    ),
    weighted_tag="weighted",
    conclusion=(
        "So {name} is {counted_answer}, as in the {rows}{alone}.",
        "So {name} is {prediction}, estimated from the {rows} ({value}){alone}.",
        "So {name} is {counted_answer}, the {weighted}mean of the {rows} ({details}).",
        "So {name} is {prediction}, estimated from the {rows} ({summary}, {details}).",
    ),
    outcome="mean {value}",
    headline="mean {value}",
    card_notes=CARD_NOTES,
    split_notes=CARD_NOTES,
    sentences=(
        "Their mean {name} is {value}{interval}.",
        (
            "{alone}",
            "The median is {median}, and the middle 80% are from {range}.",
            "The median is {median}, and the standard deviation {spread}.",
            "Single rows have a standard deviation of {spread}.",
        ),
    ),
    basis=("with a median of {median}", "with a standard deviation of {spread}"),
    branch_columns={"median": ("{median}", "–")},
    score="R² {skill:z.2f}",
    score_meaning=(
        "1 is perfect, and 0 is no better than the overall mean. The root mean square error, in "
        "which large misses count most, is {rmse}, against {baseline_rmse} for that mean."
    ),
    top_fifth=(
        "That is the mean of the fifth of the {table} rows that it predicts highest, "
        "against {overall} for them all."
    ),
)


@dataclass(frozen=True)
class Means(NumberTarget):
    """A target whose nodes answer with a mean. An outcome is a finite float64."""

    kind_name = "means"
    task = purpose = "regression"
    criterion = Criterion.VARIANCE
    criteria = (Criterion.VARIANCE,)
    stats_type = Moments
    value_name = "mean"
    loss_name = "squared error"
    skill_name = "R²"
    has_distributions = True
    is_plain_column = True
    phrases = PHRASES

    # Statistics

    @property
    def width(self) -> int:
        return 3

    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        return Moments.count(nodes, outcomes, weights, n_nodes)

    def root_stats(self, outcomes: Array, weights: Floats | None) -> Floats:
        if not len(outcomes):
            return np.zeros((1, self.width))
        weight = float(len(outcomes) if weights is None else weights.sum())
        offsets = outcomes - outcomes[0]  # so that a large offset costs no precision
        mean = np.average(offsets, weights=weights)
        variance = np.average((offsets - mean) ** 2, weights=weights)
        return np.array([[weight, outcomes[0] + mean, weight * variance]])

    # Losses

    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        return stats.squared_error + stats.total * (stats.mean - fitted) ** 2

    # Estimates

    def estimates(self, tree: CountedTree) -> Estimates:
        stats = tree.counts.weighted

        def within_spread(level: slice, own: Floats, step: Floats, prior_shares: Floats) -> Floats:
            """The step toward the parent, kept within the spread of rows that outweigh it."""
            limit = np.where(prior_shares < 0.5, stats.spread[level, None] / 2, np.inf)
            return prior_shares * step.clip(-limit / prior_shares, limit / prior_shares)

        means = shrunk(tree, stats.mean[:, None], stats.total, within_spread)[:, 0]
        return Estimates(made_monotone(tree, means), None)

    # Figures of any rows

    def measured(self, tree: CountedTree, stats: NodeStats) -> SampleMeans:
        means = self.values(tree, stats)
        variances = stats.squared_error / np.where(stats.total > 0, stats.total, np.nan)
        floor, skew = self._floor_and_skew(tree)
        pooled_means, pooled_variances = _with_ancestors(tree, PRIOR_ROWS * max(skew, 1))
        if skew <= 1:
            return SampleMeans(means, stats.total, variances, pooled_variances)
        with np.errstate(invalid="ignore", divide="ignore"):
            growth = np.fmax(variances / (means - floor), pooled_variances / (pooled_means - floor))
        return SampleMeans(means, stats.total, variances, pooled_variances, floor, growth)

    def figures(self, counts: Counts) -> dict[str, Floats]:
        unknown = np.full((len(counts.rows), len(PERCENTILES)), np.nan)
        known = counts.distributions.percentiles if counts.distributions else unknown
        return dict(zip(PERCENTILES, known.T, strict=True))

    def _floor_and_skew(self, tree: CountedTree) -> tuple[float, float]:
        """What shows whether the target has a long tail.

        Returns:
            Its least value, and its variance over the square of the mean's height above that. The
            second is 1 for an exponential distribution, and more for a long tail.
        """
        if self.profile is None or self.profile.first is None:
            return -np.inf, 0.0
        floor, everyone = self.profile.first, tree.counts.population
        height = float(everyone.mean[0]) - floor
        variance = float(everyone.squared_error[0] / everyone.total[0])
        return floor, variance / height / height if height > 0 else 0.0

    def scores(
        self, groups: NodeStats, answers: Floats, rows: AnsweredRows | None
    ) -> dict[str, float]:
        squared_error = self.loss_on(groups, answers).sum()
        scores = {"rmse": float(np.sqrt(squared_error / groups.total.sum()))}
        if rows:
            misses = abs(rows.outcomes - rows.answers)
            scores["mae"] = float(np.average(misses, weights=rows.weights))
        return scores

    # Saved form

    def limits(self, places: Ints) -> tuple[Floats, Floats]:
        largest = np.finfo(float).max
        return np.array([0, -largest, 0])[places], np.array([MAX_WEIGHT, largest, np.inf])[places]

    def check_loaded(self) -> None:
        require(
            self.numeric and self.span is None, "its target is not of the kind that it predicts"
        )

    # How figures are written

    @property
    def number_style(self) -> NumberStyle:
        return "duration" if self.kind is Kind.DURATION else "amount"

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        return format_amount(self, float(value), spread)

    def resolution(self, tree: CountedTree) -> float:
        return tree.counts.weighted.spread.item(0) / 10

    def terms(self, tree: CountedTree, figures: Mapping[str, Floats], shorten: Shorten) -> Terms:
        spreads = tree.counts.weighted.spread[tree.answering_node]
        write = cache(partial(self.figure_text, spread=self.resolution(tree)))
        is_alone = tree.counts.rows.total[tree.answering_node] == 1
        lows, highs = figures["p10"], figures["p90"]
        # A range is written from two figures, so its slot holds the index of its node.
        with_range = np.where(np.isnan(lows + highs), np.nan, np.arange(len(tree)))
        return {
            "spread": NodeTerm(spreads, self.figure_text),
            "median": NodeTerm(figures["median"], write),
            "range": NodeTerm(
                with_range, lambda at: f"{write(lows[int(at)])} to {write(highs[int(at)])}"
            ),
            "alone": NodeTerm(np.where(is_alone, 1, np.nan), lambda _: ""),
            "has_range": None if np.isnan(with_range).all() else "",
        }

    def worksheet_columns(self, branches: NodeStats, parent: NodeStats) -> Mapping[str, NodeTerm]:
        write = partial(format_estimate, spread=parent.spread.item(0))
        return {"mean": NodeTerm(branches.mean, write)}


class MeanReader(KindReader):
    """Reads a target of numbers or durations."""

    target_type: ClassVar[type[Target]] = Means
    stores_numbers = True

    @classmethod
    def read_new(cls, target: Target, roles: Roles) -> Labels:
        frame = roles.target.frame
        cells = frame.read_as(roles.target.name, target)
        assert not isinstance(cells, Categories)
        values, blank = as_floats(cells), blanks(cells)
        if (infinite := np.isinf(values)).any():
            raise GaintreeError(
                f"The target {target.name!r} is infinite in {frame.place(first_row(infinite))}. "
                "Leave that row out, or make its target blank."
            )
        return Labels(target.outcomes(np.where(blank, 0.0, values), None), ~blank, blank)

    def to_store(self, frame: Frame, name: str, cells: Cells) -> Cells:
        """The cells as numbers, even where the batch holds them as text."""
        numbers = encode_numbers(frame, name, cells, None)
        return replace(
            cells_of_kind(numbers.column.kind, numbers.values),
            notation=numbers.column.notation,
            blanked_texts=numbers.column.blanks,
        )

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        numbers = encode_numbers(frame, name, cells, counts)
        return Encoded(Means.of(numbers.column), numbers.values)

    def notices(
        self, frame: Frame, name: str, outcomes: Array, counts: Floats | None
    ) -> list[Notice]:
        return outlier_notice(frame, name, outcomes, counts)


def encode_numbers(frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
    """The target as finite numbers. Text that spells none is an error."""
    if isinstance(cells, Dates):
        raise GaintreeError(
            f"Regression needs numbers, but the target {name!r} holds dates. "
            "Convert them, for example to days since a start."
        )
    if isinstance(cells, Categories):
        numbers = coerce_numbers(name, cells, frame.place)
        if (invalid := blanks(numbers)).any():
            row = first_row(invalid)
            raise GaintreeError(
                f"Regression needs numbers, but in the target {name!r}, {frame.place(row)} has "
                f"{cells.values[cells.codes[row]]!r}. Correct it, or name the target in `numeric` "
                "to leave such rows out.",
                cures=[Cure("Leave such rows out", {"numeric": [name]})],
            )
        cells = numbers
    encoded = encode(name, cells, counts)
    if max(-encoded.values.min(), encoded.values.max()) > LARGEST_TARGET:
        row = first_row(abs(encoded.values) > LARGEST_TARGET)
        raise GaintreeError(
            f"In the target {name!r}, {frame.place(row)} has {encoded.values[row]}, but regression "
            f"needs finite numbers no larger than {LARGEST_TARGET}. Correct or remove that row."
        )
    return encoded


def _with_ancestors(tree: CountedTree, prior_rows: float) -> Floats:
    """Each node's mean and variance, pooled with its parent's.

    The two count equally where a node has `prior_rows` for each level above it, since each split
    has picked its rows for being alike.

    Returns:
        An array of 2 × nodes: the means, and then the variances.
    """
    stats, rows = tree.counts.population, tree.counts.rows.total
    pooled = np.array([stats.mean, stats.squared_error / np.maximum(stats.total, 1e-300)])
    prior_shares = 1 / (1 + (rows / prior_rows / np.maximum(tree.depths, 1)) ** 2)
    for level in tree.levels[1:]:
        pooled[:, level] += prior_shares[level] * (pooled[:, tree.parent[level]] - pooled[:, level])
    return pooled
