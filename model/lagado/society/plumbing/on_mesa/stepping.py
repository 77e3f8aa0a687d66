"""The parts of `Society.step`: how the engine and the agents' own methods are called."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lagado.engine import plan
from lagado.engine.compiler.kernels import Kernel
from lagado.engine.drawing.luck import bit_of, draw_uses
from lagado.engine.playing import steps
from lagado.engine.playing.questions import reveal_to
from lagado.engine.standard import is_standard
from lagado.engine.state import ABSENT, HEEDED, NOT_P, SILENT, UNHEEDED, P
from lagado.errors import InputError, quoted
from lagado.society import questions
from lagado.society.events import apply_events
from lagado.society.evidence import note_evidence, require_evidence
from lagado.society.following import unfollow
from lagado.society.plumbing.editing.scheduled import has_events, play_events
from lagado.society.plumbing.on_mesa.live import LiveSociety

if TYPE_CHECKING:
    from lagado.society.inquirer import Inquirer

_REPORTS = {P, NOT_P, SILENT}
_was_standard = cache(is_standard)  # A kernel stays as it was compiled.


class SteppingSociety(LiveSociety):
    def draw_luck(self) -> None:
        self.begin_step()
        draw_uses(self.state)
        self.own_methods.refresh()

    def play_phase(self, phase: Callable[[Any], None]) -> None:
        """A standard phase that has nothing to do is skipped, and so is never compiled."""
        if not isinstance(phase, Kernel):
            steps.order_turns(self.state)
            self.state.statements.fill(np.nan)
            self.old_memories = self.state.memories.copy()
            phase(self)
        elif not (self._is_idle(phase) and _was_standard(phase)):
            if phase is apply_events:
                play_events(self)
                return
            phase(self.state)
            if phase not in (require_evidence, note_evidence):
                self.follow_links()

    def _is_idle(self, phase: Kernel) -> bool:
        state = self.state
        if phase is apply_events:
            return not has_events(state, state.step)
        if phase is unfollow:
            return not np.count_nonzero(state.values[: state.agent_count, plan.UNFOLLOW_BELOW])
        return phase is require_evidence and not np.count_nonzero(
            state.traits[: state.agent_count, plan.NEW_EVIDENCE]
        )

    def random_order(self) -> Iterator[Inquirer]:
        numbers = self.state.playing[: self.state.agent_count].tolist()
        return (self.by_number[number] for number in numbers if self.state.groups[number] != ABSENT)

    def ask_to_speak(self, agents: Sequence[Inquirer]) -> None:
        """Only those with a voice of their own. The engine runs our `say` as it delivers each report."""
        if speakers := self.own_methods.having(agents, {"speak", "say"}):
            with self._stepping():
                for agent in speakers:
                    self._note(agent, "speak", "say", self.wiring.outgoing[agent.number])

    @contextmanager
    def hearing(self, agent: Inquirer | None = None) -> Iterator[None]:
        """She inquires and her reports arrive, or else everyone's. Others see her update afterwards."""
        state, count = self.state, 1 if agent else self.state.agent_count
        if agent:
            state.playing[0] = agent.number
        with self._stepping():
            listeners = [agent] if agent else self.agents
            for each in self.own_methods.having(listeners, {"inquire", "observe"}):
                row = state.first_rows[each.number]
                if state.uses[row] >> bit_of(state.step) & 1:
                    self._note(each, "inquire", "observe", row)
            steps.deliver_reports.using(self.methods)(state, count)
            if self.own_methods.having(listeners, {"heeds"}):
                self._ask_who_heeds()
            steps.heed_reports.using(self.methods)(state, count)
            self.updating, self.old_values = True, {}
            yield
        steps.end_turns(state, 0, count)

    def _ask_who_heeds(self) -> None:
        state, self.weighing = self.state, True
        rows = state.heard[: state.heard_count]
        for place, (row, number) in enumerate(
            zip(rows.tolist(), state.listeners[rows].tolist(), strict=True)
        ):
            if "heeds" in (agent := self.by_number[number])._own_methods:
                heeds = agent.heeds(self.link_at(row), state.reports.item(row))
                if not isinstance(heeds, bool | np.bool_ | int):
                    raise InputError(
                        f"{type(agent).__name__}.heeds must return True or False, but gave {quoted(heeds)}."
                    )
                state.denials[place] += HEEDED if heeds else UNHEEDED
        self.weighing = False

    def tell_truth(self, agent: Inquirer) -> None:
        """Reveal it to her."""
        self.own_methods.refresh()
        if "likelihood" in agent._own_methods or not is_standard(questions.reveal):
            questions.reveal(agent, self.state.truth)
        else:
            reveal_to.using(self.methods)(self.state, agent.number)
        self.editor.settle(agent)

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        self.in_step = True
        try:
            yield
        finally:
            self.in_step = self.updating = self.weighing = False

    def _note(self, agent: Inquirer, loop: str, equation: str, rows: Any) -> None:
        given = getattr(agent, loop)()
        try:
            if not (type(given) is int and given in _REPORTS):
                reports = np.asarray(given)
                # False would pass for SILENT, where not-p was meant.
                if reports.dtype.kind not in "iuf" or not _REPORTS.issuperset(reports.ravel().tolist()):
                    raise ValueError
            self.state.statements[rows] = given
        except (TypeError, ValueError):
            method = loop if loop in agent._own_methods else equation
            if method == "say":  # `speak` has put what it gave on each link in an array.
                wrong = (each for each in given.tolist() if type(each) is bool or each not in [*_REPORTS])
                given = next(wrong, given)
            raise InputError(
                f"{type(agent).__name__}.{method} must return P, NOT_P or SILENT, but gave {quoted(given)}."
            ) from None
