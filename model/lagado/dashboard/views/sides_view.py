"""What the views of a society share: its two sides, its menus, its groups and events, and its files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal

from lagado.dashboard.actions import NOT_ON_OFFER, Count, Text, action, edit, offered
from lagado.dashboard.forms import groups, interventions
from lagado.dashboard.forms.editing import without_idle_parameters
from lagado.dashboard.keys import without
from lagado.dashboard.runs.society import SocietyRun
from lagado.dashboard.views.run_view import RunView
from lagado.dashboard.views.view import Files
from lagado.dashboard.workspaces.sides import headings
from lagado.dashboard.workspaces.society import SocietyWorkspace
from lagado.errors import InputError
from lagado.scenario import to_toml
from lagado.scenario.events import Event
from lagado.society.model import Society
from lagado.society.plumbing.reading import export

_MOST_MARKS = 100  # on the time slider
A_AND_B = ("A", "B")
NOW_FIXED = "The network is now fixed as it was drawn, in every trial."


class SidesView(RunView):
    side_names: ClassVar[tuple[str, ...]] = ()  # If it shows two runs. Otherwise it shows the chosen side.
    played_in: ClassVar[str] = "society"  # the view that plays its runs
    button: ClassVar[str] = ""  # If it tests a run's events: the button beside their list that leads here.
    opens = "A scenario, a Laputa file, or a network: a table or workbook, GraphML, GML, GEXF or Pajek."

    @property
    def workspace(self) -> SocietyWorkspace:
        return self.tab.society

    @property
    def choices(self) -> dict[str, str]:
        """They are in the link, and views share the choice in a menu of the same name."""
        return self.workspace.choices

    @property
    def compares_a_and_b(self) -> bool:
        return self.side_names == A_AND_B

    @property
    def shows_b(self) -> bool:
        return self.compares_a_and_b or self.workspace.on_b

    def sides(self) -> tuple[SocietyRun, SocietyRun]:
        return self.workspace.run, self.workspace.run_b

    def headings(self) -> Sequence[str]:
        return headings(*self.sides()) if self.side_names else ()

    def enter(self) -> None:
        """Its `button` has been pressed."""
        self.tab.show(self.name)

    def _society_views(self) -> list["SidesView"]:
        return [view for view in self.tab.views.values() if isinstance(view, SidesView)]

    def _event_tests(self) -> dict[str, "SidesView"]:
        return {view.name: view for view in self._society_views() if view.button and view is not self}

    def _eventful_sides(self) -> dict[str, SocietyRun]:
        a, b = self.sides() if self.compares_a_and_b else (self.workspace.current,) * 2
        sides = {"": self.workspace.current} if a.scenario.event == b.scenario.event else {"a": a, "b": b}
        return {side: run for side, run in sides.items() if run.scenario.event}

    def captions(self) -> list[str]:
        events = [
            f"{side.upper()}, step {step}: {text}" if side else f"Step {step}: {text}"
            for side, run in self._eventful_sides().items()
            for step, text in _events_of(run)
        ]
        return [*events, *self.faults()]

    def faults(self) -> list[str]:
        workspace = self.workspace
        faults = [workspace.held and workspace.held.reason, workspace.run.fault]
        if idle := workspace.current.idle_event:
            faults.append(f"With these settings, {workspace.reworded(idle)}")
        if self.shows_b:
            aside = "One of B's changes is set aside until it fits A again"
            faults += [workspace.run_b.fault, *(f"{aside}: {fault}" for fault in workspace.misfits.values())]
        return [*filter(None, dict.fromkeys(faults))]

    def panel(self) -> dict[str, Any]:
        workspace, run = self.workspace, self.workspace.current
        return super().panel() | {
            "side": "b" if workspace.on_b else "a",
            "side_names": self.side_names,
            "compares_a_and_b": self.compares_a_and_b,
            "has_b": self.shows_b,
            "has_misfits": self.shows_b and bool(workspace.misfits),
            "headings": self.headings() or (headings(*self.sides()) if workspace.on_b else None),
            "table": self._table(),
            "has_names": "agent" in run.keys,
            "groups": run.named_groups,
            "group_presets": list(groups.PRESETS),
            "event_marks": [*interventions.labels_by_step(run).items()][:_MOST_MARKS],
            "event_rows": [(side, _events_of(each)) for side, each in self._eventful_sides().items()],
            "event_tests": [(name, view.button) for name, view in self._event_tests().items()],
        }

    def _table(self) -> dict[str, Any] | None:
        if (table := self.workspace.table) is None:
            return None
        return {
            "name": table.name[:80],
            "is_agent_table": table.is_agent_table,
            "sheets": table.sheets if self.workspace.shows_table else None,
            "direction": self.workspace.current.keys.get("direction", "forward"),
        }

    def files(self) -> Files:
        side = f", side {'AB'[self.workspace.on_b]}" if self.shows_b else ""
        files: Files = {
            "scenario.toml": (f"The scenario{side}", self._toml),
            **super().files(),
            "slides.html": ("Save for slides", self.tab.views[self.played_in].slides),
            "agents.csv": ("Agents at this step", partial(self._export, export.agents_csv)),
            "links.csv": ("Links at this step", partial(self._export, export.links_csv)),
            "society.graphml": ("Network at this step", partial(self._export, export.graphml)),
        }
        for view in self._society_views():
            files |= view.batch_files()
        return files

    def batch_files(self) -> Files:
        """Those of its files that the other views offer too."""
        return {}

    def _toml(self) -> str:
        keys = self.workspace.current.keys
        return to_toml(keys if keys["trial"] else without(keys, "trial"))

    def _export(self, write: Callable[[Society], str]) -> str:
        return write(self.workspace.current.society_at(self.step))

    @contextmanager
    def _refused_as(self, lead: str, events: Sequence[Event] | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{lead}: {self.workspace.reworded(error, events=events)}") from None

    @action
    def turn_to(self, side: Literal["a", "b"]) -> None:
        self.workspace.turn_to(side == "b")

    @edit
    def drop_misfits(self) -> str:
        self.workspace.load_both(self.workspace.keys, self.workspace.run_b.keys)
        return "dropping B's change"

    @action
    def show_table(self, shown: bool) -> None:
        self.workspace.shows_table = shown

    @edit
    def read_table(self, columns: dict[str, Any], direction: Literal["forward", "reversed", "both"]) -> str:
        if self.workspace.table is None:
            raise InputError(NOT_ON_OFFER)
        return self._take_up(replace(self.workspace.table, columns=columns, direction=direction))

    @edit
    def add_group(self, preset: str) -> str:
        with self._refused_as("Not added"):
            self.workspace.revise(groups.added(self.workspace.current.keys, offered(groups.PRESETS, preset)))
        return "adding a group"

    @edit
    def remove_group(self, at: Count) -> str:
        workspace, keys = self.workspace, self.workspace.current.keys
        offered(dict(enumerate(keys.get("group", ()))), at)
        workspace.revise(without_idle_parameters(groups.removed(keys, at)))
        workspace.drop_remarks("group.")
        return f"removing the group {keys['group'][at]['name']}"

    @edit
    def reach_in(
        self, how: interventions.Intervention, agent: Count = 0, speaker: Count = 0, credence: Text = ""
    ) -> str:
        workspace = self.workspace
        before, step = workspace.current, self.step
        with self._refused_as("Not done"):
            workspace.revise(interventions.with_event(before, step, how, agent, speaker, credence))
        self.seek(step)
        if how == "check":
            name = workspace.current.keys["event"][-1]["source"]
            self.tab.tell(f"{name} joins, looks into p, and then tells everyone what she finds.")
        return f"“{interventions.in_words(workspace.current.scenario.event[-1])}”"

    @edit
    def remove_event(self, at: Count) -> str:
        run, step = self.workspace.current, self.step
        others = [event for number, event in enumerate(run.scenario.event) if number != at]
        with self._refused_as("Not removed", others):
            self.workspace.revise(run.keys | {"event": [event.to_keys() for event in others]})
        self.seek(step)
        return "removing an event"

    @action
    def try_without_events(self, view: str) -> None:
        offered(self._event_tests(), view).enter()


def _events_of(run: SocietyRun) -> list[tuple[int, str]]:
    return [(event.step, interventions.in_words(event)) for event in run.scenario.event]
