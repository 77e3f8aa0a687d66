"""The compiled trial loop through `lagado.run`: drawing each society, and writing the results, included."""

import multiprocessing
import resource
import runpy
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from timing import BATCH, PAPER_CELL, by_turns, laputa_timer, seconds

import lagado

VARIANTS: list[dict[str, Any]] = [
    {},
    {"communication_trust": "beta(3, 2)"},
    {"communication_trust": "0.5*normal(0.3, 0.05) + 0.5*beta(8, 2)"},
    {"communication_trust": "between(beta(2, 3), beta(5, 2), uniform(0, 1))"},
    {"communication_trust": "normal(uniform(0.3, 0.8), 0.1)"},
    {"communication_trust": "beta(uniform(1, 5), uniform(1, 5))"},
    {"communication_trust": "normal(uniform(0.5, 0.6), 0.02)"},
    {"communication_trust": "between(beta(uniform(1, 3), 3), beta(5, uniform(2, 4)), uniform(0, 1))"},
    {"communication_trust": "freeform(uniform(0, 1), uniform(1, 2), uniform(0, 1))"},
    {"communication_trust": 0.6},
    {"communication_trust": "0.5*0.5 + 0.5*1"},
    {"threshold": "uniform(0.531, 1)"},
    {"threshold": "normal(0.7, 0.1)"},
    {"threshold": "beta(5, 2)"},
    {"threshold": 0.5},
    {"trust_update": "fixed"},
    {"trust_update": "joint"},
    {"new_evidence": "inquiry"},
    {"record": "steps"},
    {"schedule": "random_order"},
    {"unfollow_below": 0.45, "rewire": "random"},
    {"unfollow_below": 0.5, "rewire": "like_minded"},
    {
        "group": [{"name": "few", "count": 5}],
        "event": [
            {"step": 10, "source": "few", "communication_chance": 0},
            {"step": 15, "source": "0", "connect": True, "threshold": 0.6},
        ],
    },
    {"agent_class": runpy.run_path(str(BATCH / "tempering.py"))["Tempering"]},
]
# Each beside the random network that has as many links.
NETWORKS = {
    "laputa(0.5)": 0.5,
    "erdos_renyi(0.5)": 0.5,
    "small_world(24, 0.3)": 24 / 49,
    "small_world(4, 0.3)": 4 / 49,
    "scale_free(15)": 21 / 49,
    "scale_free(2)": 4 / 49,
    "communities(2, 0.8, 0.2)": 24 / 49,
    "lattice": 3.4 / 49,
}


def per_trial(trials: int, workers: int = 1, **keys: Any) -> Callable[[], float]:
    work = partial(lagado.run, PAPER_CELL, trials=trials, workers=workers, progress=False, **keys)
    return lambda: seconds(work) / trials


def large(agents: int) -> tuple[float, float]:
    """Seconds for a trial with ten links an agent, and the process's peak memory in GiB."""
    (each,) = by_turns(per_trial(3, agents=agents, network=f"random({10 / (agents - 1)})"), rounds=3)
    return each, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main(quick: bool = False) -> None:
    trials, rounds = (10, 1) if quick else (10_000, 3)
    for keys in VARIANTS[: 2 if quick else None]:
        ours, laputa = by_turns(per_trial(trials, **keys), laputa_timer(trials // 100 + 1), rounds=rounds)
        ratio = f"{laputa / ours:5.1f} × Laputa ({laputa * 1e3:.1f} ms)"
        print(f"{ours * 1e6:7.0f} µs a trial, {ratio}: {keys or 'as it is'}")
    one, two = by_turns(per_trial(2 * trials), per_trial(2 * trials, workers=2), rounds=2 * rounds + 1)
    print(f"two cores: {one / two:.2f} × one")
    for network, density in NETWORKS.items():
        timers = (per_trial(trials // 2, network=name) for name in (network, f"random({density})"))
        drawn, random = by_turns(*timers, rounds=rounds)
        print(f"{network}: {drawn / random:.2f} × the time of random")
    lengths = (
        (30, 300) if quick else (30, 300, 650, 680, 880, 920, 2000)
    )  # From 900 on, weights need exponents.
    times = by_turns(
        *(per_trial(30 * trials // steps // 2 + 1, steps=steps) for steps in lengths), rounds=rounds
    )
    for steps, each in zip(lengths[1:], times[1:], strict=True):
        print(f"{steps:,} steps: {each / times[0]:.1f} × the time of 30")
    if not quick:
        study = partial(lagado.run, BATCH / "pallavicini.toml", trials=1000, workers=1, progress=False)
        ours, laputa = by_turns(lambda: seconds(study) / 285_000, laputa_timer(200), rounds=1)
        print(f"the study, 1,000 trials a cell: {ours * 1e6:.0f} µs a trial, {laputa / ours:.1f} × Laputa")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        sizes = (20, 200) if quick else (10_000, 100_000)
        (tenth, _), (whole, memory) = fresh.map(large, sizes)
    print(
        f"{sizes[1]:,} agents: {whole:.2f} s a trial, {whole / tenth:.1f} × a tenth of them, {memory:.2f} GiB"
    )
