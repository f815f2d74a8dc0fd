"""The limits that Linux's control groups put on this process, which psutil does not report."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

MEMBERSHIP, MOUNTS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The limit, the use, and the prefix of the counts of cached files: in version 2, then version 1.
MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def spare_memory() -> float:
    """The bytes that may still be used, or infinity. Cached files count as spare."""
    spare = math.inf
    for group in _groups("memory"):
        for limit, used, prefix in MEMORY_FILES:
            with suppress(OSError, ValueError):  # the other version's files, or "max"
                free = int(_words(group / limit)[0]) - int(_words(group / used)[0])
                words = _words(group / "memory.stat")
                counts = dict(zip(words[::2], words[1::2], strict=True))
                cached = (counts.get(f"{prefix}{kind}_file", 0) for kind in ("active", "inactive"))
                spare = min(spare, free + sum(map(int, cached)))
    return spare


@cache
def core_quota() -> float:
    """How many cores' worth of time may be used, or infinity."""
    cores = math.inf
    for group in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = (int(word) for name in names for word in _words(group / name))
                cores = min(cores, quota / period) if quota > 0 else cores
    return cores


def _groups(controller: str) -> Iterator[Path]:
    """This process's group and all above it. In a container only some of them are visible."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            root = MOUNTS / controller if controllers else MOUNTS
            yield from (root / group for group in (own, *own.parents))


def _words(path: Path) -> list[str]:
    return path.read_text().split()
