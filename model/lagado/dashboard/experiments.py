"""One tab's batches, and which of them answers the question that a view now asks."""

from dataclasses import replace
from functools import partial
from typing import Any

from lagado.dashboard.batches import Batch
from lagado.dashboard.charts import outcomes
from lagado.dashboard.questions import Question, affordable_trials
from lagado.dashboard.workspaces.workspace import Charts, Files
from lagado.errors import InputError

_KEPT = 8  # batches, for Undo and for turning from side to side


class Experiments:
    """The latest batches, each with the keys that it was made from. At most one is running."""

    def __init__(self) -> None:
        self._batches: list[tuple[Any, Batch]] = []

    def start(self, question: Question) -> None:
        experiment = question.experiment()
        trials = {"trials": affordable_trials(experiment)}
        cells = tuple(
            replace(cell, scenario=cell.scenario.model_copy(update=trials)) for cell in experiment.cells
        )
        self.cancel()
        self._batches = [
            (question.keys(), Batch(replace(experiment, cells=cells))),
            *self._batches[: _KEPT - 1],
        ]

    def cancel(self) -> None:
        for _, batch in self._batches:
            batch.cancel()

    def _batch(self, question: Question) -> Batch | None:
        try:
            wanted = question.keys()
        except InputError:
            return None
        return next((batch for keys, batch in self._batches if keys == wanted), None)

    def _finished(self, question: Question) -> Batch | None:
        batch = self._batch(question)
        return batch if batch and batch.finished else None

    def status(self, question: Question) -> dict[str, Any]:
        batch = self._batch(question)
        status = batch.status() if batch else {"running": False, "text": ""}
        if batch and batch.finished:
            status |= question.answer(batch)
        return status | {"caption": question.caption()}

    def charts(self, question: Question) -> Charts:
        if batch := self._finished(question):
            return question.charts(batch)
        return {"empty": partial(outcomes.empty, title=question.side + question.title, note=question.note)}

    def files(self, question: Question) -> Files:
        batch = self._finished(question)
        return question.files(batch) if batch else {}
