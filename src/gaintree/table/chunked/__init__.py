"""Types a table that is too large for memory, from a survey of its chunks."""
