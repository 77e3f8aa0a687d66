"""The run that is shown, set beside itself without its events. Sides A and B stay as they are."""

from collections.abc import Sequence
from typing import ClassVar

from lagado.dashboard.measures import ShownMeasure
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.views.paired import PairedView
from lagado.dashboard.views.sides_view import SidesView
from lagado.dashboard.views.society import CompareView
from lagado.dashboard.views.view import Menu
from lagado.dashboard.workspaces.sides import headings


class _BesideLeftAlone(SidesView):
    listed = False
    side_names: ClassVar[tuple[str, ...]] = ("Left alone", "With events")

    @property
    def is_empty(self) -> bool:
        return not self.workspace.current.events_by_step

    def sides(self) -> tuple[SocietyRun, SocietyRun]:
        return self.workspace.current.left_alone, self.workspace.current

    def headings(self) -> Sequence[str]:
        return "The same settings and luck, with no events", headings(*self.sides())[1]


class AloneView(_BesideLeftAlone, CompareView):
    name, label, played_in = "alone", "Left alone", "alone"
    button = "Beside the run left alone"


class HelpView(_BesideLeftAlone, PairedView):
    name, label, played_in = "helps", "Does it help?", AloneView.name
    question, advice = "Do the events help?", "Run with and without them on the same luck, many times."
    button, file_name = label, "event-pairs.csv"
    menus = (Menu(name, "brier"),)

    def enter(self) -> None:
        super().enter()
        self.start_batch()

    def verdict(self, measure: ShownMeasure, gap: float, size: str) -> str:
        if not measure.better:
            return f"the events make it {size}{'higher' if gap > 0 else 'lower'}"
        return f"the events make it {size}{'better' if measure.better * gap > 0 else 'worse'}"

    def adopt(self, a: SocietyRun, b: SocietyRun) -> None:
        self.workspace.revise(b.keys)
