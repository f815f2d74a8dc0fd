import re

import pytest
from pictures import shapes
from pictures.driving import (
    cards_at_ends,
    click,
    drag,
    in_sight,
    place,
    press,
    segment_rows,
    selection,
    settled,
    unfolded_and_near,
    with_vast_canvas,
    zoom,
)
from pictures.geometry import MEASURE, assert_text_fits, overlapping
from pictures.loans import loans
from random_trees import random_model

import gaintree
from gaintree.errors import GaintreeError
from gaintree.model import Model
from gaintree.tree.evidence import Certificate
from gaintree.tree.formatting import format_value


def test_a_single_leaf(report):
    page = report(shapes.stump())
    assert page.inner_text("#worksheet h2") == "Leaf: only"
    click(click(page, "Try a row", "tab"), "Show the path")
    assert page.inner_text("#prediction") == "only"


def test_the_mouse_pans_zooms_and_folds(report):
    page = report(shapes.bushy(3))
    click(page, "Zoom out").locator("#canvas").scroll_into_view_if_needed()
    before = place(page, 0)
    drag(page, 40, 30)
    moved = place(page, 0)
    assert (moved["x"] - before["x"], moved["y"] - before["y"]) == pytest.approx((40, 30), abs=0.1)
    page.keyboard.down("Control")
    page.mouse.wheel(0, 100)
    page.keyboard.up("Control")
    page.wait_for_timeout(100)
    assert place(page, 0)["width"] < before["width"]
    before = place(page, 1)
    page.click("#node-1 .handle")
    assert cards_at_ends(page) == 5
    assert place(page, 1) == pytest.approx(before, abs=3)
    page.click("#node-1 .handle")
    assert cards_at_ends(page) == 8
    before, top = zoom(page), page.evaluate("scrollY")
    page.mouse.wheel(0, 300)
    page.wait_for_timeout(300)
    assert zoom(page) == before
    assert page.evaluate("scrollY") > top


