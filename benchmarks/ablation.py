"""Switches off each idea of `compact`, and gives each change in score with its standard error.

The first rows change only the seed of the folds and the made-up rows, so they show the noise.
`python -m benchmarks.ablation CELLS=32` tries other values of the constants in `tuning.py`.
"""

import ast
import runpy
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import accuracy
from benchmarks.support import SHARED, THREADS, print_header, print_row
from gaintree.learners.compact import tuning

MOST_SMALL_ROWS = 4500
PLANTED_SEEDS = [seed for seed in range(360) if seed % 6 != 5]  # without the joined tables
NEVER = 1e9

IDEAS = {
    "nothing: another seed": {"SEED": 1},
    "nothing: a third seed": {"SEED": 2},
    "the tested tree's head start": {"SEARCH_LEAD": -2, "LIKELY_LEAD": -2, "FOREST_LEAD": -NEVER},
    "the search, and so the teachers": {
        **dict.fromkeys(["SEARCH_LEAD", "LIKELY_LEAD", "FOREST_LEAD", "ADDITIVE_LEAD"], NEVER),
        "EASING": -NEVER,
    },
    "the forest": {"TAUGHT_ROWS": 0},
    "lookahead": {"WORK": 0},
    "further rounds of lookahead": {"ROUNDS": 1},
    "the average of the prunings": {"SOFTNESS": 1e-6},
    "shrinkage": {"SHRINKAGES": (1e-9,), "USUAL_SHRINKAGE": 0},
    "rounding": {"ROUNDING_ROWS": 0, "TESTED_ROUNDING": 0, "LEAST_ROUNDING": 0},
    "the size penalty": {"SIZE_PENALTY": 1e-3},
}
# Each column of the table: the tables that it is of, and their score.
COLUMNS = {
    "planted: with a false split": ("planted", "has_false"),
    "planted: found": ("planted", "found"),
    "small: accuracy": ("classification", "accuracy"),
    "small: 100 R²": ("regression", "skill"),
    "large: skill": ("large", "skill"),
}


@cache
def planted():
    return runpy.run_path(SHARED / "bench" / "planted.py")


@cache
def tables():
    """The cases of each kind: planted tables, or frames with their tasks."""
    small = {
        task: [x for x in accuracy.small_tables(task).values() if len(x[0]) < MOST_SMALL_ROWS]
        for task in accuracy.TASKS
    }
    made = list(map(planted()["make"], PLANTED_SEEDS))
    return small | {"large": list(accuracy.large_tables().values()), "planted": made}


def scores(job):
    """The scores of one case, with some constants changed."""
    kind, place, constants = job
    case = tables()[kind][place]
    with patch.multiple(tuning, **{"SEED": 0} | constants), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if kind != "planted":
            fit = accuracy.held_out if kind == "large" else accuracy.cross_validated
            return fit(*case)._asdict()
        found = planted()["scored"](case, *planted()["with_gaintree"](case))
    return found | {"has_false": 100 * (found["false"] > 0), "found": 100 * found["found"]}


def change(new, old, score):
    """The mean change over the tables, its standard error, and for real ones the leaves' factor."""
    gaps = (new[score] - old[score]).dropna()
    text = f"{gaps.mean():+.2f} ± {gaps.sem():.2f}"
    return (
        text if "false" in new else f"{text}, ×{np.exp(np.log(new.leaves / old.leaves).mean()):.2f}"
    )


def main(trials=IDEAS):
    cases = tables()
    with ProcessPoolExecutor(THREADS) as pool:

        def measured(constants):
            jobs = {
                kind: [(kind, at, constants) for at in range(len(cases[kind]))] for kind in cases
            }
            return {kind: pd.DataFrame(pool.map(scores, each)) for kind, each in jobs.items()}

        usual = measured({})
        print_header("switched off", *COLUMNS)
        print_row(
            "as it is", *(f"{usual[kind][score].mean():.2f}" for kind, score in COLUMNS.values())
        )
        for name, constants in trials.items():
            found = measured(constants)
            print_row(
                name, *(change(found[kind], usual[kind], score) for kind, score in COLUMNS.values())
            )


if __name__ == "__main__":
    pairs = (argument.split("=") for argument in sys.argv[1:])
    main({f"`{name}` {value}": {name: ast.literal_eval(value)} for name, value in pairs} or IDEAS)
