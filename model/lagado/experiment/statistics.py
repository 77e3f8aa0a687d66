"""Means and standard errors of tables that need not fit in memory. Missing values are skipped."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.experiment.storage.parquet import row_groups
from lagado.experiment.storage.record import Record
from lagado.scenario import limits

# Of a measure's mean, its standard error, and the trials in which it was defined.
SUFFIXES = ("", "_se", "_n")
_STEP_KEYS = limits.STEPS + 1


def measures_in(summary: pd.DataFrame) -> list[str]:
    return [name for name in summary if f"{name}_se" in summary]


def flat_axes(summary: pd.DataFrame, axes: Sequence[str]) -> list[str]:
    """Those that changed no trial. Cells share their luck, so the cells along such an axis end alike."""
    columns = [name + suffix for name in measures_in(summary) for suffix in SUFFIXES]
    outcomes, flat = summary[columns].to_numpy(float), []
    for axis in axes:
        others = [summary[other] for other in axes if other != axis] or np.zeros(len(summary))
        first = summary.index.to_series().groupby(others, dropna=False, sort=False).transform("first")
        if first.duplicated().any() and np.allclose(outcomes, outcomes[first], 0, 1e-12, equal_nan=True):
            flat.append(axis)
    return flat


class _Tally(NamedTuple):
    """For each measure (a row) and key: how many values, their mean, and their squared distances from it."""

    keys: Array
    counts: Array
    means: Array
    squares: Array

    def pooled(self) -> "_Tally":
        """With one column for each key."""
        keys, counts, means, squares = self
        if (np.diff(keys) < 0).any():
            order = np.argsort(keys, kind="stable")
            keys, counts, means, squares = (array.take(order, -1) for array in self)
        keys, starts, lengths = np.unique(keys, return_index=True, return_counts=True)
        sums = partial(np.add.reduceat, indices=starts, axis=1)
        total = sums(counts)
        # Measured from one of the values, so that equal values have exactly that mean and no error.
        origin = np.fmax.reduceat(means, starts, axis=1)
        offsets = np.where(counts, means - origin.repeat(lengths, 1), 0)
        shift = sums(counts * offsets) / np.maximum(total, 1)
        spread = sums(squares) + sums(counts * (offsets - shift.repeat(lengths, 1)) ** 2)
        return _Tally(keys, total, origin + shift, spread)


def summarise(path: Path, record: Record) -> pd.DataFrame:
    """A row for each cell (and step, if there are steps): its swept keys, `trials`, and the measures."""
    parts = []
    for batch in row_groups(path):
        names = [name for name in batch.column_names if name not in ("cell", "step")]
        by_step = "step" in batch.column_names
        keys = batch["cell"].to_numpy() * _STEP_KEYS + (batch["step"].to_numpy() if by_step else 0)
        values = np.stack([batch[name].to_numpy() for name in names])
        parts.append(_Tally(keys, ~np.isnan(values), values, np.broadcast_to(0.0, values.shape)).pooled())
    keys, counts, means, squares = _Tally(*map(np.hstack, zip(*parts, strict=True))).pooled()
    errors = np.sqrt(squares / np.where(counts > 1, counts * (counts - 1.0), np.nan))
    cells, steps = np.divmod(keys, _STEP_KEYS)
    labels = pd.DataFrame([cell["labels"] for cell in record["cells"]])
    columns = {"cell": cells, **{key: labels[key].array[cells] for key in labels}}
    columns |= ({"step": steps} if by_step else {}) | {"trials": counts[0]}
    for row, name in enumerate(names[1:], start=1):  # after `trial`
        for suffix, values in zip(SUFFIXES, (means, errors, counts), strict=True):
            columns[name + suffix] = values[row]
    return pd.DataFrame(columns)
