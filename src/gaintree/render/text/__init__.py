"""The tree in words: an outline, rules, a nested dict and the worksheet."""
