"""The arithmetic behind a tree: as text, as a hand-out, and as the table of `gains`."""
