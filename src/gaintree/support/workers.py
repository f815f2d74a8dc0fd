"""Runs kernel calls on several threads."""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Self, TypeVar

from gaintree.support.cgroups import core_quota

Task = TypeVar("Task")
Result = TypeVar("Result")

# Below this many cells, handing work to another thread costs more than it saves.
MIN_PARALLEL_CELLS = 50_000


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, core_quota()))


class Workers:
    """A pool of threads. Keep each task well under a second, as Ctrl-C waits for it to end."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or usable_cores()
        self._pool = ThreadPoolExecutor(max(self.threads - 1, 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], cells: int = MIN_PARALLEL_CELLS
    ) -> list[Result]:
        """The result of `work` for each task, in order. `cells` is the size of the whole job."""
        if self.threads == 1 or len(tasks) < 2 or cells < MIN_PARALLEL_CELLS:
            return [work(task) for task in tasks]
        waiting = deque(enumerate(tasks))
        results: dict[int, Result] = {}
        errors: dict[int, Exception] = {}

        def take_tasks() -> None:
            with suppress(IndexError):  # none is left
                while not errors:
                    place, task = waiting.popleft()
                    try:
                        results[place] = work(task)
                    except Exception as error:
                        errors[place] = error

        # The caller works too, since waking a thread for each task takes as long as a short one.
        others = [self._pool.submit(take_tasks) for _ in range(min(self.threads, len(tasks)) - 1)]
        try:
            take_tasks()
        finally:
            waiting.clear()
            wait([other for other in others if not other.cancel()])
        if errors:
            raise errors[min(errors)]  # the first, as on one thread
        return [results[place] for place in range(len(tasks))]
