"""`society.agents`, and the selections that are made from it."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from random import Random
from typing import Any

import numpy as np
from mesa.agent import Agent, AgentSet

from lagado.engine.plan import TRUST_UPDATE
from lagado.engine.state import ABSENT
from lagado.society.plumbing.on_mesa.space import refuse_edit


def _giving_selections(method: Callable[..., Any]) -> Any:
    """Mesa makes some of its results plain AgentSets, whatever they are made from."""

    @wraps(method)
    def selecting(*arguments: Any, **options: Any) -> Any:
        result = method(*arguments, **options)
        for each in [result] if isinstance(result, AgentSet) else result.groups.values():
            if type(each) is AgentSet:
                each.__class__ = Selection
        return result

    return selecting


class Selection(AgentSet):
    select, shuffle, sort, groupby = map(
        _giving_selections, (AgentSet.select, AgentSet.shuffle, AgentSet.sort, AgentSet.groupby)
    )

    def set(self, attr_name: str, value: Any) -> Any:
        """If that is refused for anyone, nobody is changed."""
        agents = [*self]
        first_speaks_for_all = len({*map(_grounds_for_refusal, agents)}) <= 1
        with nullcontext() if first_speaks_for_all else _undone_on_error(agents):
            return super().set(attr_name, value)


def _grounds_for_refusal(agent: Any) -> tuple[type, int, bool]:
    state, number = agent.model.state, agent.number
    return type(agent), state.traits.item(number, TRUST_UPDATE), state.groups.item(number) == ABSENT


@contextmanager
def _undone_on_error(agents: list[Any]) -> Iterator[None]:
    state, attributes = agents[0].model.state, [vars(agent).copy() for agent in agents]
    held = state.__getstate__().items()
    before = {name: copy.copy(value) for name, value in held if isinstance(value, np.ndarray | int)}
    try:
        yield
    except Exception:
        for name, old in before.items():
            if isinstance(old, int):
                setattr(state, name, old)
            else:  # An array that has grown stays so, as the blueprint counts on that.
                getattr(state, name)[tuple(map(slice, old.shape))] = old
        for agent, hers in zip(agents, attributes, strict=True):
            vars(agent).clear()
            vars(agent).update(hers)
        raise


class Members(Selection):
    """`society.agents`. It can be put in another order, but only the society adds to it or takes from it."""

    add = remove = discard = refuse_edit
    admit, dismiss = AgentSet.add, AgentSet.remove

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        """Mesa makes selections by calling the class, and those are the user's to change."""
        return Selection(*arguments, **options)

    @classmethod
    def empty(cls, random: Random) -> Any:
        members = AgentSet([], random)
        members.__class__ = cls
        return members

    def __iter__(self) -> Iterator[Agent]:
        """Over a copy, so that the loop may add and remove agents."""
        return iter([*super().__iter__()])

    def _update(self, agents: Iterable[Agent]) -> Any:
        agents = [*agents]
        return super()._update(agents) if len(agents) == len(self) else refuse_edit()

    def __copy__(self) -> AgentSet:
        return Selection(self, self.random)

    copy = __copy__

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (Members,), ([*self], self.random)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        AgentSet.__init__(self, *state)
