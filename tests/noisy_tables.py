"""Small tables with a weak signal, and their folds, for the tests of evaluation."""

import numpy as np
import pandas as pd

import gaintree
from gaintree.fitting.folds import held_out_counts
from gaintree.learners.algorithms import ALGORITHMS
from gaintree.options import TableOptions
from gaintree.read.containers import open_frame
from gaintree.sources.groups import repeats_in, with_repeats_grouped
from gaintree.support.workers import Workers
from gaintree.table.training import training_table


def noisy_table(rows=120, regression=False, seed=0):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows).round(2)
    colour = rng.choice(["red", "green", "blue"], rows)
    signal = size + (colour == "red") + rng.normal(size=rows) * 0.7
    target = signal if regression else np.array(["a", "b", "c"])[np.digitize(signal, [0, 1.5])]
    size[rng.random(rows) < 0.1] = np.nan
    grade = rng.choice([1, 2, 5], rows)
    return pd.DataFrame({"size": size, "colour": colour, "grade": grade, "y": target})


def loans(rows=600, seed=0):
    """About one in seven is bad."""
    frame = noisy_table(rows, regression=True, seed=seed)
    return frame.assign(y=np.where(frame["y"] > 1.7, "bad", "good"))


def table_of(frame, algorithm="cart", **options):
    with Workers(1) as workers:
        return training_table(
            open_frame(frame), TableOptions(**options), ALGORITHMS[algorithm].needs, workers
        )


def folds_of(frame, folds, algorithm="cart", **options):
    table = table_of(frame, algorithm, **options)
    table = with_repeats_grouped(table, repeats_in(table, Workers(1)))
    return np.array(list(held_out_counts(table, folds)))


def fold_models(frame, folds, **options):
    """The slow twin: learns from a copy of each fold's training rows."""
    inputs = frame.drop(columns="w", errors="ignore")
    for tested in folds_of(inputs, folds, ordered=options.get("ordered")).astype(bool):
        yield tested, gaintree.learn(frame[~tested], "y", **options)
