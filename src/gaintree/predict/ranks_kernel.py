"""Finds the rows at given ranks in every node of a tree, in one pass over the sorted rows."""

import cython
import numpy as np

Index = cython.typedef(cython.Py_ssize_t)

Progress = cython.struct(
    weight=cython.double,  # of the node's rows so far
    rows=cython.double,
    rank=cython.double,  # the next that is sought
    sought=Index,  # its place among all the ranks
    parent=Index,
)


def rows_at_ranks(
    parents: cython.const[cython.longlong][::1],
    nodes: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    rows: cython.const[cython.double][::1],
    starts: cython.const[cython.longlong][::1],
    ranks: cython.const[cython.double][::1],
) -> tuple:
    """For each rank, the first entry that takes its node's weight past it.

    An entry counts at its own node and at all those above. Node i seeks the ranks from `starts[i]`
    to `starts[i + 1]`, which ascend.

    Returns:
        The index of each rank's entry, or -1 if there is none; and the node's rows up to the rank.
    """
    found_array, places_array = np.full(len(ranks), -1, np.int64), np.zeros(len(ranks))
    found: cython.longlong[::1] = found_array
    places: cython.double[::1] = places_array
    memory: cython.uchar[::1] = np.zeros(len(parents) * cython.sizeof(Progress), np.uint8)
    progress: cython.pointer[Progress] = cython.cast(
        cython.pointer[Progress], cython.address(memory[0])
    )
    own: cython.pointer[Progress]
    never: cython.double = np.inf
    weight: cython.double
    n_rows: cython.double
    node: Index
    entry: Index
    with cython.nogil:
        for node in range(parents.shape[0]):
            own = progress + node
            own.parent, own.sought = parents[node], starts[node]
            own.rank = ranks[own.sought] if own.sought < starts[node + 1] else never
        for entry in range(nodes.shape[0]):
            node, weight, n_rows = nodes[entry], weights[entry], rows[entry]
            while node >= 0:
                own = progress + node
                own.weight += weight
                own.rows += n_rows
                while own.weight > own.rank:
                    found[own.sought] = entry
                    places[own.sought] = own.rows - n_rows * (own.weight - own.rank) / weight
                    own.sought += 1
                    own.rank = ranks[own.sought] if own.sought < starts[node + 1] else never
                node = own.parent
    return found_array, places_array
