"""A node's list of splits, its columns and its lesson."""

import re

import numpy as np
import pandas as pd
import pytest
from noisy_tables import loans
from studio_client import Page

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")


def passengers(seed=0, n=600):
    """One column that matters, and two of many rare values, one of them mostly blank."""
    rng = np.random.default_rng(seed)
    sex = rng.choice(["f", "m"], n)
    ticket = [f"t{code}" for code in rng.integers(400, size=n)]
    cabin = [f"c{code}" if code < 90 else None for code in rng.integers(300, size=n)]
    lived = rng.random(n) < np.where(sex == "f", 0.7, 0.3)
    return pd.DataFrame({"ticket": ticket, "cabin": cabin, "sex": sex, "y": lived})


def count(text):
    found = re.search(r"([\d,.]+) rows?$", text)
    return float(found[1].replace(",", "")) if found else 0.0


def sizes(groups):
    return [(count(each["rows"]), count(each["held_out"])) for each in groups]


@pytest.mark.parametrize("algorithm", ["auto", "cart", "id3", "c4.5"])
def test_the_split_that_is_listed_is_the_one_that_is_opened_and_made(
    tmp_path, monkeypatch, algorithm
):
    monkeypatch.setattr("gaintree.studio.panels.MOST_BARS", 30)
    page = Page.of(tmp_path, passengers(), algorithm=algorithm)
    panel = page.ask("get_node", node=1)
    (whole,) = sizes([panel["whole"]])
    assert panel["candidates"][0]["column"] == "sex"
    for candidate in panel["candidates"]:
        place = {"node": 1, "column": candidate["column"]}
        assert np.sum(sizes(candidate["branches"]), 0) == pytest.approx(whole, abs=0.1)
        column = page.ask("get_column", **place)
        bars = [each["group"] for each in filter(None, [*column["bars"], column["blanks"]])]
        assert tuple(np.sum(sizes(bars + column["unlisted"]), 0)) == whole
        preview = column["preview"]
        listed = [each for each in candidate["branches"] if "more branch" not in each["label"]]
        opened = preview["branches"] + preview["stopped"]
        assert set(sizes(listed)) <= set(sizes(opened))
        assert {each["label"] for each in listed} <= {each["label"] for each in opened}
        made = []
        for branching in (None, preview["branching"]):
            page.ask("split", **place, branching=branching)
            made.append(page.model.tree.splits[0])
            in_use = next(x for x in page.ask("get_node", node=1)["candidates"] if x["in_use"])
            assert in_use["branches"] == candidate["branches"]
            page.ask("undo")
        assert made[0] == made[1]


@pytest.mark.parametrize("seed", range(5))
def test_a_split_that_is_said_to_be_more_likely_chance_has_the_higher_p_value(tmp_path, seed):
    page = Page.of(tmp_path, passengers(seed), algorithm="cart")
    editor, p_values, said = page.session.workbench.editor, [], []
    for candidate in page.ask("get_node", node=1)["candidates"]:
        said += [candidate["column"]] * ("cart's best score" in candidate["summary"])
        p_values.append(editor.split(1, candidate["column"]).model.splits()[0].p_value)
        editor.undo()
    assert p_values == sorted(p_values)
    assert said == [next(iter(editor.candidates()))] == ["ticket"]


def test_a_small_groups_figure_is_to_scale_even_beyond_its_end(tmp_path):
    grade = np.repeat([1, 2, 3, 4], [1000, 990, 6, 4])
    page = Page.of(tmp_path, pd.DataFrame({"grade": grade, "y": grade * 100.5}))
    bars = page.ask("get_column", node=1, column="grade")["bars"]
    assert [each["group"]["bar"] for each in bars] == [0, 1, 2, 3]


def test_a_preview_warns_of_what_the_step_then_reports(tmp_path):
    page = Page.of(tmp_path, loans())
    page.ask("split", node=1, column="size", branching={"cuts": ["1"]})
    page.ask("split", node=2, column="size", branching={"cuts": ["0"]})
    page.ask("name_node", node=3, name="Small")
    moved = {"node": 1, "column": "size", "branching": {"cuts": ["-1"]}}
    warning = page.ask("get_preview", **moved)["warning"]
    assert "nothing can now reach" in warning
    message = page.ask("split", **moved)["message"]
    assert warning in message
    assert "“Small”" in message


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
def test_every_node_has_a_lesson(tmp_path, algorithm):
    page = Page.of(tmp_path, loans(), algorithm=algorithm)
    page.ask("split", node=1, column="colour")
    page.ask("grow", node=1, max_leaves=9)
    tree = page.model.tree
    for number, is_leaf in zip(tree.numbers.tolist(), tree.is_leaf.tolist(), strict=True):
        lesson = page.ask("get_lesson", node=number)
        assert lesson["title"].startswith(f"Node {number}: ")
        assert (len(lesson["sheets"]) <= 1) == is_leaf
    assert "made by hand" in page.ask("get_lesson", node=1)["conclusion"]
    assert "There is no node 999" in page.refusal("get_lesson", node=999)
