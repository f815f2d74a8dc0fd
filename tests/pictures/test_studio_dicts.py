"""A student's dict opens on the lesson of the node where it departs."""

import json

import pytest
from pictures.studio_page import click, idle
from shared_data import ROOT

pytestmark = pytest.mark.engine


def test_a_dict_opens_on_the_lesson_where_it_departs(studio, tmp_path):
    given = {"outlook": {"overcast": "yes", "rainy": "yes", "sunny": "no"}}
    (tmp_path / "mine.json").write_text(json.dumps(given))
    page = studio(ROOT / "examples/weather.nominal.csv", "--model", "mine.json")
    assert "at node 3 (outlook = rainy)" in idle(page).inner_text("#departure")
    assert page.inner_text("#lesson h2") == "Node 3: outlook = rainy"
    assert click(page, "Grow the next node, as id3 does").locator("#departure").count() == 0
