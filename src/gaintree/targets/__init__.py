"""The kinds of target, a file for each. `kinds.py` lists them, and chooses among them."""
