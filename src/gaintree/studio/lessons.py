"""The textbook's arithmetic for the node that was last grown."""

import numpy as np

from gaintree.editing.editor import index_of
from gaintree.editing.history import Stage
from gaintree.editing.trials import trial_table
from gaintree.fitting.members import NodeMembers
from gaintree.fitting.steps import node_working
from gaintree.render.text.worksheet import NodeSheet
from gaintree.render.wording import wording_of
from gaintree.studio.answers import Lesson, Sheet
from gaintree.tree.conditions import path_text
from gaintree.tree.formatting import format_value

MOST_COLUMNS = 20  # of a wider table, only the best are worked out
MOST_TABLE_ROWS = 50


def lesson_of(stage: Stage) -> Lesson:
    tables, tree, schema = stage.tables, stage.tree, stage.tables.schema
    index = index_of(tree, stage.step.node)
    node = tables.opened(tree, index)
    tried = sorted(node.tried[:MOST_COLUMNS], key=lambda each: each.split.column)
    impurity = float(node.batch.nodes.impurity[0])
    members = node.divider.training.members or NodeMembers(np.arange(len(tables.source.table)))
    working = node_working(tree, index, impurity, tables.source, members, tried)
    sheet = NodeSheet(schema, wording_of(tree), index, working, impurity)

    sheets = [
        Sheet("The rows here", [], None, [sheet.row_list(), *sheet.summary(), tree.method.rule])
    ]
    for candidate in working.candidates:
        name = format_value(schema.columns[candidate.split.column].name)
        table, best = trial_table(node, candidate.split.column)
        if len(table) > 2:
            sheets.append(Sheet(f"{name}: the splits tried", table, best, []))
        counts = sheet.table(candidate)
        lines = list(sheet.arithmetic(candidate))
        if len(counts) > MOST_TABLE_ROWS:
            lines.insert(0, f"and {len(counts) - MOST_TABLE_ROWS:,} more branches")
        cells = [[cell.strip() for cell in row] for row in counts[:MOST_TABLE_ROWS]]
        sheets.append(Sheet(name, cells, None, lines))
    if (n_more := len(node.tried) - len(tried)) > 0:
        sheets.append(Sheet("The rest", [], None, [f"{n_more:,} more columns ranked lower."]))
    title = f"Node {node.number}: {path_text(schema, tree, index) or 'all rows'}"
    return Lesson(title, sheets, sheet.verdict())
