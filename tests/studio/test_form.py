"""The Table screen's controls set what the options of `edit` set, and show what is in force."""

import json
import re
import sqlite3
import threading
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans
from studio_client import Page

import gaintree
from gaintree.options import OPTIONS
from gaintree.options.doors import COLUMN_CHOICES, SWITCH_CHOICES, for_page
from gaintree.studio.saving import Saver
from gaintree.studio.session import Session
from gaintree.studio.setup import TableSetup
from gaintree.studio.uploads import Upload

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")


def fields(page, option):
    return next(each["fields"] for each in page.controls if each["option"] == option)


def field(page, option, *key):
    return next(each for each in fields(page, option) if each["key"] == list(key))


def chosen(page, option):
    """The label that an option's list shows."""
    shown = field(page, option)
    return dict(shown["choices"])[next(iter(shown["values"]), "")]


def enter(page, option, *values, key=()):
    return page.ask("set_option", option=option, key=key, values=values)["setup"]


def upload(page, path, purpose="open", name=None):
    sent = Upload(path, name or path.name)
    page.state = json.loads(page.session.receive(sent, purpose, page.state["revision"]))
    return page.state["setup"]


def cure(page, label):
    return page.ask("apply_cure", cure=page.state["setup"]["problem"]["cures"].index(label))


def written(folder, text, encoding="utf-8"):
    (folder / "table.csv").write_text(text, encoding)
    return Page.at(folder / "table.csv")


@pytest.mark.parametrize(
    ("option", "key", "typed", "value"),
    [
        ("max_leaves", [], ["3"], 3),
        ("max_depth", [], ["0"], 0),
        ("min_leaf", [], ["20%"], 0.2),
        ("prune", [], ["False"], False),
        ("cutoff", [], ["10%"], 0.1),
        ("min_recall", [], ["95%"], 0.95),
        ("costs", ["bad"], ["18"], {"bad": 18}),
        ("class_weight", ["bad"], ["2.5"], {"bad": 2.5}),
        ("class_weight", [], ["balanced"], "balanced"),
        ("positive", [], ["good"], "good"),
        ("monotone", ["size"], ["decreasing"], {"size": "decreasing"}),
        ("split_first", [], ["grade", "colour"], ["grade", "colour"]),
        ("blanks", [], ["1"], ["1"]),
        ("blanks", ["grade"], ["1", "2"], [{"grade": ["1", "2"]}]),
        ("derive", ["twice"], ["2 * size"], {"twice": "2 * size"}),
        ("skip_lines", [], ["2", "15"], [2, 15]),
        ("threads", [], ["1"], 1),
    ],
)
def test_a_field_gives_the_tree_of_its_option_and_can_be_reset(tmp_path, option, key, typed, value):
    page = Page.of(tmp_path, loans(), start=False)
    before = page.state["setup"]
    assert enter(page, option, *typed, key=key)["problem"] is None
    assert page.session.setup.options == {option: value}
    assert field(page, option, *key)["values"] == typed
    assert page.ask("reset_option", option=option)["setup"] == before
    enter(page, option, *typed, key=key)
    page.ask("start")
    editor = gaintree.edit(tmp_path / "table.csv", test=0.25, **{option: value})
    editor.grow()
    assert str(page.model) == str(editor.model)


@pytest.mark.parametrize(("typed", "number"), [("1,000", 1000), ("0,125", 0.125), ("2,5", 2.5)])
def test_a_number_is_typed_as_people_write_it(tmp_path, typed, number):
    page = Page.of(tmp_path, loans(60), start=False)
    enter(page, "costs", typed, key=["bad"])
    assert page.session.setup.options["costs"] == {"bad": number}


