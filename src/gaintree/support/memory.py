"""How much memory a job may use."""

import re
from numbers import Integral

from gaintree.errors import GaintreeError
from gaintree.support.cgroups import spare_memory

SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(i?)b?\s*", re.IGNORECASE)
LEAST = 10**6
DEFAULT_SHARE = 0.5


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

    return int(min(psutil.virtual_memory().available, spare_memory()))
