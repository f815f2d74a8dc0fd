"""Times formulas and the parts of dates, against the same columns made by hand in pandas."""

import numpy as np
import pandas as pd

import gaintree
from benchmarks.races import FRESH_ROWS, Race, Rows, print_races, skill_of
from benchmarks.support import THREADS, in_turns, print_ratios

DERIVE = {"ltv": "amount / price", "wait": "shipped - ordered"}


def orders(rows):
    rng = np.random.default_rng(0)
    ordered = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(10**8, size=rows), "s")
    wait, price = rng.exponential(3e5, rows), rng.lognormal(10, 1, rows)
    share = rng.uniform(0.3, 1.2, rows)
    odds = (share > 0.9) + (wait > 4e5) / 2 + (ordered.hour < 6) + (ordered.month > 10) / 2
    return pd.DataFrame(
        {
            "ordered": ordered,
            "shipped": ordered + pd.to_timedelta(wait.round(), "s"),
            "amount": price * share,
            "price": price,
            "bad": rng.random(rows) < (0.2 + odds) / 4,
        }
    )


def by_hand(table):
    """Only plain numbers and categories, so that gaintree adds no column of its own."""
    made = {"ltv": table.amount / table.price, "wait": table.shipped - table.ordered}
    for name in ("ordered", "shipped"):
        date = table[name].dt
        made[name] = table[name].astype("int64")
        made[f"{name} hour"] = date.hour
        made[f"{name} weekday"] = date.weekday.astype("category")
        made[f"{name} month"] = date.month.astype("category")
    return table.assign(**made)


def main(rows=1_000_000):
    whole = orders(rows + FRESH_ROWS)
    table, fresh = whole[:rows].copy(), whole[rows:]
    options = {"target": "bad", "max_leaves": 16, "threads": THREADS}
    fits = (
        lambda: gaintree.learn(table, derive=DERIVE, **options),
        lambda: gaintree.learn(by_hand(table), **options),
    )
    ours, peer = (fit() for fit in fits)
    predictions = (lambda: ours.predict(table), lambda: peer.predict(by_hand(table)))
    size = f"{rows:,} rows with two dates and two formulas"
    own, theirs = in_turns(*fits, runs=3)
    skills = skill_of(ours, Rows(fresh, fresh.bad)), skill_of(peer, Rows(by_hand(fresh), fresh.bad))
    print_races([(f"`learn`, {size}", Race(own, skills[0], theirs, skills[1]))])
    print_ratios([(f"`predict`, {size}", *in_turns(*predictions, runs=3))])
