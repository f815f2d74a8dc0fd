"""Skill of monotone trees of 16 leaves on the large tables, beside scikit-learn's.

Each number column's direction is the sign of its correlation with the target in training.
scikit-learn cannot hold a direction where there are blanks, so they become the median for all.
"""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.accuracy import TESTED_FOLDS, held_out, large_tables, scores_of
from benchmarks.support import print_header, print_row

LEAVES = 16


def skills(frame, task):
    tested, regression = frame.fold < TESTED_FOLDS, task == "regression"
    target = frame.target if regression else pd.Series(pd.factorize(frame.target, sort=True)[0])
    columns = frame.drop(columns=["target", "fold"])
    numbers = columns.select_dtypes("number")
    numbers = numbers.fillna(numbers[~tested].median()).loc[:, numbers[~tested].nunique() > 1]
    signs = np.sign(numbers[~tested].corrwith(target[~tested])).astype(int)
    frame = frame.assign(**numbers)

    options = {"monotone": signs.map({1: "increasing", -1: "decreasing"}).to_dict()}
    options |= {"max_leaves": LEAVES} | ({} if regression else {"positive": 1})
    ours = [held_out(frame, task, algorithm=name, **options).skill for name in ("compact", "cart")]

    cells = pd.get_dummies(frame[columns.columns])
    peer = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(
        max_leaf_nodes=LEAVES,
        monotonic_cst=signs.reindex(cells.columns, fill_value=0).to_numpy(),
        random_state=0,
    ).fit(cells[~tested], target[~tested])
    estimates = (peer.predict if regression else peer.predict_proba)(cells[tested])
    return [*ours, scores_of(target[tested].to_numpy(), estimates, LEAVES).skill]


def main():
    print_header("monotone, skill", "`compact`", "`cart`", "scikit-learn")
    rows = []
    for name, (frame, task) in large_tables().items():
        if task == "regression" or frame.target.nunique() == 2:
            rows.append(skills(frame, task))
            print_row(f"`{name}`", *(f"{skill:.1f}" for skill in rows[-1]))
    print_row("mean", *(f"{skill:.2f}" for skill in np.mean(rows, axis=0)))
