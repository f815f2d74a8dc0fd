import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pictures import shapes
from pictures.geometry import SVG, assert_text_fits, assert_tidy, groups, hover, lines, numbers
from pictures.loans import learned, loans
from random_trees import STYLES, random_model, random_rows

import gaintree
from gaintree.errors import GaintreeError
from gaintree.render.pictures.svg import MAX_HEIGHT, MAX_WIDTH
from gaintree.render.view import palette
from gaintree.render.view.cards import LONG_TITLE_LINES
from gaintree.render.view.fonts import Font
from gaintree.tree.formatting import format_share, format_value


def size(svg):
    return numbers(ElementTree.fromstring(svg).get("viewBox"))[2:]


def note(svg):
    return " ".join(lines(groups(svg, "legend")[0]))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(6))
def test_nothing_overlaps_or_is_cut_off(seed, style):
    regression = style in ("cart", "compact") and seed % 2 == 0
    model = random_model(
        seed, style, regression, hostile=seed % 3 == 0, n_splits=4 + 6 * seed, varied=seed > 3
    )
    (row,) = random_rows(seed, model.schema, 1)
    assert_tidy(model.to_svg(highlight=row))
    whole = model.to_svg(max_depth=model.depth)
    assert_tidy(whole)
    assert len(groups(whole, "node")) == len(model.tree)
    assert "hidden" not in whole


def test_a_node_shows_its_question_rows_and_mix_and_an_edge_its_condition():
    svg = shapes.fan(["a", "b", "c"], "letter").to_svg()
    root, *leaves = map(lines, groups(svg, "node"))
    assert root == ["letter", "#1", "6 rows", "no", "4", "yes", "2", "entropy 0.918", "gain 0.918"]
    pure = [["no", "#2", "1 row"], ["yes", "#3", "2 rows"], ["no", "#4", "3 rows"]]
    assert leaves == [[*each, "entropy 0.000"] for each in pure]
    assert list(map(hover, groups(svg, "label"))) == ["letter = a", "letter = b", "letter = c"]
    widths = np.array([edge.get("stroke-width") for edge in groups(svg, "edge")], float)
    assert widths / widths[0] == pytest.approx([1, 2, 3], rel=0.02)


def test_cards_show_rate_share_and_number_and_are_shaded_by_rate():
    model, *_ = learned("weighted")
    svg = model.to_svg()
    cards = {lines(group)[1]: group for group in groups(svg, "node")}
    brightness = []
    for each in model.segments():
        rate, _, answer, rows = lines(cards[f"#{each.node}"])
        assert rate == f"{format_share(each.rate)} bad"
        assert answer == f"predicts {each.prediction}"
        assert rows == f"{each.rows:,} rows · {format_share(each.share)}"
        fill = cards[f"#{each.node}"].find(f"{SVG}rect").get("fill")
        brightness.append(sum(bytes.fromhex(fill[1:])))
        for diagram in (model.to_dot(), model.to_mermaid()):
            assert all(text in diagram for text in (rate, f"{each.node} · {rows}", fill))
    assert brightness == sorted(set(brightness))
    assert "Only the answers use the class weights" in note(svg)


def test_costs_and_cutoffs_are_drawn():
    model, *_ = learned("smoothed")
    for decided, words in (
        (model, "missing bad costs 6"),
        (model.with_decision(cutoff=0.07), "7%"),
    ):
        assert words in note(decided.to_svg())
        assert words in decided.to_dot()
        assert words in decided.to_mermaid()
        selected = sum(each.prediction == "bad" for each in decided.segments())
        assert decided.to_svg().count(">predicts bad<") == selected


@pytest.mark.parametrize("target", ["status", "grade", "loss"])
def test_8_leaves_can_be_read_on_a_slide(target):
    bushy = gaintree.learn(loans(0, target=target), algorithm="cart", max_leaves=8, prune=False)
    for model in (bushy, shapes.chain(7).with_decision(positive="yes")):
        assert model.n_leaves == 8
        svg = model.to_svg(title="Who is at risk")
        assert "hidden" not in svg
        smallest = min(map(float, re.findall(r'font-size="([\d.]+)"', svg)))
        assert smallest * min((1280, 720) / size(svg)) >= 9.5


