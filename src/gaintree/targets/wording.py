"""What each kind of target says about a tree's nodes. Every output takes its words from here."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import ClassVar, Literal, NamedTuple

from gaintree.support.arrays import Floats
from gaintree.tree.answers import as_weighted, decision_text, is_plain
from gaintree.tree.formatting import VALUES_KEPT, format_rows, format_share, format_value
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree

FIFTH = 0.2
LISTED_CLASSES = 3  # a target with more has only a node's largest class listed
TELLING_SHARE = 0.01  # of the rows; a smaller node does not stretch the scale of colours

NumberStyle = Literal["count", "share", "ratio", "amount", "duration"]
Shorten = Callable[[str], str]  # fits a name that the user gave into the room that a card has


class Scale(NamedTuple):
    """The range of values over which nodes are shaded."""

    values: Floats  # of each node
    low: float
    high: float
    low_text: str
    high_text: str
    warm: bool  # whether it is drawn in warm colours, as a risk is


class ClassPart(NamedTuple):
    """One class at a node."""

    code: int
    rows: float
    share: float  # by weight


class Performance(NamedTuple):
    """How a tree does on one table."""

    name: str  # `training` or `test`
    ended: NodeStats  # the rows that end at each node
    everyone: NodeStats  # all of them, as one node
    skill: float
    auc: float  # NaN where it has no meaning
    overall: float  # the figure that `Target.value_name` names, of all the rows
    top_fifth: float  # the same, of the fifth that the tree ranks highest


class CurveAxes(NamedTuple):
    """What a chart of survival curves calls its axes."""

    time: str
    share: str
    horizon: float
    unit: float  # the time that one step of the axis stands for


class Wording(ABC):
    """The words for one tree. Nodes go by their indices."""

    legend_note: ClassVar[str] = ""
    answer_heading: ClassVar[str] = ""  # of the segments' answers, unless those are the estimates
    total_name: ClassVar[str]  # what the segments capture a part of

    def __init__(self, tree: Tree) -> None:
        self.tree, self.target = tree, tree.target
        self.name = format_value(tree.target.name)
        # Writes a rate or a mean. One node's is written many times in a row.
        self.value = lru_cache(VALUES_KEPT)(partial(tree.target.value_text, tree))

    # The whole tree

    @property
    def subject(self) -> str:
        """What the tree predicts: `price`, or `status = bad`."""
        return self.name

    @property
    def legend_title(self) -> str:
        return self.name

    @property
    def answer_meaning(self) -> str:
        """A sentence on what an exported tree's answers are, if the target's name does not say."""
        return decision_text(self.tree)

    @property
    def segments_note(self) -> str:
        """What the table of segments must explain, if anything."""
        return ""

    @property
    def figure_name(self) -> str:
        """What a node's value is: `mean of price`, or `chance of left by 12 months`."""
        return f"{self.target.value_name} of {self.subject}"

    @property
    def aim(self) -> str:
        """What follows `The tree will predict`."""
        return f"the {self.figure_name}"

    @property
    def ranks(self) -> bool:
        """Whether all nodes' values measure one thing, so that they can be put in order."""
        return True

    @property
    def curve_axes(self) -> CurveAxes:
        """Only a target that has `curves` is asked for these."""
        raise NotImplementedError

    @property
    def value_heading(self) -> str:
        return self.target.value_name

    @property
    @abstractmethod
    def number_style(self) -> tuple[NumberStyle, float]:
        """How a page writes a value, and the spread that its digits must resolve."""

    def figure_style(self, name: str) -> tuple[NumberStyle, float]:
        """The same for a figure of a segment, by its name in a Segment."""
        if name.endswith("rows"):
            return "count", 0.0
        if name.endswith(("share", "capture")):
            return "share", 0.0
        return ("ratio", 0.0) if name == "lift" else self.number_style

    @property
    @abstractmethod
    def scale(self) -> Scale | None:
        """None if nodes take the colours of their classes."""

    def _scale_of_answers(self, warm: bool) -> Scale:
        """The range of the answers, without those of a few rows that lie far outside it."""
        answers, rows = self.tree.answers, self.tree.counts.rows.total
        telling = answers[rows >= TELLING_SHARE * rows[0]]
        low, high = float(answers.min()), float(answers.max())
        low_text, high_text = self.value(low), self.value(high)
        reach = (telling.max() / 2 - telling.min() / 2) or math.inf
        if low < telling.min() - reach:
            low = float(telling.min())
            low_text = f"{self.value(low)} or less"
        if high > telling.max() + reach:
            high = float(telling.max())
            high_text = f"{self.value(high)} or more"
        return Scale(answers, low, high, low_text, high_text, warm)

    @property
    @abstractmethod
    def weighting(self) -> str:
        """Sentences on which figures are weighted. Empty for a tree without weights."""

    @property
    @abstractmethod
    def value_meaning(self) -> str:
        """A sentence on what a segment's value is."""

    @cached_property
    def values(self) -> list[float]:
        """The rate or mean of each node's rows. NaN where it has none."""
        return self.target.values(self.tree, self.tree.counts.population).tolist()

    @cached_property
    def rows(self) -> list[float]:
        return self.tree.counts.rows.total.tolist()

    @cached_property
    def shares(self) -> list[float]:
        """Each node's share of the rows, or of their weight."""
        totals = self.tree.counts.population.total
        return (totals / totals[0]).tolist()

    # Values and answers

    @abstractmethod
    def value_phrase(self, value: float, shorten: Shorten = str) -> str:
        """A value with what it measures: `10.7% bad`, `85% right` or `12.5 on average`."""

    @abstractmethod
    def answer_text(self, answer: float) -> str:
        """One of `Tree.answers`."""

    def monotone_phrase(self, estimate: float) -> str:
        """One of `Target.monotone_estimates`, as in `a mean of 12.5`."""
        return f"a {as_weighted(self.tree, self.target.value_name)} of {self.value(estimate)}"

    def answer(self, node: int) -> str:
        return self.answer_text(self.tree.answers.item(node))

    # A node in a line of text

    def share(self, node: int) -> str:
        return format_share(self.shares[node])

    def share_phrase(self, node: int) -> str:
        return (
            f"{self.share(node)} of {'the weight' if self.tree.counts.has_row_weights else 'rows'}"
        )

    def figures(self, node: int, brief: bool = False) -> str:
        """`10.7% bad, 5% of rows`, as far as those are shown."""
        parts = self._leading_figures(node, brief)
        if node and self.rows[node] and not is_plain(self.tree):
            parts.append(self.share_phrase(node))
        return ", ".join(filter(None, parts))

    def counts(self, node: int) -> str:
        """`no: 9, yes: 5`, or `14 rows, spread 2.5`."""
        return self._counts(node) if self.rows[node] else "no rows"

    def evidence(self, node: int, brief: bool = False) -> str:
        """`10.7% bad, 5% of rows; good: 267, bad: 32`."""
        return "; ".join(filter(None, [self.figures(node, brief), self.counts(node)]))

    def split_summary(self, node: int) -> str:
        """For a split's line of an outline. Only the root has its counts."""
        if not self.rows[node]:
            return "no rows"
        return self.figures(node, brief=True) if node else self.evidence(node)

    @abstractmethod
    def _leading_figures(self, node: int, brief: bool) -> list[str]: ...

    @abstractmethod
    def _counts(self, node: int) -> str: ...

    @abstractmethod
    def rule_figures(self, node: int) -> tuple[dict[str, float], list[str]]:
        """The fields of a leaf's Rule that suit this kind, and the same in words."""

    @abstractmethod
    def conclusion(self, node: int, rows: str) -> str:
        """The sentence that ends an explanation: a node's answer, and how it follows from its rows.

        `rows` says which those are, as in `299 training rows at node 2`.
        """

    # A node as a card, in a tree that has a `scale`

    @abstractmethod
    def headline(self, node: int, shorten: Shorten = str) -> str:
        """The one figure of a split's card."""

    @abstractmethod
    def leaf_lines(self, node: int, answer: float, shorten: Shorten = str) -> tuple[str, str]:
        """The title of a leaf's card, and the line under it."""

    def folded_lines(self, node: int, shorten: Shorten = str) -> tuple[str, str]:
        """The same for a node in place of leaves that differ. The second line may be empty."""
        return self.leaf_lines(node, self.tree.answers.item(node), shorten)

    def mix(self, node: int) -> list[ClassPart]:
        """The classes that a node holds, if the target has any."""
        return []

    def weighted_note(self, node: int, brief: bool = False) -> str:
        """What weights made of a node's figure, if that needs saying."""
        return ""

    # A node in the report

    @abstractmethod
    def sentences(self, node: int, low: float, high: float) -> list[str]:
        """What a node's rows show. `low` and `high` are a 95% interval for their value."""

    @abstractmethod
    def estimate_note(self, node: int) -> str:
        """Why the estimate is not just the figure of the node's rows. Empty if they read alike."""

    def branch_phrase(self, node: int) -> str:
        """A node's figure, to set beside that of another branch."""
        return self.value_phrase(self.values[node])

    def range_of_means(self, least: float, greatest: float) -> str:
        """The values of two branches, from their `stats.mean`. Empty if that does not give them."""
        return f"{self.value(greatest)} against {self.value(least)}"

    def _why_estimated(self) -> str:
        if self.tree.counts.has_class_weights:
            return "follows the class weights"
        return "is smoothed, so that a few rows cannot sway it"

    def basis(self, node: int) -> str:
        """What a node's answer rests on, to follow its number."""
        if not self.rows[node]:
            return "which had no training rows, and so answers as its parent does"
        return f"which had {format_rows(self.rows[node])} in training"

    @property
    @abstractmethod
    def branch_headings(self) -> list[str]:
        """Of a table with a row for each branch, after the branch's size."""

    @abstractmethod
    def branch_cells(self, node: int) -> list[str]: ...

    # A node in the worksheet

    @abstractmethod
    def sheet_summary(self, node: int) -> list[str]:
        """Lines on what the node's rows hold."""

    @abstractmethod
    def sheet_columns(self, node: int, branches: NodeStats) -> tuple[list[str], list[list[str]]]:
        """Headings, and the cells under them for each branch of a split that was tried there."""

    def leaf_reason(self, node: int) -> str:
        """Why a leaf gives its answer, if that needs saying."""
        return ""

    def score_unit(self, node: int) -> float:
        """The size against which scores at a node are judged to tie."""
        return 1.0

    # The findings at the top of the report

    @abstractmethod
    def overall(self, training: Performance) -> str:
        """A sentence on the target in all the rows."""

    @abstractmethod
    def score(self, performance: Performance) -> str:
        """The one score that matters most."""

    @abstractmethod
    def score_meaning(self, performance: Performance) -> str:
        """A sentence on what that score means."""

    def concordance(self, ended: NodeStats) -> float | None:
        """That of the rows that end at each node, if the target is a time to an event."""
        return None

    @abstractmethod
    def top_fifth(self, performance: Performance) -> tuple[str, str, str]:
        """A heading, a figure and a sentence on the fifth of the rows that rank highest."""

    def highlight(self, node: int, value: float, shorten: Shorten = str) -> str:
        """The figure of a segment that stands out."""
        return self.value_phrase(value, shorten)
