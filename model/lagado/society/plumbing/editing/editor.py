"""Edits by hand. One after k steps is an event at step k + 1, and one before any is part of the set-up."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from mesa import Agent

from lagado.engine import plan
from lagado.engine.blueprint import require_memory
from lagado.engine.playing.beliefs import settle
from lagado.engine.playing.changes import set_on_listed_links, spread_rows
from lagado.engine.priors.filling import split_trust
from lagado.engine.state import ABSENT
from lagado.engine.timetable import Change
from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.classes import agent_parameters_of, parameters_of
from lagado.scenario.events import AGENT_VALUES, Newcomer, parse_base_rate, starting_keys
from lagado.scenario.keys import AGENT_KEYS, LINK_KEYS
from lagado.scenario.notation.certainty import check_run_length
from lagado.scenario.notation.distributions import Distribution
from lagado.society.events import make_change
from lagado.society.plumbing.agents.member import Member
from lagado.society.plumbing.methods import (
    agent_class_of,
    built_in_methods,
    kind_of,
    needs_fine_nodes,
    refuse_if_bypassed,
    refuse_if_faulty,
)
from lagado.society.plumbing.on_mesa.mirror import MirroredSociety
from lagado.society.questions import new_question


class Editor:
    in_event = False  # whether it is making the changes of an event, as a step begins

    def __init__(self, society: MirroredSociety) -> None:
        self._society, self._state, self._blueprint = society, society.state, society.blueprint
        self._programs_fitted = len(self._blueprint.programs)

    @property
    def _step(self) -> int:
        """The first that shows an edit made now."""
        step = self._state.step
        return step if self.in_event or step == 0 else step + 1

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
            self._make(self._blueprint.change(key, agent.number, agent.number, parsed))
            if key == "starting_belief":  # Each new question draws from it again.
                self._state.traits[agent.number, plan.STARTING_BELIEF] = self._blueprint.trait(key, parsed)

    def set_links(self, speakers: int, listeners: int, keys: Mapping[str, Any]) -> None:
        for change in self._link_changes(speakers, listeners, keys):
            self._make(change)

    def connect(self, speaker: int, listener: int, keys: Mapping[str, Any]) -> None:
        changes = self._link_changes(speaker, listener, keys)
        if self._society.wiring.row_of(speaker, listener) is None:
            self._free_a_row(listener)
            self._make(Change(plan.CONNECT, speaker, listener))
            self._society.follow_link(speaker, listener, made=True)
        for change in changes:
            self._make(change)

    def disconnect(self, speaker: int, listener: int) -> None:
        self._require_between_steps()
        self._society.row_of(speaker, listener)  # It refuses a link that is not there.
        self._make(Change(plan.CUT, speaker, listener))
        self._society.follow_link(speaker, listener, made=False)

    def add_agent(self, name: Hashable, keys: Mapping[str, Any]) -> Any:
        self._require_between_steps()
        society = self._society
        if name is None or not isinstance(name, Hashable) or not str(name).strip():
            raise InputError(f'add_agent: expected a name such as "Ada", but got {quoted(name)}.')
        if society.has_agent(name):
            raise InputError(f"add_agent: the name {quoted(name)} is taken. Give her one of her own.")
        if not self.in_event:
            self._refuse_if_expected(name)
        row = len(self._blueprint.newcomers)  # the one after those of the scenario's events
        cls = self._plan_newcomer(row, name, starting_keys(keys))
        self.reserve(agents=1, rows=1)
        self._make(Change(plan.JOIN, program=row))
        agent = society.follow_newcomer(name, cls)
        try:
            agent.__init__(society, agent.number)
        except Exception:
            self.remove_agent(agent)
            raise
        return agent

    def _refuse_if_expected(self, name: Hashable) -> None:
        for number, event in enumerate(self._blueprint.scenario.event, 1):
            if event.join and event.step > self._state.step and str(event.join.name) == str(name):
                raise InputError(
                    f"add_agent: event {number} brings in {quoted(name)} at step {event.step}. "
                    "Give this agent another name."
                )

    def remove_agent(self, agent: Member) -> None:
        self._require_between_steps()
        self.require_present(agent)
        if len(self._society.agents) == 1:
            raise InputError("she is the last agent, and a society needs one.")
        self._make(Change(plan.LEAVE, agent.number, agent.number))
        Agent.remove(agent)
        self._society.follow_removal(agent)

    def reveal(self, agents: Iterable[Member]) -> None:
        self._require_between_steps()
        society: Any = self._society
        for agent in agents:
            society.tell_truth(agent)

    def new_question(self, base_rate: float) -> None:
        self._require_between_steps()
        self._state.new_question = new_question
        with located("base_rate"):
            self._make(Change(plan.NEW_QUESTION, value=parse_base_rate(base_rate)))

    def _link_changes(self, speakers: int, listeners: int, given: Mapping[str, Any]) -> list[Change]:
        self._require_between_steps()
        keys = {"communication_trust" if key == "trust" else key: value for key, value in given.items()}
        if len(keys) < len(given):
            raise InputError("trust and communication_trust are one key. Give only one of them.")
        cls = type(self._society.by_number[listeners]) if listeners >= 0 else object
        known = [*LINK_KEYS, *(name for name, each in parameters_of(cls).items() if each.owner != "agent")]
        for key in keys.keys() - known:
            raise InputError(f"a link has no key {quoted(key)}. {suggestion(key, known)}")
        values = {key: self._parsed(key, value, cls) for key, value in keys.items()}
        return [self._blueprint.change(key, speakers, listeners, values[key]) for key in values]

    def _plan_newcomer(self, row: int, name: Any, keys: dict[str, Any]) -> type:
        """Return her class. All is checked before anything changes."""
        blueprint, scenario, group = self._blueprint, self._blueprint.scenario, keys.pop("group", None)
        values: dict[str, Any] = {} if group is None else {"group": str(group)}
        newcomer = Newcomer(name, values)
        given = keys.pop("agent_class", scenario.value_for(newcomer, "agent_class"))
        values["agent_class"] = cls = agent_class_of(self._parsed("agent_class", given))
        values |= {key: self._parsed(key, value, cls) for key, value in keys.items()}
        rule = blueprint.trait("trust_update", scenario.value_for(newcomer, "trust_update"))
        refuse_if_bypassed(cls, rule)
        refuse_if_faulty(cls, [*map(type, [self._society, *self._society.agents])])
        scenario.draw_order_of(newcomer)  # It refuses a circle.
        known = [*map(agent_class_of, blueprint.classes)]
        if cls not in known:
            blueprint.hold_trust_finely([*blueprint.plan.needs_fine_nodes, needs_fine_nodes(cls)])
            blueprint.add_class(cls, kind_of(cls))
            self._society.methods = built_in_methods(blueprint, may_change=True)
        if rule == plan.JOINT:
            blueprint.plan.densities_each = 2
        values["agent_class"] = blueprint.classes[[*known, cls].index(cls)]
        blueprint.plan_newcomer(row, newcomer)
        return cls

    def _set_setting(self, agent: Member, key: str, choice: str) -> None:
        self._require_between_steps()
        state, column, trait = self._state, plan.KEYS.index(key), self._blueprint.trait(key, choice)
        if key == "trust_update" and trait != state.traits[agent.number, column]:
            refuse_if_bypassed(type(agent), trait)
            if state.traits[agent.number, column] == plan.JOINT and self._step:
                raise InputError(
                    "a joint agent cannot change her rule once the run has begun. Add a new agent."
                )
            if trait == plan.JOINT:
                self._blueprint.plan.densities_each = 2
                self.reserve(agents=0, rows=0)
                for source in agent.sources:
                    split_trust(state, source.number)
        state.traits[agent.number, column] = trait

    def _parsed(self, key: str, value: Any, cls: type = object) -> Any:
        entry = AGENT_KEYS.get(key) or AGENT_VALUES.get(key) or parameters_of(cls).get(key)
        if entry is None:
            known = [*AGENT_KEYS, "credence", *parameters_of(cls)]
            raise InputError(f"{cls.__name__} has no key {quoted(key)}. {suggestion(key, known)}")
        with located(key):
            parsed = entry.parse(value)
            if key in AGENT_KEYS and AGENT_KEYS[key].form == "trust":
                check_run_length(parsed, self._society.length)
            if isinstance(parsed, Distribution) and isinstance(parsed.as_typed, str):
                for name in parsed.own_keys.difference(
                    self._blueprint.agent_numbers, agent_parameters_of(cls)
                ):
                    raise InputError(f"no agent here has {name}.")
        return parsed

    def _make(self, change: Change) -> None:
        state = self._state
        if self._programs_fitted < len(self._blueprint.programs):
            self.reserve(agents=0, rows=0)
        if len(state.history) < state.history_length + len(state.plan.changes) + 2:
            self._shorten_history()
        state.change_step = self._step
        state.history[state.history_length] = change._replace(step=self._step)
        if change.speakers >= 0 and change.listeners == plan.EVERYONE:
            rows = self._society.wiring.outgoing[change.speakers]
            state.rows[: len(rows)] = rows
            set_on_listed_links(state, len(rows))
        else:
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
            self.reserve(agents=0, rows=int(np.maximum(counts + gaps - np.diff(starts), 0).sum()))
            state.scratch[0, : len(gaps)] = gaps
            spread_rows(state)

    def reserve(self, agents: int, rows: int) -> None:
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
