"""Printing and fingers, which only Chromium lets a test drive."""

import io
import re

import pytest
from pictures import shapes
from pictures.driving import PHONE, in_sight, selection, settled, unfolded_and_near
from pictures.loans import learned, loans

import gaintree
from gaintree.render.wording import wording_of

on_phone = pytest.mark.parametrize("screen", [PHONE], ids=["phone"])
DESKTOP = {"viewport": {"width": 1400, "height": 900}}


def printed(page):
    """The text of the PDF, and the size in points of the smallest node number in the tree."""
    pypdf = pytest.importorskip("pypdf")
    pieces = []

    def note(text, matrix, text_matrix, font, size):
        pieces.append((text, size * abs(matrix[3] * text_matrix[3])))

    sheets = pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    text = "\n".join(sheet.extract_text(visitor_text=note) for sheet in sheets)
    return text, min(size for piece, size in pieces if re.search(r"#\d", piece))


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_paper_has_the_whole_tree_and_then_the_segments(report):
    model = gaintree.learn(loans(0, target="loss"), algorithm="cart", max_leaves=40, prune=False)
    page = report(model)
    text, smallest = printed(page)
    tree, segments = text.split("The tree\n")[1].split("\nSegments\n")
    assert set(re.findall(r"#(\d+)", tree)) == {str(n) for n in range(1, len(model.tree) + 1)}
    for each in model.segments():
        assert f"{wording_of(model.tree).value(each.prediction)} #{each.node}" in tree
        assert re.search(rf"#{each.node}(?!\d)", segments)
    assert smallest > 6
    assert not re.search("Unfold|Save as|Try a row|Show more", text)
    assert in_sight(page)
    assert page.locator("#segments tbody tr").count() < 40


def test_a_wide_node_is_printed_a_few_branches_at_a_time(report):
    text, smallest = printed(report(shapes.wide(45)))
    assert (
        len(set(re.findall(r"v\d{5}", text.split("\nSegments\n")[0].split("The tree\n")[1]))) == 45
    )
    assert smallest > 6


@on_phone
def test_a_tap_on_a_segment_brings_its_leaf_into_view(report):
    page = report(learned("two classes")[0])
    row = page.locator("#segments tbody tr").nth(3)
    number = row.locator(".node").inner_text()
    row.tap()
    assert selection(page) in in_sight(page, in_window=True)
    assert number in page.locator(".box[aria-selected] text").all_text_contents()


@on_phone
def test_the_leaf_stays_in_view_while_a_long_form_is_filled_in(report):
    page = report(shapes.worded([f"column {letter}" for letter in "abcdefghijkl"]))
    page.get_by_role("tab", name="Try a row").tap()
    for field in page.locator("#fields input").all():
        field.tap()
        field.fill("zzz")
        assert selection(page) in in_sight(page, in_window=True)
    assert page.get_attribute(".box[aria-selected]", "aria-level") == "13"


@on_phone
def test_a_swipe_on_the_tree_scrolls_the_page_unless_it_is_sideways(report):
    page = report(shapes.bushy(6))
    unfolded_and_near(page)
    page.eval_on_selector("#canvas", "(canvas) => canvas.scrollIntoView()")
    fingers = page.context.new_cdp_session(page)

    def swipe(across, down):
        for step in range(7):
            points = [{"x": 250 + across * step / 6, "y": 300 + down * step / 6}]
            kind = "touchMove" if step else "touchStart"
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            settled(page)
        fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.eval_on_selector("#world", "(world) => [scrollY, world.getCTM().e]")

    top, left = swipe(0, 0)
    assert swipe(-120, 0) == pytest.approx([top, left - 120], abs=25)
    assert swipe(0, -200)[0] > top + 100
