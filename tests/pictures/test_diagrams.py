"""DOT and Mermaid, as their own tools draw them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hand_trees import edge_conditions
from pictures import shapes
from pictures.geometry import groups, hover, lines
from random_trees import STYLES, random_model

from gaintree.tree.formatting import format_value

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is absent")
NODE_MODULES = os.environ.get("GAINTREE_TEST_MERMAID")
TEXTS = shapes.HOSTILE + shapes.UNPRINTABLE
SHOWN = {*shapes.HOSTILE, *map(format_value, shapes.UNPRINTABLE)}
LARGE = {
    "wide": lambda: shapes.wide(3000),
    "deep": lambda: shapes.chain(1500),
    "long lists": lambda: shapes.two_lists(50_000),
    "accents": lambda: shapes.fan(["a", "b"], "e" + "\u0301" * 60_000),
    "long names": lambda: shapes.fan([f"{code} " + "<密>" * 3000 for code in range(30)]),
}

RENDER = """async (chart) => {
    document.body.innerHTML = (await mermaid.render("chart", chart)).svg;
    const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
    return [texts("g.node"), texts("g.edgeLabel")];
}"""


def ink(texts):
    """Mermaid wraps lines as it likes, so only what is visible is compared."""
    return sorted("".join(text.replace("\u2060", "").split()) for text in texts)


def graphviz(model):
    """The lines of each node, and of each edge, by name."""
    done = subprocess.run(["dot", "-Tsvg"], input=model.to_dot().encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return [
        {
            hover(group): [line.replace("\xa0", " ").strip() for line in lines(group)]
            for group in found
        }
        for found in (groups(done.stdout, "node"), groups(done.stdout, "edge"))
    ]


@pytest.fixture(scope="module", params=["mermaid-11", "mermaid-13"])
def mermaid(request, browser):
    if not NODE_MODULES:
        pytest.skip("GAINTREE_TEST_MERMAID is not set; see .ci/run")
    page = browser.new_page()
    page.add_script_tag(path=Path(NODE_MODULES, request.param, "dist", "mermaid.min.js"))
    return page


@needs_dot
@pytest.mark.parametrize("style", STYLES)
def test_dot_has_every_node_and_condition(style):
    model = random_model(3, style, regression=style == "cart", hostile=True)
    nodes, edges = graphviz(model)
    assert len(nodes) == len(model.tree)
    assert {name: " ".join(label) for name, label in edges.items()} == {
        f"n{model.tree.parent[node]}->n{node}": condition.label
        for node, condition in edge_conditions(model.schema, model.tree).items()
    }


@needs_dot
def test_dot_shows_text_as_typed():
    nodes, edges = graphviz(shapes.worded(TEXTS))
    assert {text[0] for text in nodes.values()} == SHOWN
    assert {text[0] for text in edges.values()} == SHOWN | {"zzz"}


@needs_dot
@pytest.mark.parametrize("shape", ["wide", "long lists", "long names", "accents"])
def test_dot_of_a_large_tree_is_drawn_whole_or_says_what_is_hidden(shape):
    model = LARGE[shape]()
    nodes, _ = graphviz(model)
    assert (len(nodes) < len(model.tree)) == ("leaves are hidden" in model.to_dot())


def test_dot_holds_a_very_deep_tree():
    assert LARGE["deep"]().to_dot().count(" -> ") == 3000


def test_mermaid_has_every_node_and_condition(mermaid):
    for model in (random_model(3, "cart", True, True), random_model(4, hostile=True, n_splits=5)):
        nodes, edges = mermaid.evaluate(RENDER, model.to_mermaid())
        has_note = any(each.clear is False for each in model.splits())
        assert len(nodes) == len(model.tree) + has_note
        conditions = edge_conditions(model.schema, model.tree).values()
        assert ink(edges) == ink(each.label for each in conditions)
    nodes, _ = mermaid.evaluate(RENDER, shapes.stump().to_mermaid())
    assert ink(nodes) == ink(["only #1 · 1 row only: 1 entropy 0.000"])


def test_mermaid_shows_text_as_typed(mermaid):
    nodes, edges = mermaid.evaluate(RENDER, shapes.fan(TEXTS, TEXTS[0], TEXTS).to_mermaid())
    assert ink(edges) == ink(SHOWN)
    assert all(any(node.startswith(text) for node in ink(nodes)) for text in ink(SHOWN))
    assert not mermaid.locator("#chart").locator("a, img, script, b, em, strong, i, math").count()


def test_mermaid_of_a_large_tree_is_folded_within_its_limits(mermaid):
    for shape in LARGE.values():
        chart = shape().to_mermaid()
        assert len(chart) <= 50_000
        assert mermaid.evaluate("(chart) => mermaid.parse(chart)", chart)
    assert "of 2,048 leaves are hidden in the dashed cards" in shapes.bushy(11).to_mermaid()
