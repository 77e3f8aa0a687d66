"""A folder of results while a run writes it. It can be stopped at any moment, and carries on from there."""

import heapq
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from lagado.errors import InputError, RunError
from lagado.experiment import journal, record
from lagado.experiment.jobs import Outcomes
from lagado.experiment.journal import Journal
from lagado.experiment.statistics import batches, summarise
from lagado.experiment.tables import schemas_of, table_of
from lagado.scenario.sweep import Experiment
from lagado.seeds import fresh_seed
from lagado.spreadsheet import csv_text

SUMMARY = "summary.csv"
_LOCK, _PARTIAL = ".lock", ".partial"
_HARMLESS = {_LOCK, _PARTIAL, ".DS_Store"}
_ROW_GROUP_CELLS = 2**20


@contextmanager
def opened(path: Path, experiment: Experiment, durable: bool) -> Iterator["Folder"]:
    """Claim a folder that is new, empty, or holds this same experiment."""
    with ExitStack() as stack:
        try:
            _refuse_if_foreign(path)
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / _LOCK, timeout=0))
        except Timeout:
            raise InputError(
                f"{path}: another run is writing there. Wait, or choose another folder."
            ) from None
        except OSError as error:
            raise InputError(f"{path}: cannot use it: {error.strerror}. Choose another folder.") from None
        yield Folder(path, experiment, durable, stack)


def _refuse_if_foreign(path: Path) -> None:
    if (path / record.NAME).exists():
        record.read_record(path)
    elif path.exists() and (others := set(os.listdir(path)) - _HARMLESS):
        raise InputError(
            f"{path}: it holds other files, such as {min(others)}. Choose a new or empty folder."
        )


def _seed_for(experiment: Experiment, old: record.Record | None) -> int:
    """For the cells that have none: the one that was drawn for them before, or else a new one."""
    pairs = zip(experiment.cells, record.cell_keys(old) if old else (), strict=False)
    return next((keys["seed"] for cell, keys in pairs if cell.scenario.seed is None), fresh_seed())


class Folder:
    def __init__(self, path: Path, experiment: Experiment, durable: bool, stack: ExitStack) -> None:
        self.path, self._durable = path, durable
        old = record.read_record(path) if (path / record.NAME).exists() else None
        self.experiment = experiment.seeded(_seed_for(experiment, old))
        self.record = record.record_of(self.experiment)
        if old and (difference := record.first_difference(old, self.record)):
            raise InputError(
                f"{path}: it holds another experiment: {difference} differs. Choose another folder."
            )
        self._journal: Journal | None = None
        with self._writing():
            if (path / journal.NAME).exists():
                self._open_journal(stack)
            self.wanted = self._wanted()
            if not any(self.wanted) and not self._journal:
                return
            if old and old["versions"]["lagado"] != self.record["versions"]["lagado"]:
                raise InputError(
                    f"{path}: Lagado {old['versions']['lagado']} began it, and trials of two versions must "
                    "not mix. Use that version, or choose another folder."
                )
            with self._replacing(record.NAME) as partial:
                partial.write_text(json.dumps(self.record, indent=1), "utf-8")
            self._open_journal(stack)

    def _open_journal(self, stack: ExitStack) -> None:
        if not self._journal:
            self._journal = Journal(self.path, self._durable)
            stack.callback(self._journal.close)

    def _wanted(self) -> list[range]:
        done = np.zeros(len(self.experiment.cells), np.int64)
        for batch in batches(self.path / "trials.parquet", ["cell"]):
            done += np.bincount(batch["cell"].to_numpy(), minlength=len(done))
        for cell, reached in self._journal.reached().items() if self._journal else ():
            done[cell] = max(done[cell], reached)
        wanted = [
            range(have, cell.scenario.trials) for have, cell in zip(done, self.experiment.cells, strict=True)
        ]
        if any(trials.start > trials.stop for trials in wanted):
            raise InputError(
                f"{self.path}: it already holds {done.max():,} trials of a cell. Ask for at least as many, "
                "or choose another folder."
            )
        return wanted

    def save(self, cell: int, trials: range, outcomes: Outcomes) -> None:
        assert self._journal
        with self._writing():
            self._journal.add(cell, trials, outcomes)

    def finish(self) -> pd.DataFrame:
        """Move the journal into the tables, and return the summary. Stopped midway, it can be done again."""
        with self._writing():
            for name, schema in schemas_of(self.experiment).items() if self._journal else ():
                with self._replacing(f"{name}.parquet") as partial:
                    _write(partial, schema, self._old_and_new(name, schema))
            summary = summarise(self.path / "trials.parquet", self.record)
            if self._journal or not (self.path / SUMMARY).exists():
                with self._replacing(SUMMARY) as partial:
                    partial.write_text(csv_text(summary), "utf-8")
            if self._journal:
                self._journal.discard()
        return summary

    def _old_and_new(self, name: str, schema: pa.Schema) -> Iterator[pa.Table]:
        assert self._journal
        new = (
            table_of(name, schema, self.experiment.cells[cell].scenario, cell, first, outcomes)
            for cell, first, outcomes in self._journal.pieces()
        )
        old = (part for batch in batches(self.path / f"{name}.parquet") for part in _by_cell(batch))
        written = (-1, -1)
        for is_new, table in heapq.merge(
            ((False, table) for table in old),
            ((True, table) for table in new),
            key=lambda item: (item[1]["cell"][0].as_py(), item[0]),
        ):
            last = (table["cell"][0].as_py(), table["trial"][-1].as_py())
            # A run that was stopped while finishing may have moved this piece in already.
            if not is_new or last > written:
                written = last
                yield table

    @contextmanager
    def _replacing(self, name: str) -> Iterator[Path]:
        """The file is either as it was or whole, never half written."""
        partial = self.path / _PARTIAL
        try:
            yield partial
            if self._durable:
                with partial.open("r+b") as file:
                    os.fsync(file.fileno())
            partial.replace(self.path / name)
        finally:
            partial.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise RunError(f"{self.path}: cannot write there: {error}. Is the disk full?") from error


def _by_cell(table: pa.Table) -> Iterator[pa.Table]:
    _, starts, lengths = np.unique(table["cell"].to_numpy(), return_index=True, return_counts=True)
    return map(table.slice, starts, lengths)


def _write(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """In row groups of one size, so that the file does not depend on how the work was cut up."""
    size = _ROW_GROUP_CELLS // len(schema)
    with pq.ParquetWriter(path, schema, use_dictionary=["cell", "step", "agent", "group"]) as writer:
        held = schema.empty_table()
        for table in tables:
            held = pa.concat_tables([held, table])
            while len(held) >= size:
                writer.write_table(held.slice(0, size).combine_chunks())
                held = held.slice(size)
        if len(held):
            writer.write_table(held.combine_chunks())
