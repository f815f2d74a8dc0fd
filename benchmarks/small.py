"""Fitting small tables from a frame, beside scikit-learn with its one-hot encoding."""

import warnings
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.peers import encoded
from benchmarks.support import THREADS, in_turns, print_ratios, public_tables, workload

PRICES, FOLDS = 12, 5


class Tuned(BaseEstimator):
    """scikit-learn's tree, with `ccp_alpha` chosen among values along its own pruning path."""

    def fit(self, cells, labels):
        tree = DecisionTreeClassifier()
        path = tree.cost_complexity_pruning_path(cells, labels).ccp_alphas.clip(0)
        prices = {"ccp_alpha": np.quantile(path, np.linspace(0, 1, PRICES, endpoint=False))}
        with warnings.catch_warnings(action="ignore"):  # about classes of fewer rows than folds
            return GridSearchCV(tree, prices, cv=FOLDS).fit(cells, labels)


def both(frame, algorithm, estimator, runs):
    columns, labels = frame.drop(columns=["target", "fold"]), frame.target
    options = {"algorithm": algorithm, "task": "classification", "threads": THREADS}
    return in_turns(
        partial(gaintree.learn, columns, labels, **options),
        partial(encoded(columns, estimator).fit, columns, labels),
        runs=runs,
    )


def measure():
    columns, labels = workload("numeric", 1000)
    seconds = both(columns.assign(target=labels, fold=0), "auto", DecisionTreeClassifier(), runs=21)
    yield "the default on 1,000 numeric rows, against scikit-learn", *seconds
    tables = public_tables("classification")
    entropy_tree = DecisionTreeClassifier(criterion="entropy")
    for name in ("splice", "nursery"):
        seconds = both(tables[name], "id3", entropy_tree, runs=9)
        yield f"`id3` on `{name}`, against scikit-learn's entropy tree", *seconds
    for name, algorithm, estimator, runs in [
        ("`cart` on all {} tables, against scikit-learn", "cart", DecisionTreeClassifier(), 5),
        ("the default on all {} tables, against tuned scikit-learn", "auto", Tuned(), 1),
    ]:
        seconds = [both(frame, algorithm, estimator, runs) for frame in tables.values()]
        yield name.format(len(tables)), *np.sum(seconds, axis=0)


def main():
    print_ratios(measure())
