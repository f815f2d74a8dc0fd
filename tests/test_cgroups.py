"""A container's limits, in each layout that Linux gives them."""

import math

import pytest

from gaintree.support import cgroups, memory, workers

NESTED_VERSION_2 = {
    "own": "0::/pod/job",
    "pod/memory.max": "100000000",
    "pod/memory.current": "70000000",
    "pod/memory.stat": "anon 5\nactive_file 4000000\ninactive_file 6000000",
    "pod/cpu.max": "150000 100000",
    "pod/job/memory.max": "max",
    "pod/job/memory.current": "1",
    "pod/job/cpu.max": "max 100000",
}
VERSION_1_IN_A_CONTAINER = {
    "own": "4:memory:/docker/1a\n3:cpu,cpuacct:/docker/1a\n1:name=systemd:/",
    "memory/memory.limit_in_bytes": "100000000",
    "memory/memory.usage_in_bytes": "70000000",
    "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 10000000",
    "cpu/cpu.cfs_quota_us": "75000",
    "cpu/cpu.cfs_period_us": "50000",
}


@pytest.fixture
def lay_out(tmp_path, monkeypatch):
    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")

    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "own")
    monkeypatch.setattr(cgroups, "MOUNTS", tmp_path)
    cgroups.core_quota.cache_clear()
    yield lay_out
    cgroups.core_quota.cache_clear()


@pytest.mark.parametrize("files", [NESTED_VERSION_2, VERSION_1_IN_A_CONTAINER])
def test_the_tightest_limit_holds_less_what_is_in_use(lay_out, monkeypatch, files):
    lay_out(files)
    monkeypatch.setattr(workers.os, "sched_getaffinity", lambda _: range(96), raising=False)
    assert memory.budget(None) == 20_000_000
    assert workers.usable_cores() == 2


@pytest.mark.parametrize(
    "files", [{}, {"own": "1:cpu:/", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "9"}]
)
def test_with_no_limit_there_is_none(lay_out, files):
    lay_out(files)
    assert cgroups.spare_memory() == cgroups.core_quota() == math.inf
