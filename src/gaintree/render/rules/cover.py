"""Few and short boxes that together hold just the wanted regions.

The fewest of all are NP-hard to find. This is the two-step heuristic of logic minimizers: widen
each box as far as it will go, and then drop the boxes that the others make needless.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from gaintree.render.rules.boxes import ANY, BitAxis, Box, contains, overlap
from gaintree.render.rules.regions import Region


def cover(root: Region, axes: Mapping[int, BitAxis], size: Callable[[Region], float]) -> list[Box]:
    """Boxes that hold the wanted regions, of which no box, condition or bound can be dropped.

    The regions that have the fewest conditions, and then the greatest `size`, are widened first.
    """
    widener, boxes, held = _Widener(root, axes), [], set[Region]()
    seeds = sorted(root.meeting({}), key=lambda each: (len(each.box), -size(each), each.node))
    for seed in seeds:
        if seed not in held:
            box, regions = widener.grown(seed.box)
            boxes.append(box)
            held.update(regions)
    return _without_needless(_merged(boxes, widener), root, axes)


class _Widener:
    """Widens boxes, and never into a region that is not wanted."""

    def __init__(self, root: Region, axes: Mapping[int, BitAxis]) -> None:
        self.root, self.axes = root, axes

    def grown(self, seed: Box) -> tuple[Box, list[Region]]:
        """The seed, shortened and then widened to take in whole regions; and those regions.

        It goes no further than they need, since part of a leaf has no counts.
        """
        short, loose = self.shortened(seed)
        wide = short.copy()
        for column in loose:
            wide[column] = self._widest(wide, column)
        regions = [each for each in self.root.meeting(wide) if contains(wide, each.box)]
        box = short.copy()
        for column in loose:
            for region in regions:
                box[column] |= region.box[column]
            box[column] = self.axes[column].hull(box[column])
        return box if box == short else self.shortened(box)[0], regions

    def shortened(self, box: Box) -> tuple[Box, list[int]]:
        """The box without its needless conditions and bounds; and the columns with room to spare.

        The last conditions are tried first, so that those from the top of the tree stay.
        """
        box, loose = box.copy(), []
        for column in reversed(list(box)):
            axis, widest = self.axes[column], self._widest(box, column)
            box[column] = axis.shortest(box[column], widest)
            if box[column] == axis.full:
                del box[column]
            elif box[column] != widest:
                loose.append(column)
        return box, loose

    def _widest(self, box: Box, column: int) -> int:
        """The greatest mask that one column of a box could have."""
        axis, own = self.axes[column], box[column]
        trial = box | {column: axis.widest(own, axis.full)}
        pending = [self.root]
        while pending and trial[column] != own:
            region = pending.pop()
            if region.is_wanted or not trial.get(region.column, ANY) & region.mask:
                continue
            if not region.box.get(column, ANY) & trial[column] & ~own:
                continue
            if region.is_wanted is None:
                pending += region.children
            else:
                trial[column] = axis.widest(own, trial[column] & ~region.box.get(column, ANY))
        return trial[column]


def _merged(boxes: list[Box], widener: _Widener) -> list[Box]:
    """The boxes, with one in place of any two that differ in one column and meet there."""
    while True:
        alike: dict[tuple[int, frozenset[tuple[int, int]]], list[int]] = defaultdict(list)
        merged: dict[int, Box] = {}
        for place, box in enumerate(boxes):
            keys = [(at, frozenset(box.items() - {(at, mask)})) for at, mask in box.items()]
            pairs = ((at, other) for at, rest in keys for other in alike[at, rest])
            for column, other in pairs:
                both = box[column] | boxes[other][column]
                if merged[other] is boxes[other] and widener.axes[column].hull(both) == both:
                    merged[other] = widener.shortened(boxes[other] | {column: both})[0]
                    break
            else:
                merged[place] = box
                for key in keys:
                    alike[key].append(place)
        if len(merged) == len(boxes):
            return boxes
        boxes = list(merged.values())


def _without_needless(boxes: list[Box], root: Region, axes: Mapping[int, BitAxis]) -> list[Box]:
    """The boxes without any whose rows are all in others. The longest go first."""
    kept = dict(enumerate(boxes))
    met = [list(root.meeting(box)) for box in boxes]
    holders: dict[Region, list[int]] = defaultdict(list)
    for place, regions in enumerate(met):
        for region in regions:
            holders[region].append(place)
    for place in sorted(kept, key=lambda place: (-len(boxes[place]), -place)):
        box = kept.pop(place)
        for region in sorted(met[place], key=lambda region: len(holders[region])):
            shared = region.box | {at: mask & region.box.get(at, ANY) for at, mask in box.items()}
            if not _is_covered(shared, [kept[at] for at in holders[region] if at in kept], axes):
                kept[place] = box
                break
    return [kept[place] for place in sorted(kept)]


def _is_covered(box: Box, others: Sequence[Box], axes: Mapping[int, BitAxis]) -> bool:
    """Whether each row of a box is in one of the others."""
    pending = [(box, others)]
    while pending:
        box, others = pending.pop()
        others = [other for other in others if overlap(other, box)]
        if not others:
            return False
        if not any(contains(other, box) for other in others):
            pending += [(piece, others[1:]) for piece in _outside(box, others[0], axes)]
    return True


def _outside(box: Box, other: Box, axes: Mapping[int, BitAxis]) -> Iterator[Box]:
    """Boxes that hold the rows of one box that are not in another."""
    for column, mask in other.items():
        own = box.get(column, axes[column].full)
        if own & ~mask:
            yield box | {column: own & ~mask}
            box = box | {column: own & mask}
