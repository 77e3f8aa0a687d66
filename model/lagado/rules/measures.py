"""What is measured of a society, overall and for each group."""

import math

from lagado.rules.compiling import helper, inlined, rule
from lagado.rules.state import Array, Record, State
from lagado.rules.trust import mean_trust

MEASURES = (
    "polarization",
    "polarization_change",
    "mean_credence",
    "mean_credence_change",
    "messages",
    "brier",
    "believers",
    "extremity",
    "trust_in_allies",
    "trust_in_opponents",
    "true_consensus",
    "false_consensus",
    "split",
)
_EVERYONE = -1


def measure_columns(groups: list[str]) -> list[str]:
    """The names of all rows of `measure`, end to end. A group's are such as `brier[liars]`."""
    return [*MEASURES, *(f"{name}[{group}]" for group in groups for name in MEASURES)]


@rule
def measure(state: State, out: Array) -> None:
    """Row 0 of `out` gets the MEASURES of everyone, and row 1 + g those of group g. Undefined is NaN."""
    for row in range(len(out)):
        _measure_group(state, row - 1, out[row])


@inlined
def _belongs(agent: Record, group: int) -> bool:
    return (group == _EVERYONE) | (group == agent.group)


@helper
def _measure_group(state: State, group: int, out: Array) -> None:
    members = credence = start = brier = extremity = believers = deniers = 0.0
    for agent in state.agents:
        if _belongs(agent, group):
            members += 1
            credence += agent.belief[1]
            start += agent.starting_belief
            brier += agent.belief[0] ** 2
            extremity += abs(agent.belief[1] - agent.belief[0])
            believers += agent.leaning > 0
            deniers += agent.leaning < 0
    mean, start_mean = credence / members, start / members
    squares = start_squares = 0.0
    for agent in state.agents:
        if _belongs(agent, group):
            squares += (agent.belief[1] - mean) ** 2
            start_squares += (agent.starting_belief - start_mean) ** 2
    polarization = math.sqrt(squares / members)
    true_consensus, false_consensus = 10 * believers >= 9 * members, 10 * deniers >= 9 * members
    messages, allies, opponents = _measure_links(state, group)
    defined = 1.0 if members else math.nan
    values = (
        polarization,
        polarization - math.sqrt(start_squares / members),
        mean,
        mean - start_mean,
        messages,
        brier / members,
        believers / members,
        extremity / members,
        allies,
        opponents,
        defined * true_consensus,
        defined * false_consensus,
        defined * (not (true_consensus or false_consensus)),
    )
    for column, value in enumerate(values):
        out[column] = value


@helper
def _measure_links(state: State, group: int) -> tuple[float, float, float]:
    """The messages that the group sent, and the mean trust that it places in allies and in opponents."""
    messages = allies = opponents = 0
    in_allies = in_opponents = 0.0
    for link in state.sources[len(state.agents) :]:
        speaker, listener = state.agents[link.speaker], state.agents[link.listener]
        if _belongs(speaker, group):
            messages += link.reports[0] + link.reports[1]
        if _belongs(listener, group):
            trust, agreement = (
                mean_trust(state.agents, link, state.densities),
                speaker.leaning * listener.leaning,
            )
            allies += agreement > 0
            opponents += agreement < 0
            in_allies += trust * (agreement > 0)
            in_opponents += trust * (agreement < 0)
    return float(messages), in_allies / allies, in_opponents / opponents
