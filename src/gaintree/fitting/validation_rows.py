"""A `validation` table, read as new rows for any tree that is learned from a source."""

from collections import Counter
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from gaintree.cells.conversion import as_categories
from gaintree.cells.frame import Frame
from gaintree.fitting.members import RowsByNode
from gaintree.fitting.validation import HeldOut, Validation
from gaintree.options import TableOptions
from gaintree.predict.batch import Predictor
from gaintree.predict.counting import count_labelled
from gaintree.predict.labelled import read_second_table
from gaintree.predict.refit import refitted
from gaintree.predict.router import RoutedRows
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.support.workers import Workers
from gaintree.tree.tree import Tree
from gaintree.tree.worksheet import RowList


class ValidationRows:
    """The rows of a validation table, weighed by the same options as the training rows."""

    def __init__(self, frame: Frame, source: Source, options: TableOptions) -> None:
        self.frame, self.source, self.class_weight = frame, source, options.class_weight
        self.labelled, left_out = read_second_table("validation", source.schema, frame, options)
        self.notices = [*frame.notices, *left_out]

    def pruning(self, when: str) -> Validation:
        return Validation(when, self.count)

    def count(self, tree: Tree) -> HeldOut:
        """The rows that reach each node of a tree."""
        schema = self.source.schema
        predictor = Predictor(schema, tree)
        with Workers(1) as workers:
            rows, _ = predictor.encoded(self.labelled.inputs, workers, slice(0))
        new = count_labelled(predictor.router, rows, self.labelled)
        new = replace(new, unknown_labels=Counter())  # which pruning leaves out
        counts = refitted(schema, tree, new, self.class_weight).counts
        ends = cache(lambda: RowsByNode(RoutedRows(predictor.router, rows, self.frame.n_rows)))

        def rows_at(node: int) -> RowList:
            places = ends().at(node).rows
            return RowList(places, self._names and [self._names[row] for row in places.tolist()])

        return HeldOut(counts.weighted, counts.is_weighted, rows_at)

    @cached_property
    def _names(self) -> list[str] | None:
        """Each row's name, if the table has the column that identifies the training rows."""
        name = self.source.table.identifier if isinstance(self.source, MemorySource) else None
        if not (name := name and self.frame.find(name)):
            return None
        cells = as_categories(self.frame.read(name))
        return np.array([*map(str, cells.values), ""])[cells.codes].tolist()
