"""What an experiment gave."""

from __future__ import annotations

import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lagado.errors import InputError, quoted, suggestion
from lagado.experiment.overview import Overview, by_cell, headline_measures
from lagado.experiment.statistics import flat_axes, summarise
from lagado.experiment.storage import parquet
from lagado.experiment.storage.record import read_record, trials_asked
from lagado.experiment.storage.store import Store
from lagado.experiment.tables import table_names
from lagado.experiment.write_up import Markdown, methods_of
from lagado.scenario.loading import FilePath
from lagado.scenario.sweep import Experiment

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from lagado.society.model import Society

Which = int | Mapping[str, Any]  # a cell's number, or values of the swept keys that pick out one cell
_ROWS_SHOWN = 20
_SMALL_TABLE_BYTES = 16 * 2**20


def _table(name: str, holds: str) -> cached_property[pd.DataFrame]:
    table = cached_property(lambda results: parquet.read_frame(results._file(name)))
    table.__doc__ = holds
    return table


class Results:
    """The tables in a folder of results, as DataFrames. Each is read when it is first used."""

    trials = _table("trials", "A row for each trial.")
    steps = _table("steps", "If recorded, a row for each step of each trial.")
    credences = _table("credences", "If recorded, each agent's final credence in each trial.")
    agents = _table("agents", "If recorded, each trial's final `agent_table()`.")
    links = _table("links", "If recorded, each trial's final `link_table()`.")
    trajectories = _table("trajectories", "If recorded, each agent's credence and log-odds at each step.")

    def __init__(self, folder: Path, experiment: Experiment | None = None) -> None:
        self.folder = self._tables = folder.absolute()
        self.record = read_record(folder)
        self.seed: int = self.record["seed"]
        self.finished = True
        self._experiment = experiment

    @cached_property
    def notes(self) -> list[str]:
        """How the files were read, and any axis that changed no trial."""
        alike = "changed no trial: each ends with the same measures at every value."
        return [*self.record["notes"], *(f"{axis} {alike}" for axis in self.flat_axes)]

    @cached_property
    def flat_axes(self) -> list[str]:
        axes = self.record["axes"]
        return flat_axes(self.summary, axes) if axes and self.finished else []

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each cell: the swept keys, `trials`, and each measure's mean, `_se` and `_n`."""
        return summarise(self._file("trials"), self.record)

    @cached_property
    def time_courses(self) -> pd.DataFrame:
        """Like `summary`, with a row for each step of each cell. Needs `record = ["steps"]`."""
        return summarise(self._file("steps"), self.record)

    @property
    def events(self) -> pd.DataFrame:
        """A row for each time that an event happens in a cell: its step, and a few words on what it does."""
        rows = [
            (number, step, words)
            for number, cell in enumerate(self.record["cells"])
            for first, words, *repeats in cell.get("events", ())
            for step in (range(first, *repeats) if repeats else [first])
        ]
        return pd.DataFrame(rows, columns=["cell", "step", "event"])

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

    def replay(
        self, trial: int, cell: Which = 0, *, network: Callable[..., Any] | None = None, check: bool = True
    ) -> Society:
        """That trial as a Mesa model, at step 0.

        Args:
            network: The function that drew the cell's networks, which a folder cannot hold.
            check: Play the trial first, and refuse it unless it ends on its stored row.
        """
        from lagado.experiment.storage.replaying import refuse_if_trial_differs
        from lagado.experiment.storage.rerunning import recorded_scenario
        from lagado.society.model import Society

        number = self.cell(cell)
        if self._experiment and network is None:
            scenario = self._experiment.cells[number].scenario
        else:
            scenario = recorded_scenario(self.record, number, {"network": network} if network else {})
        society = Society(scenario, trial=trial)
        if check:
            # A trial that was never run is vouched for by the cell's first.
            stored = self._trials_of(number, trial)
            refuse_if_trial_differs(
                self.record, number, scenario, stored if len(stored) else self._trials_of(number, 0)
            )
        return society

    def plot(
        self,
        measure: str = "polarization",
        x: str | None = None,
        lines: str | None = None,
        *,
        ax: Axes | None = None,
    ) -> Figure:
        """Curves of a sweep with 95% intervals, or a histogram of the trials if nothing was swept.

        Args:
            x: The swept key for the horizontal axis, or "step" for a time course.
            lines: The swept key that gets a line for each value. Any others get panels.
            ax: Matplotlib axes to draw on, in place of a new figure.
        """
        from lagado.experiment.plots import plot_of

        return plot_of(self, measure, x, lines, ax)

    def methods(self) -> Markdown:
        """A paragraph, a table of settings and the sources to cite, for a paper's methods."""
        return methods_of(self.record, self.summary["trials"].tolist())

    def read_small_tables(self) -> None:
        """So that they outlast any later change to the folder."""
        for table in table_names(self.record["record"]):
            if (file := self._file(table)).exists() and file.stat().st_size < _SMALL_TABLE_BYTES:
                getattr(self, table)

    def __getstate__(self) -> dict[str, Any]:
        self.read_small_tables()  # A temporary folder goes when this object does.
        return vars(self)

    def _trials_of(self, cell: int, trial: int | None = None) -> pd.DataFrame:
        filters = [("cell", "==", cell), *([] if trial is None else [("trial", "==", trial)])]
        table = parquet.read_table(self._file("trials"), filters).to_pandas()
        return table.drop(columns="cell").set_index("trial")

    def _file(self, table: str) -> Path:
        if table not in ("trials", *self.record["record"]):
            raise InputError(f'{table} were not recorded. Run it again with record = ["{table}"].')
        gathered = self._tables / f"{table}.parquet"
        return gathered if gathered.exists() else self.folder / gathered.name

    def _overview(self) -> Overview:
        measures = headline_measures(self.record) | {name: name for name in self.record["measures"]}
        overview = by_cell(self.summary, self.record, _ROWS_SHOWN, measures)
        overview.remarks.extend([*self.notes, "Every measure is in .summary, and every trial in .trials."])
        return overview

    def __repr__(self) -> str:
        return self._overview().text()

    def _repr_html_(self) -> str:
        return self._overview().html()


def load(folder: FilePath) -> Results:
    """Open the results that `lagado.run` or `lagado run` saved in a folder, or so many as it has yet."""
    results = Results(Path(folder))
    asked = trials_asked(results.record)
    with closing(Store(results.folder, results.record)) as store:
        if (store.in_tables >= asked).all():
            return results
        held = [min(most, store.reached(cell, int(store.in_tables[cell]))) for cell, most in enumerate(asked)]
        carry_on = "To carry on, give the same command again."
        if not any(held):
            raise InputError(f"{folder}: it holds no trials yet. {carry_on}")
        if store.journal:  # The folder is left as it is, since a run may be writing it.
            results._tables = Path(tempfile.mkdtemp(prefix="lagado-"))
            weakref.finalize(results, shutil.rmtree, results._tables, ignore_errors=True)
            for name in store.kept:
                store.write(name, results._tables / f"{name}.parquet", held)
    results.finished = False
    results.notes.append(
        f"{folder}: its run has not finished: these are {sum(held):,} of {sum(asked):,} trials. {carry_on}"
    )
    warnings.warn(results.notes[-1], stacklevel=2)
    return results
