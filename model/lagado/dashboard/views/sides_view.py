"""What the views of a society share: its two sides, its menus, its groups and events, and its files."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple

from lagado.dashboard.actions import Count, Text, action, edit, offered
from lagado.dashboard.forms import groups, interventions
from lagado.dashboard.forms.editing import without_idle_parameters
from lagado.dashboard.measures import MEASURES
from lagado.dashboard.runs import without
from lagado.dashboard.views.run_view import Files, RunView
from lagado.dashboard.workspaces.sides import headings
from lagado.dashboard.workspaces.society import SocietyWorkspace
from lagado.scenario import to_toml
from lagado.society.model import Society
from lagado.society.plumbing import export

_MEASURE_LABELS = {name: measure.label for name, measure in MEASURES.items()}


class Menu(NamedTuple):
    """Views share the choice in a menu of the same name."""

    name: str
    first: str
    label: str = "Measure"
    options: Mapping[str, str] = _MEASURE_LABELS


class SidesView(RunView):
    """It shows the side that is chosen, unless it is `two_sided`."""

    two_sided: ClassVar[bool] = False
    menus: ClassVar[tuple[Menu, ...]] = ()
    opens = "A scenario, a Laputa file, or a network: an edge list, a matrix, GraphML, GML, GEXF or Pajek."

    @property
    def workspace(self) -> SocietyWorkspace:
        return self.tab.society

    @property
    def player(self) -> str:
        """The view that plays its runs."""
        return "compare" if self.two_sided else "society"

    @property
    def shows_b(self) -> bool:
        return self.two_sided or self.workspace.on_b

    def chosen(self, menu: Menu) -> str:
        choice = self.workspace.choices.get(menu.name, "")
        return choice if choice in menu.options else menu.first

    def faults(self) -> list[str]:
        workspace = self.workspace
        faults = [workspace.run.fault]
        if self.shows_b:
            aside = "One of B's changes is set aside until it fits A again"
            faults += [workspace.run_b.fault, *(f"{aside}: {fault}" for fault in workspace.misfits.values())]
        return [*filter(None, dict.fromkeys(faults))]

    def panel(self) -> dict[str, Any]:
        workspace, run = self.workspace, self.workspace.current
        return super().panel() | {
            "side": "b" if workspace.on_b else "a",
            "two_sided": self.two_sided,
            "headings": headings(workspace.run, workspace.run_b) if self.shows_b else None,
            "has_names": "agent" in run.keys,
            "groups": run.group_names[:-1],
            "group_presets": list(groups.PRESETS),
            "events": [(event.step, interventions.in_words(event)) for event in run.scenario.event],
            "menus": {
                menu.name: menu._asdict() | {"options": [*menu.options.items()], "value": self.chosen(menu)}
                for menu in self.menus
            },
        }

    def files(self) -> Files:
        side = f", side {'AB'[self.workspace.on_b]}" if self.shows_b else ""
        files: Files = {
            "scenario.toml": (f"The scenario{side}", self._toml),
            **super().files(),
            "slides.html": ("Save for slides", self.tab.views[self.player].slides),
            "agents.csv": ("Agents at this step", partial(self._export, export.agents_csv)),
            "links.csv": ("Links at this step", partial(self._export, export.links_csv)),
            "society.graphml": ("Network at this step", partial(self._export, export.graphml)),
        }
        for view in self.tab.views.values():
            if isinstance(view, SidesView):
                files |= view.results()
        return files

    def results(self) -> Files:
        """Those of its files that the other views offer too."""
        return {}

    def _toml(self) -> str:
        keys = self.workspace.current.keys
        return to_toml(keys if keys["trial"] else without(keys, "trial"))

    def _export(self, write: Callable[[Society], str]) -> str:
        return write(self.workspace.current.society_at(self.step))

    @action
    def choose(self, menu: str, choice: str) -> None:
        offered(offered({each.name: each.options for each in self.menus}, menu), choice)
        self.workspace.choices = self.workspace.choices | {menu: choice}

    @action
    def turn_to(self, side: Literal["a", "b"]) -> None:
        self.workspace.turn_to(side == "b")

    @edit
    def add_group(self, preset: str) -> None:
        self.workspace.revise(groups.added(self.workspace.current.keys, offered(groups.PRESETS, preset)))

    @edit
    def remove_group(self, at: Count) -> None:
        workspace, keys = self.workspace, self.workspace.current.keys
        offered(dict(enumerate(keys.get("group", ()))), at)
        workspace.revise(without_idle_parameters(groups.removed(keys, at)))
        workspace.remarks = {key: it for key, it in workspace.remarks.items() if "." not in key}

    @edit
    def reach_in(
        self, how: interventions.Intervention, agent: Count = 0, speaker: Count = 0, credence: Text = ""
    ) -> None:
        workspace = self.workspace
        before, step = workspace.current, self.step
        value = workspace.controls()["starting_belief"].read(credence)
        workspace.revise(interventions.with_event(before, step, how, agent, speaker, value))
        self.seek(step)
        if how == "check":
            self.tab.tell(interventions.arrival_in_words(before, workspace.current, step))

    @edit
    def remove_event(self, at: Count) -> None:
        keys, step = self.workspace.current.keys, self.step
        self.workspace.revise(
            keys | {"event": [event for n, event in enumerate(keys.get("event", ())) if n != at]}
        )
        self.seek(step)

    @edit
    def leave_alone(self, view: Literal["compare", "paired"]) -> None:
        self.workspace.set_beside_left_alone()
        self.tab.show(view)
        if view == "paired":
            self.tab.views[view].start_batch()
