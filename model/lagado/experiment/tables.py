"""The rows that some trials of one cell add to each table of results."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from lagado.arrays import Array
from lagado.experiment.names import name_column

Piece = dict[str, pa.Table]  # by the table's name
AGENT_AND_LINK_TABLES = ("credences", "agents", "links", "trajectories")


def table_names(record: Sequence[str]) -> list[str]:
    """`trials` comes last, since a folder's work counts as done when that table has it."""
    return [*(name for name in record if name != "network"), "trials"]


def table_of(cell: int, trials: range, rows: int | Sequence[int], columns: Mapping[str, Any]) -> pa.Table:
    """`rows` is how many each trial has. NaN is stored as missing."""
    trial = np.repeat(np.arange(trials.start, trials.stop), rows)
    columns = {"cell": np.full(len(trial), cell), "trial": trial, **columns}
    return pa.table({name: _column(values) for name, values in columns.items()})


def _column(values: Any) -> pa.Array:
    if not isinstance(values, np.ndarray):
        return values
    # Arrow looks for NaN far more slowly than NumPy does.
    return pa.array(values, from_pandas=values.dtype.kind != "f" or bool(np.isnan(values.min(initial=0))))


def measure_tables(cell: int, trials: range, measures: Array, names: list[str], every_step: bool) -> Piece:
    """`measures` is by trial, step, group and measure."""
    steps = measures.shape[1]
    last = measures[:, -1].reshape(len(trials), -1).T.copy()
    piece = {"trials": table_of(cell, trials, 1, dict(zip(names, last, strict=True)))}
    if every_step:
        columns = dict(zip(names, measures.reshape(len(trials) * steps, -1).T.copy(), strict=True))
        step = np.tile(np.arange(steps), len(trials))
        piece["steps"] = table_of(cell, trials, steps, {"step": step, **columns})
    return piece


class FinalRows:
    """Gathers a table of agents or of links, trial by trial."""

    def __init__(self, table: str, grouped: bool) -> None:
        self._table, self._grouped = table, grouped
        self._name_keys = {"agents": ["name"], "links": ["source", "target"]}.get(table, ["agent"])
        self._trials: list[dict[str, Array]] = []
        # Rows point into one list of names, which grows only when a trial's names are not the last one's.
        self._names: list[Hashable] = []
        self._latest: Sequence[Hashable] = ()

    def add(self, final: Any) -> None:
        names, numbers, columns = self._rows_of(final)
        if names != self._latest:
            self._names += names
        self._latest = names
        offset = np.int64(len(self._names) - len(names))
        self._trials.append(
            columns | {key: each + offset for key, each in zip(self._name_keys, numbers, strict=True)}
        )

    def _rows_of(self, final: Any) -> tuple[Sequence[Hashable], Sequence[Array], dict[str, Any]]:
        """The names, the indices of those in each column of names, and all the columns in order."""
        if self._table == "trajectories":
            names, steps, agents, credences, log_odds = final.trajectories
            columns = {"step": steps, "agent": None, "credence": credences, "log_odds": log_odds}
            return names, [agents], columns
        names = final.names
        if self._table == "links":
            return names, final.ends, {"source": None, "target": None} | final.link_values()
        if self._table == "agents":
            return names, [np.arange(len(names))], final.agent_columns()
        group = {"group": final.agent_columns()["group"]} if self._grouped else {}
        return names, [np.arange(len(names))], {"agent": None, **group, "credence": final.credences}

    def table(self, cell: int, trials: range) -> pa.Table:
        columns = {key: np.concatenate([trial[key] for trial in self._trials]) for key in self._trials[0]}
        names, metadata = name_column(self._names)
        are_numbers = names.equals(pa.array(np.arange(len(names))))  # as in every drawn network
        for key in self._name_keys:
            columns[key] = pa.array(columns[key]) if are_numbers else names.take(columns[key])
        table = table_of(cell, trials, [len(trial[self._name_keys[0]]) for trial in self._trials], columns)
        for key in self._name_keys:
            place = table.column_names.index(key)
            table = table.set_column(place, pa.field(key, names.type, metadata=metadata), table[key])
        return table
