"""Works a learned tree through again for the worksheet: each node's rows and count tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.fitting.competitors import AllCompetitors
from gaintree.fitting.draft import stump
from gaintree.fitting.job import Job
from gaintree.fitting.members import NodeMembers, RowEnds
from gaintree.predict.counting import count_table
from gaintree.sources.memory import MemorySource
from gaintree.table.table import Table
from gaintree.tree.evidence import TIE, Reason
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import CandidateSplit, NodeWorksheet, RowList, ScoredSplit, Worksheet


def with_working(tree: Tree, source: MemorySource, job: Job) -> tuple[Tree, Worksheet]:
    """The tree without its lists of Tried, and the worksheet's arithmetic made from them."""
    competitors = tree.competitors
    all_candidates = competitors.tried if isinstance(competitors, AllCompetitors) else None
    tree = replace(
        tree,
        competitors=competitors.best() if isinstance(competitors, AllCompetitors) else competitors,
    )
    impurities = tree.method.criterion.impurity(tree.counts.weighted).tolist()
    ends, nodes = RowEnds.of(tree, source.table), []
    for node, impurity in enumerate(impurities):
        tried = None if all_candidates is None else all_candidates[node]
        nodes.append(node_working(tree, node, impurity, source, ends.at(node), tried or ()))
    return tree, Worksheet(nodes, job.prunings)


def node_working(
    tree: Tree,
    node: int,
    impurity: float,
    source: MemorySource,
    members: NodeMembers,
    tried: Sequence[CandidateSplit],
) -> NodeWorksheet:
    """A node's rows, and the splits that were tried there, each worked out in full."""
    table, split = source.table, tree.splits[node]
    positions = members.rows if table.positions is None else table.positions[members.rows]
    rows = RowList(positions, table.row_names(members.rows))
    if not split or not tried:
        return NodeWorksheet(rows)
    if tree.reasons[node] == Reason.SCORED:  # its threshold may since have been restated
        own = {
            "split": split,
            "gain": tree.competitors.gain[node, 0],
            "score": tree.competitors.score[node, 0],
        }
        tried = [
            replace(each, **own) if each.split.column == split.column else each for each in tried
        ]
    winner, best = tree.competitors.column[node, 0], tree.competitors.score[node, 0]
    tied = [
        each.split.column
        for each in tried
        if each.eligible and abs(each.score - best) <= TIE * impurity
    ]
    here = source.part(*members).table
    return NodeWorksheet(
        rows,
        tuple(_worked_out(each, tree, here) for each in tried),
        tuple(column for column in tied if column != winner),
    )


def _worked_out(tried: CandidateSplit, tree: Tree, table: Table) -> ScoredSplit:
    """A split with the stats of its branches, counted on the rows of its node."""
    shares = tried.split.blank == BLEND
    split = replace(tried.split, blank=STOP) if shares else tried.split
    counts = count_table(stump(split, tree), table)
    branches = np.arange(1, split.n_branches + 1)
    stats, rows = counts.weighted.take(branches), counts.rows.total[branches]
    left_out = float(counts.weighted.total[0] - stats.total.sum())
    shared = left_out if shares and left_out > TIE * counts.weighted.total[0] else 0.0
    return ScoredSplit(**vars(tried), stats=stats, rows=rows, shared_weight=shared)
