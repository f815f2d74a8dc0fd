"""What is known of each subproblem that was searched, shared between threads."""

import cython
from cython.cimports.cpython.pythread import (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)
from cython.cimports.gaintree.learners.optimal.records import Entry, Subproblem
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import calloc, free, malloc
from cython.cimports.libc.string import memcmp, memcpy


class Cache:
    """A hash table. Entries keep all their rows, so a collision cannot spoil a proof.

    They are laid end to end in blocks, each of which starts with a link to the one before.
    """

    def __init__(self, words: cython.size_t) -> None:
        self.row_bytes = words * cython.sizeof(uint64_t)
        self.lock = PyThread_allocate_lock()
        if not self.lock or not self.add_buckets():
            raise MemoryError

    def __dealloc__(self) -> None:
        while self.block:
            earlier = cython.cast(cython.pp_char, self.block)[0]
            free(self.block)
            self.block = earlier
        free(self.buckets)
        if self.lock:
            PyThread_free_lock(self.lock)

    def memory(self) -> int:
        return self.used

    def recall(self, problem: cython.pointer[Subproblem]) -> cython.void:
        """Sets the subproblem's key, and adds what is known of it."""
        word: cython.size_t
        mix: uint64_t = cython.cast(uint64_t, 0x9E3779B97F4A7C15)
        key: uint64_t = (cython.cast(uint64_t, problem.depth) << 32 | problem.leaves) * mix
        for word in range(self.row_bytes // cython.sizeof(uint64_t)):
            key = (key ^ key >> 32 ^ problem.rows[word]) * mix
        problem.key = (key ^ key >> 32) * mix >> 16
        PyThread_acquire_lock(self.lock, WAIT_LOCK)
        entry = self.find(problem)
        if entry:
            _merge(problem, cython.address(entry.problem))
        PyThread_release_lock(self.lock)

    def store(self, problem: cython.pointer[Subproblem]) -> cython.int:
        PyThread_acquire_lock(self.lock, WAIT_LOCK)
        entry = self.find(problem)
        if entry:
            _merge(cython.address(entry.problem), problem)
        else:
            entry = self.insert(problem)
        PyThread_release_lock(self.lock)
        if not entry:
            raise MemoryError
        return 0

    def find(self, problem: cython.pointer[Subproblem]) -> cython.pointer[Entry]:
        entry = self.buckets[problem.key & (self.n_buckets - 1)]
        while entry and not (
            entry.problem.key == problem.key
            and entry.problem.depth == problem.depth
            and entry.problem.leaves == problem.leaves
            and memcmp(entry.problem.rows, problem.rows, self.row_bytes) == 0
        ):
            entry = entry.next
        return entry

    def insert(self, problem: cython.pointer[Subproblem]) -> cython.pointer[Entry]:
        if self.n_entries == self.n_buckets and not self.add_buckets():
            return cython.NULL
        size: cython.size_t = cython.sizeof(Entry) + self.row_bytes
        if self.block_used + size > self.block_size:
            block_size: cython.size_t = 8 * size + self.used // 16
            block = cython.cast(cython.p_char, malloc(block_size))
            if not block:
                return cython.NULL
            cython.cast(cython.pp_char, block)[0] = self.block
            self.block, self.block_size = block, block_size
            self.block_used = cython.sizeof(uint64_t)
        entry = cython.cast(cython.pointer[Entry], self.block + self.block_used)
        self.block_used += size
        self.used += size
        self.n_entries += 1
        entry.problem = problem[0]
        entry.problem.rows = cython.cast(cython.pointer[uint64_t], entry + 1)
        memcpy(entry.problem.rows, problem.rows, self.row_bytes)
        _link(entry, self.buckets, self.n_buckets)
        return entry

    def add_buckets(self) -> cython.bint:
        index: cython.size_t
        n_buckets: cython.size_t = 2 * self.n_buckets if self.n_buckets else 256
        buckets = cython.cast(
            cython.pointer[cython.pointer[Entry]], calloc(n_buckets, cython.sizeof(cython.p_void))
        )
        if not buckets:
            return False
        for index in range(self.n_buckets):
            while self.buckets[index]:
                entry = self.buckets[index]
                self.buckets[index] = entry.next
                _link(entry, buckets, n_buckets)
        free(self.buckets)
        self.used += (n_buckets - self.n_buckets) * cython.sizeof(cython.p_void)
        self.buckets, self.n_buckets = buckets, n_buckets
        return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _link(
    entry: cython.pointer[Entry],
    buckets: cython.pointer[cython.pointer[Entry]],
    n_buckets: cython.size_t,
) -> cython.void:
    entry.next = buckets[entry.problem.key & (n_buckets - 1)]
    buckets[entry.problem.key & (n_buckets - 1)] = entry


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge(problem: cython.pointer[Subproblem], other: cython.pointer[Subproblem]) -> cython.void:
    if other.solved or other.best.cost > problem.best.cost:
        problem.solved, problem.best = other.solved, other.best
