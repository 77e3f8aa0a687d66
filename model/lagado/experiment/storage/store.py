"""The trials that a folder holds: those in its tables, and after them those in its journal."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from lagado.experiment.storage import journal, parquet
from lagado.experiment.storage.journal import Journal
from lagado.experiment.storage.record import Record
from lagado.experiment.tables import table_names


class Store:
    def __init__(self, path: Path, record: Record) -> None:
        self._path, self._record = path, record
        self.in_tables = np.zeros(len(record["cells"]), np.int64)  # how many trials of each cell
        names = table_names(record["record"])
        self._written, self.lost = [], []  # The tables count only once `trials`, the last, has been written.
        if self._file("trials").exists():
            self._written = [name for name in names if self._file(name).exists()]
            self.lost = [name for name in names if name not in self._written]
            for part in parquet.row_groups(self._file("trials"), ["cell"]):
                self.in_tables += np.bincount(part["cell"].to_numpy(), minlength=len(self.in_tables))
        self.kept = [name for name in names if name not in self.lost]
        self.journal = Journal(path, record) if (path / journal.NAME).exists() else None

    def _file(self, name: str) -> Path:
        return self._path / f"{name}.parquet"

    def close(self) -> None:
        if self.journal:
            self.journal.close()

    def start_writing(self, durable: bool) -> None:
        self.journal = self.journal or Journal(self._path, self._record)
        self.journal.start_writing(durable)

    def check_tables(self) -> None:
        for name in self._written:
            parquet.read_schema(self._file(name))

    def reached(self, cell: int, start: int) -> int:
        """How far the journal goes on from that trial with no gap."""
        return max((trials.stop for _, trials in self._pieces_from(cell, start)), default=start)

    def _pieces_from(self, cell: int, start: int) -> Iterator[tuple[int, range]]:
        """Pieces can overlap. Each comes with the first of its trials that no earlier one had."""
        for trials in sorted(self._pieces(cell), key=lambda each: (each.start, each.stop)):
            if start in trials:
                yield start, trials
                start = trials.stop

    def _pieces(self, cell: int) -> set[range]:
        return self.journal.pieces[cell] if self.journal else set()

    def holds(self, cell: int) -> bool:
        return bool(self.in_tables[cell] or self._pieces(cell))

    def first_trials(self, cell: int, count: int) -> pa.Table:
        """Up to so many consecutive rows of `trials`."""
        if self.in_tables[cell]:
            return parquet.read_table(self._file("trials"), [("cell", "==", cell), ("trial", "<", count)])
        start = min(trials.start for trials in self._pieces(cell))
        return pa.concat_tables(self._journal_rows("trials", cell, start, start + count))

    def write(self, name: str, target: Path, counts: Sequence[int]) -> None:
        """One table, with so many trials of each cell."""
        assert self.journal
        has_old = name in self._written
        old_schema = [parquet.read_schema(self._file(name))] if has_old else []
        schema = parquet.common_schema([*old_schema, *self.journal.schemas(name)])
        groups = parquet.row_groups(self._file(name)) if has_old else ()
        parquet.write(
            target, schema, self._rows(name, (part for group in groups for part in _by_cell(group)), counts)
        )

    def _rows(self, name: str, old: Iterator[pa.Table], counts: Sequence[int]) -> Iterator[pa.Table]:
        part = next(old, None)
        for cell, count in enumerate(counts):
            while part is not None and part["cell"][0].as_py() == cell:
                # A run that was stopped while finishing may have left this table ahead of `trials`.
                yield _between(part, 0, self.in_tables[cell])
                part = next(old, None)
            yield from self._journal_rows(
                name, cell, 0 if name in self.lost else int(self.in_tables[cell]), count
            )

    def _journal_rows(self, name: str, cell: int, start: int, stop: int) -> Iterator[pa.Table]:
        for first, trials in self._pieces_from(cell, start):
            if self.journal and first < stop:
                yield _between(self.journal.read(name, cell, trials), first, stop)


def _by_cell(table: pa.Table) -> Iterator[pa.Table]:
    _, starts, lengths = np.unique(table["cell"].to_numpy(), return_index=True, return_counts=True)
    return map(table.slice, starts, lengths)


def _between(table: pa.Table, start: int, stop: int) -> pa.Table:
    first, last = np.searchsorted(table["trial"].to_numpy(), [start, stop])
    return table.slice(first, last - first)
