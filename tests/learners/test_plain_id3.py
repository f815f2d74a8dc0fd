"""The recursive ID3 that the docs show is the slow, obvious twin of `id3`."""

import re

import numpy as np
import pytest
from shared_data import ROOT

import gaintree

PAGE = (ROOT / "docs/internals/id3.md").read_text("utf-8")


@pytest.fixture(scope="module")
def plain_id3():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return names["id3"]


@pytest.mark.parametrize("seed", range(100))
def test_it_gives_the_tree_of_id3(plain_id3, seed):
    """Few rows and few values make many ties, and rows that differ only in their class."""
    rng = np.random.default_rng(seed)
    n_values = {f"x{at}": rng.integers(1, 5) for at in range(rng.integers(1, 7))}
    n_values["y"] = rng.integers(2, 5)
    rows = [
        {name: "abcd"[rng.integers(size)] for name, size in n_values.items()}
        for _ in range(rng.integers(2, 120))
    ]
    assert gaintree.learn(rows, "y", algorithm="id3").to_dict() == plain_id3(rows, "y")
