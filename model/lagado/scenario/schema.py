"""Every scenario key, with its default."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    SkipValidation,
    create_model,
    model_validator,
)

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.classes import (
    TAKEN_NAMES,
    Declaration,
    agent_parameters_of,
    is_unknown,
    parameter_parsers,
    parameters_of,
    unknown_class,
)
from lagado.scenario.events import EVENT_KEYS, Event, Newcomer
from lagado.scenario.keys import AGENT_KEYS, AGENT_NUMBERS
from lagado.scenario.networks.recipes import (
    DrawnNetwork,
    GeneratedNetwork,
    Size,
    parse_network,
    parse_size,
)
from lagado.scenario.networks.roster import Roster
from lagado.scenario.notation.distributions import Distribution, in_draw_order
from lagado.scenario.values import as_typed, one_of, parse_name

OTHERS = "others"  # the agents who are in no group
# make_scenario folds these into `network`.
NETWORK_KEYS = ("direction", "columns", "agent_table", "agent", "link")
SCHEDULES = ("simultaneous", "random_order")

Network = GeneratedNetwork | Roster | DrawnNetwork


def _plain_number(value: object) -> object:
    if isinstance(value, bool):
        raise InputError(f"expected a number, but got {str(value).lower()}.")
    return value.item() if isinstance(value, np.generic) else value


def _parse_network(value: object) -> Network:
    if isinstance(value, Network):
        return value
    if isinstance(value, str):
        return parse_network(value)
    raise InputError(
        f'expected a name such as "ring", a file, a networkx graph or a function, but got {quoted(value)}.'
    )


Whole = Annotated[int, BeforeValidator(_plain_number)]
Chance = Annotated[float, BeforeValidator(_plain_number), Field(ge=0, le=1)]


if TYPE_CHECKING:

    class _FromTable(BaseModel):
        def __getattr__(self, name: str) -> Any: ...

else:
    _FromTable = create_model(
        "_FromTable",
        **{
            name: (Annotated[Any, PlainValidator(key.parse)], key.default) for name, key in AGENT_KEYS.items()
        },
    )


class AgentKeys(_FromTable):
    """The keys that a group or a single agent can have for herself. Extra keys are class parameters."""

    model_config = ConfigDict(frozen=True, extra="allow", validate_default=True)

    @property
    def parameters(self) -> dict[str, Any]:
        """The class parameters that are given here."""
        return self.model_extra or {}

    def with_own_parameters(self, parameters: dict[str, Distribution]) -> Self:
        copy = self.model_copy()
        copy.model_fields_set.difference_update(self.parameters.keys() - parameters.keys())
        copy.__pydantic_extra__ = parameters
        return copy

    @model_validator(mode="after")
    def _refuse_unknown_keys(self) -> Self:
        for key in (key for key in self.parameters if key not in parameter_parsers()):
            if is_unknown(self.agent_class):
                raise unknown_class(self.agent_class)  # The key may well be hers.
            known = [*type(self).model_fields, *parameter_parsers()]
            hint = suggestion(key, known if isinstance(self, Group) else [*known, *NETWORK_KEYS])
            raise InputError(f"{key}: there is no such key. {hint}")
        return self


class Group(AgentKeys):
    """Some of the agents, with keys of their own. A key that it leaves out is the scenario's."""

    name: Annotated[str, PlainValidator(parse_name)]
    count: Annotated[Whole, Field(ge=0, le=limits.AGENTS)] | None = None
    share: Chance | None = None
    placement: Literal["random", "first", "hubs"] = "random"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.count is not None and self.share is not None:
            raise InputError("give a count or a share, not both.")
        return self

    def to_keys(self) -> dict[str, Any]:
        given = [key for key in ("name", *type(self).model_fields) if key in self.model_fields_set]
        values = {key: getattr(self, key) for key in given} | self.parameters
        return {key: as_typed(value) for key, value in values.items() if value is not None}


