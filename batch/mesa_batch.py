"""Run Society with Mesa's own batch_run: python batch/mesa_batch.py [TRIALS]"""

import sys

import mesa
import pandas as pd

import lagado


def main(trials: int = 100) -> None:
    # One seed and many trials: the runs are reproducible, and each size meets the same luck.
    parameters = {"seed": 1, "trial": range(trials), "agents": [10, 20, 50]}
    rows = pd.DataFrame(mesa.batch_run(lagado.Society, parameters, number_processes=2))
    print(rows.groupby("agents")[["polarization", "mean_credence"]].agg(["mean", "sem"]).round(3))


if __name__ == "__main__":  # Mesa's worker processes import this file.
    main(*map(int, sys.argv[1:]))
