"""A reader can find each thing by its name."""

import re
from collections import Counter

import pytest
from shared_data import ROOT

PACKAGE = ROOT / "src/gaintree"
PAGES = sorted((ROOT / "docs/internals").glob("*.md"))
PLACE = re.compile(r"`(\w+/[\w/]+\.(?:py|pxd))(?::(\w+))?`")


def test_no_two_classes_have_one_name():
    sources = (path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"^class (\w+)", text, re.M))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_place_that_a_page_names_is_in_the_code(page):
    for path, name in PLACE.findall(page.read_text("utf-8")):
        files = [*ROOT.glob(path), *PACKAGE.rglob(path)]
        assert files, path
        if name:
            assert re.search(rf"\b(def|class) {name}\b", files[0].read_text("utf-8")), name
