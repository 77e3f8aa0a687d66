"""All of a Society but its step: how it is set up, read and edited, and how its agents are called."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lagado.engine import plan, steps
from lagado.engine.blueprint import Blueprint, require_memory
from lagado.engine.compiling import Kernel
from lagado.engine.luck import bit_of, draw_uses
from lagado.engine.population import draw_society
from lagado.engine.state import ABSENT, NOT_P, SILENT, P
from lagado.errors import InputError, quoted, suggestion
from lagado.mesa_base import FiniteModel
from lagado.scenario import Scenario, load_scenario
from lagado.scenario.loading import FilePath
from lagado.society.events import apply_events
from lagado.society.evidence import require_evidence
from lagado.society.following import unfollow
from lagado.society.measures import measure_columns
from lagado.society.plumbing.collector import Collector
from lagado.society.plumbing.editing import Editor
from lagado.society.plumbing.link import Link
from lagado.society.plumbing.member import is_ours
from lagado.society.plumbing.methods import built_in_methods, checked_classes
from lagado.society.plumbing.space import THE_WAY, Space
from lagado.society.plumbing.tables import Snapshot, Wiring

if TYPE_CHECKING:
    from lagado.society.inquirer import Inquirer

# Measured sizes of the networkx and Mesa objects.
_BYTES_A_LINK, _BYTES_AN_AGENT = 300, 3000


def _refusing(problem: str, read: Any = None) -> Any:
    def refuse(society: Any, value: Any) -> None:
        raise InputError(problem)

    return property(read, refuse)


class LiveSociety(Snapshot, FiniteModel):
    weighing = False  # whether methods are being shown the agents as the step began
    updating = False
    in_step = False

    def __init__(
        self,
        file: FilePath | Scenario | None = None,
        *,
        rng: Any = None,
        trial: int | None = None,
        record_credences: bool = False,
        record_trust: bool = False,
        **kwargs: Any,  # SolaraViz needs this name.
    ) -> None:
        self.settings = settings = load_scenario(file, **kwargs)
        FiniteModel.__init__(self, settings.steps, rng, settings.seed, trial, settings.trial)
        blueprint = Blueprint(scenario := settings.for_trial(self.seed, self.trial))
        classes = checked_classes(blueprint)
        require_memory(
            blueprint.memory + _BYTES_A_LINK * scenario.most_links + _BYTES_AN_AGENT * scenario.size.most
        )
        state = blueprint.new_state(on_mesa=True)
        state.grow("outcomes", 1, len(measure_columns(settings.group_names)))
        draw_society(state, self.seed, self.trial)
        if scenario.event:
            apply_events(state)
        Snapshot.__init__(self, state, blueprint)

        self.editor, self._space = Editor(self), Space(self.random)
        self._collector, self._edited = Collector(settings.group_names, record_credences, record_trust), False
        self._pairs = np.empty(0, np.int64)
        self._links: dict[int, Link] = {}
        self._by_name: dict[Hashable, Any] = {}
        self.by_number: list[Any] = []
        self.admit([classes[index] for index in state.traits[: state.agent_count, plan.AGENT_CLASS].tolist()])
        self._edited = False
        self.collect()

    @classmethod
    def from_file(cls, path: FilePath, **keys: Any) -> Self:
        """Keywords override the file."""
        return cls(path, **keys)

    # Reading and editing.

    graph = _refusing(f"the graph cannot be replaced. {THE_WAY}", lambda society: society._space.graph)
    grid = _refusing(f"the grid cannot be replaced. {THE_WAY}", lambda society: society._space)
    credences = _refusing("set society.agent(name).credence instead.", Snapshot.credences.fget)  # type: ignore[attr-defined]
    log_odds = _refusing("set society.agent(name).log_odds instead.", Snapshot.log_odds.fget)  # type: ignore[attr-defined]
    trust = _refusing("set society.link(speaker, listener).trust instead.", Snapshot.trust.fget)  # type: ignore[attr-defined]

    @property
    def members(self) -> list[Inquirer]:
        """The agents, in the order of `names`."""
        return [*self._by_name.values()]

    @property
    def links(self) -> list[Link]:
        """In the order of `link_table`."""
        return [*map(self.link_at, self.wiring.links.tolist())]

    @property
    def notes(self) -> tuple[str, ...]:
        """How its files were read, a line each."""
        return self.settings.notes

    @property
    def datacollector(self) -> Any:
        if self._edited:
            self._edited = False
            self._collector.forget()
            self._collector.collect(self)
        return self._collector

    @datacollector.setter
    def datacollector(self, collector: Any) -> None:
        self._collector, self._edited = collector, False

    def agent(self, name: Any) -> Inquirer:
        if getattr(name, "model", None) is self:
            name = name.name
        if name in self._by_name:
            return self._by_name[name]
        as_text = {str(known): agent for known, agent in self._by_name.items()}
        if str(name) not in as_text:
            raise InputError(f"no agent is named {quoted(name)}. {suggestion(name, [*as_text][:1000])}")
        return as_text[str(name)]

    def link(self, speaker: Any, listener: Any) -> Link:
        return self.link_at(self.row_of(*self._numbers(speaker, listener)))

    def connect(self, speaker: Any, listener: Any, **keys: Any) -> Link:
        """Make the link if it is missing, and set any keys that are given. Others are the scenario's."""
        self.editor.set_links(*self._numbers(speaker, listener), keys, connect=True)
        return self.link(speaker, listener)

    def disconnect(self, speaker: Any, listener: Any) -> None:
        """Remove a link. The listener forgets her trust in it."""
        self.link(speaker, listener)
        self.editor.cut(*self._numbers(speaker, listener))

    def add_agent(self, name: Hashable, **keys: Any) -> Inquirer:
        """She has no links yet. The keys are those of an [[agent]] table."""
        return self.editor.add_agent(name, keys)

    def export(self, path: FilePath) -> Any:
        """Save the society as it is now, as GraphML or CSV by the file's ending."""
        from lagado.society.plumbing.export import export

        return export(self, path)

    def _numbers(self, speaker: Any, listener: Any) -> tuple[int, int]:
        ends = self.agent(speaker).number, self.agent(listener).number
        if ends[0] == ends[1]:
            raise InputError(
                "the speaker and the listener are the same agent. She has her inquiry, but no link."
            )
        return ends

    def row_of(self, speaker: int, listener: int) -> int:
        first, count = self.state.first_rows.item(listener), self.state.source_counts.item(listener)
        for place in np.flatnonzero(self.state.speakers[first : first + count] == speaker).tolist():
            return first + place
        names = quoted(self.all_names[speaker]), quoted(self.all_names[listener])
        raise InputError(
            "there is no link from {0} to {1}. society.connect({0}, {1}) makes one.".format(*names)
        )

    def link_at(self, row: int) -> Link:
        return self._links.get(row) or self._links.setdefault(row, Link(self, row))

    # Keeping Mesa's objects up to date.

    def note_edit(self) -> None:
        self._edited = self.state.step == 0 and isinstance(self._collector, Collector)

    def admit(self, classes: Sequence[Any]) -> list[Inquirer]:
        """Make agents of these classes, for the numbers that have none yet."""
        first = len(self.by_number)
        self._space.add_agents(self.all_names[first:])
        self.follow_links()
        newcomers = [cls.join(self, number) for number, cls in enumerate(classes, first)]
        self.by_number += newcomers
        self._by_name |= {agent.name: agent for agent in newcomers}
        for agent in newcomers:
            agent.__init__(self, agent.number)
        self.note_edit()
        return newcomers

    def dismiss(self, agent: Any) -> None:
        del self._by_name[agent.name]
        self._space.remove_agent(agent.name)
        self.follow_links()

    def follow_links(self) -> None:
        state, names = self.state, self.all_names
        self.wiring, self._links, before = Wiring(state), {}, self._pairs
        self._pairs = now = (
            state.speakers[self.wiring.links].astype(np.int64) << 32 | state.listeners[self.wiring.links]
        )

        def named(pairs: Any) -> Iterator[tuple[Hashable, Hashable]]:
            return zip(
                *(map(names.__getitem__, end.tolist()) for end in np.divmod(pairs, 2**32)), strict=True
            )

        cut, made = (
            np.setdiff1d(these, those, assume_unique=True) for these, those in ((before, now), (now, before))
        )
        self._space.relink(named(cut), named(made))

    # The parts of a step.

    @property
    def methods(self) -> Any:
        return built_in_methods()

    def draw_luck(self) -> None:
        if len(self.agents) != len(self._by_name):
            raise InputError(f"society.agents was changed directly. {THE_WAY}")
        self.datacollector  # noqa: B018  It takes in any edits to step 0.
        self.state.step += 1
        draw_uses(self.state)
        steps.order_turns(self.state)
        self.state.statements.fill(np.nan)

    def apply(self, rule: Kernel) -> None:
        """One that has nothing to do is skipped, and so is never compiled."""
        state, numbers = self.state, self.wiring.numbers
        if rule is apply_events:
            changes = state.plan.changes
            applies = state.changes_made < len(changes) and changes["step"][state.changes_made] == state.step
        elif rule is unfollow:
            applies = state.values[numbers, plan.UNFOLLOW_BELOW].any()
        else:
            applies = rule is not require_evidence or state.traits[numbers, plan.NEW_EVIDENCE].any()
        if applies:
            rule(state)
            if rule in (apply_events, unfollow):
                self.follow_links()

    def random_order(self) -> Iterator[Inquirer]:
        numbers = self.state.playing[: self.state.agent_count].tolist()
        return (self.by_number[number] for number in numbers if self.state.groups[number] != ABSENT)

    def ask_to_speak(self, agents: Sequence[Inquirer]) -> None:
        """Only those with a voice of their own. The engine runs our `say` as it delivers each report."""
        with self._stepping():
            for agent in agents:
                if not (is_ours(agent.speak) and is_ours(agent.say)):
                    self._note(agent, "speak", "say", self.wiring.outgoing[agent.number])

    @contextmanager
    def hearing(self, agent: Inquirer | None = None) -> Iterator[None]:
        """She inquires and her reports arrive, or else everyone's. Others see her update afterwards."""
        state, count = self.state, 1 if agent else self.state.agent_count
        if agent:
            state.playing[0] = agent.number
        with self._stepping():
            for each in [agent] if agent else self._by_name.values():
                if not (is_ours(each.inquire) and is_ours(each.observe)):
                    row = state.first_rows[each.number]
                    if state.uses[row] >> bit_of(state.step) & 1:
                        self._note(each, "inquire", "observe", row)
            steps.deliver_reports.using(self.methods)(state, count)
            self.updating = True
            yield
        steps.end_turns(state, count)

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        self.in_step = True
        try:
            yield
        finally:
            self.in_step = self.updating = False

    def _note(self, agent: Inquirer, loop: str, equation: str, rows: Any) -> None:
        given = getattr(agent, loop)()
        try:
            reports = np.asarray(given)
            # False would pass for SILENT, where not-p was meant.
            if reports.dtype.kind not in "iuf" or not {*reports.ravel().tolist()} <= {P, NOT_P, SILENT}:
                raise ValueError
            self.state.statements[rows] = reports
        except (TypeError, ValueError):
            method = equation if is_ours(getattr(agent, loop)) else loop
            raise InputError(
                f"{type(agent).__name__}.{method} must return P, NOT_P or SILENT, but gave {quoted(given)}."
            ) from None


for _key in {*Scenario.model_fields} - {"agents", "steps", "seed", "trial"}:
    _advice = "Set it on agents or links, as by society.agents.set(key, value), or make a new Society."
    setattr(LiveSociety, _key, _refusing(f"{_key} on a society would have no effect. {_advice}"))
