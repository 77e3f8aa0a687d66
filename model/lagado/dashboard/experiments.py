"""The two views of many trials: whether this run is typical, and a sweep of one key."""

import math
from functools import partial
from typing import Any

from lagado.dashboard import caps
from lagado.dashboard.batches import Batch
from lagado.dashboard.charts import outcomes
from lagado.dashboard.desk import Charts, Files
from lagado.dashboard.editing import edited
from lagado.dashboard.fields import SOCIETY_FIELDS, typed
from lagado.dashboard.runs import Keys, SocietyRun, without
from lagado.errors import InputError, located
from lagado.scenario import Scenario, make_scenario
from lagado.scenario.sweep import Cell, Experiment
from lagado.spreadsheet import csv_text

SWEEPS = {field.key: (field.label, field.sweep) for field in SOCIETY_FIELDS if field.sweep}


class Experiments:
    """The batches of one scenario and seed. At most one is running."""

    def __init__(self) -> None:
        self.batches: dict[str, Batch] = {}  # by view
        self.measure = "polarization"
        self.fault = ""
        self.choose_sweep("communication_trust")

    def choose_sweep(self, key: str) -> None:
        self.key, (label, self.sweep) = key, SWEEPS[key]
        self.label, self.text, self.fault = self.sweep.label or label, self.sweep.values, ""
        self.values: list[float | str] = []
        if batch := self.batches.pop("sweep", None):
            batch.cancel()

    def cancel(self) -> None:
        for batch in self.batches.values():
            batch.cancel()

    def forget(self) -> None:
        self.cancel()
        self.batches, self.fault = {}, ""

    def start_trials(self, scenario: Scenario) -> None:
        self._start("typical", [Cell({}, scenario)], scenario.trials)

    def start_sweep(self, keys: Keys, text: str) -> None:
        self.text, self.fault = text, ""
        try:
            values = [typed(word) for word in text.replace(",", " ").split()]
            if len(values) < 2:
                raise InputError(f"give two values or more, such as {self.sweep.values}.")
            caps.require_at_most(len(values), caps.SWEEP_VALUES, "values")
            cells = [self._cell(keys, value) for value in values]
        except InputError as error:
            self.fault = f"Not run: {error}"
        else:
            self.values = values
            self._start("sweep", cells, keys["trials"])

    def _cell(self, keys: Keys, value: float | str) -> Cell:
        if self.key == "agents" and "agent" in keys:
            raise InputError("the named agents set the number. Choose a network in Settings first.")
        filled = self.sweep.filled(value)
        with located(f"with {str(value)[:20]}"):
            scenario = make_scenario(without(edited(keys, self.key, str(filled)), "trial"))
            caps.check(scenario)
        return Cell({self.key: filled}, scenario)

    def _start(self, view: str, cells: list[Cell], wanted: int) -> None:
        trials = caps.affordable_trials(wanted, [cell.scenario for cell in cells])
        cells = [Cell(cell.labels, cell.scenario.model_copy(update={"trials": trials})) for cell in cells]
        self.cancel()
        self.batches[view] = Batch(Experiment(tuple(cells), tuple(cells[0].labels)))

    def _finished(self, view: str) -> Any:
        batch = self.batches.get(view)
        return batch if batch and batch.summary is not None else None

    def status(self, view: str, run: SocietyRun) -> dict[str, Any]:
        status = self.batches[view].status() if view in self.batches else {"running": False, "text": ""}
        if view == "typical" and (batch := self._finished(view)):
            status |= self._standing(batch.trials, run)
        return status | {"trials": caps.affordable_trials(run.scenario.trials, [run.scenario])}

    def _standing(self, trials: Any, run: SocietyRun) -> dict[str, Any]:
        """Where this run stands among the trials, and three of them to replay."""
        ranked = trials.dropna(subset=self.measure).sort_values([self.measure, "trial"])
        own, values = run.outcome[self.measure], ranked[self.measure]
        verdict = "This measure is undefined in this run."
        if not math.isnan(own) and len(values):
            below, above = (values < own - 1e-9).mean(), (values > own + 1e-9).mean()
            verdict = (
                f"Of {len(values):,} trials, {below:.0%} end lower than this run and {above:.0%} higher."
            )
        places = {"lowest": 0, "median": len(ranked) // 2, "highest": -1} if len(ranked) else {}
        return {
            "text": verdict,
            "picks": [(name, int(ranked["trial"].iloc[at])) for name, at in places.items()],
        }

    def controls(self) -> dict[str, Any]:
        pattern = self.sweep.pattern
        return {
            "measure": self.measure,
            "measures": list(outcomes.MEASURES.items()),
            "key": self.key,
            "keys": [(key, label) for key, (label, _) in SWEEPS.items()],
            "values": self.text,
            "pattern": "Values" if pattern == "x" else f"Values of x in {pattern}",
            "fault": self.fault,
        }

    def charts(self, view: str, run: SocietyRun) -> Charts:
        batch = self._finished(view)
        if batch is None:
            title, note = {
                "typical": ("Is this run typical?", "Run the same settings with other luck."),
                "sweep": ("What does one setting change?", "Run many trials for each of its values."),
            }[view]
            return {"empty": partial(outcomes.empty, title=title, note=note)}
        if view == "typical":
            return {
                "trials": partial(
                    outcomes.spread, trials=batch.trials, measure=self.measure, own=run.outcome[self.measure]
                ),
                "endings": partial(outcomes.endings, trials=batch.trials, own=run.outcome),
            }
        curve = partial(outcomes.sweep, summary=batch.summary, label=self.label, values=self.values)
        return {"curve": partial(curve, measure=self.measure), "endings": partial(curve, measure=None)}

    def files(self) -> Files:
        files: Files = {}
        if batch := self._finished("typical"):
            files["trials.csv"] = ("Every trial", partial(csv_text, batch.trials))
        if batch := self._finished("sweep"):
            files["sweep.csv"] = ("The sweep", partial(csv_text, batch.summary))
        return files
