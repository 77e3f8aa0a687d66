"""Every scenario key, with its default, and the checks that span several keys."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from lagado.errors import InputError, located, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.distributions import Distribution
from lagado.scenario.networks import GeneratedNetwork, Size, parse_network, parse_size
from lagado.scenario.roster import Roster
from lagado.scenario.traits import AGENT_TRAITS, as_typed, parse_name

OTHERS = "others"  # the agents who are in no group
NETWORK_KEYS = ("direction", "agent_table", "agent", "link")  # make_scenario folds these into `network`


def _plain_number(value: object) -> object:
    if isinstance(value, bool):
        raise InputError(f"expected a number, but got {str(value).lower()}.")
    return value.item() if isinstance(value, np.generic) else value


def _parse_network(value: object) -> GeneratedNetwork | Roster:
    if isinstance(value, GeneratedNetwork | Roster):
        return value
    if isinstance(value, str):
        return parse_network(value)
    raise InputError(f'expected a name such as "ring", a file or a networkx graph, but got {quoted(value)}.')


def _trait(key: str) -> PlainValidator:
    return PlainValidator(AGENT_TRAITS[key])


Whole = Annotated[int, BeforeValidator(_plain_number)]
Model = TypeVar("Model", bound=BaseModel)


class Traits(BaseModel):
    """The keys that a group or a single agent can have for herself."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    starting_belief: Annotated[Distribution, _trait("starting_belief"), Field(default="normal(0.5, 0.15)")]
    inquiry_chance: Annotated[Distribution, _trait("inquiry_chance"), Field(default="uniform(0, 1)")]
    inquiry_accuracy: Annotated[Distribution, _trait("inquiry_accuracy"), Field(default="normal(0.6, 0.15)")]
    inquiry_trust: Annotated[
        Distribution, _trait("inquiry_trust"), Field(default="normal(uniform(0.5, 0.6), 0.2)")
    ]
    communication_chance: Annotated[
        Distribution, _trait("communication_chance"), Field(default="uniform(0, 1)")
    ]
    threshold: Annotated[Distribution, _trait("threshold"), Field(default="uniform(0.531, 1)")]
    communication_trust: Annotated[
        Distribution, _trait("communication_trust"), Field(default="normal(uniform(0.5, 0.6), 0.2)")
    ]
    trust_update: Annotated[str, _trait("trust_update")] = "expectation"
    new_evidence: Annotated[str, _trait("new_evidence")] = "none"
    agent_class: Annotated[str | type, _trait("agent_class")] = "Inquirer"


class Group(Traits):
    """Some of the agents, with keys of their own. A key that it leaves out is the scenario's."""

    name: Annotated[str, PlainValidator(parse_name)]
    count: Annotated[Whole, Field(ge=0, le=limits.AGENTS)] | None = None
    share: Annotated[float, BeforeValidator(_plain_number), Field(ge=0, le=1)] | None = None
    placement: Literal["random", "first"] = "random"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.count is not None and self.share is not None:
            raise InputError("give a count or a share, not both.")
        return self

    def to_keys(self) -> dict[str, Any]:
        given = [key for key in ("name", *type(self).model_fields) if key in self.model_fields_set]
        return {key: as_typed(value) for key in given if (value := getattr(self, key)) is not None}


