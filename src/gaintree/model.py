"""A learned tree with its schema: what `learn` returns."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.cells.values import Matcher
from gaintree.errors import GaintreeError
from gaintree.predict.batch import Predictor
from gaintree.predict.importance import importances
from gaintree.predict.matching import frame_to_predict, rows_of
from gaintree.predict.single import RowPredictor
from gaintree.sources.opening import in_parts, is_spark_frame
from gaintree.support.arrays import Array, Floats
from gaintree.tree.evidence import Certificate
from gaintree.tree.schema import Schema, Value
from gaintree.tree.tree import Tree

if TYPE_CHECKING:
    from gaintree.predict.explanation import Explainer, Explanation
    from gaintree.render.text.rules import Rules


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """One decision tree. It never changes, so threads may share it."""

    schema: Schema
    tree: Tree
    algorithm: str
    notices: tuple[str, ...] = ()
    certificate: Certificate | None = None

    @property
    def n_leaves(self) -> int:
        return self.tree.n_leaves

    @property
    def depth(self) -> int:
        """The most tests on a path. A single leaf has depth 0."""
        return self.tree.depth

    @property
    def classes(self) -> list[Value]:
        """The labels, sorted. A regression tree has none."""
        return list(self.schema.classes)

    @property
    def importances(self) -> dict[str, float]:
        """Each column's share of the tree's whole fall in impurity, largest first."""
        return importances(self.schema, self.tree)

    def predict(self, rows: Any, *, threads: int | None = None) -> Any:
        """An array of answers for any table that `learn` takes. Columns are found by name.

        For a Spark DataFrame it is that frame with a `prediction` column, and nothing is collected.
        """
        if is_spark_frame(rows):
            from gaintree.sources.large.spark_predict import with_predictions

            return with_predictions(rows, partial(self.predict, threads=threads or 1))
        return self._answers(self._batch.predict, rows, threads)

    def predict_proba(self, rows: Any, *, threads: int | None = None) -> Floats:
        """Each row's probability of each class, in the order of `classes`."""
        if self.schema.regression:
            raise GaintreeError("A regression tree has no class probabilities. Use `predict`.")
        return self._answers(self._batch.predict_proba, rows, threads)

    def predict_one(self, row: Any) -> Value:
        """The answer for a dict, or a list of every training column but the target and weights."""
        return self._single.predict(row)

    def explain(self, row: Any) -> "Explanation":
        """One row's way through the tree, which prints as sentences."""
        given = self._single.cells(row)
        values = {index: self._single.encode(index, cell) for index, cell in given.items()}
        return self._explainer.explain(values, given)

    def explain_rows(self, rows: Any) -> Iterator["Explanation"]:
        """An explanation for each row of a table, in order."""
        frame = frame_to_predict(rows, self.schema)
        for values, given in rows_of(frame, self.schema, self._matchers):
            yield self._explainer.explain(values, given)

    def to_text(self) -> str:
        from gaintree.render.text.outline import to_text

        return to_text(self.schema, self.tree)

    def to_dict(self) -> Any:
        """The textbook's nested dict, or a bare label for a single leaf."""
        from gaintree.render.text.nested_dict import to_dict

        return to_dict(self.schema, self.tree)

    def to_rules(self) -> "Rules":
        """One rule a leaf, with its support and confidence."""
        from gaintree.render.text.rules import to_rules

        return to_rules(self.schema, self.tree)

    def to_svg(self, *, highlight: Any = None, max_depth: int | None = None) -> str:
        """The picture. `highlight` marks a row's path, and `max_depth` folds what is below it."""
        from gaintree.render.pictures.svg import to_svg

        path = None if highlight is None else self.explain(highlight).nodes
        return to_svg(self.schema, self.tree, path=path, max_depth=max_depth)

    def to_png(self, *, highlight: Any = None, max_depth: int | None = None) -> bytes:
        """As `to_svg`. Needs the `png` extra."""
        from gaintree.render.pictures.png import to_png

        return to_png(self.to_svg(highlight=highlight, max_depth=max_depth))

    def to_html(self) -> str:
        """An interactive report in one file, which works offline."""
        from gaintree.render.report.page import to_html

        return to_html(
            self.schema,
            self.tree,
            algorithm=self.algorithm,
            importances=self.importances,
            notices=self.notices,
            certificate=self.certificate,
        )

    def to_dot(self) -> str:
        from gaintree.render.pictures.dot import to_dot

        return to_dot(self.schema, self.tree)

    def to_mermaid(self) -> str:
        from gaintree.render.pictures.mermaid import to_mermaid

        return to_mermaid(self.schema, self.tree)

    def to_sql(self, dialect: str = "duckdb") -> str:
        """One expression over the column names."""
        from gaintree.render.exports.sql import to_sql

        return to_sql(self.schema, self.tree, dialect)

    def to_python(self) -> str:
        """A module with `predict(row: dict)` and no dependencies."""
        from gaintree.render.exports.python import to_python

        return to_python(self.schema, self.tree)

    def to_pmml(self) -> str:
        from gaintree.render.exports.pmml import to_pmml

        return to_pmml(self.schema, self.tree)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes JSON that `gaintree.load` opens. A failed save leaves any old file as it was."""
        from gaintree import model_file

        model_file.save(path, self)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        task = "regression" if self.schema.regression else "classification"
        leaves = "1 leaf" if self.n_leaves == 1 else f"{self.n_leaves:,} leaves"
        return (
            f"<gaintree.Model: {self.algorithm} {task} of {self.schema.target.name!r}, "
            f"{leaves}, depth {self.depth}>"
        )

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out what the model and its tree have cached."""
        tree = Tree(*(getattr(self.tree, field.name) for field in fields(Tree)))
        return Model, (self.schema, tree, self.algorithm, self.notices, self.certificate)

    def _answers(
        self, answer: Callable[[Frame, int | None], Array], rows: Any, threads: int | None
    ) -> Array:
        parts = [answer(frame_to_predict(part, self.schema), threads) for part in in_parts(rows)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    @cached_property
    def _matchers(self) -> dict[int, Matcher]:
        """One for each column that the tree uses."""
        used = np.unique(self.tree.splits.column[~self.tree.is_leaf]).tolist()
        columns = self.schema.columns
        return {at: Matcher(columns[at].categories, columns[at].spellings) for at in used}

    @cached_property
    def _batch(self) -> Predictor:
        return Predictor(self.schema, self.tree, self._matchers)

    @cached_property
    def _single(self) -> RowPredictor:
        return RowPredictor(self.schema, self.tree, self._matchers)

    @cached_property
    def _explainer(self) -> "Explainer":
        from gaintree.predict.explanation import Explainer

        return Explainer(self.schema, self.tree)


def load(path: str | os.PathLike[str]) -> Model:
    """Opens a file that `Model.save` wrote. It is checked in full, and no code in it runs."""
    from gaintree import model_file

    return Model(*model_file.load(path))
