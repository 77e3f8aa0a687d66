"""Work out every measure of a society: in compiled code, or in Python if one has been edited beyond that."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any

import numpy as np

from lagado.engine.compiler.kernels import kernel
from lagado.engine.compiler.tabulating import GroupView, tabulator
from lagado.engine.compiler.views import Stored, ViewType
from lagado.engine.playing.survey import survey
from lagado.engine.playing.trials import ONLY_THE_START
from lagado.engine.standard import is_standard
from lagado.engine.state import State
from lagado.scenario import Scenario
from lagado.society.measures import MEASURES
from lagado.society.plumbing.agents.member import Member
from lagado.society.plumbing.measuring.group import EVEN_IF_EMPTY, OF_MEMBERS, Group

_COLUMNS = {name: column for column, name in enumerate(MEASURES)}
_HAS_IF_EMPTY = tuple(name in EVEN_IF_EMPTY for name in MEASURES)
_NOW = GroupView(
    Group,
    {name: Stored("measured", at) for name, at in _COLUMNS.items()},
    agents=ViewType(Member, OF_MEMBERS),
)
_START = ViewType(object, {name: Stored("start", at) for name, at in _COLUMNS.items()})
_READS = {
    name: set(each.__code__.co_names).intersection(MEASURES) - {name} for name, each in MEASURES.items()
}
_IN_ORDER = [*TopologicalSorter(_READS).static_order()]  # each after those that it reads
_work_out = tabulator(
    [
        (MEASURES[name], (_NOW, _START)[: MEASURES[name].__code__.co_argcount], _COLUMNS[name])
        for name in _IN_ORDER
    ]
)


def are_standard() -> bool:
    return all(map(is_standard, MEASURES.values()))


def make_room_for_measures(state: State, scenario: Scenario, rows: int) -> None:
    places = 1 + len(scenario.group_names)
    state.grow("surveys", places, State.fields["surveys"].columns)  # type: ignore[attr-defined]
    state.grow("measured", places, len(MEASURES))
    state.grow("start", places, len(MEASURES))
    state.grow("outcomes", rows, places * len(MEASURES))


@kernel
def measure(state: State, row: int) -> None:
    """Fill a row of `state.outcomes` with the `measure_columns`."""
    for place in range(len(state.measured)):
        survey(state, place)
        values = state.measured[place]
        _work_out(state, place, values, values if state.step else state.start[place])
        if row != ONLY_THE_START:
            for column in range(len(_HAS_IF_EMPTY)):
                is_defined = state.member_count > 0 or _HAS_IF_EMPTY[column]
                state.outcomes[row, place * len(_HAS_IF_EMPTY) + column] = (
                    values[column] if is_defined else math.nan
                )


@cache
def measures_compile() -> bool:
    try:
        return bool(measure.address)
    except Exception:  # numba raises many kinds. If it is a real fault, Python will raise it plainly.
        return False


_survey = kernel(survey)


class _Agent(type("OfMembers", (), OF_MEMBERS)):  # type: ignore[misc]
    def __init__(self, agent: Member) -> None:
        self._agent = agent

    def __getattr__(self, name: str) -> Any:
        return getattr(self._agent, name)


class _Group(Group):
    def __init__(self, state: State, place: int, agents: dict[int, _Agent]) -> None:
        _survey(state, place)
        self._state, self.number = state, place
        self._members = [agents[number] for number in state.members[: state.member_count].tolist()]

    def __iter__(self) -> Iterator[_Agent]:
        return iter(self._members)


def measure_in_python(society: Any) -> list[float]:
    """What `measure` would give. As there, 0 / 0 makes a measure undefined."""
    state, agents = society.state, {agent.number: _Agent(agent) for agent in society.members}
    row: list[float] = []
    for place, opening in enumerate(state.start):
        group = _Group(state, place, agents)
        start = SimpleNamespace(**dict(zip(MEASURES, opening.tolist(), strict=True))) if state.step else group
        for name in _IN_ORDER:
            function, value = MEASURES[name], math.nan
            if group.size or name in EVEN_IF_EMPTY:
                with suppress(ZeroDivisionError), np.errstate(all="ignore"):
                    value = float(function(*(group, start)[: function.__code__.co_argcount]))
            setattr(group, name, value)
        row += (values := [getattr(group, name) for name in MEASURES])
        if not state.step:
            opening[:] = values
    return row
