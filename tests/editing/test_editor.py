"""What each of the editor's steps does, and what it refuses."""

import datetime as dt

import numpy as np
import pandas as pd
import plain_splits as plain
import pytest
from plain_trees import plain_tree
from shared_data import EXAMPLES

import gaintree
from gaintree import GaintreeError
from gaintree.cli import run
from gaintree.render.view.reasons import SplitReason
from gaintree.render.wording import wording_of

WEATHER = EXAMPLES / "weather.nominal.csv"


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    income, grade = rng.integers(1000, 9000, 600) * 10, rng.choice(list("ABCD"), 600)
    risk = 0.05 + 0.5 * (income <= 29_730) + 0.35 * (grade > "B")
    day = np.datetime64("2024-01-01") + rng.integers(300, size=600).astype("timedelta64[D]")
    status = np.where(rng.random(600) < risk, "bad", "good")
    return pd.DataFrame({"income": income, "grade": grade, "day": day, "status": status})


@pytest.fixture
def editor(loans):
    return gaintree.edit(loans, model=gaintree.learn(loans, algorithm="cart", max_depth=2))


def reloaded(model, folder):
    model.save(folder / "model.json")
    return gaintree.load(folder / "model.json")


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c4.5", "cart", "compact", "optimal"])
def test_growing_one_leaf_is_learning(algorithm):
    table = plain.random_table(1, 200)
    options = {"algorithm": algorithm, "max_depth": 2, "min_leaf": 0.05}
    grown, learned = (
        gaintree.edit(*table, **options).grow().model,
        gaintree.learn(*table, **options),
    )
    assert grown.to_text() == learned.to_text()
    assert (grown.algorithm, grown.options) == (learned.algorithm, learned.options)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_a_pruned_branch_grows_back(algorithm):
    table = plain.random_table(2, 200)
    model = gaintree.learn(*table, algorithm=algorithm, prune=False, max_depth=4)
    editor = gaintree.edit(*table, model=model).prune(2)
    assert editor.model.n_leaves < model.n_leaves
    assert plain_tree(editor.grow(2).model.tree) == plain_tree(model.tree)


def test_a_student_builds_the_textbook_tree_one_split_at_a_time():
    editor = gaintree.edit(WEATHER)
    assert dict(editor.candidates()) == dict(gaintree.gains(WEATHER))
    assert list(editor.candidates()) == ["outlook", "humidity", "windy", "temperature"]
    editor.split(1, "outlook")
    for node in (4, 3):
        editor.split(node, next(iter(editor.candidates(node))))
    assert editor.model.to_dict() == gaintree.learn(WEATHER).to_dict()
    assert "[8] humidity = normal" in repr(editor)
    assert editor._repr_svg_() == editor.model.to_svg()


def test_candidates_are_the_gains_of_a_nodes_rows(loans, editor):
    expected = gaintree.gains(loans[np.isin(editor.model.apply(loans), [3, 4])], algorithm="cart")
    found = editor.candidates(2)
    assert list(found) == sorted(expected, key=lambda name: -expected[name].gain)
    for name, gain in found.items():
        assert (gain.gain, gain.threshold) == (
            pytest.approx(expected[name].gain),
            expected[name].threshold,
        )


def test_a_moved_cut_keeps_its_subtrees_and_says_what_it_cost(loans, editor, tmp_path):
    before, best = editor.model, editor.candidates()["income"]
    model = reloaded(editor.split(1, "income", at=30_000).model, tmp_path)
    assert model.tree.splits.column.tolist() == before.tree.splits.column.tolist()
    assert (
        model.tree.counts.weighted.total[1]
        == (loans.income <= 30_000).sum()
        != before.tree.counts.weighted.total[1]
    )
    sides = [[(0, y, 1) for y in part.status] for _, part in loans.groupby(loans.income <= 30_000)]
    why = SplitReason(model.schema, wording_of(model.tree), 0).by_scores()
    assert "was made by hand" in why
    assert f"its gain is {plain.gain(plain.gini, sides):.6f}" in why
    assert why.endswith(f"has {best.gain:.6f}.")
    assert "from other rows" in SplitReason(model.schema, wording_of(model.tree), 1).by_scores()
    assert editor.undo().model.to_text() == before.to_text()


