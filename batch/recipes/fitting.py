"""Can a parameter be recovered from people's answers? python batch/recipes/fitting.py [PARTICIPANTS]"""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.optimize import minimize_scalar

import lagado

TRUE_STUBBORNNESS, NOISE, STEPS = 0.4, 0.3, 10
KEYS = {"communication_trust": "beta(3, 1)"}


class Stubborn(lagado.Inquirer):
    stubbornness = lagado.Parameter(0.5, least=0, most=1)

    def weigh(self, source: lagado.Link, report: int) -> float:
        return super().weigh(source, report) ** (1 - self.stubbornness)


def predicted(reports: pd.DataFrame, stubbornness: float) -> pd.Series:
    """Her log-odds as each row's step ends. The rows may be in any order, and several may share a step."""
    model = lagado.respond(reports, agent_class=Stubborn, stubbornness=stubbornness, **KEYS)
    when = [name for name in ("participant", "question", "step") if name in reports]
    return reports[when].join(model.set_index(when), on=when)["log_odds"]


def simulated(participants: int) -> pd.DataFrame:
    """Each hears one of two advisers in each step, and answers with some noise on her log-odds."""
    rng = np.random.default_rng(1)
    rows = [range(participants), range(1, STEPS + 1)]
    table = pd.MultiIndex.from_product(rows, names=["participant", "step"]).to_frame(index=False)
    table["source"] = rng.choice(["Ada", "Bo"], len(table))
    table["report"] = rng.choice([lagado.P, lagado.NOT_P], len(table), p=[0.7, 0.3])
    table["answer"] = predicted(table, TRUE_STUBBORNNESS) + rng.normal(0, NOISE, len(table))
    return table


def main(participants: int = 1000) -> None:
    table = simulated(participants)  # Or pd.read_csv of your own, with each answer as log-odds.

    def misfit(stubbornness: float) -> float:
        return ((predicted(table, stubbornness) - table["answer"]) ** 2).mean() ** 0.5

    best = minimize_scalar(misfit, bounds=(0, 1))
    print(f"stubbornness {best.x:.3f}, with a root-mean-square error of {best.fun:.3f}")
    figure = Figure(figsize=(6, 4))
    axes = figure.subplots(subplot_kw={"xlabel": "stubbornness", "ylabel": "error in log-odds"})
    values = np.linspace(0, 1, 21)
    axes.plot(values, [misfit(value) for value in values])
    axes.axvline(TRUE_STUBBORNNESS, color="0.4", linestyle=":", label="the true value")
    axes.plot(best.x, best.fun, "o", label="the fit")
    axes.legend()
    figure.savefig("fitting.png", bbox_inches="tight")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
