"""The run that is shown, set beside itself without its events. Sides A and B stay as they are."""

from collections.abc import Sequence
from typing import Any, ClassVar

from lagado.dashboard.actions import Count, edit
from lagado.dashboard.batches import Batch
from lagado.dashboard.forms.interventions import names_links
from lagado.dashboard.measures import Measure
from lagado.dashboard.runs import SocietyRun, without
from lagado.dashboard.views.paired import PairedView
from lagado.dashboard.views.sides_view import SidesView
from lagado.dashboard.views.society import CompareView
from lagado.dashboard.workspaces.sides import headings


class _BesideLeftAlone(SidesView):
    listed = False
    side_names: ClassVar[tuple[str, ...]] = ("With events", "Left alone")

    def sides(self) -> tuple[SocietyRun, SocietyRun]:
        return self.workspace.current, self.workspace.current.left_alone

    def headings(self) -> Sequence[str]:
        return headings(*self.sides())[0], "The same settings and luck, with no events"


class AloneView(_BesideLeftAlone, CompareView):
    name, label, player = "alone", "Left alone", "alone"


class HelpView(_BesideLeftAlone, PairedView):
    name, label, player = "helps", "Does it help?", AloneView.name
    question, advice = "Do the events help?", "Run with and without them on the same luck, many times."
    file_name = "event-pairs.csv"

    def _on_this_network(self) -> bool:
        """Whether an event is about a link that other trials' networks might not have."""
        run = self.workspace.current
        return "agent" not in run.keys and any(names_links(event, run) for event in run.scenario.event)

    def sides(self) -> tuple[SocietyRun, SocietyRun]:
        run = self.workspace.current.on_fixed_network if self._on_this_network() else self.workspace.current
        return run, run.left_alone

    def inputs(self) -> Any:
        keys = self.workspace.current.keys
        return [self.name, keys if self._on_this_network() else without(keys, "trial")]

    def verdict(self, measure: Measure, gap: float, size: str) -> str:
        if not measure.better:
            return f"the events make it {size}{'lower' if gap > 0 else 'higher'}"
        return f"the events make it {size}{'worse' if measure.better * gap > 0 else 'better'}"

    def answer(self, batch: Batch) -> dict[str, Any]:
        answer = super().answer(batch)
        return answer | {
            "text": answer["text"] + " Every trial has this run's network." * self._on_this_network()
        }

    @edit
    def replay(self, trial: Count) -> str:
        if self._on_this_network():
            self.workspace.revise(self.sides()[0].keys)
            self.tab.tell("The network is now fixed as it was drawn, in every trial.")
        return super().replay(trial)
