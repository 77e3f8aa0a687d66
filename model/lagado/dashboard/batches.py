"""Many trials in the background."""

import os
import threading
from typing import Any

import pandas as pd

from lagado.dashboard.formats import fault_text
from lagado.experiment.runner import run
from lagado.scenario.sweep import Experiment

# Batches queue for the cores, and leave one free for the pages.
_CORES = threading.Semaphore(max(1, (os.cpu_count() or 1) - 1))


class _Cancelled(Exception):
    pass


class Batch:
    """Starts at once. The page asks for its `status` until it is no longer running."""

    def __init__(self, experiment: Experiment) -> None:
        self.trials, self.summary, self.finished = pd.DataFrame(), pd.DataFrame(), False
        self._done, self._total = 0, sum(cell.scenario.trials for cell in experiment.cells)
        self._message = "Waiting for a free core…"
        self._cancelled = False
        self._thread = threading.Thread(target=self._work, args=[experiment], daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled = self._cancelled or self._thread.is_alive()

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

    def _work(self, experiment: Experiment) -> None:
        try:
            with _CORES:
                self._report(0, self._total)
                results = run(experiment, workers=1, progress=self._report)
            self._report(self._total, self._total)
            self.trials, self.summary, self.finished = results.trials, results.summary, True
        except _Cancelled:
            pass
        except Exception as error:  # A user's own class can raise anything.
            self._message = f"It stopped: {fault_text(error)}"
