"""The optima that other programs found on public tables."""

import csv

import pytest
from shared_data import ROOT, SHARED, needs_shared, public_table, table_path

import gaintree

pytestmark = needs_shared


def cases(name):
    path = SHARED / "oracle" / name
    return list(csv.reader(path.read_text().splitlines()))[1:] if path.exists() else []


def as_categories(name, algorithm):
    path = table_path(name)
    header = path.read_text(encoding="utf-8").splitlines()[0].replace("\t", ",").split(",")
    columns = [column for column in header[:-1] if column != "编号"]
    return gaintree.learn(path, algorithm=algorithm, categorical=columns)


@pytest.mark.parametrize(("name", "depth", "errors"), cases("optimal.csv"))
def test_fewest_errors_at_a_depth(name, depth, errors):
    frame = public_table(name)
    model = gaintree.learn(frame, algorithm="optimal", max_depth=int(depth))
    assert model.certificate.proven
    assert model.certificate.errors == (model.predict(frame) != frame.target).sum() == int(errors)
    assert model.depth <= int(depth)


@pytest.mark.parametrize(("name", "errors", "leaves", "_"), cases("smallest.csv"))
def test_fewest_leaves_that_fit(name, errors, leaves, _):
    model = as_categories(name, "optimal")
    assert model.certificate.proven
    assert (model.certificate.errors, model.n_leaves) == (int(errors), int(leaves))


def test_the_docs_show_the_real_trees_of_monks_1():
    page = (ROOT / "docs" / "internals" / "optimal.md").read_text(encoding="utf-8")
    assert as_categories("monks-1", "optimal").to_text() in page
    id3 = as_categories("monks-1", "id3")
    assert f"| `id3` | {id3.n_leaves} | {id3.depth} |" in page