def test_a_title_and_a_direction():
    model = shapes.bushy(2)
    for direction, axis in (("right", 0), ("down", 1)):
        svg = model.to_svg(title="R&D <b>", direction=direction)
        assert_tidy(svg)
        assert lines(groups(svg, "legend")[0])[0] == "R&D <b>"
        root, *others = (numbers(group.get("transform")) for group in groups(svg, "node"))
        assert all(corner[axis] > root[axis] + 50 for corner in others)
    for options in ({"direction": "LR"}, {"direction": ["down"]}, {"title": 5}):
        with pytest.raises(GaintreeError, match=f"{min(options)} must be"):
            model.to_svg(**options)


def test_a_list_that_is_cut_short_is_whole_under_the_tree():
    model = shapes.two_lists(60)
    (footnotes,) = groups(model.to_svg(), "footnotes")
    first, second = " ".join(lines(footnotes)).split("To #3: ")
    assert re.findall(r"town (\d+)", first) == [f"{code:05}" for code in range(0, 60, 2)]
    assert re.findall(r"town (\d+)", second) == [f"{code:05}" for code in range(1, 60, 2)]
    assert (
        numbers(footnotes.get("transform"))[1] + float(footnotes[-1].get("y"))
        < size(model.to_svg())[1]
    )
    assert not groups(shapes.two_lists(4).to_svg(), "footnotes")


def test_regression_without_percentiles_shows_mean_and_sd():
    model = random_model(0, "cart", regression=True, n_splits=1)
    for node, group in enumerate(groups(model.to_svg(), "node")):
        text = " ".join(line for line in lines(group) if not re.search("^#| row", line))
        shown = map(float, re.search(r"mean (\S+) sd (\S+)$", text.replace(",", "")).groups())
        expected = model.tree.answers[node], model.tree.counts.weighted.spread[node]
        assert tuple(shown) == pytest.approx(expected, rel=1e-3)


def test_a_single_leaf():
    svg = shapes.stump().to_svg(highlight={})
    assert_tidy(svg)
    assert list(map(lines, groups(svg, "node"))) == [["only", "#1", "1 row", "entropy 0.000"]]


@pytest.mark.parametrize(
    "model",
    [shapes.wide(41), shapes.wide(50_000), shapes.chain(1500), shapes.bushy(11)],
    ids=["41 branches", "50,000 branches", "deep", "bushy"],
)
def test_large_trees_fold_to_a_legible_size_and_account_for_every_leaf(model):
    svg = model.to_svg()
    assert_tidy(svg)
    assert (size(svg) < (MAX_WIDTH + 50, MAX_HEIGHT + 150)).all()
    assert len(svg) < 200_000
    hidden = sum(
        int(lines(group)[-1].split()[0].replace(",", "")) for group in groups(svg, "folded")
    )
    shown = [group for group in groups(svg, "node") if lines(group)[0] in ("no", "yes")]
    assert hidden + len(shown) == model.n_leaves
    assert f"{hidden:,} of {model.n_leaves:,} leaves are hidden" in note(svg)


def test_a_wide_node_keeps_its_largest_branches_and_the_highlighted_one():
    svg = shapes.wide(41).to_svg(highlight={"column": "v00002"})
    labels = [lines(label)[0] for label in groups(svg, "label")]
    assert labels == ["v00002", *(f"v{code:05}" for code in range(26, 41)), "others"]
    assert "v00025" in hover(groups(svg, "label")[-1])


def test_a_highlighted_path_is_unfolded_and_nothing_else_is_marked():
    svg = shapes.bushy(11).to_svg(highlight={"x": 1001}, max_depth=1)
    marked = [lines(group)[0] for group in groups(svg, "marked") if lines(group)]
    assert marked == ["x"] * 11 + ["yes"]
    assert len(groups(svg, "node")) == 23
    assert not groups(shapes.bushy(2).to_svg(), "marked")


def test_a_very_deep_path_is_drawn():
    svg = shapes.chain(1500).to_svg(highlight={"x": 1500})
    assert len(groups(svg, "node")) == 3001


