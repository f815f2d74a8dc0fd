"""Switches off each idea of `compact`, and moves each of its constants, on half of the tables.

A cell is the change in score, and the factor on the leaves. The first row is the learner as it is.
"""

from unittest.mock import patch

from benchmarks.accuracy import cross_validated, held_out, large_tables, mean_of, small_tables
from benchmarks.support import print_header, print_row
from gaintree.learners.compact import tuning

MOST_SMALL_ROWS = 4500

IDEAS = {
    "no lookahead": {"WORK": 0},
    "only the whole tree counts": {"TOPS": 0},
    "no teacher": {"TAUGHT_ROWS": 0},
    "no shrinkage": {"SHRINKAGES": (1e-9,), "USUAL_SHRINKAGE": 0},
    "no rounding": {"ROUNDING_ROWS": 0},
    "no thrift": {"THRIFT": 1e-3},
    "no smoothing of the judge's scores": {"SMOOTHING": 0},
}
# Any other constant is halved and doubled, and a list of choices is cut to each of its halves.
MOVES = {
    "SAMPLE_ROWS": (10_000,),
    "TAPER_ROWS": (20_000,),
    "TAUGHT_SHARE": (0.5, 0.9),
    "STEADY_SHARE": (0.5, 0.9),
    "SMOOTHING": (0.1, 0.33),
}


def moves(name):
    value = getattr(tuning, name)
    if isinstance(value, tuple):
        return value[: len(value) // 2], value[len(value) // 2 :]
    half = max(value // 2, 1) if isinstance(value, int) and value > 1 else value / 2
    return MOVES.get(name, (half, 2 * value))


def measures():
    """For each kind of fit, a function that gives its score and its leaves."""
    large = list(large_tables().values())[::2]
    classes, means = (
        [each for each in list(small_tables(task).values())[::2] if len(each[0]) < MOST_SMALL_ROWS]
        for task in ("classification", "regression")
    )

    def measure(score, fit, tables, **options):
        def scored():
            mean = mean_of(fit(*table, **options) for table in tables)
            return getattr(mean, score), mean.leaves

        return scored

    return {
        "large, 16 leaves: skill": measure("skill", held_out, large, max_leaves=16),
        "large, default: skill": measure("skill", held_out, large),
        "small: accuracy": measure("accuracy", cross_validated, classes),
        "small: 100 R²": measure("skill", cross_validated, means),
    }


def main():
    fits, trials = measures(), dict(IDEAS)
    for name in filter(str.isupper, vars(tuning)):
        for value in moves(name):
            trials[f"`{name}` {getattr(tuning, name)} → {value}"] = {name: value}
    usual = {kind: fit() for kind, fit in fits.items()}

    def change(kind):
        (score, leaves), (usual_score, usual_leaves) = fits[kind](), usual[kind]
        return f"{score - usual_score:+.2f}, ×{leaves / usual_leaves:.2f}"

    print_header("change", *fits)
    print_row("none", *(f"{score:.2f} with {leaves:.1f}" for score, leaves in usual.values()))
    for name, constants in trials.items():
        with patch.multiple(tuning, **constants):
            print_row(name, *map(change, fits))
