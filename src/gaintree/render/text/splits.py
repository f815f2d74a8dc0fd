"""The evidence for each split, as records that print as a table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gaintree.render.wording.evidence import NOT_TESTED, P_VALUE_MEANING, format_p_value
from gaintree.tree.records import Records
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name
from gaintree.tree.significance import ALPHA
from gaintree.tree.tree import Tree


@dataclass(frozen=True)
class SplitEvidence:
    """How sure one split is. `p_value` and `clear` are None in a model of an older format."""

    node: int  # its number
    column: str
    p_value: float | None
    clear: bool | None


@dataclass(frozen=True, repr=False)
class SplitsEvidence(Records[SplitEvidence]):
    """A tree's splits, in the order of their nodes."""

    shown: Mapping[str, str]  # what people see of each column

    def cells(self) -> list[list[str]]:
        rows = [["node", "column", "p-value", "evidence"]]
        for each in self:
            p_value = "" if each.p_value is None else format_p_value(each.p_value)
            verdict = {None: "", True: "clear", False: "tentative"}[each.clear]
            rows.append([str(each.node), self.shown[each.column], p_value, verdict])
        return rows

    def notes(self) -> list[str]:
        if not self:
            return ["The tree has no splits."]
        return [NOT_TESTED if self[0].p_value is None else P_VALUE_MEANING]


def splits_evidence(schema: Schema, tree: Tree) -> SplitsEvidence:
    p_values, records = tree.p_values(schema.columns).tolist(), []
    inner = np.flatnonzero(~tree.is_leaf)
    for node in inner[np.argsort(tree.numbers[inner])].tolist():
        p_value = None if math.isnan(p_values[node]) else p_values[node]
        clear = None if p_value is None else p_value <= ALPHA
        name = schema.columns[tree.splits.column[node]].name
        records.append(SplitEvidence(tree.numbers.item(node), name, p_value, clear))
    shown = {column.name: brief_name(column) for column in schema.columns}
    return SplitsEvidence(tuple(records), shown)