@pytest.mark.parametrize("max_depth", [-1, 1.5, "2"])
def test_a_bad_depth_is_refused(max_depth):
    with pytest.raises(GaintreeError, match="max_depth must be a whole number"):
        shapes.stump().to_svg(max_depth=max_depth)


def test_a_picture_past_the_limit_is_refused():
    with pytest.raises(GaintreeError, match="smaller max_depth"):
        shapes.bushy(14).to_svg(max_depth=14)


def test_long_text_is_shortened_and_whole_on_hover():
    name = (3 * shapes.LONG[0]).strip()
    svg = shapes.fan(["a", "b"], name, target=name).to_svg()
    assert name in hover(groups(svg, "legend")[0])
    (root, *_) = groups(svg, "node")
    assert lines(root)[LONG_TITLE_LINES - 1].endswith("…")
    assert name in hover(root)
    first, _ = groups(shapes.two_lists(60).to_svg(), "label")
    assert " ".join(lines(first)).endswith("(30 values) or blank")
    assert "town 00058" in hover(first)


@pytest.mark.parametrize("text", shapes.LONG)
@pytest.mark.parametrize("room", [40, 124])
def test_wrapping_loses_nothing(text, room):
    font = Font(12)
    wrapped = font.wrapped(text, room, 1000)
    assert "".join(wrapped).replace(" ", "") == text.replace(" ", "")
    assert max(map(font.width, wrapped)) <= room + 1e-6


def test_any_text_is_valid_xml_and_stays_text():
    texts = shapes.HOSTILE + shapes.UNPRINTABLE
    svg = shapes.worded(texts).to_svg(max_depth=len(texts))
    tags = {each.tag.split("}")[1] for each in ElementTree.fromstring(svg.encode()).iter()}
    assert tags == {"svg", "g", "rect", "path", "text", "title"}
    titles = {hover(group).split("\n")[0] for group in groups(svg, "node")}
    assert titles == {*shapes.HOSTILE, *map(format_value, shapes.UNPRINTABLE)}


def test_pictures_can_share_a_dark_page():
    root = ElementTree.fromstring(random_model(0).to_svg())
    assert not any("id" in each.attrib or each.tag.endswith("style") for each in root.iter())
    paper = root[0].attrib
    assert (paper["width"], paper["height"]) == (root.get("width"), root.get("height"))
    assert paper["fill"] == "#ffffff"


def test_26_classes_have_their_own_colours_and_names():
    letters = [chr(code) for code in range(ord("A"), ord("Z") + 1)]
    svg = shapes.fan(letters, classes=letters).to_svg(max_depth=1)
    assert_tidy(svg)
    assert lines(groups(svg, "legend")[0])[1:] == letters
    assert [lines(group)[0] for group in groups(svg, "node")[1:]] == letters
    assert len({palette.class_colour(code) for code in range(26)}) == 26


def test_text_on_any_colour_has_enough_contrast():
    def luminance(colour):
        rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
        linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    ramps = (palette.RATE_RAMP, palette.MEAN_RAMP)
    ramp = [palette.ramp_colour(each, step / 100) for each in ramps for step in range(101)]
    for colour in [*map(palette.class_colour, range(28)), *ramp]:
        dark, light = sorted(map(luminance, (colour, palette.ink_on(colour))))
        assert light / dark >= 4.5


@pytest.mark.parametrize("font", ["", "DejaVu Sans"], ids=["Arial's widths", "a wider font"])
def test_real_text_stays_inside_its_box(page, font):
    models = [
        shapes.worded(shapes.LONG),
        shapes.worded(shapes.HOSTILE + shapes.UNPRINTABLE),
        shapes.two_lists(60),
        shapes.wide(300),
        random_model(1, "compact", regression=True, hostile=True),
        random_model(2, "c4.5", hostile=True),
    ]
    markup = "".join(model.to_svg(max_depth=50) + model.to_svg(max_depth=1) for model in models)
    if font:
        markup = re.sub(r'font-family="[^"]*"', f'font-family="{font}"', markup)
    else:  # the widths must be right without the squeezing
        markup = markup.replace("textLength", "data-length")
    page.set_content(markup.replace("max-width:100%", ""))
    assert_text_fits(page, ".node, .label, .legend")