@pytest.mark.parametrize(
    ("column", "at", "branches"),
    [
        ("income", [50_000, "20000"], ["<= 20000", "> 20000 and <= 50000", "> 50000"]),
        ("day", dt.date(2024, 3, 1), ["before 2024-03-02", "on or after 2024-03-02"]),
        (
            "day",
            "2024-03-01 00:00",
            ["at or before 2024-03-01 00:00:00", "after 2024-03-01 00:00:00"],
        ),
        ("day", "2024-03-01", ["before 2024-03-02", "on or after 2024-03-02"]),
        ("grade", [["A", "b"], ["C"]], ["in {A, B}", "C", "D"]),
        ("grade", ["A", "D"], ["in {A, D}", "in {B, C}"]),
    ],
)
def test_thresholds_and_groups(editor, column, at, branches):
    assert list(editor.split(1, column, at).model.to_dict()[column]) == branches


def test_blanks_go_where_they_gain_most_unless_they_are_named():
    table = {"x": [1.0, 2, 3, 4, 5, None, None], "c": [*"aaabb", None, None]}, list("pppqqqq")
    editor = gaintree.edit(*table, algorithm="cart")
    assert editor.split(1, "x", 3).model.to_dict() == {"x": {"<= 3": "p", "> 3 or blank": "q"}}
    assert editor.split(1, "x", [3, None]).model.n_leaves == 3
    assert editor.split(1, "c", [["a", None]]).model.tree.counts.weighted.total.tolist() == [
        7,
        5,
        2,
    ]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda e: e.prune(8), "no node 8. The tree now has nodes 1 to 7"),
        (lambda e: e.grow(0), "no node 0"),
        (lambda e: e.candidates("1"), "no node '1'"),
        (lambda e: e.split(1, "incme"), "Did you mean 'income'"),
        (lambda e: e.split(1, "status"), "names the target"),
        (lambda e: e.split(2, "income", 80_000), "No row of node 2 has income > 80,000"),
        (lambda e: e.split(1, "income", [5e4, 5e4]), "would be empty"),
        (lambda e: e.split(1, "income", np.inf), "would be empty"),
        (lambda e: e.split(1, "income", np.nan), "income is blank"),
        (lambda e: e.split(1, "income", "much"), "cannot be split at 'much'"),
        (lambda e: e.split(1, "income", [[1], [2]]), "not in groups"),
        (lambda e: e.split(1, "income", []), "`at` is empty"),
        (lambda e: e.split(1, "grade", [["A"], ["A", "B"]]), "'A' in two groups"),
        (lambda e: e.split(1, "grade", "E"), "no category 'E'"),
        (lambda e: e.split(1, "grade", list("ABCD")), "one branch"),
        (lambda e: e.grow(1, max_leaves=0), "`max_leaves` must be"),
        (lambda e: e.undo(), "nothing to undo"),
    ],
)
def test_a_refused_step_changes_nothing(editor, step, words):
    before = repr(editor)
    with pytest.raises(GaintreeError, match=words):
        step(editor)
    assert repr(editor) == before


def test_grow_keeps_to_the_models_limits_or_to_its_own(loans):
    editor = gaintree.edit(loans, algorithm="cart", max_leaves=5).split(1, "day", "2024-06-01")
    assert editor.grow().model.n_leaves == 5
    leaf = int(editor.model.apply(loans)[0])
    with pytest.warns(gaintree.GaintreeWarning, match="no room"):
        assert editor.grow(leaf).model.n_leaves == 5
    assert editor.grow(leaf, max_leaves=4).model.n_leaves == 8
    with pytest.raises(GaintreeError, match="made by hand give node 1 2 leaves"):
        editor.grow(max_leaves=1)


