"""The studio's short cuts: for splits, categories, names and lessons."""

import io

import numpy as np
import pandas as pd
from pictures.driving import saved_csv
from pictures.studio_page import TRAINING, branches, click, idle, leaves, press
from shared_data import EXAMPLES

import gaintree
from gaintree.render.text.csv_lines import segments_csv


def test_the_keys_do_as_the_mouse_does(leaf):
    page = click(leaf, "Best split")
    first = leaves(page)
    assert first > 1
    page.click("#node-1 .card")
    assert leaves(press(idle(page), "b")) > first
    page.click("#node-0 .card")
    idle(page).keyboard.press("ArrowDown")
    page.keyboard.press("Delete")  # before the node's panel has come
    page.wait_for_selector("dialog")
    assert leaves(click(page, "Prune", within="dialog")) == first

    page.click("#node-0 .card")
    click(click(idle(page), "Prune"), "Prune", within="dialog")
    page.get_by_label("to at most").fill("4")
    grown = leaves(press(page, "Enter"))
    page.get_by_label("to at most").fill("2")
    assert "learns again" in press(page, "Enter").inner_text("dialog")
    assert leaves(click(page, "Cancel")) == grown


def test_a_segment_is_named_and_its_name_stays_text(leaf):
    page = click(leaf, "Best split")
    page.click("#node-1 .card")
    press(idle(page), "F2").get_by_label("Name of the segment").fill("x" * 99)
    assert "80 characters" in press(page, "Enter").inner_text("dialog")
    page.get_by_label("Name of the segment").fill("<i>Low</i>")
    assert "<i>Low</i>" in press(page, "Enter").text_content("#node-1")
    assert "<i>Low</i>: " in click(page, "About it", "tab").inner_text("#worksheet")
    assert "Low" not in click(page, "Undo").text_content("#node-1")


def test_many_categories_are_found_sorted_and_moved_together(studio, tmp_path):
    rng = np.random.default_rng(0)
    towns = [f"{side} {number}" for side in ("North", "South") for number in range(40)]
    table = pd.DataFrame({"town": towns * 3, "y": rng.random(240) < 0.5})
    table.to_csv(tmp_path / "towns.csv", index=False)
    page = studio("towns.csv", "--max-leaves", "1")
    click(click(page, "Look at town and adjust"), "All in one")
    page.get_by_label("Find a category").fill("north")
    click(click(page, "Select all 40"), "Move")
    assert [row[0] for row in branches(page)] == ["120 rows", "120 rows"]

    page.get_by_label("Find a category").fill("south")
    page.get_by_label("Sort the categories").select_option(label="By name")
    page.get_by_label("Select South 2", exact=True).click()
    page.get_by_label("Select South 11", exact=True).click(modifiers=["Shift"])
    page.get_by_label("Move the 10 selected to").select_option(label="branch 2")
    assert [row[0] for row in branches(click(page, "Move"))] == ["90 rows", "150 rows"]


def test_the_lesson_follows_the_selected_node(studio):
    page = click(studio(EXAMPLES / "weather.nominal.csv", "--algorithm", "id3"), "Lesson", "tab")
    assert page.inner_text("#lesson-conclusion").startswith("outlook")
    page.click("#node-3 .card")
    assert idle(page).inner_text("#lesson-conclusion").startswith("humidity")


def test_the_report_and_its_csv_have_the_names(report):
    editor = gaintree.edit(TRAINING).split(1, "home", "Rent").split(3, "income")
    model = editor.name(2, "=<i>Renters</i>").name(3, "Owners").model
    page = report(model)
    assert "=<i>Renters</i>: home" in page.inner_text("#segments")
    assert "Owners" not in page.inner_text("#segments")
    saved, own = pd.read_csv(saved_csv(page)), io.StringIO(segments_csv(model.segments()))
    pd.testing.assert_frame_equal(saved.iloc[:, :4], pd.read_csv(own).iloc[:, :4])
