"""Puts rules that overlap in an order in which their training rows can be counted.

A row counts under the first rule that it meets. A model has counts only by node, so a rule's count
is known if each node that it touches is wholly in it, or wholly in a rule before it.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaintree.render.rules.boxes import Box, contains
from gaintree.render.rules.regions import Regions


class Ordered(NamedTuple):
    box: Box
    nodes: list[int]  # all of whose rows meet this rule first
    is_exact: bool  # whether no other training row can


def in_counting_order(
    boxes: Sequence[Box], regions: Regions, rows: Sequence[float]
) -> Iterator[Ordered]:
    """The boxes, next always the one that adds most rows among those whose count is exact.

    Those that can add no row come last. `rows` has the training rows that end at each node.
    """
    n_ends = Counter(end.node for end in regions.ends)
    whole: list[set[int]] = []
    cut: list[set[int]] = []
    touching: dict[int, list[int]] = defaultdict(list)
    for place, box in enumerate(boxes):
        ends = [end for end in regions.root.meeting(box, whole=False) if rows[end.node]]
        n_inside = Counter(end.node for end in ends if contains(box, end.box))
        whole.append({node for node, count in n_inside.items() if count == n_ends[node]})
        cut.append({end.node for end in ends} - whole[place])
        for node in whole[place] | cut[place]:
            touching[node].append(place)
    divided: set[int] = set()  # the nodes of which some rule has taken a part

    def rank(place: int) -> tuple[bool, bool, float, int]:
        is_empty = not (cut[place] or whole[place])
        is_exact = not cut[place] and divided.isdisjoint(whole[place])
        return is_empty, not is_exact, -sum(rows[node] for node in whole[place] - divided), place

    waiting, placed = sorted(map(rank, range(len(boxes)))), set()
    while waiting:
        _, is_inexact, _, place = first = heapq.heappop(waiting)
        if place in placed:
            continue
        if (now := rank(place)) != first:
            heapq.heappush(waiting, now)
            continue
        placed.add(place)
        yield Ordered(boxes[place], sorted(whole[place] - divided), not is_inexact)
        divided |= cut[place]
        for node in list(whole[place]):
            for other in touching[node]:
                whole[other].discard(node)
                was_last = cut[other] == {node}
                cut[other].discard(node)
                if was_last:
                    heapq.heappush(waiting, rank(other))
