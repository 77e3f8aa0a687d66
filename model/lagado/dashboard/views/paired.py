"""Whether B does better than A, over many pairs of trials with the same luck."""

from functools import lru_cache, partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lagado.arrays import Array
from lagado.dashboard.actions import Count, edit
from lagado.dashboard.batches import affordable_trials
from lagado.dashboard.charts import outcomes
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.forms.interventions import names_links
from lagado.dashboard.keys import without
from lagado.dashboard.measures import MEASURES, ShownMeasure
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.views.batch_view import BatchView, trials_to_replay
from lagado.dashboard.views.sides_view import A_AND_B, NOW_FIXED
from lagado.dashboard.views.view import Files, Menu
from lagado.experiment.playing.own_measures import OwnMeasures
from lagado.experiment.results import Results
from lagado.scenario.events import names_in
from lagado.scenario.sweep import Cell, Experiment
from lagado.spreadsheet import csv_text

_OFFERED, _SHARED = (*MEASURES, *outcomes.ENDINGS), "_of_shared_agents"
_SLIGHT, _LARGE = 0.05, 0.2  # as shares of a measure's range


class PairedView(BatchView):
    name, label = "paired", "A against B"
    question, advice = "Does B do better than A?", "Run both on the same luck, many times."
    side_names: ClassVar[tuple[str, ...]] = A_AND_B
    played_in, file_name = "compare", "pairs.csv"
    menus = (Menu(name, "brier"),)

    def _on_this_network(self) -> bool:
        """Whether one side has an event of its own about a link that other trials' networks might lack."""
        a, b = self.sides()
        return any(
            "agent" not in run.keys and names_links(event, run) and event not in other.scenario.event
            for run, other in ((a, b), (b, a))
            for event in run.scenario.event
        )

    def _tested(self) -> list[SocietyRun]:
        return [run.on_fixed_network if self._on_this_network() else run for run in self.sides()]

    def inputs(self) -> Any:
        return [self.name, *(without(run.keys, "trial") for run in self._tested())]

    def experiment(self) -> Experiment:
        a, b = self._tested()
        return Experiment((Cell({"side": "A"}, a.scenario), Cell({"side": "B"}, b.scenario)), ("side",))

    def caption(self) -> str:
        return f"Run {affordable_trials(self.experiment()):,} pairs"

    def _not_shared(self) -> set[str]:
        """The agents, or groups, that join or leave on only one side."""
        joins, leaves = zip(*map(_comings_and_goings, self.sides()), strict=True)
        return (joins[0] ^ joins[1]) | (leaves[0] ^ leaves[1])

    def own_measures(self) -> OwnMeasures | None:
        if not (left_out := self._not_shared()):
            return None
        among = lru_cache(1)(lambda final: final.measures_without(left_out))
        return {f"{name}{_SHARED}": lambda final, name=name: among(final)[name] for name in _OFFERED}

    def _trials(self, results: Results) -> list[pd.DataFrame]:
        trials = results.trials
        if self._not_shared():
            trials = trials.assign(**{name: trials[f"{name}{_SHARED}"] for name in _OFFERED})
        return [trials[trials["cell"] == cell] for cell in (0, 1)]

    def _outcome(self, run: SocietyRun) -> dict[str, float]:
        return run.society_at(run.length).measures_without(self._not_shared())

    def _values(self, results: Results) -> list[Array]:
        return [trials[self.measure].to_numpy(float) for trials in self._trials(results)]

    def verdict(self, measure: ShownMeasure, gap: float, size: str) -> str:
        """`gap` is the second side's mean less the first's."""
        if not measure.better:
            return f"{size}higher in {'B' if gap > 0 else 'A'}"
        return f"{'B' if measure.better * gap > 0 else 'A'} does {size}better"

    def answer(self, results: Results) -> dict[str, Any]:
        a, b = self._values(results)
        both = ~np.isnan(b - a)
        if both.sum() < 2:
            return {"text": "This measure is defined on both sides in too few pairs. Choose another."}
        gaps, about = pd.Series((b - a)[both]), MEASURES[self.measure]
        error = float(outcomes.margin_of_error(gaps.sem(), len(gaps)))
        gap, means = gaps.mean(), [side[both].mean() for side in (a, b)]
        share = abs(gap) / (about.most or max(*means, 1))
        size = "slightly " if share < _SLIGHT else "much " if share >= _LARGE else ""
        verdict = self.verdict(about, gap, size) if abs(gap) > error + outcomes.TIE else "no clear difference"
        digits = 3 if round(means[0], 2) == round(means[1], 2) else 2
        where = [f"in {name}" if len(name) == 1 else name.lower() for name in self.side_names]
        first, second = (f"{mean:,.{digits}f} {side}" for mean, side in zip(means, where, strict=True))
        width = f"{abs(gap):,.3f} ± {error:,.3f} (95%)" if abs(gap) + error >= 0.001 else "under 0.001"
        text = f"{about.label}: {verdict}. The mean is {first} and {second}, a gap of {width}."
        if self._not_shared():
            text += " It counts only the agents whom both sides have."
        if self._on_this_network():
            text += " Every trial has this run's network."
        return {"text": text} | trials_to_replay(b - a)

    def charts_of(self, results: Results) -> Charts:
        (a, b), (outcome_a, outcome_b) = self._values(results), map(self._outcome, self.sides())
        own = outcome_b[self.measure] - outcome_a[self.measure]
        return {
            "pairs": partial(
                outcomes.differences, gaps=b - a, measure=self.measure, own=own, sides=self.side_names
            ),
            **{
                f"endings-{side}": partial(outcomes.endings, trials=trials, own=outcome, side=f"{name}: ")
                for side, name, trials, outcome in zip(
                    "ab", self.side_names, self._trials(results), (outcome_a, outcome_b), strict=True
                )
            },
        }

    def files_of(self, results: Results) -> Files:
        sides = results.trials["cell"].map(dict(enumerate(self.side_names)))
        trials = results.trials.assign(cell=sides).rename(columns={"cell": "side"})
        return {self.file_name: (f"Every pair of trials in {self.label}", partial(csv_text, trials))}

    def adopt(self, a: SocietyRun, b: SocietyRun) -> None:
        """Make these the settings of its sides."""
        self.workspace.load_both(a.keys, b.keys)

    @edit
    def replay(self, trial: Count) -> str:
        if self._on_this_network():
            self.adopt(*self._tested())
            self.tab.tell(NOW_FIXED)
        return super().replay(trial)


def _comings_and_goings(run: SocietyRun) -> tuple[set[str], set[str]]:
    leavers = {name for event in run.scenario.event if event.leave for name in names_in(event.who)}
    return {run.names[at] for at in run.newcomers}, leavers
