"""What an experiment gave."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lagado.errors import InputError, quoted, suggestion
from lagado.experiment import journal
from lagado.experiment.record import cell_keys, read_record, recorded_scenario
from lagado.experiment.statistics import summarise
from lagado.scenario.loading import FilePath

if TYPE_CHECKING:
    from lagado.society import Society

Which = int | Mapping[str, Any]  # a cell's number, or values of the swept keys that pick out one cell


class Results:
    """The tables in a folder of results, as DataFrames. Each is read when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.record = read_record(folder)
        self.seed: int = self.record["seed"]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each cell: the swept keys, `trials`, and each measure's mean and `_se`."""
        return summarise(self._file("trials"), self.record)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial."""
        return pd.read_parquet(self._file("trials"))

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row for each step of each trial. Needs `record = ["steps"]`."""
        return pd.read_parquet(self._file("steps"))

    @cached_property
    def time_courses(self) -> pd.DataFrame:
        """Like `summary`, with a row for each step of each cell. Needs `record = ["steps"]`."""
        return summarise(self._file("steps"), self.record)

    @cached_property
    def credences(self) -> pd.DataFrame:
        """Each agent's final credence in each trial. Needs `record = ["credences"]`."""
        return pd.read_parquet(self._file("credences"))

    def cell(self, which: Which) -> int:
        labels = [cell["labels"] for cell in self.record["cells"]]
        if not isinstance(which, Mapping):
            if which not in range(len(labels)):
                raise InputError(
                    f"there is no cell {quoted(which)}. They are numbered 0 to {len(labels) - 1}."
                )
            return int(which)
        known = dict.fromkeys(key for cell in labels for key in cell)
        for key in which.keys() - known.keys():
            raise InputError(f"{quoted(key)} is not swept. {suggestion(key, known)}")
        found = [n for n, cell in enumerate(labels) if all(cell.get(k) == v for k, v in which.items())]
        if len(found) != 1:
            raise InputError(f"{quoted(which)} fits {len(found)} cells. Give values that pick out just one.")
        return found[0]

    def difference(self, first: Which, second: Which) -> pd.DataFrame:
        """First minus second, trial by trial. Cells share their random numbers, so much noise cancels."""
        minuend, subtrahend = (self._trials_of(self.cell(which)) for which in (first, second))
        gaps = minuend - subtrahend
        table = pd.DataFrame({"difference": gaps.mean(), "se": gaps.sem(), "trials": gaps.count()})
        return table.rename_axis("measure")

    def replay(self, trial: int, cell: Which = 0) -> Society:
        """That trial as a Mesa model, at step 0."""
        from lagado.society import Society

        return Society(
            recorded_scenario(self.record, list(cell_keys(self.record))[self.cell(cell)]), trial=trial
        )

    def _trials_of(self, cell: int) -> pd.DataFrame:
        table = pd.read_parquet(self._file("trials"), filters=[("cell", "==", cell)])
        return table.drop(columns="cell").set_index("trial")

    def _file(self, table: str) -> Path:
        if table not in ("trials", *self.record["record"]):
            raise InputError(f'{table} were not recorded. Run it again with record = ["{table}"].')
        if not (path := self.folder / f"{table}.parquet").exists():
            raise InputError(f"{path}: it is missing. Run the experiment again, into a new folder.")
        return path

    def __repr__(self) -> str:
        return f"Results with seed {self.seed}\n{self.summary}"


def load(folder: FilePath) -> Results:
    """Open the results that `lagado.run` or `lagado run` saved in a folder."""
    results = Results(Path(folder))
    if (results.folder / journal.NAME).exists() or not (results.folder / "trials.parquet").exists():
        raise InputError(f"{folder}: its run has not finished. To carry on, give the same command again.")
    return results
