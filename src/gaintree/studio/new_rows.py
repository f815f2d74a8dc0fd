"""A file of new rows, answered as by `gaintree predict`, and scored if it has the target."""

import csv
import io
import os
import warnings
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from gaintree.answering import FileAnswers
from gaintree.editing.held_out import shared_rows, table_of_test_rows
from gaintree.editing.history import Snapshot
from gaintree.errors import GaintreeError, GaintreeWarning, merged
from gaintree.evaluation import evaluate
from gaintree.evaluation.results import Evaluation, chief_tables
from gaintree.model import new_rows_of
from gaintree.options import FileOptions, without_defaults
from gaintree.options.doors import for_page
from gaintree.predict.counting import NewRows
from gaintree.read.files import TableFile, open_table, options_of_format
from gaintree.read.files.formulas import unguard
from gaintree.render.text.csv_writer import AnsweredBatch, write_csv
from gaintree.studio.answers import NewRowsPage, SegmentsPage
from gaintree.studio.long_file import LongFile
from gaintree.studio.review import segments_page
from gaintree.studio.saving import plain_stem
from gaintree.studio.uploads import Upload
from gaintree.support.arrays import Floats
from gaintree.support.progress import STOPPED
from gaintree.tree.formatting import format_count, format_share, free_names
from gaintree.tree.shown import brief_name

SHOWN_ROWS = 5
SHOWN_BYTES = 100_000  # less than the longest cell that `csv` reads


