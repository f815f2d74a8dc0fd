"""The studio's steps on a million rows and 400 leaves, from the click to the drawing."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.support import THREADS, print_header, print_row, workload

ROWS, LEAVES, ROUNDS = 1_000_000, 400, 3
QUIET = 400  # milliseconds without a change, after which a step is taken to be over

# Notes when the last click or key came, and when the last change to the page had been painted.
# It counts the requests under way, since the page may stand still while it waits for one.
STOPWATCH = """(holder) => {
    const watch = (window.stopwatch = {waiting: 0});
    for (const type of ["click", "keydown"]) {
        addEventListener(type, (event) => { watch.start = watch.end = event.timeStamp; }, true);
    }
    const stop = () => { watch.end = performance.now(); };
    const send = window.fetch;
    window.fetch = (...request) => {
        watch.waiting += 1;
        return send(...request).finally(() => { watch.waiting -= 1; stop(); });
    };
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop))).observe(
        holder.shadowRoot, {subtree: true, childList: true, attributes: true});
}"""
IS_OVER = f"""() => performance.now() - stopwatch.end > {QUIET} && !stopwatch.waiting
    && !document.querySelector("#gaintree").shadowRoot.querySelector("[aria-busy=true]")"""


def tables():
    for kind in ("numeric", "mixed"):
        columns, labels = workload(kind, ROWS)
        yield kind, columns.assign(target=labels)
    columns, labels = workload("numeric", ROWS)
    first, second, third = columns.columns[:3]
    amount = labels + columns[first] * columns[second] + columns.pop(third)
    yield "an amount", columns.assign(target=amount)


@contextmanager
def studio_page(browser, table):
    with tempfile.TemporaryDirectory() as folder:
        table.to_parquet(f"{folder}/table.parquet")
        command = [sys.executable, "-m", "gaintree", "studio", "table.parquet", "--no-browser"]
        command += ["--max-leaves", str(LEAVES), "--threads", str(THREADS)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=folder, text=True, **pipes) as server:
            try:
                page = browser.new_page(viewport={"width": 1280, "height": 720})
                page.goto(server.stdout.readline().strip())
                page.wait_for_selector(".candidate", timeout=120_000)
                page.eval_on_selector("#gaintree", STOPWATCH)
                yield page
                page.close()
            finally:
                server.kill()


def steps(page):
    """Takes each step, and then gives its name. The tree ends as it began."""

    def press(name):
        page.get_by_role("button", name=re.compile(f"^{name}")).first.click()
        page.wait_for_function(IS_OVER)
        if page.locator("dialog[open]").count():
            page.locator("dialog[open] button.primary").click()

    page.locator("#node-1 .card").click()
    yield None
    page.locator("#node-2 .card").click()
    yield "select a node, and list its splits"
    page.locator("#node-1 .card").click()
    yield "select the root"
    page.locator("[id^=open-]").first.click()
    yield "look at a column"
    page.locator(".cut").first.press("ArrowRight")
    yield "move a cut"
    press("Apply this split")
    yield "apply it at the root"
    press("Undo")
    yield "undo"
    page.locator("#node-2 .card").click()
    yield None
    press("Prune")
    yield "prune a node"
    press("Undo")
    yield None
    page.locator("#node-2 .card").click()
    while page.locator(".box[aria-selected]").get_attribute("aria-expanded"):
        page.keyboard.press("ArrowDown")
    yield None
    press("Split on")
    yield "split a leaf"
    press("Undo")
    yield None
    page.get_by_label("to at most").fill("4")
    press("Grow below")
    yield "grow a leaf to 4 leaves"
    press("Undo")
    yield None
    for tab in ("Segments", "Rows of this node", "Cut-off and charts|Charts"):
        page.get_by_role("tab", name=re.compile(f"^({tab})$")).click()
        yield f"open {tab.partition('|')[0]}"
    if page.get_by_label("A miss costs").count():
        page.get_by_label("A miss costs").fill("5")
        yield None
        press("Apply to the tree")
        yield "apply costs"
        press("Undo")
        yield None
    page.get_by_role("tab", name="Tree", exact=True).click()
    yield None
    page.get_by_role("button", name="Main splits").click()
    yield None


def main():
    times, sizes = defaultdict(lambda: defaultdict(list)), {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for kind, table in tables():
            with studio_page(browser, table) as page:
                sizes[kind] = page.inner_text("#basis").split(",")[0]
                for _ in range(ROUNDS):
                    for step in steps(page):
                        page.wait_for_function(IS_OVER)
                        times[step][kind].append(page.evaluate("stopwatch.end - stopwatch.start"))
    del times[None]
    print_header("step, in ms", *(f"{kind}, {size}" for kind, size in sizes.items()))
    for step, by_kind in times.items():
        medians = {kind: round(statistics.median(each)) for kind, each in by_kind.items()}
        print_row(step, *(medians.get(kind, "") for kind in sizes))
