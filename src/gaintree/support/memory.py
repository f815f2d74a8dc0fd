"""How much memory a job may use."""

import re
from numbers import Integral
from pathlib import Path

from gaintree.errors import GaintreeError

SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(i?)b?\s*", re.IGNORECASE)
LEAST = 10**6
DEFAULT_SHARE = 0.5
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def budget(limit: str | int | None) -> int:
    """The bytes that `memory_limit` stands for. By default, half of what is available."""
    if limit is None:
        return max(int(_available() * DEFAULT_SHARE), LEAST)
    size = 0
    if isinstance(limit, Integral):
        size = int(limit)
    elif isinstance(limit, str) and (parts := SIZE.fullmatch(limit)):
        number, prefix, binary = parts.groups()
        power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
        size = int(float(number) * (1024 if binary else 1000) ** power)
    if size < LEAST:
        raise GaintreeError(
            f"`memory_limit` must be a size of at least 1MB, such as '2GB', not {limit!r}."
        )
    return size


def _available() -> int:
    import psutil

    available = int(psutil.virtual_memory().available)
    cap = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return min(available, int(cap)) if cap.isdigit() else available
