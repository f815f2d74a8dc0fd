"""The pages that take the tree's place: segments, the cut-off, a node's rows, and new rows."""

import io
import json
import sqlite3
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from pictures.loans import loans
from studio_client import Page

import gaintree
from gaintree.read.files import parquet
from gaintree.render.exports.sql_dialects import DIALECTS
from gaintree.studio import long_file
from gaintree.studio.saving import Saver
from gaintree.studio.session import Session
from gaintree.studio.uploads import Upload
from gaintree.studio.workbench import Workbench
from gaintree.tree.formatting import format_estimate, format_share

KINDS = [("status", "auto"), ("status", "c4.5"), ("grade", "cart"), ("grade", "c4.5")]
KINDS += [("loss", "auto")]


def grown(folder, target="status", frame=None, **options):
    frame = loans(0, target=target) if frame is None else frame
    page = Page.of(folder, frame, target=target, **options)
    page.ask("split", node=1, column="debt", branching={"cuts": ["30"]})
    page.ask("grow", node=1, max_leaves=7)
    return page


def with_test_table(folder, target="status", **options):
    test = loans(1, 600, target)
    test.to_csv(folder / "test.csv", index=False)
    return grown(folder, target, test=str(folder / "test.csv"), **options), test


def fetched(page, request, **fields):
    """The text of a long file, from all its pieces."""
    pieces = [page.ask(request, **fields)]
    while pieces[-1]["next"] is not None:
        pieces.append(page.ask(request, start=pieces[-1]["next"], **fields))
    return "".join(piece["text"] for piece in pieces)


def dropped(page, path, name="new.csv"):
    answer = json.loads(page.session.receive(Upload(path, name), "rows", page.state["revision"]))
    if answer["type"] == "state":
        page.state = answer
    return answer


def scores(page):
    return {each["name"]: each for each in page.workbench["scores"]}


@pytest.mark.parametrize(("target", "algorithm"), KINDS)
def test_the_segments_are_those_of_the_report(tmp_path, target, algorithm):
    page, test = with_test_table(tmp_path, target, algorithm=algorithm)
    figures = page.ask("get_segments")["size"]["figures"]
    expected = page.model.segments(test)
    for name in ("rows", "new_rows", "low", "what_moved"):
        assert figures[name] == pytest.approx([getattr(each, name) for each in expected])
    assert page.ask("get_charts")["charts"]


def test_many_classes_have_a_confusion_matrix_of_the_held_out_rows(tmp_path):
    page, test = with_test_table(tmp_path, "grade")
    (heading, (_, *rows), _), _ = page.ask("get_charts")["tables"]
    assert heading == "Confusion matrix, on the test rows"
    answers = page.model.predict(test)
    for label, row in zip("ABCDE", rows, strict=True):
        counts = [((test.grade == label) & (answers == other)).sum() for other in "ABCDE"]
        assert [int(cell) for cell in row[-5:]] == counts


def test_costs_are_a_step_that_the_script_the_model_and_later_steps_keep(tmp_path):
    page, test = with_test_table(tmp_path)
    before = page.model
    page.ask("decide", costs=[9, 1])
    assert (page.model.predict(test) == before.with_decision(costs={"bad": 9}).predict(test)).all()
    assert (page.model.predict(test) != before.predict(test)).any()
    page.ask("prune", node=2)
    page.ask("split", node=2, column="income")
    page.ask("grow", node=1)
    assert page.model.tree.decision.costs.of(0, 1) == 9
    names = {}
    exec(page.ask("download", what="script")["text"], names)
    (tmp_path / "saved.json").write_text(page.ask("download", what="model")["text"])
    for model in (names["model"], gaintree.load(tmp_path / "saved.json")):
        assert str(model) == str(page.model)
    for _ in range(4):
        page.ask("undo")
    assert page.model is before


@pytest.mark.parametrize("goal", [{"costs": {"bad": 9}}, {"min_recall": 0.9}, {"cutoff": 0.1}])
def test_growth_after_a_decision_is_what_learning_with_it_gives(goal):
    editor = gaintree.edit(loans(0)).decide(**goal).grow()
    assert str(editor.model) == str(gaintree.learn(loans(0), **goal))
    assert editor.decide().model.tree.decision.likeliest


def test_a_decision_that_cannot_be_made_changes_nothing(tmp_path):
    assert "from 0 to 1" in grown(tmp_path).refusal("decide", cutoff=3)
    assert "two classes" in grown(tmp_path, "grade").refusal("decide", costs=[2, 1])
    assert "no costs" in grown(tmp_path, "loss").refusal("decide")