class Scenario(Traits):
    """A checked scenario. Make one with `make_scenario` or `load_scenario`."""

    agents: Annotated[Size, PlainValidator(parse_size), Field(default=50)]
    network: Annotated[
        GeneratedNetwork | Roster, PlainValidator(_parse_network), Field(default="random(uniform(0, 1))")
    ]
    steps: Annotated[Whole, Field(ge=0, le=limits.STEPS)] = 30
    trials: Annotated[Whole, Field(ge=1, le=limits.TRIALS)] = 1000
    seed: Annotated[Whole, Field(ge=0, le=limits.SEED)] | None = None
    group: tuple[Group, ...] = Field(default=(), max_length=limits.GROUPS)
    _notes: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should be told about how her files were read, a line each."""
        return self._notes

    @property
    def size(self) -> Size:
        """The number of agents. A fixed network sets it."""
        if isinstance(self.network, Roster):
            return Size(len(self.network.names), len(self.network.names))
        return self.agents

    @property
    def most_links(self) -> int:
        if isinstance(self.network, Roster):
            return len(self.network.speakers)
        return self.network.most_links(self.size.most)

    @property
    def group_names(self) -> list[str]:
        """The groups, and last the agents who are in none. Empty if there are no groups."""
        return [*(group.name for group in self.group), OTHERS] if self.group else []

    def values_of(self, key: str) -> list[Any]:
        """A trait's value for each group, and last for the agents who are in none."""
        owners = [group if key in group.model_fields_set else self for group in self.group]
        return [getattr(owner, key) for owner in (*owners, self)]

    def to_keys(self) -> dict[str, Any]:
        """Every key as plain data, which `make_scenario` turns back into this scenario with no other file."""
        keys: dict[str, Any] = {"steps": self.steps, "trials": self.trials}
        if self.seed is not None:
            keys["seed"] = self.seed
        if isinstance(self.network, GeneratedNetwork):
            keys = {"agents": self.agents.as_typed, **keys, "network": self.network.as_typed}
        keys |= {key: as_typed(getattr(self, key)) for key in AGENT_TRAITS}
        if self.group:
            keys["group"] = [group.to_keys() for group in self.group]
        return keys | (self.network.to_tables() if isinstance(self.network, Roster) else {})

    @model_validator(mode="after")
    def _check(self) -> Self:
        with located("network"):
            self._check_size()
        with located("group"):
            self._check_groups()
        return self

    def _check_size(self) -> None:
        if isinstance(self.network, GeneratedNetwork):
            self.network.check_fits(self.size.least)
        agents, links = self.size.most, self.most_links
        if agents > limits.AGENTS:
            raise InputError(f"it has {agents:,} agents, and the limit is {limits.AGENTS:,}.")
        if links > limits.LINKS:
            raise InputError(
                f"{agents:,} agents can have {links:,} links, and the limit is {limits.LINKS:,}. "
                "Use fewer agents or a sparser network."
            )
        if (links + agents) * self.steps > limits.LINK_STEPS:
            raise InputError(
                f"{links:,} links for {self.steps:,} steps is past the limit of {limits.LINK_STEPS:,} "
                "for links × steps. Use fewer steps or a sparser network."
            )

    def _check_groups(self) -> None:
        names = self.group_names
        if len(set(names)) < len(names):
            raise InputError(f"each group needs a name of its own, and {OTHERS!r} is kept for the rest.")
        column = self.network.agent_columns.get("group") if isinstance(self.network, Roster) else None
        named = column.values if column else ()
        for name in named:
            if name not in names:
                raise InputError(f"an agent is in {quoted(name)}. Add a [[group]] table with that name.")
        for group in self.group:
            if group.count is None and group.share is None and group.name not in named:
                raise InputError(f"{quoted(group.name)} needs a count or a share of the agents.")
        agents = self.size.least
        free = agents - (int((column.codes >= 0).sum()) if column else 0)
        wanted = sum(group.count or (group.share or 0) * agents for group in self.group)
        if wanted > free and not math.isclose(wanted, free):
            raise InputError(
                f"the groups take {wanted:g} agents, but there are only {free:,}. Lower a count or share."
            )


def validated(model: type[Model], keys: Mapping[str, Any]) -> Model:
    """Check keys against a model, and word the first fault for the person who typed them."""
    try:
        return model.model_validate(dict(keys))
    except ValidationError as error:
        raise InputError(_describe(error.errors()[0], model)) from None


def _describe(fault: Any, model: type[BaseModel]) -> str:
    place = "".join(f" {part + 1}" if isinstance(part, int) else f": {part}" for part in fault["loc"])[2:]
    match fault["type"]:
        case "value_error":
            message = str(fault["ctx"]["error"])
        case "extra_forbidden":
            known = [*Group.model_fields] if len(fault["loc"]) > 1 else [*model.model_fields, *NETWORK_KEYS]
            message = f"there is no such key. {suggestion(fault['loc'][-1], known)}"
        case "missing":
            message = "it is missing. Add it."
        case "tuple_type" | "model_type":
            message = "expected tables, each headed [[group]]; in Python, a list of dicts."
        case _:
            message = f"{fault['msg'].replace('Input should', 'must')}, but is {quoted(fault['input'])}."
    return f"{place}: {message}" if place else message
