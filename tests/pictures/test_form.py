"""The report's form gives what `predict` gives."""

import datetime as dt
from dataclasses import replace

import pytest
from formula_trees import MOMENTS, model_on
from hand_trees import Counted
from pictures import shapes
from pictures.answers import answers_to, assert_form_agrees
from pictures.driving import cards_at_ends, click
from pictures.loans import learned
from random_trees import STYLES, random_model, random_rows
from written_cells import CASES, trips

from gaintree.errors import GaintreeError
from gaintree.tree.column import Column, Kind
from gaintree.tree.estimates import Estimation
from gaintree.tree.split import Split


@pytest.mark.parametrize("style", STYLES)
def test_random_rows(report, style):
    for seed in range(2):
        regression = style in ("cart", "compact") and seed == 0
        model = random_model(
            seed, style, regression, hostile=seed % 2 == 1, n_splits=20, varied=True
        )
        assert_form_agrees(report(model), model, random_rows(seed, model.schema, 50))


def probe(column, split):
    """Each branch has its own class, and a row that stops gets the last."""
    n = split.n_branches
    leaves = [shapes.leaf(code, n + 1, 2) for code in range(n)]
    for each in leaves:
        each.stats[n] = 1.5
    return shapes.model_of([column], Counted(split, leaves), range(n + 1))


def by_value(*categories, spellings=None):
    split = Split(0, len(categories), groups=tuple((code,) for code in range(len(categories))))
    return probe(Column("x", Kind.CATEGORY, categories, spellings or {}), split)


def by_cuts(kind, *cuts, blanks=()):
    split = Split(0, len(cuts) + 2, cuts, blank=len(cuts) + 1, saw_blank=True)
    return probe(Column("x", kind, blanks=blanks), split)


