"""Redraws the pictures in this folder, or those that are named: `make_pictures.py studio`.

It needs Playwright and Chromium.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import gaintree

DOCS = Path(__file__).absolute().parent
EXAMPLES = DOCS.parent / "examples"
GAINTREE = [sys.executable, "-m", "gaintree"]
OPTIONS = ["--ordered", "grade=A,B,C,D,E", "--max-leaves", "8"]


@contextmanager
def photographed(address: str, name: str, height: int) -> Iterator[Page]:
    """Opens a page, and saves its picture as the caller leaves it."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": height})
        page.goto(address)
        page.wait_for_selector(".box[aria-selected]")
        yield page
        page.mouse.move(0, 0)
        page.wait_for_timeout(500)
        page.screenshot(path=DOCS / name)


def tree(folder: Path) -> None:
    picture = gaintree.learn(EXAMPLES / "weather.nominal.csv").to_svg()
    (DOCS / "tree.svg").write_text(picture, encoding="utf-8")


def report(folder: Path) -> None:
    fit = ["fit", "loans.csv", *OPTIONS, "--costs", "bad=18", "-o", "loans.json"]
    for command in (fit, ["export", "loans.json", "--data", "new.csv", "-o", "report.html"]):
        subprocess.run([*GAINTREE, *command], cwd=folder, check=True)
    with photographed((folder / "report.html").as_uri(), "report.png", 900):
        pass


def studio(folder: Path) -> None:
    command = [*GAINTREE, "studio", "loans.csv", *OPTIONS, "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            with photographed(server.stdout.readline().strip(), "studio.png", 720) as page:
                page.click("#node-3 .card")
                page.wait_for_selector("#node[aria-busy=false]")
                page.get_by_label("Look at income and adjust").click()
                page.wait_for_selector(".histogram")
        finally:
            server.terminate()


if __name__ == "__main__":
    pictures = {"tree": tree, "report": report, "studio": studio}
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, EXAMPLES / "make_loans.py"], cwd=scratch, check=True)
        for name in sys.argv[1:] or pictures:
            pictures[name](Path(scratch))
