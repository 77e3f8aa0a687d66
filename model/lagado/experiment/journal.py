"""Trials that are played but not yet in the tables. SQLite keeps each piece whole through a crash."""

import io
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lagado.experiment.jobs import Outcomes

NAME = "unfinished.sqlite"


class Journal:
    def __init__(self, folder: Path, durable: bool) -> None:
        self._path = folder / NAME
        self._database = sqlite3.connect(self._path, isolation_level=None)
        self._database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS pieces (cell, first, stop, data, UNIQUE (cell, first))"
        )

    def add(self, cell: int, trials: range, outcomes: Outcomes) -> None:
        data = io.BytesIO()
        for array in outcomes:
            np.save(data, array)
        row = (cell, trials.start, trials.stop, data.getvalue())
        self._database.execute("INSERT INTO pieces VALUES (?, ?, ?, ?)", row)

    def reached(self) -> dict[int, int]:
        """The next trial of each cell that has any here. Pieces are added in order, so there are no gaps."""
        return dict(self._database.execute("SELECT cell, max(stop) FROM pieces GROUP BY cell"))

    def pieces(self) -> Iterator[tuple[int, int, Outcomes]]:
        for cell, first, data in self._database.execute("SELECT cell, first, data FROM pieces ORDER BY 1, 2"):
            stream = io.BytesIO(data)
            yield cell, first, Outcomes(*(np.load(stream) for _ in Outcomes._fields))

    def close(self) -> None:
        self._database.close()

    def discard(self) -> None:
        self.close()
        self._path.unlink()
