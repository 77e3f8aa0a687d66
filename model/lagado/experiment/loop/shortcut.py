"""Skip the updates of agents who are all but certain, and then prove that nothing was lost by it.

Most reports reach a listener whose log-odds are past 28. While they stay there, what she says is fixed and
each report multiplies her trust by ρ or by 1 − ρ. So she *rests*, and when the trial is over:

1. `proof` bounds her log-odds at every step, from what she would have heard.
2. If she would have stayed sure, each of her trusts takes all of its reports at once.
3. If that is in doubt, her steps are played after all. Should she turn out to have wavered enough to change
   what she said, the whole trial is played again with no one resting.
"""

import math

import numpy as np

from lagado.experiment.loop.proof import AWAKE, Rest, final_bounds
from lagado.experiment.loop.stepping import Cast, everyone, narrow, play_step
from lagado.rules.compiling import builder, helper, inlined, written_out
from lagado.rules.credence import CERTAIN, set_log_odds, settle
from lagado.rules.luck import SPAN
from lagado.rules.state import JOINT, Array, Claim, State
from lagado.rules.trust import BATCH, finish_learning, learn_in_certainty

MOST_HISTORY = 2**24  # agents × steps
_TRUST_ERROR = 5e-10  # the most by which a resting agent's ⟨τ⟩ can differ, were she barely sure throughout
_MARGIN = 2.0  # how many times as sure as that she must be to rest


@written_out
def play_with_rest(state: State, steps: int, furthest: float) -> bool:
    """Play the whole trial. If this returns False, the state is spoilt."""
    rest = _new_rest(state, steps, furthest)
    _play_the_awake(state, everyone(state), rest, np.empty(len(state.agents)), steps)
    bounds = final_bounds(state, rest, steps, furthest)
    _catch_up(state, rest.missed, bounds)
    return _replay(state, rest, bounds, steps)


@builder
def _new_rest(state: State, steps: int, furthest: float) -> Rest:
    since = np.empty(len(state.agents), np.int64)
    since.fill(AWAKE)
    shortest = 0.25
    for reach in state.reaches:
        if 2 / CERTAIN < abs(reach) < shortest:
            shortest = abs(reach)
    stances = np.empty((len(state.agents), -(-steps // SPAN) * SPAN))
    missed = np.zeros((len(state.sources), 2), np.int32)
    # A doubt of ε mixes in the trust that the opposite report would give, with weight ε × its odds.
    sure = steps * math.exp(furthest) / _TRUST_ERROR
    return Rest(since, stances, missed, 2 / shortest, max(sure, 4 / shortest))


@helper
def _play_the_awake(state: State, cast: Cast, rest: Rest, awake: Array, steps: int) -> None:
    awake.fill(1.0)
    for step in range(1, steps + 1):
        any_rests = False
        for number in cast.agents:
            if _goes_to_rest(state, number, rest, step):
                awake[number], any_rests = 0.0, True
        if any_rests:
            agents, blocks = narrow(cast, awake, state.listeners)
            cast = Cast(cast.agents[:agents], cast.blocks[:blocks], cast.lanes)
        if len(cast.agents) == 0:
            return
        play_step(state, cast, state.stances, step, False)


@inlined
def _goes_to_rest(state: State, number: int, rest: Rest, step: int) -> bool:
    """Note her stance. If she is sure, and has just grown surer, she rests from this step on."""
    stances = rest.stances[number]
    stances[step - 1] = stance = state.stances[number]
    if abs(stance) < rest.sure * _MARGIN or step == 1 or state.agents[number].trust_update == JOINT:
        return False
    if not 0 < stances[step - 2] / stance <= 1:
        return False
    rest.since[number] = step - 1
    stances[step:].fill(stance)
    return True


@helper
def _catch_up(state: State, missed: Array, bounds: Array) -> None:
    """Bring the agents who stayed sure to the end of the trial."""
    agents, count = state.agents, 0
    for number in range(len(state.sources)):
        source = state.sources[number]
        if bounds[source.listener] > 0:
            source.reports[0] += missed[number, 0]
            source.reports[1] += missed[number, 1]
            believed = Claim(agents[source.listener].leaning > 0)
            agreed, disagreed = missed[number, believed], missed[number, Claim(1) - believed]
            learn_in_certainty(source, agreed, disagreed, state.densities, count)
            state.reports[np.uint64(count)] = number
            count += 1
        if count == BATCH or number == len(state.sources) - 1:
            finish_learning(state.sources, state.densities, state.reports[:count])
            count = 0
    for number in range(len(agents)):
        if bounds[number] > 0:
            set_log_odds(agents, number, agents[number].leaning * bounds[number])
    settle(agents, state.stances, state.speakers[: len(agents)])


@builder
def _replay(state: State, rest: Rest, bounds: Array, steps: int) -> bool:
    """Play the steps that the agents in doubt missed. Return whether they would have said the same."""
    count, first = len(state.agents), steps
    for number in range(count):
        if not bounds[number] > 0:
            first = min(first, rest.since[number])
    behind, stances, cast = np.zeros(count), np.empty(count), everyone(state)
    for step in range(first + 1, steps + 1):
        any_joins = False
        for number in range(count):
            stances[number] = assumed = rest.stances[number, step - 1]
            if rest.since[number] < step and not bounds[number] > 0:
                if state.stances[number] * math.copysign(1.0, assumed) < rest.speaking:
                    return False
                any_joins |= behind[number] == 0
                behind[number] = 1.0
        if any_joins:
            cast = everyone(state)
            agents, blocks = narrow(cast, behind, state.listeners)
            cast = Cast(cast.agents[:agents], cast.blocks[:blocks], cast.lanes)
        play_step(state, cast, stances, step, False)
    return True
