"""`compact`: the default learner. `docs/internals/compact.md` describes its method."""

from gaintree.learners.compact.learner import learn, learn_sizes
from gaintree.learners.compact.scoring import recipe
from gaintree.learners.compact.tuning import FEW_ROWS

__all__ = ["FEW_ROWS", "learn", "learn_sizes", "recipe"]
