"""Going on with a tree in the studio: a saved one, a rescued one, or one left for its table."""

import json

import numpy as np
import pytest
from noisy_tables import loans
from shared_data import EXAMPLES
from studio_client import Page

import gaintree
from gaintree.studio.model_options import options_of
from gaintree.studio.saving import Saver
from gaintree.studio.session import Session
from gaintree.studio.setup import TableSetup

OPTIONS = {"target": "y", "ignore": ["grade"], "max_depth": 3, "costs": {"bad": 4}}


def empty_page(folder):
    return Page(Session(Saver(folder), TableSetup(None, {})))


def written(folder, frame, name="other.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def figures(page):
    scores = [(each["training"], each["held_out"]) for each in page.workbench["scores"]]
    return page.model.to_text(), page.workbench["basis"], scores


@pytest.fixture
def yesterday(tmp_path):
    """A page whose tree is saved as table-tree.json."""
    page = Page.of(tmp_path, loans(), **OPTIONS)
    page.ask("split", node=1, column="size")
    page.ask("save")
    return page


@pytest.mark.parametrize("order", [1, -1])
def test_a_tree_and_its_table_are_dropped_in_either_order(tmp_path, yesterday, order):
    page = empty_page(tmp_path)
    for name in ["table-tree.json", "table.csv"][::order]:
        page.drop(tmp_path / name)
    assert figures(page) == figures(yesterday) and not page.workbench["unsaved"]
    assert "The same 150 rows are held out as before" in page.state["message"]
    assert OPTIONS.items() <= page.session.setup.options.items()
    for each in (page, yesterday):
        each.ask("grow", node=1)
    assert figures(page) == figures(yesterday)


def test_the_script_of_a_reopened_tree_repeats_it(tmp_path, yesterday, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = empty_page(tmp_path), {}
    page.drop(tmp_path / "table.csv")
    page.ask("open_saved", name="table-tree.json")
    page.ask("split", node=2, column="colour")
    exec(page.ask("download", what="script")["text"], names)
    assert names["model"].to_text() == page.model.to_text()


@pytest.mark.parametrize(
    "options",
    [
        {"target": "y", "positive": "good", "cutoff": 0.8, "weights": "months"},
        {"target": "y", "min_recall": 0.9, "labels": {"size": "Size", ("y", "bad"): "Lost"}},
        {"target": "y", "costs": {"good": {"bad": 3}, "bad": 2}, "algorithm": "c4.5"},
        {"target": "grade", "positive": [1, 2], "derive": {"twice": "size * 2"}},
        {"target": "grade", "task": "regression", "algorithm": "cart", "max_leaves": 4},
        {"target": "grade", "exposure": "months"},
        {"target": "y", "duration": "months", "positive": "bad", "horizon": 12},
    ],
)
def test_a_models_options_learn_it_again_and_are_shown_with_its_table(tmp_path, options):
    frame = loans().assign(months=np.random.default_rng(0).integers(1, 40, 600))
    path = written(tmp_path, frame)
    model = gaintree.learn(path, **options)
    assert gaintree.learn(path, **options_of(model)).to_text() == model.to_text()
    model.save(tmp_path / "model.json")
    session = Session(Saver(tmp_path), TableSetup(path, {}))
    session.start_from(session.setup, str(tmp_path / "model.json"))
    page = Page(session)
    assert "so none are held out" in page.state["message"]
    setup = page.ask("back_to_setup")["setup"]
    roles = {each["role"]: each["name"] for each in setup["columns"]}
    assert setup["problem"] is None
    for role in options.keys() & {"target", "weights", "exposure", "duration"}:
        assert roles[role] == options[role]


def test_with_another_table_the_page_says_what_the_figures_are_worth(tmp_path, yesterday):
    page = empty_page(tmp_path)
    page.drop(tmp_path / "table-tree.json")
    state = page.drop(written(tmp_path, loans(seed=1)))
    assert "differ from those that the tree was saved with" in state["message"]
    assert "counted on 600 rows. None are held out" in page.workbench["basis"]
    page.ask("back_to_setup")
    page.drop(written(tmp_path, loans(200, seed=2), "test.csv"), "test")
    assert "test table's 200 rows" in page.ask("carry_tree")["workbench"]["basis"]


def test_a_refitted_tree_has_no_rows_held_out(tmp_path, yesterday):
    yesterday.ask("save", refit=True)
    state = yesterday.drop(tmp_path / "table-tree-2.json", "rows")
    assert "so none are held out" in state["message"] and not yesterday.workbench["can_refit"]


def test_a_tree_waits_for_a_table_that_suits_it(tmp_path, yesterday):
    page = empty_page(tmp_path)
    assert "Now drop its table" in page.drop(tmp_path / "table-tree.json")["resuming"]["waiting"]
    state = page.drop(written(tmp_path, loans().drop(columns="size")))
    assert "splits on 'size'" in state["resuming"]["problem"] and state["setup"]
    assert page.ask("open_tree")["resuming"] == state["resuming"]
    page.drop(tmp_path / "table.csv")
    assert figures(page) == figures(yesterday)

    page = empty_page(tmp_path)
    page.drop(tmp_path / "table-tree.json")
    page.ask("forget_tree")
    assert page.drop(tmp_path / "table.csv")["workbench"] is None


def test_a_target_that_was_renamed_is_chosen_on_the_page(tmp_path, yesterday):
    page = empty_page(tmp_path)
    page.drop(tmp_path / "table-tree.json")
    assert page.drop(written(tmp_path, loans().rename(columns={"y": "status"})))["setup"]
    page.ask("set_column", column="status", role="target")
    page.ask("open_tree")
    assert figures(page) == figures(yesterday)


@pytest.mark.parametrize("on_table_screen", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("header.csv", "size,colour,y\n", "'header.csv' has no rows"),
        ("empty.csv", "", "'empty.csv' has no rows"),
        ("cut.json", '{"format": "gaintree", "version"', "'cut.json' is damaged"),
    ],
)
def test_a_bad_file_leaves_the_work_as_it_was(
    tmp_path, yesterday, on_table_screen, name, text, words
):
    before = yesterday.ask("back_to_setup" if on_table_screen else "get_state")
    (tmp_path / name).write_text(text)
    message = yesterday.drop(tmp_path / name)["message"]
    assert words in message and str(tmp_path) not in message
    assert yesterday.ask("get_state") == before


def test_a_first_file_of_only_a_header_gets_a_message(tmp_path):
    page = empty_page(tmp_path)
    assert "no rows" in page.drop(written(tmp_path, loans()[:0]))["setup"]["problem"]["message"]
    assert page.drop(written(tmp_path, loans()))["setup"]["problem"] is None


def test_a_step_whose_answer_fails_is_taken_back(yesterday, monkeypatch):
    before = yesterday.ask("get_state")
    with monkeypatch.context() as patch:
        patch.setattr("gaintree.studio.workbench.Workbench.view", lambda _: 1 / 0)
        assert "ZeroDivisionError" in yesterday.send("prune", node=1)["message"]
    assert yesterday.ask("get_state") == before


def test_the_way_back_from_the_table_keeps_the_tree_and_its_steps(tmp_path):
    page = Page.of(tmp_path, loans())
    before = page.ask("split", node=1, column="size")["workbench"]
    assert not page.ask("back_to_setup")["resuming"]["is_changed"]
    assert page.ask("back_to_tree")["workbench"] == before
    page.ask("back_to_setup")
    assert page.drop(written(tmp_path, loans(seed=1)))["resuming"]["is_changed"]
    assert tmp_path / "other.csv" in {each.path for each in page.session.uploads_in_use()}
    assert page.ask("back_to_tree")["workbench"] == before
    assert page.session.setup.path.name == "table.csv" and not list(tmp_path.glob("*.json"))
    assert page.ask("undo")["workbench"]["size"].startswith("1 leaf")
    assert "none to go back to" in page.refusal("back_to_tree")


def test_a_tree_is_kept_under_changed_roles(yesterday):
    page, basis = yesterday, yesterday.workbench["basis"]
    page.ask("back_to_setup")
    page.ask("set_column", column="colour", role="ignored")
    page.ask("set_column", column="grade", role="input")
    assert page.ask("carry_tree")["workbench"]["basis"] == basis and page.workbench["unsaved"]
    assert [each.name for each in page.model.schema.columns] == ["size", "grade"]
    page.ask("back_to_setup")
    page.ask("set_column", column="grade", role="target")
    assert "grow a new tree" in page.refusal("carry_tree")


def test_a_grown_tree_is_rescued_at_exit_and_offered_next_time(tmp_path):
    page = Page.of(tmp_path, loans(), start=False)
    for _ in range(2):  # a tree that one click grows again is not written when it is replaced
        page.ask("start")
        grown = figures(page)
        page.ask("back_to_setup")
    assert not list(tmp_path.glob("*.json"))
    assert "table-unsaved.json" in page.session.keep_unsaved()
    (tmp_path / "notes-tree.json").write_text("[]")
    gaintree.learn(loans()).save(tmp_path / "private.json")

    page = empty_page(tmp_path)
    (offered,) = page.state["resuming"]["files"]
    assert offered["name"] == "table-unsaved.json" and "rescued" in offered["note"]
    for name in ("private.json", str(tmp_path / offered["name"])):
        assert "no longer has" in page.refusal("open_saved", name=name)
    page.ask("open_saved", name=offered["name"])
    page.drop(tmp_path / "table.csv")
    assert figures(page) == grown


def test_the_training_rows_are_refused_as_a_test(tmp_path):
    test = written(tmp_path, loans()[::-1])
    assert "tests nothing" in Page.of(tmp_path, loans(), start=False, test=test).refusal("start")


@pytest.mark.parametrize("order", [1, -1])
def test_a_nested_dict_goes_the_same_way(tmp_path, order):
    nested = gaintree.learn(EXAMPLES / "weather.nominal.csv").to_dict()
    (tmp_path / "mine.json").write_text(json.dumps(nested))
    page = empty_page(tmp_path)
    for path in [tmp_path / "mine.json", EXAMPLES / "weather.nominal.csv"][::order]:
        page.drop(path)
    assert page.model.to_dict() == nested
