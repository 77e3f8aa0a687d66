"""What is measured of a society, overall and for each group.

This file and the three on evidence, following and events are compiled. They read `state`, which has an array
for each thing that an agent or a link has. There an agent is a number, and a link is a row.
"""

import math

from lagado.engine.compiling import inlined, kernel
from lagado.engine.plan import EVERYONE
from lagado.engine.state import IN_NOT_P, IN_P, LEANING, P, State, is_in, links_to
from lagado.engine.trust import TRUST

MEASURES = (
    *("polarization", "polarization_change", "mean_credence", "mean_credence_change", "messages", "brier"),
    *("believers", "extremity", "trust_in_allies", "trust_in_opponents"),
    *("true_consensus", "false_consensus", "split", "veritistic_value", "veritistic_value_change"),
    *("majority", "settled_at", "homophily", "agent_count", "link_count", "truth"),
)


def measure_columns(groups: list[str]) -> list[str]:
    """Everyone's measures, then each group's, which are such as `brier[liars]`."""
    return [*MEASURES, *(f"{name}[{group}]" for group in groups for name in MEASURES)]


@kernel
def measure(state: State, row: int) -> None:
    """Fill a row of `state.outcomes` with the `measure_columns`. One that is undefined is NaN."""
    for place in range(len(state.start)):
        values = _measures_of(state, EVERYONE + place, state.start[place])
        for column in range(len(values)):
            state.outcomes[row, place * len(values) + column] = values[column]


@inlined
def _measures_of(state: State, group: int, start: list[float]) -> tuple[float, ...]:
    agents = credence = error = extremity = believers = right = wrong = messages = settled_at = 0.0
    for agent in range(state.agent_count):
        if is_in(state, agent, group):
            belief, findings = state.beliefs[agent], state.counts[state.first_rows[agent]]
            agents += 1
            credence += belief[IN_P]
            error += belief[IN_NOT_P if state.truth == P else IN_P] ** 2
            extremity += abs(belief[IN_P] - belief[IN_NOT_P])
            believers += belief[LEANING] == P
            right += belief[LEANING] == state.truth
            wrong += belief[LEANING] == -state.truth
            messages += state.sent[agent] - findings[0] - findings[1]
            settled_at = max(settled_at, float(state.changed_side_at[agent]))
    mean, squares = credence / agents, 0.0
    for agent in range(state.agent_count):
        if is_in(state, agent, group):
            squares += (state.beliefs[agent, IN_P] - mean) ** 2
    polarization = math.sqrt(squares / agents)
    if state.step == 0:
        start[0], start[1] = mean, polarization
    links, allies, trust_in_allies, trust_in_opponents = _links_heard_by(state, group)
    true_consensus, false_consensus = 10 * right >= 9 * agents, 10 * wrong >= 9 * agents
    defined = 1.0 if agents else math.nan
    return (
        polarization,
        polarization - start[1],
        mean,
        mean - start[0],
        messages,
        error / agents,  # brier
        believers / agents,
        extremity / agents,
        trust_in_allies,
        trust_in_opponents,
        defined * true_consensus,
        defined * false_consensus,
        defined * (not (true_consensus or false_consensus)),  # split
        mean if state.truth == P else 1 - mean,  # veritistic_value
        state.truth * (mean - start[0]),
        defined * (1.0 if 2 * right > agents else 0.0 if 2 * wrong > agents else 0.5),  # majority
        defined * settled_at,
        allies / links,  # homophily
        agents,
        links,
        1.0 if state.truth == P else 0.0,
    )


@inlined
def _links_heard_by(state: State, group: int) -> tuple[float, float, float, float]:
    """How many there are, how many come from allies, and the mean trust in allies and in opponents."""
    links = allies = opponents = in_allies = in_opponents = 0.0
    for listener in range(state.agent_count):
        if is_in(state, listener, group):
            links += state.source_counts[listener] - 1
            leaning = state.beliefs[listener, LEANING]
            for link in links_to(state, listener):
                agreement = leaning * state.beliefs[state.speakers[link], LEANING]  # 1, -1, or 0 at 0.5
                is_ally = max(agreement, 0.0)
                is_opponent = is_ally - agreement
                allies, in_allies = allies + is_ally, in_allies + is_ally * state.means[link, TRUST]
                opponents, in_opponents = (
                    opponents + is_opponent,
                    in_opponents + is_opponent * state.means[link, TRUST],
                )
    return links, allies, in_allies / allies, in_opponents / opponents
