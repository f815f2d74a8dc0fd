"""Writes two tables of made-up loans: loans.csv for 2023 and 2024, and new.csv for what followed.

In the new quarter a partner channel opens, and borrowers with a late payment do worse than before.
"""

import csv

import numpy as np

GRADES = ["A", "B", "C", "D", "E"]
PURPOSES = ["car", "card", "home", "business"]


def loans(n: int, seed: int, first_day: str, days: int, later: bool) -> dict[str, np.ndarray]:
    # This generator's numbers are the same in every version of NumPy.
    random = np.random.RandomState(seed)
    grade = random.choice(5, n, p=[0.24, 0.3, 0.24, 0.14, 0.08])
    income = np.exp(random.normal(10.9 - 0.06 * grade, 0.45)).round(-2)
    debt = (random.beta(2.5, 6, n) * 100).round()
    late = random.poisson(0.08 + 0.05 * grade)
    purpose = random.choice(PURPOSES, n, p=[0.25, 0.4, 0.25, 0.1])
    channel = random.choice(["branch", "web", "partner" if later else "web"], n)
    undeclared = random.random_sample(n) < 0.05
    log_odds = (
        -5.1
        + 0.5 * grade
        + 1.5 * (debt > 40)
        + (2.2 if later else 1.3) * (late > 0)
        + 0.7 * (income < 30_000)
        + 0.5 * (purpose == "business")
        + 0.5 * undeclared
    )
    bad = random.random_sample(n) < 1 / (1 + np.exp(-log_odds))
    return {
        "issued": np.datetime64(first_day) + np.sort(random.randint(0, days, n)).astype("m8[D]"),
        "grade": np.array(GRADES)[grade],
        "income": np.where(undeclared, "", income.astype(int).astype(str)),
        "debt_ratio": debt.astype(int),
        "late_payments": late,
        "purpose": purpose,
        "channel": channel,
        "status": np.where(bad, "bad", "good"),
    }


def write(path: str, columns: dict[str, np.ndarray]) -> None:
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    print(f"Wrote {len(columns['status']):,} loans to {path}")


if __name__ == "__main__":
    write("loans.csv", loans(20_000, 1, "2023-01-01", 731, later=False))
    write("new.csv", loans(4_000, 2, "2025-01-01", 90, later=True))
