"""A small table of made-up customers, on which to try the studio."""

import csv
import io

import numpy as np

from gaintree.studio.answers import File

NAME = "sample-customers.csv"
N_ROWS = 2000
CONTRACTS = ["monthly", "one year", "two years"]
PAYMENTS = ["card", "direct debit", "invoice"]
REGIONS = ["north", "south", "east", "west"]


def sample_table() -> File:
    """Customers, and whether each left.

    Those on a monthly contract leave more, most of all when they are new. So do those who call
    support often or have a high bill. Age, region and payment have no effect.
    """
    random = np.random.RandomState(0)  # whose numbers are the same in every version of NumPy
    contract = random.choice(CONTRACTS, N_ROWS, p=[0.5, 0.3, 0.2])
    months = random.randint(1, 61, N_ROWS)
    bill = random.uniform(20, 110, N_ROWS).round(2)
    calls = random.poisson(1.4, N_ROWS)
    age = random.randint(18, 80, N_ROWS)
    is_monthly = contract == "monthly"
    log_odds = (
        -3.6 + is_monthly * (1.6 + 2 * (months <= 12)) + 2.2 * (calls >= 3) + 1.1 * (bill > 80)
    )
    has_left = random.random_sample(N_ROWS) < 1 / (1 + np.exp(-log_odds))
    columns = {
        "contract": contract,
        "months as customer": months,
        "monthly bill": bill,
        "support calls": calls,
        "payment": random.choice(PAYMENTS, N_ROWS),
        "region": random.choice(REGIONS, N_ROWS),
        "age": np.where(random.random_sample(N_ROWS) < 0.04, "", age.astype(str)),
        "left": np.where(has_left, "yes", "no"),
    }
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return File(NAME, "text/csv", text.getvalue())