def test_the_first_score_is_the_users_goal(tmp_path):
    page, test = with_test_table(tmp_path)
    is_bad = test.status == "bad"

    def cost():
        is_wrong = page.model.predict(test) != test.status
        return np.where(is_bad, 9, 1)[is_wrong].sum() / len(test)

    old = cost()
    page.ask("decide", costs=[9, 1])
    first = page.workbench["scores"][0]
    assert (first["name"], first["held_out"]) == ("Cost a row", format_estimate(cost()))
    assert float(first["change"]) == pytest.approx(cost() - old, rel=0.01)
    assert cost() < old and first["trend"] == "better"

    page, test = with_test_table(tmp_path, min_recall=0.9)
    recall, precision, *_ = page.workbench["scores"]
    is_selected = page.model.predict(test) == "bad"
    assert (recall["name"], recall["held_out"]) == ("Recall", f"{is_selected[is_bad].mean():.1%}")
    assert precision["held_out"] == f"{is_bad[is_selected].mean():.1%}"


def test_the_change_is_from_the_tree_that_was_last_shown(tmp_path):
    page = Page.of(tmp_path, loans(0))
    steps = [("split", {"node": 1, "column": "debt"}), ("split", {"node": 3, "column": "income"})]
    for step, fields in [*steps, ("undo", {}), ("undo", {}), ("redo", {})]:
        old = float(scores(page)["AUC"]["held_out"])
        page.ask(step, **fields)
        page.ask("get_state")
        new = scores(page)["AUC"]
        assert float(new["change"]) == pytest.approx(float(new["held_out"]) - old, abs=0.0011)
        assert new["trend"] == ("worse" if step == "undo" else "better")


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
@pytest.mark.parametrize(("target", "algorithm"), KINDS)
def test_the_sql_is_a_query_that_runs(tmp_path, target, algorithm, dialect):
    page = Page.of(tmp_path, loans(0, target=target), algorithm=algorithm, max_depth=3)
    page.ask("grow", node=1)
    if target == "status":
        page.ask("decide", cutoff=0.2)
    rows, model = loans(1, 300, target), page.model
    assert model.tree.shares_blanks == (algorithm == "c4.5")
    query = page.ask("download", what="sql", dialect=dialect)["text"]
    if dialect == "duckdb":
        found = duckdb.connect().register("table", rows).sql(query).df()
    else:
        connection = sqlite3.connect(":memory:")
        rows.to_sql("table", connection, index=False)
        found = pd.read_sql(query, connection)
        connection.close()
    assert found.prediction.tolist() == pytest.approx(model.predict(rows).tolist())
    assert found.segment.tolist() == model.apply(rows).tolist()
    assert found.income.tolist() == rows.income.tolist()
    if target != "loss":
        chances = model.predict_proba(rows)
        expected = chances[:, 0] if target == "status" else chances.max(axis=1)
        assert found.probability.tolist() == pytest.approx(expected.tolist())


def test_the_query_leaves_a_column_named_segment_alone(tmp_path):
    rows = loans(0).rename(columns={"home": "Segment"}).replace("bad", "bad\n; drop table x --")
    query = grown(tmp_path, frame=rows).ask("download", what="sql")["text"]
    found = duckdb.connect().register("table", rows).sql(query).df()
    assert list(found) == [*rows, "prediction_2", "probability_2", "segment_2"]


def test_a_nodes_rows_are_the_files_own_with_every_column(tmp_path, monkeypatch):
    monkeypatch.setattr(long_file, "PIECE_BYTES", 2000)
    frame = loans(0).assign(note=[f"=naïve({at})" for at in range(1500)])
    frame.loc[::7, "status"] = None
    page = grown(tmp_path, frame=frame, ignore=["note"])
    nodes, tree = page.model.apply(frame), page.model.tree
    for at in (0, 1, len(tree) - 1):
        number = int(tree.numbers[at])
        is_below = (nodes >= number) & (nodes < number + tree.subtree_sizes[at])
        expected = frame[is_below & frame.status.notna()]
        found = pd.read_csv(io.StringIO(fetched(page, "download_rows", node=number)))
        assert found.row.tolist() == (expected.index + 1).tolist()
        assert found.note.tolist() == ("'" + expected.note).tolist()
        n_training = (found["used for"] == "training").sum()
        assert n_training == tree.counts.rows.total[at]
        shown = page.ask("get_rows", node=number)
        assert [row[-1] for row in shown["cells"][1:]] == expected.note[:100].tolist()
        held_out = len(found) - n_training
        assert shown["summary"].startswith(
            f"{len(found):,} rows reach node #{number}. Training has {n_training:,}, and {held_out}"
        )


