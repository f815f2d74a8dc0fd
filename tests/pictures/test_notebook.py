"""Pictures and the report show themselves in a notebook, and are still text and bytes."""

import base64
import pickle

import pytest
from pictures import shapes
from shared_data import EXAMPLES

import gaintree


def test_they_are_text_and_bytes():
    model = shapes.bushy(1)
    for made, kind in ((model.to_svg(), str), (model.to_png(), bytes), (model.to_html(), str)):
        assert isinstance(made, kind)
        assert pickle.loads(pickle.dumps(made)) == made == kind(made)


def test_jupyter_s_kernel_shows_them(page):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    start = f"import gaintree; model = gaintree.learn({str(EXAMPLES / 'weather.nominal.csv')!r})"
    sources = [start, "model.to_svg()", "model.to_png()", "model.to_html()", "model"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.NotebookClient(notebook, kernel_name="python3").execute()
    svg, png, html, model = (cell.outputs[-1].data for cell in notebook.cells[1:])
    assert svg["image/svg+xml"].startswith("<svg")
    assert base64.b64decode(png["image/png"]).startswith(b"\x89PNG")
    for shown in (svg, png, html, model):  # all that is left in a notebook that is not trusted
        assert shown["text/plain"] == gaintree.learn(EXAMPLES / "weather.nominal.csv").to_text()
    page.set_content(f"<h1>Notebook</h1>{html['text/html']}")
    frame = page.frame_locator("iframe")
    frame.locator("#node-1 .card").click()
    assert frame.locator("#worksheet h2").inner_text() == "Leaf: yes"
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
