"""Finds overlaps and overflows in a drawn tree."""

import re
from xml.etree import ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"

# For every card, label and legend: the box that holds it, and those of its lines, in real pixels.
MEASURE = """(groups) => groups.map((group) => {
    const sides = (element) => {
        const {left, top, right, bottom} = element.getBoundingClientRect();
        return [left, top, right, bottom];
    };
    const frame = group.matches(".legend") ? group.ownerSVGElement : group.querySelector("rect");
    const texts = [...group.querySelectorAll("text")];
    return {frame: sides(frame), lines: texts.map(sides), texts: texts.map((t) => t.textContent)};
})"""


def groups(svg, name):
    root = ElementTree.fromstring(svg)
    return [each for each in root.iter() if name in each.get("class", "").split()]


def lines(group):
    return [text.text for text in group.iter(f"{SVG}text")]


def hover(group):
    return group.find(f"{SVG}title").text


def numbers(text):
    return np.array(re.findall(r"-?[\d.]+", text), float)


def frame(group):
    corner, outline = numbers(group.get("transform")), group.find(f"{SVG}rect")
    return [*corner, *corner + np.array([outline.get("width"), outline.get("height")], float)]


def overlapping(boxes, slack=0.0):
    """The pairs among [left, top, right, bottom] boxes that overlap."""
    boxes = np.reshape(boxes, (-1, 4))
    common = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
        boxes[:, None, :2], boxes[:, :2]
    )
    return np.argwhere(np.triu((common > slack).all(axis=2), 1)).tolist()


def points_along(path):
    start, a, b, c, d, end = numbers(path.get("d")).reshape(6, 2)
    t = np.linspace(0, 1, 30)[:, None]
    bend = (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d
    return np.concatenate([start + t * (a - start), bend, d + t * (end - d)])


def assert_tidy(svg):
    root = ElementTree.fromstring(svg)
    labels = groups(svg, "label")
    frames = np.array([frame(group) for group in labels + groups(svg, "node")])
    assert not overlapping(frames)
    origin = numbers(root[-1].get("transform"))
    assert (frames[:, :2] > -0.1).all()
    assert (frames[:, 2:] + origin < numbers(root.get("viewBox"))[2:]).all()
    edges = groups(svg, "edge")
    assert len(edges) == len(labels)
    for edge in edges:
        points = points_along(edge)[:, None]
        within = (points > frames[:, :2] + 0.2) & (points < frames[:, 2:] - 0.2)
        (crossed,) = np.flatnonzero(within.all(axis=2).any(axis=0))
        assert crossed < len(labels)


def assert_text_fits(page, selector):
    measured = page.eval_on_selector_all(selector, MEASURE)
    assert measured
    for group in measured:
        boxes, outer = np.array(group["lines"]), np.array(group["frame"])
        if page.context.browser.browser_type.name == "firefox":  # whose boxes are taller still
            boxes += (boxes[:, 3] - boxes[:, 1])[:, None] * [0, 0.1, 0, -0.1]
        assert (boxes[:, :2] >= outer[:2] - 0.5).all(), group
        assert (boxes[:, 2:] <= outer[2:] + 0.5).all(), group
        # A font's box is taller than its letters, so only the middle of each line counts.
        margin = (boxes[:, 3] - boxes[:, 1])[:, None] * [0, 0.2, 0, -0.2]
        assert not overlapping(boxes + margin), group
