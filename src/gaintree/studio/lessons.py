"""The textbook's arithmetic for one node."""

import numpy as np

from gaintree.editing.editor import index_of
from gaintree.editing.history import Snapshot
from gaintree.fitting.members import NodeMembers
from gaintree.fitting.steps import NodeWorker
from gaintree.render.wording import wording_of
from gaintree.render.worksheet.nodes import NodeSheet
from gaintree.render.worksheet.parts import SheetPart
from gaintree.studio.answers import Lesson, Sheet
from gaintree.tree.conditions import path_text

MOST_ROWS_TRIED = 100_000  # with more, it is slow to count every split that was tried


def lesson_of(snapshot: Snapshot, number: int) -> Lesson:
    """The worksheet of a node, with the splits tried on each column. A leaf's has just its rows."""
    tables, tree, schema = snapshot.tables, snapshot.tree, snapshot.tables.schema
    index, table = index_of(tree, number), tables.source.table
    title = f"Node {number}: {path_text(schema, tree, index) or 'all rows'}"
    if not tree.counts.weighted.total[index]:
        return Lesson(title, [], "No training row comes here, so there is nothing to work out.")
    node = tables.splitter(tree, index)
    members = node.counter.training.members or NodeMembers(np.arange(len(table)))
    worker = NodeWorker(tree, index, table, members, node.recipe.method)
    recipe = node.recipe if len(members.rows) <= MOST_ROWS_TRIED else None
    worksheet = worker.in_full(node.candidates if node.split else [], recipe)
    sheet = NodeSheet(schema, wording_of(tree), index, worksheet)
    if node.split is None:
        rows = SheetPart("The rows here", lines=sheet.summary())
        return Lesson(title, [_sheet(rows)], f"{sheet.leaf_line()}.")

    opening = SheetPart("The rows here", lines=[*sheet.summary(), node.recipe.method.rule])
    parts = [opening, *sheet.columns_worked()]
    if worksheet.candidates:
        parts.append(sheet.comparison(with_ratio=False))
    return Lesson(title, [_sheet(part) for part in parts], sheet.why_chosen())


def _sheet(part: SheetPart) -> Sheet:
    table = [[cell.strip() for cell in row] for row in part.table]
    return Sheet(part.heading, table, part.best_row, [str(line) for line in part.lines])
