"""Runs the search below `learn`, where techniques can be switched off, and makes tables for it."""

import numpy as np

from gaintree.fitting.job import Job
from gaintree.learners.algorithms import ALGORITHMS
from gaintree.learners.optimal import learn_optimal
from gaintree.learners.optimal.problem import Techniques
from gaintree.options import TableOptions
from gaintree.read.containers import open_frame
from gaintree.support.workers import Workers
from gaintree.table.training import training_table


def table_of(data, **options):
    with Workers(1) as workers:
        return training_table(
            open_frame(data), TableOptions(**options), ALGORITHMS["optimal"].needs, workers
        )


def search(table, *, off=(), threads=1, progress=None, **limits):
    techniques = Techniques(**dict.fromkeys(off, False))
    with Workers(threads) as workers:
        return learn_optimal(table, Job(progress=progress, **limits), workers, techniques)


def random_columns(rng, n_rows, n_columns, most_values):
    """Number and category columns, some with blanks, and then the target."""
    columns = {}
    for index in range(n_columns):
        values = rng.integers(rng.integers(2, most_values + 1), size=n_rows)
        cells = [f"v{v % 4}" for v in values] if rng.random() < 0.5 else (values / 2).tolist()
        blanks = rng.random(n_rows) < rng.choice([0, 0.25])
        blanks[0] = False
        columns[f"x{index}"] = [None if b else cell for b, cell in zip(blanks, cells, strict=True)]
    columns["y"] = [f"c{label}" for label in rng.integers(rng.integers(2, 5), size=n_rows)]
    return columns


def shape(tree):
    """Everything that tells one tree from another."""
    return [tree.splits[node] for node in range(len(tree))], tree.counts.weighted[:].tolist()


def errors_of(tree):
    leaves = tree.counts.weighted[tree.is_leaf]
    return float(np.sum(leaves.sum(axis=1) - leaves.max(axis=1)))
