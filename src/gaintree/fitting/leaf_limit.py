"""`max_leaves`: keeps the splits that growing best-first would have made."""

from gaintree.errors import GaintreeError
from gaintree.fitting.job import Job
from gaintree.fitting.pruning import best_first, is_forced
from gaintree.fitting.verdicts import verdicts_downward
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import PruningWorksheet

RULE = (
    "To keep to {max_leaves:,} leaves, the split that lowers the {measure} most is made first, "
    "for as long as there is room for its branches."
)


def within_leaf_limit(tree: Tree, job: Job) -> Tree:
    """The tree, cut to the job's `max_leaves`."""
    if job.max_leaves is None or tree.n_leaves <= job.max_leaves:
        return tree
    check_forced_leaves(tree, job.max_leaves)
    loss = tree.method.criterion.loss(tree.counts.weighted)
    kept = best_first(tree, loss, job.max_leaves)
    if job.worksheet:
        measure = f"{tree.method.impurity} times {'weight' if tree.counts.is_weighted else 'rows'}"
        rule = RULE.format(max_leaves=job.max_leaves, measure=measure)
        job.prunings.append(
            PruningWorksheet(tree, measure, rule, verdicts_downward(tree, kept, loss))
        )
    return tree.pruned(kept)


def forced_leaves(tree: Tree) -> int:
    """The number of leaves that the splits of `split_first` make by themselves."""
    return 1 + int((tree.splits.n_branches[is_forced(tree)] - 1).sum())


def check_forced_leaves(tree: Tree, max_leaves: int) -> None:
    if (needed := forced_leaves(tree)) > max_leaves:
        raise GaintreeError(
            f"The splits of `split_first` make {needed} leaves, and `max_leaves` is {max_leaves}. "
            "Raise it, or name fewer columns."
        )
