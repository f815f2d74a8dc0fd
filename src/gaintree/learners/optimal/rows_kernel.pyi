from gaintree.learners.optimal.problem import SearchProblem
from gaintree.support.arrays import Flags, Ints

def pack(flags: Flags) -> Ints: ...

class Rowsets:
    words: int
    def __init__(self, problem: SearchProblem) -> None: ...
