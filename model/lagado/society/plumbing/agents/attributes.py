"""An agent's attributes are held in the society's arrays. Assigning to one takes effect, or is refused."""

from __future__ import annotations

import inspect
import math
from typing import TYPE_CHECKING, Any, TypeVar

from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.views import Stored
from lagado.engine.plan import KEYS
from lagado.engine.playing import beliefs
from lagado.engine.state import IN_P, State
from lagado.errors import InputError, quoted
from lagado.scenario.classes import Declaration
from lagado.scenario.keys import AGENT_KEYS, AGENT_NUMBERS

if TYPE_CHECKING:
    from lagado.society.plumbing.agents.member import Member

Agent = TypeVar("Agent")


def _refusal(agent: Member, problem: str) -> InputError:
    """It names the method that made the assignment, if that is one of hers."""
    caller = next(each.function for each in inspect.stack(0)[2:] if each.function != "__setattr__")
    return InputError(f"{type(agent).__name__}{f'.{caller}' * hasattr(agent, caller)}: {problem}")


_TOO_EARLY = "it sees her as the step began, so it cannot set {}. Do that in reflect."


def _is_seen_as_she_was(agent: Member) -> bool:
    """As the step began. In `reflect`, that is how everyone else is seen."""
    society = agent.model
    return society.weighing or society.reflecting not in (None, agent)


class Belief(Stored):
    new_array = "new_beliefs"

    def __init__(self, column: int) -> None:
        super().__init__("beliefs", column)

    def __get__(self, agent: Any, _: Any = None) -> Any:
        if agent is None:
            return self
        state = agent._state
        held = state.beliefs if _is_seen_as_she_was(agent) else state.new_beliefs
        return float(self.getter(held[agent.number])) if self.getter else held.item(agent.number, self.column)


class SettableBelief(Belief):
    """Her credence or her log-odds."""

    def __init__(self, column: int) -> None:
        super().__init__(column)
        self.setter = _set_credence if column == IN_P else _set_log_odds
        self.getter = None if column == IN_P else beliefs.log_odds_of

    def __set__(self, agent: Member, value: Any) -> None:
        society, is_credence = agent.model, self.column == IN_P
        if society.weighing:
            raise _refusal(agent, _TOO_EARLY.format(self.name))
        if is_credence and isinstance(value, str):
            society.editor.set_agent(agent, "credence", value)
            return
        if not (0 <= value <= 1 if is_credence else not math.isnan(value)):
            raise _refusal(
                agent, f"a credence must be from 0 to 1, and log-odds a number, not {quoted(value)}."
            )
        (_set_credence if is_credence else _set_log_odds)(agent._state, agent.number, float(value))
        if not society.updating:
            society.editor.settle(agent)


def _set_credence(state: State, number: int, credence: float) -> None:
    """Handing back the credence that she has must not cost her the digits that it lacks."""
    if credence != state.new_beliefs[number, IN_P]:
        beliefs.set_credence(state, number, credence)


def _set_log_odds(state: State, number: int, log_odds: float) -> None:
    if log_odds != beliefs.log_odds_of(state.new_beliefs[number]):
        beliefs.set_log_odds(state, number, log_odds)


class Yielding:
    """A name that gives way to any attribute of her own that has it."""

    name: str

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, agent: Member, value: Any) -> None:
        agent.__dict__[self.name] = value


class Yielded:
    """In place of a `Yielding` name that her own code sets. Until it has, she has no such attribute."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, agent: Any, _: Any = None) -> Any:
        if agent is None:
            return self
        raise AttributeError(
            f"{type(agent).__name__} sets self.{self.name}, so that is an attribute of her own, which has no "
            f"value yet. To read Lagado's {self.name}, which cannot be set, give hers another name."
        )


class YieldingProperty(Yielding, property):
    def __get__(self, agent: Any, owner: Any = None) -> Any:
        has_her_own = agent is not None and self.name in vars(agent)
        return vars(agent)[self.name] if has_her_own else super().__get__(agent, owner)


class Finding(Yielding, Stored):
    new_array = "new_findings"

    def __get__(self, agent: Any, _: Any = None) -> Any:
        if agent is None:
            return self
        held = agent._state.findings if _is_seen_as_she_was(agent) else agent._state.new_findings
        return vars(agent).get(self.name, held.item(agent.number))


class Value(Stored):
    """A key that gives each agent a number."""

    def __init__(self, name: str) -> None:
        super().__init__("values", KEYS.index(name))
        self.name = name

    def __set__(self, agent: Member, value: Any) -> None:
        agent.model.editor.set_agent(agent, self.name, value)


class Setting:
    """Any other scenario key: a choice, a trust, or one that covers her links."""

    def __init__(self, name: str) -> None:
        self.name, self._number, self._choices = name, KEYS.index(name), AGENT_KEYS[name].choices

    def __get__(self, agent: Any, _: Any = None) -> Any:
        if agent is None:
            return self
        if self._choices:
            return self._choices[agent._state.traits.item(agent.number, self._number)]
        if self.name == "inquiry_trust":
            return agent.inquiry.trust
        if self.name == "agent_class":
            return type(agent)
        if self.name in vars(agent):
            return vars(agent)[self.name]
        raise AttributeError(
            f"each of her links has its own {self.name}. Read it from society.link(speaker, listener)."
        )

    def __set__(self, agent: Member, value: Any) -> None:
        agent.model.editor.set_agent(agent, self.name, value)
        agent.__dict__[self.name] = value


def with_keys(cls: type[Agent]) -> type[Agent]:
    """Give a class an attribute for each key."""
    for name in AGENT_KEYS:
        setattr(cls, name, Value(name) if name in AGENT_NUMBERS else Setting(name))
    return cls


class Parameter(Declaration):
    """A number that each agent of a class has. Its name becomes a scenario key.

    Args:
        default: A number, or notation to draw one from.
        least: The lowest value that is allowed.
        most: The highest.
    """

    def __get__(self, agent: Any, _: Any = None) -> Any:
        if agent is None:
            return self
        society = agent.model
        value = agent._state.values.item(agent.number, society.blueprint.keys.index(self.name))
        if society.updating and _is_seen_as_she_was(agent):
            return society.old_values.get((agent.number, self.name), value)
        return value

    def __set__(self, agent: Member, value: Any) -> None:
        society = agent.model
        if society.weighing:
            raise _refusal(agent, _TOO_EARLY.format(self.name))
        if not society.updating or isinstance(value, str):
            society.editor.set_agent(agent, self.name, value)
        elif self.least <= value <= self.most:
            place = agent.number, society.blueprint.keys.index(self.name)
            if society.reflecting:
                society.old_values.setdefault((agent.number, self.name), agent._state.values.item(place))
            agent._state.values[place] = value
        else:
            raise _refusal(
                agent, f"{self.name} must be from {self.least:g} to {self.most:g}, not {quoted(value)}."
            )

    @staticmethod
    def as_column(key: int, least: float, most: float) -> Stored:
        """For compiled code, given its number among the keys."""

        @inlined
        def setter(state: State, number: int, value: float) -> None:
            if not least <= value <= most:
                raise ValueError
            state.values[number, key] = value

        column = Stored("values", key)
        column.setter = setter
        return column
