"""`compact`: the tree with the best probabilities or means for its size. See docs/compact.md."""

from gaintree.learners.compact.learner import learn, learn_sizes
from gaintree.learners.compact.scoring import recipe
from gaintree.learners.compact.tuning import FEW_ROWS

__all__ = ["FEW_ROWS", "learn", "learn_sizes", "recipe"]
