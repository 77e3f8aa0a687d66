"""How a Society is set up, read and edited, and how Mesa's objects keep up with it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lagado.engine import plan
from lagado.engine.blueprint import Blueprint, require_memory
from lagado.engine.drawing.population import draw_society
from lagado.engine.state import ABSENT
from lagado.errors import InputError, quoted, suggestion
from lagado.memory import garbage_collector_paused
from lagado.mesa_base import FiniteModel, refusing
from lagado.scenario import Scenario, for_trial, load_scenario
from lagado.scenario.loading import FilePath
from lagado.society.events import apply_events
from lagado.society.plumbing.collector import Collector
from lagado.society.plumbing.editing import Editor
from lagado.society.plumbing.link import Link
from lagado.society.plumbing.measuring import make_room_for_measures
from lagado.society.plumbing.member import Member
from lagado.society.plumbing.methods import OwnMethods, built_in_methods, checked_classes
from lagado.society.plumbing.scheduled import finish_events, reserve_for_events
from lagado.society.plumbing.space import THE_WAY, Members, Space
from lagado.society.plumbing.tables import Snapshot
from lagado.society.plumbing.wiring import Wiring

if TYPE_CHECKING:
    from lagado.society.inquirer import Inquirer

# Measured sizes of the networkx and Mesa objects.
_BYTES_A_LINK, _BYTES_AN_AGENT = 300, 3000
_SCENARIO_KEYS = {*Scenario.model_fields, "credence"}


class LiveSociety(Snapshot, FiniteModel):
    weighing = False  # whether methods are being shown the agents as the step began
    updating = False
    reflecting: Any = None  # the agent who is
    old_values: dict[tuple[int, str], float]  # of each agent's parameters that `reflect` has just changed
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
        blueprint = Blueprint(scenario := for_trial(settings, self.seed, self.trial))
        classes = checked_classes(blueprint)
        require_memory(
            blueprint.memory + _BYTES_A_LINK * scenario.most_links + _BYTES_AN_AGENT * scenario.most_agents
        )
        state = blueprint.new_state(on_mesa=True)
        make_room_for_measures(state, settings, rows=1)
        draw_society(state, self.seed, self.trial)
        if scenario.event:
            apply_events(state)
        Snapshot.__init__(self, state, blueprint)

        self.methods, self.own_methods = built_in_methods(blueprint, may_change=True), OwnMethods()
        self.editor, self._space = Editor(self), Space(self.random)
        self._collector = Collector(settings.group_names, record_credences, record_trust)
        self._members = Members.empty(self.random)
        self._pairs = np.empty(0, np.int64)  # the links that the space had, as speaker << 32 | listener
        self._toggled: set[int] = set()  # those that it has gained or lost by hand since
        self._links: dict[int, Link] = {}
        self._by_name: dict[Hashable, Any] = {}
        self._by_text: dict[str, Any] = {}
        self.by_number: list[Any] = []
        with garbage_collector_paused():
            self._space.add_agents(self.all_names)
            self.follow_links()
            hers = state.traits[: state.agent_count, plan.AGENT_CLASS].tolist()
            for agent in self.admit([classes[index] for index in hers]):
                agent.__init__(self, agent.number)
        finish_events(self)
        self.collect()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for key in _SCENARIO_KEYS.intersection(vars(cls)):
            raise InputError(
                f"{cls.__name__}: {key} in a class body would have no effect. Pass it to super().__init__."
            )

    def __setattr__(self, name: str, value: Any) -> None:
        is_new = name not in vars(self) and not isinstance(getattr(type(self), name, None), property)
        if is_new and (name in _SCENARIO_KEYS or ("blueprint" in vars(self) and name in self.blueprint.keys)):
            raise InputError(
                f"{name} on a society would have no effect. Set it on agents or links, as by "
                "society.agents.set(key, value), or make a new Society."
            )
        super().__setattr__(name, value)

    @classmethod
    def from_file(cls, path: FilePath, **keys: Any) -> Self:
        """Keywords override the file."""
        return cls(path, **keys)

    # Reading and editing.

    graph = refusing(f"the graph cannot be replaced. {THE_WAY}", lambda society: society._space.graph)
    grid = refusing(f"the grid cannot be replaced. {THE_WAY}", lambda society: society._space)
    agents = refusing(f"the agents cannot be replaced. {THE_WAY}", lambda society: society._members)
    credences = refusing("set society.agent(name).credence instead.", Snapshot.credences.fget)  # type: ignore[attr-defined]
    log_odds = refusing("set society.agent(name).log_odds instead.", Snapshot.log_odds.fget)  # type: ignore[attr-defined]
    trust = refusing("set society.link(speaker, listener).trust instead.", Snapshot.trust.fget)  # type: ignore[attr-defined]
    names = refusing(f"the names cannot be replaced. {THE_WAY}", Snapshot.names.fget)  # type: ignore[attr-defined]
    truth = refusing("the truth is drawn by base_rate. Make a new Society.", Snapshot.truth.fget)  # type: ignore[attr-defined]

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
        self._collect_edits()
        return self._collector

    @datacollector.setter
    def datacollector(self, collector: Any) -> None:
        self._collector = collector

    def agent(self, name: Any) -> Inquirer:
        """Her name may also be given as text, or as the agent herself."""
        if isinstance(name, Member) and name.model is self:
            self.editor.require_present(name)
            return self.by_number[name.number]
        if agent := (isinstance(name, Hashable) and self._by_name.get(name)) or self._by_text.get(str(name)):
            return agent
        raise InputError(f"no agent is named {quoted(name)}. {suggestion(name, [*self._by_text][:1000])}")

    def has_agent(self, name: Hashable) -> bool:
        return name in self._by_name or str(name) in self._by_text

    def link(self, speaker: Any, listener: Any) -> Link:
        return self.link_at(self.row_of(*self._numbers(speaker, listener)))

    def connect(self, speaker: Any, listener: Any, **keys: Any) -> Link:
        """Make the link if it is missing, and set any keys that are given. Others are the scenario's."""
        self.editor.connect(*self._numbers(speaker, listener), keys)
        return self.link(speaker, listener)

    def disconnect(self, speaker: Any, listener: Any) -> None:
        """Remove a link. The listener forgets her trust in it."""
        self.editor.disconnect(*self._numbers(speaker, listener))

    def add_agent(self, name: Hashable, **keys: Any) -> Inquirer:
        """She has no links yet. The keys are those of an [[agent]] table."""
        return self.editor.add_agent(name, keys)

    def reveal(self, who: Any = None) -> None:
        """Tell the truth of this question to everyone, or to a group, an agent or several agents."""
        self.editor.reveal(self._picked(who))

    def new_question(self) -> None:
        """Draw the truth and everyone's credence again. Trust stays."""
        self.editor.new_question()

    def _picked(self, who: Any) -> list[Inquirer]:
        if who is None:
            return self.members
        is_one = isinstance(who, str | Member) or not isinstance(who, Iterable)
        if is_one and not isinstance(who, Member) and str(who) in self.settings.group_names:
            if self.has_agent(who):
                raise InputError(f"{quoted(who)} is both a group and an agent. Give the agents in a list.")
            return [agent for agent in self.members if agent.group == str(who)]
        is_one = is_one or (isinstance(who, tuple) and self.has_agent(who))  # as on a grid
        return [*map(self.agent, [who] if is_one else who)]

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
        if (row := self.wiring.row_of(speaker, listener)) is not None:
            return row
        names = quoted(self.all_names[speaker]), quoted(self.all_names[listener])
        raise InputError(
            "there is no link from {0} to {1}. society.connect({0}, {1}) makes one.".format(*names)
        )

    def link_at(self, row: int) -> Link:
        return self._links.get(row) or self._links.setdefault(row, Link(self, row))

    # Keeping Mesa's objects up to date.

    def note_edit(self) -> None:
        if self.state.step == 0 and isinstance(self._collector, Collector):
            self._collector.edited = self

    def _collect_edits(self) -> None:
        if isinstance(self._collector, Collector):
            self._collector.take_in_edits()

    def before_step(self) -> None:
        super().before_step()
        reserve_for_events(self, self.state.step + 1)
        if self.steps == 0:
            self._collect_edits()
            self.measure_row()  # It keeps what the `_change` measures start from, whatever the collector is.

    def register_agent(self, agent: Any) -> None:
        if not isinstance(agent, Member):
            raise InputError("a society holds only Inquirers. Use society.add_agent(name, agent_class=…).")
        super().register_agent(agent)

    def deregister_agent(self, agent: Any) -> None:
        if self.state.groups[agent.number] != ABSENT:
            raise InputError("this would leave her links behind. Use agent.remove().")
        super().deregister_agent(agent)

    def remove_all_agents(self) -> None:
        raise InputError("a society needs one agent at least. Use agent.remove() on the others.")

    def admit(self, classes: Sequence[Any]) -> list[Any]:
        """Make agents of these classes, for the numbers that have none yet. Their __init__ has yet to run."""
        newcomers = [cls.join(self, number) for number, cls in enumerate(classes, len(self.by_number))]
        self.by_number += newcomers
        for agent in newcomers:
            self._by_name[agent.name] = self._by_text[str(agent.name)] = agent
            self._members.admit(agent)
        self.note_edit()
        return newcomers

    def follow_newcomer(self, name: Hashable, cls: type) -> Any:
        self.all_names = [*self.all_names, name]
        self._space.add_agents([name])
        self.follow_rows()
        return self.admit([cls])[0]

    def follow_removal(self, agent: Any) -> None:
        name, graph = agent.name, self.graph
        for speaker, listener in [*graph.in_edges([name]), *graph.out_edges([name])]:
            self.follow_link(self._by_name[speaker].number, self._by_name[listener].number, made=False)
        del self._by_name[name], self._by_text[str(name)]
        self._members.dismiss(agent)
        self._space.remove_agent(name)
        self.follow_rows()

    def follow_rows(self) -> None:
        self.wiring, self._links = Wiring(self.state), {}

    def follow_link(self, speaker: int, listener: int, made: bool) -> None:
        """One that was made or cut by hand. It takes no longer in a large society."""
        pair = [(self.all_names[speaker], self.all_names[listener])]
        self._space.relink(cut=[] if made else pair, made=pair if made else [])
        self._toggled ^= {speaker << 32 | listener}
        self.follow_rows()

    def follow_links(self) -> None:
        """Any number that the engine has made or cut."""
        self.follow_rows()
        state, names, rows, before = self.state, self.all_names, self.wiring.links, self._pairs
        if self._toggled:
            before, self._toggled = np.setxor1d(before, [*self._toggled], assume_unique=True), set()
        self._pairs = now = state.speakers[rows].astype(np.int64) << 32 | state.listeners[rows]

        def named(pairs: Any) -> Iterator[tuple[Hashable, Hashable]]:
            return zip(
                *(map(names.__getitem__, end.tolist()) for end in np.divmod(pairs, 2**32)), strict=True
            )

        cut, made = (
            np.setdiff1d(these, those, assume_unique=True) for these, those in ((before, now), (now, before))
        )
        self._space.relink(named(cut), named(made))
