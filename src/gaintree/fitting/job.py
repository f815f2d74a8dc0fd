"""What the user asked of a greedy learner, checked and with its defaults filled in."""

from dataclasses import dataclass, field

from gaintree.fitting.validation import Validation
from gaintree.fitting.verdicts import verdicts_upward
from gaintree.support.arrays import Flags, Floats
from gaintree.support.progress import Progress
from gaintree.tree.decision import Decision
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningWorksheet


@dataclass(frozen=True)
class Job:
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float | None = None  # real rows
    prune: bool = False
    split_first: tuple[int, ...] = ()
    worksheet: bool = False  # keep every candidate of every node, and fill `prunings`
    progress: Progress | None = None
    criterion: str | None = None  # one of the algorithm's `criteria`, or None for its first
    monotone: tuple[tuple[int, int], ...] = ()  # a column, and 1 or -1 for class 1 or the mean
    decision: Decision = field(default_factory=Decision)
    class_weights: tuple[
        float, ...
    ] = ()  # how much each class matters to the decision, if that differs
    validation: Validation | None = None  # takes the place of the algorithm's own pruning
    prunings: list[PruningWorksheet] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # for the learner to add to

    def pruned(self, tree: Tree, kept: Flags, loss: Floats, measure: str, rule: str) -> Tree:
        """`tree.pruned(kept)`. A worksheet shows the `rule`, and the `loss` at each split."""
        if self.worksheet:
            verdicts = verdicts_upward(tree, kept, loss)
            self.prunings.append(PruningWorksheet(tree, measure, rule, verdicts))
        return tree.pruned(kept)

    def validated(self, tree: Tree) -> Tree:
        """The tree, pruned against the validation rows."""
        assert self.validation is not None
        return self.validation.pruned(tree, self.prunings if self.worksheet else None)
