"""Trees that were made elsewhere: a nested dict, or a fitted scikit-learn tree."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from gaintree.editing.imported.answers import changes_notice, with_given_shrinkage
from gaintree.editing.imported.base import ImportedTree
from gaintree.editing.imported.departure import Departure, first_departure
from gaintree.editing.imported.files import PICKLE_START, pickle_error
from gaintree.editing.imported.nested import DictTree, is_label
from gaintree.editing.imported.scikit import ScikitTree, is_from_scikit
from gaintree.editing.imported.scoring import with_scores
from gaintree.editing.monotone import check_monotone
from gaintree.editing.tables import EditorTables
from gaintree.errors import GaintreeError, warn_of
from gaintree.model import Model
from gaintree.options import AUTO
from gaintree.tree.tree import Tree

PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib")


def imported_tree(given: Any) -> ImportedTree | None:
    """What `edit` was given as `model`, with its shape checked. None for a Model, or for None."""
    if given is None or isinstance(given, Model):
        return None
    is_path = isinstance(given, str | os.PathLike)
    if (isinstance(given, bytes) and PICKLE_START.match(given)) or (
        is_path and str(given).lower().endswith(PICKLE_SUFFIXES)
    ):
        raise pickle_error("`model`")
    if is_from_scikit(given):
        return ScikitTree(given)
    if isinstance(given, Mapping) or is_label(given):
        return DictTree(given)
    raise GaintreeError(
        "`model` is what `learn` or `load` returns, a nested dict or a scikit-learn tree, "
        f"not a {type(given).__name__}."
    )


def with_defaults(imported: ImportedTree, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with those that the tree suggests in place of any that were left open."""
    defaults = imported.defaults(options)
    is_open = {name: options.get(name) in (None, AUTO) for name in defaults}
    return {**options, **{name: value for name, value in defaults.items() if is_open[name]}}


def counted_import(
    imported: ImportedTree, tables: EditorTables, leaf: Tree
) -> tuple[Tree, Departure | None]:
    """Counts and scores an imported tree, and warns of any answer that its rows change.

    Args:
        tables: Their task gains that warning, as a notice.
        leaf: The table's tree of one leaf, whose settings the tree takes.

    Returns:
        The tree, and for a dict, where it departs from the algorithm.
    """
    source, recipe, task = tables.source, tables.recipe, tables.task
    tree, given, notices = imported.counted(leaf, source, recipe)
    if tree.estimation.monotone:
        check_monotone(source.schema, tree, 0, np.zeros(len(tree), bool))
    tree = tables.counted(with_scores(tree, source, recipe, imported.is_by_hand))
    if imported.is_by_hand and not task.algorithm.best_first:
        tree = with_given_shrinkage(tree, given)
    notices = [*notices, *changes_notice(tree, given, imported.called)]
    task.notices = [*task.notices, *notices]
    warn_of(notices)
    return tree, first_departure(tables, tree, given) if imported.is_by_hand else None
