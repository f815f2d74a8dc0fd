"""A generated table with blanks, categories and a rare class, and trees learned from it."""

from functools import cache

import numpy as np
import pandas as pd

import gaintree


def loans(seed, n_rows=1500, target="status"):
    rng = np.random.default_rng(seed)
    income, debt = rng.lognormal(10.5, 0.5, n_rows).round(-2), rng.uniform(0, 60, n_rows).round(1)
    home = rng.choice(["Own", "Rent", "Mortgage", "Other"], n_rows, p=[0.2, 0.4, 0.35, 0.05])
    risk = debt / 15 - income / 25_000 + (home == "Rent") - 2.5 + rng.logistic(size=n_rows)
    labels = {
        "status": np.where(risk > 0, "bad", "good"),
        "grade": np.array(list("ABCDE"))[np.digitize(risk, [-4, -2.5, -1, 0.5])],
        "loss": (20_000 + 3000 * risk).round(2),
    }
    debt[rng.random(n_rows) < 0.05] = np.nan
    return pd.DataFrame({"income": income, "debt": debt, "home": home, target: labels[target]})


KINDS = {
    "two classes": ("status", {"algorithm": "cart", "max_leaves": 7, "prune": False}),
    "smoothed": ("status", {"max_leaves": 6, "costs": {"bad": 6}}),
    "weighted": ("status", {"algorithm": "cart", "max_leaves": 5, "class_weight": "balanced"}),
    "blended": ("status", {"algorithm": "c4.5", "min_leaf": 40, "prune": False, "max_depth": 3}),
    "five classes": ("grade", {"algorithm": "cart", "max_leaves": 6}),
    "regression": ("loss", {"max_leaves": 7}),
    "monotone": ("loss", {"max_leaves": 7, "monotone": {"debt": "increasing"}}),
}


@cache
def learned(kind):
    """A model, its training rows, and test rows."""
    target, options = KINDS[kind]
    training = loans(0, target=target)
    return gaintree.learn(training, **options), training, loans(1, 600, target)
