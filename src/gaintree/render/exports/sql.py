"""The tree as one SQL expression that gives what `predict`, `predict_proba` or `apply` gives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gaintree.errors import GaintreeError, suggestion
from gaintree.render.exports.cases import Case, Line, Then, first_leaf, lines, needless_splits
from gaintree.render.exports.sql_blend import blended_answer, blended_probability
from gaintree.render.exports.sql_dialects import dialect_named
from gaintree.render.exports.sql_writer import SqlWriter
from gaintree.support.arrays import Array, Flags
from gaintree.targets.decisions import positive_code
from gaintree.tree.column import Value
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND
from gaintree.tree.tree import Tree

OUTPUTS = ("prediction", "probability", "node")
LEVELS_KEPT = 8  # SQLite's parser holds about a dozen


def to_sql(
    schema: Schema,
    tree: Tree,
    dialect: str = "duckdb",
    output: str = "prediction",
    positive: Any = None,
) -> str:
    """A tree's SQL. `positive` names the class of a probability, if not the tree's own."""
    if output not in OUTPUTS:
        raise GaintreeError(f"SQL has no output {output!r}. {suggestion(output, OUTPUTS)}")
    if positive is not None and output != "probability":
        raise GaintreeError(
            f"`positive` names the class of a probability, and here SQL gives the {output}."
        )
    outputs: Array = tree.numbers if output == "node" else tree.answers
    if output == "probability":
        code = _rated_class(schema, tree, positive)
        outputs = tree.probabilities.of_class(code)
    needless = needless_splits(tree, outputs)
    is_asked = ~tree.is_leaf & ~needless
    blends = output != "node" and bool((tree.splits.blank[is_asked] == BLEND).any())
    # A blend adds up probabilities, which may differ among branches that give one answer.
    read = tree.used_columns if blends else np.unique(tree.splits.column[is_asked]).tolist()
    writer = SqlWriter(dialect_named(dialect), [schema.columns[at] for at in read], schema.inputs)
    if output == "prediction":
        _check_labels(schema, writer)
    value_at = tree.label if output == "prediction" else outputs.item
    sql = _cases(schema, tree, writer, value_at, needless, blended_too=output == "node")
    if blends and output == "probability":
        sql = f"COALESCE({sql},\n{blended_probability(schema, tree, writer, code)})"
    elif blends:
        sql = f"COALESCE({sql},\n{blended_answer(schema, tree, writer)})"
    return writer.within_limit(sql)


def probability_of_answer(schema: Schema, tree: Tree, dialect: str) -> str:
    """The SQL of each row's probability of the class that it is answered with."""
    read = [schema.columns[at] for at in tree.used_columns]
    writer = SqlWriter(dialect_named(dialect), read, schema.inputs)
    chances = tree.probabilities.at(np.arange(len(tree)), tree.answers)
    sql = _cases(schema, tree, writer, chances.item, np.zeros(len(tree), bool), blended_too=False)
    if not tree.shares_blanks:
        return sql
    of_each = [
        f"WHEN {writer.literal(label)} THEN {blended_probability(schema, tree, writer, code)}"
        for code, label in enumerate(schema.classes)
    ]
    return "\n".join(
        [f"COALESCE({sql},", f"CASE {blended_answer(schema, tree, writer)}", *of_each, "END)"]
    )


def _rated_class(schema: Schema, tree: Tree, positive: Any) -> int:
    """The code of the class whose probability is exported."""
    schema.target.require_classes("Export its prediction.")
    if positive is not None:
        return positive_code(schema, positive)
    if tree.decision.positive is None and len(schema.classes) > 1:
        raise GaintreeError(
            "SQL gives the probability of one class, so name it with `positive`. "
            + suggestion("", map(str, schema.classes))
        )
    return tree.decision.positive or 0


def _check_labels(schema: Schema, writer: SqlWriter) -> None:
    kinds = {str if isinstance(c, str) else isinstance(c, bool) for c in schema.classes}
    if len(kinds) > 1 and writer.dialect.has_column_types:
        raise writer.refusal("give labels of several types from one expression")


def _cases(
    schema: Schema,
    tree: Tree,
    writer: SqlWriter,
    value_at: Callable[[int], Value],
    needless: Flags,
    blended_too: bool,
) -> str:
    """A CASE that gives the value of the node at which a row ends, without `needless` splits.

    A blended row gets NULL, or with `blended_too` the value of the node that first shares it.
    """
    if tree.is_leaf[0] or needless[0]:
        return writer.literal(value_at(first_leaf(tree, 0)))

    def result(case: Case) -> str:
        if case.then is Then.BLEND and not blended_too:
            return "NULL"
        return writer.literal(value_at(case.node))

    most = writer.max_nesting
    ordered = list(lines(schema, tree, min(LEVELS_KEPT, most), needless))
    nesting = 1 + max(line.level for line in ordered)
    write = _nested if nesting <= most else _flat
    return write(ordered, writer, result)


def _nested(ordered: Sequence[Line], writer: SqlWriter, result: Callable[[Case], str]) -> str:
    """A CASE for each block of lines."""
    text, open_blocks = ["CASE"], 1

    def close_to(level: int) -> None:
        text.extend("  " * inner + "END" for inner in reversed(range(level, open_blocks)))

    for line in ordered:
        asks = line.case.then is Then.ASK
        close_to(line.level + 1)
        open_blocks = line.level + 1 + asks
        test = "ELSE" if line.last else f"WHEN {writer.commented(line.case.condition)} THEN"
        text.append(f"{'  ' * (line.level + 1)}{test} {'CASE' if asks else result(line.case)}")
    close_to(0)
    return "\n".join(text)


def _flat(ordered: Sequence[Line], writer: SqlWriter, result: Callable[[Case], str]) -> str:
    """One CASE, in which each answer repeats the tests of the blocks around it."""
    text = ["CASE"]
    path: list[str] = []
    for line in ordered:
        path[line.level :] = ["" if line.last else f"({writer.commented(line.case.condition)})"]
        if line.case.then is not Then.ASK:
            tests = " AND ".join(filter(None, path))
            start = f"WHEN {tests} THEN" if tests else "ELSE"
            text.append(f"  {start} {result(line.case)}")
    return "\n".join([*text, "END"])