NEW_YEAR = dt.datetime(2024, 1, 1, tzinfo=dt.UTC).timestamp()
SPELLINGS = {
    "text": (
        by_value("007", "None", "Yes", "constructor", spellings={" YES ": 2}),
        ["007", "7", "None", "NA", "Yes", " YES ", "yes", "Yes ", "constructor", "toString"],
    ),
    "whole numbers": (
        by_value(0, 1, 2**53, 2**53 + 1, spellings={"one": 1}),
        ["1", "1.0", " +1 ", "1e0", "01", "-0.0", "TRUE", "one", "2", "0x1", "9007199254740993"],
    ),
    "fractions": (by_value(0.1, 2.5, 1e22), ["0.1", ".10", "25e-1", "1e22", "1" + "0" * 22, "2"]),
    "truth": (by_value(False, True), ["True", "false", "1", "0.0", "yes"]),
    "numbers": (
        by_cuts(Kind.NUMBER, -float("inf"), 0.3, 1e17, blanks=("unknown",)),
        [
            *("0.3", "0.30000000000000004", "-inf", "Infinity", "1e999", "-1e999", " .3 ", "true"),
            *("100000000000000001", "NA", "nan", "?", "unknown", "1,5", "0x10", "12%", "1_0", "e"),
        ],
    ),
    "dates": (
        by_cuts(Kind.DATE, -6e10, NEW_YEAR, NEW_YEAR + 0.1),
        [
            *("2024-01-01", "20240101", "2024-01-01 00:00:00.1", "2024-01-01T00:00:00.100001"),
            *("2024-01-01T00:00:00.1000009", "2024-01-01T01:00+01:00", "2023-12-31 23:31-0030"),
            *("2024-01-01T00:00Z", "0050-06-01", "2024-02-30", "2024-01-01 25:00", "01/02/2024"),
            *("5", "NaT", "0000-01-01"),
        ],
    ),
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_text_is_read_as_predict_reads_it(report, kind):
    model, texts = SPELLINGS[kind]

    def expected(text):
        try:
            return str(model.predict_one({"x": text}))
        except GaintreeError:
            return None

    answers = answers_to(report(model), [{"x": text} for text in texts])
    assert {text: answer for text, (answer, _) in zip(texts, answers, strict=True)} == {
        text: expected(text) for text in texts
    }


@pytest.mark.parametrize("name", CASES)
def test_units_clocks_and_zones(report, name):
    case = CASES[name]
    answers = answers_to(report(case.model), [{"x": text} for text in case.values])
    expected = map(case.answer, case.values)
    assert [answer for answer, _ in answers] == [x if x is None else str(x) for x in expected]


def test_a_date_is_read_both_on_its_clock_and_in_utc(report):
    model, rows = trips()
    assert_form_agrees(report(model), model, rows[:30])


def test_typing_lights_the_path_and_says_what_decided_it(report):
    page = report(shapes.fan(["blue", "red"], "colour"))
    page.get_by_role("tab", name="Try a row").click()
    page.get_by_role("button", name="blue", exact=True).click()
    page.wait_for_selector("#node-1.lit")
    assert page.locator(".box.lit").count() == 2
    page.get_by_label("colour", exact=True).fill("green")
    assert "green, which was never seen here" in page.inner_text("#steps")
    page.get_by_role("button", name="Clear").click()
    page.wait_for_selector("#node-0:not(.lit)")
    assert not page.locator("#prediction").count()


def test_an_unreadable_field_gives_no_answer(report):
    page = report(shapes.bushy(1))
    page.get_by_role("tab", name="Try a row").click()
    page.fill("#fields input", "1")
    page.fill("#fields input", "one")
    assert not page.locator("#prediction").count()
    assert "Give a number" in page.inner_text(".problem")


def test_a_new_row_folds_what_the_last_one_unfolded(report):
    page = report(shapes.bushy(8))
    page.get_by_role("tab", name="Try a row").click()
    click(page, "Fold all")
    for x in ("3", "100", "200"):
        page.fill("#fields input", x)
        assert cards_at_ends(page) == 9


def test_case_and_spaces_do_not_matter_and_an_unseen_value_is_marked_at_its_field(report):
    page = click(report(shapes.fan(["Husband", "Wife", "y"], classes="abc")), "Try a row", "tab")
    for text, answer in (("husband", "a"), ("y ", "c")):
        page.fill("#fields input", text)
        assert (page.inner_text("#prediction"), page.inner_text(".problem")) == (answer, "")
    page.fill("#fields input", "Cousin")
    assert page.inner_text(".field .problem") == "Training never saw this value."


def test_a_mean_is_rounded_as_the_tree_s_is(report):
    page = click(click(report(learned("regression")[0]), "Try a row", "tab"), "Show the path")
    title = page.locator(".box[aria-selected] .card text").first.text_content()
    assert len(page.inner_text("#prediction")) == len(title.removeprefix("mean ")) == len("12,345")


def test_a_prediction_that_is_not_the_leaf_s_mean_is_explained(report):
    model, *_ = learned("regression")
    page = click(click(report(model), "Try a row", "tab"), "Show the path")
    (node,) = model.apply([dict.fromkeys(model.schema.inputs)])
    (segment,) = (each for each in model.segments() if each.node == node)
    note = f"{segment.prediction:,.0f}, and not these rows' mean of {segment.mean:,.0f}: it leans"
    assert note in page.inner_text("#answer")


def test_a_probability_that_is_not_the_leaf_s_rate_is_explained(report):
    model = shapes.fan(["a", "b"])
    smoothed = replace(model.tree, estimation=Estimation(smoothing=1.0))
    page = click(report(replace(model, tree=smoothed)), "Try a row", "tab")
    page.fill("#fields input", "b")
    assert "83.3%, and not the 100% of these rows: it is smoothed" in page.inner_text("#answer")
    click(report(model), "Try a row", "tab").fill("#fields input", "b")
    assert "smoothed" not in page.inner_text("#answer")


@pytest.mark.parametrize(
    "model",
    [
        model_on("-a / (b - 2) * 3", [-1, 0, 1]),
        model_on("hour(at) + day(at) + year(at) - month(to)", range(1_950, 2_030, 3)),
        model_on("weekday(at)", categories=("Mon", "Wed", "Sat", "Sun")),
        model_on("to - at", [-3e6, 0], kind=Kind.DURATION),
    ],
)
def test_a_formula_is_worked_out_from_its_inputs(report, model):
    rows = [
        {"a": step % 3, "b": step % 5 or None, "at": at, "to": MOMENTS[step - 1]}
        for step, at in enumerate(MOMENTS)
    ]
    page = report(model)
    assert_form_agrees(page, model, rows)
    inputs = [each.name for each in model.schema.columns[0].inputs]
    assert page.locator("#fields label").all_text_contents() == inputs
    assert page.locator("#derivations").text_content().startswith("x is ")


def test_a_label_is_offered_and_never_takes_over_another_category_s_code(report):
    labels = {("x", 1): "2", ("x", 2): "Two", ("x", 3): "<b>Three</b>", "x": "Rooms"}
    page = report(by_value(1, 2, 3).with_labels(labels))
    offered = page.locator(".chip").all_text_contents()
    assert offered == ["2 (1)", "Two", "<b>Three</b>"]
    answers = answers_to(page, [{"Rooms": text} for text in (*offered, "1", "2", "3")])
    assert [answer for answer, _ in answers] == ["0", "1", "2"] * 2


def test_a_labelled_number_is_offered_as_a_button(report):
    page = report(by_cuts(Kind.NUMBER, 1.5).with_labels({("x", 1): "Male", ("x", 2): "Female"}))
    click(page, "Try a row", "tab")
    click(page, "2 = Female")
    assert page.inner_text("#prediction") == "1"
    assert page.locator('.chip[aria-pressed="true"]').all_text_contents() == ["2 = Female"]
