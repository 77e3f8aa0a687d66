"""Edits by hand. One after k steps is an event at step k + 1, and one before any is part of the set-up."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from mesa import Agent

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.blueprint import Change, require_memory
from lagado.engine.drawing.population import start_agents
from lagado.engine.playing.beliefs import settle
from lagado.engine.playing.changes import spread_rows
from lagado.engine.priors.filling import split_trust
from lagado.engine.state import ABSENT, LEANING
from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.classes import parameters_of
from lagado.scenario.events import AGENT_VALUES
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS
from lagado.scenario.notation.certainty import check_run_length
from lagado.scenario.notation.distributions import in_draw_order
from lagado.society.events import make_change
from lagado.society.plumbing.methods import (
    agent_class_of,
    built_in_methods,
    kind_of,
    refuse_if_bypassed,
    refuse_if_unseeded,
)

if TYPE_CHECKING:
    from lagado.society.plumbing.live import LiveSociety
    from lagado.society.plumbing.member import Member


class Editor:
    def __init__(self, society: LiveSociety) -> None:
        self._society, self._state, self._blueprint = society, society.state, society.blueprint
        self._programs_fitted = len(self._blueprint.programs)

    @property
    def _step(self) -> int:
        return self._state.step and self._state.step + 1

    def settle(self, agent: Member) -> None:
        self.require_present(agent)
        settle(self._state, agent.number)
        self._society.note_edit()

    def set_agent(self, agent: Member, key: str, value: Any) -> None:
        self.require_present(agent)
        if key == "agent_class":
            raise InputError(
                "an agent's class is fixed. Remove her, and use society.add_agent(name, agent_class=…)."
            )
        if key == "starting_belief" and self._step:
            raise InputError("the run has begun, so starting_belief would have no effect. Set her credence.")
        entry = self._blueprint.entries["starting_belief" if key == "credence" else key]
        if entry.owner == "speaker":
            self.set_links(agent.number, plan.EVERYONE, {key: value})
        elif entry.owner == "listener":
            self.set_links(plan.EVERYONE, agent.number, {key: value})
        elif entry.form == "choice":
            self._set_setting(agent, key, self._parsed(key, value, type(agent)))
        else:
            parsed = self._parsed(key, value, type(agent))
            self._make(self._blueprint.change(self._step, key, agent.number, agent.number, parsed))

    def set_links(self, speakers: int, listeners: int, keys: Mapping[str, Any]) -> None:
        for change in self._link_changes(speakers, listeners, keys):
            self._make(change)

    def connect(self, speaker: int, listener: int, keys: Mapping[str, Any]) -> None:
        changes = self._link_changes(speaker, listener, keys)
        if self._society.wiring.row_of(speaker, listener) is None:
            self._free_a_row(listener)
            self._make((self._step, plan.CONNECT, speaker, listener, -1, 0))
            self._society.follow_link(speaker, listener, made=True)
        for change in changes:
            self._make(change)

    def disconnect(self, speaker: int, listener: int) -> None:
        self._require_between_steps()
        self._society.row_of(speaker, listener)  # It refuses a link that is not there.
        self._cut(speaker, listener)
        self._society.follow_link(speaker, listener, made=False)

    def add_agent(self, name: Hashable, keys: dict[str, Any]) -> Any:
        self._require_between_steps()
        society, state = self._society, self._state
        if name is None or not isinstance(name, Hashable) or not str(name).strip():
            raise InputError(f'add_agent: expected a name such as "Ada", but got {quoted(name)}.')
        if society.has_agent(name):
            raise InputError(f"add_agent: the name {quoted(name)} is taken. Give her one of her own.")
        group, cls, traits = self._traits_of_newcomer(keys)
        self._reserve(agents=1, rows=1)
        number = state.agent_count
        state.groups[number], state.traits[number], state.first_rows[number] = group, traits, state.row_count
        state.agent_count, state.row_count, state.change_step = number + 1, state.row_count + 1, self._step
        start_agents(state, number)
        state.sides[number] = state.beliefs[number, LEANING]
        agent = society.follow_newcomer(name, cls)
        try:
            agent.__init__(society, number)
        except Exception:
            self.remove_agent(agent)
            raise
        self._blueprint.redirect_events(name, number, state.changes_made)
        return agent

    def remove_agent(self, agent: Member) -> None:
        self._require_between_steps()
        self.require_present(agent)
        if len(self._society.agents) == 1:
            raise InputError("she is the last agent, and a society needs one.")
        for listener in self._state.listeners[self._society.wiring.outgoing[agent.number]].tolist():
            self._cut(agent.number, listener)
        self._cut(plan.EVERYONE, agent.number)
        self._state.groups[agent.number], self._state.source_counts[agent.number] = ABSENT, 0
        Agent.remove(agent)
        self._society.follow_removal(agent)

    def changes_due(self, step: int) -> Array:
        """What the scenario's events have yet to do, up to this step."""
        to_come = self._state.plan.changes[self._state.changes_made :]
        return to_come[to_come["step"] <= step] if len(to_come) else to_come

    def reserve_for_events(self) -> None:
        """Those of the next step. After edits by hand, they may make more links than was planned."""
        changes, agents = self.changes_due(self._state.step + 1), self._state.agent_count
        if len(changes):
            ends = changes[changes["key"] == plan.CONNECT][["speakers", "listeners"]].tolist()
            pairs = sum(self._size_of(speakers) * self._size_of(listeners) for speakers, listeners in ends)
            self._reserve(agents=0, rows=min(pairs, agents**2))

    def _size_of(self, selection: int) -> int:
        """At most how many agents it covers."""
        groups = self._state.groups[: self._state.agent_count]
        if selection <= plan.A_LIST:
            return int(np.count_nonzero(self._state.plan.lists[plan.A_LIST - selection]))
        if selection <= plan.A_GROUP:
            return int(np.count_nonzero(groups == plan.A_GROUP - selection))
        return len(groups) if selection == plan.EVERYONE else 1

    def _cut(self, speakers: int, listeners: int) -> None:
        self._make((self._step, plan.CUT, speakers, listeners, -1, 0))

    def _link_changes(self, speakers: int, listeners: int, given: Mapping[str, Any]) -> list[Change]:
        self._require_between_steps()
        keys = {"communication_trust" if key == "trust" else key: value for key, value in given.items()}
        if len(keys) < len(given):
            raise InputError("trust and communication_trust are one key. Give only one of them.")
        for key in keys.keys() - LINK_KEYS.keys():
            raise InputError(f"a link has no key {quoted(key)}. {suggestion(key, LINK_KEYS)}")
        values = {key: self._parsed(key, value) for key, value in keys.items()}
        return [self._blueprint.change(self._step, key, speakers, listeners, values[key]) for key in values]

    def _traits_of_newcomer(self, keys: dict[str, Any]) -> tuple[int, type, list[int]]:
        """All is checked before anything changes."""
        blueprint, group = self._blueprint, self._group_named(keys.pop("group", None))
        inherited = blueprint.plan.group_traits[group]
        cls = blueprint.classes[inherited[plan.AGENT_CLASS]]
        cls = agent_class_of(self._parsed("agent_class", keys.pop("agent_class", cls)))
        if "credence" in keys:
            if "starting_belief" in keys:
                raise InputError("her credence is her starting_belief. Give only one of them.")
            keys["starting_belief"] = keys.pop("credence")
        values = {key: self._parsed(key, value, cls) for key, value in keys.items()}
        rule = blueprint.trait("trust_update", values.get("trust_update"))
        rule = inherited[plan.TRUST_UPDATE] if rule == plan.INHERITED else rule
        refuse_if_bypassed(cls, rule, blueprint)
        refuse_if_unseeded(cls)
        order = self._draw_order(group, cls, values)
        own = {key: blueprint.trait(key, value) for key, value in values.items()}
        known = [*map(agent_class_of, blueprint.classes)]
        if cls not in known:
            blueprint.add_class(cls, kind_of(cls))
            self._society.methods = built_in_methods(blueprint, may_change=True)
        if rule == plan.JOINT:
            blueprint.plan.densities_each = 2
        blueprint.plan.draw_order = [*map(blueprint.keys.index, order)]
        own["agent_class"] = [*known, cls].index(cls)
        return group, cls, [own.get(key, plan.INHERITED) for key in blueprint.keys]

    def _group_named(self, name: Any) -> int:
        """With no name, it is that of the agents who are in none."""
        groups = self._society.settings.group_names
        if name is None:
            return max(len(groups) - 1, 0)
        if str(name) not in groups:
            raise InputError(
                f"group: there is no group {quoted(name)}. {suggestion(name, groups) if groups else ''}"
            )
        return groups.index(str(name))

    def _draw_order(self, group: int, cls: type, own: Mapping[str, Any]) -> list[str]:
        """The keys that give a newcomer a number, each after those that her notation for it names."""
        scenario, parameters = self._blueprint.scenario, parameters_of(cls)
        names = {}
        for key in dict.fromkeys([*self._blueprint.agent_numbers, *parameters]):
            value = own.get(key) or scenario.values_of(key)[group]
            value = value or (parameters[key].default if key in parameters else None)
            names[key] = value.own_keys if value else set()
        return in_draw_order(names)

    def _set_setting(self, agent: Member, key: str, choice: str) -> None:
        self._require_between_steps()
        state, column, trait = self._state, plan.KEYS.index(key), self._blueprint.trait(key, choice)
        if key == "trust_update" and trait != state.traits[agent.number, column]:
            refuse_if_bypassed(type(agent), trait, self._blueprint)
            if state.traits[agent.number, column] == plan.JOINT and self._step:
                raise InputError(
                    "a joint agent cannot change her rule once the run has begun. Add a new agent."
                )
            if trait == plan.JOINT:
                self._blueprint.plan.densities_each = 2
                self._reserve(agents=0, rows=0)
                for source in agent.sources:
                    split_trust(state, source.number)
        state.traits[agent.number, column] = trait

    def _parsed(self, key: str, value: Any, cls: type = object) -> Any:
        parameters = parameters_of(cls)
        entries = AGENT_KEYS | AGENT_VALUES | parameters
        if key not in entries:
            raise InputError(f"{cls.__name__} has no key {quoted(key)}. {suggestion(key, entries)}")
        with located(key):
            parsed = entries[key].parse(value)
            if key in AGENT_KEYS and AGENT_KEYS[key].form == "trust":
                check_run_length(parsed, self._society.length)
            for name in getattr(parsed, "own_keys", set()).difference([*self._blueprint.keys, *parameters]):
                raise InputError(f"no agent here has {name}.")
        return parsed

    def _make(self, change: Change) -> None:
        state = self._state
        if self._programs_fitted < len(self._blueprint.programs):
            self._reserve(agents=0, rows=0)
        if len(state.history) < state.history_length + len(state.plan.changes) + 2:
            self._shorten_history()
        state.history[state.history_length], state.change_step = change, self._step
        make_change(state)
        self._society.note_edit()

    def _shorten_history(self) -> None:
        """A new link needs only the latest change of a key for the same ends. Leave as much free again."""
        state = self._state
        history = state.history[: state.history_length]
        subjects = history[["key", "speakers", "listeners"]].tolist()
        kept = sorted({subject: place for place, subject in enumerate(subjects)}.values())
        history[: len(kept)], state.history_length = history[kept], len(kept)
        state.grow("history", 2 * (len(kept) + len(state.plan.changes) + 2))

    def _free_a_row(self, listener: int) -> None:
        """If none follows hers, everyone gets some, since a move takes as long for one as for all."""
        state = self._state
        starts = np.append(state.first_rows[: state.agent_count], state.row_count)
        counts = state.source_counts[: state.agent_count]
        if starts[listener] + counts[listener] >= starts[listener + 1]:
            gaps = counts // 4 + 4
            self._reserve(agents=0, rows=int(np.maximum(counts + gaps - np.diff(starts), 0).sum()))
            state.scratch[0, : len(gaps)] = gaps
            spread_rows(state)

    def _reserve(self, agents: int, rows: int) -> None:
        """Make the arrays hold so many more, and any keys and distributions that are new."""
        state, blueprint = self._state, self._blueprint
        agents, rows = agents + state.agent_count, rows + state.row_count
        if agents > len(state.groups) or rows > state.row_capacity:
            agents, rows = agents + agents // 4, rows + rows // 4
            require_memory(blueprint.bytes_for(agents, rows - agents))
        blueprint.fit(state, agents, rows - agents)
        self._programs_fitted = len(blueprint.programs)

    def require_present(self, agent: Member) -> None:
        if self._state.groups[agent.number] == ABSENT:
            raise InputError(f"{quoted(agent.name)} has been removed from the society.")

    def _require_between_steps(self) -> None:
        if self._society.in_step:
            raise InputError(
                "links, settings and members change between steps, or by an [[event]], not during a step."
            )
