"""Whole commands, from a new process."""

import os
import platform
import subprocess
import sys
import tempfile
from functools import partial

from timing import BATCH, PAPER_CELL, by_turns, seconds

FEATURES = "avx avx2 fma bmi bmi2 lzcnt popcnt sse4.2 sse4.1 ssse3 sse3 sse2 movbe f16c cx16 cmov"
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ",".join(f"+{name}" for name in FEATURES.split())}


def command(*words: str, **environment: str) -> float:
    line = [sys.executable, "-m", "lagado", *words]
    return seconds(
        partial(subprocess.run, line, env=os.environ | environment, capture_output=True, check=True)
    )


def long_run(**environment: str) -> float:
    """The paper's cell on one core, less the time to start."""
    run = partial(command, "run", str(PAPER_CELL), "--workers", "1", "--set", **environment)
    return run("trials=50000") - run("trials=1")


def main(quick: bool = False) -> None:
    small_run = ("run", "--set", "trials=100")
    helped, warm = by_turns(
        partial(command, "--help"), partial(command, *small_run), rounds=1 if quick else 5
    )
    print(f"--help: {helped:.2f} s\na warm run of 100 trials: {warm:.2f} s")
    if quick:
        return
    own_class = ("--agents", str(BATCH / "tempering.py"), "--set", "agent_class=Tempering")
    (own,) = by_turns(partial(command, *small_run, *own_class), rounds=3)
    print(f"compiling a user's class: {own - warm:.2f} s more")
    with tempfile.TemporaryDirectory() as empty:
        print(f"the first run, which compiles: {command(*small_run, NUMBA_CACHE_DIR=empty):.1f} s")
    if platform.machine() in ("x86_64", "AMD64"):
        native, narrow = by_turns(long_run, partial(long_run, **AVX2), rounds=3)
        print(f"with AVX2 only: {narrow / native:.2f} × the time")
