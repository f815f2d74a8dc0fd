"""The words for how sure a split is."""

import numpy as np

from gaintree.render.wording.sentences import is_plain
from gaintree.support.arrays import Flags
from gaintree.tree.schema import Schema
from gaintree.tree.significance import ALPHA
from gaintree.tree.tree import Tree

TENTATIVE_SPLIT = "tentative split"
TENTATIVE_MEANING = "A tentative split may be chance: rows that do not differ could give as much."
P_VALUE_MEANING = (
    "A p-value is at most the chance that the search would find so much in rows that do not "
    f"differ. Up to {ALPHA}, a split is clear."
)
NOT_TESTED = (
    "This model was saved before splits were tested. Learn it again, or `refit` it, to test them."
)
LEAST_SHOWN = 0.001


def marked_tentative(schema: Schema, tree: Tree) -> Flags:
    """The splits to mark as tentative. A textbook's tree has no marks."""
    if is_plain(tree):
        return np.zeros(len(tree), bool)
    return tree.p_values(schema.columns) > ALPHA


def format_p_value(p_value: float) -> str:
    """Two digits, or more if that would put it on the wrong side of ALPHA."""
    if p_value < LEAST_SHOWN:
        return f"< {LEAST_SHOWN}"
    short = f"{p_value:.2g}"
    return f"{p_value:.4g}" if float(short) <= ALPHA < p_value else short


def evidence_sentence(p_value: float) -> str:
    """A sentence on how sure a split is."""
    figure = format_p_value(p_value)
    figure = f"p {figure}" if p_value < LEAST_SHOWN else f"p = {figure}"
    if p_value <= ALPHA:
        return f"The split is clear: chance would seldom give so much ({figure})."
    return f"The split is tentative: chance could give as much ({figure})."
