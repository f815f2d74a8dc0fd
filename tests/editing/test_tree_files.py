"""A file that holds a tree is told from a table, and opened, by its content."""

import json
import pickle

import pytest
from shared_data import ROOT

import gaintree
from gaintree import GaintreeError, limits
from gaintree.editing.imported.files import holds_tree, open_tree

FISH = {"flippers": {"0": "no", "1": "yes"}}


@pytest.fixture
def file_of(tmp_path):
    def write(content):
        path = tmp_path / "given.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("write", [json.dumps, repr])
def test_a_dict_opens_from_json_or_python(file_of, encoding, write):
    path = file_of(write(FISH).encode(encoding))
    assert holds_tree(path)
    assert open_tree(path) == FISH


def test_a_saved_model_opens(tmp_path):
    model = gaintree.learn(ROOT / "examples/fish.csv")
    model.save(path := tmp_path / "fish.txt")
    assert holds_tree(path)
    assert open_tree(path).to_dict() == model.to_dict()


@pytest.mark.parametrize(
    "table",
    [
        "a,b\n1,2\n",
        "",
        '[{"a": 1, "b": 2}]',
        '{"a": [1, 2], "b": [3, 4]}',
        '{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}',
        '{"data": {"rows": [{"a": 1}]}}',
        '{"a": {"x": 1}}\n{"a": {"x": 2}}\n',
    ],
)
def test_a_table_is_no_tree(file_of, table):
    assert not holds_tree(file_of(table))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"flippers": {"0": "no", "1": yes}}', "line 1, column 31"),
        ('{"flippers": {"0": "no", "0": "yes"}}', "'0' twice"),
        ("{'flippers': {0: 'no', 0: 'yes'}}", "0 twice"),
        ("{'flippers': {0: print('no')}}", "not valid JSON"),
        pytest.param('{"a": ' * 100_000, "too deeply", id="deep"),
        pytest.param(pickle.dumps(FISH), "is a pickle", id="pickle"),
    ],
)
def test_a_bad_tree_says_why(file_of, content, message):
    path = file_of(content)
    assert holds_tree(path)
    with pytest.raises(GaintreeError, match=message):
        open_tree(path)


def test_a_huge_dict_is_not_read(file_of):
    with pytest.raises(GaintreeError, match="limit for a nested dict"):
        open_tree(file_of('{"a": {' + " " * limits.MAX_DICT_BYTES))
