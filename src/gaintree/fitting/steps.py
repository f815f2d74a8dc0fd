"""Works a learned tree through again for the worksheet: each node's rows and count tables."""

from dataclasses import replace

import numpy as np

from gaintree.fitting.draft import stump
from gaintree.fitting.job import Job
from gaintree.fitting.members import RowEnds
from gaintree.fitting.rivals import AllRivals
from gaintree.predict.counting import count_table
from gaintree.sources.memory import MemorySource
from gaintree.table.table import Table
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree
from gaintree.tree.working import NodeWorking, RowList, ScoredSplit, Tried, Working


def with_working(tree: Tree, source: MemorySource, job: Job) -> tuple[Tree, Working]:
    """The tree without its lists of Tried, and the worksheet's arithmetic made from them."""
    impurities = tree.method.criterion.impurity(tree.stats).tolist()
    table, rivals = source.table, tree.rivals
    all_tried = rivals.tried if isinstance(rivals, AllRivals) else None
    tree = replace(tree, rivals=rivals.best() if isinstance(rivals, AllRivals) else rivals)
    ends, nodes = RowEnds.of(tree, table), []
    for node in range(len(tree)):
        members, split = ends.at(node), tree.splits[node]
        positions = members.rows if table.positions is None else table.positions[members.rows]
        rows = RowList(positions, table.row_names(members.rows))
        tried = all_tried[node] if split and all_tried is not None else None
        if not split or not tried:
            nodes.append(NodeWorking(rows))
            continue
        if tree.reasons[node] == Reason.SCORED:  # its threshold may since have been restated
            tried = [
                replace(each, split=split) if each.split.column == split.column else each
                for each in tried
            ]
        winner, best = rivals.column[node, 0], rivals.score[node, 0]
        tied = [
            each.split.column
            for each in tried
            if each.eligible and abs(each.score - best) <= TIE * impurities[node]
        ]
        here = source.part(*members).table
        nodes.append(
            NodeWorking(
                rows,
                tuple(_worked_out(each, tree, here) for each in tried),
                tuple(column for column in tied if column != winner),
            )
        )
    return tree, Working(nodes, job.prunings)


def _worked_out(tried: Tried, tree: Tree, table: Table) -> ScoredSplit:
    """A split with the stats of its branches, counted on the rows of its node."""
    shares = tried.split.blank == BLEND
    split = replace(tried.split, blank=STOP) if shares else tried.split
    counts = count_table(stump(split, tree), table)
    branches = np.arange(1, split.n_branches + 1)
    stats, rows = counts.stats.take(branches), counts.rows.total[branches]
    left_out = float(counts.stats.total[0] - stats.total.sum())
    shared = left_out if shares and left_out > TIE * counts.stats.total[0] else 0.0
    return ScoredSplit(**vars(tried), stats=stats, rows=rows, shared_weight=shared)
