"""Estimators for scikit-learn, which follow its conventions where they differ from gaintree's."""

try:
    from gaintree.sklearn.estimators import TreeClassifier, TreeRegressor
except ImportError as error:
    raise ImportError(
        "gaintree.sklearn needs scikit-learn 1.6 or later. "
        "Install it with: pip install --upgrade scikit-learn"
    ) from error

__all__ = ["TreeClassifier", "TreeRegressor"]
