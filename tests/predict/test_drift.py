"""New rows that are unlike the training rows raise a warning, and ordinary ones do not."""

import warnings

import numpy as np
import pandas as pd
import pytest
from shared_data import needs_shared, public_table, table_names

import gaintree
from gaintree import GaintreeWarning


def customers(seed, n=5000):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "plan": rng.choice(["monthly", "yearly"], n),
            "spend": np.where(rng.random(n) < 0.05, np.nan, rng.normal(size=n)),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, n), "D"),
            "unused": rng.choice(["a", "b"], n),
        }
    )
    early = table["joined"] < "2024-07-01"
    return table.assign(churn=(table["plan"] == "monthly") & (table["spend"] < 0) & early)


@pytest.fixture(scope="module")
def model():
    return gaintree.learn(customers(0))


@pytest.mark.parametrize("n_rows", [30, 5000])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"plan": lambda rows: rows["plan"].replace("monthly", "M2M")}, "'plan'.*never saw.*M2M"),
        ({"spend": lambda rows: rows["spend"].where(rows.index % 4 == 0)}, "'spend'.*blank"),
        ({"joined": lambda rows: rows["joined"] + pd.Timedelta(days=300)}, "'joined'.*date"),
    ],
)
def test_drift_in_a_used_column_warns_at_the_callers_line(model, change, words, n_rows):
    rows = customers(1, n_rows).assign(**change)
    for call in (model.predict, model.predict_proba, model.apply, model.segments):
        with pytest.warns(GaintreeWarning, match=words) as caught:
            call(rows)
        assert [each.filename for each in caught] == [__file__]


def test_an_unused_column_or_one_odd_row_does_not_warn(model):
    with warnings.catch_warnings(action="error"):
        assert len(model.predict(customers(1).assign(unused="new"))) == 5000
        assert len(model.predict(customers(1, 1).assign(plan="new", spend=None))) == 1


@needs_shared
@pytest.mark.parametrize("name", table_names("classification"))
def test_an_ordinary_test_split_does_not_warn(name):
    table = public_table(name)
    tested = np.random.default_rng(0).random(len(table)) < 0.3
    model = gaintree.learn(table[~tested], algorithm="cart", max_depth=8)
    with warnings.catch_warnings(action="error"):
        assert len(model.predict(table[tested])) == tested.sum()