class AnsweredFile:
    """The answers of one snapshot's tree. Making it raises an error if the file cannot be answered.

    `file` has the rows with their answers, and `page` what the studio shows of them.
    """

    def __init__(self, upload: Upload, snapshot: Snapshot) -> None:
        self.upload, self.snapshot, self._model = upload, snapshot, snapshot.model
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", GaintreeWarning)  # the page lists them as notices
            try:
                self._answer_somehow()
            except GaintreeError as error:
                reason = self._with_own_name(str(error))
                raise GaintreeError(f"{upload.name} was not answered. {reason}") from None

    def _answer_somehow(self) -> None:
        """Reads the file as it is or, failing that, with the options that the table needed."""
        try:
            self._answer(FileOptions(), None)
        except GaintreeError as error:
            source = self.snapshot.tables.file
            if source is None or str(error) == STOPPED:
                raise
            if (source.options, source.columns) == (FileOptions(), None):
                raise
            taken = options_of_format(self.upload.path, source.options)
            options = FileOptions(**{name: getattr(source.options, name) for name in taken})
            try:
                self._answer(options, source.columns)
            except GaintreeError:
                raise error from None

    def _answer(self, files: FileOptions, columns: Any) -> None:
        model = self._model
        table = open_table(self.upload.path, files, columns, schema=model.schema)
        answers = FileAnswers(model, table, proba=bool(model.classes), node=True, explain=True)
        wanted = answers.headings[: answers.headings.index("node")]
        wanted += ["segment", *["segment name"] * bool(model.tree.names), "explanation"]
        headings = [*table.names, *free_names(wanted, table.names)]
        rows_by_number = np.zeros(len(model.tree) + 1)

        def write(file: IO[bytes]) -> None:
            text = io.TextIOWrapper(file, "utf-8", newline="")
            write_csv(self._with_segments(answers, rows_by_number), headings, ",", text, None)
            text.detach()

        self.file = LongFile(f"{plain_stem(self.upload.name)}-answers.csv", write)
        if not rows_by_number.any():
            raise GaintreeError("It has no rows. Add some below the names of the columns.")
        unlabelled = NewRows(rows_by_number[np.newaxis, model.tree.numbers])
        options = without_defaults({**vars(files), "columns": columns})
        new, evaluation, finding = self._checked(unlabelled, options)
        if evaluation and (n_seen := self._seen_in_training(table)):
            finding = (
                f"{n_seen:,.0f} of these rows equal one that the tree learned from, so the scores "
                f"may flatter it. {evaluation.headline.finding}"
            )
        notices = merged(
            [*dict.fromkeys([*answers.notes, *(evaluation.notices if evaluation else ())])]
        )
        segments = segments_page(model, new, f"The test rows are those of {self.upload.name}.")
        self.page = NewRowsPage(
            title=f"{format_count(rows_by_number.sum(), 'row')} of {self.upload.name}",
            first_rows=self._first_rows(len(table.names)),
            finding=finding,
            tables=chief_tables(evaluation) if evaluation else [],
            moved=_moved_text(segments),
            segments=segments,
            notices=[for_page(self._with_own_name(each)) for each in notices],
        )

    def _with_segments(
        self, answers: FileAnswers, rows_by_number: Floats
    ) -> Iterator[AnsweredBatch]:
        """The batches, with the names of any named segments. It counts their rows at each node."""
        tree = self._model.tree
        names = np.full(len(tree) + 1, "", object)
        for node, name in tree.names.items():
            names[tree.numbers[node]] = name
        for batch, arrays, explanations in answers.batches():
            numbers = arrays[-1]
            rows_by_number += np.bincount(numbers, minlength=len(rows_by_number))
            yield batch, [*arrays, names[numbers]] if tree.names else arrays, explanations

    def _checked(
        self, unlabelled: NewRows, options: dict[str, Any]
    ) -> tuple[NewRows, Evaluation | None, str]:
        """Sets the answers against the real outcomes. A fault in those does not stop the answers.

        Returns:
            The rows counted down the tree; their scores, if any; and sentences on how good the
            answers are, or on why that is not known.
        """
        model, path = self._model, self.upload.path
        try:
            new = new_rows_of(model, "segments", path, None, options) or unlabelled
            if new.labelled is None:
                target = brief_name(model.schema.target)
                return new, None, f"The file has no {target}, so the answers cannot be scored."
            evaluation = evaluate(path, model=model, **options)
        except GaintreeError as error:
            if str(error) == STOPPED:
                raise
            reason = for_page(self._with_own_name(str(error)))
            return unlabelled, None, f"The answers cannot be scored. {reason}"
        return new, evaluation, " ".join(evaluation.headline[:2])

    def _seen_in_training(self, table: TableFile) -> float:
        """How many of the rows are also training rows, as when the tree's own table is dropped."""
        tables = self.snapshot.tables
        source = tables.source
        try:
            rows = table_of_test_rows(
                table.whole(), tables.schema, tables.table_options, source.workers
            )
        except GaintreeError:  # it lacks a column of the training table, so cannot be compared
            return 0.0
        return shared_rows(source.table, rows)

    def _first_rows(self, n_own: int) -> list[list[str]]:
        """The start of the answered file, with the answers first and their figures rounded."""
        start = self.file.start(SHOWN_BYTES)
        lines = list(csv.reader(io.StringIO(start.replace("\0", ""), newline="")))
        if self.file.size > SHOWN_BYTES:
            lines.pop()  # which may be cut short
        rows = [[*map(unguard, line[n_own:] + line[:n_own])] for line in lines[: SHOWN_ROWS + 1]]
        chances = slice(1, 1 + len(self._model.classes))
        for row in rows[1:]:
            row[0] = self._model.schema.target.prediction_text(row[0])
            row[chances] = [format_share(float(cell)) for cell in row[chances]]
        return rows

    def _with_own_name(self, text: str) -> str:
        return text.replace(repr(os.fspath(self.upload.path)), repr(self.upload.name))


def _moved_text(segments: SegmentsPage) -> str:
    """A sentence on the segments whose new rows differ from training by more than chance allows."""
    marks = segments.size.figures.get("moved", [])
    n_moved = sum(map(bool, marks))
    if not n_moved:
        return "No segment differs from training by more than chance allows."
    moved = format_count(n_moved, "segment differs", "segments differ")
    return f"{moved} from training by more than chance allows, of {len(marks):,}."
