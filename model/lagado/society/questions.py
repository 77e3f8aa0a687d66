"""A series of questions: the answer to one is revealed, and another is asked of the same society."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lagado.engine.compiler.kernels import kernel
from lagado.engine.drawing.population import draw_truth
from lagado.engine.plan import JOINT, TRUST_UPDATE
from lagado.engine.playing.questions import close_question, draw_starting_beliefs, mix_densities
from lagado.engine.state import NOT_P, SILENT, P, State
from lagado.society.plumbing.agents.link import reopen_trust

if TYPE_CHECKING:
    from lagado.society.inquirer import Inquirer


def reveal(agent: Inquirer, truth: int) -> None:
    """She becomes certain of the truth, and each source's track record takes the place of her guesswork."""
    agent.credence = 1 if truth == P else 0
    for source in agent.sources:
        said = {P: source.said_p, NOT_P: source.said_not_p}
        reopen_trust(source)  # τ goes back to what it was as the question opened.
        for given in (P, NOT_P) if agent.trust_update == "joint" else (SILENT,):
            for _ in range(said[truth]):
                agent.reweigh(source, right=1, wrong=0, given=given)
            for _ in range(said[-truth]):
                agent.reweigh(source, right=0, wrong=1, given=given)


@kernel
def new_question(state: State) -> None:
    """Trust and parameters stay. The truth, the credences and all memory of reports start again."""
    for agent in range(state.agent_count):
        if state.traits[agent, TRUST_UPDATE] == JOINT:  # Her trust no longer hangs on the old answer.
            mix_densities(state, agent)
        close_question(state, agent)
    state.question += 1
    draw_truth(state)
    draw_starting_beliefs(state)
