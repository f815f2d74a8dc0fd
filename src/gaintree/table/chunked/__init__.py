"""Types a table that is too large for memory, from the value counts of its chunks."""
