"""Martins' readers."""

from functools import partial

from lagado.dashboard.charts import credences, reading
from lagado.dashboard.charts.scene import Scale, Scene
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.views.run_view import RunView
from lagado.dashboard.views.view import Files
from lagado.dashboard.workspaces.readers import ReaderWorkspace
from lagado.scenario import to_toml

_NOTE = "Settings of the readers. Upload them in the Readers view, or give them to Readership as keywords."


class ReadersView(RunView):
    name, label = "reader", "Readers"
    speed = 25  # A reader's run is hundreds of steps long.
    opens = "Settings that were downloaded from this view."

    @property
    def workspace(self) -> ReaderWorkspace:
        return self.tab.readers

    def charts_at(self, step: int) -> Charts:
        run = self.workspace.run
        step, selected = run.play_to(step), self.workspace.selected_in(run)
        scale = Scale.fitting([run], step, self.workspace.log, ("B", "A"), "reader")
        scene = Scene(run, step, scale, selected, limit=run.model.reading_limit)
        return {
            "histogram": partial(credences.histogram, scene=scene),
            "posterior": partial(reading.posterior, run=run, reader=selected or 0, step=step),
            "measures": partial(credences.measures, scene=scene, measure="polarization", menu=False),
            "lines": partial(credences.lines, scene=scene),
            "sure": partial(reading.sure, scene=scene),
        }

    def slide_columns(self, charts: Charts) -> list[list[str]]:
        return [["histogram", "measures"], ["lines", "sure"], ["posterior"]]

    def files(self) -> Files:
        settings = partial(to_toml, {"notes": [_NOTE]} | self.workspace.keys)
        return {"readers.toml": ("The settings", settings), **super().files()}
