"""Prunes a two-way tree of NODE records, in which children come after their parent.

A split costs its toll, the price of a leaf, and its charge times the strictness.
"""

import cython
import numpy as np
from cython import Py_ssize_t, double
from cython.cimports.gaintree.learners.compact.cuts_kernel import Node
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import uint8_t

from gaintree.tree import evidence

TIE = cython.declare(double, evidence.TIE)


def kept(
    nodes: Node[::1], strictness: double, price: double, most_leaves: Py_ssize_t
) -> np.ndarray:
    """Marks the splits that earn their costs, with the splits below them.

    While that leaves too many leaves, the last split that earns least is given up.
    """
    i: Py_ssize_t
    marks = np.zeros(nodes.shape[0], bool)
    kept: uint8_t[::1] = marks.view(np.uint8)
    earned: double[::1] = np.zeros(nodes.shape[0])
    n_too_many: Py_ssize_t = mark(nodes, strictness, price, earned, kept) - most_leaves
    if n_too_many <= 0:
        return marks
    margins = np.zeros(nodes.shape[0])
    margin: double[::1] = margins
    for i in range(nodes.shape[0]):
        own: double = nodes[i].gain - strictness * nodes[i].charge - nodes[i].toll
        margin[i] = INFINITY if nodes[i].fixed else own
    splits = np.flatnonzero(marks)[::-1]  # of equals, the later goes first
    turns = np.zeros(nodes.shape[0], np.intp)
    turns[splits[np.argsort(margins[splits], kind="stable")]] = np.arange(len(splits))
    # A split can go only after those below it, so it waits for the last of their turns.
    turn: Py_ssize_t[::1] = turns
    for i in range(nodes.shape[0] - 1, -1, -1):
        if kept[i]:
            turn[i] = max(turn[i], turn[nodes[i].left], turn[nodes[i].left + 1])
    free = splits[margins[splits] < np.inf]
    marks[free[np.argsort(turns[free], kind="stable")[:n_too_many]]] = False
    return marks


def tried(
    nodes: Node[::1], losses: double[:, ::1], strictnesses: double[::1], prices: double[::1]
) -> tuple:
    """Prunes at each strictness and price.

    Returns:
        For each line of `losses`, its sum over the leaves of each pruning; and their number.
    """
    i: Py_ssize_t
    line: Py_ssize_t
    row: Py_ssize_t
    column: Py_ssize_t
    found = np.zeros((losses.shape[0], strictnesses.shape[0], prices.shape[0]))
    sizes = np.zeros(found.shape[1:])
    sums: double[:, :, ::1] = found
    n_leaves: double[:, ::1] = sizes
    kept: uint8_t[::1] = np.zeros(nodes.shape[0], np.uint8)
    earned: double[::1] = np.zeros(nodes.shape[0])
    with cython.nogil:
        for row in range(strictnesses.shape[0]):
            for column in range(prices.shape[0]):
                n_leaves[row, column] = mark(nodes, strictnesses[row], prices[column], earned, kept)
                for line in range(losses.shape[0]):
                    sums[line, row, column] = losses[line, 0]
                for i in range(nodes.shape[0]):
                    left: Py_ssize_t = nodes[i].left
                    for line in range(losses.shape[0] if kept[i] else 0):
                        below: double = losses[line, left] + losses[line, left + 1]
                        sums[line, row, column] += below - losses[line, i]
    return found, sizes


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mark(
    nodes: Node[::1], strictness: double, price: double, earned: double[::1], kept: uint8_t[::1]
) -> Py_ssize_t:
    """Fills `kept`, and returns the number of leaves."""
    i: Py_ssize_t
    n_leaves: Py_ssize_t = 1
    for i in range(nodes.shape[0] - 1, -1, -1):
        if nodes[i].left >= 0:
            earned[i] = nodes[i].gain - strictness * nodes[i].charge - nodes[i].toll - price
            earned[i] += earned[nodes[i].left] + earned[nodes[i].left + 1]
            kept[i] = nodes[i].fixed or earned[i] > TIE * nodes[i].loss
            earned[i] = earned[i] if kept[i] else 0
    for i in range(nodes.shape[0]):
        n_leaves += kept[i]
        if nodes[i].left >= 0 and not kept[i]:
            kept[nodes[i].left] = kept[nodes[i].left + 1] = False
    return n_leaves
