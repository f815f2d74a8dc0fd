"""The tree as one SQL expression that gives what `predict` gives."""

from gaintree.render.exports.cases import Then, blends, lines, used_columns
from gaintree.render.exports.sql_blend import blended_answer
from gaintree.render.exports.sql_dialects import DIALECTS, dialect_named
from gaintree.render.exports.sql_terms import Terms
from gaintree.tree.answers import answer
from gaintree.tree.schema import Schema
from gaintree.tree.tree import Tree

__all__ = ["DIALECTS", "to_sql"]

LEVELS_KEPT = 8  # SQLite's parser holds about a dozen


def to_sql(schema: Schema, tree: Tree, dialect: str = "duckdb") -> str:
    columns = [schema.columns[index] for index in used_columns(tree)]
    terms = Terms(dialect_named(dialect), columns, schema.inputs)
    kinds = {str if isinstance(c, str) else isinstance(c, bool) for c in schema.classes}
    if len(kinds) > 1 and terms.dialect.name != "sqlite":
        raise terms.refusal("give labels of several types from one expression")
    if tree.is_leaf[0]:
        return terms.literal(answer(schema, tree, 0))
    expression = _nested_cases(schema, tree, terms)
    if blends(tree):  # the cases give NULL for a row that meets a blank
        return f"COALESCE({expression},\n{blended_answer(schema, tree, terms)})"
    return expression


def _nested_cases(schema: Schema, tree: Tree, terms: Terms) -> str:
    text, open_blocks = ["CASE"], 1

    def close_to(level: int) -> None:
        text.extend("  " * inner + "END" for inner in reversed(range(level, open_blocks)))

    for line in lines(schema, tree, LEVELS_KEPT):
        case = line.case
        close_to(line.level + 1)
        open_blocks = line.level + 1 + (case.then is Then.ASK)
        if open_blocks > terms.dialect.max_nesting:
            raise terms.refusal(
                f"nest more than {terms.dialect.max_nesting} CASE expressions, as this tree needs",
                "Learn a smaller tree with `max_leaves`, or export to Python.",
            )
        result = {Then.ASK: "CASE", Then.BLEND: "NULL"}.get(case.then) or terms.literal(
            answer(schema, tree, case.node)
        )
        test = "ELSE" if line.last else f"WHEN {terms.holds(case.condition)} THEN"
        text.append(f"{'  ' * (line.level + 1)}{test} {result}")
    close_to(0)
    return "\n".join(text)
