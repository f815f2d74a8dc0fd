"""Learns again below a node, around the splits that were made by hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.editing.directions import is_bent
from gaintree.editing.tables import Tables
from gaintree.errors import GaintreeError, Notice, warn_of
from gaintree.fitting.draft import below, grafted, subtree
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.members import RowEnds
from gaintree.fitting.pruning import is_forced, pruning_path
from gaintree.fitting.validation import HeldOut, Validation
from gaintree.learners.task import Task
from gaintree.sources.memory import MemorySource
from gaintree.support.arrays import Flags, Ints, sums
from gaintree.support.progress import Progress
from gaintree.tree.evidence import Competitors, Reason
from gaintree.tree.shape import breadth_first
from gaintree.tree.tree import Tree


def held_by_hand(tree: Tree) -> Flags:
    """The splits that were made by hand, and all that lead to one."""
    return tree.sum_upward((tree.reasons == Reason.BY_HAND).astype(float)) > 0


def grown_below(
    tables: Tables, tree: Tree, node: int, max_leaves: int | None, max_depth: int | None
) -> tuple[Tree, Sequence[str]]:
    """The tree after `Editor.grow`, and the learner's notices if it learned the whole tree.

    A limit that is None is the model's own, for the whole tree.
    """
    if not tables.can_grow:
        raise GaintreeError(
            "This model was pruned against a second table, which it does not keep. "
            "To grow it, give that table again as `validation`."
        )
    job, depth, spent = tables.task.job, int(tree.depths[node]), None
    if max_depth is not None:
        job = replace(job, max_depth=depth + max_depth)
    elif job.max_depth is not None and job.max_depth <= depth:
        spent = "max_depth"
    if max_leaves is None and job.max_leaves is not None:
        max_leaves = max(job.max_leaves - tree.n_leaves, 0) + subtree(tree, node).n_leaves
        spent = "max_leaves" if max_leaves == 1 else spent
    notices: Sequence[str]
    with Progress("Growing") as progress:
        job = replace(job, max_leaves=max_leaves, progress=progress)
        if node or held_by_hand(tree)[0]:
            grown, notices = _regrown(tree, node, tables.task, tables.source, job), ()
        else:
            grown, _, notices = tables.task.learned(job)
    if spent:
        text = (
            f"The model's own `{spent}` leaves no room below node {tree.numbers[node]}. "
            "Give this step a limit of its own."
        )
        warn_of([Notice(text, warns=True)])
    return grown, notices


def next_split(tables: Tables, tree: Tree) -> tuple[Tree, int]:
    """The tree with one more split, of the first leaf that can have one, and that node's number.

    The split is the algorithm's own choice, before any pruning.
    """
    task, job = tables.task, tables.task.job
    if not task.algorithm.best_first:
        raise GaintreeError(
            f"The {task.algorithm.name} algorithm does not grow one node at a time. "
            "Use id3, c4.5 or cart, or else `grow`."
        )
    leaves = open_leaves(tree, job)
    for leaf in leaves[np.argsort(tree.numbers[leaves])].tolist():
        one_level = replace(job, max_depth=int(tree.depths[leaf]) + 1, max_leaves=None)
        grown = grow(tables.source, tables.recipe, one_level, tree, [leaf])
        if len(grown) > len(tree) and grown.n_leaves <= (job.max_leaves or grown.n_leaves):
            return grown, int(tree.numbers[leaf])
    raise GaintreeError(
        f"The tree is finished: {task.algorithm.name} finds no leaf to split within its limits."
    )


def open_leaves(tree: Tree, job: Job) -> Ints:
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
    stem = tree.pruned(held_by_hand(tree) | ~below(tree, node))
    node = int(np.argmax(stem.numbers == number))
    tips = np.flatnonzero(stem.is_leaf & below(stem, node))
    if job.max_leaves is not None and len(tips) > job.max_leaves:
        raise GaintreeError(
            f"The splits that were made by hand give node {number} {len(tips)} leaves, and "
            f"`max_leaves` is {job.max_leaves}. Raise it, or prune one of them."
        )
    ends, subtrees = RowEnds.of(stem, source.table), {}
    for tip in tips[stem.counts.weighted.total[tips] > 0].tolist():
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
            loss = np.where(fixed, np.inf, tree.counts.weighted.deviance)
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
    return (
        subtree if len(kinds) == 1 else replace(subtree, competitors=Competitors.none(len(subtree)))
    )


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