class Scenario(AgentKeys):
    """A checked scenario. Make one with `make_scenario` or `load_scenario`."""

    agents: Annotated[Size, PlainValidator(parse_size), Field(default=50)]
    network: Annotated[Network, PlainValidator(_parse_network), Field(default="random(uniform(0, 1))")]
    steps: Annotated[Whole, Field(ge=0, le=limits.STEPS)] = 30
    trials: Annotated[Whole, Field(ge=1, le=limits.TRIALS)] = 1000
    seed: Annotated[Whole, Field(ge=0, le=limits.SEED)] | None = None
    trial: Annotated[Whole, Field(ge=0, le=limits.SEED)] = 0  # the one that a Society or the dashboard plays
    group: tuple[Group, ...] = Field(default=(), max_length=limits.GROUPS)
    schedule: Annotated[str, PlainValidator(one_of(SCHEDULES))] = "simultaneous"
    base_rate: Chance = 1.0
    # Its tables are read last, once it is known which parameters the classes have.
    event: tuple[SkipValidation[Event], ...] = Field(default=(), max_length=limits.EVENTS)
    _notes: tuple[str, ...] = ()
    _most_links: int = 0

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should be told about how her files were read, a line each."""
        return self._notes

    @property
    def roster(self) -> Roster | None:
        """The fixed network, or a sample of those that a function draws."""
        if isinstance(self.network, DrawnNetwork):
            return self.network.sample
        return self.network if isinstance(self.network, Roster) else None

    @property
    def size(self) -> Size:
        """The number of agents. A fixed network sets it."""
        return Size(len(roster.names), len(roster.names)) if (roster := self.roster) else self.agents

    @property
    def newcomers(self) -> list[Newcomer]:
        """In the order in which they join."""
        return [event.join for event in sorted(self.event, key=lambda event: event.step) if event.join]

    @property
    def most_agents(self) -> int:
        """Those at the start, and all who join."""
        return self.size.most + len(self.newcomers)

    @property
    def starting_links(self) -> int:
        """The network's own links: for a generator, the mean at its densest."""
        if isinstance(self.network, GeneratedNetwork):
            return self.network.most_links(self.size.most)
        return len(self.roster.speakers) if self.roster else 0

    @property
    def most_links(self) -> int:
        """The starting links, and all that events can add."""
        return self._most_links

    @property
    def most_sources(self) -> int:
        """Links and inquiries, with which the work of a step grows."""
        return self.most_links + self.most_agents

    @property
    def group_names(self) -> list[str]:
        """The groups, and last the agents who are in none. Empty if there are no groups."""
        return [*(group.name for group in self.group), OTHERS] if self.group else []

    def values_of(self, key: str) -> list[Any]:
        """A key's value for each group, and last for the agents who are in none.

        A class parameter is None where it is not given, and so takes its class's default.
        """
        owners = [*(group if key in group.model_fields_set else self for group in self.group), self]
        return [getattr(owner, key) if key in AGENT_KEYS else owner.parameters.get(key) for owner in owners]

    @property
    def agent_classes(self) -> list[str | type]:
        """The distinct values of agent_class. A built-in class, or one not yet defined, may be a name."""
        column = self.roster.agent_columns.get("agent_class") if self.roster else None
        own = [*(column.values if column else ()), *self.later_values("agent_class")]
        return list(dict.fromkeys([*self.values_of("agent_class"), *own]))

    @property
    def declarations(self) -> dict[str, Declaration]:
        """The parameters that its agent classes declare."""
        return {name: each for cls in self.agent_classes for name, each in parameters_of(cls).items()}

    @property
    def parameter_names(self) -> list[str]:
        return list(self.declarations)

    @property
    def draw_order(self) -> list[str]:
        """The keys that give each agent a number, each after those that its notation names."""
        defaults = [item for cls in self.agent_classes for item in agent_parameters_of(cls).items()]
        names: dict[str, set[str]] = {}
        for key in (*AGENT_NUMBERS, *dict(defaults)):
            values = [*self.starting_values(key)]
            if None in self.values_of(key):
                values += [declaration.default for name, declaration in defaults if name == key]
            names[key] = set().union(*(value.own_keys for value in values))
        return in_draw_order(names)

    def group_of(self, newcomer: Newcomer) -> int:
        """Its place in `values_of`."""
        names, name = self.group_names, newcomer.values.get("group")
        if name is not None and name not in names:
            hint = suggestion(name, names) if names else "Add a [[group]] table with that name."
            raise InputError(f"group: there is no group {quoted(name)}. {hint}")
        return len(self.group) if name is None else names.index(name)

    def value_for(self, newcomer: Newcomer, key: str) -> Any:
        """Her own, or else her group's or the scenario's."""
        return newcomer.values.get(key) or self.values_of(key)[self.group_of(newcomer)]

    def draw_order_of(self, newcomer: Newcomer) -> list[str]:
        """Her own notation may call for another order than that of the rest."""
        parameters = agent_parameters_of(self.value_for(newcomer, "agent_class"))
        values = {key: self.value_for(newcomer, key) for key in (*AGENT_NUMBERS, *parameters)}
        return in_draw_order(
            {key: (value or parameters[key].default).own_keys for key, value in values.items()}
        )

    def later_values(self, key: str) -> Iterator[Any]:
        """Those that events give to a key, for newcomers too."""
        for event in self.event:
            for values in (event.join.values if event.join else {}, event.agent_values, event.link_values):
                if key in values:
                    yield values[key]

    def starting_values(self, key: str) -> Iterator[Distribution]:
        """The scenario's and the groups' values of a key, and the notation that agents and links have."""
        yield from filter(None, self.values_of(key))
        if self.roster:
            for column in filter(
                None, (self.roster.agent_columns.get(key), self.roster.link_columns.get(key))
            ):
                yield from (column.values[code] for code in column.notated)

    def checked_keys(self) -> dict[str, Any]:
        """Keys for `make_scenario`. Unlike `to_keys`, they keep classes, functions and a graph's nodes."""
        keys = {
            key: getattr(self, key) for key in Scenario.model_fields if key != "agents" or not self.roster
        }
        if isinstance(self.network, DrawnNetwork):
            keys["network"] = self.network.function
        return keys | self.parameters

    def to_keys(self) -> dict[str, Any]:
        """Every key as plain data, which `make_scenario` turns back into this scenario with no other file."""
        keys: dict[str, Any] = {"steps": self.steps, "trials": self.trials}
        if self.seed is not None:
            keys["seed"] = self.seed
        if isinstance(self.network, GeneratedNetwork):
            keys = {"agents": self.agents.as_typed, **keys, "network": self.network.as_typed}
        elif isinstance(self.network, DrawnNetwork):
            keys["network"] = self.network.as_typed
        values = {key: as_typed(getattr(self, key)) for key in (*AGENT_KEYS, *OPTIONAL_KEYS)}
        keys |= {key: value for key, value in values.items() if value != OPTIONAL_KEYS.get(key)}
        keys |= {key: as_typed(value) for key, value in self.parameters.items()}
        for heading, tables in (("group", self.group), ("event", self.event)):
            if tables:
                keys[heading] = [table.to_keys() for table in tables]
        return keys | (self.network.to_tables() if isinstance(self.network, Roster) else {})


ALL_KEYS = {*Scenario.model_fields, *Group.model_fields, *NETWORK_KEYS, *EVENT_KEYS, "sweep", "record"}
TAKEN_NAMES.update(ALL_KEYS)
# Written out only where they differ from these defaults, so that results stored without them still match.
OPTIONAL_KEYS = {name: key.default for name, key in AGENT_KEYS.items() if not key.always_stored} | {
    name: Scenario.model_fields[name].default for name in ("schedule", "base_rate", "trial")
}
