"""Agents who remember, and a series of questions: on the paper's cell, at 1,000 agents and at 1,000 steps."""

from typing import Any

from timing import by_turns, laputa_timer
from trials import per_trial

import lagado


class Grudging(lagado.Inquirer):
    grudge = lagado.LinkParameter(0, least=0, most=20_000)

    def heeds(self, source: lagado.Link, report: int) -> bool:
        return source.grudge < 3

    def reflect(self, for_p: int, against_p: int) -> None:
        for source in self.sources:
            if source.report and source.report == -self.leaning:
                source.grudge += 1


READY_MADE = ("OnceOnlyListener", "EvidenceSharer", "SelectiveSharer", "Averager")
VARIANTS: dict[str, dict[str, Any]] = {
    "Inquirer": {},
    **{name: {"agent_class": name} for name in READY_MADE},
    "revealed questions": {
        "base_rate": 0.5,
        "event": [{"step": 11, "every": 10, "reveal": True, "new_question": True}],
    },
    "Grudging": {"agent_class": Grudging},
}


def main(quick: bool = False) -> None:
    trials, rounds = (10, 1) if quick else (4000, 3)
    for name, keys in [*VARIANTS.items()][: 2 if quick else None]:
        ours, laputa = by_turns(per_trial(trials, **keys), laputa_timer(trials // 40 + 1), rounds=rounds)
        print(f"{name}: {ours * 1e6:.0f} µs a trial, {laputa / ours:.1f} × Laputa", end="")
        sizes = {"1,000 agents": {"agents": 1000, "network": "random(0.025)"}, "1,000 steps": {"steps": 1000}}
        for label, size in () if quick else sizes.items():
            (each,) = by_turns(per_trial(30, **keys | size), rounds=rounds)
            print(f"; {label}: {each * 1e3:.1f} ms", end="")
        print()