def test_whatever_is_typed_or_chosen_is_used_or_refused_in_sight(tmp_path):
    page = Page.of(tmp_path, loans(60), start=False)
    for control in page.controls:
        for each in [each for each in control["fields"] if each["kind"] != "file"][:2]:
            offered = [value for value, _ in each["choices"] if value][:4]
            key = ["new"] if each["kind"] == "formula" else each["key"]
            for text in offered or ["lots", "-1", "0", "1.5", "1e999"]:
                problem = enter(page, control["option"], text, key=key)["problem"]
                assert control["option"] in page.session.setup.options or text == "auto"
                if problem:
                    assert page.refusal("start", from_one_leaf=True) == problem["message"]
                else:
                    page.ask("start", from_one_leaf=True)
                    page.ask("back_to_setup")
                page.ask("reset_option", option=control["option"])
                page.ask("reset_option", option="header")


def test_a_file_s_readings_are_shown_and_a_cure_can_be_changed_and_undone(tmp_path):
    text = "when;price;town\n01/02/2024;1,5;Köln\n03/04/2024;2,25;Ulm\n"
    page = written(tmp_path, text, "windows-1252")
    cure(page, "Read it as windows-1252")
    in_doubt = page.state["setup"]["problem"]
    assert "Choose “Day first” or “Month first”." in in_doubt["message"]
    setup = cure(page, "Read with the month first")["setup"]
    assert [chosen(page, name) for name in ("encoding", "separator", "decimal", "day_first")] == [
        "Western European (windows-1252)",
        "As found: Semicolon",
        "As found: Comma (1,5)",
        "Month first",
    ]
    assert setup["first_rows"]["rows"][0] == ["2", "01/02/2024", "1,5", "Köln"]
    assert "2024-01-02" in setup["columns"][0]["details"]
    assert "2024-02-01" in enter(page, "day_first", "True")["columns"][0]["details"]
    assert page.ask("reset_option", option="day_first")["setup"]["problem"] == in_doubt


def test_text_that_is_not_yet_a_table_shows_its_lines_and_its_columns_can_be_named(tmp_path):
    page = written(tmp_path, "1.5,2.5,a\n4.5,5.5,b\n7.5,8.5,a\n")
    assert page.state["setup"]["first_rows"]["rows"][1] == ["2", "4.5,5.5,b"]
    enter(page, "header", "False")
    setup = enter(page, "columns", "kind", key=["2"])
    assert setup["summary"].startswith("3 rows and 3 columns. The tree will predict kind")
    page = written(tmp_path, "x,y\n1,a\n2,b\n")
    assert enter(page, "columns", "kind", key=["1"])["first_rows"]["rows"][0] == ["2", "1", "a"]


def test_a_workbook_lists_its_sheets_even_if_the_first_holds_no_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": []}).to_excel(book, sheet_name="Notes", index=False)
        loans(40).to_excel(book, sheet_name="2", index=False)
        loans(50).to_excel(book, sheet_name="1", index=False)
    page = Page.at(tmp_path / "book.xlsx")
    assert [value for value, _ in field(page, "sheet")["choices"]] == ["Notes", "2", "1"]
    assert enter(page, "sheet", "1")["summary"].startswith("50 rows")
    assert "separator" not in [each["option"] for each in page.controls]


def test_a_parquet_file_has_first_rows_and_no_readings(tmp_path):
    (frame := loans(40)).to_parquet(tmp_path / "table.parquet")
    setup = Page.at(tmp_path / "table.parquet").state["setup"]
    assert [row[-1] for row in setup["first_rows"]["rows"]] == list(frame.y[:5])
    assert setup["form"]["reading"] == []


@pytest.fixture(params=[sqlite3, duckdb], ids=lambda engine: engine.__name__)
def database(request, tmp_path):
    """A page on a database of two tables."""
    with closing(request.param.connect(str(tmp_path / "shop.db"))) as connection:
        connection.execute("CREATE TABLE staff (name TEXT)")
        connection.execute("CREATE TABLE orders (price INTEGER, returned TEXT)")
        connection.execute("INSERT INTO orders VALUES (1, 'no'), (2, 'no'), (3, 'yes')")
        connection.commit()
    return Page.at(tmp_path / "shop.db")


