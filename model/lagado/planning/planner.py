"""Lay a whole scenario out as a Plan."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil

from lagado.errors import InputError, located
from lagado.planning.gauss import value_of
from lagado.planning.library import LibraryBuilder, Program
from lagado.rules import networks, state
from lagado.rules.plan import GROUP, INHERITED, NEW_EVIDENCE, TRAITS, TRUST_UPDATE, Network, Plan
from lagado.rules.population import redraw_parameters
from lagado.rules.state import Array
from lagado.scenario import Scenario, traits
from lagado.scenario.distributions import Distribution, Parameter, Shape
from lagado.scenario.networks import GeneratedNetwork
from lagado.scenario.roster import Column, Roster

# The agents whom compiled code can play, and the side of each threshold that they take.
BUILT_IN_SIDES = {
    "Inquirer": state.OWN_SIDE,
    "TruthfulSpeaker": state.TRUTHFUL,
    "MisleadingSpeaker": state.MISLEADING,
    "RandomSpeaker": state.RANDOM,
}
_SETTINGS = {"trust_update": traits.TRUST_UPDATES, "new_evidence": traits.NEW_EVIDENCE}


@dataclass(frozen=True)
class Blueprint:
    """A plan, with what Python needs to read the societies drawn from it."""

    plan: Plan
    classes: list[str | type]
    priors: dict[int, tuple[Distribution, Program]]
    memory: int  # bytes for one trial, at most

    def prior_as_drawn(self, number: int, key: int) -> Distribution:
        """The trust prior of the source with this program and key, with numbers for all its parameters."""
        prior, program = self.priors[number]
        registers = redraw_parameters(self.plan.library, int(number), np.array([key], np.uint64))
        drawn = {
            draw: registers[program.registers[draw], :1] for draw in prior.draws if draw in program.registers
        }

        def fixed(parameter: Parameter) -> float:
            return float(value_of(parameter, drawn)[0])

        shapes = prior.possible_shapes
        return Distribution(
            tuple(Shape(s.kind, tuple(map(fixed, s.parameters)), fixed(s.weight)) for s in shapes)
        )


def blueprint_of(scenario: Scenario, classes: dict[str, type] | None = None) -> Blueprint:
    """`classes` gives the class for each name that is not built in."""
    planner = _Planner(scenario, classes or {})
    plan = planner.plan()
    blueprint = Blueprint(plan, planner.classes, planner.library.priors, _memory(scenario, plan))
    require_memory(blueprint.memory)
    return blueprint


def require_memory(needed: int) -> None:
    if needed > 2**28 and needed > (available := psutil.virtual_memory().available):
        raise InputError(
            f"one trial can need {needed / 2**30:,.1f} GiB of memory, and {available / 2**30:,.1f} GiB is "
            "free. Use fewer agents, links or steps."
        )


def _memory(scenario: Scenario, plan: Plan) -> int:
    joint = any(state.JOINT in table[:, TRUST_UPDATE] for table in (plan.group_traits, plan.agent_traits))
    rows = 3 if joint else 2
    density = int(plan.library.programs["width"].max()) * rows * (12 if plan.rescale_every else 8)
    return (scenario.most_links + 3 * scenario.size.most) * (density + 2 * state.SOURCE.itemsize)


def _side(agent_class: str | type) -> int:
    return getattr(agent_class, "side", BUILT_IN_SIDES.get(str(agent_class), state.OWN_SIDE))


class _Planner:
    def __init__(self, scenario: Scenario, known_classes: dict[str, type]) -> None:
        self.scenario, self.known_classes = scenario, known_classes
        self.library = LibraryBuilder(scenario.steps)
        self.classes: list[str | type] = []

    def plan(self) -> Plan:
        scenario = self.scenario
        roster = scenario.network if isinstance(scenario.network, Roster) else None
        agent_columns, link_columns = (roster.agent_columns, roster.link_columns) if roster else ({}, {})
        group_traits = np.array(
            [self._codes(key, scenario.values_of(key)) for key in TRAITS], np.int32
        ).T.copy()
        agent_traits = self._own_traits(agent_columns, TRAITS)
        link_traits = self._own_traits(link_columns, tuple(traits.LINK_TRAITS))
        network = self._network()
        groups = [
            (group.count or 0, group.share or 0, group.placement == "random") for group in scenario.group
        ]
        return Plan(
            scenario.size.least,
            scenario.size.most,
            scenario.size.rounded,
            scenario.steps,
            network,
            self.library.build(),
            np.array(groups, GROUP),
            self._own_traits(agent_columns, ("group",)).ravel(),
            group_traits,
            agent_traits,
            link_traits,
            np.array([_side(agent_class) for agent_class in self.classes], np.int8),
            needs_evidence=any(
                bool((table[:, NEW_EVIDENCE] > 0).any()) for table in (group_traits, agent_traits)
            ),
            furthest_log_odds=self.library.furthest_log_odds(),
            rescale_every=self.library.rescale_every(),
        )

    def _network(self) -> Network:
        network = self.scenario.network
        if isinstance(network, Roster):
            links = np.column_stack([network.speakers, network.listeners]).astype(np.int32)
            return Network(networks.FIXED, 0, np.empty(0, np.int32), links)
        assert isinstance(network, GeneratedNetwork)
        programs = np.array([self.library.add(each) for each in network.probabilities], np.int32)
        return Network(
            networks.KINDS.index(network.kind), network.count, programs, np.empty((0, 2), np.int32)
        )

    def _own_traits(self, columns: dict[str, Column], keys: tuple[str, ...]) -> Array:
        """A row for each agent or link, or no rows if none has a value of its own."""
        present = [key for key in keys if key in columns]
        table = np.full((len(columns[present[0]].codes) if present else 0, len(keys)), INHERITED, np.int32)
        for key in present:
            # An empty cell's code is -1, which picks the last of these.
            codes = np.array([*self._codes(key, columns[key].values), INHERITED])
            table[:, keys.index(key)] = codes[columns[key].codes]
        return table

    def _codes(self, key: str, values: Any) -> list[int]:
        with located(key):
            return [self._code(key, value) for value in values]

    def _code(self, key: str, value: Any) -> int:
        if key in _SETTINGS:
            return _SETTINGS[key].index(value)
        if key == "group":
            return self.scenario.group_names.index(value)
        if key == "agent_class":
            value = self.known_classes.get(value, value)
            if value not in self.classes:
                self.classes.append(value)
            return self.classes.index(value)
        return self.library.add(value, as_trust=key.endswith("_trust"))
