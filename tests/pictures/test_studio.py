"""The studio's page, used against the real server."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from pictures import shapes
from pictures.driving import in_sight, selection
from pictures.loans import loans
from pictures.studio_page import (
    DROP,
    TRAINING,
    branches,
    click,
    counted,
    focused,
    idle,
    leaves,
    press,
    tab_to,
    top_middle,
    type_cut,
)
from shared_data import EXAMPLES

import gaintree


@pytest.fixture
def screen():
    return {"viewport": {"width": 1280, "height": 720}}


def test_a_dropped_file_is_cured_corrected_and_grown(studio):
    page = studio()
    dirty = TRAINING.assign(branch=np.arange(1500) % 4)[
        ["status", "income", "debt", "branch", "home"]
    ]
    dirty = dirty.astype({"income": object})
    dirty.loc[:59, "income"] = [f"ask {name}" for name in "abcdefghijklmnopqrst" * 3]
    page.eval_on_selector("#drop", DROP, ["my loans.csv", dirty.to_csv(index=False)])
    assert "income" in page.inner_text("#obstacle")
    assert page.get_by_role("button", name="Grow a tree").is_disabled()
    click(page, "Read it as numbers")
    assert not page.locator("#obstacle").count()
    for label, choice in (
        ("Predict", "status"),
        ("The class whose rate is shown", "= good"),
        ("Read branch as", "Categories"),
        ("Use of debt", "Leave it out"),
    ):
        page.get_by_label(label, exact=True).select_option(label=choice)
        idle(page)
    assert "4 categories" in page.inner_text(".setup")
    click(page, "Start from one leaf")
    assert page.inner_text("h1") == "What predicts status = good"
    assert re.match(r"1 leaf.*rows \(2\d%\) are held out", page.inner_text("#basis"))
    assert {*page.locator(".candidate h4").all_inner_texts()} == {"income", "branch", "home"}
    assert leaves(click(page, "Grow below")) > 1
    click(page, "Table")
    assert page.get_by_label("Use of debt").input_value() == "ignored"


def test_cuts_are_dragged_and_typed_and_seen_before_they_are_applied(leaf):
    page = click(leaf, "Look at debt and adjust")
    while page.locator(".cut").count() > 1:
        click(page, "Remove cut 1")
    before = page.get_by_label("Cut 1", exact=True).input_value()
    handle = page.locator(".cut rect").bounding_box()
    page.mouse.move(handle["x"] + handle["width"] / 2, handle["y"] + 8)
    page.mouse.down()
    page.mouse.move(handle["x"] - 90, handle["y"] + 40, steps=4)
    page.mouse.up()
    cut = float(idle(page).get_by_label("Cut 1", exact=True).input_value())
    assert cut < float(before)
    assert cut % 0.5 == 0
    page.get_by_label("Blanks go").select_option(label="with branch 1")
    assert branches(idle(page)) == counted(f"not debt > {cut}", f"debt > {cut}")

    type_cut(click(page, "Add a cut"), 2, "nonsense")
    assert "nonsense" in page.inner_text("#preview")
    assert page.get_by_role("button", name="Apply this split").is_disabled()
    type_cut(type_cut(page, 2, "52.5"), 1, "55")
    page.get_by_label("Blanks go").select_option(label="to a branch of their own")
    expected = counted("debt <= 52.5", "52.5 < debt <= 55", "debt > 55", "debt != debt")
    assert branches(idle(page)) == expected
    assert leaves(page) == 1
    assert leaves(click(page, "Apply this split")) == 4
    assert all(rows in page.text_content("#canvas") for rows, *_ in expected)


def test_categories_move_between_branches(leaf):
    page = click(click(leaf, "Look at home and adjust"), "All in one")
    assert page.get_by_role("button", name="Apply this split").is_disabled()
    page.get_by_label("Branch of Rent").select_option(label="New")
    number = idle(page).get_by_label("Branch of Rent").input_value()
    page.get_by_label("Branch of Other").select_option(label=number)
    together = "home in ['Rent', 'Other']"
    assert sorted(branches(idle(page))) == sorted(counted(together, f"not {together}"))
    assert leaves(click(click(page, "One branch each"), "Apply this split")) == 4


def test_a_step_keeps_the_place_warns_of_a_loss_and_can_be_undone(leaf):
    page = click(leaf, "Split on home")
    first, score = leaves(page), page.inner_text("#score strong")
    page.click("#node-1 .card")
    before = top_middle(idle(page), 1)
    click(page, "Split on debt")
    grown, after = leaves(page), top_middle(page, 1)
    assert selection(page) == "node-1"
    assert after == pytest.approx(before, abs=1)
    change = float(page.inner_text("#score strong")) - float(score)
    said = page.inner_text("#score .better" if change > 0 else "#score .worse")
    assert float(said[2:]) == pytest.approx(change, abs=0.0011)

    page.click("#node-0 .card")
    click(idle(page), "Split on income")
    assert "discards 1 split" in page.inner_text("dialog")
    assert leaves(click(page, "Cancel")) == grown > first
    assert leaves(click(click(page, "Clear"), "Clear the tree")) == 1
    assert leaves(click(click(page, "Undo"), "Undo")) == first
    assert page.inner_text("#score strong") == score
    assert leaves(click(page, "Redo")) == grown
    page.reload()
    page.wait_for_selector(".candidate")
    assert leaves(page) == grown
    assert leaves(click(page, "Redo")) == 1


def test_the_keyboard_alone_does_the_job(leaf, tmp_path):
    page = press(leaf, "s")
    page.keyboard.type("inc")
    press(tab_to(page, "Look at income and adjust"), "Enter")
    assert focused(page) == "Cut 1 on the histogram"
    before = branches(page)
    assert branches(press(page, "ArrowLeft")) != before
    grown = leaves(press(tab_to(page, "Apply this split"), "Enter"))
    assert grown > 1
    press(page, "Escape", "Escape", "ArrowDown", "s")
    assert page.inner_text("#who h2").startswith("#2 income <= ")
    assert leaves(press(tab_to(page, "Split on income"), "Enter")) > grown
    assert leaves(press(page, "Escape", "Delete", "Enter")) == grown
    assert leaves(press(page, "Control+z")) > grown
    assert leaves(press(page, "Control+Shift+z")) == grown
    press(page, "Control+s", "Enter")
    assert "Saved" in page.inner_text("#left")
    assert gaintree.load(tmp_path / "loans-tree.json").n_leaves == grown


def test_the_script_gives_the_model_that_is_saved_with_a_formula(studio, tmp_path, monkeypatch):
    page = click(studio("loans.csv", "--max-leaves", "1"), "Add a formula")
    page.get_by_label("Name of the new column").fill("burden")
    page.get_by_label("Formula", exact=True).fill("debt / incom")
    assert "incom" in click(page, "Add the column").inner_text("dialog .refusal")
    page.get_by_label("Formula", exact=True).fill("debt / ")
    click(click(page, "income", within="dialog"), "Add the column")
    assert page.inner_text("#column h3") == "burden"
    click(click(page, "Apply this split"), "Save and export")
    page.get_by_label("Refit on all the rows").check()
    click(idle(page), "Save the model")
    saved = gaintree.load(tmp_path / "loans-tree.json")
    assert saved.tree.counts.rows.total[0] == len(TRAINING)
    assert "burden" in str(saved)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(page.inner_text("#script"), names)
    assert str(names["model"]) == str(saved)


def test_the_model_report_picture_sql_and_csv_are_downloaded(studio):
    page, files = click(studio("loans.csv", "--max-leaves", "4"), "Save and export"), {}
    page.get_by_label("SQL dialect").select_option("sqlite")
    for name in ("Model", "Report", "Picture", "Segments", "SQL"):
        with page.expect_download() as download:
            click(page, name)
        files[name] = download.value.path()
    model = gaintree.load(files["Model"])
    assert model.to_sql("sqlite") in files["SQL"].read_text("utf-8")
    assert files["Picture"].read_text("utf-8") == model.to_svg()
    assert len(pd.read_csv(files["Segments"])) == model.n_leaves == leaves(page)
    held_out = re.search(r"Another (\d+ rows)", page.inner_text("#basis"))[1]
    assert f"tested on {held_out}" in files["Report"].read_text("utf-8")


def test_one_button_grows_the_textbook_s_tree_and_shows_the_arithmetic(studio):
    path = EXAMPLES / "weather.nominal.csv"
    page = studio(path, "--algorithm", "id3")
    page.click("#next")
    click(page, "Clear the tree").click("#next")
    assert "0.246750" in idle(page).inner_text("#lesson")
    assert page.inner_text("#lesson-conclusion").startswith("outlook")
    while page.inner_text("#next").startswith("Grow the next"):
        press(page, "Enter")
        assert selection(page) in in_sight(page)
    assert leaves(page) == gaintree.learn(path, algorithm="id3").n_leaves
    assert len(in_sight(page)) == 8


def events():
    rng = np.random.default_rng(0)
    table = TRAINING.drop(columns="status").assign(years=rng.uniform(0.5, 3, 1500).round(2))
    return table.assign(claims=rng.poisson(table.years * np.where(table.home == "Rent", 0.3, 0.1)))


TARGETS = {
    "classes": (lambda: loans(0, target="grade"), []),
    "amount": (lambda: loans(0, target="loss"), []),
    "rate": (events, ["--exposure", "years"]),
    "time": (lambda: events().eval("claims = claims > 0"), ["--duration", "years"]),
}


@pytest.mark.parametrize("kind", TARGETS)
def test_every_kind_of_target_can_be_split_on_a_small_screen(studio, tmp_path, kind):
    table, options = TARGETS[kind]
    table().to_csv(tmp_path / "table.csv", index=False)
    page = click(studio("table.csv", "--max-leaves", "1", *options), "Look at debt and adjust")
    if not page.locator(".cut").count():
        click(page, "Add a cut")
    for part in ("#score", ".histogram", "#preview tbody tr", "#apply"):
        box = page.locator(part).first.bounding_box()
        assert box["x"] + box["width"] <= 1280
        assert box["y"] + box["height"] <= 720
    assert page.evaluate("document.documentElement.scrollHeight") == 720
    shown = branches(page)
    assert leaves(click(page, "Apply this split")) == len(shown)
    assert all(rows in page.text_content("#canvas") for rows, *_ in shown)
    assert "held out" in page.text_content("#node-1")


def test_long_work_shows_its_progress_and_can_be_stopped(studio, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 21))).add_prefix("x")
    noise.assign(x20=noise.x20 > 0).to_csv(tmp_path / "noise.csv", index=False)
    # This search would run until its time limit.
    page = studio("--algorithm", "optimal", "--max-depth", "8", "--time-limit", "600")
    page.set_input_files("input[type=file]", tmp_path / "noise.csv")
    page.get_by_role("button", name="Grow a tree").click()
    page.wait_for_selector("#progress progress[value]")
    assert "stopped" in click(page, "Stop").inner_text("#message").lower()
    assert page.is_visible(".setup")
    assert page.is_hidden("#progress")


def test_a_second_tab_and_a_stopped_server_get_a_clear_answer(leaf, browser):
    other = browser.new_page()
    other.goto(leaf.url)
    other.wait_for_selector(".candidate")
    grown = leaves(click(other, "Split on home"))
    other.close()
    page = click(leaf, "Split on debt")
    assert "another tab" in page.inner_text("#message")
    assert leaves(page) == grown
    assert page.locator(".box .card text").first.text_content() != "debt"
    page.server.kill()
    page.server.wait()
    assert "does not answer" in click(page, "Undo").inner_text("#message")


def test_hostile_text_stays_text(studio, tmp_path):
    texts = shapes.HOSTILE[:4]
    rows = [{texts[1]: texts[n % 4], texts[2]: n, texts[0]: texts[1 + n % 2]} for n in range(40)]
    (tmp_path / "table.json").write_text(json.dumps(rows))
    page = click(studio("table.json"), f"Look at {texts[1]} and adjust")
    assert {*page.locator(".categories tbody th span").all_text_contents()} == {*texts}
    for name in ("Save and export", "Close", "Table"):
        assert click(page, name).locator("script, img, b").count() == 1
    assert page.locator(".setup tbody th").all_text_contents() == list(rows[0])
