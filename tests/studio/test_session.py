"""What a session answers, with no server and no browser."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans, noisy_table
from shared_data import EXAMPLES
from studio_client import Page

import gaintree


def varied(target, rows=400):
    """A column of every kind, each with blanks."""
    rng = np.random.default_rng(0)
    frame = noisy_table(rows, regression=True)
    signal = frame.pop("y")
    more = {
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
        "wait": [
            f"{minutes // 60}:{minutes % 60:02}:00" for minutes in rng.integers(300, size=rows)
        ],
        "town": [f"town {code}" for code in rng.integers(60, size=rows)],
        "band": rng.choice(["a", "c", "b"], rows),
        "pay": rng.lognormal(10, 2, rows).round(),
        "same": 1,
    }
    frame = frame.assign(**more)
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    return frame.assign(
        y={"amounts": signal, "two": signal > 1, "many": signal.round().astype(int)}[target]
    )


def rows_of(groups):
    return [float(each["rows"].split()[0].replace(",", "")) for each in groups]


@pytest.mark.parametrize(
    ("target", "algorithm"),
    [("two", "auto"), ("amounts", "cart"), ("many", "c4.5"), ("two", "id3")],
)
def test_each_preview_is_what_applying_it_does(tmp_path, target, algorithm):
    page = Page.of(tmp_path, varied(target), algorithm=algorithm, ordered={"band": ["c", "b", "a"]})
    page.ask("split", node=1, column="size", branching={"cuts": ["-1"]})
    panel = page.ask("get_node", node=3)
    n_rows = rows_of([panel["whole"]])[0]
    for candidate in panel["candidates"]:
        place = {"node": 3, "column": candidate["column"]}
        shown = page.ask("get_column", **place)
        bars = [each["group"] for each in filter(None, [*shown["bars"], shown["blanks"]])]
        assert sum(rows_of(bars)) == pytest.approx(n_rows, abs=0.3)
        positions = [each["position"] for each in shown["stops"]]
        assert positions == sorted(positions) and all(0 <= each <= 1 for each in positions)
        for stop in shown["stops"][:: max(len(positions) // 2, 1)]:
            typed, dragged = (
                page.send("get_preview", **place, branching={"cuts": [stop[key]]})
                for key in ("text", "value")
            )
            assert typed == dragged
        assert bool(shown["preview"]) == bool(candidate["branches"])
        if preview := shown["preview"]:
            page.ask("split", **place, branching=preview["branching"])
            tree = page.model.tree
            made = tree.counts.rows.total[tree.children(2)]
            assert made == pytest.approx(rows_of(preview["branches"]), abs=0.01)
            page.ask("undo")


def test_the_panel_has_the_editors_figures_and_words_before_scores(tmp_path):
    page = Page.of(tmp_path, loans())
    candidate = page.ask("get_node", node=1)["candidates"][0]
    branches = gaintree.edit(tmp_path / "table.csv", test=0.25).candidates(1)["size"].branches
    assert candidate["column"] == "size"
    assert rows_of(candidate["branches"]) == [each.rows for each in branches]
    for group, branch in zip(candidate["branches"], branches, strict=True):
        assert float(group["figure"].rstrip("%")) == pytest.approx(100 * branch.rate, abs=0.05)
        assert group["held_out"].endswith(f"of {branch.new_rows} rows")
    assert candidate["summary"].startswith("The rate of y = bad runs from")


def test_among_many_classes_a_branch_shows_its_commonest(tmp_path):
    frame = pd.DataFrame({"x": list("aaaabbbb"), "y": [0, 0, 0, 1, 2, 2, 2, 2]})
    panel = Page.of(tmp_path, frame).ask("get_node", node=1)
    assert panel["scale"]["name"] == "commonest class"
    figures = [each["figure"] for each in panel["candidates"][0]["branches"]]
    assert figures == ["75% are 0", "100% are 2"]


def test_the_rarest_categories_move_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr("gaintree.studio.panels.MOST_BARS", 40)
    page = Page.of(tmp_path, varied("two"))
    bars = page.ask("get_column", node=1, column="town")["bars"]
    other = next(each for each in bars if "rare values" in each["group"]["label"])
    groups = [[other["code"]], [], [each["code"] for each in bars if each is not other]]
    preview = page.ask(
        "get_preview", node=1, column="town", branching={"groups": groups, "blank": 1}
    )
    assert rows_of(preview["branches"])[0] == rows_of([other["group"]])[0]
    assert preview["branches"][2]["label"] == "is blank"


@pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
@pytest.mark.parametrize("algorithm", ["cart", "c4.5"])
def test_the_scores_are_those_of_the_models_predictions(tmp_path, algorithm):
    metrics, new = pytest.importorskip("sklearn.metrics"), loans(seed=1)
    new.loc[:30, "colour"] = "pink"
    new.to_csv(tmp_path / "new.csv", index=False)
    page = Page.of(tmp_path, loans(), test=tmp_path / "new.csv", algorithm=algorithm)
    page.ask("split", node=1, column="size")
    page.ask("split", node=3, column="colour")
    preview = page.ask("get_preview", node=1, column="grade", branching={"cuts": [1]})
    auc, accuracy, _ = page.workbench["scores"]
    for frame, key in ((loans(), "training"), (new, "held_out")):
        expected = metrics.roc_auc_score(frame["y"] == "bad", page.model.predict_proba(frame)[:, 0])
        assert auc[key] == f"{expected:.3f}"
        assert accuracy[key] == f"{np.mean(page.model.predict(frame) == frame['y']):.1%}"
    assert f"AUC {expected:.2f}" in page.ask("download", what="report")["text"]
    after = page.ask("split", node=1, column="grade", branching={"cuts": [1]})["workbench"]
    assert preview["effect"].endswith(
        f"from {auc['held_out']} to {after['scores'][0]['held_out']}."
    )
    page.ask("undo")
    page.ask("prune", node=1)
    assert page.workbench["scores"][0]["change"] == f"{0.5 - expected:+.3f}"
    assert page.workbench["scores"][0]["trend"] == "worse"


def test_only_a_table_of_some_hundred_rows_has_a_part_held_out(tmp_path):
    assert "150 rows (25%) are held out" in Page.of(tmp_path, loans()).workbench["basis"]
    small = Page.of(tmp_path, loans(200))
    assert "None are held out" in small.workbench["basis"]
    assert "No rows are held out" in small.refusal("save", refit=True)


def test_a_change_that_discards_splits_says_so(tmp_path):
    page = Page.of(tmp_path, loans())
    page.ask("split", node=1, column="size")
    page.ask("split", node=3, column="colour")
    panel = page.ask("get_node", node=1)
    warnings = {each["column"]: each["warning"] for each in panel["candidates"]}
    assert warnings["size"] == ""  # the cut moves, and its subtrees stay
    assert warnings["colour"] == "This discards 1 split below this node (1 made by hand)."
    assert panel["prune_warning"] == "This discards 2 splits (2 made by hand)."


def test_a_lesson_has_the_textbooks_arithmetic(tmp_path):
    page = Page.of(tmp_path, pd.read_csv(EXAMPLES / "weather.nominal.csv"), algorithm="id3")
    page.ask("grow_next")
    lesson = page.ask("get_lesson", node=1)
    outlook = next(each for each in lesson["sheets"] if each["heading"] == "outlook")
    assert outlook["table"][1] == ["overcast", "4", "0", "4", "0.000000"]
    assert outlook["lines"][-1] == "gain = 0.940286 - 0.693536 = 0.246750"
    page.ask("grow_next")
    assert page.ask("grow_next")["workbench"]["next_step"] == ""
    assert page.ask("get_lesson", node=1) == lesson
    assert page.ask("get_lesson", node=2)["conclusion"] == "Leaf: yes (all its rows agree)."
    assert page.ask("get_lesson", node=3)["conclusion"].startswith("windy")


def test_a_lesson_lists_every_threshold_and_subset(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "c": list("abcb"), "y": list("nnny")})
    page = Page.of(tmp_path, frame, algorithm="cart")
    page.ask("grow_next")
    lesson = page.ask("get_lesson", node=1)
    thresholds, subsets = (each for each in lesson["sheets"] if "tried" in each["heading"])
    assert [row[-2] for row in thresholds["table"][1:]] == ["0.041667", "0.125000", "0.375000"]
    assert thresholds["best_row"] == 3
    assert len(subsets["table"]) == 1 + 3


@pytest.mark.parametrize("refit", [False, True])
def test_the_script_the_download_and_the_saved_file_are_one_model(tmp_path, refit):
    page = Page.of(tmp_path, varied("two"))
    page.ask("split", node=1, column="day", branching={"cuts": ["2021-01-01"], "blank": 0})
    page.ask("add_formula", name="ratio", formula="pay / grade")
    page.ask("split", node=2, column="ratio")
    page.ask("grow", node=5, max_leaves=3)
    names = {}
    exec(page.ask("download", what="script", refit=refit)["text"], names)
    names["model"].save(tmp_path / "again.json")
    assert page.workbench["unsaved"]
    assert str(tmp_path / "table-tree.json") in page.ask("save", refit=refit)["message"]
    assert not page.workbench["unsaved"]
    text = page.ask("download", what="model", refit=refit)["text"]
    assert (
        (tmp_path / "again.json").read_text() == (tmp_path / "table-tree.json").read_text() == text
    )
    assert names["model"].tree.counts.rows.total[0] == (400 if refit else 300)
    page.ask("save", refit=refit)
    assert not (tmp_path / "table-tree-2.json").exists()
    page.ask("save", refit=not refit)
    assert (tmp_path / "table-tree-2.json").exists()


def test_the_downloads(tmp_path):
    page = Page.of(tmp_path, loans().replace({"bad": "=cmd()"}))
    page.ask("split", node=1, column="size", branching={"cuts": [1.5]})
    assert page.ask("download", what="picture")["text"] == page.model.to_svg()
    sql = page.ask("download", what="sql", dialect="sqlite")["text"]
    assert page.model.to_sql("sqlite") + " AS prediction" in sql
    assert "150 rows" in page.ask("download", what="report")["text"]
    rows = list(csv.DictReader(io.StringIO(page.ask("download", what="segments")["text"])))
    assert sum(int(row["new_rows"]) for row in rows) == 150
    assert rows[0]["prediction"] == "'=cmd()"


def test_a_column_is_corrected_and_a_cure_applied(tmp_path):
    frame = loans().assign(id=range(600), pay=["lots", *range(599)])
    page = Page.of(tmp_path, frame, start=False)
    assert "'lots'" in page.refusal("start")
    page.ask("apply_cure", cure=0)
    page.ask("set_column", column="y", role="target")
    page.ask("set_column", column="grade", read_as="category")
    setup = page.ask("set_column", column="colour", role="ignored")["setup"]
    assert {each["name"]: (each["role"], each["kind"]) for each in setup["columns"]} == {
        "size": ("input", "numbers"),
        "colour": ("ignored", "3 categories"),
        "grade": ("input", "3 categories"),
        "y": ("target", "2 categories"),
        "id": ("ignored", "numbers"),
        "pay": ("input", "numbers"),
    }
    page.ask("set_column", column="id", role="input")
    page.ask("start")
    assert [each.name for each in page.model.schema.columns] == ["size", "grade", "id", "pay"]


def test_the_kind_of_target_is_set_up_on_the_page(tmp_path):
    rng = np.random.default_rng(0)
    frame = loans().assign(months=rng.integers(1, 40, 600))
    page = Page.of(tmp_path, frame, start=False, target="grade")
    assert "one of 3 classes" in page.state["setup"]["summary"]
    assert (
        "the mean of grade"
        in page.ask("set_column", column="grade", read_as="number")["setup"]["summary"]
    )
    page.ask("set_column", column="months", role="exposure")
    assert (
        "per month" in page.ask("start", algorithm="cart", from_one_leaf=True)["workbench"]["title"]
    )
    page.ask("back_to_setup")
    page.ask("set_column", column="months", role="input")
    page.ask("set_column", column="y", role="target")
    page.ask("set_option", option="positive", values=["bad"])
    page.ask("set_column", column="months", role="duration")
    page.ask("set_option", option="horizon", values=["12"])
    page.ask("start", algorithm="cart", from_one_leaf=True)
    branches = page.ask("get_node", node=1)["candidates"][0]["branches"]
    page.ask("split", node=1, column="size")
    assert page.workbench["title"] == "What predicts y = bad by 12 months"
    concordance = gaintree.evaluate(frame, model=page.model).concordance
    shown = page.workbench["scores"][0]
    least, most = sorted(float(shown[part]) for part in ("training", "held_out"))
    assert shown["name"] == "Concordance" and least <= concordance <= most
    rates = sorted(100 * each.rate for each in page.model.segments())
    assert sorted(float(each["figure"][:-1]) for each in branches) == pytest.approx(rates, abs=0.05)


def test_unsaved_work_is_written_before_it_is_left(tmp_path):
    page = Page.of(tmp_path, loans())
    assert page.session.keep_unsaved() == ""
    page.ask("split", node=1, column="size")
    text = page.model.to_text()
    page.ask("back_to_setup")
    assert str(tmp_path / "table-unsaved.json") in page.ask("start")["message"]
    assert gaintree.load(tmp_path / "table-unsaved.json").to_text() == text


def test_a_second_tab_is_told_that_it_is_stale(tmp_path):
    first = Page.of(tmp_path, loans())
    second = Page(first.session)
    first.ask("split", node=1, column="size")
    assert second.send("prune", node=1)["stale"]
    assert second.ask("get_state")["workbench"] == first.workbench


@pytest.mark.parametrize(
    ("type", "fields", "words"),
    [
        ("prune", {"node": 9}, "There is no node 9"),
        ("prune", {"node": "1"}, "cannot read that request"),
        ("save", {"path": "elsewhere.json"}, "unknown field"),
        ("split", {"node": 1, "column": "sise"}, "Did you mean 'size'"),
        ("split", {"node": 1, "column": "size", "branching": {}}, "Add a cut"),
        (
            "split",
            {"node": 1, "column": "size", "branching": {"cuts": ["big"]}},
            "must be a number",
        ),
        ("split", {"node": 1, "column": "grade", "branching": {"cuts": [99]}}, "empty"),
        ("split", {"node": 1, "column": "size", "branching": {"groups": [[0]]}}, "divided by cuts"),
        ("split", {"node": 1, "column": "colour", "branching": {"groups": [[7]]}}, "does not show"),
        ("download", {"what": "sql", "dialect": "cobol"}, "cobol"),
        ("grow_next", {}, "one node at a time"),
        ("undo", {}, "nothing to undo"),
        ("start", {}, "No table is being set up"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(tmp_path, type, fields, words):
    assert words in Page.of(tmp_path, loans(60)).refusal(type, **fields)


def test_a_tree_too_large_to_show_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gaintree.limits.MAX_STUDIO_NODES", 5)
    page = Page.of(tmp_path, loans(), algorithm="cart")
    page.ask("split", node=1, column="size")
    page.ask("undo")
    assert "shows at most 5" in page.refusal("grow", node=1)


def test_a_step_under_way_reports_its_progress_and_can_be_stopped(tmp_path, monkeypatch):
    page, seen = Page.of(tmp_path, loans(), algorithm="cart"), []
    asked = "get_progress"
    update = gaintree.support.progress.Progress.update

    def update_and_ask(*arguments):
        update(*arguments)
        seen.append(json.loads(page.session.answer(json.dumps({"type": asked}))))

    monkeypatch.setattr(gaintree.support.progress.Progress, "update", update_and_ask)
    page.ask("grow", node=1)
    assert (seen[-1]["label"], seen[-1]["fraction"]) == ("Growing", 1)
    assert page.ask("get_progress")["label"] == ""
    asked = "stop_work"
    assert "was stopped" in page.refusal("grow", node=1)


def test_a_request_that_reports_no_progress_is_said_to_be_working(tmp_path, monkeypatch):
    page, seen = Page.of(tmp_path, loans(), algorithm="cart"), []

    def ask_for_progress(*_):
        seen.append(json.loads(page.session.answer(json.dumps({"type": "get_progress"}))))

    monkeypatch.setattr("gaintree.Model.save", ask_for_progress)
    page.ask("save")
    assert [(each["label"], each["fraction"]) for each in seen] == [("Working", None)]


def test_class_weights_do_not_weigh_the_scores_of_blended_rows(tmp_path):
    frame = varied("two", rows=250)
    frame["y"] = np.where(frame["y"], "high", "low")
    page = Page.of(tmp_path, frame, algorithm="c4.5", class_weight={"high": 9})
    page.ask("split", node=1, column="size", branching={"cuts": ["0"]})
    right = np.mean(page.model.predict(tmp_path / "table.csv") == frame["y"])
    scores = {each["name"]: each["training"] for each in page.workbench["scores"]}
    assert scores["Accuracy"] == f"{right:.1%}"


def test_ordered_classes_have_the_same_colours_in_a_panel_as_in_the_tree(tmp_path):
    frame = pd.DataFrame({"x": range(9), "y": list("bbbaaaccc")})
    page = Page.of(tmp_path, frame, ordered={"y": ["c", "b", "a"]})
    in_panel = page.ask("get_node", node=1)["scale"]["classes"]
    in_tree = page.workbench["tree"]["outputs"]
    assert [each["colour"] for each in in_panel] == [each["colour"] for each in in_tree]


def test_a_column_or_a_class_that_is_named_auto_can_be_chosen(tmp_path):
    frame = pd.DataFrame({"auto": ["auto", "auto", "manual"] * 4, "doors": [2, 4, 5] * 4})
    page = Page.of(tmp_path, frame, start=False)
    page.ask("set_column", column="auto", role="target")
    page.ask("set_option", option="positive", values=["auto"])
    page.ask("start")
    assert (page.model.schema.target.name, page.model.positive) == ("auto", "auto")
