"""The studio as a widget, in a real JupyterLab."""

import json
import os
import subprocess
import sys
import time

import pytest
from shared_data import EXAMPLES

CELLS = [
    f"import gaintree\neditor = gaintree.edit({str(EXAMPLES / 'weather.nominal.csv')!r})\n"
    "editor.widget()",
    "print('leaves:', editor.model.n_leaves, editor.script().splitlines()[-2])",
    "editor.undo().split(1, 'windy');",
]
OFFLINE = [
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def notebook(tmp_path):
    """The address of a notebook with these cells, on a server of its own."""
    pytest.importorskip("jupyterlab")
    nbformat = pytest.importorskip("nbformat")
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    book = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(book, tmp_path / "tree.ipynb")
    own = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(own, str(tmp_path / "jupyter"))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", *OFFLINE]
    command += ["--ip=127.0.0.1", "--port=0"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            listing = tmp_path / "jupyter" / f"jpserver-{server.pid}.json"
            while not (listing.exists() and listing.stat().st_size):
                assert server.poll() is None
                time.sleep(0.2)
            found = json.loads(listing.read_text())
            yield f"{found['url']}lab/tree/tree.ipynb?token={found['token']}"
        finally:
            server.terminate()


def test_the_editor_follows_the_clicks_and_the_widget_follows_the_editor(notebook, page):
    def run_cell(place):
        page.locator(".jp-Cell .jp-InputPrompt").nth(place).click()
        page.keyboard.press("Control+Enter")

    page.set_default_timeout(90_000)
    page.goto(notebook)
    page.get_by_text("| Idle").wait_for()
    run_cell(0)
    page.locator(".candidate", has_text="outlook").first.click()
    page.get_by_role("button", name="Split on outlook").click()
    page.locator("#message", has_text="split node 1 on outlook").wait_for()

    run_cell(1)
    printed = page.locator(".jp-OutputArea-output", has_text="leaves:").inner_text()
    assert printed.startswith("leaves: 3 editor.split(1, 'outlook'")
    run_cell(2)
    page.locator("#canvas", has_text="windy").wait_for()
    assert "outlook" not in page.locator("#canvas").text_content()

    # In JupyterLab, the arrows and `dd` would otherwise move among the cells and delete one.
    page.click("#node-0 .card")
    page.keyboard.press("ArrowDown")
    page.locator("#who", has_text="#2").wait_for()
    page.keyboard.type("sdd")
    assert page.input_value("#find") == "dd"
    page.get_by_role("button", name="Clear", exact=True).click()
    page.keyboard.press("Enter")
    page.locator("#basis", has_text="1 leaf").wait_for()
    assert page.locator(".jp-Cell").count() == len(CELLS)
