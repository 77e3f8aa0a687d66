"""Credence, held so that it never rounds to certainty: only an agent who starts at 0 or 1 is past persuasion.

An agent's log-odds on p are `banked` + log(support[1] / support[0]). Reports multiply the supports, which
spill into `banked` before they can overflow.
"""

import math

import numpy as np

from lagado.rules.compiling import compiled, helper, inlined, rule
from lagado.rules.state import Array, Claim, Int, Record

# Evidence that cancels to within rounding leaves an agent at exactly 0.5, not on a side by accident.
_TIE = 1e-12
_LEAST_DOUBT = 1e-300
CERTAIN = 1e305  # the stance of an agent with no doubt at all


@inlined
def weigh(listener: Record, source: Record, claim: Claim) -> None:
    """A report multiplies its listener's odds on what it says by ⟨τ⟩ / (1 − ⟨τ⟩)."""
    support = listener.support[claim] * source.strength[claim]
    if _is_extreme(support):
        listener.banked += math.log(support) if claim else -math.log(support)
        support = 1.0
    listener.support[claim] = support


@rule
def update_credence(agents: Array, sources: Array, heard: Array, numbers: Array) -> None:
    """Weigh what these sources reported, if anything."""
    for number in numbers:
        if heard[number]:
            weigh(agents[sources[number].listener], sources[number], Claim(heard[number] > 0))


@inlined
def _is_extreme(positive: float) -> bool:
    """Whether it is outside 2^±256, by one test of its exponent."""
    return bool(np.uint64((np.float64(positive).view(np.int64) >> 52) - (1023 - 256)) >= 512)


@rule
def log_odds_of(agents: Array, number: Int) -> float:
    agent = agents[number]
    log_odds = agent.banked + math.log(agent.support[1] / agent.support[0])
    return 0.0 if abs(log_odds) < _TIE else log_odds


@compiled
def all_log_odds(agents: Array) -> Array:
    values = np.empty(len(agents))
    for number in range(len(agents)):
        values[number] = log_odds_of(agents, number)
    return values


@rule
def set_log_odds(agents: Array, number: Int, log_odds: float) -> None:
    agent = agents[number]
    agent.banked, agent.support[0], agent.support[1] = log_odds, 1.0, 1.0


@helper
def start_from(agent: Record, credence: float) -> None:
    agent.starting_belief, agent.banked, agent.support[0], agent.support[1] = (
        credence,
        0.0,
        1 - credence,
        credence,
    )
    if not 1e-70 < credence < 1:
        agent.banked, agent.support[0], agent.support[1] = math.log(credence / (1 - credence)), 1.0, 1.0


@rule
def settle(agents: Array, stances: Array, numbers: Array) -> None:
    """Fix the beliefs that the next step reads, so that all act on the same moment."""
    for number in numbers:
        agent = agents[number]
        against, pro = agent.support[0], agent.support[1]
        if agent.banked:
            log_odds = log_odds_of(agents, np.int64(number))
            doubt = (
                0.0 if abs(log_odds) == math.inf else max(math.exp(-min(abs(log_odds), 700.0)), _LEAST_DOUBT)
            )
            against, pro = (doubt, 1.0) if log_odds > 0 else (1.0, doubt)
        if abs(pro - against) < _TIE * pro:
            against = pro = 1.0
            set_log_odds(agents, np.int64(number), 0.0)
        agent.belief[0], agent.belief[1] = against / (against + pro), pro / (against + pro)
        agent.leaning = int(pro > against) - int(pro < against)
        stances[number] = agent.leaning * min((against + pro) / min(against, pro), CERTAIN)
