"""The textbook's arithmetic for the node that was last grown."""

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


def lesson_of(snapshot: Snapshot) -> Lesson:
    """The worksheet of the node that a step split, with the splits tried on each column."""
    tables, tree, schema = snapshot.tables, snapshot.tree, snapshot.tables.schema
    index, table = index_of(tree, snapshot.step.node), tables.source.table
    node = tables.splitter(tree, index)
    members = node.counter.training.members or NodeMembers(np.arange(len(table)))
    worker = NodeWorker(tree, index, table, members, node.recipe.method)
    sheet = NodeSheet(schema, wording_of(tree), index, worker.in_full(node.candidates, node.recipe))

    opening = SheetPart("The rows here", lines=[*sheet.summary(), tree.method.rule])
    parts = [opening, *sheet.columns_worked(), sheet.comparison(with_ratio=False)]
    title = f"Node {node.number}: {path_text(schema, tree, index) or 'all rows'}"
    return Lesson(title, [_sheet(part) for part in parts], sheet.why_chosen())


def _sheet(part: SheetPart) -> Sheet:
    table = [[cell.strip() for cell in row] for row in part.table]
    return Sheet(part.heading, table, part.best_row, [str(line) for line in part.lines])
