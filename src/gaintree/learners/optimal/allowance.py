"""When the search must stop."""

import time
from dataclasses import dataclass

from gaintree.tree.evidence import Halt


class Halted(Exception):
    def __init__(self, cause: Halt) -> None:
        self.cause = cause


@dataclass(frozen=True)
class Allowance:
    deadline: float  # by `time.monotonic`
    memory: int

    def check(self, memory_used: int = 0) -> None:
        if memory_used > self.memory:
            raise Halted(Halt.MEMORY)
        if time.monotonic() >= self.deadline:
            raise Halted(Halt.TIME)
