"""A folder of results while a run writes it. It can be stopped at any moment, and carries on from there."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from lagado.errors import InputError, RunError
from lagado.experiment.statistics import summarise
from lagado.experiment.storage import format_1, record, recording
from lagado.experiment.storage.store import Store
from lagado.experiment.tables import Piece, table_names
from lagado.spreadsheet import csv_text

SUMMARY = "summary.csv"
_LOCK, _PARTIAL = ".lock", ".partial"
_HARMLESS = {_LOCK, _PARTIAL, ".DS_Store"}


@contextmanager
def claimed(path: Path) -> Iterator[record.Record | None]:
    """Lock a folder that is new, empty or Lagado's, and give its record if it has one."""
    with ExitStack() as stack:
        try:
            _record_if_ours(path)
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / _LOCK, timeout=0))
        except Timeout:
            raise InputError(
                f"{path}: another run is writing there. Wait, or choose another folder."
            ) from None
        except OSError as error:
            raise InputError(f"{path}: cannot use it: {error.strerror}. Choose another folder.") from None
        yield _record_if_ours(path)  # Another run may have ended just before the lock was taken.


def _record_if_ours(path: Path) -> record.Record | None:
    if (path / record.NAME).exists():
        return record.read_record(path)
    if path.exists() and (others := set(os.listdir(path)) - _HARMLESS):
        raise InputError(
            f"{path}: it holds other files, such as {min(others)}. Choose a new or empty folder."
        )
    return None


@contextmanager
def opened(path: Path, old: record.Record | None, new: record.Record, durable: bool) -> Iterator["Folder"]:
    if old and (difference := recording.first_difference(old, new)):
        raise InputError(f"{path}: it holds another experiment: {difference} differs. Choose another folder.")
    with _writing(path):
        store = Store(path, new)
    with closing(store):
        yield Folder(path, old, new, store, durable)


class Folder:
    """Changes nothing until `begin`."""

    def __init__(
        self, path: Path, old: record.Record | None, new: record.Record, store: Store, durable: bool
    ) -> None:
        self.path, self.store, self._durable = path, store, durable
        self.record = recording.continued(old, new) if old else new
        self._asked = record.trials_asked(new)
        if (store.in_tables > self._asked).any():
            raise InputError(
                f"{path}: it already holds {store.in_tables.max():,} trials of a cell. Ask for at least as "
                "many, or choose another folder."
            )
        store.check_tables()
        self.wanted = [
            range(min(asked, store.reached(cell, 0 if store.lost else int(held))), asked)
            for cell, (held, asked) in enumerate(zip(store.in_tables, self._asked, strict=True))
        ]
        self._has_work = bool(store.lost or store.journal or any(self.wanted))
        self._record_changes = self._has_work or not old or record.trials_asked(old) != self._asked

    def begin(self) -> None:
        if self._record_changes:
            with self._replacing(record.NAME) as partial:
                partial.write_text(json.dumps(self.record, indent=1), "utf-8")
        if self._has_work:
            with _writing(self.path):
                self.store.start_writing(self._durable)

    def save(self, cell: int, trials: range, piece: Piece) -> None:
        assert self.store.journal
        if self.record["first_format"] == 1:
            piece = {name: format_1.with_names_as_text(table) for name, table in piece.items()}
        with _writing(self.path):
            self.store.journal.add(cell, trials, piece)

    def finish(self) -> pd.DataFrame:
        """Move the journal into the tables, and return the summary. Stopped midway, it can be done again."""
        if self._has_work:
            for name in table_names(self.record["record"]):
                with self._replacing(f"{name}.parquet") as partial:
                    self.store.write(name, partial, self._asked)
        summary = summarise(self.path / "trials.parquet", self.record)
        if self._has_work or not (self.path / SUMMARY).exists():
            with self._replacing(SUMMARY) as partial:
                partial.write_text(csv_text(summary), "utf-8")
        if self.store.journal:
            with _writing(self.path):
                self.store.journal.discard(self._asked)
        return summary

    @contextmanager
    def _replacing(self, name: str) -> Iterator[Path]:
        """The file is either as it was or whole, never half written, even after a power cut."""
        partial = self.path / _PARTIAL
        with _writing(self.path / name):
            try:
                yield partial
                self._sync(partial, os.O_RDWR)
                partial.replace(self.path / name)
                with suppress(OSError):  # Windows and some network disks cannot sync a folder.
                    self._sync(self.path, os.O_RDONLY)
            finally:
                partial.unlink(missing_ok=True)

    def _sync(self, path: Path, mode: int) -> None:
        if self._durable:
            descriptor = os.open(path, mode)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise RunError(
            f"{path}: cannot write it: {error.strerror}. If Excel or another program has it open, close it."
        ) from error
    except (OSError, sqlite3.Error) as error:
        raise RunError(f"{path}: cannot write there: {error}. Is the disk full?") from error
