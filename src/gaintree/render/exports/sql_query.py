"""A whole SQL query, which gives each row of a table with its answer, probability and segment."""

from collections.abc import Iterator

from gaintree.render.exports.sql import probability_of_answer, to_sql
from gaintree.render.exports.sql_dialects import dialect_named
from gaintree.render.exports.sql_writer import INERT, SqlWriter
from gaintree.tree.formatting import free_names
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree


def to_sql_query(schema: Schema, tree: Tree, dialect: str, table: str) -> str:
    """A SELECT from the table of this name. A tree that gives amounts has no probability."""
    writer = SqlWriter(dialect_named(dialect), [], [])
    outputs = {"prediction": to_sql(schema, tree, dialect)}
    if tree.decision.positive is not None:
        outputs["probability"] = to_sql(schema, tree, dialect, "probability")
    elif tree.target.has_classes:
        outputs["probability"] = probability_of_answer(schema, tree, dialect)
    outputs["segment"] = to_sql(schema, tree, dialect, "node")
    names = free_names(list(outputs), [*schema.inputs, schema.target.name])
    columns = [f"{sql} AS {name}" for sql, name in zip(outputs.values(), names, strict=True)]
    comments = "".join(f"-- {line}\n" for line in _comments(tree))
    query = comments + ",\n".join(["SELECT *", *columns]) + f"\nFROM {writer.name(table)}"
    return writer.within_limit(query)


def _comments(tree: Tree) -> Iterator[str]:
    yield "Put the name of your table in the last line. A segment is the number of a node."
    if (positive := tree.decision.positive) is not None:
        outcome = f"{tree.target.name} = {tree.target.categories[positive]}"
        named = outcome if INERT.fullmatch(outcome) else "the positive class"
        yield f"The probability is of {named}."
    elif tree.target.has_classes:
        yield "The probability is of the class that is predicted."
