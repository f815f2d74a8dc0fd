"""How well a tree fits the rows that it was learned from."""

import numpy as np

from gaintree.cells.frame import Categories, Cells, Dates, Numbers
from gaintree.evaluation.scoring import encoded_answers, r_squared
from gaintree.model import Model
from gaintree.read.containers.base import MemoryFrame
from gaintree.table.table import Table
from gaintree.tree.schema import Kind
from gaintree.tree.split import BLEND
from gaintree.tree.stats import SQUARED_ERROR


def training_score(model: Model, table: Table | None) -> float:
    """Accuracy or R², with the rows weighted as in learning. A streamed table is None."""
    tree = model.tree
    leaves = tree.stats[tree.is_leaf]
    if tree.regression:
        return r_squared(leaves[:, SQUARED_ERROR].sum(), tree.stats.squared_error[0])
    if table is None or not (tree.splits.blank == BLEND).any():
        return float(leaves.max(axis=1).sum() / leaves.sum())
    # A blended row is in several leaves' counts, but gets one answer.
    predicted = encoded_answers(model.schema.target, model.predict(_as_frame(table)))
    return float(np.average(predicted == table.target, weights=table.weights))


def _as_frame(table: Table) -> MemoryFrame:
    def cells_at(at: int) -> Cells:
        column, values = table.schema.columns[at], table.columns[at]
        if column.kind is Kind.CATEGORY:
            return Categories(values, column.categories)
        return Dates(values) if column.kind is Kind.DATE else Numbers(values)

    return MemoryFrame([column.name for column in table.schema.columns], len(table), cells_at)
