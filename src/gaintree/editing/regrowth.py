"""Learns again below a node, around the splits that were made by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gaintree.editing.monotone import is_clipped
from gaintree.editing.tables import EditorTables
from gaintree.errors import GaintreeError, Notice, warn_of
from gaintree.fitting.draft import grafted, in_subtree, subtree
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.members import RowsByNode
from gaintree.fitting.pruning import is_forced, pruning_path
from gaintree.fitting.validation import HeldOut, Validation
from gaintree.learners.task import Task
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Flags, Ints, sums
from gaintree.support.progress import Progress
from gaintree.tree.evidence import Competitors, Reason
from gaintree.tree.shape import breadth_first
from gaintree.tree.tree import Tree


def protected_splits(tree: Tree) -> Flags:
    """Marks the splits that growth keeps: those made by hand, and all that lead to one."""
    return tree.sum_upward((tree.reasons == Reason.BY_HAND).astype(float)) > 0


def grown_below(
    tables: EditorTables, tree: Tree, node: int, max_leaves: int | None, max_depth: int | None
) -> tuple[Tree, Sequence[str]]:
    """Learns again what is below a node. A limit that is None is the model's, for the whole tree.

    Returns:
        The new tree, and the learner's notices if it learned the whole tree.
    """
    if not tables.can_grow:
        raise GaintreeError(
            "This model was pruned against a second table, which it does not keep. "
            "To grow it, give that table again as `validation`."
        )
    job, depth, exhausted = tables.task.job, int(tree.depths[node]), None
    if max_depth is not None:
        job = replace(job, max_depth=depth + max_depth)
    elif job.max_depth is not None and job.max_depth <= depth:
        exhausted = "max_depth"
    if max_leaves is None and job.max_leaves is not None:
        max_leaves = max(job.max_leaves - tree.n_leaves, 0) + subtree(tree, node).n_leaves
        exhausted = "max_leaves" if max_leaves == 1 else exhausted
    notices: Sequence[str]
    with Progress("Growing") as progress:
        job = replace(job, max_leaves=max_leaves, progress=progress)
        if node or protected_splits(tree)[0]:
            grown, notices = _regrown(tree, node, tables.task, tables.source, job), ()
        else:
            grown, _, notices = tables.task.learned(job)
    if exhausted:
        text = (
            f"The model's own `{exhausted}` leaves no room below node {tree.numbers[node]}. "
            "Give this step a limit of its own."
        )
        warn_of([Notice(text, warns=True)])
    return grown, notices


def next_split(tables: EditorTables, tree: Tree) -> tuple[Tree, int]:
    """Splits the first leaf that can be split, as the algorithm would before any pruning.

    Returns:
        The new tree, and the number of that node.
    """
    task, job = tables.task, tables.task.job
    if not task.algorithm.best_first:
        raise GaintreeError(
            f"The {task.algorithm.name} algorithm does not grow one node at a time. "
            "Use id3, c4.5 or cart, or else `grow`."
        )
    leaves = splittable_leaves(tree, job)
    for leaf in leaves[np.argsort(tree.numbers[leaves])].tolist():
        one_level = replace(job, max_depth=int(tree.depths[leaf]) + 1, max_leaves=None)
        grown = grow(tables.source, tables.recipe, one_level, tree, [leaf])
        if len(grown) > len(tree) and grown.n_leaves <= (job.max_leaves or grown.n_leaves):
            return grown, int(tree.numbers[leaf])
    raise GaintreeError(
        f"The tree is finished: {task.algorithm.name} finds no leaf to split within its limits."
    )


def splittable_leaves(tree: Tree, job: Job) -> Ints:
    """The leaves whose rows differ in their target, and that the limits on size let be split."""
    deepest = np.inf if job.max_depth is None else job.max_depth
    has_room = job.max_leaves is None or tree.n_leaves < job.max_leaves
    return np.flatnonzero(
        tree.is_leaf & tree.counts.weighted.mixed & (tree.depths < deepest) & has_room
    )


def _regrown(tree: Tree, node: int, task: Task, source: MemorySource, job: Job) -> Tree:
    """The tree with all below a node learned again, but for the splits made by hand.

    The job's `max_depth` is for the whole tree, and its `max_leaves` for this node's subtree.
    """
    number = tree.numbers[node]
    base = tree.pruned(protected_splits(tree) | ~in_subtree(tree, node))
    node = int(np.argmax(base.numbers == number))
    leaves = np.flatnonzero(base.is_leaf & in_subtree(base, node))
    if job.max_leaves is not None and len(leaves) > job.max_leaves:
        raise GaintreeError(
            f"The splits that were made by hand give node {number} {len(leaves)} leaves, and "
            f"`max_leaves` is {job.max_leaves}. Raise it, or prune one of them."
        )

    ends, subtrees = RowsByNode.of(base, source.table), {}
    for leaf in leaves[base.counts.weighted.total[leaves] > 0].tolist():
        depth = int(base.depths[leaf])
        own = replace(
            job,
            max_depth=job.max_depth and max(job.max_depth - depth, 0),
            max_leaves=job.max_leaves and job.max_leaves - len(leaves) + 1,
            split_first=job.split_first[depth:],
            validation=job.validation and _validation_below(job.validation, base, leaf),
        )
        subtrees[leaf] = _scored_as(base, task.learned(own, source.part(*ends.at(leaf))).tree)

    tree, is_new = _grafted_monotone(base, subtrees)
    if job.max_leaves is None:
        return tree
    return _pruned_to(job.max_leaves + base.n_leaves - len(leaves), tree, is_new)


def _grafted_monotone(base: Tree, subtrees: Mapping[int, Tree]) -> tuple[Tree, Flags]:
    """Puts subtrees in place of leaves, without the splits that together break `monotone`.

    Each subtree was learned with no thought of the others.

    Returns:
        The tree, and for each of its nodes whether it came from a subtree.
    """
    tree, origins = grafted(base, subtrees)
    is_new = origins >= len(base)
    if not tree.estimation.monotone:
        return tree, is_new
    exempt = np.concatenate([np.ones(len(base), bool), *map(is_clipped, subtrees.values())])
    newly_clipped = is_clipped(tree) & ~exempt[origins]
    kept = ~is_new | (sums(tree.parent[1:], newly_clipped[1:].astype(float), len(tree)) == 0)
    nodes = breadth_first(tree.first_child, tree.splits.n_branches * kept)
    return tree.pruned(kept), is_new[nodes]


def _pruned_to(max_leaves: int, tree: Tree, is_new: Flags) -> Tree:
    """The tree without its weakest new splits, so that it has at most `max_leaves`."""
    if tree.n_leaves <= max_leaves:
        return tree
    fixed = (~is_new & ~tree.is_leaf) | is_forced(tree)
    path = pruning_path(tree, np.where(fixed, np.inf, tree.counts.weighted.deviance), max_leaves)
    if not len(path.sizes):
        raise GaintreeError(
            "The splits of `split_first` need more than `max_leaves` allows. Raise it."
        )
    return tree.pruned(path.kept(max_leaves))


def _scored_as(tree: Tree, subtree: Tree) -> Tree:
    """The subtree, without its scores if they are of another kind than the tree's."""
    kinds = {(each.method.criterion, each.method.score) for each in (tree, subtree)}
    return (
        subtree if len(kinds) == 1 else replace(subtree, competitors=Competitors.none(len(subtree)))
    )


def _validation_below(validation: Validation, base: Tree, leaf: int) -> Validation:
    """The validation of a subtree that is to replace a leaf, on the rows that reach that leaf."""

    def count(subtree: Tree) -> HeldOut:
        whole, origins = grafted(base, {leaf: subtree})
        places = np.flatnonzero(origins >= len(base))
        held_out = validation.count(whole)
        return HeldOut(
            held_out.stats.take(places),
            held_out.weighted,
            lambda node: held_out.rows_at(int(places[node])),
        )

    return replace(validation, count=count)
