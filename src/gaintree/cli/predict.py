"""`gaintree predict`: the input's columns, then the answers, a batch at a time."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gaintree.cli.console import deliver, destination, notify
from gaintree.cli.options import (
    Columns,
    Data,
    ModelPath,
    Output,
    Threads,
    names,
    with_option_groups,
)
from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.support.atomic import refuse_overwrite
from gaintree.support.progress import Progress

if TYPE_CHECKING:
    from gaintree.model import Model
    from gaintree.read.files import FileBatch
    from gaintree.read.files.blocks import TextColumn

# A file with such a name would not hold what it promises.
OTHER_FORMATS = (".parquet", ".xlsx", ".xls", ".json", ".jsonl", ".ndjson", ".gz", ".zip")


@with_option_groups
def predict(
    model: ModelPath,
    data: Data,
    *,
    output: Output = None,
    proba: Annotated[bool, Option("--proba", help="Add each class's probability.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the reason for each answer.")] = False,
    columns: Columns = None,
    threads: Threads = None,
    files: FileOptions,
) -> None:
    """Classify each row of a table, and write it as CSV with a "prediction" column."""
    from gaintree import model_file
    from gaintree.cli.csv_writer import header_line, row_lines
    from gaintree.model import Model
    from gaintree.read.files import open_table
    from gaintree.tree.formatting import free_names

    refuse_overwrite([output], [model, data])
    separator = _separator_for(output)
    loaded = Model(*model_file.load(model))
    if proba and loaded.schema.regression:
        raise GaintreeError("A regression tree has no class probabilities. Leave out --proba.")
    table = open_table(data, files, names(columns) or None)
    wanted = ["prediction"]
    wanted += [f"p({label})" for label in loaded.classes] if proba else []
    wanted += ["explanation"] if explain else []
    added = free_names(wanted, table.names)
    header = header_line([*table.names, *added], separator)
    with destination(output) as file, Progress("Predicting") as progress:
        for batch in table.batches(as_typed=True):
            answers = _answers(loaded, batch, proba, explain, threads)
            deliver(header, file)  # only now, so that a missing column prints nothing
            header = ""
            for lines in row_lines([*map(batch.as_typed, table.names), *answers], separator):
                deliver(lines, file)
            progress.update(batch.progress)
    notify(table.notices)
    if added != wanted:
        notify([f"The input has a column of the same name, so the answers are in {added[0]!r}."])


def _separator_for(output: str | None) -> str:
    suffix = Path(output or "").suffix.lower()
    if suffix in OTHER_FORMATS:
        raise GaintreeError(
            f"Predictions are written as text: name a .csv or .tsv, not a {suffix}."
        )
    return "\t" if suffix == ".tsv" else ","


def _answers(
    model: "Model", batch: "FileBatch", proba: bool, explain: bool, threads: int | None
) -> list["TextColumn"]:
    import numpy as np

    from gaintree.read.files.blocks import TextColumn

    answers = [model.predict(batch, threads=threads)]
    if proba:
        answers.extend(model.predict_proba(batch, threads=threads).T)
    columns = []
    for values in answers:
        if values.dtype == object:
            columns.append(TextColumn.of(list(map(str, values))))
        else:
            distinct, codes = np.unique(values, return_inverse=True)
            columns.append(TextColumn(codes, list(map(str, distinct.tolist()))))
    if explain:
        columns.append(TextColumn.of([each.line for each in model.explain_rows(batch)]))
    return columns
