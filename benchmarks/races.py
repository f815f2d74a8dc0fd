"""Two fits timed in turns, each beside the skill of its tree on rows that it did not see."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.accuracy import TESTED_FOLDS, skill
from benchmarks.support import duration, in_turns, print_header, print_row, workload

FRESH_ROWS = 500_000


class Rows(NamedTuple):
    columns: pd.DataFrame
    target: np.ndarray


class Race(NamedTuple):
    """Seconds, and skill in percent."""

    seconds: float
    skill: float
    peer_seconds: float
    peer_skill: float

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds

    def cells(self):
        """The ratio stands in brackets if our skill, as it is printed, is below the peer's."""
        counts = round(self.skill, 1) >= round(self.peer_skill, 1)
        return (
            duration(self.seconds),
            f"{self.skill:.1f}",
            duration(self.peer_seconds),
            f"{self.peer_skill:.1f}",
            f"{self.ratio:.2f}" if counts else f"({self.ratio:.2f})",
        )


def divided(columns, target, n_rows):
    """The first rows, to learn from, and the rest."""
    parts = slice(n_rows), slice(n_rows, None)
    return [Rows(columns[part].copy(), target[part]) for part in parts]


def divided_workload(kind, n_rows=1_000_000):
    """Each seed has effects of its own, so the fresh rows are cut from the same table."""
    return divided(*workload(kind, n_rows + FRESH_ROWS), n_rows)


def divided_by_fold(frame):
    """A public table's rows to learn from, and those of its tested folds."""
    columns, is_tested = frame.drop(columns=["target", "fold"]), frame.fold < TESTED_FOLDS
    return [Rows(columns[part], frame.target[part].to_numpy()) for part in (~is_tested, is_tested)]


def skill_of(model, fresh):
    """The skill of our model, or of one of scikit-learn's or LightGBM's."""
    classes = getattr(model, "classes", None) or list(getattr(model, "classes_", ()))
    if classes:
        truth = pd.get_dummies(np.asarray(fresh.target), dtype=float)
        estimates = pd.DataFrame(model.predict_proba(fresh.columns), columns=classes)
        truth, estimates = (each.to_numpy() for each in truth.align(estimates, fill_value=0))
    else:
        truth, estimates = fresh.target, model.predict(fresh.columns)
    return skill(truth, estimates)


def race(ours, peer, training, fresh, runs=3):
    """Times two functions that each learn a model from columns and a target."""
    own_skill, peer_skill = (skill_of(fit(*training), fresh) for fit in (ours, peer))
    seconds, peer_seconds = in_turns(lambda: ours(*training), lambda: peer(*training), runs=runs)
    return Race(seconds, own_skill, peer_seconds, peer_skill)


def pooled(races):
    """The geometric mean of the times, and the mean of the skills."""
    seconds, skills, peer_seconds, peer_skills = np.transpose(races)
    times = np.exp(np.log([seconds, peer_seconds]).mean(axis=1))
    return Race(times[0], skills.mean(), times[1], peer_skills.mean())


def print_races(results):
    """Each result is a name and a Race."""
    print_header("fit", "gaintree", "its skill", "peer", "its skill", "times as fast")
    for name, each in results:
        print_row(name, *each.cells())
