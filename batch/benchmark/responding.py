"""`respond`, on participants who each hear five sources for 30 steps."""

from functools import partial

import numpy as np
import pandas as pd
from timing import by_turns, seconds

import lagado


class Stubborn(lagado.Inquirer):
    stubbornness = lagado.Parameter(0.5, least=0, most=1)

    def weigh(self, source: lagado.Link, report: int) -> float:
        return (source.trust / source.distrust) ** (1 - self.stubbornness)


def reports_for(participants: int) -> pd.DataFrame:
    levels = {"participant": range(participants), "step": range(1, 31), "source": ["inquiry", *"ABCD"]}
    table = pd.MultiIndex.from_product([*levels.values()], names=[*levels]).to_frame(index=False)
    return table.assign(report=np.random.default_rng(1).integers(-1, 2, len(table)))


def main(quick: bool = False) -> None:
    for participants in (1,) if quick else (1, 30, 1000):
        plain = reports_for(participants)
        revealed = plain.assign(question=(plain["step"] - 1) // 10, truth=lagado.P)
        uneven = revealed.assign(
            question=(plain["step"] + plain["participant"] % 97) // (4 + plain["participant"] % 7)
        )
        for name, reports, cls in (
            ("Inquirer", plain, lagado.Inquirer),
            ("a user's class", plain, Stubborn),
            ("a user's class, three revealed questions", revealed, Stubborn),
            ("a user's class, questions of different lengths", uneven, Stubborn),
        ):
            work = partial(lagado.respond, reports, agent_class=cls, seed=1)
            (taken,) = by_turns(partial(seconds, work), rounds=1 if quick else 3)
            print(f"{participants:,} participants, {name}: {taken * 1e3:.0f} ms")
