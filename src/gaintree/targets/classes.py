"""A target of classes: a node answers with a label, and has a probability for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaintree import limits
from gaintree.cells.conversion import as_categories, as_floats, blanks, is_whole, present, recoded
from gaintree.cells.frame import BLANK, UNSEEN, Categories, Cells, Frame, Numbers
from gaintree.cells.matcher import Matcher, parse_scalar
from gaintree.cells.numerals import is_plain
from gaintree.columns.encoding import Encoded
from gaintree.columns.levels import in_levels
from gaintree.columns.roles import Roles
from gaintree.errors import GaintreeError, require
from gaintree.support.arrays import Array, Floats, Ints, sums
from gaintree.targets.labels import classes_of, listed_labels, two_classes
from gaintree.targets.reading import (
    UNKNOWN_LABELS,
    KindReader,
    Labels,
    TargetRequest,
    without_unknown,
)
from gaintree.targets.shrinkage import shrunk
from gaintree.tree.column import Kind, Value
from gaintree.tree.counted import CountedTree
from gaintree.tree.criterion import Criterion
from gaintree.tree.decision import Decision
from gaintree.tree.estimates import MOST_DENSE_CLASSES, Estimates, Probabilities, with_exact_ties
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_share
from gaintree.tree.intervals import Proportions
from gaintree.tree.monotone import made_monotone
from gaintree.tree.phrases import NumberStyle, Phrases
from gaintree.tree.stats import ClassCounts, NodeStats
from gaintree.tree.target import Target


@dataclass(frozen=True)
class Classes(Target):
    """A target whose categories are the classes. An outcome is a class's code, as an int32."""

    kind_name = "classes"
    task = purpose = "classification"
    has_classes = takes_positive = True
    is_plain_column = True
    criterion = Criterion.GINI
    criteria = (Criterion.GINI, Criterion.ENTROPY, Criterion.ERRORS)
    stats_type = ClassCounts
    value_name = "rate"
    loss_name = "errors"
    # Most of what is said of classes depends on the decision, and is in `ClassWording`.
    phrases = Phrases(total_name="that class", answer_heading="predicts", basis="")

    @property
    def skill_meaning(self) -> str:
        return "R² of its probabilities, where 1 is perfect"

    # Statistics

    @property
    def width(self) -> int:
        return len(self.categories)

    def count(
        self, nodes: Ints, outcomes: Array, weights: Floats | None, n_nodes: int
    ) -> NodeStats:
        return ClassCounts.count(nodes, outcomes, weights, n_nodes, self.width)

    def root_stats(self, outcomes: Array, weights: Floats | None) -> Floats:
        if self.width == 2 and weights is None:  # `sums` would first widen the codes
            ones = np.count_nonzero(outcomes)
            return np.array([[len(outcomes) - ones, ones]], np.float64)
        return sums(outcomes, weights, self.width)[None]

    def strata(self, outcomes: Array) -> Ints:
        return outcomes.astype(np.int64)

    # Losses

    def loss(self, stats: NodeStats) -> Floats:
        return stats.total - stats.largest

    def loss_on(self, stats: NodeStats, fitted: Array) -> Floats:
        return stats.total - stats.of_class(fitted)

    # Estimates

    def estimates(self, tree: CountedTree) -> Estimates:
        how, probabilities = tree.estimation, _smoothed(tree)
        if self.width <= MOST_DENSE_CLASSES and (how.shrinkage or how.monotone):
            weights = tree.counts.weighted.total + how.smoothing
            dense = shrunk(tree, probabilities[:], weights, _step_keeping_the_margin)
            if how.monotone and self.width == 2:
                rates = made_monotone(tree, dense[:, 1])
                dense = np.column_stack([1 - rates, rates])
            listed = ClassCounts.from_dense(with_exact_ties(dense))
            probabilities = Probabilities(listed, np.zeros(len(tree)))
        return Estimates(probabilities.answers(tree.decision), probabilities)

    def monotone_estimates(self, tree: CountedTree) -> Floats:
        """The probability of the second class."""
        return tree.probabilities.of_class(1)

    def predictions(self, answers: Array) -> Array:
        """The labels of these codes, as an array of the type in which the classes were given."""
        types = set(map(type, self.categories))
        if types in ({int}, {float}, {bool}):
            labels = np.array(self.categories)
            if type(labels[:1].tolist()[0]) in types:
                return labels[answers]
        return np.array(self.categories, object)[answers]

    def labels(self, answers: Array) -> list[Value]:
        return [self.categories[code] for code in answers.tolist()]

    def require_classes(self, cure: str) -> None:
        """Refuses nothing, since this target has classes."""

    def blend(self, tree: CountedTree, parts: Sequence[tuple[int, float]]) -> Value:
        chances = np.sum([share * tree.probabilities[node] for node, share in parts], axis=0)
        return self.categories[tree.decision.choose(chances[None])[0]]

    def blends(
        self, tree: CountedTree, rows: Ints, nodes: Ints, shares: Floats
    ) -> dict[str, Array]:
        mixed = with_exact_ties(tree.probabilities.mixed(rows, nodes, shares))
        return {"prediction": self.predictions(tree.decision.choose(mixed)), "probability": mixed}

    # Figures of any rows

    def ranks(self, decision: Decision) -> bool:
        return decision.positive is not None

    def values(self, tree: CountedTree, stats: NodeStats) -> Floats:
        """The share of the positive class or, if there is none, of each node's own answer."""
        return stats.of_class(_rated_class(tree)) / np.where(stats.total > 0, stats.total, np.nan)

    def measured(self, tree: CountedTree, stats: NodeStats) -> Proportions:
        return Proportions(self.values(tree, stats), stats.total)

    def estimated_values(self, tree: CountedTree) -> Floats:
        return tree.probabilities.of_class(_rated_class(tree))

    def lifts(self, tree: CountedTree, stats: NodeStats, everyone: NodeStats) -> Floats:
        overall = everyone[0][_rated_class(tree)] / (everyone.total[0] or np.nan)
        return self.values(tree, stats) / np.where(overall > 0, overall, np.nan)

    # Saved form

    def check_loaded(self) -> None:
        require(
            self.kind is Kind.CATEGORY and self.span is None,
            "its target is not of the kind that it predicts",
        )
        require(
            1 <= self.width <= limits.MAX_CLASSES,
            f"it does not have from 1 to {limits.MAX_CLASSES:,} classes",
        )

    # How figures are written

    @property
    def number_style(self) -> NumberStyle:
        return "share"

    def figure_text(self, value: float, spread: float = 0.0) -> str:
        return format_share(value)

    def prediction_text(self, written: str) -> str:
        return written

    def format_score(self, score: float) -> str:
        return f"{score:z.6f}"


