"""Coming back to a tree, in a real browser and against the real server."""

import signal
from urllib.request import urlopen

import pytest
from pictures.studio_page import DROP, click, idle, leaves
from studio_client import running_studio

import gaintree

pytestmark = pytest.mark.engine


def drop(page, path, on="#start"):
    page.eval_on_selector(on, DROP, [path.name, path.read_text()])
    return idle(page)


def test_a_tree_rescued_at_ctrl_c_goes_on_with_the_same_held_out_rows(studio, tmp_path):
    with running_studio(tmp_path, "loans.csv") as (process, address):
        with urlopen(address):  # it is serving, and so hears the signal
            process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    page = click(studio(), "loans-unsaved.json")
    assert "Now drop its table" in page.inner_text("#waiting")
    drop(page, tmp_path / "loans.csv")
    before = page.inner_text("#basis")
    assert "are held out as before" in page.inner_text("#message")

    click(page, "Prune")
    click(page, "Prune", within="dialog")
    click(click(page, "Table"), "Back to the tree")
    assert leaves(page) == 1 and leaves(click(page, "Undo")) > 1
    click(page, "Redo")
    drop(page, tmp_path / "loans-unsaved.json", on="#workbench")
    assert page.inner_text("#basis") == before
    assert "loans-unsaved-2.json" in page.inner_text("#message")


def test_a_tree_and_its_table_are_dropped_together(studio, tmp_path):
    editor = gaintree.edit(tmp_path / "loans.csv", test=0.25).split(1, "debt")
    editor.model.save(tmp_path / "mine.json")
    page = studio()
    page.eval_on_selector(
        "#start",
        """(target, files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
            target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }""",
        [[name, (tmp_path / name).read_text()] for name in ("loans.csv", "mine.json")],
    )
    page.wait_for_selector("#workbench")
    assert leaves(idle(page)) == editor.model.n_leaves


def test_a_stale_tab_is_told_why_it_gets_no_file(leaf):
    page = click(leaf, "Save and export")
    page.evaluate(
        """() => fetch("/request", {
            method: "POST",
            headers: {Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}`},
            body: JSON.stringify({type: "split", node: 1, column: "debt", revision: 0}),
        }).then(() => null)"""
    )
    click(page, "Report", within="dialog")
    page.wait_for_selector("#message.refusal")
    assert "in another tab" in page.inner_text("#message") and leaves(page) > 1
    assert not page.locator("dialog[open]").count()


def test_a_double_click_on_save_writes_one_file(leaf, tmp_path):
    click(leaf, "Save and export").get_by_role("button", name="Save the model").dblclick(delay=150)
    assert "Saved" in idle(leaf).inner_text("#left")
    assert len(list(tmp_path.glob("*.json"))) == 1
