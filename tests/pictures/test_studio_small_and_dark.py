"""The studio in its smallest window, under a dark theme."""

import pytest
from pictures.studio_page import click

pytestmark = pytest.mark.engine

WIDTH, HEIGHT = 800, 560
TABS = ("Tree", "Segments", "Cut-off and charts", "Rows of this node", "Answer new rows")
# From 0 to 255: that of an element's text, and that of the nearest background behind it.
BRIGHTNESS = """(element) => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const mean = ([red, green, blue]) => (red + green + blue) / 3;
    const behind = (each) => {
        const colour = channels(getComputedStyle(each).backgroundColor);
        return colour[3] === 0 ? behind(each.parentElement ?? each.getRootNode().host) : colour;
    };
    return [mean(channels(getComputedStyle(element).color)), mean(behind(element))];
}"""


@pytest.fixture(scope="module")
def firefox_settings():
    return {"layout.css.prefers-color-scheme.content-override": 0}  # dark


@pytest.fixture
def screen():
    return {"viewport": {"width": WIDTH, "height": HEIGHT}, "color_scheme": "dark"}


def test_each_page_fits_the_window_and_is_light_on_dark(studio):
    page = studio("loans.csv", "--max-leaves", "6")
    for tab in TABS:
        click(page, tab, "tab")
        heading = page.locator(".page:visible h2" if tab != "Tree" else "h2:visible").first
        text, background = heading.evaluate(BRIGHTNESS)
        assert background < 64 and text > 192, tab
        assert page.evaluate("document.documentElement.scrollWidth") == WIDTH
        assert page.evaluate("document.documentElement.scrollHeight") == HEIGHT
    for name in ("Undo", "Table", "Save and export"):
        box = page.get_by_role("button", name=name).first.bounding_box()
        assert box["x"] + box["width"] <= WIDTH and box["y"] + box["height"] <= HEIGHT
