"""The editor's figures for branches and ranges, its test rows, and its history."""

import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans, noisy_table
from shared_data import EXAMPLES

import gaintree
from gaintree import GaintreeError
from gaintree.editing.editor import history_of

WEATHER = EXAMPLES / "weather.nominal.csv"


def figures(branches, prefix=""):
    return [(getattr(each, f"{prefix}rows"), getattr(each, f"{prefix}rate")) for each in branches]


def counted(frame, masks):
    """The slow twin: each mask's rows, and their rate."""
    weights = frame.get("w", pd.Series(1.0, frame.index))
    bad = weights * (frame["y"] == "bad")
    return [(mask.sum(), pytest.approx(bad[mask].sum() / weights[mask].sum())) for mask in masks]


def saved(model, path):
    model.save(path)
    return path.read_text()


@pytest.mark.parametrize("weighted", [False, True])
def test_a_candidates_branches_have_the_figures_of_both_tables(weighted):
    old, new, options = loans(), loans(300, seed=1), {}
    if weighted:
        old, new = (each.assign(w=each["grade"] * 1.5) for each in (old, new))
        options = {"weights": "w"}
    editor = gaintree.edit(old, "y", test=new, algorithm="cart", **options).split(1, "grade", 1)
    gain = editor.candidates(3)["colour"]
    assert gain.branches[1].condition == "colour = red"
    for frame, prefix in ((old, ""), (new, "new_")):
        here, red = frame["grade"] > 1, frame["colour"] == "red"
        assert figures(gain.branches, prefix) == counted(frame, [here & ~red, here & red])


@pytest.mark.parametrize("seed", range(3))
def test_candidates_add_up_and_are_the_rivals_that_the_model_kept(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.lognormal(size=(3000, 6))).add_prefix("x")
    labels = rng.random(3000) < 0.1 + 0.6 * (frame["x0"] > 2)
    frame = frame.mask(rng.random(frame.shape) < 0.02).assign(y=labels)
    model = gaintree.learn(frame, max_leaves=2)
    found, competitors = gaintree.edit(frame, model=model).candidates(1), model.tree.competitors
    for gain in found.values():
        assert gain.gain + gain.impurity_after == pytest.approx(found.impurity)
    for column, cut, gain in zip(
        competitors.column[0], competitors.threshold[0], competitors.gain[0], strict=True
    ):
        if column > 0:
            assert found[f"x{column}"].gain == pytest.approx(gain)
            assert found[f"x{column}"].threshold == cut or np.isnan(cut)
    assert "or blank" in str(found)


def test_a_profile_has_round_ranges_and_the_blanks():
    frame = loans()
    *ranges, blanks = gaintree.edit(frame, "y").profile(1, "size")
    cuts = [float(each.condition.rpartition(" ")[2]) for each in ranges[:-1]]
    assert set(np.diff(cuts)) == {0.5}
    places = pd.cut(frame["size"], [-np.inf, *cuts, np.inf], labels=False)
    masks = [places == at for at in range(len(ranges))]
    assert figures([*ranges, blanks]) == counted(frame, [*masks, frame["size"].isna()])
    assert blanks.condition == "size is blank"


def test_a_profile_of_amounts_has_means_and_categories_that_only_test_rows_have():
    old, new = noisy_table(regression=True), noisy_table(regression=True, seed=1)
    new.loc[:4, "colour"] = "pink"
    profile = gaintree.edit(old, "y", test=new).profile(1, "colour")
    means = old.groupby("colour")["y"].mean()
    assert [each.mean for each in profile] == [*map(pytest.approx, means), None]
    assert (profile[-1].rows, profile[-1].new_rows) == (0, 5)
    assert profile[-1].new_mean == pytest.approx(new["y"][:5].mean())


@pytest.mark.parametrize("branch", [1, 2, 3, 4])
def test_blanks_join_any_range(branch):
    model = gaintree.edit(loans(), "y").split(1, "size", [0, 1], blanks_to=branch).model
    assert model.apply({"size": [None]}).tolist() == [1 + branch]
    assert model.n_leaves == max(branch, 3)


def test_a_share_is_held_out_whatever_the_order_of_the_rows():
    frame = loans()
    editors = [gaintree.edit(each, "y", test=0.25).grow() for each in (frame, frame[::-1])]
    assert str(editors[0]) == str(editors[1])
    branches = editors[0].profile(1, "colour")
    assert [sum(rows for rows, _ in figures(branches, each)) for each in ("", "new_")] == [450, 150]
    whole = editors[0].model.refit(frame)
    assert editors[0].refitted().predict_proba(frame) == pytest.approx(whole.predict_proba(frame))


def test_near_copies_are_held_out_together():
    rng = np.random.default_rng(0)
    customers = pd.DataFrame(rng.normal(size=(150, 4))).assign(y=rng.choice(["a", "b"], 150))
    joined = customers.loc[customers.index.repeat(6)].assign(visit=rng.normal(size=900))
    editor = gaintree.edit(joined, "y", test=0.25, algorithm="cart").grow()
    held_out = history_of(editor).done[-1].held_out.labelled.rows
    assert held_out.of_class(editor.model.tree.answers).sum() / held_out.total.sum() < 0.7


