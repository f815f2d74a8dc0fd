"""A `validation` table, read as new rows for any tree that is learned from a source."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from gaintree.cells.conversion import as_categories
from gaintree.cells.frame import Frame
from gaintree.errors import GaintreeError, Notice
from gaintree.fitting.draft import one_leaf
from gaintree.fitting.members import RowEnds
from gaintree.fitting.validation import HeldOut, Validation
from gaintree.options import TableOptions
from gaintree.predict.batch import Predictor
from gaintree.predict.counting import NewRows, count_frame
from gaintree.predict.refit import refitted
from gaintree.predict.roles import inputs_in, roles_in, weighed_alike
from gaintree.sources.memory import MemorySource
from gaintree.sources.source import Source
from gaintree.support.workers import Workers
from gaintree.tree.formatting import format_rows
from gaintree.tree.tree import Tree
from gaintree.tree.working import RowList


class ValidationRows:
    def __init__(self, frame: Frame, source: Source, roles: TableOptions) -> None:
        """It is weighed as the training table is, by those columns of `roles` that it has."""
        self.frame, self.source, self.class_weight = frame, source, roles.class_weight
        self.roles = weighed_alike(roles)
        schema = source.schema
        new = self._new_rows(one_leaf(source.stats, schema.target))
        if new.labelled is None:
            raise GaintreeError(
                f"The `validation` table has no target, {schema.target.name!r}. "
                "Give it the columns of the training table, and that one."
            )
        if not new.labelled.rows.total[0]:
            found = "".join(f" It has {label!r}." for label in list(new.unknown_labels)[:1])
            known = f", such as {schema.classes[0]!r}" if schema.classes else ""
            raise GaintreeError(
                f"No row of the `validation` table has a label that the tree can give{known}."
                f"{found} Label its rows as the training table's are."
            )
        self.notices = list(new.notices)
        if unused := round(new.rows.sum() - new.labelled.rows.total[0]):
            text = (
                f"Pruning left out {format_rows(unused)} of the `validation` table, where the "
                "target is blank or is not a class of the training table, or the weight is 0."
            )
            self.notices.append(Notice(text, warns=True))

    def pruning(self, when: str) -> Validation:
        return Validation(when, self.count)

    def count(self, tree: Tree) -> HeldOut:
        schema = self.source.schema
        new = replace(self._new_rows(tree), unknown_labels=Counter())
        counted = refitted(schema, tree, new, self.class_weight)

        @cache
        def ends() -> tuple[RowEnds, list[str] | None]:
            predictor = Predictor(schema, tree)
            inputs = inputs_in(schema, self.frame, roles_in(schema, self.frame, self.roles)[0])
            with Workers(1) as workers:
                rows, _ = predictor.encoded(inputs, workers, slice(0))
            return RowEnds(predictor.router, rows, self.frame.n_rows), self._names()

        def rows_at(node: int) -> RowList:
            rows, names = ends()[0].at(node).rows, ends()[1]
            return RowList(rows, names and [names[row] for row in rows.tolist()])

        return HeldOut(counted.counts.weighted, counted.counts.is_weighted, rows_at)

    def _new_rows(self, tree: Tree) -> NewRows:
        return count_frame(Predictor(self.source.schema, tree), self.roles, 1, self.frame)

    def _names(self) -> list[str] | None:
        """By the column that identifies the training rows, if it has that too."""
        name = self.source.table.identifier if isinstance(self.source, MemorySource) else None
        if not (name := name and self.frame.find(name)):
            return None
        cells = as_categories(self.frame.read(name))
        return np.array([*map(str, cells.values), ""])[cells.codes].tolist()
