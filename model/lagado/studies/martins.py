"""Figures 1 to 4 of Martins (2005), each as a table and a picture."""

from pathlib import Path

import numpy as np
import pandas as pd

from lagado import deception
from lagado.deception import checks
from lagado.deception.outcomes import count_chances
from lagado.deception.priors import DECEPTION
from lagado.errors import InputError
from lagado.figures import save
from lagado.scenario import limits
from lagado.studies import martins_figures

UNIFORM = "uniform(0, 1)"
TRIALS = 1000
_Q = np.arange(500, 1001, 2) / 1000  # The curves are symmetric about 0.5.


def reproduce(out: Path, trials: int | None = None, seed: int = 1) -> list[Path]:
    """Write martins-figure-1.csv to martins-figure-4.png in `out`.

    Every curve is exact. `trials` and `seed` are for the simulated readers shown beside those of Figure 3.
    """
    trials = checks.count("trials", TRIALS if trials is None else trials, 1, limits.TRIALS)
    figures = [
        (limit_by_testability(), martins_figures.limit_by_testability),
        (limit_by_suspicion(), martins_figures.limit_by_suspicion),
        (readers_after_200(trials, seed), martins_figures.readers_after_200),
        (articles_to_certainty(), martins_figures.articles_to_certainty),
    ]
    written = []
    for number, (table, draw) in enumerate(figures, 1):
        csv = Path(out, f"martins-figure-{number}.csv")
        try:
            csv.parent.mkdir(parents=True, exist_ok=True)
            table.to_csv(csv, index=False)
        except OSError as error:
            raise InputError(f"cannot write {csv}: {error.strerror}. Choose another folder.") from None
        written += [csv, *save(draw(table), csv.parent, csv.stem)]
    return written


def limit_by_testability() -> pd.DataFrame:
    """Figure 1."""
    return pd.concat([_limits(_Q, a, DECEPTION) for a in (0.55, 0.65, 0.75, 0.85, 0.95)], ignore_index=True)


def limit_by_suspicion() -> pd.DataFrame:
    """Figure 2. Each prior but the uniform has an sd equal to its mean."""
    priors = {mean: deception.mean_sd(mean, mean) for mean in (0.01, 0.05, 0.1, 0.2, 0.3)} | {0.5: UNIFORM}
    tables = [_limits(_Q, 0.7, prior).assign(prior_mean=mean) for mean, prior in priors.items()]
    return pd.concat(tables, ignore_index=True)


def readers_after_200(trials: int = TRIALS, seed: int = 1) -> pd.DataFrame:
    """Figure 3, with both priors that the paper may have used."""
    a, read, q = 0.6, 200, np.arange(100, 201) / 200
    readers = np.random.default_rng(seed).multinomial(trials, count_chances(q, read))
    tables = []
    for prior in (DECEPTION, UNIFORM):
        spread = deception.spread(q, read, a, a, prior)
        simulated = readers @ deception.posterior(np.arange(read + 1), read, a, a, prior) / trials
        limit = _limits(q, a, prior)
        tables.append(
            limit.assign(read=read, **vars(spread), simulated_mean=simulated, trials=trials, seed=seed)
        )
    return pd.concat(tables, ignore_index=True)


def articles_to_certainty() -> pd.DataFrame:
    """Figure 4. The paper names neither a, b nor the true deception."""
    a, certainty, cap = 0.7, 0.99, 2000
    rows = []
    for mean in (0.01, 0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.2, 0.225, 0.25, 0.3):
        prior = deception.mean_sd(mean, mean)
        for true_deception in (0.001, 0.01, 0.05):
            q = deception.support_chance(a, a, true_deception)
            needed = deception.articles_needed(q, a, a, prior, certainty=certainty, cap=cap)
            rows.append(
                {"prior_mean": mean, "true_deception": true_deception, "true_slant": 0.5}
                | _limits(np.array([q]), a, prior).iloc[0].to_dict()
                | {
                    "certainty": certainty,
                    "cap": cap,
                    "mean_read": needed.mean_read,
                    "median_articles": needed.median,
                    "sure_of_a": needed.for_a.sum(),
                    "sure_of_b": needed.for_b.sum(),
                    "undecided": needed.undecided,
                }
            )
    return pd.DataFrame(rows)


def _limits(q: np.ndarray, a: float, prior: str) -> pd.DataFrame:
    exact, printed = (deception.limit(q, a, a, prior, as_printed=flag) for flag in (False, True))
    return pd.DataFrame({"a": a, "b": a, "deception": prior, "q": q, "limit": exact, "as_printed": printed})
