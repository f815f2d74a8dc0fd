"""Checks one field of every node at once, and still names the node that is at fault."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from gaintree.errors import DamagedModel
from gaintree.support.arrays import Array, Flags, Floats, Ints

TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
INFINITIES = {"inf": np.inf, "-inf": -np.inf}  # JSON has none, so they are written as text


@dataclass(frozen=True)
class NodeFields:
    """The unchecked JSON values of one field, across many nodes."""

    values: list[Any]
    nodes: Ints  # the node that each value came from
    name: str

    def require(self, holds: Flags, otherwise: str) -> None:
        if not holds.all():
            node = self.nodes[np.argmin(holds)]
            raise DamagedModel(f"at node {node}, {self.name!r} {otherwise}")

    def typed(self, *types: type) -> Self:
        if not set(map(type, self.values)) <= set(types):
            right = np.array([type(value) in types for value in self.values])
            self.require(right, f"is missing or holds what is not {TYPE_NAMES[types[-1]]}")
        return self

    def field(self, name: str, default: object = None) -> Self:
        """Takes a field out of each of these objects."""
        return type(self)([each.pop(name, default) for each in self.values], self.nodes, name)

    def select(self, chosen: Flags) -> Self:
        values = [self.values[index] for index in np.flatnonzero(chosen).tolist()]
        return type(self)(values, self.nodes[chosen], self.name)

    def every(self, first: int, step: int) -> Self:
        return type(self)(self.values[first::step], self.nodes[first::step], self.name)

    def lengths(self) -> Ints:
        return np.fromiter(map(len, self.values), np.int64, len(self.values))

    def flattened(self) -> tuple[Self, Ints]:
        """Joins these values, which must be lists.

        Returns:
            Their items end to end, and the length of each list.
        """
        lengths = self.typed(list).lengths()
        items = list(chain.from_iterable(self.values))
        return type(self)(items, np.repeat(self.nodes, lengths), self.name), lengths

    def decoded(self, words: dict[str, Any]) -> Self:
        """The values, with each of these words replaced by what it stands for."""
        values = [words.get(each, each) if type(each) is str else each for each in self.values]
        return type(self)(values, self.nodes, self.name)

    def flags(self) -> Flags:
        return np.array(self.typed(bool).values, bool)

    def indices(self, stop: int | Ints, start: int = 0) -> Ints:
        """The values as whole numbers, which must be from `start` up to, but not at, `stop`."""
        values = self.typed(int)._array(np.int64)
        self.require((start <= values) & (values < stop), "holds an index that is out of range")
        return values.astype(np.int32)

    def finite(self) -> Floats:
        values = self.typed(int, float)._array(np.float64)
        self.require(np.isfinite(values), "holds a number that is too large")
        return values

    def numbers(self) -> Floats:
        """The values as floats, which may be infinite, with NaN for null."""
        return self.decoded(INFINITIES).typed(type(None), int, float)._array(np.float64)

    def _array(self, dtype: type) -> Array:
        try:
            return np.array(self.values, dtype)
        except OverflowError:
            small = [type(value) is not int or abs(value) < 2**63 for value in self.values]
            self.require(np.array(small), "holds a number that is too large")
            raise


def json_numbers(values: Floats) -> list[Any]:
    """Floats for JSON, with null for NaN and text for an infinity."""
    numbers = values.astype(object)
    numbers[np.isnan(values)] = None
    for word, infinity in INFINITIES.items():
        numbers[values == infinity] = word
    return numbers.tolist()


def ascends(values: Array, nodes: Ints) -> Flags:
    """Whether each value is the first of its node, or above the one before."""
    fine = np.ones(len(values), bool)
    fine[1:] = (nodes[1:] != nodes[:-1]) | (values[1:] > values[:-1])
    return fine
