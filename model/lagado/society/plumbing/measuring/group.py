"""Some agents, as a measure sees them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from lagado.engine.compiler.views import Stored
from lagado.engine.playing.survey import FOUND, LEANERS, LINKS, LINKS_HEARD, SENT, SIZE, TRUSTS
from lagado.engine.state import State
from lagado.society.plumbing.agents.member import Member

Measure = Callable[..., float]
MEASURES: dict[str, Measure] = {}  # in the order of their columns
EVEN_IF_EMPTY: set[str] = set()


def measure(function: Measure) -> Measure:
    """Make it a measure, which is missing for a group with nobody in it."""
    MEASURES[function.__name__] = function
    return function


def even_if_empty(function: Measure) -> Measure:
    """Make it a measure that an empty group has too."""
    EVEN_IF_EMPTY.add(function.__name__)
    return measure(function)


# What a member has, beside an agent's credence, leaning, doubt and keys.
OF_MEMBERS = {
    "credence_in": Member.old_credence_in,
    "changed_side_at": Stored("changed_side_at"),  # the last step in which she did
    "former_leaning": Stored("former_sides"),  # as the last question ended, or NO_SIDE if she was not there
}


class Group:
    """A loop over it gives its members."""

    _state: State
    number: int

    size = Stored("surveys", SIZE)
    links_heard = Stored("surveys", LINKS_HEARD)
    messages_sent = Stored("surveys", SENT)  # so far
    log_odds_found = Stored("surveys", FOUND)  # on p: each finding on this question adds logit(its accuracy)

    @property
    def answer(self) -> int:
        """P or NOT_P, whichever is true."""
        return self._state.truth

    def leaning_to(self, side: int) -> float:
        """How many of them lean to P, or to NOT_P."""
        return self._state.surveys[self.number, LEANERS + (side < 0)]

    def links(self, speakers: int, listeners: int) -> float:
        """How many run from speakers on the one side to those of them on the other."""
        return self._state.surveys[self.number, LINKS + (speakers < 0) + 2 * (listeners < 0)]

    def trust(self, speakers: int, listeners: int) -> float:
        """The sum of ⟨τ⟩ over those links."""
        return self._state.surveys[self.number, TRUSTS + (speakers < 0) + 2 * (listeners < 0)]

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[Any]: ...

        def __getattr__(self, measure: str) -> float: ...
