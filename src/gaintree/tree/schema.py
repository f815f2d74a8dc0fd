"""What a table's columns and its target are. The schema is saved with the model."""

from dataclasses import dataclass

from gaintree.tree.column import Column, Value
from gaintree.tree.target import Target


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]  # those that a tree may split on, in the table's order
    target: Target
    inputs: tuple[str, ...]  # every training column but the target and weights, for unnamed rows

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.target.categories