def test_the_rows_of_a_parquet_file_are_found_in_any_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_CELLS", 6000)
    frame = loans(0)
    frame.to_parquet(tmp_path / "loans.parquet")
    editor = gaintree.edit(tmp_path / "loans.parquet", test=0.25).split(1, "income", 25_000)
    page = Page(Session(Saver(tmp_path), workbench=Workbench(editor, "loans")))
    for node, is_there in ((2, frame.income <= 25_000), (3, frame.income > 25_000)):
        found = pd.read_csv(io.StringIO(fetched(page, "download_rows", node=node)))
        pd.testing.assert_frame_equal(found[list(frame)], frame[is_there].reset_index(drop=True))
        shown = page.ask("get_rows", node=node)["cells"][1:]
        assert [float(row[2]) for row in shown] == frame.income[is_there][:100].tolist()


def test_the_rows_of_a_separate_test_table_are_listed_apart(tmp_path):
    page, test = with_test_table(tmp_path)
    found = pd.read_csv(io.StringIO(fetched(page, "download_rows", node=1, of_test=True)))
    pd.testing.assert_frame_equal(found.drop(columns="row"), test)
    assert "no separate" in grown(tmp_path).refusal("get_rows", node=1, of_test=True)


@pytest.mark.parametrize("target", ["status", "loss"])
def test_rows_with_no_file_are_given_as_they_were_read(tmp_path, target):
    frame = loans(0, target=target)
    editor = gaintree.edit(frame, test=0.25).split(1, "income", 30_000)
    page = Page(Session(Saver(tmp_path), workbench=Workbench(editor, "loans")))
    found = pd.read_csv(io.StringIO(fetched(page, "download_rows", node=2)))
    expected = frame[frame.income <= 30_000].reset_index(drop=True)
    pd.testing.assert_frame_equal(found[list(frame)], expected, check_dtype=False)


def test_a_file_that_has_changed_does_not_give_other_rows(tmp_path):
    page = grown(tmp_path)
    before = page.ask("get_rows", node=2)["cells"]
    loans(5).to_csv(tmp_path / "table.csv", index=False)
    after = page.ask("get_rows", node=2)
    assert "has changed" in after["summary"]
    assert [float(row[2]) for row in after["cells"][1:]] == [float(row[2]) for row in before[1:]]


@pytest.mark.parametrize(("target", "algorithm"), KINDS)
def test_new_rows_get_the_models_answers_and_scores(tmp_path, target, algorithm):
    page = grown(tmp_path, target, algorithm=algorithm)
    new = loans(3, 400, target).assign(note="=1+1")
    new.to_csv(tmp_path / "x.csv", index=False)
    assert dropped(page, tmp_path / "x.csv")["message"] == "Answered 400 rows of new.csv."
    for step in ("get_state", "undo"):  # the answers follow the tree
        page.ask(step)
        model = page.model
        found = pd.read_csv(io.StringIO(fetched(page, "download_answers")))
        assert found.prediction.tolist() == pytest.approx(model.predict(new).tolist())
        assert found.segment.tolist() == model.apply(new).tolist()
        assert (
            set(found.note) == {"'=1+1"} and found.explanation.nunique() >= found.segment.nunique()
        )
        shown = page.ask("get_new_rows")
        assert shown["finding"] == " ".join(gaintree.evaluate(new, model=model).headline[:2])
    if target != "loss":
        label = model.classes[0]
        assert found[f"p({label})"].tolist() == pytest.approx(model.predict_proba(new)[:, 0])
        assert shown["first_rows"][1][1] == format_share(found[f"p({label})"][0])
    assert shown["first_rows"][1][-1] == "=1+1"


@pytest.mark.parametrize("seed", range(8))
def test_what_is_said_to_have_moved_is_what_segments_finds(tmp_path, seed):
    page, new = grown(tmp_path), loans(10 + seed, 800)
    new = new.assign(debt=new.debt + 20 * (seed % 2)).drop(columns=["status"] * (seed > 3))
    new.to_csv(tmp_path / "x.csv", index=False)
    dropped(page, tmp_path / "x.csv")
    shown = page.ask("get_new_rows")
    n_moved = sum(each.moved for each in page.model.segments(new))
    assert shown["moved"].startswith(f"{n_moved or 'No'} segment")
    assert n_moved or not seed % 2
    assert ("has no status" in shown["finding"]) == (seed > 3) == (not shown["tables"])


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b"income,home\n1,Own\n", "'debt'"),
        (b"income,debt,home\n", "no rows"),
        (b"", "bad.csv"),
        (b"%PDF-1.7", "PDF"),
        (b"income,debt,home\n1,much,Own\n", "much"),
    ],
)
def test_a_bad_file_gets_a_message_and_loses_nothing(tmp_path, contents, words):
    page = grown(tmp_path)
    loans(3, 50).to_csv(tmp_path / "good.csv", index=False)
    dropped(page, tmp_path / "good.csv")
    state, shown = page.ask("get_state"), page.ask("get_new_rows")
    (tmp_path / "copy.csv").write_bytes(contents)
    message = dropped(page, tmp_path / "copy.csv", "bad.csv")["message"]
    assert message.startswith("bad.csv was not answered.") and words in message
    assert "copy.csv" not in message
    assert (page.ask("get_state"), page.ask("get_new_rows")) == (state, shown)


