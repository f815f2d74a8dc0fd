"""The worksheet of `--steps`: each node's rows, and the counts of each split that was scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.fitting.branches import RowsAtNode, counted_stump
from gaintree.fitting.competitors import AllCompetitors
from gaintree.fitting.job import Job
from gaintree.fitting.members import NodeMembers, RowsByNode
from gaintree.sources.memory import MemorySource
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.split import BLEND
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import CandidateSplit, NodeWorksheet, RowList, ScoredSplit, Worksheet


def with_worksheet(tree: Tree, source: MemorySource, job: Job) -> tuple[Tree, Worksheet]:
    """Makes the worksheet of a tree that was learned under a job that asked for one.

    Returns:
        The tree with only the competitors that a model keeps, and the worksheet.
    """
    candidates = np.full(len(tree), None)
    if isinstance(tree.competitors, AllCompetitors):
        candidates = tree.competitors.candidates
        tree = replace(tree, competitors=tree.competitors.best_few())
    impurities = tree.method.criterion.impurity(tree.counts.weighted).tolist()
    ends = RowsByNode.of(tree, source.table)
    nodes = [
        node_worksheet(tree, node, impurity, source, ends.at(node), candidates[node] or ())
        for node, impurity in enumerate(impurities)
    ]
    return tree, Worksheet(nodes, job.prunings)


def node_worksheet(
    tree: Tree,
    node: int,
    impurity: float,
    source: MemorySource,
    members: NodeMembers,
    candidates: Sequence[CandidateSplit],
) -> NodeWorksheet:
    """The worksheet of one node: its rows, and each candidate with the counts of its branches."""
    table, split, competitors = source.table, tree.splits[node], tree.competitors
    positions = members.rows if table.positions is None else table.positions[members.rows]
    row_list = RowList(positions, table.row_names(members.rows))
    if not split or not candidates:
        return NodeWorksheet(row_list)
    winner, best = competitors.column[node, 0], competitors.score[node, 0]
    if tree.reasons[node] == Reason.SCORED:  # its threshold may have moved since it was scored
        final = {"split": split, "gain": competitors.gain[node, 0], "score": best}
        candidates = [
            replace(each, **final) if each.split.column == split.column else each
            for each in candidates
        ]
    tied = tuple(
        each.split.column
        for each in candidates
        if each.eligible and abs(each.score - best) <= TIE * impurity
        if each.split.column != winner
    )
    rows = RowsAtNode(table, members)
    return NodeWorksheet(
        row_list, tuple(_with_counts(each, rows, tree) for each in candidates), tied
    )


def _with_counts(candidate: CandidateSplit, rows: RowsAtNode, tree: Tree) -> ScoredSplit:
    split = candidate.split
    counts = counted_stump(split, rows.of_column(split.column), tree).counts
    branches = counts.take(np.arange(1, split.n_branches + 1))
    weight = counts.weighted.total[0]
    left_out = float(weight - branches.weighted.total.sum())
    shared = left_out if split.blank == BLEND and left_out > TIE * weight else 0.0
    return ScoredSplit(
        **vars(candidate), stats=branches.weighted, rows=branches.rows.total, shared_weight=shared
    )
