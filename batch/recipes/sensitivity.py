"""Which keys matter most? A Latin hypercube: python batch/recipes/sensitivity.py [POINTS]"""

import sys

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import qmc

import lagado

RANGES = {
    "inquiry_accuracy": (0.5, 0.9),
    "inquiry_chance": (0, 1),
    "trust_in_inquiry": (0.3, 0.9),
    "communication_chance": (0, 1),
    "trust_in_others": (0.3, 0.9),
    "threshold": (0.55, 0.99),
    "density": (0.05, 1),
}
KEYS = {
    "agents": 20,
    "network": "random({density})",
    "inquiry_trust": "normal({trust_in_inquiry}, 0.2)",
    "communication_trust": "normal({trust_in_others}, 0.2)",
}


def main(points: int = 400) -> None:
    unit = qmc.LatinHypercube(len(RANGES), seed=1).random(points)
    sample = qmc.scale(unit, *zip(*RANGES.values(), strict=True))
    sweep = pd.DataFrame(sample, columns=list(RANGES))  # a cell for each row
    summary = lagado.run(KEYS, sweep=sweep, trials=100, seed=1).summary
    measures = ["polarization", "veritistic_value"]
    correlations = summary[[*RANGES, *measures]].corr("spearman").loc[list(RANGES), measures]
    print(correlations.round(2))
    figure = Figure(figsize=(7, 4))  # Without pyplot, it needs no screen.
    correlations.iloc[::-1].plot.barh(xlabel="rank correlation", ax=figure.subplots())
    figure.savefig("sensitivity.png", bbox_inches="tight")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
