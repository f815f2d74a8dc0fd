cimport cython
from libc.stdint cimport int32_t, uint64_t

from gaintree.counts.layout cimport Column, Rows, resize
from gaintree.counts.sort_kernel cimport Sorter

cdef struct Group:
    int32_t code
    int32_t first_entry
    double weight
    double rows           # the real ones

cdef struct Entry:
    Py_ssize_t label
    double amount

cdef struct Tally:
    Group* groups
    Entry* entries
    Py_ssize_t n_groups
    Py_ssize_t n_entries
    Py_ssize_t capacity

@cython.final
cdef class Counter:
    cdef Tally tally
    cdef Py_ssize_t n_classes
    cdef int class_bits
    cdef double centre
    cdef double* cells
    cdef uint64_t* marks
    cdef Py_ssize_t n_cells
    cdef int32_t* entry_of_class
    cdef Sorter sorter

    cdef int read(self, void* table, bint whole, Py_ssize_t n_codes, Py_ssize_t width) except -1 nogil
    cdef int count(self, Column* column, Rows rows) except -1 nogil
    cdef void count_in_cells(self, Column* column, Rows rows, Py_ssize_t n_words) noexcept nogil
    cdef void count_in_marks(self, Column* column, Rows rows, Py_ssize_t n_words) noexcept nogil
    cdef int count_by_sorting(self, Column* column, Rows rows) except -1 nogil

# Callers fill a copy of a Tally, whose sizes can stay in registers.

cdef inline int empty(Tally* tally, Py_ssize_t n_entries) except -1 nogil:
    # Empties a tally, and makes room for so many entries.
    if n_entries >= tally.capacity:
        resize(&tally.groups, (n_entries + 1) * sizeof(Group))
        resize(&tally.entries, (n_entries + 1) * sizeof(Entry))
        tally.capacity = n_entries + 1
    tally.n_groups = tally.n_entries = 0
    return 0

cdef inline Tally closed(Tally tally) noexcept nogil:
    tally.groups[tally.n_groups].first_entry = tally.n_entries
    return tally

cdef inline void open_group(Tally* tally, Py_ssize_t code) noexcept nogil:
    tally.groups[tally.n_groups] = Group(code, tally.n_entries, 0, 0)
    tally.n_groups += 1

cdef inline void add_cell(
    Tally* tally, Py_ssize_t code, Py_ssize_t label, double weight, double amount
) noexcept nogil:
    if tally.n_groups == 0 or tally.groups[tally.n_groups - 1].code != code:
        tally.groups[tally.n_groups] = Group(code, tally.n_entries, weight, weight)
        tally.n_groups += 1
    else:
        tally.groups[tally.n_groups - 1].weight += weight
        tally.groups[tally.n_groups - 1].rows += weight
    tally.entries[tally.n_entries] = Entry(label, amount)
    tally.n_entries += 1

cdef inline void add_row(Counter counter, Tally* tally, Rows rows, Py_ssize_t row) noexcept nogil:
    # Adds a row to the last group, joining its class's entry if the group has one.
    cdef double weight = rows.weights[row] if rows.weights else 1.0
    cdef Py_ssize_t label = rows.labels[row] if rows.labels else 0
    cdef double amount = weight if rows.labels else weight * (rows.targets[row] - counter.centre)
    cdef Group* group = tally.groups + tally.n_groups - 1
    cdef Py_ssize_t entry = counter.entry_of_class[label]
    group.weight += weight
    group.rows += rows.counts[row] if rows.counts else weight
    if group.first_entry <= entry < tally.n_entries and tally.entries[entry].label == label:
        tally.entries[entry].amount += amount
        return
    entry = tally.n_entries
    tally.n_entries += 1
    if counter.n_classes == 2 and label == 0 and entry > group.first_entry:
        tally.entries[entry] = tally.entries[entry - 1]
        counter.entry_of_class[1] = entry
        entry -= 1
    counter.entry_of_class[label] = entry
    tally.entries[entry] = Entry(label, amount)
