"""What it costs to record more than the last step's measures, and to replay a trial."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from timing import PAPER_CELL, by_turns, laputa_timer

import lagado

# Each with its number of trials.
SOCIETIES: dict[str, tuple[int, dict[str, Any]]] = {
    "8 agents": (4000, {"agents": 8}),
    "the paper's cell": (2000, {}),
    "1,000 agents, 10 links each": (40, {"agents": 1000, "network": "small_world(10, 0.1)"}),
    "20,000 agents, 10 links each": (2, {"agents": 20_000, "network": "scale_free(5)"}),
}
RECORDS: dict[str, dict[str, Any]] = {
    "nothing": {},
    **{
        name: {"record": name}
        for name in ("steps", "credences", "trajectories", "agents", "links", "network")
    },
    "a median": {"measures": {"median": lambda final: np.median(final.credences)}},
}


def processor_seconds(work: Callable[[], object], count: int) -> float:
    began = time.process_time()
    work()
    return (time.process_time() - began) / count


def saved_run(**keys: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lagado.run(PAPER_CELL, out=folder, workers=1, progress=False, **keys)


def main(quick: bool = False) -> None:
    rounds = 1 if quick else 3
    for society, (trials, keys) in list(SOCIETIES.items())[: 1 if quick else None]:
        trials = 5 if quick else trials
        runs = (partial(saved_run, trials=trials, **keys, **record) for record in RECORDS.values())
        timers = {
            name: partial(processor_seconds, run, trials) for name, run in zip(RECORDS, runs, strict=True)
        }
        results = lagado.run(PAPER_CELL, trials=trials, progress=False, **keys)
        for name, check in (("replay", True), ("replay, unchecked", False)):
            timers[name] = partial(processor_seconds, partial(results.replay, 1, check=check), 1)
        if not keys:
            timers["Laputa"] = laputa_timer(20)
        print(f"{society}: µs of processor time a trial, saving included")
        for name, seconds in zip(timers, by_turns(*timers.values(), rounds=rounds), strict=True):
            print(f"{seconds * 1e6:12,.0f}  {name}")
