"""What the user asked of a greedy learner, checked and with its defaults filled in."""

from dataclasses import dataclass

from gaintree.support.progress import Progress


@dataclass(frozen=True)
class Job:
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float | None = None
    prune: bool = False
    split_first: tuple[int, ...] = ()
    worksheet: bool = False  # keep every candidate of every node
    progress: Progress | None = None
