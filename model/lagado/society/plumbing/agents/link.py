"""A source, as the agents' methods and the user see it."""

from __future__ import annotations

from typing import Any

import numpy as np

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.views import Stored
from lagado.engine.drawing.luck import happens, luck_of
from lagado.engine.plan import FIRST_LINK_VALUE, JOINT, KEYS, TRUST_UPDATE
from lagado.engine.playing import questions
from lagado.engine.playing.trust import DISTRUST, TRUST, means_given, nodes_of, normalised_weights
from lagado.engine.state import IN_NOT_P, IN_P, LAST_REPORT, NOT_P, REPORT, SAID_NOT_P, SAID_P, SILENT, P
from lagado.errors import InputError
from lagado.society.plumbing.on_mesa.mirror import MirroredSociety


class _Value(Stored):
    def __init__(self, key: str, array: str, column: int | None = None) -> None:
        super().__init__(array, column)
        self.key = key

    def __set__(self, link: Link, value: Any) -> None:
        if link.is_inquiry:
            raise InputError(
                "this is her inquiry. Set her inquiry_chance, inquiry_accuracy or inquiry_trust."
            )
        link.number  # noqa: B018  It refuses a link that was cut.
        link._society.editor.set_links(*link._ends, {self.key: value})


class _End(Stored):
    is_agent = True

    def __get__(self, link: Any, _: Any = None) -> Any:
        return self if link is None else link._society.by_number[super().__get__(link)]


class _Memory(Stored):
    """Her first five equations see it as the step began."""

    def __init__(self, column: int) -> None:
        super().__init__("memories", column)

    def __get__(self, link: Any, _: Any = None) -> Any:
        if link is None:
            return self
        memories = link._society.old_memories if link._society.weighing else link._state.memories
        return memories.item(link.number, self.column)


class Link:
    """From a speaker to a listener. An agent's inquiry is one from herself.

    Assigning a number or notation to `trust` starts the listener's trust again, from that prior.
    """

    __slots__ = ("_ends", "_row", "_society", "_state", "_wiring")

    speaker, listener = _End("speakers"), _End("listeners")
    communication_chance = _Value("communication_chance", "chances")
    threshold = _Value("threshold", "thresholds")
    trust = communication_trust = _Value("communication_trust", "means", TRUST)
    distrust = Stored("means", DISTRUST)
    # What its listener has heeded from it: in the latest step, and on this question.
    report, last_report = _Memory(REPORT), _Memory(LAST_REPORT)
    said_p, said_not_p = _Memory(SAID_P), _Memory(SAID_NOT_P)

    def __init__(self, society: MirroredSociety, row: int) -> None:
        self._society, self._state, self._wiring, self._row = society, society.state, society.wiring, row
        self._ends = self._state.speakers.item(row), self._state.listeners.item(row)

    @property
    def number(self) -> int:
        """Its row, which moves when the network changes."""
        if self._wiring is not self._society.wiring:
            self._row, self._wiring = self._society.row_of(*self._ends), self._society.wiring
        return self._row

    @property
    def is_inquiry(self) -> bool:
        return bool(self._state.speakers[self.number] == self._state.listeners[self.number])

    @property
    def truth(self) -> int:
        """P or NOT_P, which no agent should peek at but by inquiry."""
        return self._state.truth

    @property
    def luck(self) -> float:
        """A random number between 0 and 1, fixed by the seed, the trial, this link and the step."""
        return luck_of(self._state, self.number, 0)

    def happens(self, chance: float) -> bool:
        """True with this chance. Like `luck`, it rests on one number for each link and step."""
        return happens(self._state, self.number, float(chance))

    def trust_given(self, claim: int) -> float:
        """⟨τ⟩ if P, or NOT_P, is the case. Only a `joint` listener's depends on that."""
        return float(self._state.means[self.number, _column_given(self, claim) + TRUST])

    def distrust_given(self, claim: int) -> float:
        return float(self._state.means[self.number, _column_given(self, claim) + DISTRUST])

    @property
    def density(self) -> tuple[Array, Array]:
        """τ as it is held: values of ρ in rising order, and weights on them that add up to 1."""
        state, row = self._state, self.number
        prior, listener = state.plan.programs[state.priors[row]], state.listeners[row]
        shares = {SILENT: 1.0}
        if state.traits[listener, TRUST_UPDATE] == JOINT:
            shares = {P: state.beliefs[listener, IN_P], NOT_P: state.beliefs[listener, IN_NOT_P]}
        weights = sum(share * normalised_weights(state, row, prior, given) for given, share in shares.items())
        nodes, places = np.unique(nodes_of(state, row, prior)[: prior["width"]], return_inverse=True)
        return nodes, np.bincount(places, weights)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Link) and self._society is other._society and self._ends == other._ends

    def __hash__(self) -> int:
        return hash(self._ends)

    def __repr__(self) -> str:
        return "Link({!r}, {!r})".format(*(self._society.all_names[end] for end in self._ends))


def reopen_trust(source: Link) -> None:
    """Put τ back to what it was as this question opened."""
    questions.reopen_trust(source._state, source.number)


for _column, _name in enumerate(KEYS[FIRST_LINK_VALUE:]):  # any further keys of links in the table
    setattr(Link, _name, _Value(_name, "link_values", _column))


@inlined
def _column_given(link: Link, claim: int) -> int:
    state = link._state
    return means_given(claim) * int(state.traits[state.listeners[link.number], TRUST_UPDATE] == JOINT)
