"""An exported module starts with its tree, and holds all that it uses and no more."""

import ast
import builtins
import datetime as dt
import dis
import math
from itertools import combinations
from types import CodeType

import pytest
from formula_trees import model_on
from hand_trees import X, category, fork, leaf, model_of
from random_trees import STYLES, random_model

from gaintree.tree.column import Column, Kind, Notation
from gaintree.tree.split import Split

PUBLIC = {"predict", "predict_proba", "apply"}
COLUMNS = (
    X,
    Column("coded", Kind.NUMBER, blanks=("refused", "99")),
    Column("power", Kind.NUMBER, notation=Notation(unit="bhp")),
    Column("day", Kind.DATE),
    Column("zoned", Kind.DATE, notation=Notation(zone="Europe/Paris")),
    Column("wait", Kind.DURATION),
    category("colour", "blue", "red"),
    category("size", "MB", "Mb"),
    category("code", 1, 2),
    category("limit", 1.0, math.inf),
    category("flag", "FALSE", "TRUE"),
    category("term", "2024-01-01", "2024-07-01"),
    category("length", str(dt.timedelta(hours=1)), str(dt.timedelta(hours=2))),
)


def globals_used(code):
    steps = dis.get_instructions(code)
    own = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return own.union(*(globals_used(each) for each in code.co_consts if isinstance(each, CodeType)))


def assert_lean(model):
    source = model.to_python()
    uses = {}
    for statement in ast.parse(source).body[1:]:
        code = compile(ast.Module([statement], []), "tree.py", "exec")
        steps = dis.get_instructions(code)
        (name,) = (step.argval for step in steps if step.opname == "STORE_NAME")
        uses[name] = globals_used(code) - set(dir(builtins))
    reached = [name for name in uses if name in PUBLIC]
    for name in reached:
        reached += uses[name].difference(reached)  # a KeyError is a name that is not defined
    assert set(reached) == set(uses)
    assert source.split("\ndef ")[1].startswith("_tree(row):")


def tree_on(columns):
    root = leaf(2, 0)
    for at, column in enumerate(columns):
        split = Split(at, 2, (1.5,)) if column.numeric else Split(at, 2, groups=((0,), (1,)))
        root = fork(split, leaf(0, 1), root)
    return model_of(root, *columns)


@pytest.mark.parametrize("n_columns", [0, 1, 2])
def test_each_kind_of_column(n_columns):
    for columns in combinations(COLUMNS, n_columns):
        assert_lean(tree_on(columns))


@pytest.mark.parametrize("style", STYLES)
def test_random_trees(style):
    for seed in range(12):
        regression = seed % 4 == 3 and style != "c4.5"
        assert_lean(random_model(seed, style, regression, n_splits=seed // 2, varied=True))


@pytest.mark.parametrize("formula", ["a / b", "to - at", "hour(at)"])
def test_formulas(formula):
    assert_lean(model_on(formula, cuts=(1.0,)))


def test_a_tree_of_plain_categories_reads_no_numbers_or_dates():
    source = tree_on([category("colour", "blue", "red")]).to_python()
    functions = [each.name for each in ast.parse(source).body if isinstance(each, ast.FunctionDef)]
    assert set(functions) - PUBLIC == {
        *("_tree", "_read", "_probabilities", "_category", "_is_blank", "_trimmed")
    }
