"""`compact`: the default learner. `docs/internals/compact.md` describes its method."""

from gaintree.learners.compact.learner import learn, learn_sizes
from gaintree.learners.compact.scoring import recipe

__all__ = ["learn", "learn_sizes", "recipe"]
