import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import gaintree
from gaintree.sklearn import TreeClassifier, TreeRegressor

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")

# C4.5's least leaf and its pruning count rows, and a weight of 3 is not three rows.
REPEATS_AS_WEIGHTS = {
    f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")
}
ESTIMATORS = [
    *(TreeClassifier(algorithm) for algorithm in ("auto", "id3", "c4.5", "cart", "compact")),
    TreeClassifier("optimal", max_depth=2),
    TreeRegressor(),
    TreeRegressor("cart"),
]


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(200),
            "plan": rng.choice(["basic", "plus", None], 200),
            "age": np.where(rng.random(200) < 0.1, np.nan, rng.integers(18, 80, 200)),
        }
    )


@pytest.fixture
def y(X):
    return pd.Series(np.where((X["plan"] == "basic") & (X["age"] > 40), "go", "stay"), name="churn")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_every_check_of_scikit_learn_passes(estimator):
    results = check_estimator(estimator, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() == (REPEATS_AS_WEIGHTS if estimator.algorithm == "c4.5" else set()), failed
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_only_the_algorithm_is_positional_and_the_defaults_are_those_of_learn(kind):
    first, *others = inspect.signature(kind).parameters.values()
    assert (first.name, kind("cart").algorithm) == ("algorithm", "cart")
    assert {each.kind for each in others} == {inspect.Parameter.KEYWORD_ONLY}
    defaults = kind().get_params()
    assert defaults.pop("min_weight_fraction_leaf") == 0
    assert defaults.items() <= gaintree.learn.__kwdefaults__.items()
    with pytest.raises(TypeError, match=f"{kind.__name__}.*'depth'"):
        kind(depth=2)


class ShallowTree(TreeClassifier):
    def __init__(self, max_depth=1, note=""):
        super().__init__("cart", max_depth=max_depth)
        self.note = note


def test_a_subclass_may_have_parameters_of_its_own(X, y):
    tree = pickle.loads(pickle.dumps(clone(ShallowTree(2))))
    assert repr(tree) == "ShallowTree(max_depth=2)"
    assert tree.get_params() == {"max_depth": 2, "note": ""}
    assert (tree.fit(X, y).get_depth(), tree.model_.algorithm) == (2, "cart")


def test_a_rate_is_scored_on_the_estimators_own_threads(X, y, monkeypatch):
    def evaluate(*arguments, **options):
        given.update(options)
        return gaintree.evaluate(*arguments, **options)

    given, events, exposure = {}, (y == "go") * 1, np.ones(200)
    monkeypatch.setattr("gaintree.sklearn.estimators.evaluate", evaluate)
    tree = TreeRegressor(threads=1).fit(X, events, exposure=exposure)
    tree.score(X, events, exposure=exposure)
    assert given["threads"] == 1


def test_a_list_for_positive_is_refused(X):
    with pytest.raises(gaintree.GaintreeError, match="Make two classes first"):
        TreeClassifier(positive=[2, 3]).fit(X, np.arange(len(X)) % 4)


@pytest.mark.parametrize("span", ["exposure", "duration"])
def test_cross_validation_scores_a_span_or_names_metadata_routing(span):
    rng = np.random.default_rng(0)
    X = rng.random((400, 2))
    is_high = X[:, 0] > 0.5
    events = 1 * (rng.random(400) < np.where(is_high, 0.9, 0.2))
    values = rng.exponential(np.where(is_high, 1, 5)) + 0.1
    named = TreeRegressor(**{span: "span"})
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(span=values)
    expected = cross_val_score(named, frame, events, cv=2)
    given = {"cv": 2, "params": {span: values}, "error_score": "raise"}
    with pytest.raises(gaintree.GaintreeError, match="enable_metadata_routing=True"):
        cross_val_score(TreeRegressor(), X, events, **given)
    with config_context(enable_metadata_routing=True):
        assert cross_val_score(TreeRegressor(), X, events, **given) == pytest.approx(expected)


def test_a_raw_frame_gives_the_tree_that_learn_does(X, y):
    tree = TreeClassifier().fit(X, y)
    assert tree.model_.to_text() == gaintree.learn(X.assign(churn=y)).to_text()
    assert tree.model_.schema.target.name == "churn"
    assert tree.score(X, y) == 1
    assert tree.classes_.tolist() == ["go", "stay"]
    assert tree.feature_names_in_.tolist() == ["id", "plan", "age"]
    assert tree.feature_importances_.tolist() == [
        0,
        *map(tree.model_.importances.get, ["plan", "age"]),
    ]
    assert (pickle.loads(pickle.dumps(tree)).predict(X) == y).all()


def test_other_containers_give_the_same_answers(X, y):
    for data in (X.to_numpy(), X.to_numpy().tolist(), pl.from_pandas(X)):
        assert (TreeClassifier("cart").fit(data, y.tolist()).predict(data) == y).all()


def test_names_are_checked_as_scikit_learn_does(X, y):
    tree = TreeClassifier().fit(X, y)
    with pytest.raises(ValueError, match="same order"):
        tree.predict(X[["age", "plan", "id"]])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert (tree.predict(X.to_numpy()) == y).all()


def test_pipeline_and_grid_search(X, y):
    select = ColumnTransformer([("kept", "passthrough", ["plan", "age"])])
    pipeline = Pipeline(
        [("select", select.set_output(transform="pandas")), ("tree", TreeClassifier())]
    )
    grid = {"tree__max_depth": [1, 3], "tree__algorithm": ["cart", "c4.5"]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_params_["tree__max_depth"] == 3
    assert search.best_score_ > 0.95
    assert cross_val_score(TreeRegressor(), X, (y == "go") * 2.5, cv=3).min() > 0.6


@pytest.mark.parametrize("scale", [3, 2.5])
def test_sample_weights_are_weights_and_counts_are_rows(X, y, scale):
    X = X[["plan", "age"]]
    assert TreeClassifier().fit(X, y, np.full(200, scale)).model_.tree.counts.rows.total[0] == 200
    assert (
        TreeClassifier().fit(X, y, counts=np.full(200, 3)).model_.tree.counts.rows.total[0] == 600
    )


@pytest.mark.parametrize("weights", [None, np.arange(1, 201)])
def test_the_least_leaf_may_be_a_share_of_the_weight(X, y, weights):
    tree = TreeClassifier("cart", min_weight_fraction_leaf=0.2)
    assert 40 <= tree.fit(X, y, sample_weight=weights).model_.tree.counts.weighted.total.min() < 200


def test_nodes_and_paths_are_those_of_explain(X, y):
    tree = TreeClassifier("cart", threads=-1).fit(X, y)
    nodes, paths = tree.apply(X), tree.decision_path(X).toarray()
    numbers, parents = tree.model_.tree.numbers.tolist(), tree.model_.tree.parent
    for number, path in zip(nodes, paths, strict=True):
        node, expected = numbers.index(number), []
        while node >= 0:
            expected.insert(0, numbers[node])
            node = parents[node]
        assert np.flatnonzero(path).tolist() == expected
    assert tree.get_depth() == paths.sum(axis=1).max() - 1
    assert tree.get_n_leaves() == len(set(nodes))


def test_sparse_input_gives_the_tree_that_dense_does(X, y):
    cells = OneHotEncoder().fit_transform(X[["plan"]].assign(old=X["age"] > 40))
    tree, dense = TreeClassifier().fit(cells, y), TreeClassifier().fit(cells.toarray(), y)
    assert tree.model_.to_text() == dense.model_.to_text()
    assert tree.score(cells, y) == 1


def test_a_dropped_column_warns(X, y):
    with pytest.warns(gaintree.GaintreeWarning, match="'id'.*identifier"):
        TreeClassifier().fit(X, y)


def test_a_cutoff_changes_answers_and_not_probabilities(X, y):
    usual, keen = (TreeClassifier(max_depth=1, cutoff=each).fit(X, y) for each in (None, 0.0))
    assert (keen.predict(X) == "go").all() and (usual.predict(X) == "stay").any()
    assert (keen.predict_proba(X) == usual.predict_proba(X)).all()


def test_a_class_of_no_weight_keeps_its_column():
    tree = TreeClassifier().fit([[0], [1], [2]], ["a", "b", "c"], sample_weight=[1, 0, 1])
    assert tree.predict_proba([[0], [2]]).tolist() == [[1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("labels", [[True, False], [7, 3], [1.0, 2.0], ["10", "9"]])
def test_labels_keep_their_type(labels):
    predicted = TreeClassifier().fit([[0], [1]], labels).predict([[0], [1]])
    assert predicted.dtype == np.array(labels).dtype
    assert predicted.tolist() == labels


def test_class_weight_may_name_a_class_that_a_fold_lacks():
    tree = TreeClassifier(class_weight={"a": 1, "b": 5, "c": 1}).fit([[0]] * 3, list("aab"))
    assert tree.predict([[0]]) == "b"


def test_a_failed_fit_leaves_no_stale_tree(X, y):
    tree = TreeClassifier().fit(X, y)
    with pytest.raises(ValueError, match="cart"):
        tree.set_params(algorithm="kart").fit(X[["age"]], y)
    with pytest.raises(NotFittedError):
        tree.predict(X[["age"]])


def test_blank_labels_and_a_classifying_regressor_are_refused():
    with pytest.raises(ValueError, match="blanks"):
        TreeClassifier().fit([[0], [1]], ["a", None])
    with pytest.raises(ValueError, match="only classifies"):
        TreeRegressor("id3").fit([[0], [1]], [0.5, 1.5])


def test_the_cure_is_named_if_scikit_learn_is_missing():
    code = "import sys; sys.modules['sklearn'] = None; import gaintree.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install --upgrade scikit-learn" in done.stderr.splitlines()[-1]


def test_a_pair_of_rows_and_labels_prunes_the_tree(X, y):
    X, noise = X[["plan", "age"]], np.random.default_rng(1).permutation(y)
    whole = TreeClassifier("cart").fit(X[:120], noise[:120])
    pruned = TreeClassifier("cart", prune="post").fit(
        X[:120], noise[:120], validation=(X[120:], noise[120:])
    )
    assert pruned.get_n_leaves() < whole.get_n_leaves()
    assert pruned.score(X[120:], noise[120:]) > whole.score(X[120:], noise[120:])
