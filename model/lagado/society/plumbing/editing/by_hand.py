"""What a user can read and edit of a society. Any other edit is refused, with the way to make it."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from lagado.engine.state import ABSENT
from lagado.errors import InputError, quoted, suggestion
from lagado.mesa_base import refusing
from lagado.scenario import Scenario
from lagado.scenario.loading import FilePath
from lagado.society.inquirer import Inquirer
from lagado.society.plumbing.agents.link import Link
from lagado.society.plumbing.agents.member import Member
from lagado.society.plumbing.on_mesa.mirror import MirroredSociety
from lagado.society.plumbing.on_mesa.space import THE_WAY
from lagado.society.plumbing.reading.tables import Snapshot

_SCENARIO_KEYS = {*Scenario.model_fields, "credence"}


class EditableSociety(Snapshot, MirroredSociety):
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

    def agent(self, name: Any) -> Inquirer:
        """Her name may also be given as text, or as the agent herself."""
        if isinstance(name, Member) and name.model is self:
            self.editor.require_present(name)
            return self.by_number[name.number]
        is_key = isinstance(name, Hashable) and not isinstance(name, bool | np.bool_)  # True would find 1.
        if agent := (is_key and self._by_name.get(name)) or self._by_text.get(str(name)):
            return agent
        raise InputError(f"no agent is named {quoted(name)}. {suggestion(name, [*self._by_text][:1000])}")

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

    def new_question(self, base_rate: float | None = None) -> None:
        """Draw the truth again, by this base rate or the scenario's, and everyone's credence. Trust stays."""
        self.editor.new_question(self.blueprint.scenario.base_rate if base_rate is None else base_rate)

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
        from lagado.society.plumbing.reading.export import export

        return export(self, path)

    def _numbers(self, speaker: Any, listener: Any) -> tuple[int, int]:
        ends = self.agent(speaker).number, self.agent(listener).number
        if ends[0] == ends[1]:
            raise InputError(
                "the speaker and the listener are the same agent. She has her inquiry, but no link."
            )
        return ends

    def link_at(self, row: int) -> Link:
        return self._links.get(row) or self._links.setdefault(row, Link(self, row))

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for key in _SCENARIO_KEYS.intersection(vars(cls)):
            raise InputError(
                f"{cls.__name__}: {key} in a class body would have no effect. Pass it to super().__init__."
            )

    def __setattr__(self, name: str, value: Any) -> None:
        held = self.__dict__
        is_key = name in _SCENARIO_KEYS or ("blueprint" in held and name in self.blueprint.keys)
        if is_key and name not in held and not hasattr(type(self), name):
            raise InputError(
                f"{name} on a society would have no effect. Set it on agents or links, as by "
                "society.agents.set(key, value), or make a new Society."
            )
        super().__setattr__(name, value)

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
