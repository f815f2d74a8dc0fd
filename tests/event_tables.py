"""Made-up tables of events, in which the true rates and hazards are known."""

import numpy as np
import pandas as pd


def _customers(n, random):
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, n),
            "region": random.choice(["north", "east", "south", "west"], n),
            "noise": random.normal(size=n).round(2),
        }
    )


def risk_of(table):
    """How many times likelier the event is than for an older customer outside the north."""
    return np.where(table.age <= 30, 4.0, np.where(table.region == "north", 2.0, 1.0))


def policies(n=3000, seed=0, base=0.2, strength=1):
    random = np.random.default_rng(seed)
    table = _customers(n, random)
    table["years"] = random.uniform(0.05, 2, n).round(3)
    table["claims"] = random.poisson(base * risk_of(table) ** strength * table.years)
    return table


def customers(n=2000, seed=0, whole=True, strength=1):
    """Older ones are watched for longer, which must not pass for a difference in their risk."""
    random = np.random.default_rng(seed)
    table = _customers(n, random)
    lives = random.weibull(1.3, n) * 60 / risk_of(table) ** strength
    watched = random.uniform(1, 20 + table.age, n)
    months = np.minimum(lives, watched)
    table["months"] = np.ceil(months) if whole else months
    table["left"] = (lives <= watched).astype(int)
    return table
