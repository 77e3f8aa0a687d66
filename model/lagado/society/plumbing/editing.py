"""Edits by hand. One after k steps is an event at step k + 1, and one before any is part of the set-up."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from mesa import Agent

from lagado.engine import plan
from lagado.engine.beliefs import settle
from lagado.engine.blueprint import SETTINGS, Change
from lagado.engine.population import start_agents
from lagado.engine.priors import split_trust
from lagado.engine.state import ABSENT, LEANING
from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario.certainty import check_run_length
from lagado.scenario.classes import parameters_of
from lagado.scenario.traits import AGENT_TRAITS, LINK_TRAITS, parse_name
from lagado.society.events import make_change
from lagado.society.plumbing.methods import agent_class_of, kind_of, refuse_if_bypassed, refuse_if_unseeded

if TYPE_CHECKING:
    from lagado.society.plumbing.live import LiveSociety
    from lagado.society.plumbing.member import Member


class Editor:
    def __init__(self, society: LiveSociety) -> None:
        self._society, self._state, self._blueprint = society, society.state, society.blueprint

    @property
    def _step(self) -> int:
        return self._state.step and self._state.step + 1

    def settle(self, agent: Member) -> None:
        self._require_present(agent)
        settle(self._state, agent.number)
        self._society.note_edit()

    def set_agent(self, agent: Member, key: str, value: Any) -> None:
        self._require_present(agent)
        if key == "agent_class":
            raise InputError(
                "an agent's class is fixed. Remove her, and use society.add_agent(name, agent_class=…)."
            )
        if key == "starting_belief" and self._step:
            raise InputError("the run has begun, so starting_belief would have no effect. Set her credence.")
        if key in LINK_TRAITS:
            ends = (
                (plan.EVERYONE, agent.number)
                if key == "communication_trust"
                else (agent.number, plan.EVERYONE)
            )
            self.set_links(*ends, {key: value})
        elif key in SETTINGS:
            self._set_setting(agent, key, self._parsed(key, value, type(agent)))
        else:
            parsed = self._parsed(key, value, type(agent))
            self._make(self._blueprint.change(self._step, key, agent.number, agent.number, parsed))

    def set_links(
        self, speakers: int, listeners: int, keys: Mapping[str, Any], connect: bool = False
    ) -> None:
        self._require_between_steps()
        keys = {"communication_trust" if key == "trust" else key: value for key, value in keys.items()}
        for key in keys.keys() - LINK_TRAITS.keys():
            raise InputError(f"a link has no key {quoted(key)}. {suggestion(key, LINK_TRAITS)}")
        changes = [
            self._blueprint.change(self._step, key, speakers, listeners, self._parsed(key, keys[key]))
            for key in keys
        ]
        if connect:
            self._reserve(agents=0)
            self._make((self._step, plan.CONNECT, speakers, listeners, -1, 0))
            self._society.follow_links()
        for change in changes:
            self._make(change)

    def cut(self, speakers: int, listeners: int) -> None:
        self._require_between_steps()
        self._make((self._step, plan.CUT, speakers, listeners, -1, 0))
        self._society.follow_links()

    def add_agent(self, name: Hashable, keys: dict[str, Any]) -> Any:
        self._require_between_steps()
        society, state = self._society, self._state
        if name is None or name == "" or str(name) in map(str, society.names):
            raise InputError(
                f"add_agent: the name {quoted(name)} is empty or taken. Give her one of her own."
            )
        group, cls, traits = self._traits_of_newcomer(keys)
        self._reserve(agents=1)
        number = state.agent_count
        state.groups[number], state.traits[number], state.first_rows[number] = group, traits, state.row_count
        state.agent_count, state.row_count, state.change_step = number + 1, state.row_count + 1, self._step
        start_agents(state, number)
        state.sides[number] = state.beliefs[number, LEANING]
        society.all_names = [*society.all_names, name]
        return society.admit([cls])[0]

    def remove_agent(self, agent: Member) -> None:
        self._require_present(agent)
        if len(self._society.members) == 1:
            raise InputError("she is the last agent, and a society needs one.")
        self.cut(agent.number, plan.EVERYONE)
        self.cut(plan.EVERYONE, agent.number)
        self._state.groups[agent.number], self._state.source_counts[agent.number] = ABSENT, 0
        Agent.remove(agent)
        self._society.dismiss(agent)

    def _traits_of_newcomer(self, keys: dict[str, Any]) -> tuple[int, type, list[int]]:
        """All is checked before anything changes."""
        blueprint, groups = self._blueprint, self._society.settings.group_names
        group = len(groups) - 1 if groups else 0
        if (name := keys.pop("group", None)) is not None:
            if parse_name(name) not in groups:
                raise InputError(
                    f"group: there is no group {quoted(name)}. {suggestion(name, groups) if groups else ''}"
                )
            group = groups.index(str(name))
        inherited = blueprint.plan.group_traits[group]
        cls = agent_class_of(keys.pop("agent_class", blueprint.classes[inherited[plan.AGENT_CLASS]]))
        if "credence" in keys:
            keys.setdefault("starting_belief", keys.pop("credence"))
        values = {key: self._parsed(key, value, cls) for key, value in keys.items()}
        rule = blueprint.trait("trust_update", values.get("trust_update"))
        rule = inherited[plan.TRUST_UPDATE] if rule == plan.INHERITED else rule
        refuse_if_bypassed(cls, rule)
        refuse_if_unseeded(cls)
        known = [*map(agent_class_of, blueprint.classes)]
        if cls not in known:
            blueprint.add_class(cls, kind_of(cls))
        if rule == plan.JOINT:
            blueprint.plan.densities_each = 2
        traits = [blueprint.trait(key, values.get(key)) for key in blueprint.keys]
        traits[plan.AGENT_CLASS] = [*known, cls].index(cls)
        return group, cls, traits

    def _set_setting(self, agent: Member, key: str, choice: str) -> None:
        self._require_between_steps()
        state, column, trait = self._state, plan.KEYS.index(key), SETTINGS[key].index(choice)
        if key == "trust_update" and trait != state.traits[agent.number, column]:
            refuse_if_bypassed(type(agent), trait)
            if state.traits[agent.number, column] == plan.JOINT and self._step:
                raise InputError(
                    "a joint agent cannot change her rule once the run has begun. Add a new agent."
                )
            if trait == plan.JOINT:
                self._blueprint.plan.densities_each = 2
                self._blueprint.fit(state, 0, 0)
                for source in agent.sources:
                    split_trust(state, source.number)
        state.traits[agent.number, column] = trait

    def _parsed(self, key: str, value: Any, cls: type = object) -> Any:
        parameters = parameters_of(cls)
        parsers = AGENT_TRAITS | {"credence": AGENT_TRAITS["starting_belief"]}
        parsers |= {name: parameter.parse for name, parameter in parameters.items()}
        if key not in parsers:
            raise InputError(f"{cls.__name__} has no key {quoted(key)}. {suggestion(key, parsers)}")
        with located(key):
            parsed = parsers[key](value)
            if key in ("inquiry_trust", "communication_trust"):
                check_run_length(parsed, self._society.length)
            for name in getattr(parsed, "own_keys", set()).difference([*self._blueprint.keys, *parameters]):
                raise InputError(f"no agent here has {name}.")
        return parsed

    def _make(self, change: Change) -> None:
        state = self._state
        if len(self._blueprint.plan.programs) < len(self._blueprint.programs):
            self._blueprint.fit(state, 0, 0)
        needed = state.history_length + len(state.plan.changes) + 2
        if len(state.history) < needed:
            state.grow("history", 2 * needed)
        state.history[state.history_length] = change
        make_change(state)
        self._society.note_edit()

    def _reserve(self, agents: int) -> None:
        """For one more link, these agents, and all that the scenario's events may still connect."""
        state, layout = self._state, self._blueprint.plan
        agents += state.agent_count
        connections = int((layout.changes["key"][state.changes_made :] == plan.CONNECT).sum())
        to_come = connections and layout.most_links + 2 * connections * agents * (agents - layout.most_agents)
        links = state.row_count + to_come + 1
        is_short = len(state.groups) < agents or len(state.speakers) < links + agents + 64
        self._blueprint.fit(state, *((agents + agents // 4, links + links // 4) if is_short else (0, 0)))

    def _require_present(self, agent: Member) -> None:
        if self._state.groups[agent.number] == ABSENT:
            raise InputError(f"{quoted(agent.name)} has been removed from the society.")

    def _require_between_steps(self) -> None:
        if self._society.in_step:
            raise InputError(
                "links, settings and members change between steps, or by an [[event]], not during a step."
            )
