"""The worksheet as Markdown: its mathematics, its lists of splits, and users' text in it."""

import html
import math
import re

import plain_splits
import pytest
from markdown_it import MarkdownIt
from plain_splits import random_table
from shared_data import EXAMPLES

from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.render.worksheet.handout import to_handout

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEX_TO_PYTHON = {
    r"\{,\}": "",
    r" \\cdot 10\^\{(-?\d+)\}": r"e\1",
    r"\\frac\{([^{}]*)\}\{([^{}]*)\}": r"((\1) / (\2))",
    r"\) \\log_2 ": ") * log2",
    r"\\log_2 (\d+)": r"log2(\1)",
    r"\\times": "*",
    r"\\left|\\right": "",
    r"\^": "**",
}
HOSTILE = [
    "$5 or $6",
    "a|b",
    "*x*",
    "<b>y</b>",
    "`z`",
    "[a](b)",
    "\\(q\\)",
    "&amp;",
    "~~s~~",
    "# h",
    "1. i",
    "_u_",
]


def handout(data, **options):
    tree_options = TreeOptions(**options)
    fitted = fit(data, TableOptions(), tree_options, FileOptions(), steps=True, with_tried=True)
    return to_handout(fitted.model.schema, fitted.model.tree, fitted.steps)


def value_of(tex):
    for pattern, python in TEX_TO_PYTHON.items():
        tex = re.sub(pattern, python, tex)
    return eval(tex, {"log2": math.log2})


def table_under(heading, text):
    """The cells of the first table under a heading, without its own headings."""
    page = MARKDOWN.render(text.split(f"# {heading}\n\n")[1].split("\n\n")[0])
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in page.split("<tr>")[2:]]
    return [[html.unescape(re.sub("<[^>]*>", "", cell)) for cell in row] for row in rows]


def test_it_has_the_table_the_method_each_node_and_the_tree():
    text = handout(EXAMPLES / "fish.csv")
    titles = re.findall("^## (.*?)(?::|$)", text, re.MULTILINE)
    assert titles == ["The table", "The method", *(f"Node {n}" for n in range(1, 6)), "The tree"]
    assert table_under("The table", text)[2] == ["3", "1", "0", "no"]
    assert (
        r"$$\text{entropy} = -\frac{3}{5} \log_2 \frac{3}{5} - \frac{2}{5} \log_2 \frac{2}{5}"
        " = 0.970951$$"
    ) in text


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
def test_every_formula_gives_its_result(algorithm):
    n_formulas = 0
    for seed in range(12):
        n_classes = seed % 4 and 2 + seed % 2 if algorithm in ("cart", "compact") else 2 + seed % 2
        columns, target = random_table(seed, 40 if seed % 3 else 200, n_classes)
        text = handout(columns | {"y": target}, algorithm=algorithm, max_depth=3)
        working = text.split("## Node 1")[1]
        for formula, result in re.findall(r"^\$\$.+ = (.+) = (.+)\$\$$", working, re.MULTILINE):
            assert value_of(formula) == pytest.approx(value_of(result), abs=3e-5)
            n_formulas += 1
    assert n_formulas > 150


@pytest.mark.parametrize(
    ("algorithm", "n_classes", "impurity"),
    [
        ("id3", 3, plain_splits.entropy),
        ("c4.5", 2, plain_splits.entropy),
        ("cart", 2, plain_splits.gini),
        ("cart", 0, plain_splits.variance),
    ],
)
def test_every_threshold_is_listed_with_its_gain(algorithm, n_classes, impurity):
    for seed in range(15):
        columns, target = random_table(seed, 20 + 2 * seed, n_classes, blanks=False)
        text = handout(columns | {"y": target}, algorithm=algorithm, max_depth=1, prune=False)
        rows = [(cell, label, 1) for cell, label in zip(columns["many"], target, strict=True)]
        listed = table_under("many: the splits tried", text)
        assert len(listed) == len(set(columns["many"])) - 1
        for (left, right), (name, sizes, *_, gain, _) in zip(
            plain_splits.cuts(rows), listed, strict=False
        ):
            sides = [plain_splits.among(rows, side) for side in (left, right)]
            assert left[-1] <= float(name.split()[1]) < right[0]
            assert sizes == f"{len(sides[0])} | {len(sides[1])}"
            assert float(gain) == pytest.approx(plain_splits.gain(impurity, sides), abs=1e-5)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
def test_the_split_marked_highest_is_the_one_that_its_column_offers(algorithm):
    n_lists = 0
    for seed in range(20):
        columns, target = random_table(seed, 30 + seed, 2 + seed % 2)
        text = handout(columns | {"y": target}, algorithm=algorithm, max_depth=2)
        for node in text.split("\n## Node ")[1:]:
            for name in re.findall(r"### (\w+): the splits tried", node):
                listed = table_under(f"{name}: the splits tried", node)
                offered = {row[0]: row[1] for row in table_under("The columns compared", node)}
                allowed = [float(gain) for *_, gain, note in listed if note != "too few rows"]
                marked = {gain for *_, gain, note in listed if note == "highest gain"}
                assert marked == {offered[name]}
                assert float(offered[name]) == max(allowed)
                n_lists += 1
    assert n_lists > 40


def test_a_large_table_lists_neither_its_rows_nor_its_thresholds():
    columns, target = random_table(0, 300, 2)
    text = handout(columns | {"y": target})
    assert "## The table" not in text
    assert "splits tried" not in text.replace("more splits were tried", "")


@pytest.mark.parametrize("word", HOSTILE)
def test_a_users_text_stays_text(word):
    values = [f"{word}{end}" for end in ("", "", "!", "!")]
    text = handout({f"{word} in": values, f"{word} out": values}, algorithm="cart")
    page = MARKDOWN.render(text)
    tags = set(re.findall(r"<(\w+)", page))
    layout = {"h1", "h2", "h3", "p", "table", "thead", "tbody", "tr", "th", "td", "pre", "code"}
    assert tags <= layout | {"strong", "span"}
    assert page.count("<code") == 1
    assert [row[1:] for row in table_under("The table", text)] == [[each] * 2 for each in values]
    prose = text.split("## Node 1")[1].split("## The tree")[0].splitlines()
    assert not any(re.search(r"(?<!\\)\$", line) for line in prose if not line.startswith("$$"))
