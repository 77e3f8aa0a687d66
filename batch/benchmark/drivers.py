"""One paper trial through Society and through batch_run, set-up and data collection included."""

from functools import partial
from typing import Any

import mesa
from plain_mesa import PlainSociety
from timing import PAPER_CELL, by_turns, laputa_timer, seconds

import lagado


def one_by_one(model: type[mesa.Model], trials: int, **keys: Any) -> None:
    for trial in range(trials):
        model(trial=trial, **keys).run_model()


def in_a_batch(model: type[mesa.Model], trials: int, **keys: Any) -> None:
    mesa.batch_run(model, {"trial": range(trials), **keys}, display_progress=False)


def main(quick: bool = False) -> None:
    trials = 1 if quick else 20
    for name, way in (("Society", one_by_one), ("batch_run", in_a_batch)):
        works = partial(way, lagado.Society, trials, file=str(PAPER_CELL)), partial(way, PlainSociety, trials)
        timers = *(partial(seconds, work) for work in works), laputa_timer(trials)
        ours, plain, laputa = by_turns(*timers, rounds=1 if quick else 3)
        ratios = f"{laputa * trials / ours:.1f} × Laputa, {plain / ours:.1f} × the plain model"
        print(f"{name}: {ours / trials * 1e3:.1f} ms a trial, {ratios} (Mesa {mesa.__version__})")
    for agents in (100,) if quick else (1_000, 10_000):
        society = lagado.Society(agents=agents, network="small_world(10, 0.1)")
        (taken,) = by_turns(partial(seconds, partial(society.agents.set, "threshold", 0.7)), rounds=1)
        print(f"agents.set, {agents:,} agents: {taken * 1e3:.0f} ms")
