"""Whole commands, from a new process."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from timing import by_turns, seconds


def command(*words: str, **environment: str) -> float:
    line = [sys.executable, "-m", "lagado", *words]
    return seconds(
        partial(subprocess.run, line, env=os.environ | environment, capture_output=True, check=True)
    )


def main(quick: bool = False) -> None:
    small_run = ("run", "--set", "trials=100")
    helped, warm = by_turns(
        partial(command, "--help"), partial(command, *small_run), rounds=1 if quick else 5
    )
    print(f"--help: {helped:.2f} s\na warm run of 100 trials: {warm:.2f} s")
    if not quick:
        with tempfile.TemporaryDirectory() as empty:
            print(f"the first run, which compiles: {command(*small_run, NUMBA_CACHE_DIR=empty):.1f} s")
