# Scores the two sides of a split while groups of a count table move from one to the other.
#
# A side's purity is a sum over its classes, so a move costs only the entries moved. A split's gain,
# times the node's weight, is its branches' purities less the node's:
#
#     entropy    sum(c log c) - w log w       c: a class's weight, w: the side's
#     Gini       sum(c c) / w
#     variance   s s / w                      s: the sum of the targets, held like a single class

from libc.math cimport log2

from gaintree.counts.tally_kernel cimport Tally

cdef enum:
    TABLED_LOGS = 16384

cdef struct Class:
    double left, right, left_term, right_term

cdef struct Sides:
    bint entropy, variance  # Gini, if neither
    const double* logs    # x log x for whole x below TABLED_LOGS
    Class* classes
    bint few              # at most two classes: summed afresh, which is as quick and more exact
    double left_weight, right_weight, left_rows, right_rows, left_sum, right_sum

cdef inline double x_log_x(const double* logs, double x) noexcept nogil:
    if x <= 0:
        return 0
    if x < TABLED_LOGS and <int>x == x:
        return logs[<int>x]
    return x * log2(x)

cdef inline double term(Sides* sides, double amount) noexcept nogil:
    return x_log_x(sides.logs, amount) if sides.entropy else amount * amount

cdef inline double purity(Sides* sides, double terms, double weight) noexcept nogil:
    if sides.entropy:
        return terms - x_log_x(sides.logs, weight)
    if weight <= 0:
        return 0
    if not sides.variance:
        return min(terms / weight, weight)  # rounding must not flatter a side of tiny weight
    return terms / weight

cdef inline double group_purity(Sides* sides, Tally* tally, Py_ssize_t group) noexcept nogil:
    cdef double terms = 0
    cdef Py_ssize_t entry
    for entry in range(tally.groups[group].first_entry, tally.groups[group + 1].first_entry):
        terms += term(sides, tally.entries[entry].amount)
    return purity(sides, terms, tally.groups[group].weight)

cdef inline double both_purities(Sides* sides) noexcept nogil:
    if sides.few:
        sides.left_sum = term(sides, sides.classes[0].left) + term(sides, sides.classes[1].left)
        sides.right_sum = term(sides, sides.classes[0].right) + term(sides, sides.classes[1].right)
    return (
        purity(sides, sides.left_sum, sides.left_weight)
        + purity(sides, sides.right_sum, sides.right_weight)
    )

cdef inline void move(Sides* sides, Tally* tally, Py_ssize_t group, double leftward) noexcept nogil:
    # `leftward` is 1, or -1 to move the group back.
    cdef Py_ssize_t entry
    cdef Class* moved
    cdef double left_term, right_term
    sides.left_weight += leftward * tally.groups[group].weight
    sides.right_weight -= leftward * tally.groups[group].weight
    sides.left_rows += leftward * tally.groups[group].rows
    sides.right_rows -= leftward * tally.groups[group].rows
    for entry in range(tally.groups[group].first_entry, tally.groups[group + 1].first_entry):
        moved = sides.classes + tally.entries[entry].label
        moved.left += leftward * tally.entries[entry].amount
        moved.right -= leftward * tally.entries[entry].amount
        if not sides.few:
            left_term, right_term = term(sides, moved.left), term(sides, moved.right)
            sides.left_sum = sides.left_sum - moved.left_term + left_term
            sides.right_sum = sides.right_sum - moved.right_term + right_term
            moved.left_term, moved.right_term = left_term, right_term