def test_another_table_is_matched_by_names_and_values(loans, tmp_path):
    options = {"algorithm": "cart", "max_depth": 2, "costs": {"bad": 3}}
    model = reloaded(gaintree.learn(loans, **options), tmp_path)
    other = loans[["status", "grade", "income"]].assign(extra=np.arange(600) % 7)
    other["grade"] = other.grade.map({"A": "AA", "B": "b", "C": "C", "D": "C"})
    edited = gaintree.edit(other, model=model).model
    with pytest.warns(gaintree.GaintreeWarning):
        assert edited.to_text() == model.refit(other).to_text()
    assert edited.apply(loans.assign(extra=0)).tolist() == model.apply(loans).tolist()
    assert reloaded(edited, tmp_path).to_text() == edited.to_text()
    unnamed = gaintree.edit(
        loans[["income", "grade", "day", "status"]].values.tolist(), model=model
    )
    assert unnamed.model.to_text() == model.to_text()


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda d: d.drop(columns="income"), {}, "splits on 'income'"),
        (lambda d: d.drop(columns="status"), {}, "predicts 'status'"),
        (lambda d: d.replace("bad", "late"), {}, "'late', which is not a class"),
        (lambda d: d, {"ignore": "income"}, "`ignore` names 'income'"),
        (lambda d: d, {"algorithm": "id3"}, "its own `algorithm`"),
    ],
)
def test_a_table_that_does_not_suit_the_model_is_refused(loans, editor, change, options, words):
    with pytest.raises(GaintreeError, match=words):
        gaintree.edit(change(loans), model=editor.model, **options)


def test_growing_a_branch_prunes_it_against_the_validation_rows_that_reach_it(loans):
    training, held_out = loans[:300], loans[300:]
    model = gaintree.learn(training, algorithm="cart", validation=held_out, prune="post")
    node = int(model.tree.numbers[2])
    with pytest.raises(GaintreeError, match="again as `validation`"):
        gaintree.edit(training, model=model).grow(2)
    editor = gaintree.edit(training, model=model, validation=held_out).prune(node)
    assert editor.model.n_leaves < model.n_leaves
    assert editor.grow(node).model.to_text() == model.to_text()


def test_the_command_takes_its_changes_in_order(loans, editor, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    loans.to_csv("loans.csv", index=False)
    editor.model.save("m.json")
    line = "--prune 2 --split 1:income=30000 --split 2:grade=A,B|C --prune 1 --undo --grow 6:2:1"
    assert run(["edit", *line.split(), "m.json", "loans.csv", "-o", "new.json"]) == 0
    editor.prune(2).split(1, "income", 30_000).split(2, "grade", [["A", "B"], ["C"]])
    editor.grow(6, max_leaves=2, max_depth=1)
    assert capsys.readouterr().out.strip() == repr(editor) == gaintree.load("new.json").to_text()

    assert run(["gains", "loans.csv", "--model", "new.json", "--node", "2"]) == 0
    assert capsys.readouterr().out.strip() == repr(editor.candidates(2))
    for wrong, words in [
        ("--prune 1 --prune 2", "At --prune 2: There is no node 2"),
        ("--split income", "--split takes a node's number"),
        ("--split 1:income=29,730", "For two"),
        ("--split 1:income=30,000", "write 30,000 as 30000"),
    ]:
        assert run(["edit", "m.json", "loans.csv", "-o", "wrong.json", *wrong.split()]) != 0
        assert words in capsys.readouterr().err
        assert not (tmp_path / "wrong.json").exists()


def test_changing_the_data_afterwards_does_not_reach_the_editor():
    cells = np.arange(6.0)
    editor = gaintree.edit({"x": cells}, list("pppqqq"))
    cells[:] = 0
    assert editor.split(1, "x", 2).model.tree.counts.weighted.total.tolist() == [6, 3, 3]


def test_weights_that_the_model_did_not_keep_are_missed_aloud(loans):
    model = gaintree.learn(loans, weights=loans.income.to_numpy() / 7, max_depth=1)
    with pytest.warns(gaintree.GaintreeWarning, match="again as `weights`"):
        gaintree.edit(loans, model=model)


def test_an_edited_model_reads_numbers_and_dates_as_the_model_did(tmp_path):
    table, row = tmp_path / "table.csv", tmp_path / "row.csv"
    lines = [
        f"{price};{day}/{month}/2024;{'yes' if price == '1,5' and month == '09' else 'no'}"
        for price in ("1,5", "2,5")
        for month in ("02", "09")
        for day in (13, 14, 15)
    ]
    table.write_text("\n".join(["price;day;y", *lines, "tbc;13/02/2024;no"]))
    row.write_text("price;day\n1,250;02/09/2024\n")
    model = gaintree.learn(table, algorithm="cart", numeric=["price"])
    edited = gaintree.edit(table, model=model).model
    assert edited.predict(row).tolist() == ["yes"]
    assert edited.schema.columns == model.schema.columns
