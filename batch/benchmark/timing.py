"""What the benchmarks share: the paper's cell, and a way to time one thing against another."""

import math
import os
import runpy
import statistics
import time
from collections.abc import Callable
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_YARDSTICK = Path(os.environ.get("LAGADO_YARDSTICK", _ROOT.parent / "shared" / "yardstick.py"))
BATCH = _ROOT / "batch"
PAPER_CELL = BATCH / "paper-cell.toml"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def by_turns(*timers: Callable[[], float], rounds: int) -> list[float]:
    """The median of each. They alternate after a warm-up, so that a busy spell slows all alike."""
    rows = [[timer() for timer in timers] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*rows[1:], strict=True)]


def laputa_timer(trials: int) -> Callable[[], float]:
    """Laputa's seconds for a trial here, by way of the yardstick; NaN without it. See docs/speed.md."""
    if not _YARDSTICK.exists():
        return lambda: math.nan
    script = runpy.run_path(str(_YARDSTICK))
    return lambda: script["seconds_per_trial"](trials) * script["LAPUTA_PER_YARDSTICK"]