def test_new_rows_may_need_the_options_that_the_table_did(tmp_path):
    names = list(loans(0))
    loans(0).to_csv(tmp_path / "bare.csv", index=False, header=False)
    editor = gaintree.edit(tmp_path / "bare.csv", columns=names, header=False).grow()
    page = Page(Session(Saver(tmp_path), workbench=Workbench(editor, "loans")))
    for header in (True, False):
        loans(3, 50).to_csv(tmp_path / "x.csv", index=False, header=header)
        assert dropped(page, tmp_path / "x.csv")["message"] == "Answered 50 rows of new.csv."


def test_outcomes_that_cannot_be_scored_still_get_answers(tmp_path):
    page = grown(tmp_path)
    loans(3, 50).assign(status="pending").to_csv(tmp_path / "x.csv", index=False)
    assert dropped(page, tmp_path / "x.csv")["type"] == "state"
    assert fetched(page, "download_answers").count("\n") == 51


def test_a_split_of_many_classes_shows_how_its_leaves_answer(tmp_path):
    page, test = with_test_table(tmp_path, "grade")
    tree = page.workbench["tree"]
    root = tree["descriptions"][tree["nodes"][0]["description"]]
    right = format_share((page.model.predict(test) == test.grade).mean())
    assert f"held out {right} right" in [line[1] for line in root["folded"][2]]
    own = page.model.tree.label(0)
    share = format_share((test.grade == own).mean())
    assert f"test {share} are {own}" in page.model.to_html(test)


def test_a_lone_leaf_is_coloured_on_the_whole_scale(tmp_path):
    legend = Page.of(tmp_path, loans(0)).workbench["tree"]["legend"]
    assert (legend["low"], legend["high"]) == ("0%", "100%")


def test_new_rows_whose_outcomes_are_incomplete_still_get_answers(tmp_path):
    frame = loans(0).assign(status=lambda rows: (rows.status == "bad") * 1, years=1.5)
    page = grown(tmp_path, frame=frame, exposure="years")
    frame[:50].drop(columns="years").to_csv(tmp_path / "x.csv", index=False)
    assert dropped(page, tmp_path / "x.csv")["message"] == "Answered 50 rows of new.csv."
    shown = page.ask("get_new_rows")
    assert "cannot be scored" in shown["finding"] and "years" in shown["finding"]
    assert sum(shown["segments"]["size"]["figures"]["new_rows"]) == 50


def test_the_answered_file_is_that_of_the_command(tmp_path):
    page = grown(tmp_path)
    loans(3, 50).to_csv(tmp_path / "x.csv", index=False)
    dropped(page, tmp_path / "x.csv")
    page.model.save(tmp_path / "tree.json")
    command = ["predict", "tree.json", "x.csv", "--proba", "--node", "--explain"]
    printed = subprocess.check_output([sys.executable, "-m", "gaintree", *command], cwd=tmp_path)
    expected = printed.decode().replace(",node,", ",segment,", 1)
    assert fetched(page, "download_answers") == expected


def test_the_answers_have_the_names_of_segments(tmp_path):
    page, new = grown(tmp_path), loans(3, 200)
    number = int(page.model.apply(new)[0])
    page.ask("name_node", node=number, name="=Safe, mostly")
    new.to_csv(tmp_path / "x.csv", index=False)
    dropped(page, tmp_path / "x.csv")
    found = pd.read_csv(io.StringIO(fetched(page, "download_answers")), keep_default_na=False)
    expected = np.where(page.model.apply(new) == number, "'=Safe, mostly", "")
    assert found["segment name"].tolist() == expected.tolist()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_has_the_query(tmp_path, dialect):
    page = grown(tmp_path, "grade", algorithm="c4.5")
    query = page.ask("download", what="sql", dialect=dialect)["text"]
    (select,) = sqlglot.parse(query, {"sqlserver": "tsql"}.get(dialect, dialect))
    assert select.named_selects == ["*", "prediction", "probability", "segment"]


def test_the_trees_own_table_is_not_passed_off_as_a_test(tmp_path):
    page = grown(tmp_path)
    dropped(page, tmp_path / "table.csv")
    finding = page.ask("get_new_rows")["finding"]
    rows = pd.read_csv(io.StringIO(fetched(page, "download_rows", node=1)))
    training = rows[rows["used for"] == "training"][list(loans(0))].drop_duplicates()
    n_equal = len(rows.merge(training))
    assert finding.startswith(f"{n_equal:,} of these rows equal one that the tree learned from")
    assert "beats" not in finding
