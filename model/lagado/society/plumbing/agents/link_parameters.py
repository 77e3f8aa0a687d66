"""Numbers that a class keeps on each of an agent's sources."""

from typing import Any

from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.views import Stored
from lagado.engine.plan import FIRST_LINK_VALUE
from lagado.engine.state import State
from lagado.errors import InputError, quoted
from lagado.scenario.classes import Declaration
from lagado.society.plumbing.agents.link import Link

# The attributes of links, and the columns of their table.
LINK_NAMES = {*dir(Link), "reports", "reliability"}


class LinkParameter(Declaration):
    """A number that an agent of a class has for each of her sources, her inquiry included.

    Its name becomes a scenario key, and an attribute of her sources that `reflect` may set.

    Args:
        default: A number, or notation to draw one from for each source.
        least: The lowest value that is allowed.
        most: The highest.
    """

    owner = "listener"

    def register(self) -> None:
        super().register()
        if self.name not in LINK_NAMES:  # Her class refuses it.
            setattr(Link, self.name, _OnSource(self.name))

    def __get__(self, agent: Any, _: Any = None) -> Any:
        if agent is None:
            return self
        raise AttributeError(f"each of her sources has its own {self.name}. Read source.{self.name}.")

    def __set__(self, agent: Any, value: Any) -> None:
        agent.model.editor.set_agent(agent, self.name, value)

    @staticmethod
    def as_column(key: int, least: float, most: float) -> Stored:
        """For compiled code, given its number among the keys."""
        place = key - FIRST_LINK_VALUE

        @inlined
        def setter(state: State, row: int, value: float) -> None:
            if not least <= value <= most:
                raise ValueError
            state.link_values[row, place] = value

        column = Stored("link_values", place)
        column.setter = setter
        return column


class _OnSource:
    """The attribute of every link, for the parameter of this name of its listener's class."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, link: Any, _: Any = None) -> Any:
        if link is None:
            return self
        self._declaration_for(link)
        return link._state.link_values.item(self._place_of(link))

    def __set__(self, link: Link, value: Any) -> None:
        society, declaration, place = link._society, self._declaration_for(link), self._place_of(link)
        who = type(link.listener).__name__
        if society.weighing or (society.in_step and not society.updating):
            raise InputError(f"{who}: only reflect can set a source's {self.name} during a step.")
        if not society.updating:
            society.editor.set_links(*link._ends, {self.name: value})
        elif not isinstance(value, str) and declaration.least <= value <= declaration.most:
            link._state.link_values[place] = value
        else:
            ends = f"from {declaration.least:g} to {declaration.most:g}"
            raise InputError(f"{who}: {self.name} must be {ends}, not {quoted(value)}.")

    def _declaration_for(self, link: Link) -> LinkParameter:
        cls = type(link.listener)
        if not isinstance(declaration := getattr(cls, self.name, None), LinkParameter):
            raise AttributeError(f"the listener's class, {cls.__name__}, has no LinkParameter {self.name}.")
        return declaration

    def _place_of(self, link: Link) -> tuple[int, int]:
        return link.number, link._society.blueprint.keys.index(self.name) - FIRST_LINK_VALUE
