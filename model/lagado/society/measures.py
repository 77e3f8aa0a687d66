"""What is measured of a society, overall and for each group.

This file and the three on evidence, following and events are compiled. They read `state`, which has an array
for each thing that an agent or a link has. There an agent is a number, and a link is a row. So
`state.beliefs[agent, IN_P]` is her credence, and the columns BELIEVES and DENIES are 1 if it is above 0.5,
or below it. docs/model.md defines each measure.
"""

import math

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.plan import EVERYONE
from lagado.engine.playing.trials import ONLY_THE_START
from lagado.engine.playing.trust import trust_by_side
from lagado.engine.state import BELIEVES, DENIES, IN_NOT_P, IN_P, LEANING, P, State, is_in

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
        group = EVERYONE + place  # Everyone comes first, and then groups 0, 1 and so on.
        start = state.start[place]
        mean, polarization = _mean_and_deviation(state, group)
        if state.step == 0:
            start[0], start[1] = mean, polarization
        if row != ONLY_THE_START:  # which is asked for when step 0 is not recorded
            values = _measures_of(state, group, mean, mean - start[0], polarization, polarization - start[1])
            for column in range(len(values)):
                state.outcomes[row, place * len(values) + column] = values[column]


@inlined
def _mean_and_deviation(state: State, group: int) -> tuple[float, float]:
    """Of the credences. Their standard deviation is the group's polarization."""
    agents = credence = squares = 0.0
    for agent in range(state.agent_count):
        if is_in(state, agent, group):
            agents, credence = agents + 1, credence + state.beliefs[agent, IN_P]
    mean = credence / agents
    for agent in range(state.agent_count):
        if is_in(state, agent, group):
            squares += (state.beliefs[agent, IN_P] - mean) ** 2
    return mean, math.sqrt(squares / agents)


@inlined
def _measures_of(
    state: State, group: int, mean: float, rise: float, polarization: float, change: float
) -> tuple[float, ...]:
    agents = error = extremity = believers = right = wrong = messages = settled_at = 0.0
    for agent in range(state.agent_count):
        if is_in(state, agent, group):
            belief = state.beliefs[agent]
            agents += 1
            error += belief[IN_NOT_P if state.truth == P else IN_P] ** 2
            extremity += abs(belief[IN_P] - belief[IN_NOT_P])
            believers += belief[BELIEVES]
            right += belief[LEANING] == state.truth
            wrong += belief[LEANING] == -state.truth
            settled_at = max(settled_at, float(state.changed_side_at[agent]))
    for speakers in range(len(state.sent)):
        messages += state.sent[speakers] if group in (speakers, EVERYONE) else 0
    links, allies, trust_in_allies, trust_in_opponents = _links_heard_by(state, group)
    true_consensus, false_consensus = 10 * right >= 9 * agents, 10 * wrong >= 9 * agents
    defined = 1.0 if agents else math.nan  # An empty group has no consensus, nor any lack of one.
    return (
        polarization,
        change,
        mean,
        rise,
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
        state.truth * rise,
        defined * (1.0 if 2 * right > agents else 0.0 if 2 * wrong > agents else 0.5),  # majority
        defined * settled_at,
        allies / links,  # homophily
        agents,
        links,
        1.0 if state.truth == P else 0.0,
    )


@inlined
def _links_heard_by(state: State, group: int) -> tuple[float, float, float, float]:
    """How many there are, how many come from allies, and the mean trust in allies and in opponents.

    A speaker is an ally if she leans the listener's way, and an opponent if she leans the other way.
    """
    links = allies = opponents = in_allies = in_opponents = 0.0
    for listener in range(state.agent_count):
        if is_in(state, listener, group):
            links += state.source_counts[listener] - 1  # One source is her inquiry.
            belief = state.beliefs[listener]
            believers, deniers, in_believers, in_deniers = trust_by_side(state, listener)
            allies += belief[BELIEVES] * believers + belief[DENIES] * deniers
            opponents += belief[BELIEVES] * deniers + belief[DENIES] * believers
            in_allies += belief[BELIEVES] * in_believers + belief[DENIES] * in_deniers
            in_opponents += belief[BELIEVES] * in_deniers + belief[DENIES] * in_believers
    return links, allies, in_allies / allies, in_opponents / opponents
