"""What the form must know of a column that the tree asks about."""

from gaintree.cells.derived import codes_by_value
from gaintree.render.view.cell_rules import cell_rules
from gaintree.render.view.records import DerivationView, Field
from gaintree.tree.column import Column
from gaintree.tree.formatting import format_value
from gaintree.tree.formula import formula_text, worked_out

Steps = list[tuple[str, float]]


def field_of(column: Column) -> Field:
    name, labels = format_value(column.name), list(map(format_value, column.categories))
    return Field(name, column.kind.value, labels, cell_rules(column, labels), _derivation(column))


def _derivation(column: Column) -> DerivationView | None:
    if not column.derivation:
        return None
    formula, names = column.derivation.formula, [each.name for each in column.inputs]

    def operation(operator: str, *operands: Steps) -> Steps:
        return [*(step for operand in operands for step in operand), (operator, len(operands))]

    steps: Steps = worked_out(
        formula,
        lambda name: [("input", names.index(name))],
        lambda number: [("constant", number)],
        operation,
    )
    inputs, codes = list(map(field_of, column.inputs)), list(codes_by_value(column).items())
    return DerivationView(formula_text(formula, format_value), steps, inputs, codes)
