"""`new_evidence`: a link that has spoken may speak again only once its speaker has learnt something new."""

from lagado.engine.compiler.kernels import kernel
from lagado.engine.drawing.luck import forbid_use
from lagado.engine.plan import NEW_EVIDENCE
from lagado.engine.state import AGAINST_P, FINDINGS, FOR_P, NEVER, State, links_to

NONE, INQUIRY, COMMUNICATION, EITHER = range(4)


@kernel
def require_evidence(state: State) -> None:
    """Evidence from the step in which a link last spoke is new enough."""
    latest = state.scratch[0]  # room for the step of each agent's latest evidence
    for agent in range(state.agent_count):
        setting = state.traits[agent, NEW_EVIDENCE]
        found_at, told_at = state.found_at[agent], state.told_at[agent]
        latest[agent] = max(
            NEVER if setting == COMMUNICATION else found_at, NEVER if setting == INQUIRY else told_at
        )
        if setting == NONE:
            latest[agent] = state.step
    for listener in range(state.agent_count):
        for link in links_to(state, listener):
            has_nothing_new = latest[state.speakers[link]] < state.last_spoke[link]
            forbid_use(state, link, has_nothing_new)


@kernel
def note_evidence(state: State) -> None:
    """As a step ends, so that evidence counts from the step after it arrives."""
    for agent in range(state.agent_count):
        tally = state.tallies[agent]
        state.found_at[agent] = state.step if tally[FINDINGS] else state.found_at[agent]
        state.told_at[agent] = state.step if tally[FOR_P] + tally[AGAINST_P] else state.told_at[agent]
