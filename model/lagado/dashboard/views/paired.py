"""Whether B does better than A, over many pairs of trials with the same luck."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.dashboard.batches import Batch, affordable_trials
from lagado.dashboard.charts import outcomes
from lagado.dashboard.formats import decimal_text
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.runs import Keys, without
from lagado.dashboard.views.batch_view import TIE, BatchView, trials_to_replay
from lagado.dashboard.views.run_view import Files
from lagado.dashboard.views.sides_view import Menu
from lagado.dashboard.views.view import Charts
from lagado.scenario.sweep import Cell, Experiment
from lagado.spreadsheet import csv_text


class PairedView(BatchView):
    name, label = "paired", "A against B"
    question, advice = "Does B do better than A?", "Run both on the same luck, many times."
    two_sided = True
    menus = (Menu(name, "brier"),)

    def inputs(self) -> list[Keys]:
        return [without(self.workspace.keys, "trial"), self.workspace.changes]

    def experiment(self) -> Experiment:
        a, b = self.workspace.run, self.workspace.run_b
        return Experiment((Cell({"side": "A"}, a.scenario), Cell({"side": "B"}, b.scenario)), ("side",))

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
        if abs(gaps.mean()) <= error + TIE:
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
        return {"text": text} | trials_to_replay(b - a)

    def charts_of(self, batch: Batch) -> Charts:
        (a, b), runs = self._values(batch), (self.workspace.run, self.workspace.run_b)
        own = runs[1].outcome[self.measure] - runs[0].outcome[self.measure]
        return {
            "pairs": partial(outcomes.differences, gaps=b - a, measure=self.measure, own=own),
            **{
                f"endings-{side}": partial(
                    outcomes.endings, trials=trials, own=run.outcome, side=f"{side.upper()}: "
                )
                for side, trials, run in zip("ab", self._sides(batch), runs, strict=True)
            },
        }

    def files_of(self, batch: Batch) -> Files:
        trials = batch.trials.assign(cell=batch.trials["cell"].map({0: "A", 1: "B"})).rename(
            columns={"cell": "side"}
        )
        return {"pairs.csv": ("Every pair of trials", partial(csv_text, trials))}
