"""Pictures and reports of trees that were really learned."""

import random
import re

import numpy as np
import pytest
from pictures.answers import assert_form_agrees
from pictures.geometry import assert_text_fits, assert_tidy, groups
from shared_data import EXAMPLES, ROOT, needs_shared, public_table, table_path

import gaintree

CASES = [
    ("watermelon-3.0", "id3"),
    ("watermelon-3.0", "optimal"),
    ("adult", "c4.5"),
    ("soybean", "c4.5"),
    ("letter", "cart"),
    ("auto-mpg", "compact"),
]


def cells(page, selector):
    rows = page.locator(f"#worksheet {selector} tbody tr").all()
    return [[text.strip() for text in row.locator("th, td").all_text_contents()] for row in rows]


def test_the_picture_in_the_docs_is_current():
    """docs/pictures.md has the command that redraws it."""
    model = gaintree.learn(EXAMPLES / "weather.nominal.csv")
    assert (ROOT / "docs" / "tree.svg").read_text(encoding="utf-8") == model.to_svg()


@needs_shared
@pytest.mark.parametrize(("name", "algorithm"), CASES)
def test_public_tables_are_drawn_tidily_and_answered_rightly(report, page, name, algorithm):
    pd = pytest.importorskip("pandas")
    path = table_path(name)
    frame = public_table(name).head(3000) if path.suffix == ".parquet" else pd.read_csv(path)
    model = gaintree.learn(frame, algorithm=algorithm)
    rng = random.Random(0)
    rows = [
        {key: None if pd.isna(cell) or rng.random() < 0.1 else cell for key, cell in row.items()}
        for row in frame.sample(15, random_state=0).to_dict("records")
    ]
    svg = model.to_svg(highlight=rows[0])
    assert_tidy(svg)
    marked = [group for group in groups(svg, "marked") if "node" in group.get("class")]
    assert len(marked) == len(model.explain(rows[0]).nodes)
    page.set_content(svg)
    assert_text_fits(page, ".node, .label, .legend")
    assert_form_agrees(report(model), model, rows)


def test_a_loaded_model_has_its_worksheet(report, tmp_path):
    gaintree.learn(EXAMPLES / "purchase.txt").save(tmp_path / "model.json")
    page = report(gaintree.load(tmp_path / "model.json"))
    assert cells(page, ".candidates") == [
        ["Education chosen", "0.666667"],
        ["Age", "0.207519"],
        ["Status", "0.190875"],
        ["Income", "0.081704"],
    ]
    assert page.inner_text("#arithmetic p").startswith("Education has the highest gain")
    assert cells(page, ".branches") == [
        ["Education is bachelor's", "2", "0", "2", "0.000000"],
        ["Education is high school", "2", "2", "0", "0.000000"],
        ["Education is master's", "2", "1", "1", "1.000000"],
    ]
    page.click("#node-3 .card")
    assert page.inner_text("#worksheet h2") == "Split on Income"
    assert cells(page, ".counts") == [["will buy", "", "1", "50%"], ["won't buy", "", "1", "50%"]]
    page.get_by_role("button", name="Income is low", exact=True).click()
    assert page.inner_text("#worksheet h2") == "Leaf: won't buy"


@pytest.mark.parametrize(
    ("algorithm", "task", "impurity"),
    [
        ("cart", "classification", "Gini impurity 0.375000"),
        ("optimal", "classification", "errors 1"),
        ("cart", "regression", "variance 0.1875"),
    ],
)
def test_the_worksheet_measures_impurity_as_the_learner_did(report, algorithm, task, impurity):
    model = gaintree.learn({"x": [1, 2, 3, 4], "y": [0, 0, 0, 1]}, algorithm=algorithm, task=task)
    assert report(model).locator("#worksheet p").first.inner_text().endswith(impurity)


@needs_shared
def test_the_worksheet_lists_every_column_as_gains_does(report):
    path = table_path("watermelon-3.0")
    page = report(gaintree.learn(path))
    shown = {row[0].split()[0]: row[-1] for row in cells(page, ".candidates")}
    assert shown == {name: f"{each.gain:.6f}" for name, each in gaintree.gains(path).items()}
    assert len(shown) == 8
    assert not page.locator("#left-out").count()


def test_the_worksheet_says_how_many_columns_are_left_out(report):
    rng = np.random.default_rng(0)
    table = {f"x{at}": rng.random(200) for at in range(50)}
    page = report(gaintree.learn(table | {"y": table["x7"] > 0.5}, algorithm="cart"))
    page.get_by_text("The arithmetic").click()
    listed = page.locator(".candidates tbody tr").count()
    assert listed >= 30
    assert page.inner_text("#left-out").startswith(f"{50 - listed} other columns are left out")


def test_a_click_shows_the_title_and_the_reason_before_many_classes(report):
    x = np.arange(520)
    page = report(gaintree.learn({"x": x, "y": [chr(65 + n) for n in x // 20]}, algorithm="c4.5"))
    page.eval_on_selector("#worksheet-panel", "(panel) => panel.scrollTop = 500")
    page.click("#node-1 .card")
    panel, title, why, classes = (
        page.locator(each).bounding_box()["y"]
        for each in ("#worksheet-panel", "#worksheet h2", "#why", ".counts")
    )
    assert panel < title < why < min(panel + 200, classes)


def test_a_split_by_hand_is_marked_with_its_gain_beside_the_best(report):
    editor = gaintree.edit(EXAMPLES / "weather.nominal.csv", algorithm="id3")
    editor.split(1, "windy")
    assert "split by hand" in editor.model.to_svg()
    page = report(editor.model)
    assert "split by hand" in page.text_content("#node-0")
    assert cells(page, ".candidates")[:2] == [
        ["windy by hand", "0.048127"],
        ["outlook", "0.246750"],
    ]


def test_a_report_holds_no_value_of_a_column_that_the_tree_does_not_use():
    n = np.arange(200)
    table = {
        "mail": [f"user{at % 90}@example.org" for at in n],
        "team": [("Ospreys", "ospreys ", "Herons")[at % 3] for at in n],
        "salary": 77_700.0 + n % 2 * 22,
        "x": n,
        "y": n > 99,
    }
    model = gaintree.learn(table)
    assert [name for name, share in model.importances.items() if share] == ["x"]
    assert not re.search(r"user\d|[Oo]sprey|Heron|(?<![.\d])77,?7[012]\d\b", model.to_html(table))


def test_a_report_holds_no_rows():
    def table(repeats):
        x = [17.25, 23.75, 61.25, 89.75] * repeats
        return {"x": x, "note": ["private", "secret"] * 2 * repeats, "y": [v > 50 for v in x]}

    small, large = (gaintree.learn(table(n), algorithm="id3").to_html() for n in (1000, 20_000))
    assert not any(text in large for text in ("17.25", "89.75", "private", "secret"))
    assert len(large) - len(small) < 200


def test_the_report_says_why_segments_differ_from_leaves_that_share_rows():
    table = {"x": [1.5] * 20 + [2.5] * 20 + [None], "y": ["a"] * 20 + ["b"] * 21}
    pages = [gaintree.learn(table, algorithm=name).to_html() for name in ("c4.5", "cart")]
    assert ["counts it whole, at the split" in page for page in pages] == [True, False]
