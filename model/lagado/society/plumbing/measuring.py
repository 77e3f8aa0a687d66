"""Work out every measure of a society, in compiled code."""

import math
from graphlib import TopologicalSorter

from lagado.engine.compiler.kernels import kernel
from lagado.engine.compiler.tabulating import GroupView, tabulator
from lagado.engine.compiler.views import Stored, ViewType
from lagado.engine.playing.survey import survey
from lagado.engine.playing.trials import ONLY_THE_START
from lagado.engine.standard import is_standard
from lagado.engine.state import State
from lagado.scenario import Scenario
from lagado.society.measures import MEASURES
from lagado.society.plumbing.group import EVEN_IF_EMPTY, OF_MEMBERS, Group
from lagado.society.plumbing.member import Member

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
_work_out = tabulator(
    [
        (MEASURES[name], (_NOW, _START)[: MEASURES[name].__code__.co_argcount], _COLUMNS[name])
        for name in TopologicalSorter(_READS).static_order()  # each after those that it reads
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
