"""Lay a scenario out as a Plan, and make the memory in which its trials are played."""

import hashlib
import math
from collections.abc import Hashable, Sequence
from typing import Any, get_args

import numpy as np

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.drawing import chance, networks
from lagado.engine.drawing.draws import run_program
from lagado.engine.drawing.population import assign_groups
from lagado.engine.drawing.programs import ProgramTable
from lagado.engine.plan import INHERITED, KEYS, Plan
from lagado.engine.playing.memory import open_records
from lagado.engine.priors.filling import discretise_each
from lagado.engine.priors.gauss import values_of
from lagado.engine.state import State
from lagado.engine.timetable import Change, Timetable
from lagado.errors import InputError, located
from lagado.memory import available_memory
from lagado.scenario import Scenario
from lagado.scenario.classes import parameters_of, refuse_two_meanings
from lagado.scenario.events import Newcomer
from lagado.scenario.keys import AGENT_KEYS, Key, Owner
from lagado.scenario.networks.recipes import GeneratedNetwork
from lagado.scenario.networks.roster import Column
from lagado.scenario.notation.distributions import Distribution, Shape, ShapeParameter

_PLACEMENTS = {"first": plan.FIRST, "hubs": plan.HUBS, "random": plan.AT_RANDOM}
_BYTES_A_ROW, _BYTES_AN_AGENT = 125, 600  # but for the densities


def require_memory(needed: int) -> None:
    if needed > 2**28 and needed > (available := available_memory()):
        raise InputError(
            f"one trial can need {needed / 2**30:,.1f} GiB of memory, and {available / 2**30:,.1f} GiB is "
            "free. Use fewer agents, links or steps."
        )


def _stream_of(key: Key) -> int:
    """By its name unless the table numbers it, so that it keeps its luck whatever other keys there are."""
    if key.stream is not None:
        return chance.position(key.stream, 0)
    return int.from_bytes(hashlib.sha256(key.name.encode()).digest()[:8], signed=True)


