"""Does in a report what a user would, and reads what they would see."""

import re

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}

# The ids of the cards that lie whole in the canvas, and also in the window if that is asked.
IN_SIGHT = """(canvas, inWindow) => {
    const frames = [canvas.getBoundingClientRect()];
    if (inWindow) frames.push({left: 0, top: 0, right: innerWidth, bottom: innerHeight});
    return [...canvas.querySelectorAll(".box")].filter((box) => {
        const card = box.querySelector(".card .outline").getBoundingClientRect();
        return frames.every((frame) => card.left > frame.left - 3 && card.top > frame.top - 3
            && card.right < frame.right + 3 && card.bottom < frame.bottom + 3);
    }).map((box) => box.id);
}"""
SLIDE = """(slider, place) => {
    slider.value = place;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
}"""
TABLE = """(table) => [...table.tBodies[0].rows].map((row) =>
    Object.fromEntries([...row.cells].map((cell) => [cell.className, cell.textContent])))"""


def settled(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


def selection(page):
    return settled(page).get_attribute("#canvas", "aria-activedescendant")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return selection(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    return settled(page)


def unfolded_and_near(page):
    """Unfolds all, which shows the whole tree from afar, and then goes to the root."""
    click(page, "Unfold all").focus("#canvas")
    press(page, "Home")
    return page


def with_vast_canvas(page):
    """Only cards in the canvas are drawn, and it may be far larger than the window."""
    style = "width: 9000px; height: 6000px; max-height: none"
    page.eval_on_selector("#tree", "(tree, style) => tree.style.cssText = style", style)
    return settled(page)


def place(page, node):
    """In the canvas, wherever the page is scrolled to."""
    card = settled(page).locator(f"#node-{node} .card .outline").bounding_box()
    canvas = page.locator("#canvas").bounding_box()
    return card | {side: card[side] - canvas[side] for side in "xy"}


def cards_at_ends(page):
    """The leaves that are unfolded, and the cards that stand for the rest."""
    return int(re.findall(r"\d[\d,]*", page.inner_text("#showing"))[-1].replace(",", ""))


def in_sight(page, in_window=False):
    return settled(page).eval_on_selector("#canvas", IN_SIGHT, in_window)


def zoom(page):
    return settled(page).eval_on_selector("#world", "(world) => world.getCTM().a")


def drag(page, across, down):
    page.locator("#canvas").scroll_into_view_if_needed()
    box = page.locator("#canvas").bounding_box()
    x, y = box["x"] + 20, box["y"] + 20
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + across, y + down, steps=3)
    page.mouse.up()


def stops(page, slider):
    """Moves a slider to each of its places in turn."""
    for at in range(int(page.get_attribute(slider, "max")) + 1):
        page.eval_on_selector(slider, SLIDE, at)
        yield at


def segment_rows(page):
    return page.eval_on_selector("#segments", TABLE)


def saved_csv(page):
    with page.expect_download() as download:
        click(page, "Save as CSV")
    return download.value.path()
