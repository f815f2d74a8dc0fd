"""What the learners share: growth, pruning and folds."""