@pytest.mark.parametrize("formula", ["size / grade", "weekday(day)", "day - start", "half * 2"])
def test_a_formula_added_later_is_that_of_learn(formula, tmp_path):
    def dated(frame):
        days = pd.to_timedelta(np.arange(len(frame)) % 45, "D")
        return frame.assign(start=pd.Timestamp("2024-01-01"), day=pd.Timestamp("2024-02-01") + days)

    old, new, first = dated(loans()), dated(loans(seed=1)), {"half": "size / 2"}
    options = {"target": "y", "test": new, "algorithm": "cart", "validation": new}
    later = gaintree.edit(old, derive=first, **options).derive("made", formula)
    at_once = gaintree.edit(old, derive=first | {"made": formula}, **options)
    assert later.profile(1, "made") == at_once.profile(1, "made")
    models = [each.split(1, "made").grow(2).model for each in (later, at_once)]
    assert models[0].options == models[1].options
    models[0].save(tmp_path / "model.json")
    reloaded = gaintree.load(tmp_path / "model.json")
    assert np.array_equal(reloaded.predict_proba(new), models[1].predict_proba(new))
    assert "made" not in later.undo().undo().undo().candidates(1)


@pytest.mark.parametrize(
    ("name", "formula", "words"),
    [
        ("size", "size * 2", "already a column"),
        (" ", "size", "a name"),
        ("z", "sise * 2", "Did you mean 'size'"),
        ("z", "colour + 1", "holds categories"),
        ("z", "y + 1", "not one of the tree's inputs"),
        ("z", "size * grade", "not one of the tree's inputs"),
    ],
)
def test_a_bad_formula_is_refused(name, formula, words):
    with pytest.raises(GaintreeError, match=words):
        gaintree.edit(loans(60), ignore="grade").derive(name, formula)


def test_rows_that_a_model_has_seen_cannot_be_held_out():
    with pytest.raises(GaintreeError, match="would flatter"):
        gaintree.edit(WEATHER, model=gaintree.learn(WEATHER), test=0.25)


def test_redo_is_lost_at_the_next_change():
    editor = gaintree.edit(WEATHER).split(1, "windy")
    before = str(editor)
    assert str(editor.undo().redo()) == before
    with pytest.raises(GaintreeError, match="nothing to redo"):
        editor.undo().split(1, "outlook").redo()


def test_the_script_gives_the_same_model(tmp_path):
    frame = loans().assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(600) * 7, "h"),
        wait=pd.to_timedelta(np.arange(600) % 50, "min"),
    )
    levels = {"colour": ["red", "green", "blue"]}
    editor = gaintree.edit(frame, "y", test=0.2, ordered=levels, algorithm="cart", max_depth=4)
    editor.split(1, "day", "2024-03-01 12:00").split(2, "wait", "0:20:00").prune(1).undo()
    editor.split(5, "colour", "red").split(3, "size", [0.1, None]).grow(8, max_leaves=2)
    names = {"data": frame}
    exec(editor.script(), names)
    assert saved(names["model"], tmp_path / "a") == saved(editor.model, tmp_path / "b")


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_node_by_node_is_the_unpruned_tree(algorithm):
    frame, options = noisy_table(40), {"algorithm": algorithm, "prune": False, "max_depth": 3}
    editor = gaintree.edit(frame, **options)
    with pytest.raises(GaintreeError, match="finished"):
        while True:
            editor.grow_next()
    assert editor.model.to_text() == gaintree.learn(frame, **options).to_text()


def test_gains_takes_the_algorithm_of_fit():
    found = gaintree.gains(noisy_table(regression=True))
    assert (found.algorithm, found.measure) == ("compact", "variance")
    assert gaintree.gains(loans()).algorithm == "compact"
    assert gaintree.gains(loans().head(20)).algorithm == "id3"


def test_the_command_prints_the_profile(printed, tmp_path):
    old, new, model = (tmp_path / name for name in ("old.csv", "new.csv", "model.json"))
    loans().to_csv(old, index=False)
    loans(seed=1).to_csv(new, index=False)
    editor = gaintree.edit(old, test=new).split(1, "colour")
    editor.model.save(model)
    text = printed(f"gains {old} --model {model} --node 2 --column size --test {new}")
    assert text == f"{editor.profile(2, 'size')}\n"
    assert "test rate" in text


def test_a_script_names_exposures_that_were_given_as_a_list_and_does_not_hold_them():
    rows = {"x": [1, 2, 3, 4], "claims": [0, 1, 3, 0]}
    script = gaintree.edit(rows, "claims", exposure=[7.25] * 4).script()
    assert "exposure=exposure" in script
    assert "7.25" not in script


def test_gains_gives_the_rate_of_the_positive_class_that_is_named():
    rows = {"x": list("aaab"), "y": ["yes", "no", "no", "no"]}
    assert [each.rate for each in gaintree.gains(rows, positive="no")["x"].branches] == [2 / 3, 1]
    with pytest.raises(gaintree.GaintreeError, match="not a class"):
        gaintree.gains(rows, positive="maybe")
