"""`new_evidence`: a link that has spoken may speak again only once its speaker has learnt something new."""

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.drawing.luck import forbid_use
from lagado.engine.plan import NEW_EVIDENCE
from lagado.engine.state import NEVER, State, has_been_told, has_inquired, links_to

NONE, INQUIRY, COMMUNICATION, EITHER = range(4)


@inlined
def latest_evidence(state: State, agent: int) -> int:
    """The last step in which she learnt something that counts."""
    setting = state.traits[agent, NEW_EVIDENCE]
    found_at = NEVER if setting == COMMUNICATION else state.found_at[agent]
    told_at = NEVER if setting == INQUIRY else state.told_at[agent]
    return state.step if setting == NONE else max(found_at, told_at)


@kernel
def require_evidence(state: State) -> None:
    """Evidence from the step in which a link last spoke is new enough."""
    for agent in range(state.agent_count):
        state.evidence_at[agent] = latest_evidence(state, agent)
    for listener in range(state.agent_count):
        for link in links_to(state, listener):
            has_nothing_new = state.evidence_at[state.speakers[link]] < state.last_spoke[link]
            forbid_use(state, link, has_nothing_new)


@kernel
def note_evidence(state: State) -> None:
    """As a step ends, so that evidence counts from the step after it arrives."""
    for agent in range(state.agent_count):
        if has_inquired(state, agent):
            state.found_at[agent] = state.step
        if has_been_told(state, agent):
            state.told_at[agent] = state.step
