"""Do a few tests of her own do more for a reader than trust in the literature? A `batch_run` to copy.

Run it with `python batch/readers.py`.
"""

import mesa
import pandas as pd

from lagado.deception import Readership, mean_sd


def main(trials: int = 5, processes: int = 2) -> None:
    rows = mesa.batch_run(
        Readership,
        {
            "seed": 1,
            "trial": range(trials),
            "true_deception": 0.3,
            "true_slant": 0.1,  # Most deceptions favour B, which is false.
            "deception": [mean_sd(0.02, 0.02), mean_sd(0.2, 0.2), "uniform(0, 1)"],
            "own_tests": [0, 0.1, 0.5],
        },
        number_processes=processes,
        data_collection_period=-1,
        display_progress=False,
    )
    print("Mean credence in the true theory after 200 articles")
    print(pd.DataFrame(rows).pivot_table("mean_credence", "deception", "own_tests").round(3))


if __name__ == "__main__":  # Mesa's worker processes import this file.
    main()
