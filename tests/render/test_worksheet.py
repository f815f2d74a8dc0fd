import re

import numpy as np
import pytest
from rich.cells import cell_len
from shared_data import EXAMPLES, needs_shared, table_path

from gaintree.learning import fit
from gaintree.options import FileOptions, TableOptions, TreeOptions
from gaintree.render.text.worksheet import to_worksheet

MIXED = {
    "x": [1, 2, 3, 4, None, 6, 7, 8],
    "c": list("aabbabab"),
    "y": list("nnnnyyyy"),
}


def worksheet(data, **options):
    fitted = fit(data, TableOptions(), TreeOptions(**options), FileOptions(), steps=True)
    return to_worksheet(fitted.model.schema, fitted.model.tree, fitted.steps)


def test_the_textbook_node():
    assert worksheet(EXAMPLES / "fish.csv").split("Node 1: all rows\n")[1].splitlines()[:24] == [
        "  5 rows: 1-5",
        "  no: 3, yes: 2",
        "  entropy = -3/5 log2(3/5) - 2/5 log2(2/5) = 0.970951",
        "",
        "  no surfacing  rows  no  yes   entropy",
        "    0              2   2    0  0.000000",
        "    1              3   1    2  0.918296",
        "    entropy after = 2/5 * 0.000000 + 3/5 * 0.918296 = 0.550978",
        "    gain = 0.970951 - 0.550978 = 0.419973",
        "",
        "  flippers  rows  no  yes   entropy",
        "    0          1   1    0  0.000000",
        "    1          4   2    2  1.000000",
        "    entropy after = 1/5 * 0.000000 + 4/5 * 1.000000 = 0.800000",
        "    gain = 0.970951 - 0.800000 = 0.170951",
        "",
        "  Winner: no surfacing",
        "    no surfacing has the highest gain, 0.419973; next is flippers, 0.170951.",
        "",
        "Node 2: no surfacing = 0",
        "  2 rows: 4, 5",
        "  no: 2",
        "  entropy = 0.000000",
        "  Leaf: no (all its rows agree)",
    ]


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_each_line_of_working_adds_up(algorithm):
    text = worksheet(EXAMPLES / "weather.nominal.csv", algorithm=algorithm)
    lines = re.findall(r"^ .+ = (.+) = (\S+)$", text, re.MULTILINE)
    assert len(lines) > 20
    for working, result in lines:
        formula = working.replace(" log2", " * log2").replace("^", "**")
        assert eval(formula, {"log2": np.log2}) == pytest.approx(float(result), abs=3e-6)


def test_a_tie_is_named():
    text = worksheet({"a": list("ppqq"), "b": list("rrss"), "y": list("nnyy")})
    assert "a and b tie for the highest gain, 1.000000; a wins as the first column." in text


def test_blanks_and_the_charge_under_c45():
    text = worksheet(MIXED, algorithm="c4.5")
    assert "gain = 7/8 * (0.985228 - 0.000000) = 0.862075" in text
    assert "gain ratio = (0.862075 - 0.250000) / 1.405639 = 0.435442" in text
    assert "not eligible" in text


def test_regression():
    text = worksheet(MIXED | {"y": [1.5, 2, 1, 2, 7, 8, 9, 7]}, algorithm="cart", max_depth=1)
    assert "gain = 9.80859 - 0.429688 = 9.37891" in text
    assert "Leaf: 7.75" in text


def test_a_split_that_no_score_chose():
    assert "c was named in split_first" in worksheet(MIXED, split_first=["c"])
    searched = worksheet(EXAMPLES / "weather.nominal.csv", algorithm="optimal", max_depth=2)
    assert "errors as a leaf = 5" in searched
    assert "part of the best whole tree" in searched


@needs_shared
def test_chinese_tables_are_aligned():
    text = worksheet(table_path("watermelon-2.0"))
    table = text[text.index("  纹理 ") :].splitlines()[:4]
    assert len(set(map(cell_len, table))) == 1
    assert "纹理 has the highest gain, 0.380592" in text
