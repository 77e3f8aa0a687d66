"""What compiled code sees of an agent, of her sources and of their speakers. Equal views are made once."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from lagado.engine.compiler.freezing import Frozen
from lagado.engine.compiler.methods import reweigh, reweigh_finely
from lagado.engine.compiler.views import Stored, ViewType
from lagado.engine.plan import AGENT_CLASS
from lagado.engine.priors.linearity import has_linear_likelihood
from lagado.engine.state import State
from lagado.scenario.classes import Declaration, parameters_of
from lagado.society.plumbing.agents.attributes import Yielding
from lagado.society.plumbing.agents.link import Link
from lagado.society.plumbing.agents.member import Member


class Declared(NamedTuple):
    """A parameter, with its number among the keys, and those of the classes that have it, if some do not."""

    kind: Any
    name: str
    key: int
    least: float
    most: float
    only_in: tuple[int, ...] = ()

    @property
    def is_on_links(self) -> bool:
        return getattr(self.kind, "owner", "agent") != "agent"

    def column(self) -> Stored | None:
        if self.kind is None:
            return None
        column: Stored = self.kind.as_column(self.key, self.least, self.most)
        only_in, is_on_links = self.only_in, self.is_on_links

        def check(state: State, number: int) -> None:
            agent = state.listeners[number] if is_on_links else number
            if state.traits[agent, AGENT_CLASS] not in only_in:
                raise ValueError

        column.check = check if only_in else None
        return column


Declarations = tuple[Declared, ...]
_frozen_views: dict[Hashable, ViewType] = {}


def declared_by(classes: Sequence[type], keys: Sequence[str]) -> Declarations:
    declared = [parameters_of(cls) for cls in classes]
    found = []
    for name, each in {name: each for hers in declared for name, each in hers.items()}.items():
        having = tuple(number for number, hers in enumerate(declared) if name in hers)
        only_in = having if len(having) < len(classes) else ()
        found.append(Declared(type(each), name, keys.index(name), each.least, each.most, only_in))
    return tuple(found)


def taken_over_by(classes: Sequence[type]) -> Declarations:
    """Names such as `finding` that a class has its own use for. Only Python reads those of another agent."""
    names = [name for name, each in vars(Member).items() if isinstance(each, Yielding)]
    return tuple(
        Declared(None, name, 0, 0, 0)
        for name in names
        if any(not isinstance(getattr(cls, name), Yielding | Declaration) for cls in classes)
    )


def _columns(declared: Iterable[Declared], on_links: bool) -> dict[str, Stored | None]:
    return {each.name: each.column() for each in declared if each.is_on_links == on_links}


@cache
def source_view(everyones: Declarations) -> ViewType:
    """The class of an agent at a link's end is unknown, so she has only parameters and what all share."""
    agents = ViewType(Member, _columns(everyones, on_links=False))
    return ViewType(Link, _columns(everyones, on_links=True), agents=agents)


def _sources_in(
    equation: str, hers: Declarations, everyones: Declarations, in_turns: bool
) -> ViewType | None:
    if equation == "reflect":
        others = _columns(everyones, on_links=False)
        for column in filter(None, others.values()):
            column.array, column.new_array = "old_values", column.array
        return ViewType(Link, _columns(hers, on_links=True), reflecting=True, agents=ViewType(Member, others))
    # Python learns of one source after another, and asks what she would say before her listener's turn comes.
    return None if equation == "likelihood" or (equation == "say" and in_turns) else source_view(everyones)


@cache
def standard_view(equation: str, method: Any) -> ViewType:
    return _view(equation, {equation: method}, None)


def frozen_view(
    cls: type, equation: str, hers: Declarations, everyones: Declarations, in_turns: bool
) -> ViewType:
    frozen = Frozen(cls, equation)
    key = (equation, hers, everyones, equation == "say" and in_turns, *frozen.key)
    if key not in _frozen_views:
        sources = _sources_in(equation, hers, everyones, in_turns)
        is_bent = equation == "likelihood" and not has_linear_likelihood(cls)
        _frozen_views[key] = _view(
            equation, frozen.members | _columns(hers, on_links=False), sources, is_bent
        )
    return _frozen_views[key]


def _view(
    equation: str, members: dict[str, Any], sources: ViewType | None, is_bent: bool = False
) -> ViewType:
    engines = {"reweigh": reweigh_finely if is_bent else reweigh} if equation == "likelihood" else {}
    return ViewType(Member, members | engines, reflecting=equation == "reflect", sources=sources)
