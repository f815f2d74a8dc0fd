"""A chart's scale along one side, with round ticks."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaintree.support.arrays import Floats
from gaintree.tree.thresholds import round_above

TICKS = 5  # about


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    logarithmic: bool = False

    @classmethod
    def covering(cls, name: str, values: Floats, percent: bool = False) -> Self:
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        span = max(high / TICKS - low / TICKS, abs(high) * 1e-12) or 1 / TICKS
        step = round_above(0.8 * span)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        ticks = [at * step for at in range(first, last + 1)]
        labels = _labels([tick * 100 for tick in ticks] if percent else ticks, "%" * percent)
        return cls(name, ticks[0], ticks[-1], tuple(zip(ticks, labels, strict=True)))

    @classmethod
    def doubling(cls, name: str, values: Floats) -> Self:
        """For counts from 1 up."""
        first = math.floor(math.log2(values.min()))
        last = max(math.ceil(math.log2(values.max())), first + 1)
        powers = range(first, last + 1, math.ceil((last - first) / 7))
        return cls(name, 2.0**first, 2.0**last, tuple((2.0**p, f"{2**p:,}") for p in powers), True)

    def positions(self, values: Floats | float) -> Floats:
        """From 0 at `low` to 1 at `high`."""
        scale = np.log2 if self.logarithmic else np.positive
        low, high = scale(self.low) / 2, scale(self.high) / 2
        return np.clip((scale(np.asarray(values, np.float64)) / 2 - low) / (high - low), 0, 1)


def _labels(ticks: list[float], suffix: str) -> list[str]:
    """Thousands and millions are abbreviated where every tick is a whole number of them."""
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if 10 * size <= max(map(abs, ticks)) < 1e12 and all(tick % size == 0 for tick in ticks):
            return [f"{tick / size:,.0f}{letter if tick else ''}{suffix}" for tick in ticks]
    return [f"{tick:z,.13g}{suffix}" for tick in ticks]
