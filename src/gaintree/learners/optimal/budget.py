"""The time and the memory that the search may take."""

import time
from dataclasses import dataclass

from gaintree.tree.evidence import StopReason


class Halted(Exception):
    """The search has run out of its budget."""

    def __init__(self, cause: StopReason) -> None:
        self.cause = cause


@dataclass(frozen=True)
class SearchBudget:
    deadline: float  # by `time.monotonic`
    memory: int  # in bytes

    def check(self, memory_used: int = 0) -> None:
        """Raises `Halted` if either limit has been passed."""
        if memory_used > self.memory:
            raise Halted(StopReason.MEMORY)
        if time.monotonic() >= self.deadline:
            raise Halted(StopReason.TIME)
