"""The pages that take the tree's place, in a browser and against the real server."""

import pandas as pd
import pytest
from pictures.studio_page import DROP, TEST, TRAINING, click, idle, press

import gaintree

pytestmark = pytest.mark.engine


@pytest.fixture
def tree(studio):
    return studio("loans.csv", "--test", "test.csv", "--max-leaves", "6")


def turn_to(page, name):
    return click(page, name, "tab")


def drop(page, name, text):
    page.locator("#canvas").evaluate(DROP, [name, text])
    return idle(page)


def test_the_segments_sort_and_lead_to_their_nodes(tree):
    page = turn_to(tree, "Segments")
    page.click("#sort-rows")
    rows = [int(text.replace(",", "")) for text in page.locator("td.rows").all_text_contents()]
    assert rows == sorted(rows, reverse=True) and sum(rows) == len(TRAINING)
    node = page.locator("td.node").first.inner_text()
    page.locator("td.node button").first.click()
    assert idle(page).is_visible("#canvas") and not page.is_visible("#segments")
    turn_to(page, "Rows of this node")
    assert f"{rows[0]:,} rows reach node {node}." in page.inner_text("#rows-panel")
    assert turn_to(page, "Segments").locator("td.node").first.inner_text() == node
    assert press(page, "Escape").is_visible("#canvas")


def test_a_segment_is_listed_and_found_by_its_name(report):
    editor = gaintree.edit(TRAINING).split(1, "income").name(2, "<b>Stretched")
    page = report(editor.model)
    page.fill("#segment-filter", "stretched")
    assert page.locator("td.rule strong").all_text_contents() == ["<b>Stretched: "]
    assert page.locator("td.node").all_text_contents() == ["#2"]


def test_costs_are_tried_applied_and_undone(tree):
    page = turn_to(tree, "Cut-off and charts")
    assert page.is_visible(".chart.gains .ring >> nth=0")
    before = page.inner_text("#test-outcome .confusion")
    page.get_by_label("A miss costs").fill("9")
    tried = page.inner_text("#test-outcome .confusion")
    assert tried != before and page.inner_text("#score").startswith("AUC")
    cost = int(page.inner_text("#test-outcome .cost"))

    click(page, "Apply to the tree")
    assert page.inner_text("#test-outcome .confusion") == tried
    assert page.inner_text("#score").startswith("Cost a row")
    assert float(page.inner_text("#score strong")) == pytest.approx(cost / len(TEST), abs=1e-4)
    assert page.inner_text("#score .change.better").startswith("▼")
    assert page.get_by_label("A miss costs").input_value() == "9"

    press(page, "Control+z")
    assert page.inner_text("#test-outcome .confusion") == before
    page.fill("#typed-cutoff", "10%")
    tried = page.inner_text("#test-outcome .confusion")
    click(page, "Apply to the tree")
    assert page.inner_text("#message") == "Done: answer by a cut-off of 10%."
    assert page.inner_text("#test-outcome .confusion") == tried
    click(page, "Answer the likelier class")
    assert page.inner_text("#test-outcome .confusion") == before


def test_a_dropped_file_is_answered_and_a_bad_one_loses_nothing(tree):
    page = drop(tree, "later.csv", TEST.to_csv(index=False))
    assert page.inner_text("#new-rows-panel h2 >> nth=0") == "600 rows of later.csv"
    assert page.inner_text("#finding").startswith("On the test rows")
    drop(page, "thin.csv", "home\nOwn\n")
    assert page.inner_text("#message.refusal").startswith("thin.csv was not answered.")
    assert page.inner_text("#new-rows-panel h2 >> nth=0") == "600 rows of later.csv"


def test_the_answers_and_a_nodes_rows_are_downloaded_as_csv(tree, tmp_path):
    def downloaded(name):
        with page.expect_download() as download:
            click(page, name)
        return pd.read_csv(download.value.path())

    page = turn_to(tree, "Answer new rows")
    TEST.assign(name="=Zoë").to_csv(tmp_path / "later.csv", index=False)
    page.set_input_files("#new-file", tmp_path / "later.csv")
    answers = downloaded("Download the answers")
    assert list(answers)[-5:] == ["prediction", "p(bad)", "p(good)", "segment", "explanation"]
    assert answers.name.tolist() == ["'=Zoë"] * len(TEST)
    turn_to(page, "Rows of this node")
    pd.testing.assert_frame_equal(downloaded("Download these rows").drop(columns="row"), TRAINING)
