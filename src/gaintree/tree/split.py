"""A node's question: which branch each value takes. One record serves every algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from gaintree.support.arrays import Flags, Floats, Ints, offsets, spans

LEAF = -1  # in place of a column
STOP = -1  # in place of a branch: the row ends here and gets this node's answer
BLEND = -2  # in place of a branch: the row takes them all, in proportion to their weights


@dataclass(frozen=True)
class Split:
    """One node's test of one column, which sends each value to a branch.

    A number takes the first branch `i` with `value <= cuts[i]`, or else branch `len(cuts)`.
    A category takes the branch whose group holds its code, or else `unseen`. Blanks may have a
    branch to themselves: it is the last, and has no range, or an empty group.
    """

    column: int
    n_branches: int
    cuts: tuple[float, ...] = ()  # ascending; never NaN or +inf
    groups: tuple[tuple[int, ...], ...] = ()  # for a category column, one for each branch
    blank: int = STOP
    unseen: int = STOP
    saw_blank: bool = False  # whether `blank` was learned from blanks that reached this node
    saw_other: bool = False  # whether values too rare to be in a group took `unseen` in training
    # Whether blanks outnumbered the values that took their branch. It changes only the wording.
    mostly_blank: bool = field(default=False, compare=False)

    @property
    def n_value_branches(self) -> int:
        """The number of branches, without any that only blanks take."""
        return sum(map(bool, self.groups)) or len(self.cuts) + 1


@dataclass(frozen=True, eq=False)
class Splits:
    """The Split of each of many nodes, as flat arrays that kernels can read."""

    column: Ints  # int32, like the next three; LEAF where there is no split
    n_branches: Ints
    blank: Ints
    unseen: Ints
    saw_blank: Flags
    saw_other: Flags
    mostly_blank: Flags
    cut_start: Ints  # int64; node i owns cuts[cut_start[i]:cut_start[i + 1]]
    cuts: Floats
    route_start: Ints  # int64; where each node's entries start in the next two, which are int32
    route_codes: Ints  # ascending within a node; a split on categories has at least one
    route_branches: Ints

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, node: int) -> Split | None:
        if self.column[node] == LEAF:
            return None
        routes = slice(self.route_start[node], self.route_start[node + 1])
        codes, branches = self.route_codes[routes].tolist(), self.route_branches[routes].tolist()
        groups: list[list[int]] = [[] for _ in range(self.n_branches[node] if codes else 0)]
        for code, branch in zip(codes, branches, strict=True):
            groups[branch].append(code)
        return Split(
            column=int(self.column[node]),
            n_branches=int(self.n_branches[node]),
            cuts=tuple(self.cuts[self.cut_start[node] : self.cut_start[node + 1]].tolist()),
            groups=tuple(map(tuple, groups)),
            blank=int(self.blank[node]),
            unseen=int(self.unseen[node]),
            saw_blank=bool(self.saw_blank[node]),
            saw_other=bool(self.saw_other[node]),
            mostly_blank=bool(self.mostly_blank[node]),
        )

    @classmethod
    def of(cls, splits: Sequence[Split | None]) -> Self:
        records = [split or Split(LEAF, 0) for split in splits]
        routes = [
            sorted((code, branch) for branch, group in enumerate(split.groups) for code in group)
            for split in records
        ]
        return cls(
            column=np.array([split.column for split in records], np.int32),
            n_branches=np.array([split.n_branches for split in records], np.int32),
            blank=np.array([split.blank for split in records], np.int32),
            unseen=np.array([split.unseen for split in records], np.int32),
            saw_blank=np.array([split.saw_blank for split in records], bool),
            saw_other=np.array([split.saw_other for split in records], bool),
            mostly_blank=np.array([split.mostly_blank for split in records], bool),
            cut_start=offsets(np.array([len(split.cuts) for split in records], np.int64)),
            cuts=np.array([cut for split in records for cut in split.cuts], np.float64),
            route_start=offsets(np.array([len(route) for route in routes], np.int64)),
            route_codes=np.array([code for route in routes for code, _ in route], np.int32),
            route_branches=np.array([branch for route in routes for _, branch in route], np.int32),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        fields = {
            name: offsets(np.concatenate([np.diff(getattr(part, name)) for part in parts]))
            if name.endswith("_start")
            else np.concatenate([getattr(part, name) for part in parts])
            for name in cls.__dataclass_fields__
        }
        return cls(**fields)  # type: ignore[arg-type]

    def take(self, nodes: Ints, kept: Flags) -> Self:
        """The splits of these nodes, with a leaf in place of each that is not `kept`."""
        n_cuts = np.diff(self.cut_start)[nodes] * kept
        n_routes = np.diff(self.route_start)[nodes] * kept
        routes = spans(self.route_start[nodes], n_routes)
        return type(self)(
            column=np.where(kept, self.column[nodes], LEAF),
            n_branches=self.n_branches[nodes] * kept,
            blank=np.where(kept, self.blank[nodes], STOP),
            unseen=np.where(kept, self.unseen[nodes], STOP),
            saw_blank=self.saw_blank[nodes] & kept,
            saw_other=self.saw_other[nodes] & kept,
            mostly_blank=self.mostly_blank[nodes] & kept,
            cut_start=offsets(n_cuts),
            cuts=self.cuts[spans(self.cut_start[nodes], n_cuts)],
            route_start=offsets(n_routes),
            route_codes=self.route_codes[routes],
            route_branches=self.route_branches[routes],
        )
