"""Means and standard errors of tables that need not fit in memory. Missing values are skipped."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lagado.errors import InputError
from lagado.experiment.record import Record


def batches(path: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """A Parquet file's row groups, one at a time. A file that is not there has none."""
    if not path.exists():
        return
    try:
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, columns)
    except pa.ArrowInvalid:
        raise InputError(f"{path}: it is damaged. Run the experiment again, into a new folder.") from None


def summarise(path: Path, record: Record, by: tuple[str, ...] = ("cell",)) -> pd.DataFrame:
    """A row for each cell (or cell and step): its swept keys, its trials, and each mean and `_se`."""
    keys = list(by)
    parts = []
    for batch in batches(path):
        grouped = batch.to_pandas().groupby(keys)
        parts.append((grouped.count(), grouped.mean(), grouped.var(ddof=0)))
    counts, means, variances = (pd.concat(frames) for frames in zip(*parts, strict=True))
    count = counts.groupby(keys).sum()
    mean = (means * (counts / count.reindex(counts.index))).groupby(keys).sum(min_count=1)
    squares = (counts * (variances + (means - mean.reindex(means.index)) ** 2)).groupby(keys).sum()
    error = np.sqrt(squares / (count * (count - 1)).where(count > 1))
    columns = {"trials": count["trial"]}
    for name in mean.columns.drop("trial"):
        columns |= {name: mean[name], f"{name}_se": error[name]}
    table = pd.DataFrame(columns).reset_index()
    labels = pd.DataFrame([cell["labels"] for cell in record["cells"]]).drop(
        columns="trials", errors="ignore"
    )
    labels = labels.loc[table["cell"]].reset_index(drop=True)
    return pd.concat([table[["cell"]], labels, table.drop(columns="cell")], axis=1)