def test_a_database_lists_its_tables_and_takes_sql(database):
    assert [value for value, _ in field(database, "query")["choices"]] == ["", "orders", "staff"]
    assert enter(database, "query", "orders")["summary"].startswith("3 rows")
    sql = "SELECT * FROM orders WHERE price > 1"
    assert enter(database, "query", sql)["summary"].startswith("2 rows")
    assert [each["values"] for each in fields(database, "query")] == [[], [sql]]
    assert "no rows" in enter(database, "query", "staff")["problem"]["message"]


def test_a_query_from_the_page_reads_no_other_file_and_writes_none(database, tmp_path):
    other, new = tmp_path / "other.csv", tmp_path / "new"
    other.write_text("x,y\n1,private\n2,private\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for sql in [
        f"SELECT * FROM '{other}'",
        f"SELECT * FROM read_csv('{other}')",
        f"SELECT 1, content FROM read_text('{other}')",
        f"SELECT 1, readfile('{other}')",
        f"SELECT 1, file FROM glob('{tmp_path}/*')",
        f"SELECT 1, writefile('{new}', 'x')",
        f"COPY orders TO '{new}'",
        f"ATTACH '{new}' AS other",
        f"VACUUM INTO '{new}'",
        "DELETE FROM orders",
    ]:
        setup = enter(database, "query", sql)
        assert setup["problem"] and not setup["columns"]
        assert "private" not in json.dumps(setup)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_endless_query_can_be_stopped(database):
    sql = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT max(x) FROM n"
    running = threading.Thread(target=enter, args=(database, "query", sql), daemon=True)
    running.start()
    while running.is_alive():
        database.session.answer('{"type": "stop_work"}')
        running.join(0.05)
    assert "stopped" in database.state["setup"]["problem"]["message"]
    assert enter(database, "query", "orders")["problem"] is None


@pytest.mark.parametrize("option", ["labels", "validation", "test", "model", "memory_limit"])
def test_no_field_takes_a_path_or_an_option_that_has_no_control(tmp_path, option):
    page = Page.of(tmp_path, loans(40), start=False)
    assert "no such field" in page.refusal("set_option", option=option, values=["table.csv"])


def test_a_codebook_is_uploaded_and_goes_by_its_own_name(tmp_path):
    page, copy = Page.of(tmp_path, loans(), start=False), tmp_path / "copy.csv"
    copy.write_text("a,b\n1,x\n")
    assert "Reset “Labelling”" in upload(page, copy, "labels", "codes.csv")["problem"]["cures"]
    copy.write_text("column,value,label\nsize,,Size of the loan\ny,bad,Defaulted\n")
    assert upload(page, copy, "labels", "codes.csv")["columns"][0]["label"] == "Size of the loan"
    assert field(page, "labels")["values"] == ["codes.csv"]
    assert field(page, "costs", "bad")["label"] == "Answering good when it is Defaulted"
    page.ask("start")
    assert "labels='codes.csv'" in page.ask("download", what="script")["text"]


def test_levels_start_in_a_known_order_and_are_moved(tmp_path):
    frame = loans().assign(risk=np.resize(["high", "low", "medium", "n/k"], 600))
    page = Page.of(tmp_path, frame, start=False, target="y", blanks={"risk": ["n/k"]})
    column = page.ask("set_column", column="risk", read_as="levels")["setup"]["columns"][-1]
    assert column["order"]["fields"][0]["values"] == ["low", "medium", "high"]
    enter(page, "ordered", "medium", "low", "high", key=["risk"])
    assert field(page, "monotone", "risk")
    assert "from 2 to 100" in page.refusal("set_column", column="size", read_as="levels")
    page.ask("start")
    assert page.model.schema.columns[-1].categories == ("medium", "low", "high")


