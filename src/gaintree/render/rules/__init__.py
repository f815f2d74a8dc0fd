"""The tree as rules: one for each leaf, or the few that give one answer."""
