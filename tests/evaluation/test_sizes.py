import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans, noisy_table

import gaintree
from gaintree.cli import run
from gaintree.learners.compact import tuning


def assert_as_evaluated(size, result):
    assert (size.leaves, size.skill) == pytest.approx((result.leaves, result.skill))
    assert size.spread == pytest.approx(result.spread["skill"])
    for name in ("accuracy", "auc", "cost", "rmse"):
        assert getattr(size, name) == pytest.approx(getattr(result, name, None))


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (loans(), {"algorithm": "cart", "costs": {"bad": 5}}),
        (loans(), {"algorithm": "c4.5", "groups": [at // 7 for at in range(600)]}),
        (loans(150), {"algorithm": "optimal", "max_depth": 2}),
        (noisy_table(300), {"algorithm": "id3", "time": range(300)}),
        (noisy_table(300, regression=True), {"algorithm": "cart", "weights": range(1, 301)}),
    ],
)
def test_each_size_scores_as_evaluate_scores_it(frame, options):
    found = gaintree.sizes(frame, folds=3, **options)
    assert [size.max_leaves for size in found] == [2, 4, 8, 16, 32][: len(found)]
    for size in [*found, found.default]:
        result = gaintree.evaluate(frame, folds=3, max_leaves=size.max_leaves, **options)
        assert_as_evaluated(size, result)
    assert found.best is found[-1]
    peak = max([*found, *found.larger], key=lambda size: size.skill)
    enough = peak.skill - peak.spread / 3**0.5
    assert [size.skill >= enough for size in found] == [False] * (len(found) - 1) + [True]


def test_the_default_learners_sizes_are_close_to_its_own_fits():
    frame = noisy_table(1500, regression=True)
    found = gaintree.sizes(frame, folds=3)
    assert_as_evaluated(found.default, gaintree.evaluate(frame, folds=3))
    assert len(found) >= 3
    for size in found:
        result = gaintree.evaluate(frame, folds=3, max_leaves=size.max_leaves)
        assert size.leaves <= size.max_leaves
        assert size.skill == pytest.approx(result.skill, abs=0.03)


def test_max_leaves_is_the_largest_size_tried():
    found = gaintree.sizes(
        noisy_table(600, regression=True), algorithm="cart", max_leaves=6, folds=2
    )
    assert pd.DataFrame(list(found))["max_leaves"].tolist() == [2, 4, 6]
    assert found.default.leaves > 6
    assert str(found).splitlines()[9].endswith("<- default")


def test_a_table_with_nothing_to_learn_has_one_size():
    found = gaintree.sizes({"x": [1] * 6, "y": list("ababab")})
    assert [(size.max_leaves, size.leaves) for size in found] == [(2, 1)]
    assert str(found).splitlines()[2].startswith("No size helps")
    assert "5-fold cross-validation on 6 rows\n" in str(found)


def test_a_sentence_gives_the_best_limit_or_says_that_none_helps():
    seen = set()
    for seed in range(20):
        frame = noisy_table(80, regression=True, seed=seed)
        frame["y"] += np.random.default_rng(seed + 100).normal(size=80) * seed / 5
        found = gaintree.sizes(frame, algorithm="cart", max_leaves=8, folds=3)
        helps = max(size.skill for size in [*found, *found.larger, found.default]) > 0
        opening = f"The best limit is {found.best.max_leaves} leaves" if helps else "No size helps"
        assert str(found).splitlines()[2].startswith(opening)
        seen.add(helps)
        peak = max([*found, *found.larger], key=lambda size: size.skill)
        marked = [row[0] for row in found.cells() if row[-1] == "<- highest R²"]
        assert marked == ([] if peak is found.best else [str(peak.max_leaves)])
    assert seen == {False, True}


def test_the_command_leaves_out_the_notices_on_size(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(tuning, "READABLE_LEAVES", 2)
    path = tmp_path / "steps.csv"
    path.write_text("x,y\n" + "".join(f"{x},{'abcd'[x // 50]}\n" for x in range(200)))
    for command in ("fit", "sizes"):
        assert run([command, str(path), "--numeric", "x"]) == 0
        assert ("too many to read" in capsys.readouterr().err) == (command == "fit")
