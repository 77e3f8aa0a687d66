"""How much memory this process can still take, and building large things quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


@contextmanager
def garbage_collector_paused() -> Iterator[None]:
    """Otherwise it goes through a large network's millions of objects again and again as they are made."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def available_memory() -> int:
    """In bytes: what the machine has free, or less under a limit set by ulimit, a container or SLURM."""
    return max(0, min([psutil.virtual_memory().available, *_left_by_ulimit(), *_left_by_cgroups()]))


def _left_by_ulimit() -> Iterator[int]:
    if not psutil.LINUX:  # Windows has no such limits, and macOS does not enforce them.
        return
    process = psutil.Process()
    used = process.memory_info()
    for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
        if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
            yield limit - taken


def _left_by_cgroups() -> Iterator[int]:
    """The limit of each group that the process is in, and of each group above it."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers:  # version 2
            root, limit, usage, cache = _CGROUPS, "max", "current", "inactive_file"
        elif controllers == "memory":
            root, limit, usage, cache = (
                _CGROUPS / "memory",
                "limit_in_bytes",
                "usage_in_bytes",
                "total_inactive_file",
            )
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in (root / each for each in (group, *group.parents)):
            with suppress(OSError, ValueError):  # A group with no limit has no file, or says "max".
                most, used = (int((folder / f"memory.{file}").read_text()) for file in (limit, usage))
                statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield most - used + int(statistics.get(cache, 0))  # Cached files give way.
