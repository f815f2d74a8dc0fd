"""Trees that were made elsewhere: a nested dict, or a fitted scikit-learn tree."""