@dataclass(frozen=True)
class ClassReader(KindReader):
    """Reads a target of labels as classes."""

    target_type = Classes
    is_guessed: bool = False  # whether the cells, and no option, said that they are classes

    @classmethod
    def for_request(cls, request: TargetRequest) -> "ClassReader":
        if listed := listed_labels(request.options.positive):
            return ListReader(listed=listed)
        levels = request.roles.levels.get(request.roles.target.name)
        return LevelReader(levels=levels) if levels else cls()

    @classmethod
    def read_new(cls, target: Target, roles: Roles) -> Labels:
        cells = roles.target.frame.read_as(roles.target.name, target)
        if set(UNKNOWN_LABELS).isdisjoint([*target.categories, *target.listed]):
            cells = without_unknown(cells)
        found = two_classes(cells, target.listed) if target.listed else as_categories(cells)
        class_codes = np.array([BLANK, *map(Matcher.of(target).code, found.values)])
        codes = class_codes[found.codes.astype(np.intp) + 1]
        unknown = replace(found, codes=np.where(codes == UNSEEN, found.codes, BLANK))
        return Labels(np.maximum(codes, 0), codes >= 0, blanks(cells), unknown)

    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        """The labels. A file's `3.1` and `3.10` stay two of them."""
        cells = super().read(frame, name, kind)
        if kind is None and type(cells) is Numbers and not is_whole(cells):
            typed = frame.read(name, Kind.CATEGORY)
            if isinstance(typed, Categories) and _kept_as_text(typed):
                return replace(typed, codes=np.where(blanks(cells), BLANK, typed.codes))
        return cells

    def keeps_as_text(self, typed: Categories) -> bool:
        return True

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        classes = classes_of(cells)
        self.check_distinct(name, lambda: len(classes.values))
        labels = tuple(classes.values)
        target = Classes(name, Kind.CATEGORY, labels, classes.spellings, classes.notation)
        return Encoded(target, classes.codes.astype(np.int32))

    def check_numbers(self, frame: Frame, name: str, cells: Numbers, counts: Floats | None) -> None:
        if self.is_guessed and _looks_counted(cells, counts):
            frame.notices.append(
                f"The target {name!r} looks like a count, but was read as classes, so most leaves "
                "may just say 0. For the mean count, set `task` to regression. For a rate, name "
                "the time at risk in `exposure`."
            )

    def check_distinct(self, name: str, count: Callable[[], int]) -> None:
        if (n_classes := count()) > limits.MAX_CLASSES:
            raise GaintreeError(
                f"The target {name!r} has {n_classes:,} classes, and the limit is "
                f"{limits.MAX_CLASSES:,}. Check that it is the right column; for numbers, use "
                "regression with cart or compact."
            )


