"""One run as it is played, and two side by side."""

from functools import partial
from typing import ClassVar

from lagado.dashboard.charts import credences, trust
from lagado.dashboard.charts.scene import Scene
from lagado.dashboard.charts.svg import Charts
from lagado.dashboard.views.sides_view import A_AND_B, SidesView
from lagado.dashboard.views.view import Menu

_FEW_SOURCES = 8
_CHARTS = {"lines": "Each credence", "histogram": "Histogram", "network": "Network", "matrix": "Matrix"}
_CHART = Menu("chart", "lines", "Chart", _CHARTS, on=(*_CHARTS,))
_MEASURE = Menu("measure", "polarization", on=("measures",))


class SocietyView(SidesView):
    name, label = "society", "Society"
    menus = (_MEASURE,)

    def charts_at(self, step: int) -> Charts:
        run = self.workspace.current
        (scene,) = self.workspace.scenes({"B" if self.workspace.on_b else "": run}, step)
        few = len(run.names) + run.scenario.most_links <= _FEW_SOURCES
        last = ["measures", "lines", "trust"] if few else ["matrix", "lines", "measures"]
        charts = _charts_of(scene, self.chosen(_MEASURE))
        return {name: charts[name] for name in ("histogram", "network", *last)}

    def slide_columns(self, charts: Charts) -> list[list[str]]:
        return [["trust" if "trust" in charts else "network"], ["histogram", "lines"]]


class CompareView(SidesView):
    name, label, played_in = "compare", "Compare", "compare"
    side_names: ClassVar[tuple[str, ...]] = A_AND_B
    menus = (_MEASURE, _CHART)

    @property
    def length(self) -> int:
        return max(run.length for run in self.sides())

    def charts_at(self, step: int) -> Charts:
        scenes = self.workspace.scenes(dict(zip(self.side_names, self.sides(), strict=True)), step)
        return {
            f"{name}-{side}": _charts_of(scene, self.chosen(_MEASURE))[name]
            for side, scene in zip("ab", scenes, strict=True)
            for name in (self.chosen(_CHART), "measures")
        }

    def slide_columns(self, charts: Charts) -> list[list[str]]:
        return [[name for name in charts if name.endswith(f"-{side}")] for side in "ab"]


def _charts_of(scene: Scene, measure: str) -> Charts:
    return {
        "histogram": partial(credences.histogram, scene=scene),
        "lines": partial(credences.lines, scene=scene),
        "measures": partial(credences.measures, scene=scene, measure=measure),
        "network": partial(trust.network, scene=scene),
        "matrix": partial(trust.matrix, scene=scene),
        "trust": partial(trust.over_time, scene=scene),
    }
