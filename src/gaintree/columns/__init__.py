"""One column at a time: the part that it plays, its kind, and its cells as learners take them."""
