"""The compiled trial loop: the same rules as the Mesa agents call, for all agents at once."""

from typing import NamedTuple

import numpy as np

from lagado.rules.compiling import compiled, helper
from lagado.rules.credence import settle, update_credences, weigh_reports
from lagado.rules.measures import MEASURES, measure
from lagado.rules.plan import Plan
from lagado.rules.population import draw_society
from lagado.rules.speech import (
    count_reports,
    draw_uses,
    finding,
    note_evidence,
    pick_reporters,
    require_evidence,
    speak,
)
from lagado.rules.state import Array, State
from lagado.rules.trust import rescale_if_due, update_trust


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
def run_trials(plan: Plan, seed: int, first_trial: int, out: Outcomes) -> None:
    for row in range(len(out.measures)):
        state, _ = draw_society(plan, seed, first_trial + row)
        used, listed = np.empty(len(state.sources), np.bool_), np.empty(len(state.sources), np.uint32)
        first_measured = plan.steps + 1 - out.measures.shape[1]
        for step in range(plan.steps + 1):
            if step:
                _step(state, step, plan.needs_evidence, plan.rescale_every, used, listed)
            if step >= first_measured:
                measure(state, out.measures[row, step - first_measured])
        for number in range(min(len(state.agents), out.credences.shape[1])):
            out.credences[row, number] = state.agents[number].belief[1]
            out.groups[row, number] = state.agents[number].group


@helper
def _step(
    state: State, step: int, needs_evidence: bool, rescale_every: int, used: Array, listed: Array
) -> None:
    agents, sources, keys, chances, said, densities, debts = state
    rescale_if_due(sources, densities, debts, step, rescale_every)
    draw_uses(keys, chances, step, used)
    if needs_evidence:
        require_evidence(agents, sources, used)
    count = 0
    for number in range(len(agents)):
        said[number] = finding(agents, keys, number, step)
        listed[count] = number
        count += used[number]
    inquiries = count
    for number in range(len(agents), len(sources)):
        listed[count] = number
        count += used[number]
    speak(agents, sources, keys, listed[inquiries:count], step, said)
    reporters = listed[: pick_reporters(said, listed[:count], listed)]
    if needs_evidence:
        note_evidence(agents, sources, reporters, step)
    count_reports(sources, said, reporters)
    weigh_reports(agents, sources, said, reporters)
    update_credences(agents, 0, len(agents))
    update_trust(agents, sources, said, densities, reporters)
    settle(agents)
