"""What an algorithm asks of the search for splits."""

from dataclasses import dataclass
from enum import Enum, auto

from gaintree.tree.criterion import Criterion

SLACK = 1e-6  # so that rounding does not decide whether a branch is too small


class Blanks(Enum):
    """Where a split sends the rows whose cell is blank."""

    OWN_BRANCH = auto()
    SHARED = auto()  # down every branch, in proportion to its weight
    LEARNED_SIDE = auto()  # to the side that gives the higher gain
    RIGHT = auto()  # of every threshold


@dataclass(frozen=True)
class Search:
    """Which splits to try, and how to score them."""

    criterion: Criterion
    blanks: Blanks
    subsets: bool  # categories go two ways, and not one way each
    min_leaf: float = 0.0  # in real rows
    side_share: float = 0.0  # each side of a threshold needs this share of the weight,
    side_cap: float = 0.0  # or this weight if that is less
    most_exhaustive: int = 0  # up to so many categories, every subset is tried where that matters
    singles: bool = False  # whether a subset is always one category
    tolerance: float | None = None  # for tied gains; by default relative to the impurity
    # For each column, 1 or -1 if the mean, or the share of class 1, may only rise or only fall
    # across its cuts, or else 0. Only for two-way splits.
    directions: tuple[int, ...] = ()

    @property
    def bounded(self) -> bool:
        """Whether nodes need bounds, by which the directions also hold between subtrees."""
        return bool(self.directions)
