"""Works a learned tree through again for the worksheet: each node's rows and count tables."""

from dataclasses import replace

import numpy as np

from gaintree.fitting.grown import AllRivals, Tried
from gaintree.fitting.routing import NodeMembers, distribute, divide
from gaintree.table.table import Table
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import TIE, Candidate, Reason, Step
from gaintree.tree.tree import Tree


def with_steps(tree: Tree, table: Table) -> tuple[Tree, list[Step]]:
    """The tree without what only a worksheet needs, and a step for each node in reading order."""
    criterion = tree.method.criterion
    impurities = criterion.impurity(tree.stats).tolist()
    rivals = tree.rivals
    all_tried = rivals.tried if isinstance(rivals, AllRivals) else None
    parts = {0: NodeMembers.whole(table)}
    steps = []
    for node in tree.preorder():
        part, split = parts.pop(node), tree.splits[node]
        rows = np.sort(part.rows if table.positions is None else table.positions[part.rows])
        step = Step(node, rows, impurities[node])
        if split:
            parts.update(zip(tree.children(node), distribute(split, table, part), strict=True))
        if split and all_tried is not None:
            tried = all_tried[node]
            if tree.reasons[node] == Reason.SCORED:  # its threshold may since have been restated
                tried = [
                    each._replace(split=split) if each.split.column == split.column else each
                    for each in tried
                ]
            winner, best = rivals.column[node, 0], rivals.score[node, 0]
            tied = [
                each.split.column
                for each in tried
                if each.eligible and abs(each.score - best) <= TIE * step.impurity
            ]
            step = replace(
                step,
                candidates=tuple(worked_out(each, table, part, criterion) for each in tried),
                tied=tuple(column for column in tied if column != winner),
            )
        steps.append(step)
    return replace(tree, rivals=rivals.best() if isinstance(rivals, AllRivals) else rivals), steps


def worked_out(tried: Tried, table: Table, part: NodeMembers, criterion: Criterion) -> Candidate:
    parts, blanks = divide(tried.split, table, part)
    stats = np.array([each.stats(table) for each in parts])
    impurities, weights = criterion.impurity(stats), criterion.weight(stats)
    return Candidate(
        **tried._asdict(),
        stats=stats,
        impurities=impurities,
        impurity_after=float(impurities @ weights / weights.sum()) if weights.any() else 0.0,
        shared_weight=float(blanks.weights.sum()),
    )
