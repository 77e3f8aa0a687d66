"""Keep Mesa's objects in step with the arrays. This is the society as its agents and links see it."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from lagado.engine.blueprint import Blueprint, require_memory
from lagado.engine.compiler.methods import Methods
from lagado.engine.state import State
from lagado.errors import InputError, quoted
from lagado.memory import garbage_collector_paused
from lagado.mesa_base import FiniteModel
from lagado.scenario import Scenario
from lagado.society.plumbing.on_mesa.agent_sets import Members
from lagado.society.plumbing.on_mesa.space import Space
from lagado.society.plumbing.reading.wiring import Wiring

_BYTES_A_LINK, _BYTES_A_CELL = 300, 1500  # the measured sizes of networkx's and Mesa's objects


class MirroredSociety(FiniteModel):
    settings: Scenario
    state: State
    blueprint: Blueprint
    all_names: Sequence[Hashable]  # by number
    methods: Methods
    # These are made of agents and links, so a subclass supplies them.
    editor: Any
    own_methods: Any
    link_at: Callable[..., Any]
    note_edit: Callable[..., None]

    weighing = False  # whether methods are being shown the agents as the step began
    updating = False
    reflecting: Any = None  # the agent who is
    old_values: dict[tuple[int, str], float]  # of each agent's parameters that `reflect` has just changed
    likelihoods: dict[Hashable, Any]  # at each node, of the agent whose reports are being weighed
    in_step = False

    def _start_mirroring(self) -> None:
        self._members = Members.empty(self.random)
        self._links: dict[int, Any] = {}
        self._by_name: dict[Hashable, Any] = {}
        self._by_text: dict[str, Any] = {}
        self.by_number: list[Any] = []

    @cached_property
    def _space(self) -> Space:
        """It is made when first read, since it takes longer than many steps and most runs never need it."""
        require_memory(_BYTES_A_LINK * len(self.wiring.links) + _BYTES_A_CELL * len(self._by_name))
        space = Space(self.random)
        with garbage_collector_paused():
            space.add_agents(self._by_name.values())
            self._show_links_in(space)
        return space

    @property
    def _has_space(self) -> bool:
        return "_space" in vars(self)

    def _show_links_in(self, space: Space) -> None:
        rows = self.wiring.links
        space.show_links(self.all_names, self.state.speakers[rows], self.state.listeners[rows])

    def has_agent(self, name: Hashable) -> bool:
        return name in self._by_name or str(name) in self._by_text

    def row_of(self, speaker: int, listener: int) -> int:
        if (row := self.wiring.row_of(speaker, listener)) is not None:
            return row
        names = quoted(self.all_names[speaker]), quoted(self.all_names[listener])
        raise InputError(
            "there is no link from {0} to {1}. society.connect({0}, {1}) makes one.".format(*names)
        )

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
        self.follow_rows()
        (agent,) = self.admit([cls])
        if self._has_space:
            self._space.add_agents([agent])
        return agent

    def follow_removal(self, agent: Any) -> None:
        name = agent.name
        if self._has_space:
            graph = self._space.graph
            for speaker, listener in [*graph.in_edges([name]), *graph.out_edges([name])]:
                self.follow_link(self._by_name[speaker].number, self._by_name[listener].number, made=False)
            self._space.remove_agent(name)
        del self._by_name[name], self._by_text[str(name)]
        self._members.dismiss(agent)
        self.follow_rows()

    def follow_rows(self) -> None:
        self.wiring, self._links = Wiring(self.state), {}

    def follow_link(self, speaker: int, listener: int, made: bool) -> None:
        """One that was made or cut by hand. It takes no longer in a large society."""
        self.follow_rows()
        if self._has_space:
            self._space.show_link(self.all_names, speaker, listener, made)

    def follow_links(self) -> None:
        """Any number that the engine has made or cut."""
        self.follow_rows()
        if self._has_space:
            self._show_links_in(self._space)
