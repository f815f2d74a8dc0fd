# Scores the two sides of a split while groups of a count table move from one to the other.
#
# A side's purity is a sum over its classes, so a move costs only the entries moved. A split's gain,
# times the node's weight, is its branches' purities less the node's:
#
#     entropy    sum(c log c) - w log w       c: a class's weight, w: the side's
#     Gini       sum(c c) / w
#     variance   s s / w                      s: the sum of the targets, held like a single class
#     Poisson    2 s log(s / w)               the same, where s is the events and w the exposure

from libc.math cimport log, log2

from gaintree.counts.tally_kernel cimport Entry, Group, Tally

cdef enum:
    TABLED_LOGS = 16384

cdef struct Class:
    double left, right, left_term, right_term

cdef struct Sides:
    bint entropy, summed  # Gini, if neither; with `summed`, the rows have targets and no classes
    bint poisson          # if they are summed: that deviance, and not variance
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
    if sides.entropy:
        return x_log_x(sides.logs, amount)
    return amount if sides.poisson else amount * amount

cdef inline double purity(Sides* sides, double terms, double weight) noexcept nogil:
    if sides.entropy:
        return terms - x_log_x(sides.logs, weight)
    if weight <= 0:
        return 0
    if sides.poisson:
        return 2 * terms * log(terms / weight) if terms > 0 else 0
    if not sides.summed:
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

cdef inline double split_info(Sides* sides, double weight, double left, double apart) noexcept nogil:
    cdef double parts = x_log_x(sides.logs, left) + x_log_x(sides.logs, weight - left - apart)
    return (x_log_x(sides.logs, weight) - parts - x_log_x(sides.logs, apart)) / weight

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

cdef inline void total_of_two(Sides* sides, Tally* tally, Py_ssize_t first) noexcept nogil:
    # Adds up two classes on the right: in registers, and with no jump on the class.
    cdef double zeros = 0, ones = 0, one
    cdef Py_ssize_t entry
    for entry in range(tally.groups[first].first_entry, tally.n_entries):
        one = tally.entries[entry].amount * tally.entries[entry].label
        zeros += tally.entries[entry].amount - one
        ones += one
    sides.classes[0].right, sides.classes[1].right = zeros, ones

# With two classes or none, most cuts are ruled out with no logarithm or division. If the sides
# weigh L and R, together W, and have l and r of class 0, then with d = lR - rL a cut gains
#
#     d d / (L R W)   in variance, twice that in Gini impurity,
#     in entropy no more than its chi-squared, in nats, and in deviance no more than twice that.

cdef struct Cuts:
    Py_ssize_t start, stop  # the groups after which a cut may come
    double least_weight, least_rows  # on each side
    double bar              # that d d / (L R) must reach
    Py_ssize_t tried        # how many were allowed, ruled out or not

cdef inline double bar_scale(Sides* sides) noexcept nogil:
    # What turns a gain into a bar, and leaves room for rounding.
    cdef double weight = sides.left_weight + sides.right_weight
    cdef double zeros = sides.classes[0].left + sides.classes[0].right
    cdef double ones = sides.classes[1].left + sides.classes[1].right
    if sides.entropy:
        return 0.999999 * log(2) * zeros * ones / weight
    if sides.poisson:
        return 0.999999 * zeros / 2
    return 0.999999 * (weight if sides.summed else weight / 2)

cdef inline Py_ssize_t next_cut(Sides* sides, Tally* tally, Py_ssize_t group, Cuts* cuts) noexcept nogil:
    # Moves groups left up to the next that is worth a cut after it, and returns that, or `stop`.
    if sides.few:
        return next_cut_of_two(sides, tally, group, cuts)
    for group in range(group, cuts.stop):
        move(sides, tally, group, 1)
        if is_allowed(sides, group, cuts):
            cuts.tried += 1
            return group
    return cuts.stop

cdef inline bint is_allowed(Sides* sides, Py_ssize_t group, Cuts* cuts) noexcept nogil:
    return (
        group >= cuts.start
        and sides.left_weight >= cuts.least_weight and sides.right_weight >= cuts.least_weight
        and sides.left_rows >= cuts.least_rows and sides.right_rows >= cuts.least_rows
    )

cdef inline Py_ssize_t next_cut_of_two(
    Sides* shared, Tally* tally, Py_ssize_t group, Cuts* shared_cuts
) noexcept nogil:
    # `next_cut` for at most two classes. It works on copies, which can stay in registers.
    cdef Sides sides = shared[0]
    cdef Cuts cuts = shared_cuts[0]
    cdef Class zeros = sides.classes[0], ones = sides.classes[1]
    cdef Group* own
    cdef Entry* first
    cdef Entry* last
    cdef double zero, one, gap
    while group < cuts.stop:
        own = tally.groups + group
        first, last = tally.entries + own.first_entry, tally.entries + own[1].first_entry - 1
        zero, one = first.amount * (1 - first.label), last.amount * last.label
        zeros.left += zero
        zeros.right -= zero
        ones.left += one
        ones.right -= one
        sides.left_weight += own.weight
        sides.right_weight -= own.weight
        sides.left_rows += own.rows
        sides.right_rows -= own.rows
        if is_allowed(&sides, group, &cuts):
            cuts.tried += 1
            gap = zeros.left * sides.right_weight - zeros.right * sides.left_weight
            if not gap * gap < cuts.bar * sides.left_weight * sides.right_weight:
                break
        group += 1
    sides.classes[0], sides.classes[1] = zeros, ones
    shared[0] = sides
    shared_cuts.tried = cuts.tried
    return group
