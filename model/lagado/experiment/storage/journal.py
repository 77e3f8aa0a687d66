"""Trials that are played but not yet in the tables. SQLite keeps each piece whole through a crash."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from lagado.errors import InputError
from lagado.experiment.storage import format_1
from lagado.experiment.storage.record import Record, cell_keys
from lagado.experiment.tables import Piece

NAME = "unfinished.sqlite"
_BATCH_ROWS = 2**18  # SQLite holds no value over 1 GB, and one trial's links can take more.
_HELD_BYTES = 32 * 2**20


class Journal:
    """Each query is short and read at once, so that reading a folder never stops its run."""

    def __init__(self, folder: Path, record: Record) -> None:
        self._path, self._record = folder / NAME, record
        self._database = sqlite3.connect(self._path, timeout=60)
        self.pieces: dict[int, set[range]] = defaultdict(set)  # the trials of each piece, by cell
        # A run that keeps nothing holds its first pieces in memory, which is much quicker.
        self._held: dict[tuple[int, range], Piece] = {}
        self._bytes_left = 0
        try:
            self._tables = {name for (name,) in self._rows("SELECT name FROM sqlite_master")}
            for table in self._tables & {"batches", "pieces"}:  # The second is format 1's.
                for cell, first, stop in self._rows(f"SELECT cell, first, stop FROM {table}"):
                    self.pieces[cell].add(range(first, stop))
        except BaseException:
            self.close()
            raise

    def start_writing(self, durable: bool) -> None:
        self._database.executescript(f"""
            PRAGMA page_size = 65536;
            PRAGMA synchronous = {"FULL" if durable else "OFF"};
            CREATE TABLE IF NOT EXISTS batches (name, cell, first, stop, schema, data);
            CREATE INDEX IF NOT EXISTS pieces_of_cells ON batches (cell, first, stop, name);
        """)
        self._tables.add("batches")
        self._bytes_left = 0 if durable else _HELD_BYTES

    def add(self, cell: int, trials: range, piece: Piece) -> None:
        if trials in self.pieces[cell]:  # Rebuilding a lost table plays trials that may be here already.
            return
        self._bytes_left -= sum(table.get_total_buffer_size() for table in piece.values())
        if self._bytes_left > 0:
            self._held[cell, trials] = piece
        else:
            self._insert(cell, trials, piece)
        self.pieces[cell].add(trials)

    def _insert(self, cell: int, trials: range, piece: Piece) -> None:
        with self._database:
            for name, table in piece.items():
                place = (name, cell, trials.start, trials.stop, table.schema.serialize().to_pybytes())
                for batch in table.to_batches(_BATCH_ROWS) or [pa.RecordBatch.from_pylist([], table.schema)]:
                    row = (*place, memoryview(batch.serialize()))
                    self._database.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)", row)

    def read(self, name: str, cell: int, trials: range) -> pa.Table:
        if (cell, trials) in self._held:
            return self._held[cell, trials][name]
        where, key = "WHERE cell = ? AND first = ? AND stop = ?", (cell, trials.start, trials.stop)
        if "pieces" in self._tables and (old := self._rows(f"SELECT data FROM pieces {where}", *key)):
            keys, every_step = cell_keys(self._record, cell), "steps" in self._record["record"]
            return format_1.journal_piece(keys, cell, trials, old[0][0], every_step)[name]
        rows = self._rows(f"SELECT schema, data FROM batches {where} AND name = ? ORDER BY rowid", *key, name)
        return pa.Table.from_batches(pa.ipc.read_record_batch(data, _schema(schema)) for schema, data in rows)

    def schemas(self, name: str) -> Iterator[pa.Schema]:
        yield from (piece[name].schema for piece in self._held.values())
        if "pieces" in self._tables:
            for cell, first, stop in self._rows("SELECT cell, min(first), stop FROM pieces GROUP BY cell"):
                yield self.read(name, cell, range(first, stop)).schema
        if "batches" in self._tables:
            query = "SELECT schema FROM batches WHERE name = ? GROUP BY schema ORDER BY min(cell)"
            yield from (_schema(schema) for (schema,) in self._rows(query, name))

    def _rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 255 not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            raise InputError(
                f"{self._path}: it is damaged. Delete it, and the same command plays its trials again."
            ) from None

    def close(self) -> None:
        self._database.close()

    def discard(self, moved: Sequence[int]) -> None:
        """Drop the trials that the tables now hold. Any past those wait until they are asked for."""
        if all(trials.stop <= moved[cell] for cell, pieces in self.pieces.items() for trials in pieces):
            self.close()
            self._path.unlink()
            return
        with self._database:
            for table in self._tables & {"batches", "pieces"}:
                self._database.executemany(
                    f"DELETE FROM {table} WHERE cell = ? AND stop <= ?", enumerate(moved)
                )


@lru_cache(maxsize=16)
def _schema(data: bytes) -> pa.Schema:
    return pa.ipc.read_schema(pa.py_buffer(data))
