"""A view of many trials. It shows only a batch that was made from the present settings."""

from functools import partial
from typing import Any, ClassVar

from lagado.arrays import Array
from lagado.dashboard.actions import Count, action, edit
from lagado.dashboard.batches import Batch
from lagado.dashboard.charts import outcomes
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.forms.uploads import Upload
from lagado.dashboard.views.sides_view import SidesView
from lagado.dashboard.views.view import Files
from lagado.errors import InputError
from lagado.experiment.playing.own_measures import OwnMeasures
from lagado.experiment.results import Results
from lagado.scenario.sweep import Experiment


class BatchView(SidesView):
    component, speed = "batch", 0
    question: ClassVar[str]
    advice: ClassVar[str]

    def inputs(self) -> Any:
        """All that its batch depends on."""
        raise NotImplementedError

    def experiment(self) -> Experiment:
        raise NotImplementedError

    def caption(self) -> str:
        """For the button that starts it."""
        raise NotImplementedError

    def answer(self, results: Results) -> dict[str, Any]:
        raise NotImplementedError

    def charts_of(self, results: Results) -> Charts:
        raise NotImplementedError

    def files_of(self, results: Results) -> Files:
        raise NotImplementedError

    def own_measures(self) -> OwnMeasures | None:
        return None

    @property
    def measure(self) -> str:
        return self.chosen(self.menus[0])

    @property
    def side(self) -> str:
        """What goes before each title."""
        return "B: " if self.workspace.on_b and not self.side_names else ""

    def _batch(self) -> Batch | None:
        try:
            return self.workspace.batches.made_from(self.inputs())
        except InputError:  # Nothing can have been run from what is typed now.
            return None

    def stage(self) -> dict[str, Any]:
        batch = self._batch()
        status = batch.status() if batch else {"running": False, "text": ""}
        if batch and batch.results is not None:
            status |= self.answer(batch.results)
        return super().stage() | {
            "batch": status | {"caption": self.caption()},
            "refresh_after": 150 if status["running"] else None,
        }

    def charts(self) -> Charts:
        if (batch := self._batch()) and batch.results is not None:
            return self.charts_of(batch.results)
        return {"empty": partial(outcomes.empty, title=self.side + self.question, note=self.advice)}

    def batch_files(self) -> Files:
        return self.files_of(batch.results) if (batch := self._batch()) and batch.results is not None else {}

    def _take_up(self, upload: Upload) -> str:
        words = super()._take_up(upload)
        self.tab.show(self.played_in)
        return words

    def close(self) -> None:
        self.cancel()

    @action
    def start_batch(self) -> None:
        with self._refused_as("Not run"):
            self.workspace.batches.start(self.inputs(), self.experiment(), self.own_measures())

    @action
    def cancel(self) -> None:
        self.workspace.batches.cancel()

    @edit
    def replay(self, trial: Count) -> str:
        self.workspace.load(self.workspace.keys | {"trial": trial})
        self.tab.show(self.played_in)
        return f"the replay of trial {trial}"


def trials_to_replay(values: Array) -> dict[str, Any]:
    ranked = outcomes.ranked(values).tolist()
    if not ranked:
        return {}
    picks = [("lowest", ranked[0]), ("median", ranked[len(ranked) // 2]), ("highest", ranked[-1])]
    return {"picks": picks, "hint": "Click a dot to replay it, or the"}
