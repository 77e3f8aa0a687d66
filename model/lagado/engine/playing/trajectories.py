"""Each agent's belief at each step, for `record = ["trajectories"]`."""

import math

from lagado.engine.compiler.kernels import kernel
from lagado.engine.playing.beliefs import log_odds_of
from lagado.engine.state import ABSENT, IN_P, State


@kernel
def note_beliefs(state: State) -> None:
    """The credence of an agent who is not there is NaN."""
    for agent in range(len(state.trajectories[state.step]) // 2):
        is_there = agent < state.agent_count and state.groups[agent] != ABSENT
        state.trajectories[state.step, 2 * agent] = state.beliefs[agent, IN_P] if is_there else math.nan
        state.trajectories[state.step, 2 * agent + 1] = log_odds_of(state.beliefs[agent]) if is_there else 0.0
