"""The page draws a tree as the SVG does: Python and JavaScript each paint and lay out the view."""

import numpy as np
import pytest
from pictures import shapes
from pictures.driving import click, with_vast_canvas
from pictures.geometry import SVG, groups, numbers
from pictures.loans import learned
from random_trees import random_model

MODELS = {
    "rates": lambda: learned("smoothed")[0],
    "means": lambda: learned("regression")[0],
    "five classes": lambda: learned("five classes")[0],
    "long words": lambda: shapes.worded(shapes.LONG),
    "by hand": lambda: shapes.by_hand(learned("two classes")[0]),
    "many branches": lambda: random_model(0, "any", hostile=True, n_splits=8, varied=True),
    "weighted means": lambda: random_model(1, "compact", True, n_splits=8, varied=True),
    "textbook": lambda: shapes.fan(["a", "b", "c"]),
}
CANVAS = "(canvas) => new XMLSerializer().serializeToString(canvas)"


def drawn(svg, cards):
    """Each card and label as its words and colours, and its measures; and the edges' points."""
    figures = []
    for group in groups(svg, cards) + groups(svg, "label"):
        parts = [*group.iter(f"{SVG}rect"), *group.iter(f"{SVG}text")]
        words = [(part.text, part.get("fill"), part.get("font-weight")) for part in parts]
        sizes = [
            float(part.get(name, 0)) for part in parts for name in ("x", "y", "width", "height")
        ]
        figures.append((words, [*numbers(group.get("transform")), *sizes]))
    figures.sort(key=lambda figure: (str(figure[0]), np.round(figure[1][:2], -1).tolist()))
    paths = [each if each.get("d") else each[-1] for each in groups(svg, "edge")]
    edges = [[*numbers(path.get("d")), float(path.get("stroke-width"))] for path in paths]
    return figures, np.array(edges)


@pytest.mark.parametrize("name", MODELS)
def test_cards_and_layout_agree_either_way_round(report, name):
    model = MODELS[name]()
    page = with_vast_canvas(report(model))
    ways = set()
    for button in ("Unfold all", "Turn"):
        figures, edges = drawn(click(page, button).eval_on_selector("#canvas", CANVAS), "card")
        direction = "down" if edges[0, 0] == edges[0, 2] == edges[0, 4] else "right"
        ways.add(direction)
        expected, paths = drawn(model.to_svg(max_depth=model.depth, direction=direction), "node")
        assert [words for words, _ in figures] == [words for words, _ in expected]
        for (_, measures), (_, wanted) in zip(figures, expected, strict=True):
            assert measures == pytest.approx(wanted, abs=0.11)
        assert len(edges) == len(paths) == len(model.tree) - 1
        assert np.abs(edges[:, None] - paths).max(axis=2).min(axis=0).max() < 0.11
    assert len(ways) == 2
