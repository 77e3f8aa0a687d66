"""Participants as the agents of a society, in which the reports are given and nobody speaks."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

import numpy as np
from mesa.agent import AgentSet

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.compiler.methods import Methods
from lagado.engine.playing.questions import reveal_to
from lagado.engine.playing.steps import play_step_with_memory
from lagado.engine.playing.trust import TRUST
from lagado.engine.state import IN_P, SILENT
from lagado.errors import InputError
from lagado.scenario import Scenario
from lagado.society.events import apply_events
from lagado.society.evidence import note_evidence, require_evidence
from lagado.society.following import unfollow
from lagado.society.model import Society
from lagado.society.plumbing.methods import refuse_idle_likelihood

NO_SPEAKERS = "a table has only reports, and no agents behind them. Run that class in a Society."


class _Stranger:
    def __getattr__(self, name: str) -> NoReturn:
        raise InputError(f"a method reads a speaker's {name}, but {NO_SPEAKERS}")


class Script(NamedTuple):
    """What happens to a panel's participants, who are numbered from 0."""

    speakers: int  # the most that anyone has
    openings: Array  # the first step of each question, and then the one after the last
    lengths: Array  # these three by question and participant
    truths: Array
    beliefs: Array  # a new `starting_belief`, or None
    steps: Array  # these four by report
    listeners: Array
    places: Array  # among her sources
    reports: Array


class Panel(Society):
    """Its first agents only stand at the far ends of the links. `agents` are those who now respond."""

    def __init__(self, scenario: Scenario, trial: int, script: Script, compiled: Methods | None) -> None:
        """With `compiled` methods, a user's own are not called in Python."""
        super().__init__(scenario, trial=trial)
        refuse_idle_likelihood(self.blueprint)
        self._script, self._compiled = script, compiled
        self.by_number[: script.speakers] = [_Stranger()] * script.speakers
        if compiled:
            self.state.kinds[:] = self.state.traits[:, plan.AGENT_CLASS]
            self.state.has_own_likelihood = "likelihood" in self.by_number[-1]._own_methods

    def answers(self) -> Iterator[Array]:
        """After each step: her credence, her log-odds and her trust in each source, for each participant."""
        state, script = self.state, self._script
        everyone, order = np.arange(script.speakers, state.agent_count), script.steps.argsort(kind="stable")
        rows = (state.first_rows[everyone][script.listeners] + script.places)[order]
        reports = script.reports[order]
        ends = script.steps[order].searchsorted(np.arange(self.length + 1), "right")
        sources = state.first_rows[everyone, np.newaxis] + np.arange(script.speakers + 1)
        for question, (first, next_first) in enumerate(pairwise(script.openings.tolist())):
            if question:
                self._ask_another(everyone, script.truths[question - 1], script.beliefs[question])
            for step in range(first, next_first):
                now = slice(ends[step - 1], ends[step])
                listeners = everyone[script.lengths[question] > step - first]
                self._given = listeners, rows[now], reports[now]
                if not self._compiled and (step == first or len(listeners) < len(self.agents)):
                    self._members = AgentSet([self.by_number[at] for at in listeners.tolist()], self.random)
                self.step()
                held = state.beliefs[everyone, IN_P], self._log_odds()[script.speakers :]
                yield np.column_stack([*held, state.means[:, TRUST].take(sources, mode="clip")])

    def _ask_another(self, numbers: Array, truths: Array, beliefs: Array) -> None:
        for number, truth, belief in zip(numbers.tolist(), truths.tolist(), beliefs, strict=True):
            if truth != SILENT:
                self.state.truth = truth
                if self._compiled:
                    reveal_to.using(self._compiled)(self.state, number)
                else:
                    self.tell_truth(self.by_number[number])
            if belief:
                self.state.traits[number, plan.STARTING_BELIEF] = self.blueprint.trait(
                    "starting_belief", belief
                )
        self.new_question()

    def play_phase(self, phase: Callable[[Any], None]) -> None:
        """The table says who hears what. A phase that has been added to the model is played."""
        if phase not in (apply_events, require_evidence, note_evidence, unfollow):
            super().play_phase(phase)

    def update_all_at_once(self) -> None:
        state, (listeners, rows, reports) = self.state, self._given
        state.uses.fill(0)
        state.uses[rows], state.statements[rows] = ~np.uint32(0), reports
        if self._compiled:
            state.playing[: len(listeners)] = listeners
            play_step_with_memory.using(self._compiled)(state, len(listeners))
        else:
            super().update_all_at_once()

    def ask_to_speak(self, agents: Any) -> None:
        """What she hears is given."""

    def _note(self, *_: Any) -> None:
        """Her findings are given, whatever her `observe`."""

    def collect(self) -> None:
        """The measures of people who never meet are of no use."""
