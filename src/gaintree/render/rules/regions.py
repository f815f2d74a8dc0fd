"""Divides all possible rows into boxes that a tree gives one answer, and boxes that it does not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from gaintree.errors import GaintreeError
from gaintree.render.rules.boxes import ANY, BitAxis, Box
from gaintree.support.arrays import Floats
from gaintree.tree.conditions import branch_conditions, leftover
from gaintree.tree.decision import Costs
from gaintree.tree.evidence import TIE
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, STOP
from gaintree.tree.tree import Tree

MOST_CHILDREN = 8  # more are put in groups, so that a search can pass over most of them
MOST_BLENDS = 50_000  # the regions of blended rows, whose number may double with each column
CLEAR_LEAD = 1_000 * TIE  # of one class over another: more than any tie allows


@dataclass(slots=True, eq=False)
class Region:
    """A box of rows, and the boxes into which the tree divides it."""

    box: Box
    column: int  # in which it differs from its siblings
    mask: int  # of that column
    node: int = 0  # in one without children: the node at which its rows end, or are first shared
    is_wanted: bool | None = None  # whether its rows get the answer; None if only some do
    children: list["Region"] = field(default_factory=list)

    def meeting(self, box: Box, whole: bool = True) -> Iterator["Region"]:
        """The wanted regions that overlap a box: the largest, or else those without children."""
        pending = [self]
        while pending:
            region = pending.pop()
            if region.is_wanted is False or not box.get(region.column, ANY) & region.mask:
                continue
            if region.is_wanted and (whole or not region.children):
                yield region
            else:
                pending += region.children


class Part(NamedTuple):
    """A row, or a share of one, on its way down the tree."""

    node: int
    share: float
    has_ended: bool


class Regions(NamedTuple):
    root: Region
    ends: list[Region]  # those without children, wanted or not. Each row is in one


def regions_of(schema: Schema, tree: Tree, axes: Mapping[int, BitAxis], code: int) -> Regions:
    """The regions for one class.

    They are the tree's own nodes, but for the rows that a blank shares among branches. Those are
    divided further, by the splits of all these branches, until their blended answer is known.
    """
    router, root = _Router(schema, tree, axes, code), Region({}, 0, ANY)
    found, n_blends = [], 0
    pending = [(root, [router.part(0, 1.0)], False)]
    while pending:
        region, parts, is_blend = pending.pop()
        found.append(region)
        if (n_blends := n_blends + is_blend) > MOST_BLENDS:
            raise GaintreeError(
                "This tree shares a row with a blank among its branches, in too many ways to write "
                "as rules. Cut it down with `max_leaves`, or learn it with an `algorithm` other "
                "than c4.5."
            )
        if is_blend:
            parts = router.advanced(parts, region.box)
            region.is_wanted = router.blends_to_class(parts)
        else:
            region.node = parts[0].node
            region.is_wanted = router.answers[region.node] == code if parts[0].has_ended else None
        if region.is_wanted is not None:
            continue
        asking = max((part for part in parts if not part.has_ended), key=lambda part: part.share)
        others = parts.copy()
        others.remove(asking)
        column = router.columns[asking.node]
        for mask, branch in router.branches(asking.node, region.box):
            box = region.box | {column: mask} if mask != axes[column].full else region.box
            region.children.append(child := Region(box, column, mask, region.node))
            pending.append(
                (child, others + router.taking(asking, branch), is_blend or branch == BLEND)
            )
    ends = [region for region in found if not region.children]
    for region in reversed(found):
        if region.children:
            verdicts = {child.is_wanted for child in region.children}
            region.is_wanted = verdicts.pop() if len(verdicts) == 1 else None
            region.children = _grouped(region.children)
    return Regions(root, ends)


def _grouped(children: list[Region]) -> list[Region]:
    """At most MOST_CHILDREN regions that hold these. A group is never wanted: it may have gaps."""
    if len(children) > MOST_CHILDREN:
        children = sorted(children, key=lambda child: child.is_wanted is False)
    while len(children) > MOST_CHILDREN:
        starts = range(0, len(children), MOST_CHILDREN)
        children = [_group(children[start : start + MOST_CHILDREN]) for start in starts]
    return children


def _group(members: list[Region]) -> Region:
    first, mask = members[0], sum(member.mask for member in members)
    is_wanted = False if all(member.is_wanted is False for member in members) else None
    return Region(first.box | {first.column: mask}, first.column, mask, 0, is_wanted, members)


class _Router:
    """Sends boxes of rows down a tree."""

    def __init__(self, schema: Schema, tree: Tree, axes: Mapping[int, BitAxis], code: int) -> None:
        self.schema, self.tree, self.axes, self.code = schema, tree, axes, code
        self.columns: list[int] = tree.splits.column.tolist()
        self.answers: list[int] = tree.answers.tolist()
        self._all_branches = cache(self._branches)

    def part(self, node: int, share: float) -> Part:
        return Part(node, share, self.tree.is_leaf.item(node))

    def branches(self, node: int, box: Box) -> list[tuple[int, int]]:
        """The ways that a box's rows go at a split: a mask, with a branch, STOP or BLEND."""
        own = box.get(self.columns[node], ANY)
        return [(mask & own, branch) for mask, branch in self._all_branches(node) if mask & own]

    def _branches(self, node: int) -> list[tuple[int, int]]:
        split = self.tree.splits[node]
        assert split
        axis = self.axes[split.column]
        masks = map(axis.mask, branch_conditions(self.schema, split))
        shared = axis.blank if split.blank == BLEND else 0
        stopped = axis.mask(leftover(self.schema, split)) & ~shared
        return [*((mask, at) for at, mask in enumerate(masks)), (stopped, STOP), (shared, BLEND)]

    def taking(self, part: Part, branch: int) -> list[Part]:
        """What becomes of a part that goes one way at its split."""
        if branch == STOP:
            return [part._replace(has_ended=True)]
        children = self.tree.children(part.node)
        if branch != BLEND:
            return [self.part(children[branch], part.share)]
        shares = ((child, self.tree.shares.item(child)) for child in children)
        return [self.part(child, part.share * share) for child, share in shares if share]

    def advanced(self, parts: Sequence[Part], box: Box) -> list[Part]:
        """The parts, each taken as far down as all the box's rows go together."""
        done, pending = [], list(parts)
        while pending:
            part = pending.pop()
            if part.has_ended or len(ways := self.branches(part.node, box)) > 1:
                done.append(part)
            else:
                pending += self.taking(part, ways[0][1])
        return done

    def blends_to_class(self, parts: Sequence[Part]) -> bool | None:
        """Whether the parts blend to the class. None if that depends on where some of them end."""
        nodes, shares, ended = map(np.array, zip(*parts, strict=True))
        if ended.all():
            chances = self.tree.probabilities.mixed(np.zeros_like(nodes), nodes, shares)
            return bool(self.tree.decision.choose(chances)[0] == self.code)
        own, least, most = self._leads
        if (shares @ np.where(ended[:, None], own[nodes], least[nodes]) > CLEAR_LEAD).all():
            return True
        if (shares @ np.where(ended[:, None], own[nodes], most[nodes]) < -CLEAR_LEAD).any():
            return False
        return None

    @cached_property
    def _leads(self) -> tuple[Floats, Floats, Floats]:
        """How far the class is ahead of each other one. A blend's lead is the mean of its parts'.

        Returns:
            Arrays of nodes × other classes: each node's own lead, and the least and the greatest
            among the nodes from there down.
        """
        tree, decision = self.tree, self.tree.decision
        chances = tree.probabilities[:]
        if decision.cutoff is not None and decision.positive is not None:
            sign = 1 if self.code == decision.positive else -1
            own = sign * (chances[:, [decision.positive]] - decision.cutoff)
        else:
            costs = (decision.costs or Costs()).expected(chances)
            own = np.delete(costs - costs[:, [self.code]], self.code, axis=1)
            own /= np.abs(costs).max() or 1
        least, most = own.copy(), own.copy()
        for level in reversed(tree.levels[1:]):
            np.minimum.at(least, tree.parent[level], least[level])
            np.maximum.at(most, tree.parent[level], most[level])
        return own, least, most
