"""Many trials for each value of one setting."""

from functools import partial
from typing import Any

from lagado.dashboard import caps
from lagado.dashboard.actions import Count, Text, edit, offered
from lagado.dashboard.batches import affordable_trials
from lagado.dashboard.charts import outcomes
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.forms import sweeps
from lagado.dashboard.forms.controls import Control
from lagado.dashboard.keys import Keys
from lagado.dashboard.views.batch_view import BatchView
from lagado.dashboard.views.view import Files, Menu
from lagado.errors import located
from lagado.experiment.results import Results
from lagado.scenario import to_toml
from lagado.scenario.sweep import Experiment, make_experiment
from lagado.spreadsheet import csv_text


class SweepView(BatchView):
    name, label = "sweep", "Sweep"
    question, advice = "What does one setting change?", "Run many trials for each of its values."
    menus = (Menu(name, "polarization"),)

    def _swept(self) -> tuple[Control, str]:
        """The control, and its values as typed."""
        controls, sweep = self.workspace.sweepable(), self.workspace.sweep
        key, text = sweep if sweep and sweep[0] in controls else ("communication_trust", "")
        return controls[key], text or controls[key].sweep.values

    def _values(self) -> list[float | str]:
        return sweeps.values_of(*self._swept())

    def inputs(self) -> Keys:
        return sweeps.sweep_keys(self.workspace.current.keys, *self._swept())

    def experiment(self) -> Experiment:
        experiment = make_experiment(self.inputs())
        for cell, value in zip(experiment.cells, self._values(), strict=True):
            with located(f"with {value}"):
                caps.check(cell.scenario, self.workspace.classes)
        return experiment

    def caption(self) -> str:
        return "Run the sweep"

    def answer(self, results: Results) -> dict[str, Any]:
        flat = " This setting changed no trial." if results.flat_axes else ""
        return {
            "text": f"{results.summary['trials'].max():,} trials for each value.{flat}",
            "hint": "Click a point to use its value.",
        }

    def charts_of(self, results: Results) -> Charts:
        control, _ = self._swept()
        curve = partial(
            outcomes.sweep,
            summary=results.summary,
            label=control.sweep_label,
            values=self._values(),
            groups=self.workspace.current.group_names,
            side=self.side,
            breaks_at_half=control.key == "threshold",  # where lying turns to honesty
        )
        return {"curve": partial(curve, measure=self.measure), "endings": partial(curve, measure=None)}

    def panel(self) -> dict[str, Any]:
        control, text = self._swept()
        pattern = control.sweep.pattern
        return super().panel() | {
            "sweep": {
                "key": control.key,
                "keys": [(key, each.sweep_label) for key, each in self.workspace.sweepable().items()],
                "values": text,
                "pattern": "Values" if pattern == "x" else f"Values of x in {pattern}",
            }
        }

    def files(self) -> Files:
        files = super().files()
        label = files["scenario.toml"][0].replace("scenario", "scenario and its sweep")
        return files | {"scenario.toml": (label, self._toml)}

    def files_of(self, results: Results) -> Files:
        return {"sweep.csv": ("The sweep's results", partial(csv_text, results.summary))}

    def _toml(self) -> str:
        return to_toml(self.inputs() | {"trials": affordable_trials(self.experiment())})

    @edit
    def set_sweep(self, key: str, values: Text = "") -> str:
        """With no values, the key's usual ones."""
        offered(self.workspace.sweepable(), key)
        self.workspace.sweep = (key, values)
        self.cancel()
        return "the change to the sweep"

    @edit
    def use_cell(self, cell: Count) -> str:
        (control, _), value = self._swept(), offered(dict(enumerate(self._values())), cell)
        self.workspace.revise(sweeps.with_swept_value(self.workspace.current.keys, control, value))
        self.tab.show(self.played_in)
        self.tab.tell(f"{control.sweep_label} is now {value}. The sweep is still in its view.")
        return f"the change to {control.sweep_label}"
