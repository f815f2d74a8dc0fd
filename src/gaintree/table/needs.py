"""What the algorithm that will learn from a table asks of its typing."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from gaintree.table.table import Table


def _never(_: object) -> bool:
    return False


@dataclass(frozen=True)
class AlgorithmNeeds:
    """The settings by which the typing of a table depends on the algorithm."""

    name: str  # for a message
    only_classifies: bool = False
    # Up to so many rows with classes, a column of a few whole numbers holds categories.
    few_codes_up_to: float = 0
    # Whether it takes the parts of dates, and scales in order, in this table or in a large one.
    interprets: Callable[[Table | None], bool] = _never
    monotone: Collection[str] = ()  # the columns in which the tree must be monotone
    min_leaf: float | None = None
