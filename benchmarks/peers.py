"""Each library's way to one tree from a pandas frame.

Each `with_` returns a function that gives the chance of the second class. The boosting libraries
take one whole step under squared loss, so that a leaf gives its rate.
"""

from functools import partial

import lightgbm
import numpy as np
import pandas as pd
import xgboost
import ydf
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from benchmarks.support import DEPTH, THREADS


def lightgbm_tree(columns, target, n_leaves=2**DEPTH, max_depth=DEPTH):
    """LightGBM's model of one tree. A `max_depth` of -1 is no limit."""
    settings = {"objective": "l2", "learning_rate": 1, "num_leaves": n_leaves, "verbose": -1}
    settings |= {"max_depth": max_depth, "num_threads": THREADS}
    return lightgbm.train(settings, lightgbm.Dataset(columns, target), 1)


def with_lightgbm(columns, labels):
    return partial(lightgbm_tree(columns, labels).predict, num_threads=THREADS)


def with_xgboost(columns, labels):
    settings = {"objective": "reg:squarederror", "eta": 1, "max_depth": DEPTH, "nthread": THREADS}
    table = xgboost.QuantileDMatrix(columns, labels, enable_categorical=True, nthread=THREADS)
    model = xgboost.train(settings, table, 1)
    return model.inplace_predict


def with_ydf(columns, labels):
    """YDF counts the leaves as a level."""
    learner = ydf.CartLearner("y", max_depth=DEPTH + 1, validation_ratio=0.0, num_threads=THREADS)
    model = learner.train(columns.assign(y=labels), verbose=0)
    return partial(model.predict, num_threads=THREADS)


def with_sklearn(columns, labels):
    model = encoded(columns, DecisionTreeClassifier(max_depth=DEPTH)).fit(columns, labels)
    return lambda rows: model.predict_proba(rows)[:, 1]


def encoded(columns, estimator):
    """The estimator, after one-hot encoding if any column needs it."""
    if all(map(pd.api.types.is_numeric_dtype, columns.dtypes)):
        return estimator
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    texts = make_column_selector(dtype_exclude="number")
    return make_pipeline(
        make_column_transformer((encoder, texts), remainder="passthrough"), estimator
    )


PEERS = {
    "LightGBM": with_lightgbm,
    "XGBoost": with_xgboost,
    "YDF": with_ydf,
    "scikit-learn": with_sklearn,
}
