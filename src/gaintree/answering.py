"""Answers a file's rows a batch at a time, for `gaintree predict` and for the studio."""

from collections.abc import Iterator, Sequence

from gaintree.model import Model, explanation_pieces, predictor_of
from gaintree.predict.batch import Output
from gaintree.predict.drift import CellTally
from gaintree.read.files import TableFile
from gaintree.render.text.csv_writer import AnsweredBatch
from gaintree.support.progress import Progress


class FileAnswers:
    """A model's answers for the rows of a file. `headings` names the columns that they add.

    `notes` has the file's notices and its drift, once all the batches have been taken.
    """

    def __init__(
        self,
        model: Model,
        table: TableFile,
        *,
        proba: bool = False,
        node: bool = False,
        times: Sequence[str] = (),
        explain: bool = False,
        threads: int | None = None,
    ) -> None:
        self._model, self._table, self._explain, self._threads = model, table, explain, threads
        outputs: dict[Output, list[str]] = {"prediction": ["prediction"]}
        if proba:
            outputs["probability"] = [f"p({label})" for label in model.classes]
        if node:
            outputs["node"] = ["node"]
        self._outputs = list(outputs)
        self._curves = model.tree.survival_by_number(times) if times else None
        self.headings = [name for each in outputs.values() for name in each]
        self.headings += [f"survival({time})" for time in times]
        if explain:
            self.headings.append("explanation")
        self.notes: list[str] = []

    def batches(self) -> Iterator[AnsweredBatch]:
        """Predicts the file a batch at a time.

        Yields:
            The batch; an array for each output, and then one of shape (rows, times) if there are
            times; and any explanations.
        """
        model, curves, threads = self._model, self._curves, self._threads
        predictor, tally = predictor_of(model), CellTally()
        asked: list[Output] = self._outputs if curves is None else [*self._outputs, "node"]
        with Progress("Predicting") as progress:
            for batch in self._table.batches():
                arrays, seen = predictor.answer(batch, asked, threads)
                tally += seen
                if curves is not None:
                    arrays[-1] = curves[arrays[-1]]
                reasons = explanation_pieces(model, batch, threads) if self._explain else None
                yield batch, arrays, reasons
                progress.update(batch.progress)
        self.notes = [*self._table.notices, *predictor.drift(tally)]
