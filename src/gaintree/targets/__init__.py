"""The kinds of target, a file for each. `base.Target` says what a kind must provide."""

from gaintree.targets.classes import Classes
from gaintree.targets.means import Means
from gaintree.targets.rates import Rates
from gaintree.targets.times import Times
from gaintree.tree.schema import Column
from gaintree.tree.target import Target

__all__ = ["Classes", "Means", "Rates", "Target", "Times", "target_of"]


def target_of(column: Column) -> Target:
    """The target for a column that is predicted by itself: its mean, or else its classes."""
    return (Means if column.numeric else Classes).of(column)


def target_named(name: object) -> type[Target] | None:
    return next((k for k in (Classes, Means, Rates, Times) if k.kind_name == name), None)
