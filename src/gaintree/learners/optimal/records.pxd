# The records that the kernels pass to each other.
#
# Weights are whole numbers. A tree's cost is `scale × errors + price × leaves`, so that one
# comparison ranks trees by errors and then by leaves. The errors that contradictory rows force on
# every tree, the floor, are left out of it.

from libc.stdint cimport int64_t, uint64_t

from gaintree.learners.optimal.machine cimport Buffer

cdef extern from *:
    const int64_t NO_COST "(INT64_MAX / 2)"  # above the cost of any tree
    const int NO_LIMIT "INT32_MAX"  # on leaves
    const int NO_COLUMN "(-1)"  # of a leaf

cdef enum:
    BATCH = 16  # the root tests that one sweep tries
    LANES = 32  # one for each side of each of them: first the left sides, then the right

cdef struct Techniques:
    bint cache
    bint class_bound
    bint contradiction_bound
    bint similarity_bound
    bint interval_bound
    bint few_leaves_bound
    bint stump_solver
    bint pair_solver
    bint sweep_solver

cdef struct Rules:
    int64_t scale
    int64_t price
    int64_t least_error  # the cost of getting the lightest row wrong
    int64_t min_leaf  # 0 where it rules out no tree
    Techniques use

# A tree's root. Rows pass the test if their code is at most `code` in an ordered column, or
# equal to it in any other. Each side may have up to so many leaves.
cdef struct Choice:
    int64_t cost
    int column
    int code
    int left_leaves
    int right_leaves

cdef struct Subproblem:
    uint64_t* rows  # a bit for each row
    uint64_t key
    int depth
    int leaves
    bint leaves_bind  # whether the leaves must be shared out between the sides
    int count
    int64_t weight
    int64_t floor  # as a cost
    int64_t leaf_cost
    bint solved
    Choice best  # until it is solved, just a lower bound on the cost

# A test that divides a subproblem, and the weight that passes it.
cdef struct Cut:
    int64_t weight
    int code

# Lower bounds on the costs of the two sides of a cut.
cdef struct Sides:
    int64_t weight
    int64_t left
    int64_t right

# Untried cuts of one column, between two that were tried.
cdef struct Span:
    int column
    int left_leaves
    int right_leaves
    bint nested  # whether each cut passes all the rows that the one before it does
    Py_ssize_t start
    Py_ssize_t stop
    Sides before
    Sides after

# The cut of a span that is being tried.
cdef struct Probe:
    Span span
    Py_ssize_t index
    Choice choice
    Sides sides
    int64_t slack  # how far past the limit a bound would still rule out more of the span

cdef struct Agenda:
    Rules* rules
    int64_t weight
    int64_t lower  # on the cost of every candidate
    int64_t floor  # to take off the sum of two sides, where their costs include it
    int64_t limit  # only a tree that costs less is wanted
    int64_t lowest  # the least of the bounds of the candidates that are done with
    Choice best
    Buffer cuts
    Py_ssize_t n_cuts
    Buffer spans  # a queue
    Py_ssize_t head
    Py_ssize_t tail

# A subproblem on the search's stack.
cdef struct Frame:
    Subproblem* whole
    Subproblem problem  # `whole`, but with fewer leaves if more could not be wanted
    int64_t ceiling  # the least that a tree with more leaves would cost
    int method
    int column  # the next to be tried
    int stop_column
    Agenda agenda
    bint probing
    Probe probe
    Subproblem sides[2]
    bint searched[2]
    Subproblem recent[2]  # the last left and right sides that were searched
    Buffer bits  # the rows of those four
    Frame* parent
    Frame* child

# Rows of one class and weight within one word of a bitset.
cdef struct Run:
    uint64_t mask
    int64_t weight
    int word
    int label

cdef struct Entry:
    Entry* next
    Subproblem problem

# A row's place in one column's order.
cdef struct Visit:
    int row
    short label
    short ends_value  # all ones if no later row has the same value, or else zero

cdef struct TestBatch:
    Probe probes[BATCH]
    int n_probes
    size_t count
    size_t n_classes
    int64_t largest  # sum of weights or sizes that a lane must hold
    int64_t min_leaf
    const int64_t* sizes  # of the rows
    int64_t most[LANES]  # the size that may pass a test
    void* lanes  # for each row; then for each class, its totals; then scratch for each class, twice
    int64_t as_leaf[LANES]  # the weight that a leaf gets right
    int64_t as_stump[LANES]  # the most that one test gets right, among the columns swept so far
