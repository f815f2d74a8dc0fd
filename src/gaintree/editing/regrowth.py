"""Learns again below a node, around the splits that were made by hand."""

from dataclasses import replace

import numpy as np

from gaintree.editing.directions import is_bent
from gaintree.errors import GaintreeError
from gaintree.fitting.draft import below, grafted
from gaintree.fitting.job import Job
from gaintree.fitting.members import RowEnds
from gaintree.fitting.pruning import is_forced, pruning_path
from gaintree.fitting.validation import HeldOut, Validation
from gaintree.learners.task import Task
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Flags, sums
from gaintree.tree.evidence import Reason, Rivals
from gaintree.tree.tree import Tree, breadth_first


def held_by_hand(tree: Tree) -> Flags:
    """The splits that were made by hand, and all that lead to one."""
    return tree.sum_upward((tree.reasons == Reason.BY_HAND).astype(float)) > 0


def regrown(tree: Tree, node: int, task: Task, source: MemorySource, job: Job) -> Tree:
    """The tree with all below a node learned again, but for the splits made by hand.

    The job's `max_depth` is for the whole tree, and its `max_leaves` for this node's subtree.
    """
    number = tree.numbers[node]
    stem = tree.pruned(held_by_hand(tree) | ~below(tree, node))
    if len(stem) == 1:
        return task.learned(job).tree
    node = int(np.argmax(stem.numbers == number))
    tips = np.flatnonzero(stem.is_leaf & below(stem, node))
    if job.max_leaves is not None and len(tips) > job.max_leaves:
        raise GaintreeError(
            f"The splits that were made by hand give node {number} {len(tips)} leaves, and "
            f"`max_leaves` is {job.max_leaves}. Raise it, or prune one of them."
        )
    ends, subtrees = RowEnds.of(stem, source.table), {}
    for tip in tips[stem.weight[tips] > 0].tolist():
        depth = int(stem.depths[tip])
        own = replace(
            job,
            max_depth=job.max_depth and max(job.max_depth - depth, 0),
            max_leaves=job.max_leaves and job.max_leaves - len(tips) + 1,
            split_first=job.split_first[depth:],
            validation=job.validation and _below(job.validation, stem, tip),
        )
        subtrees[tip] = _scored_as(stem, task.learned(own, source.part(*ends.at(tip))).tree)
    tree, origins = grafted(stem, subtrees)
    new = origins >= len(stem)
    if tree.estimation.monotone:  # each subtree was learned with no thought of the others
        own_way = np.concatenate([np.ones(len(stem), bool), *map(is_bent, subtrees.values())])
        bent = is_bent(tree) & ~own_way[origins]
        kept = ~new | (sums(tree.parent[1:], bent[1:].astype(float), len(tree)) == 0)
        nodes = breadth_first(tree.first_child, tree.splits.n_branches * kept)
        tree, new = tree.pruned(kept), new[nodes]
    if job.max_leaves is not None:
        limit = job.max_leaves + stem.n_leaves - len(tips)
        if tree.n_leaves > limit:
            fixed = ~new & ~tree.is_leaf | is_forced(tree)
            loss = np.where(fixed, np.inf, tree.target.deviance(tree.stats))
            path = pruning_path(tree, loss, limit)
            if not len(path.sizes):
                raise GaintreeError(
                    "The splits of `split_first` need more than `max_leaves` allows. Raise it."
                )
            tree = tree.pruned(path.kept(limit))
    return tree


def _scored_as(tree: Tree, subtree: Tree) -> Tree:
    """The subtree, without its scores if they are of another kind than the tree's."""
    kinds = {(each.method.criterion, each.method.score) for each in (tree, subtree)}
    return subtree if len(kinds) == 1 else replace(subtree, rivals=Rivals.none(len(subtree)))


def _below(validation: Validation, stem: Tree, tip: int) -> Validation:
    """The validation of a subtree that is to replace a leaf, on the rows that reach that leaf."""

    def count(subtree: Tree) -> HeldOut:
        whole, origins = grafted(stem, {tip: subtree})
        places = np.flatnonzero(origins >= len(stem))
        held_out = validation.count(whole)
        return HeldOut(
            held_out.stats.take(places),
            held_out.weighted,
            lambda node: held_out.rows_at(int(places[node])),
        )

    return replace(validation, count=count)
