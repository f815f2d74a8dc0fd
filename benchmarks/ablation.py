"""Switches off each idea of `compact`, and moves each of its constants, on half of the tables.

A cell is the change in score, and the factor on the leaves. It is empty where the constant has no
part in that kind of fit. The first row is the learner as it is.
"""

from unittest.mock import patch

from benchmarks.accuracy import cross_validated, held_out, large_tables, mean_of, small_tables
from benchmarks.support import print_header, print_row
from gaintree.learners.compact import tuning

SIZED, LARGE, CLASSES, MEANS = FITS = (
    "large, 16 leaves: skill",
    "large, default: skill",
    "small: accuracy",
    "small: 100 R²",
)
FEW_SIZED = "small, 8 leaves: skill"
SMALL, BIG = (CLASSES, MEANS), (SIZED, LARGE)
MOST_SMALL_ROWS = 4500

IDEAS = {
    "no lookahead": ({"WORK": 0}, FITS),
    "no search on real rows": ({"MOST_LEAVES": 1}, BIG),
    "no polishing of trials": ({"ROUNDS": 0}, FITS),
    "no growing past the size": ({"OVERGROWTH": 1}, FITS),
    "no shrinkage": ({"SHRINKAGE": 0}, FITS),
    "no probing": ({"PROBING_SHARE": 1.5}, FITS),
    "no teacher": ({"FEW_ROWS": 0}, SMALL),
    "any teacher will do": ({"LEAST_LEAD": 0}, (CLASSES,)),
    "no rule of size": ({"KEPT_SKILL": 1}, (LARGE,)),
}
MOVES = {
    "SAMPLE_ROWS": ((10_000,), BIG),
    "MOST_COLUMNS": ((16,), FITS),
    "MOST_LEAVES": ((30, 300), (LARGE,)),
    "WORK": ((2e7, 5e8), BIG),
    "CROWDS": ((3, 30), SMALL),
    "PROBING_SHARE": ((0.03, 0.3), (LARGE, CLASSES)),
    "SHAPE_BITS": ((0, 4), FITS),
    "CLASS_BITS": ((0.75, 3), (LARGE, CLASSES)),
    "SHRINKAGE": ((10, 40), FITS),
    "KEPT_SKILL": ((0.93, 0.97), (LARGE,)),
    "NOTICEABLE": ((0.001, 0.02), (LARGE,)),
    "EASY_LEAVES": ((8, 24), (LARGE,)),
    "ROOTS": ((1, 6), BIG),
    "ROUNDS": ((1, 4), BIG),
    "OVERGROWTH": ((2.5,), BIG),
    "FEW_ROWS": ((1000, 10_000), FITS),
    "N_TREES": ((8, 64), SMALL),
    "FOREST_ROWS": ((1,), SMALL),
    "SEEN_SHARE": ((0.6, 0.95), SMALL),
    "TAUGHT_SHARE": ((0.5, 0.9), SMALL),
    "LEAST_LEAD": ((5,), (CLASSES,)),
    "PARTNER_CHOICES": ((1, 16), (MEANS,)),
    "CLASS_PRICE": ((0.2, 0.5), (CLASSES,)),
    "MEAN_PRICE": ((0.5, 1.5), (MEANS,)),
    "LIMITED_PRICE": ((0.1, 1), (FEW_SIZED,)),
}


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
        SIZED: measure("skill", held_out, large, max_leaves=16),
        LARGE: measure("skill", held_out, large),
        CLASSES: measure("accuracy", cross_validated, classes),
        MEANS: measure("skill", cross_validated, means),
        FEW_SIZED: measure("skill", cross_validated, classes + means, max_leaves=8),
    }


def main():
    assert set(MOVES) == {name for name in vars(tuning) if name.isupper()}
    fits, trials = measures(), dict(IDEAS)
    for name, (values, affected) in MOVES.items():
        for value in values:
            trials[f"`{name}` {getattr(tuning, name):g} → {value:g}"] = {name: value}, affected
    usual = {kind: fit() for kind, fit in fits.items()}

    def change(kind):
        (score, leaves), (usual_score, usual_leaves) = fits[kind](), usual[kind]
        return f"{score - usual_score:+.2f}, ×{leaves / usual_leaves:.2f}"

    print_header("change", *fits)
    print_row("none", *(f"{score:.2f} with {leaves:.1f}" for score, leaves in usual.values()))
    for name, (constants, affected) in trials.items():
        with patch.multiple(tuning, **constants):
            print_row(name, *(change(kind) if kind in affected else "" for kind in fits))
