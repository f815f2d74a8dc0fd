"""A table, and the trees that a user has made of it, one step at a time."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from gaintree import limits
from gaintree.editing.by_hand import OpenNode, moves
from gaintree.editing.cuts import branching
from gaintree.editing.directions import check_directions, is_bent
from gaintree.editing.regrowth import regrown
from gaintree.editing.restating import differ, with_old_scores_marked
from gaintree.errors import GaintreeError, Notice, warn_of
from gaintree.fitting.bounds import bounds_in
from gaintree.fitting.draft import grafted, stump, subtree
from gaintree.learners.checks import check_options, column_named
from gaintree.learners.information import Gains, gains_at
from gaintree.learners.task import Task
from gaintree.model import Model
from gaintree.options import TreeOptions, is_a
from gaintree.predict.counting import with_unshared
from gaintree.sources.memory import MemorySource
from gaintree.support.progress import Progress
from gaintree.tree.evidence import Reason
from gaintree.tree.tree import Tree


class Editor:
    """Nodes go by their numbers, as the tree now prints. Each change returns the editor.

    A change that is refused changes nothing.
    """

    def __init__(self, task: Task, source: MemorySource, tree: Tree, can_grow: bool) -> None:
        self._task, self._source, self._can_grow = task, source, can_grow
        self._recipe = task.algorithm.recipe(source, task.job)
        self._trees = [tree]
        self._model: Model | None = None
        self._open: OpenNode | None = None  # the last, as a split often follows its candidates

    @property
    def model(self) -> Model:
        """The tree as it stands. Later changes leave this Model alone."""
        if self._model is None:
            task, tree = self._task, with_unshared(self._tree, self._source.table)
            notices = task.notices_on(tree)
            self._model = Model(
                self._source.schema, tree, task.algorithm.name, notices, None, task.remembered
            )
        return self._model

    def candidates(self, node: int = 1) -> Gains:
        """Every column's best split of a node, with the algorithm's own choice first."""
        opened = self._opened(self._index(node))
        name = self._task.algorithm.name
        gains = gains_at(self._source, opened.batch, opened.tried, self._recipe, name)
        return replace(gains, node=int(node), notices=tuple(self._task.notices))

    def split(self, node: int, column: Any, at: Any = None) -> Self:
        """Splits a node on a column: by default, where the algorithm would.

        `at` is a threshold, a list of them, or a list of groups of categories. Categories that it
        does not name make one more branch, and None stands for a blank. A node that is already
        split on that column into as many branches keeps its subtrees.
        """
        tree, schema, index = self._tree, self._source.schema, self._index(node)
        place = column_named(schema, str(column), "The split")
        asked = None if at is None else branching(schema.columns[place], at)
        opened, old = self._opened(index), tree.splits[index]
        split, gain = opened.completed(place, asked or opened.best_branching(place), old)
        made = stump(split, tree)
        made.reasons[0] = Reason.BY_HAND
        made = replace(made, rivals=opened.rivals(split, gain))
        if moves(old, split):
            kept = {1 + at: subtree(tree, child) for at, child in enumerate(tree.children(index))}
            made = grafted(made, kept).tree
        changed = grafted(tree, {index: made}).tree
        counted = changed.recounted(*self._source.count(changed))
        if tree.estimation.monotone:
            excused = is_bent(tree) if moves(old, split) else np.zeros(len(counted), bool)
            check_directions(schema, counted, index, excused)
        stale = differ(counted.stats, changed.stats)
        return self._adopt(with_old_scores_marked(counted, stale))

    def prune(self, node: int) -> Self:
        """Makes a node a leaf."""
        return self._adopt(self._tree.pruned(np.arange(len(self._tree)) != self._index(node)))

    def grow(
        self, node: int = 1, *, max_leaves: int | None = None, max_depth: int | None = None
    ) -> Self:
        """Learns all below a node anew, but for splits made by hand and those that lead to them.

        The limits are for what lies below the node. By default the model's hold for the whole tree.
        """
        tree, job, index = self._tree, self._task.job, self._index(node)
        check_options(TreeOptions(max_leaves=max_leaves, max_depth=max_depth))
        if not self._can_grow:
            raise GaintreeError(
                "This model was pruned against a second table, which it does not keep. "
                "To grow it, give that table again as `validation`."
            )
        depth, spent = int(tree.depths[index]), None
        if max_depth is not None:
            job = replace(job, max_depth=depth + max_depth)
        elif job.max_depth is not None and job.max_depth <= depth:
            spent = "max_depth"
        if max_leaves is None and job.max_leaves is not None:
            max_leaves = max(job.max_leaves - tree.n_leaves, 0) + subtree(tree, index).n_leaves
            spent = "max_leaves" if max_leaves == 1 else spent
        job = replace(job, max_leaves=max_leaves)
        with Progress("Growing") as progress:
            grown = regrown(tree, index, self._task, self._source, replace(job, progress=progress))
        if spent:
            text = f"The model's own {spent} leaves no room below node {node}. Give grow another."
            warn_of([Notice(text, warns=True)])
        return self._adopt(grown)

    def undo(self) -> Self:
        """Takes back the last change."""
        if len(self._trees) == 1:
            raise GaintreeError("There is nothing to undo: the tree is as the editor began with.")
        self._trees.pop()
        self._model = self._open = None
        return self

    def __repr__(self) -> str:
        from gaintree.render.text.outline import to_text

        return to_text(self._source.schema, self._tree, numbered=True)

    def _repr_svg_(self) -> str:
        return self.model.to_svg()

    @property
    def _tree(self) -> Tree:
        return self._trees[-1]

    def _index(self, node: Any) -> int:
        size = len(self._tree)
        if not is_a(node, Integral) or not 1 <= int(node) <= size:
            nodes = "only node 1" if size == 1 else f"nodes 1 to {size:,}"
            raise GaintreeError(
                f"There is no node {node!r}. The tree now has {nodes}, numbered as it prints."
            )
        return int(np.argmax(self._tree.numbers == node))

    def _opened(self, index: int) -> OpenNode:
        number = int(self._tree.numbers[index])
        if not self._tree.weight[index]:
            raise GaintreeError(f"No row reaches node {number}, so it cannot be split.")
        if self._open is None or self._open.number != number:
            ((batch, _),) = self._source.walk(self._recipe.search, self._tree, [index])
            if self._recipe.search.bounded:
                batch.nodes.bounds[:] = bounds_in(self._tree, self._recipe.search)[:, [index]]
            self._open = OpenNode(batch, self._recipe, number)
        return self._open

    def _adopt(self, tree: Tree) -> Self:
        if tree.depth > limits.MAX_DEPTH:
            raise GaintreeError(
                f"The tree would be more than {limits.MAX_DEPTH:,} tests deep, which is the limit."
            )
        self._trees.append(tree)
        self._model = self._open = None
        return self
