"""Says what a lower bound on cost proves about errors and leaves."""

from gaintree.learners.optimal.problem import SearchProblem
from gaintree.tree.evidence import TIE, Certificate, Halt


def certify(
    problem: SearchProblem,
    errors: int,
    leaves: int,
    lower: int,
    most_leaves: int,
    halt: Halt | None,
) -> Certificate:
    """For a tree of these errors and leaves, when no tree costs less than `lower`."""
    weighed = float(errors * problem.unit)
    # With rounded weights, a tree of fewer errors could hide behind the price of its leaves.
    hidden = problem.price * most_leaves + problem.noise
    sharp = not problem.noise or hidden < min(int(problem.weights.min()), TIE * problem.weight)
    if lower >= problem.cost(errors, leaves) and (sharp or errors == problem.floor):
        return Certificate(True, weighed, weighed, leaves, halt)
    least_errors = problem.floor + max(0, -((hidden - lower) // problem.scale))
    for_leaves = lower - problem.cost(errors, 0) - problem.noise
    least_leaves = max(1, -(-for_leaves // problem.price))
    return Certificate(False, weighed, float(least_errors * problem.unit), least_leaves, halt)
