"""This run among many with other luck."""

import math
from functools import partial
from typing import Any

import numpy as np

from lagado.dashboard.batches import affordable_trials
from lagado.dashboard.charts import outcomes
from lagado.dashboard.charts.outcomes import TIE
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.formats import decimal_text, percent_text
from lagado.dashboard.keys import Keys, without
from lagado.dashboard.views.batch_view import BatchView, trials_to_replay
from lagado.dashboard.views.view import Files, Menu
from lagado.experiment.results import Results
from lagado.scenario.sweep import Cell, Experiment
from lagado.spreadsheet import csv_text


class TypicalView(BatchView):
    name, label = "typical", "Is it typical?"
    question, advice = "Is this run typical?", "Run the same settings with other luck."
    menus = (Menu(name, "polarization"),)

    def inputs(self) -> Keys:
        return without(self.workspace.current.keys, "trial")

    def experiment(self) -> Experiment:
        return Experiment((Cell({}, self.workspace.current.scenario),))

    def caption(self) -> str:
        return f"Run {affordable_trials(self.experiment()):,} trials"

    def answer(self, results: Results) -> dict[str, Any]:
        values = results.trials[self.measure].to_numpy(float)
        own = self.workspace.current.outcome[self.measure]
        known = values[~np.isnan(values)]
        text = "This measure is undefined in this run."
        if not math.isnan(own) and len(known):
            below, above = (percent_text(np.mean(side)) for side in (known < own - TIE, known > own + TIE))
            text = (
                f"The mean of {len(known):,} trials is {decimal_text(known.mean())}: "
                f"{below} end lower than this run and {above} higher."
            )
        return {"text": text} | trials_to_replay(values)

    def charts_of(self, results: Results) -> Charts:
        own = self.workspace.current.outcome
        shown: dict[str, Any] = {"trials": results.trials, "side": self.side}
        return {
            "trials": partial(outcomes.spread, measure=self.measure, own=own[self.measure], **shown),
            "endings": partial(outcomes.endings, own=own, **shown),
        }

    def files_of(self, results: Results) -> Files:
        return {"trials.csv": ("Every trial", partial(csv_text, results.trials))}