@dataclass(frozen=True)
class LevelReader(ClassReader):
    """Reads classes whose order `ordered` gives."""

    levels: Sequence[Value] = ()

    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        cells = as_categories(frame.read(name, kind))
        return in_levels(name, cells, self.levels, frame.place) if present(cells) else cells

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        """The target with its classes in order. A level that no row has is not a class."""
        assert isinstance(cells, Categories)
        found = super().encode(frame, name, cells, counts)
        classes = found.column.categories
        order = [classes.index(level) for level in cells.values if level in classes]
        target = replace(found.column.keeping(order), ordinal=True)
        return Encoded(target, np.argsort(order).astype(np.int32)[found.values])


@dataclass(frozen=True)
class ListReader(ClassReader):
    """Reads labels as two classes: those that `positive` lists, and all the others."""

    listed: tuple[Value, ...] = ()

    def read(self, frame: Frame, name: str, kind: Kind | None) -> Cells:
        return two_classes(super().read(frame, name, kind), self.listed)

    def encode(self, frame: Frame, name: str, cells: Cells, counts: Floats | None) -> Encoded:
        labels = as_categories(cells)
        names = two_classes(labels, self.listed).values
        found = {*labels.spellings, *(labels.values[code] for code in present(labels))}
        for label in self.listed:
            if str(label) not in found:
                raise GaintreeError(
                    f"`positive` lists {label!r}, which no row of {name!r} has. Check its spelling."
                )
        if names[1] not in found:
            raise GaintreeError(f"`positive` lists every label of {name!r}. Leave some out.")
        codes = recoded(labels.codes, np.array(list(map(names.index, labels.values)), np.int32))
        target = Classes(name, Kind.CATEGORY, tuple(names), listed=self.listed)
        return Encoded(target, codes.astype(np.int32))


def _kept_as_text(typed: Categories) -> bool:
    """Whether two texts spell one fraction, as `3.1` and `3.10` do. `4` and `4.0` do not count."""
    texts = [value.replace(",", ".") for value in typed.values if isinstance(value, str)]
    fractions = [number for number in map(parse_scalar, texts) if number and number % 1 > 0]
    return len(set(fractions)) < len(fractions) and any(map(is_plain, texts))


def _looks_counted(cells: Numbers, counts: Floats | None) -> bool:
    """Whether whole numbers start 0, 1, 2, and grow rarer as counts of events do."""
    if cells.values.max() < 2 or cells.values.min() != 0 or not is_whole(cells):
        return False
    values = as_floats(cells)
    none, one, two, more = np.bincount(values.clip(max=3).astype(np.intp), counts, 4)
    return bool(none > one > two > 0 and none > more)


def _rated_class(tree: CountedTree) -> int | Ints:
    """The class whose rate is given: the positive one, or else each node's own answer."""
    return tree.answers if tree.decision.positive is None else tree.decision.positive


def _smoothed(tree: CountedTree) -> Probabilities:
    """Each node's class shares, after the tree's smoothing is spread evenly over the classes."""
    counts = tree.counts.weighted.take(tree.answering_node)
    # Fractional weights that tie may differ by rounding, which must not pick the class.
    most = counts.largest[counts.owners]
    tied = counts.amounts >= most - np.minimum(TIE * most, 0.5)
    counts = replace(counts, amounts=np.where(tied, most, counts.amounts))
    extra = tree.estimation.smoothing / counts.width
    whole = counts.total + tree.estimation.smoothing
    listed = replace(counts, amounts=(counts.amounts + extra) / whole[counts.owners])
    return Probabilities(listed, extra / whole)


def _step_keeping_the_margin(
    level: slice, own: Floats, step: Floats, prior_shares: Floats
) -> Floats:
    """The step toward the parent, cut short where it would halve the likeliest class's margin."""
    likeliest = np.arange(len(own)), own.argmax(axis=1)
    margin, closing = own[likeliest][:, None] - own, step - step[likeliest][:, None]
    shares = np.divide(margin, 2 * closing, np.ones_like(own), where=(closing > 0) & (margin > 0))
    return np.minimum(prior_shares, shares.min(axis=1, keepdims=True)) * step