class Blueprint:
    """A plan, with what Python needs to read and change the societies that are drawn from it."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.roster, self.newcomers = scenario, scenario.roster, scenario.newcomers
        self.names: Sequence[Any] = self.roster.names if self.roster else range(scenario.size.most)
        self.keys = [*KEYS, *scenario.parameter_names]
        self.classes = scenario.agent_classes
        self.built_in_kinds = np.zeros(len(self.classes), int)  # which built-in speaker each class is like
        self.programs = ProgramTable(scenario.steps, self.keys)
        self.plan = Plan(
            least_agents=scenario.size.least,
            most_agents=scenario.size.most,
            rounded_size=scenario.size.rounded,
            steps=scenario.steps,
            base_rate=scenario.base_rate,
            random_order=scenario.schedule == "random_order",
            groups=[
                (each.count or 0, each.share or 0, _PLACEMENTS[each.placement]) for each in scenario.group
            ],
            draw_orders=[[*map(self.keys.index, scenario.draw_order)]],
        )
        self._plan_keys()
        self._plan_network()
        self._plan_traits()
        self._plan_events()
        self.programs.write_into(self.plan)
        self.plan.kinds = self.built_in_kinds
        self.plan.densities_each = 1 + (plan.JOINT in self.traits_in_use(plan.TRUST_UPDATE))
        self.memory = self.bytes_for(scenario.most_agents, self.plan.most_links)
        require_memory(self.memory)

    def _plan_keys(self) -> None:
        declared = {
            name: Key(name, 0, owner=each.owner)
            for cls in self.classes
            for name, each in parameters_of(cls).items()
        }
        self.entries = {name: AGENT_KEYS.get(name) or declared[name] for name in self.keys}
        self.plan.streams = [*map(_stream_of, self.entries.values())]
        self.plan.owners = [get_args(Owner).index(key.owner) for key in self.entries.values()]
        self.plan.link_keys = np.flatnonzero(self.plan.owners != plan.AGENT)

    @property
    def agent_numbers(self) -> list[str]:
        """The keys that give each agent a number."""
        return [name for name, key in self.entries.items() if (key.form, key.owner) == ("number", "agent")]

    @property
    def link_numbers(self) -> list[str]:
        """The keys that are held in `link_values`."""
        return [self.keys[key] for key in self.plan.link_keys if key >= plan.FIRST_LINK_VALUE]

    def _plan_network(self) -> None:
        network, roster, most = self.scenario.network, self.roster, self.scenario.most_links
        generated = isinstance(network, GeneratedNetwork)
        self._generator = (
            networks.GENERATORS[network.kind] if isinstance(network, GeneratedNetwork) else networks.fixed
        )
        if generated and self._generator is networks.communities:
            most += int(20 * math.sqrt(most)) + 200  # That is their mean, and this is 14 standard deviations.
        self.plan.most_links = most
        self.plan.network_count = getattr(network, "count", 0)
        self.plan.network_programs = [*map(self.programs.add, getattr(network, "probabilities", ()))]
        self.plan.links = np.column_stack([roster.speakers, roster.listeners]) if roster else np.empty((0, 2))
        self.plan.link_order = np.lexsort(self.plan.links.T[::-1]) if roster and roster.link_columns else []

    def _plan_traits(self) -> None:
        of_agents, of_links = (
            (self.roster.agent_columns, self.roster.link_columns) if self.roster else ({}, {})
        )
        by_key = [[self.trait(key, value) for value in self.scenario.values_of(key)] for key in self.keys]
        self.plan.group_traits = np.transpose(by_key)
        self.plan.agent_traits = self._own_traits(of_agents, self.keys)
        self.plan.link_traits = self._own_traits(of_links, [self.keys[key] for key in self.plan.link_keys])
        self.plan.own_groups = self._own_traits(of_agents, ["group"]).ravel()
        self._plan_classes()

    def add_class(self, cls: type, kind: int) -> None:
        """For an agent who joins later. Any parameters that only her class has become keys."""
        refuse_two_meanings([*self.classes, cls])
        new = [key for key in parameters_of(cls) if key not in self.keys]
        self.plan.group_traits = np.pad(
            self.plan.group_traits, [(0, 0), (0, len(new))], constant_values=INHERITED
        )
        self.keys += new
        self.classes.append(cls)
        self._plan_keys()
        more = len(self.plan.link_keys) - self.plan.link_traits.shape[1]
        self.plan.link_traits = np.pad(self.plan.link_traits, [(0, 0), (0, more)], constant_values=INHERITED)
        self.plan.kinds = self.built_in_kinds = np.append(self.built_in_kinds, kind)
        self._plan_classes()

    def hold_trust_finely(self, of_each_class: Sequence[bool]) -> None:
        """For the agents whose likelihood may be other than linear."""
        self.plan.needs_fine_nodes = of_each_class
        if any(of_each_class):
            self.programs.refine()
            self.programs.write_into(self.plan)
            self.memory = self.bytes_for(self.scenario.most_agents, self.plan.most_links)
            require_memory(self.memory)

    def plan_newcomer(self, row: int, newcomer: Newcomer) -> None:
        """Her class must be one of `classes`."""
        scenario, target = self.scenario, self.plan
        order = [
            *map(self.keys.index, dict.fromkeys([*scenario.draw_order_of(newcomer), *self.agent_numbers]))
        ]
        target.grow("newcomers", row + 1)
        target.grow("newcomer_traits", row + 1, len(self.keys))
        target.grow("draw_orders", row + 2, len(order))
        target.newcomers[row] = scenario.group_of(newcomer), self._timetable.name_number(newcomer.name)
        target.newcomer_traits[row] = [self.trait(key, newcomer.values.get(key)) for key in self.keys]
        target.draw_orders[row + 1] = order

    def names_in(self, state: State) -> Sequence[Hashable]:
        """By number, in a society that nobody has joined by hand."""
        founders, joined = self.names[: state.founder_count], state.agent_count - state.founder_count
        return [*founders, *(each.name for each in self.newcomers[:joined])] if joined else founders

    def _plan_classes(self) -> None:
        """An agent whose class lacks a parameter has 0 for it."""
        zero = Distribution((Shape("point", (0.0,)),))
        defaults = [{key: each.default for key, each in parameters_of(cls).items()} for cls in self.classes]
        self.plan.class_traits = [
            [self.programs.add(own.get(key, zero)) for key in self.keys] for own in defaults
        ]

    def _own_traits(self, columns: dict[str, Column], keys: Sequence[str]) -> Array:
        """A row for each agent or link, or no rows if none has a value of its own."""
        present = [key for key in keys if key in columns]
        table = np.full((len(columns[present[0]].codes) if present else 0, len(keys)), INHERITED, np.int32)
        for key in present:
            # An empty cell's code is -1, which picks the last of these.
            codes = np.array([*(self.trait(key, value) for value in columns[key].values), INHERITED])
            table[:, keys.index(key)] = codes[columns[key].codes]
        return table

    def trait(self, key: str, value: Any) -> int:
        if value is None:
            return INHERITED
        if key in ("group", "agent_class"):
            return (self.scenario.group_names if key == "group" else self.classes).index(value)
        entry = AGENT_KEYS.get(key)
        if entry and entry.choices:
            return entry.choices.index(value)
        return self.programs.add(value, as_trust=bool(entry and entry.form == "trust"))

    def traits_in_use(self, key: int) -> set[int]:
        return {
            *self.plan.group_traits[:, key].tolist(),
            *np.unique(self.plan.agent_traits[:, key]).tolist(),
            *self.plan.newcomer_traits[:, key].tolist(),
        } - {INHERITED}

    def pairs_in_use(self, first: int, second: int) -> set[tuple[int, int]]:
        """The traits that one agent may have for two keys."""
        groups, own = self.plan.group_traits[:, [first, second]], self.plan.agent_traits[:, [first, second]]
        in_none = not math.isclose(sum(each.share or 0 for each in self.scenario.group), 1)
        possible = groups if in_none else groups[:-1]
        pairs: set[tuple[int, int]] = set() if len(own) else set(map(tuple, possible.tolist()))
        own_groups = self.plan.own_groups if len(self.plan.own_groups) else np.full(len(own), INHERITED)
        for *hers, group in (
            np.unique(np.column_stack([own, own_groups[: len(own)]]), axis=0) if len(own) else ()
        ):
            fallbacks = possible if group == INHERITED else groups[[group]]
            pairs.update(map(tuple, np.where(np.equal(hers, INHERITED), fallbacks, hers).tolist()))
        for newcomer in self.newcomers:
            values = {key: self.scenario.value_for(newcomer, key) for key in (KEYS[first], KEYS[second])}
            one, other = (self.trait(key, value) for key, value in values.items())
            pairs.add((one, other))
        return pairs

    def _plan_events(self) -> None:
        self._timetable = Timetable(self.scenario, self.names)
        self.plan.newcomers, self.plan.newcomer_traits = [], np.empty((0, len(self.keys)))
        with located("event"):
            self._timetable.write_into(self.plan, self.change)
            for row, newcomer in enumerate(self.newcomers):
                self.plan_newcomer(row, newcomer)

    def change(self, key: str, speakers: int, listeners: int, value: Distribution) -> Change:
        number = plan.CREDENCE if key == "credence" else self.keys.index(key)
        if isinstance(value.as_typed, float) and number not in (plan.INQUIRY_TRUST, plan.COMMUNICATION_TRUST):
            return Change(number, speakers, listeners, value=value.as_typed)
        return Change(number, speakers, listeners, self.trait(key, value))

    @property
    def _row_length(self) -> int:
        return self.programs.density_size * self.plan.densities_each

    @property
    def _link_value_count(self) -> int:
        return max(self.plan.link_keys.item(-1) + 1 - plan.FIRST_LINK_VALUE, 0)

    def bytes_for(self, agents: int, links: int) -> int:
        return (agents + links) * (
            _BYTES_A_ROW + 8 * (self._row_length + self.programs.density_size + self._link_value_count)
        ) + agents * _BYTES_AN_AGENT

    def new_state(self, on_mesa: bool = False, remembers: bool = False) -> State:
        has_questions = on_mesa or self.plan.has_questions  # By hand, one may come at any time.
        state = State(
            plan=self.plan,
            on_mesa=on_mesa,
            hands_back=on_mesa,
            keeps_tallies=on_mesa,
            keeps_last_spoke=on_mesa,
            keeps_counts=True,
            has_questions=has_questions,
            remembers=remembers or has_questions,
            open_records=open_records if remembers or has_questions else None,
            draw_network=self._generator,
            form_groups=assign_groups if self.scenario.group else None,
        )
        self.fit(state, self.plan.most_agents + len(self.newcomers), self.plan.most_links)
        repeats = int(np.count_nonzero(self.plan.changes["every"]))  # Each may come to mean each newcomer.
        state.grow("history", len(self.plan.changes) + 1 + repeats * len(self.newcomers))
        state.grow("sent", len(self.plan.group_traits))
        state.grow("found", len(self.plan.group_traits))
        return state

    def fit(self, state: State, agents: int, links: int) -> None:
        """Make a state large enough for so many agents and links, and for any programs that were added."""
        self.programs.write_into(self.plan)
        columns = dict.fromkeys(("traits", "values", "first_values", "old_values"), len(self.keys))
        columns |= {"means": 2 if self.plan.densities_each == 1 else 6, "densities": self._row_length}
        columns |= {"opening_densities": self.programs.density_size, "link_values": self._link_value_count}
        state.reserve(agents, links, columns)
        working, length = self.programs.working_registers
        state.grow("registers", self.plan.register_count + working, length)
        if self.programs.is_refined:
            state.grow("likelihoods", 2, self.programs.density_size)
            state.grow("likelihood_cases", 2, 3)
        if self.programs.needs_discretising:
            state.discretise = discretise_each

    def prior_as_drawn(self, state: State, row: int) -> Distribution:
        """The trust that the source in this row started from, with numbers for all its parameters."""
        prior, program = self.programs.priors[state.priors[row]]
        state.rows[0], state.row_keys[0], state.row_programs[0] = row, state.keys[row], state.priors[row]
        key = plan.COMMUNICATION_TRUST
        run_program(state, 0, 1, key, self.plan.streams[key], state.prior_steps[row])
        drawn = {
            parameter: state.registers[register, :1] for parameter, register in program.registers.items()
        }

        def fixed(parameter: ShapeParameter) -> float:
            return float(values_of(parameter, drawn)[0])

        shapes = prior.possible_shapes
        return Distribution(
            tuple(Shape(s.kind, tuple(map(fixed, s.parameters)), fixed(s.weight)) for s in shapes)
        )
