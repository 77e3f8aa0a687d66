"""The views of many trials: whether this run is typical, whether B does better than A, and a sweep."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.dashboard import caps
from lagado.dashboard.batches import Batch
from lagado.dashboard.charts import outcomes
from lagado.dashboard.formats import decimal_text, percent_text
from lagado.dashboard.forms import sweeps
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.runs import Keys, SocietyRun, without
from lagado.dashboard.workspaces.workspace import Charts, Files
from lagado.errors import located
from lagado.scenario import Scenario
from lagado.scenario.sweep import Cell, Experiment, make_experiment
from lagado.spreadsheet import csv_text

_TIE = 1e-9


@dataclass(frozen=True)
class Question:
    """What one of these views asks of the present settings. It shows only a batch made from the same keys."""

    run: SocietyRun
    measure: str
    side: str  # before each title

    title, note = "Is this run typical?", "Run the same settings with other luck."

    def keys(self) -> Any:
        return without(self.run.keys, "trial")

    def experiment(self) -> Experiment:
        return Experiment((Cell({}, self.run.scenario),))

    def caption(self) -> str:
        return f"Run {affordable_trials(self.experiment()):,} trials"

    def answer(self, batch: Batch) -> dict[str, Any]:
        values, own = batch.trials[self.measure].to_numpy(float), self.run.outcome[self.measure]
        known = values[~np.isnan(values)]
        text = "This measure is undefined in this run."
        if not math.isnan(own) and len(known):
            below, above = (percent_text(np.mean(side)) for side in (known < own - _TIE, known > own + _TIE))
            text = (
                f"The mean of {len(known):,} trials is {decimal_text(known.mean())}: "
                f"{below} end lower than this run and {above} higher."
            )
        return {"text": text} | _picks(values)

    def charts(self, batch: Batch) -> Charts:
        shown: dict[str, Any] = {"trials": batch.trials, "side": self.side}
        return {
            "trials": partial(
                outcomes.spread, measure=self.measure, own=self.run.outcome[self.measure], **shown
            ),
            "endings": partial(outcomes.endings, own=self.run.outcome, **shown),
        }

    def files(self, batch: Batch) -> Files:
        return {"trials.csv": ("Every trial", partial(csv_text, batch.trials))}


@dataclass(frozen=True)
class PairedQuestion(Question):
    run_b: SocietyRun

    title, note = "Does B do better than A?", "Run both on the same luck, many times."

    def keys(self) -> Any:
        return [without(run.keys, "trial") for run in (self.run, self.run_b)]

    def experiment(self) -> Experiment:
        return Experiment(
            (Cell({"side": "A"}, self.run.scenario), Cell({"side": "B"}, self.run_b.scenario)), ("side",)
        )

    def caption(self) -> str:
        return f"Run {affordable_trials(self.experiment()):,} pairs"

    def _sides(self, batch: Batch) -> list[pd.DataFrame]:
        return [batch.trials[batch.trials["cell"] == cell] for cell in (0, 1)]

    def _values(self, batch: Batch) -> list[Array]:
        return [trials[self.measure].to_numpy(float) for trials in self._sides(batch)]

    def answer(self, batch: Batch) -> dict[str, Any]:
        a, b = self._values(batch)
        both = ~np.isnan(b - a)
        if both.sum() < 2:
            return {"text": "This measure is defined in too few pairs."}
        gaps, about = pd.Series((b - a)[both]), MEASURES[self.measure]
        error = float(outcomes.margin_of_error(gaps.sem(), len(gaps)))
        if abs(gaps.mean()) <= error + _TIE:
            verdict = "No clear difference"
        elif about.better:
            verdict = f"{'B' if about.better * gaps.mean() > 0 else 'A'} does better"
        else:
            verdict = f"It is higher in {'B' if gaps.mean() > 0 else 'A'}"
        mean_a, mean_b = (decimal_text(side[both].mean()) for side in (a, b))
        text = (
            f"{verdict}. The mean is {mean_a} in A and {mean_b} in B: "
            f"B − A = {decimal_text(gaps.mean(), 3)} ± {decimal_text(error, 3)} (95%)."
        )
        return {"text": text} | _picks(b - a)

    def charts(self, batch: Batch) -> Charts:
        (a, b), runs = self._values(batch), (self.run, self.run_b)
        own = self.run_b.outcome[self.measure] - self.run.outcome[self.measure]
        return {
            "pairs": partial(outcomes.differences, gaps=b - a, measure=self.measure, own=own),
            **{
                f"endings-{side}": partial(
                    outcomes.endings, trials=trials, own=run.outcome, side=f"{side.upper()}: "
                )
                for side, trials, run in zip("ab", self._sides(batch), runs, strict=True)
            },
        }

    def files(self, batch: Batch) -> Files:
        trials = batch.trials.assign(cell=batch.trials["cell"].map({0: "A", 1: "B"})).rename(
            columns={"cell": "side"}
        )
        return {"pairs.csv": ("Every pair of trials", partial(csv_text, trials))}


@dataclass(frozen=True)
class SweepQuestion(Question):
    control: Control
    text: str

    title, note = "What does one setting change?", "Run many trials for each of its values."

    def keys(self) -> Keys:
        return sweeps.sweep_keys(self.run.keys, self.control, self.text)

    def experiment(self) -> Experiment:
        experiment = make_experiment(self.keys())
        for cell, value in zip(experiment.cells, self.values, strict=True):
            with located(f"with {value}"):
                caps.check(cell.scenario, self.run.classes)
        return experiment

    @property
    def values(self) -> list[float | str]:
        return sweeps.values_of(self.control, self.text)

    def caption(self) -> str:
        return "Run the sweep"

    def answer(self, batch: Batch) -> dict[str, Any]:
        return {
            "text": f"{batch.summary['trials'].max():,} trials for each value.",
            "hint": "Click a point to use its value.",
        }

    def charts(self, batch: Batch) -> Charts:
        curve = partial(
            outcomes.sweep,
            summary=batch.summary,
            label=self.control.sweep_label,
            values=self.values,
            groups=self.run.group_names,
            side=self.side,
            breaks_at_half=self.control.key == "threshold",  # where lying turns to honesty
        )
        return {"curve": partial(curve, measure=self.measure), "endings": partial(curve, measure=None)}

    def files(self, batch: Batch) -> Files:
        return {"sweep.csv": ("The sweep's results", partial(csv_text, batch.summary))}


def _picks(values: Array) -> dict[str, Any]:
    """Three trials to replay."""
    ranked = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))].tolist()
    if not ranked:
        return {}
    picks = [("lowest", ranked[0]), ("median", ranked[len(ranked) // 2]), ("highest", ranked[-1])]
    return {"picks": picks, "hint": "Click a dot to replay it, or the"}


def affordable_trials(experiment: Experiment) -> int:
    scenarios: Sequence[Scenario] = [cell.scenario for cell in experiment.cells]
    return caps.affordable_trials(min(scenario.trials for scenario in scenarios), scenarios)
