"""Credence, held as log-odds so that only an agent who starts certain is beyond persuasion."""

import math

from lagado.rules.compiling import inlined, rule
from lagado.rules.state import Array, Record

# Evidence that cancels to within rounding leaves an agent at exactly 0.5, not on a side by accident.
_TIE = 1e-12
_LEAST_DOUBT = 1e-200
_LEAST_DOUBT_LOG_ODDS = -math.log(_LEAST_DOUBT)


@rule
def weigh_reports(agents: Array, sources: Array, said: Array, reporters: Array) -> None:
    """Each report multiplies its listener's odds on what it says by ⟨τ⟩ / (1 − ⟨τ⟩)."""
    for number in reporters:
        source, claim = sources[number], int(said[number] > 0)
        agent = agents[source.listener]
        support = agent.support[claim] * source.strength[claim]
        if not 1e-100 < support < 1e100:
            agent.log_odds += said[number] * math.log(support)
            support = 1.0
        agent.support[claim] = support


@rule
def update_credences(agents: Array, first: int, last: int) -> None:
    """Add the support that the reports gave to the log-odds."""
    for agent in agents[first:last]:
        if agent.support[1] != agent.support[0]:
            log_odds = agent.log_odds + math.log(agent.support[1] / agent.support[0])
            agent.log_odds = 0.0 if abs(log_odds) < _TIE else log_odds
        agent.support[0] = agent.support[1] = 1.0


@rule
def settle(agents: Array) -> None:
    """Fix the beliefs that the next step reads, so that all act on the same moment."""
    for agent in agents:
        if agent.log_odds != agent.settled_log_odds:
            certainty = abs(agent.log_odds)
            odds_against = math.exp(-certainty) if certainty < _LEAST_DOUBT_LOG_ODDS else 0.0
            claim = int(agent.log_odds > 0)
            agent.belief[claim] = 1 / (1 + odds_against)
            agent.belief[1 - claim] = odds_against * agent.belief[claim]
            _take_stance(agent)


@inlined
def start_from(agent: Record, credence: float) -> None:
    agent.starting_belief = agent.belief[1] = credence
    agent.belief[0] = 1 - credence
    agent.log_odds = math.log(credence / (1 - credence))
    agent.support[0] = agent.support[1] = 1.0
    _take_stance(agent)


@inlined
def _take_stance(agent: Record) -> None:
    agent.settled_log_odds = agent.log_odds
    agent.leaning = int(agent.log_odds > 0) - int(agent.log_odds < 0)
    certain = abs(agent.log_odds) == math.inf
    agent.doubt = 0.0 if certain else max(min(agent.belief[0], agent.belief[1]), _LEAST_DOUBT)
