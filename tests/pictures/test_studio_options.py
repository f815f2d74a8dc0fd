"""The studio's Table screen, worked by mouse and keys."""

import pytest
from pictures.studio_page import TRAINING, click, idle, leaves, press


@pytest.fixture
def screen():
    return {"viewport": {"width": 800, "height": 560}}


def box(page, name):
    return page.get_by_label(name, exact=True)


def unfold(page, heading):
    page.locator("summary strong", has_text=heading).click()


def test_the_sample_is_set_up_with_no_typing_or_click_lost(studio):
    page = studio()
    assert "gaintree" in page.inner_text("#welcome")
    click(page, "Try a sample table").wait_for_selector(".first-rows")
    assert "months as customer" in page.inner_text(".first-rows")
    assert page.evaluate("document.documentElement.scrollWidth") == 800

    box(page, "Read payment as").select_option(label="Levels in order")
    click(click(idle(page), "Move invoice lower"), "Move invoice lower")
    unfold(page, "Columns")
    box(page, "List of blanks: age").focus()
    for key in ("1", "8", "Enter", "1", "9", "Enter"):  # with no wait for the first answer
        page.keyboard.press(key)
    click(idle(page), "Remove 18")
    unfold(page, "Size and pruning")
    box(page, "Depth limit").press_sequentially("2")
    page.keyboard.press("Tab")
    box(page, "Leaf limit").press_sequentially("thr")  # while the depth's answer arrives
    idle(page).keyboard.type("ee")
    assert "not 'three'" in press(page, "Enter").inner_text("#obstacle")
    box(page, "Leaf limit").select_text()
    press(page, "3", "Enter")
    unfold(page, "Decision")
    box(page, "Cost of mistakes: Answering no when it is yes").press_sequentially("5")
    page.click("#grow", delay=300)  # the cost's answer comes between the press and the release
    page.wait_for_selector("#workbench")
    assert leaves(idle(page)) == 3
    script = click(page, "Save and export").inner_text("#script")
    for option in (
        "ordered={'payment': ['invoice', 'card', 'direct debit']}",
        "blanks=[{'age': ['19']}]",
        "max_depth=2",
        "costs={'yes': 5}",
    ):
        assert option in script


def test_a_name_typed_in_the_target_s_list_picks_that_column_alone(studio, tmp_path):
    table = TRAINING.assign(stage=TRAINING.debt, other=TRAINING.home)
    table[["stage", "status", "income", "other"]].to_csv(tmp_path / "table.csv", index=False)
    page = studio("--ignore", "stage")
    page.set_input_files("input[type=file]", tmp_path / "table.csv")
    box(page, "Predict").press_sequentially("stat", delay=120)
    assert "predict status" in press(page, "Tab").inner_text("#summary")
    assert box(page, "Use of stage").input_value() == "ignored"
    box(page, "Use of stage").select_option(label="Predict it")
    box(idle(page), "Read income as").select_option(label="Levels in order")
    assert "in order" in idle(page).inner_text("#message")
    assert box(page, "Read income as").input_value() == "auto"


def test_a_codebook_and_a_formula_are_added(studio, tmp_path):
    (tmp_path / "codes.csv").write_text("column,value,label\ndebt,,Share owed\n")
    page = click(studio("loans.csv", "--max-leaves", "1"), "Table")
    unfold(page, "Columns")
    page.locator("[data-option=labels] input").set_input_files(tmp_path / "codes.csv")
    page.wait_for_selector(".setup >> text=Share owed")
    assert "codes.csv" in page.inner_text("[data-option=labels]")
    box(page, "Name of the new column").fill("owed")
    box(page, "Formula of the new column").fill("debt * income")
    assert box(press(page, "Enter"), "Formula: owed").input_value() == "debt * income"
    assert box(page, "Name of the new column").input_value() == ""
    assert "Share owed" not in click(page, "Reset Labelling").inner_text(".setup")
