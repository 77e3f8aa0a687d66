"""Many trials in the background."""

import os
import threading
from dataclasses import replace
from typing import Any

from lagado.dashboard import caps
from lagado.dashboard.formats import fault_text
from lagado.experiment.playing.own_measures import OwnMeasures
from lagado.experiment.results import Results
from lagado.experiment.runner import run
from lagado.scenario.sweep import Experiment

# Batches queue for the cores, and leave one free for the pages.
_CORES = threading.Semaphore(max(1, (os.cpu_count() or 1) - 1))
_KEPT = 8  # batches, for Undo and for turning from side to side


class _Cancelled(Exception):
    pass


class Batch:
    """Starts at once. The page asks for its `status` until it is no longer running."""

    def __init__(self, experiment: Experiment, measures: OwnMeasures | None = None) -> None:
        self.results: Results | None = None  # until it has finished
        self._done, self._total = 0, sum(cell.scenario.trials for cell in experiment.cells)
        self._message = "Waiting for a free core…"
        self._cancelled = False
        self._thread = threading.Thread(target=self._work, args=[experiment, measures], daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        if self._thread.is_alive():
            self._cancelled = True

    def status(self) -> dict[str, Any]:
        return {
            "running": self._thread.is_alive() and not self._cancelled,
            "share": self._done / self._total,
            "text": "Cancelled." if self._cancelled else self._message,
        }

    def _report(self, done: int, total: int) -> None:
        if self._cancelled:
            raise _Cancelled
        self._done, self._message = done, f"{done:,} of {total:,} trials"

    def _work(self, experiment: Experiment, measures: OwnMeasures | None) -> None:
        try:
            with _CORES:
                self._report(0, self._total)
                results = run(experiment, measures=measures, workers=1, progress=self._report)
            self._report(self._total, self._total)
            _ = results.trials, results.summary  # They are read here, so that no page waits for them.
            self.results = results
        except _Cancelled:
            pass
        except Exception as error:  # A user's own class can raise anything.
            self._message = f"It stopped: {fault_text(error)}"


class Batches:
    """One tab's latest batches, each with the inputs that it was made from. At most one is running."""

    def __init__(self) -> None:
        self._latest: list[tuple[Any, Batch]] = []

    def start(self, inputs: Any, experiment: Experiment, measures: OwnMeasures | None = None) -> Batch:
        trials = {"trials": affordable_trials(experiment)}
        cells = tuple(
            replace(cell, scenario=cell.scenario.model_copy(update=trials)) for cell in experiment.cells
        )
        self.cancel()
        batch = Batch(replace(experiment, cells=cells), measures)
        self._latest = [(inputs, batch), *self._latest[: _KEPT - 1]]
        return batch

    def cancel(self) -> None:
        for _, batch in self._latest:
            batch.cancel()

    def made_from(self, inputs: Any) -> Batch | None:
        return next((batch for its, batch in self._latest if its == inputs), None)


def affordable_trials(experiment: Experiment) -> int:
    """How many trials of each cell one batch may run."""
    scenarios = [cell.scenario for cell in experiment.cells]
    most = caps.BATCH_SOURCE_STEPS // sum(map(caps.source_steps, scenarios))
    return min(most, caps.TRIALS, *(scenario.trials for scenario in scenarios))
