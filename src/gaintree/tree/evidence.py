"""Why each split was chosen, as a model keeps it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple, Self

import numpy as np

from gaintree.support.arrays import Array, Flags, Floats, Ints
from gaintree.tree.criterion import Criterion
from gaintree.tree.formatting import format_leaves, with_noun

TIE = 1e-9  # scores this close, relative to the node's impurity, are equal
# The fields of Competitors that are nodes × places.
COMPETITOR_TABLES = ("column", "threshold", "gain", "score", "eligible")


@dataclass(frozen=True)
class Method:
    """How a learner scores splits: its impurity, and the words for its score and its rule."""

    criterion: Criterion
    score: str  # what candidates are ranked by, such as "gain" or "gain ratio"
    rule: str  # sentences that say how the scores arose and how the winner is picked

    @property
    def impurity(self) -> str:
        """For people to read. Arithmetic goes by `criterion`."""
        return self.criterion.words


class Reason(IntEnum):
    """Why a split was chosen."""

    SCORED = 0  # the best score won; also the value at a leaf
    FORCED = 1  # named in `split_first`
    MERGED = 2  # consecutive splits on one column; the scores are those of the first
    REFITTED = 3  # moved or adjusted after growing; the scores are from when it was grown
    SEARCHED = 4  # part of the best whole tree, so it has no scores of its own
    BY_HAND = 5  # made in the editor; its own scores are first, and then those of the best columns
    KEPT = 6  # scored best on other rows, and kept by `refit`
    # For the rest, the split's own scores are first, and those of the best by itself are second.
    AHEAD = 7  # it does better than that one with the splits that follow, by its `lead`
    CHOSEN = 8  # nothing is known but those scores
    DECISIVE = 9  # it was chosen with the classes weighed by the costs or the recall
    TAUGHT = 10  # it was chosen with the help of a teacher
    RANKED = 11  # it was chosen on the ranks of the amounts
    SAMPLED = 12  # it was chosen on a sample of the rows


ON_OTHER_ROWS = (Reason.KEPT, Reason.REFITTED)  # the scores are not of the node's present rows
OVER_THE_BEST = tuple(reason for reason in Reason if reason >= Reason.AHEAD)


class CompetitorBranch(NamedTuple):
    """The smaller branch of a two-way split that was not made. Its threshold is kept apart."""

    column: int
    rows: float  # NaN if only its weight is known
    is_second: bool
    blank: bool  # whether it has the blanks
    codes: tuple[int, ...] = ()  # of its categories


@dataclass(frozen=True, eq=False)
class Competitors:
    """Each node's best few candidates, as arrays of nodes × places. The winner is first."""

    column: Ints  # int32; -1 in an empty place
    threshold: Floats  # NaN for a split that has none
    gain: Floats  # the fall in impurity
    score: Floats
    eligible: Flags  # False where the rule passed it over whatever its score
    # The last three have an entry for each node, which is NaN or None where it was not worked out.
    lead: Floats  # the skill that it adds with what follows, over the greedy best splits
    second_means: Floats  # nodes × 2: of the runner-up's smaller branch, and of its other
    second_branch: Array  # of objects: that smaller CompetitorBranch

    @classmethod
    def none(cls, n_nodes: int, places: int = 0) -> Self:
        shape = (n_nodes, places)
        return cls(
            np.full(shape, -1, np.int32),
            np.full(shape, np.nan),
            np.zeros(shape),
            np.zeros(shape),
            np.zeros(shape, bool),
            np.full(n_nodes, np.nan),
            np.full((n_nodes, 2), np.nan),
            np.full(n_nodes, None, object),
        )

    def take(self, nodes: Ints, kept: Flags) -> Self:
        """The competitors at these nodes, with none at each that is not `kept`."""
        taken = self.none(len(nodes), self.column.shape[1])
        taken.put(kept, self, nodes[kept])
        return taken

    def put(self, nodes: Array | slice, other: "Competitors", origins: Array | slice) -> None:
        """Gives these nodes the competitors of some nodes of `other`, which has no more places."""
        for name in COMPETITOR_TABLES:
            getattr(self, name)[nodes, : other.column.shape[1]] = getattr(other, name)[origins]
        self.lead[nodes] = other.lead[origins]
        self.second_means[nodes] = other.second_means[origins]
        self.second_branch[nodes] = other.second_branch[origins]


class StopReason(StrEnum):
    """What cut a search short."""

    TIME = "time limit"
    MEMORY = "memory limit"
    INTERRUPT = "interrupt"


@dataclass(frozen=True)
class Certificate:
    """What the `optimal` search proved."""

    proven: bool  # no tree within the limits has fewer errors, or as few with fewer leaves
    errors: float
    lower_bound: float  # on the errors of any tree within the limits
    leaves_lower_bound: int = 1  # on the leaves of any tree with no more errors than this one
    halt: StopReason | None = None

    def __str__(self) -> str:
        errors = with_noun(f"{self.errors:.10g}", "training error")
        if self.proven:
            better = "has fewer, or as few with" if self.errors else "does that with"
            return f"Proven optimal: {errors}, and no tree within the limits {better} fewer leaves."
        cause = {
            StopReason.INTERRUPT: "the search was interrupted",
            None: "the weights are too far apart to compare exactly",
        }.get(self.halt, f"the search reached its {self.halt}")
        if self.lower_bound < self.errors:
            bound = f"any tree within the limits has at least {self.lower_bound:.10g}"
        else:
            bound = (
                "no tree within the limits has fewer, and one with as few needs at least "
                f"{format_leaves(self.leaves_lower_bound)}"
            )
        return f"Not proven optimal, as {cause}: {errors}; {bound}."
