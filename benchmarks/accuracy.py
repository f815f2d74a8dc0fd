"""Scores the learners on the public tables, beside the peers' recorded scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import gaintree
from benchmarks.support import SHARED, THREADS, print_header, print_row, public_tables

LEARNERS = {
    "gaintree, default": {},
    "gaintree, `c4.5`": {"algorithm": "c4.5"},
    "gaintree, `cart` pruned": {"algorithm": "cart", "prune": True},
}
PEERS = {
    "c50": "C5.0",
    "sklearn-tuned": "scikit-learn, tuned",
    "rpart": "rpart",
    "weka-j48": "J48",
    "sklearn": "scikit-learn",
    "random-forest": "a forest of 100 trees",
}
LARGE_PEERS = {"lightgbm": "LightGBM", "sklearn": "scikit-learn"}
PARTS = {"all": slice(None), "first half": slice(0, None, 2), "second half": slice(1, None, 2)}
TASKS = ("classification", "regression")
SIZES = (4, 8, 16, 32)
TESTED_FOLDS = 3  # of a large table
ANY_SIZE = 100_000


class Scores(NamedTuple):
    """In percent, or NaN where one has no meaning."""

    skill: float
    accuracy: float
    auc: float
    leaves: float


def large_tables():
    """Each table's name, and its frame and task."""
    return {
        name: (frame, task)
        for task in TASKS
        for name, frame in public_tables(f"large/{task}").items()
    }


def small_tables(task):
    return {name: (frame, task) for name, frame in public_tables(task).items()}


def held_out(frame, task, **options):
    return pooled(frame, task, [frame.fold < TESTED_FOLDS], options)


def cross_validated(frame, task, **options):
    return pooled(frame, task, [frame.fold == fold for fold in frame.fold.unique()], options)


def pooled(frame, task, folds, options):
    """The scores of all the folds' predictions together, and the mean leaves."""
    rows, regression = frame.drop(columns="fold"), task == "regression"
    if not regression:
        rows["target"] = pd.factorize(rows.target, sort=True)[0]
    truth, estimates, leaves = [], [], []
    for tested in folds:
        model = gaintree.learn(rows[~tested], "target", task=task, threads=THREADS, **options)
        truth.append(rows.target[tested].to_numpy())
        leaves.append(model.n_leaves)
        if regression:
            estimates.append(model.predict(rows[tested]))
        else:
            estimates.append(np.zeros((tested.sum(), rows.target.max() + 1)))
            estimates[-1][:, list(model.classes)] = model.predict_proba(rows[tested])
    return scores_of(np.concatenate(truth), np.concatenate(estimates), np.mean(leaves))


def skill(truth, estimates):
    """The share of the squared error of one answer for all that estimates remove, in percent."""
    return 100 * (1 - np.mean((estimates - truth) ** 2) / np.mean(truth.var(axis=0)))


def scores_of(truth, estimates, leaves):
    """`estimates` are means, or a probability for each class's code."""
    accuracy = auc = np.nan
    if estimates.ndim == 2:
        accuracy = np.mean(estimates.argmax(axis=1) == truth)
        auc = roc_auc_score(truth, estimates[:, 1]) if estimates.shape[1] == 2 else np.nan
        truth = np.eye(estimates.shape[1])[truth]
    return Scores(skill(truth, estimates), 100 * accuracy, 100 * auc, leaves)


def mean_of(results):
    """The mean of each score where it has a meaning, and the geometric mean of the leaves."""
    frame = pd.DataFrame(list(results), columns=Scores._fields)
    return Scores(*frame.mean()[:3], np.exp(np.log(frame.leaves).mean()))


def on_small_tables(task):
    tables = small_tables(task)
    peers = pd.read_csv(SHARED / "oracle" / "peers.csv", index_col=["peer", "table"])

    def cell(results):
        mean = mean_of(results)
        score = f"{mean.skill / 100:.3f}" if task == "regression" else f"{mean.accuracy:.2f}%"
        score += "" if np.isnan(mean.leaves) else f" with {mean.leaves:.1f}"
        return score + ("" if np.isnan(mean.auc) else f", AUC {mean.auc:.1f}")

    print_header(f"{len(tables)} {task} tables", *PARTS)
    for name, options in LEARNERS.items():
        if task == "classification" or options.get("algorithm") != "c4.5":
            results = [cross_validated(*table, **options) for table in tables.values()]
            print_row(name, *(cell(results[part]) for part in PARTS.values()))
    for peer, name in PEERS.items():
        if (peer, next(iter(tables))) in peers.index:
            recorded = peers.loc[peer].loc[list(tables)].to_numpy()
            results = [Scores(100 * score, score, np.nan, leaves) for score, leaves in recorded]
            print_row(name, *(cell(results[part]) for part in PARTS.values()))


def at_fixed_sizes(tables):
    ours = [[held_out(*table, max_leaves=size) for size in SIZES] for table in tables.values()]
    rows = {f"gaintree, {name}": ours[part] for name, part in PARTS.items()}
    peers = pd.read_csv(SHARED / "oracle" / "large.csv", index_col=["peer", "table", "max_leaves"])
    for peer, name in LARGE_PEERS.items():
        recorded = peers.loc[peer][list(Scores._fields)]
        rows[name] = [[tuple(recorded.loc[table, size]) for size in SIZES] for table in tables]
    print_header(
        f"{len(tables)} large tables", *(f"skill at {n}" for n in SIZES), "AUC", "accuracy"
    )
    for name, results in rows.items():
        skills = [mean_of(each).skill for each in zip(*results, strict=True)]
        mean = mean_of(each for table in results for each in table)
        print_row(name, *(f"{score:.1f}" for score in (*skills, mean.auc, mean.accuracy)))


def at_default_size(tables):
    default = [held_out(*table) for table in tables.values()]
    largest = [held_out(*table, max_leaves=ANY_SIZE) for table in tables.values()]
    rows = {f"default, {name}": default[part] for name, part in PARTS.items()}
    print_header(f"{len(tables)} large tables", "skill", "AUC", "leaves")
    for name, results in (rows | {f"`max_leaves={ANY_SIZE}`": largest}).items():
        mean = mean_of(results)
        print_row(name, f"{mean.skill:.1f}", f"{mean.auc:.1f}", f"{mean.leaves:.1f}")
    lost = [1 - own.skill / best.skill for own, best in zip(default, largest, strict=True)]
    worst = sorted(zip(lost, tables, strict=True), reverse=True)[:4]
    print(f"\nThe default gives up {np.mean(lost):.1%} of the skill on average, and most on")
    print(", ".join(f"`{name}` ({share:.1%})" for share, name in worst) + ".")


def main():
    tables = large_tables()
    at_fixed_sizes(tables)
    at_default_size(tables)
    for task in TASKS:
        on_small_tables(task)
