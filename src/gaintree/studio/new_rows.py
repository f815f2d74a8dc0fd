"""A file of new rows, answered as by `gaintree predict`, and scored if it has the target."""

import csv
import io
import os
import warnings
from contextlib import suppress
from typing import IO, Any

from gaintree.answering import FileAnswers
from gaintree.editing.history import Snapshot
from gaintree.errors import GaintreeError, GaintreeWarning, merged
from gaintree.evaluation import evaluate
from gaintree.evaluation.results import Evaluation, chief_tables
from gaintree.model import new_rows_of
from gaintree.options import FileOptions, without_defaults
from gaintree.options.doors import for_page
from gaintree.predict.counting import NewRows
from gaintree.read.files import open_table, options_of_format
from gaintree.read.files.formulas import unguard
from gaintree.render.text.csv_writer import write_csv
from gaintree.studio.answers import NewRowsPage, SegmentsPage
from gaintree.studio.long_file import LongFile
from gaintree.studio.review import segments_page
from gaintree.studio.saving import plain_stem
from gaintree.studio.uploads import Upload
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
            if source is None or (source.options, source.columns) == (FileOptions(), None):
                raise
            taken = options_of_format(self.upload.path, source.options)
            options = FileOptions(**{name: getattr(source.options, name) for name in taken})
            try:
                self._answer(options, source.columns)
            except GaintreeError:
                raise error from None

    def _answer(self, files: FileOptions, columns: Any) -> None:
        model, path = self._model, self.upload.path
        table = open_table(path, files, columns, schema=model.schema)
        has_classes = model.schema.target.has_classes
        answers = FileAnswers(model, table, proba=has_classes, node=True, explain=True)
        wanted = ["segment" if each == "node" else each for each in answers.headings]
        headings = [*table.names, *free_names(wanted, table.names)]

        def write(file: IO[bytes]) -> None:
            text = io.TextIOWrapper(file, "utf-8", newline="")
            write_csv(answers.batches(), headings, ",", text, None)
            text.detach()

        options = without_defaults({**vars(files), "columns": columns})
        new = new_rows_of(model, "predict", path, None, options)
        if new is None or not new.rows.any():
            raise GaintreeError("It has no rows. Add some below the names of the columns.")
        self.file = LongFile(f"{plain_stem(self.upload.name)}-answers.csv", write)
        evaluation, why_not = self._evaluated(new, options)
        notices = [*answers.notes, *(evaluation.notices if evaluation else ())]
        segments = segments_page(model, new, f"The test rows are those of {self.upload.name}.")
        self.page = NewRowsPage(
            title=f"{format_count(new.rows.sum(), 'row')} of {self.upload.name}",
            first_rows=self._first_rows(len(table.names)),
            finding=" ".join(evaluation.headline[:2]) if evaluation else why_not,
            tables=chief_tables(evaluation) if evaluation else [],
            moved=_moved_text(segments),
            segments=segments,
            notices=[
                for_page(self._with_own_name(each)) for each in merged([*dict.fromkeys(notices)])
            ],
        )

    def _evaluated(self, new: NewRows, options: dict[str, Any]) -> tuple[Evaluation | None, str]:
        """The scores of the answers, or else a sentence on why there are none."""
        if new.labelled is None:
            target = brief_name(self._model.schema.target)
            return None, f"The file has no {target}, so the answers cannot be scored."
        try:
            return evaluate(self.upload.path, model=self._model, **options), ""
        except GaintreeError as error:
            return None, for_page(
                f"The answers cannot be scored. {self._with_own_name(str(error))}"
            )

    def _first_rows(self, n_own: int) -> list[list[str]]:
        """The start of the answered file, with the answers first and their figures rounded."""
        start = self.file.start(SHOWN_BYTES)
        lines = list(csv.reader(io.StringIO(start.replace("\0", ""), newline="")))
        if self.file.size > SHOWN_BYTES:
            lines.pop()  # which may be cut short
        rows = [[*map(unguard, line[n_own:] + line[:n_own])] for line in lines[: SHOWN_ROWS + 1]]
        target = self._model.schema.target
        for row in rows[1:]:
            if target.has_classes:
                chances = slice(1, 1 + len(self._model.classes))
                row[chances] = [format_share(float(cell)) for cell in row[chances]]
            else:
                with suppress(ValueError):  # a duration is already in words
                    row[0] = target.figure_text(float(row[0]))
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
