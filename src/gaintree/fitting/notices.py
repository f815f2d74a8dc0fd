"""Signs that a tree is too good to be true."""

from collections.abc import Iterator

import numpy as np

from gaintree.errors import Notice, NoticeKind
from gaintree.fitting.draft import stump
from gaintree.sources.source import Source
from gaintree.tree.formatting import format_share
from gaintree.tree.schema import Kind, Schema
from gaintree.tree.split import Split
from gaintree.tree.tree import Tree

RARE_ROWS = 5  # a value in fewer is rare
MANY_VALUES = 20  # a textbook's table has only rare values
LARGE_TABLE = 1_000
AMPLE_LEAF = 10  # smaller leaves may fit their rows by chance
GIVEAWAY_SKILL, GIVEAWAY_SHARE = 0.95, 0.9


def rare_value_notices(tree: Tree, source: Source) -> Iterator[str]:
    """A notice for each column that the tree splits on although most of its values are rare."""
    for index in tree.used_columns:
        column = source.schema.columns[index]
        n_values = len(column.categories)
        if column.ordinal or n_values < MANY_VALUES:
            continue
        filled = source.n_rows * (1 - column.profile.blank_share if column.profile else 0)
        if 2 * (RARE_ROWS - 1) * n_values <= filled:
            continue
        by_value = Split(index, n_values, groups=tuple((code,) for code in range(n_values)))
        rows = source.count(stump(by_value, tree)).rows.total[1:]
        share = float(rows[rows < RARE_ROWS].sum() / rows.sum())
        if share > 0.5:
            yield Notice(
                f"The tree splits on {column.name!r}, which has {n_values:,} values, and "
                f"{format_share(share)} of its cells hold one that is in fewer than {RARE_ROWS} "
                "rows. Such a split fits these rows by heart, and says little of new ones. "
                "Name the column in `ignore`, or use the compact algorithm."
            )


def giveaway_notices(schema: Schema, tree: Tree) -> Iterator[str]:
    """A notice if the root's column alone accounts for nearly all of the target."""
    if tree.rows.total[0] < LARGE_TABLE or len(tree) == 1 or len(schema.columns) == 1:
        return
    column = tree.splits.column[0]
    alone = tree.pruned(tree.splits.column == column)
    leaves = alone.rows.take(np.flatnonzero(alone.is_leaf & (alone.rows.total >= AMPLE_LEAF)))
    whole = float(tree.target.deviance(leaves.pooled(np.zeros(len(leaves), np.int64), 1))[0])
    if not whole or leaves.total.sum() < GIVEAWAY_SHARE * tree.rows.total[0]:
        return
    skill = 1 - float(tree.target.deviance(leaves).sum()) / whole
    if skill >= GIVEAWAY_SKILL:
        yield Notice(
            f"Column {schema.columns[column].name!r} alone gives the answer away: it accounts for "
            f"{format_share(skill)} of the variation in {schema.target.name!r}. If it is known "
            "only after the outcome, or is made from it, name it in `ignore`."
        )


def date_notices(schema: Schema, tree: Tree) -> Iterator[str]:
    """A notice for each date that the tree cuts, since all later rows fall on one side."""
    for column in (schema.columns[index] for index in tree.used_columns):
        if column.kind is Kind.DATE:
            yield Notice(
                f"The tree cuts the date {column.name!r}, so later rows may differ from these. "
                "To test it on later rows, give `evaluate` that column as `time`.",
                kind=NoticeKind.CUT_DATE,
            )


def unbound_formula_notices(schema: Schema, tree: Tree) -> Iterator[str]:
    """A notice for each formula by which the tree may go against a monotone column."""
    monotone = {schema.columns[index].name for index, _ in tree.estimation.monotone}
    for column in (schema.columns[index] for index in tree.used_columns):
        for each in column.inputs if column.derivation else ():
            if each.name in monotone:
                yield Notice(
                    f"`monotone` holds for {each.name!r} only while {column.name!r} stays the "
                    f"same, and that is worked out from it. Give {column.name!r} a direction that "
                    "agrees, or leave it out."
                )
