"""`gaintree predict`: the input's columns, then the answers, a batch at a time."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gaintree.cli.console import open_output, print_notes
from gaintree.cli.options import Data, ModelPath, Output, with_flags
from gaintree.errors import GaintreeError
from gaintree.formats import FORMATS, format_by_suffix
from gaintree.options import FILE_OPTIONS, grouped
from gaintree.options.flags import split_list
from gaintree.support.atomic import refuse_overwrite

# Tables that gaintree reads but does not write. CSV under such a name would mislead.
UNWRITABLE_SUFFIXES = (
    ".xlsx",
    ".xls",
    ".xlsb",
    ".ods",
    ".arff",
    ".json",
    ".jsonl",
    ".ndjson",
    ".gz",
    ".zip",
    ".db",
    ".sqlite",
    ".sqlite3",
    ".duckdb",
)


@with_flags("threads", "labels", *FILE_OPTIONS)
def predict(
    model: ModelPath,
    data: Data,
    *,
    output: Output = None,
    proba: Annotated[bool, Option("--proba", help="Add each class's probability.")] = False,
    times: Annotated[
        list[str] | None,
        Option("--times", metavar="TIMES", help="Add the chance of no event by each, as 6,12,24."),
    ] = None,
    node: Annotated[bool, Option("--node", help="Add the node at which each row ends.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the reason for each answer.")] = False,
    options: dict[str, Any],
) -> None:
    """Answer each row of a table, and write it as CSV or Parquet with a "prediction" column."""
    from gaintree import load
    from gaintree.answering import FileAnswers
    from gaintree.read.files import open_table
    from gaintree.tree.formatting import free_names

    labels = options.pop("labels", None)
    if labels is not None and not explain:
        raise GaintreeError("Answers keep their codes, and --labels words --explain. Add that.")
    refuse_overwrite([output], [model, data, labels])
    suffix = Path(output or "").suffix.lower()
    is_of_a_tree = format_by_suffix(output or "") not in (None, FORMATS["text"])
    if suffix in UNWRITABLE_SUFFIXES or is_of_a_tree:
        raise GaintreeError(f"Name a .csv, .tsv or .parquet for the predictions, not a {suffix}.")
    loaded = load(model).with_labels(labels)
    if proba:
        loaded.schema.target.require_classes("Leave out --proba.")
    roles, tree, files = grouped("predict", options)
    threads = tree.threads
    table = open_table(data, files, roles.columns, threads=threads, schema=loaded.schema)
    answers = FileAnswers(
        loaded,
        table,
        proba=proba,
        node=node,
        times=split_list(times),
        explain=explain,
        threads=threads,
    )
    batches, added = answers.batches(), free_names(answers.headings, table.names)
    if suffix in (".parquet", ".pq"):
        from gaintree.cli.parquet_writer import write_parquet

        with open_output(output, "wb") as file:
            write_parquet(table, batches, [*table.names, *added], file, threads)
    else:
        from gaintree.render.text.csv_writer import write_csv

        with open_output(output) as file:
            separator = "\t" if suffix == ".tsv" else ","
            write_csv(batches, [*table.names, *added], separator, file, threads)
    print_notes(answers.notes)
    if added != answers.headings:
        print_notes(
            [f"The input has a column of the same name, so the answers are in {added[0]!r}."]
        )
