"""The tree as a program: SQL, Python and PMML."""
