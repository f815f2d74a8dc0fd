import re

import pytest
from pictures import shapes
from pictures.geometry import MEASURE, assert_text_fits, overlapping
from random_trees import random_model

from gaintree.errors import GaintreeError
from gaintree.model import Model
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import format_value


def settled(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return settled(page).get_attribute("#canvas", "aria-activedescendant")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    return settled(page)


def place(page, node):
    return settled(page).locator(f"#node-{node} .card .outline").bounding_box()


def leaves_shown(page):
    return int(page.inner_text("#showing").split()[0])


def test_a_single_leaf(report):
    page = report(shapes.stump())
    assert page.inner_text("#worksheet h2") == "Leaf: only"
    click(click(page, "Try a row", "tab"), "Show the path")
    assert page.inner_text("#prediction") == "only"


def test_the_mouse_pans_zooms_and_folds(report):
    page = report(shapes.bushy(3))
    before = place(page, 0)
    page.mouse.move(60, 200)
    page.mouse.down()
    page.mouse.move(100, 230, steps=3)
    page.mouse.up()
    moved = place(page, 0)
    assert (moved["x"] - before["x"], moved["y"] - before["y"]) == pytest.approx((40, 30), abs=0.1)
    page.mouse.wheel(0, 100)
    page.wait_for_timeout(100)
    assert place(page, 0)["width"] < before["width"]
    before = place(page, 1)
    page.click("#node-1 .handle")
    assert leaves_shown(page) == 4
    assert place(page, 1) == pytest.approx(before, abs=3)
    page.click("#node-1 .handle")
    assert leaves_shown(page) == 8


def test_the_keyboard_reaches_everything(report):
    page = report(shapes.bushy(3))
    click(page, "Fold all").keyboard.press("Tab")
    assert press(page, "Tab", "ArrowDown", "ArrowRight") == "node-2"
    assert press(page, "ArrowRight", "ArrowDown", "ArrowDown") == "node-11"
    assert page.inner_text("#worksheet h2") == "Leaf: no"
    assert press(page, "ArrowUp", "Enter") == "node-5"
    assert page.get_attribute("#node-5", "aria-expanded") == "false"
    assert press(page, "Home") == "node-0"
    before = place(page, 0)
    press(page, "Shift+ArrowLeft")
    assert place(page, 0)["x"] > before["x"]
    press(page, "-")
    assert place(page, 0)["width"] < before["width"]
    press(page, "Tab", "ArrowRight", "Tab")
    page.keyboard.type("5")
    assert page.inner_text("#prediction") == "yes"


@pytest.mark.parametrize("seed", range(2))
def test_nothing_overlaps_either_way_round(report, seed):
    model = random_model(seed, "compact", regression=seed == 1, hostile=True, n_splits=12)
    page = report(model)
    page.set_viewport_size({"width": 5000, "height": 5000})
    for button in ("Unfold all", "Turn"):
        frames = [
            group["frame"] for group in click(page, button).evaluate(MEASURE, ".card, .label")
        ]
        assert len(frames) == 2 * len(model.tree) - 1
        assert not overlapping(frames)
        assert_text_fits(page, ".card, .label")


def test_2000_leaves_need_few_elements_and_each_can_be_reached(report):
    page = click(report(shapes.bushy(11)), "Unfold all")
    assert leaves_shown(page) == 2048
    assert page.locator("#canvas *").count() < 100
    assert page.locator("#overview .spot").first.is_visible()
    page.click("#canvas")
    assert settled(page).locator(".box[aria-selected] text").first.is_visible()
    assert page.locator("#canvas *").count() < 3000
    click(click(page, "Fold all"), "Rules", "tab")
    assert page.locator("#rules li").count() == 100
    assert click(page, "Show more").locator("#rules li").count() == 200
    page.fill("#rule-filter", "1000.5 < x")
    page.click("#rules button")
    assert settled(page).get_attribute("#canvas", "aria-activedescendant") == f"node-{2047 + 1001}"
    assert 0 < place(page, 2047 + 1001)["x"] < 1000


def test_a_very_deep_path_is_lit(report):
    page = click(report(shapes.chain(1500)), "Try a row", "tab")
    page.fill("#fields input", "1499")
    assert page.inner_text("#prediction") == "yes"
    assert settled(page).locator(".box.lit[aria-selected]").get_attribute("aria-level") == "1501"


def test_a_wide_node_opens_a_few_branches_at_a_time(report):
    page = report(shapes.wide(3000))
    assert leaves_shown(page) == 15
    click(page, "Fit").click("#more-0 .card")
    assert leaves_shown(page) == 65
    click(page, "Try a row", "tab").fill("#fields input", "v00001")
    assert settled(page).locator("#node-2.lit").is_visible()


def test_hostile_text_stays_text(report):
    texts = shapes.HOSTILE + shapes.UNPRINTABLE
    plain = shapes.worded(texts)
    page = report(Model(plain.schema, plain.tree, texts[1], notices=texts))
    shown = {*shapes.HOSTILE, *map(format_value, shapes.UNPRINTABLE)}
    assert page.inner_text("h1") == texts[0]
    for selector in ("#fields label", "#importances th"):
        assert set(page.locator(selector).all_text_contents()) >= shown - {format_value(texts[-1])}
    assert set(page.locator("#notices li").all_text_contents()) >= set(shapes.HOSTILE)
    page.focus("#canvas")
    press(page, "ArrowDown", "ArrowRight")
    assert page.inner_text("#worksheet h2") == f"Split on {texts[1]}"
    assert page.locator("script, img, b").count() == 2


def test_the_policy_lets_only_the_page_s_own_script_run(page):
    html = shapes.bushy(1).to_html()
    assert "default-src 'none'" in html
    assert not re.search(r"unsafe-|https?://", html)
    page.set_content(html.replace("</header>", "<script>document.title = 'ran'</script></header>"))
    page.wait_for_selector(".box")
    assert page.title() == "target: decision tree"


def test_rules_importances_notices_and_certificate_are_the_model_s(report):
    plain = random_model(5, "cart")
    model = Model(
        plain.schema, plain.tree, "optimal", ["id was left out."], Certificate(True, 3, 3)
    )
    page = report(model)
    assert page.inner_text("#notices li") == "id was left out."
    assert page.inner_text("#certificate") == str(model.certificate)
    click(page, "Rules", "tab").select_option("#rule-order", "tree")
    shown = [" ".join(text.split("\n")[:2]) for text in page.locator("#rules li").all_inner_texts()]
    assert shown == [str(rule).split("  (")[0] for rule in model.to_rules()]
    rows = click(page, "Importances", "tab").locator("#importances tr").all_inner_texts()
    shares = {row.split()[0]: float(row.split()[-1].strip("<%")) / 100 for row in rows}
    assert shares == pytest.approx({k: v for k, v in model.importances.items() if v}, abs=1e-3)


def test_a_narrow_window_does_not_scroll_sideways(report):
    page = report(shapes.worded(shapes.LONG))
    page.set_viewport_size({"width": 360, "height": 700})
    for tab in ("Worksheet", "Try a row", "Rules", "Importances"):
        assert click(page, tab, "tab").evaluate("document.documentElement.scrollWidth") == 360


def test_a_tree_past_the_limit_is_refused():
    with pytest.raises(GaintreeError, match=r"at most 100,000.*max_leaves"):
        shapes.wide(100_000).to_html()
