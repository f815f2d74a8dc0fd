"""Works out a formula's column from the columns that an editor already holds."""

from collections.abc import Mapping
from dataclasses import replace

from gaintree.columns.encoding import Encoded, TypingOptions, encode_column
from gaintree.editing.held_out import coded_columns
from gaintree.errors import GaintreeError
from gaintree.read.containers import open_frame
from gaintree.read.derived import DerivedFrame
from gaintree.support.workers import Workers
from gaintree.table.decoding import frame_of
from gaintree.table.formulas import formulas_of, with_derivation
from gaintree.table.table import Table
from gaintree.tree.column import Column, Kind, inputs_of
from gaintree.tree.formula import names_in, part_names


def derived_column(table: Table, earlier: Mapping[str, str], name: str, text: str) -> Column:
    """The Column that a new formula makes. The formula may name the `earlier` ones."""
    schema = table.schema
    if not isinstance(name, str) or not name.strip():
        raise GaintreeError("Give the new column a name, such as ltv.")
    own = {column.name: column for column in schema.columns}
    if name in (*own, *schema.inputs, *earlier, *inputs_of([schema.target]), schema.target.name):
        raise GaintreeError(f"There is already a column {name!r}. Give this one another name.")

    # The parser is told of every column, so that one which is left out gets its own message.
    raw = list(dict.fromkeys([*schema.inputs, *inputs_of([schema.target, *schema.columns])]))
    no_rows = open_frame({each: [] for each in raw})
    formula = formulas_of({**earlier, name: text}, no_rows)[name]
    for each in names_in(formula):
        if each not in own:
            raise GaintreeError(
                f"The formula reads {each!r}, which is not one of the tree's inputs. Take it out, "
                "or start again with it as an input."
            )
        if not own[each].numeric:
            raise GaintreeError(
                f"A formula needs numbers, dates or durations, and {each!r} holds categories. "
                "Take it out, or start again with it read as numbers."
            )
    # Naming a kind keeps the column from being taken for an identifier.
    typing = TypingOptions({} if part_names(formula) else {name: Kind.NUMBER}, {}, first="")
    frame = DerivedFrame(frame_of(table), {name: formula})
    encoded = encode_column(frame, name, typing, table.counts)
    assert isinstance(encoded, Encoded)
    column = replace(encoded.column, ordinal=False)  # as in `learn`, weekdays group in any way
    return with_derivation(column, {name: formula}, own)


def with_column(table: Table, column: Column, workers: Workers) -> Table:
    """The table with a formula's column after its others."""
    schema = table.schema
    (cells,) = coded_columns(frame_of(table), replace(schema, columns=(column,)), workers)
    wider = replace(schema, columns=(*schema.columns, column))
    return replace(table, schema=wider, columns=(*table.columns, cells))
