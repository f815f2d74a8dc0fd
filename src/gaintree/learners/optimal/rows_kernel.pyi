from gaintree.learners.optimal.problem import Problem
from gaintree.support.arrays import Flags, Ints

def pack(flags: Flags) -> Ints: ...

class Rowsets:
    words: int
    def __init__(self, problem: Problem) -> None: ...