@pytest.mark.parametrize("width", [1400, 390])
def test_it_opens_at_full_size_and_fit_refolds_nothing(report, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    report(shapes.bushy(7))
    assert zoom(page) >= 1
    assert len(in_sight(page)) == 2 * cards_at_ends(page) - 1 > 2
    assert cards_at_ends(click(click(page, "Unfold all"), "Fit")) == 128
    assert zoom(click(page, "Main splits")) >= 1
    assert len(in_sight(page)) == 2 * cards_at_ends(page) - 1 > 2


def test_it_opens_the_splits_that_tell_most(report):
    model = gaintree.learn(loans(0), algorithm="cart", prune=False)
    page = report(model)
    assert cards_at_ends(page) < model.n_leaves
    shown = page.text_content("#canvas")
    assert all(f"{each.rows:,} rows" in shown for each in model.pruned(4).segments())


def test_the_tree_and_the_selection_stay_in_view(report):
    page = click(report(shapes.bushy(9)), "Fold all")
    drag(page, 1200, 500)
    assert len(in_sight(page)) == 3
    page.fill("#segment-filter", "x > 510.5")
    page.click("#segments tbody tr")
    click(page, "Unfold all").focus("#canvas")
    press(page, "ArrowUp")
    for key in "++++----":
        assert press(page, key) in in_sight(page)


def test_unfolding_all_shows_the_whole_tree_either_way_round(report):
    page = report(shapes.bushy(9))
    for button in ("Unfold all", "Turn"):
        tree = click(page, button).locator("#overview").bounding_box()
        canvas = page.locator("#canvas").bounding_box()
        for start, length in (("x", "width"), ("y", "height")):
            assert canvas[start] <= tree[start]
            assert tree[start] + tree[length] <= canvas[start] + canvas[length]
            assert tree[length] > canvas[length] / 2


def test_a_large_unfolded_tree_moves_freely_and_keeps_its_place(report):
    page = unfolded_and_near(report(shapes.bushy(9)))

    def offset():
        return settled(page).eval_on_selector("#world", "(world) => world.getCTM().e")

    if offset() > 0:  # it opened sideways, and is wide only when it grows down
        click(page, "Turn")
    start = offset()
    for _ in range(5):
        drag(page, 900, 0)
    assert offset() == pytest.approx(start + 4500, abs=1)
    assert not in_sight(page)
    click(click(page, "Zoom in"), "Zoom out")
    assert offset() == pytest.approx(start + 4500, abs=1)


def test_a_double_click_acts_on_one_node(report):
    page = report(shapes.bushy(3))
    page.dblclick("#node-1 .card")
    assert (selection(page), cards_at_ends(page)) == ("node-1", 5)
    page = click(click(report(shapes.bushy(9)), "Unfold all"), "Fit")
    page.click("#canvas")
    clicked = selection(page)
    click(page, "Fit").dblclick("#canvas")
    assert (selection(page), cards_at_ends(page)) == (clicked, 512)


def test_a_folded_card_answers_only_if_all_its_leaves_do(report):
    model = gaintree.learn(loans(0), algorithm="cart", max_leaves=12)
    second = int(model.tree.numbers[2])
    for cutoff in (0.5, 0):
        decided = model.with_decision(cutoff=cutoff)
        cards = click(report(decided), "Fold all").locator(".box.folded").all_text_contents()
        sides = [
            {s.prediction for s in decided.segments() if (s.node < second) == x} for x in (0, 1)
        ]
        assert sum(len(side) == 1 for side in sides) == (1 if cutoff else 2)
        assert "".join(cards).count("predicts") == (1 if cutoff else 2)
        picture = "".join(re.findall("<text.*?</text>", decided.to_svg(max_depth=1)))
        assert picture.count("predicts") == (1 if cutoff else 2)


def test_a_node_opens_on_who_is_in_it_and_why_it_was_split(report):
    model = gaintree.learn(loans(0), algorithm="cart", max_leaves=12)
    page = report(model)
    page.focus("#canvas")
    press(page, "ArrowDown")
    assert page.inner_text("#who") == f"debt is at most {model.tree.splits[0].cuts[0]} (or blank)"
    assert re.match(r"It separates .+% bad\) from .+% bad\)\. .*runner-up", page.inner_text("#why"))
    assert not page.is_visible(".candidates")
    page.click("#arithmetic summary")
    assert page.is_visible(".candidates")


def test_the_keyboard_reaches_everything(report):
    page = report(shapes.bushy(3))
    click(page, "Fold all").focus("#canvas")
    assert press(page, "Shift+Tab", "Tab", "ArrowDown", "ArrowRight") == "node-2"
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
    page = with_vast_canvas(report(model))
    for button in ("Unfold all", "Turn"):
        measured = click(page, button).eval_on_selector_all(".card, .label", MEASURE)
        frames = [group["frame"] for group in measured]
        assert len(frames) == 2 * len(model.tree) - 1
        assert not overlapping(frames)
        assert_text_fits(page, ".card, .label")


def test_2000_leaves_need_few_elements_and_each_can_be_reached(report):
    page = click(report(shapes.bushy(11)), "Unfold all")
    assert cards_at_ends(page) == 2048
    page.focus("#canvas")
    press(page, *"-" * 16)
    assert page.locator("#canvas *").count() < 100
    assert page.locator("#overview .spot").first.is_visible()
    page.click("#canvas")
    assert settled(page).locator(".box[aria-selected] text").first.is_visible()
    assert page.locator("#canvas *").count() < 3000
    assert len(segment_rows(click(page, "Fold all"))) == 32
    assert len(segment_rows(click(page, "Show more"))) == 132
    page.fill("#segment-filter", "1000.5 < x")
    page.click("#segments tbody button")
    assert settled(page).get_attribute("#canvas", "aria-activedescendant") == f"node-{2047 + 1001}"
    assert 0 < place(page, 2047 + 1001)["x"] < 1000


def test_a_very_deep_path_is_lit(report):
    page = click(report(shapes.chain(1500)), "Try a row", "tab")
    page.fill("#fields input", "1499")
    assert page.inner_text("#prediction") == "yes"
    assert settled(page).locator(".box.lit[aria-selected]").get_attribute("aria-level") == "1501"


def test_a_wide_node_opens_a_few_branches_at_a_time(report):
    page = report(shapes.wide(3000))
    few = cards_at_ends(page)
    assert 4 < few <= 16
    click(page, "Fit").click("#more-0 .card")
    assert cards_at_ends(page) == few + 50
    click(page, "Try a row", "tab").fill("#fields input", "v00001")
    assert settled(page).locator("#node-2.lit").is_visible()


def test_hostile_text_stays_text(report):
    texts = shapes.HOSTILE + shapes.UNPRINTABLE
    plain = shapes.worded(texts)
    page = report(Model(plain.schema, plain.tree, texts[1], notices=texts))
    shown = {*shapes.HOSTILE, *map(format_value, shapes.UNPRINTABLE)}
    assert page.inner_text("h1") == f"What predicts {texts[0]}"
    for selector in ("#fields label", "#importances th"):
        assert set(page.locator(selector).all_text_contents()) >= shown - {format_value(texts[-1])}
    assert set(page.locator("#notices li").all_text_contents()) >= set(shapes.HOSTILE)
    page.focus("#canvas")
    press(page, "ArrowDown", "ArrowRight")
    assert page.inner_text("#worksheet h2") == f"Split on {texts[1]}"
    assert page.locator("script, img, b").count() == 2


def test_labels_are_shown_as_text(report):
    script, image, bold = shapes.HOSTILE[1], shapes.HOSTILE[2], shapes.HOSTILE[0]
    labels = {"column": script, ("column", "a"): image, "target": bold, ("target", "yes"): script}
    page = report(shapes.fan(["a", "b"]).with_labels(labels))
    assert page.inner_text("h1") == f"What predicts {bold}"
    assert page.locator("#fields label").all_text_contents() == [script]
    assert f"{script} is {image}" in page.locator(".rule").all_text_contents()
    assert page.locator("script, img, b").count() == 2


def test_the_policy_lets_only_the_page_s_own_script_run(page):
    html = shapes.bushy(1).to_html()
    assert "default-src 'none'" in html
    assert not re.search(r"unsafe-|https?://", html)
    page.set_content(html.replace("<body>", "<body><script>document.title = 'ran'</script>"))
    page.wait_for_selector(".box")
    assert page.title() == "What predicts target"


def test_importances_notices_and_certificate_are_the_model_s(report):
    plain = random_model(5, "cart")
    model = Model(
        plain.schema, plain.tree, "optimal", ["id was left out."], Certificate(True, 3, 3)
    )
    page = report(model)
    assert page.inner_text("#notices li") == "id was left out."
    assert page.inner_text("#certificate") == str(model.certificate)
    rows = click(page, "Importances", "tab").locator("#importances tbody tr").all_inner_texts()
    shares = {row.split()[0]: float(row.split()[-1].strip("<%")) / 100 for row in rows}
    assert shares == pytest.approx({k: v for k, v in model.importances.items() if v}, abs=1e-3)


def test_a_narrow_window_does_not_scroll_sideways(report):
    page = report(shapes.worded(shapes.LONG))
    page.set_viewport_size({"width": 360, "height": 700})
    for tab in ("Worksheet", "Try a row", "Importances"):
        assert click(page, tab, "tab").evaluate("document.documentElement.scrollWidth") <= 360


def test_a_tree_past_the_limit_is_refused():
    with pytest.raises(GaintreeError, match=r"at most 100,000.*max_leaves"):
        shapes.wide(100_000).to_html()
