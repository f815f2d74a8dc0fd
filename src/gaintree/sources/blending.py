"""Counts rows down a tree that shares blanks among its branches, by the known rows at each node."""

from dataclasses import replace

import numpy as np

from gaintree.counts.coded import CodedColumns
from gaintree.counts.partition import Partition
from gaintree.counts.rows import NodeRows
from gaintree.sources.source import with_branch_to_stop
from gaintree.support.arrays import offsets, spans
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.tree.counts import Counts
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


def count_sharing_blanks(
    tree: Tree, table: Table, columns: CodedColumns, workers: Workers
) -> Counts:
    ones, target = np.ones(len(table)), table.schema.target
    rows = NodeRows.at_root(table.target, ones if table.weights is None else table.weights)
    if table.weighted:
        rows = replace(rows, counts=ones if table.counts is None else table.counts)
    levels = []
    for level in tree.levels:
        ids = np.arange(level.start, level.stop)
        nodes = np.repeat(ids - level.start, rows.sizes)
        amounts = [each for each in (rows.weights, rows.counts) if each is not None]
        levels.append([target.count(nodes, rows.target, each, len(ids)) for each in amounts])
        own = tree.splits.take(ids, ~tree.is_leaf[ids])
        splits = with_branch_to_stop(own)
        partition = Partition(columns, rows, splits, tree.method.criterion, 1, workers)
        children = spans(offsets(splits.n_branches)[:-1], own.n_branches)
        wanted = np.zeros(len(partition.sizes), bool)
        wanted[children] = partition.stats.total[children] > 0
        starts = offsets((partition.sizes * wanted)[children])
        rows = replace(partition.regrouped(wanted), starts=starts)
    weighted, *real = map(NodeStats.joined, zip(*levels, strict=True))
    return Counts(real[0], by_learner=weighted) if real else Counts(weighted)
