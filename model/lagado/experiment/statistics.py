"""Means and standard errors of tables that need not fit in memory. Missing values are skipped."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagado.experiment.parquet import row_groups
from lagado.experiment.record import Record
from lagado.experiment.tables import Array
from lagado.scenario import limits

SUFFIXES = (
    "",
    "_se",
    "_n",
)  # of a measure's mean, its standard error, and the trials in which it was defined
_STEP_KEYS = limits.STEPS + 1


def measures_in(summary: pd.DataFrame) -> list[str]:
    return [name for name in summary if f"{name}_se" in summary]


class _Tally(NamedTuple):
    """For each key (a row) and column: how many values, their mean, and their squared distances from it."""

    keys: Array
    counts: Array
    means: Array
    squares: Array

    def pooled(self) -> "_Tally":
        """With one row for each key."""
        order = np.argsort(self.keys, kind="stable")
        keys, starts, rows = np.unique(self.keys[order], return_index=True, return_inverse=True)
        counts, means, squares = (array[order] for array in self[1:])
        total = np.add.reduceat(counts, starts)
        # Measured from one of the values, so that equal values have exactly that mean and no error.
        origin = np.fmax.reduceat(means, starts)
        offsets = np.where(counts, means - origin[rows], 0)
        shift = np.add.reduceat(counts * offsets, starts) / np.maximum(total, 1)
        spread = np.add.reduceat(squares + counts * (offsets - shift[rows]) ** 2, starts)
        return _Tally(keys, total, origin + shift, spread)


def summarise(path: Path, record: Record) -> pd.DataFrame:
    """A row for each cell (and step, if there are steps): its swept keys, `trials`, and the measures."""
    parts = []
    for batch in row_groups(path):
        names = [name for name in batch.column_names if name not in ("cell", "step")]
        by_step = "step" in batch.column_names
        keys = batch["cell"].to_numpy() * _STEP_KEYS + (batch["step"].to_numpy() if by_step else 0)
        values = np.column_stack([batch[name].to_numpy() for name in names])
        parts.append(_Tally(keys, 1 - np.isnan(values), values, np.zeros_like(values)).pooled())
    keys, counts, means, squares = _Tally(*map(np.concatenate, zip(*parts, strict=True))).pooled()
    errors = np.sqrt(squares / np.where(counts > 1, counts * (counts - 1.0), np.nan))
    cells, steps = np.divmod(keys, _STEP_KEYS)
    labels = pd.DataFrame([cell["labels"] for cell in record["cells"]])
    columns = {"cell": cells, **{key: labels[key].array[cells] for key in labels}}
    columns |= ({"step": steps} if by_step else {}) | {"trials": counts[:, 0]}
    for column, name in enumerate(names[1:], start=1):  # after `trial`
        for suffix, values in zip(SUFFIXES, (means, errors, counts), strict=True):
            columns[name + suffix] = values[:, column]
    return pd.DataFrame(columns)
