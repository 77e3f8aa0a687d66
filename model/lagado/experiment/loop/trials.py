"""Whole trials, from the drawing of the society to its measures."""

from typing import NamedTuple

import numpy as np

from lagado.experiment.loop.shortcut import MOST_HISTORY, play_with_rest
from lagado.experiment.loop.stepping import everyone, play_step
from lagado.rules.compiling import compiled
from lagado.rules.measures import MEASURES, measure
from lagado.rules.plan import Plan
from lagado.rules.population import draw_society
from lagado.rules.rescaling import rescale_if_due
from lagado.rules.state import Array


class Outcomes(NamedTuple):
    """What some trials gave, a row for each."""

    measures: Array  # by trial, step (all of them, or just the last), group (everyone first) and measure
    credences: Array  # final, by trial and agent; NaN past a trial's size; no columns unless asked for
    groups: Array  # of the same agents

    @classmethod
    def blank(cls, plan: Plan, trials: int, every_step: bool = False, credences: bool = False) -> "Outcomes":
        groups = len(plan.groups) + 2 if len(plan.groups) else 1
        measures = np.empty((trials, plan.steps + 1 if every_step else 1, groups, len(MEASURES)))
        shape = (trials, plan.most_agents if credences else 0)
        return cls(measures, np.full(shape, np.nan), np.zeros(shape, np.int16))


@compiled
def run_trials(plan: Plan, seed: int, first_trial: int, out: Outcomes, room: Array) -> None:
    first_measured = plan.steps + 1 - out.measures.shape[1]
    may_rest = (
        first_measured == plan.steps > 0
        and out.credences.shape[1] == 0
        and not (plan.needs_evidence or plan.rescale_every)
        and plan.most_agents * plan.steps <= MOST_HISTORY
    )
    for row in range(len(out.measures)):
        if may_rest:
            state, _ = draw_society(plan, seed, first_trial + row, room)
            if play_with_rest(state, plan.steps, plan.furthest_log_odds):
                measure(state, out.measures[row, 0])
                continue
        state, _ = draw_society(plan, seed, first_trial + row, room)
        cast = everyone(state)
        for step in range(plan.steps + 1):
            if step:
                rescale_if_due(state.sources, state.densities, state.debts, step, plan.rescale_every)
                play_step(state, cast, state.stances, step, plan.needs_evidence)
            if step >= first_measured:
                measure(state, out.measures[row, step - first_measured])
        for number in range(min(len(state.agents), out.credences.shape[1])):
            out.credences[row, number] = state.agents[number].belief[1]
            out.groups[row, number] = state.agents[number].group
