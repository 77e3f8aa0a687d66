"""Axes of a sweep that changed no trial. Cells share their luck, so those cells end exactly alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lagado.experiment.statistics import SUFFIXES, measures_in


def flat_axes(summary: pd.DataFrame, axes: Sequence[str]) -> list[str]:
    columns = [name + suffix for name in measures_in(summary) for suffix in SUFFIXES]
    outcomes, flat = summary[columns].to_numpy(float), []
    for axis in axes:
        others = [summary[other] for other in axes if other != axis] or np.zeros(len(summary))
        first = summary.index.to_series().groupby(others, dropna=False, sort=False).transform("first")
        if first.duplicated().any() and np.allclose(outcomes, outcomes[first], 0, 1e-12, equal_nan=True):
            flat.append(axis)
    return flat