def test_the_command_s_costs_and_directions_outlast_the_choice_of_a_target(tmp_path):
    loans()[["y", "colour", "grade", "size"]].to_csv(tmp_path / "table.csv", index=False)
    options = {"costs": {"bad": 9}, "monotone": {"grade": "increasing"}, "positive": "bad"}
    page = Page(Session(Saver(tmp_path), TableSetup(None, options)))
    assert upload(page, tmp_path / "table.csv")["problem"]
    assert page.ask("set_column", column="y", role="target")["setup"]["problem"] is None
    page.ask("start")
    assert page.model.tree.decision.costs.of(0, 1) == 9
    assert (page.model.positive, page.model.options["monotone"]) == ("bad", options["monotone"])

    page.ask("back_to_setup")
    page.ask("set_column", column="size", role="target")
    assert "cost of mistakes needs classes" in page.refusal("start")
    assert field(page, "costs", "bad")["values"] == ["9"]
    assert cure(page, "Reset “Cost of mistakes”")["setup"]["problem"] is None


def test_a_saved_tree_s_cost_for_each_mistake_is_shown_and_can_be_changed(tmp_path):
    page = Page.of(tmp_path, loans(), start=False)
    gaintree.learn(tmp_path / "table.csv", costs={"bad": {"good": 7}}).save(tmp_path / "tree.json")
    upload(page, tmp_path / "tree.json")
    assert page.ask("back_to_setup")["setup"]["problem"] is None
    assert field(page, "costs", "bad", "good")["values"] == ["7"]
    enter(page, "costs", "8", key=["bad", "good"])
    page.ask("start")
    assert page.model.tree.decision.costs.of(0, 1) == 8


@pytest.mark.parametrize("statuses", [["yes", "no"], ["lapsed", "active", "died"]])
def test_the_event_is_chosen_after_the_duration(tmp_path, statuses):
    frame = loans().assign(months=np.resize(range(1, 38), 600), y=np.resize(statuses, 600))
    page = Page.of(tmp_path, frame, start=False, target="y")
    page.ask("set_column", column="months", role="duration")
    for event in statuses:
        offered = page.state["setup"]["form"]["plan"][0]["fields"][0]["choices"]
        assert [value for value, _ in offered] == ["", *sorted(statuses)]
        assert enter(page, "positive", event)["problem"] is None
    page.ask("start", from_one_leaf=True)
    assert f"y = {event}" in page.workbench["title"]


@pytest.mark.parametrize("column", ["y", "colour", "grade"])
@pytest.mark.parametrize("kind", ["number", "category", "levels"])
def test_as_found_undoes_any_kind(tmp_path, column, kind):
    page = Page.of(tmp_path, loans(60), start=False)
    before = page.state["setup"]
    page.ask("set_column", column=column, read_as=kind)
    assert page.ask("set_column", column=column, read_as="auto")["setup"] == before


def test_a_message_calls_an_option_what_the_page_calls_its_control(tmp_path):
    page = Page.of(tmp_path, loans(40), start=False)
    setup = page.state["setup"]
    labels = {each["label"] for each in page.controls}
    labels |= {*setup["roles"].values(), *setup["kinds"].values()}
    labels |= {
        label for each in page.controls for it in each["fields"] for _, label in it["choices"]
    }
    for flag in [*SWITCH_CHOICES, "separator", "skip-lines", "columns", "blanks", "numeric"]:
        assert re.search("“(.*)”", for_page(f"Give --{flag}."))[1] in labels
    for name in COLUMN_CHOICES:
        assert re.search("“(.*)”", for_page(f"Name it in `{name}`."))[1] in labels
    for control in page.controls[:-2]:
        if control["option"] in OPTIONS:
            assert control["label"].lower() in for_page(f"Set `{control['option']}`.")
        assert not re.search(r"--|=|`", control["hint"])


def test_the_sample_table_gives_the_tree_that_was_planted_in_it(tmp_path):
    page = Page(Session(Saver(tmp_path), TableSetup(None, {})))
    sample = page.ask("get_sample")
    (tmp_path / sample["name"]).write_text(sample["text"], newline="")
    assert upload(page, tmp_path / sample["name"])["notices"] == []
    page.ask("start")
    used = {each.column for each in page.model.splits()}
    assert {"contract", "months as customer", "support calls"} <= used
    assert not used & {"age", "region", "payment"}
