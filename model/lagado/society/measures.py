"""What is measured of a society: of everyone, and of each group. A measure that is undefined is NaN.

Each is a function of the `group`, and is compiled if it can be. It can loop over the group, and read any
other measure, as in `group.mean_credence`. If it asks for `start`, that has each measure as it was at step 0.
`plumbing/measuring/group.py` lists what else a group has.
"""

import math

import numpy as np

from lagado.engine.state import NO_SIDE, NOT_P, P
from lagado.society.plumbing.measuring.group import MEASURES, Group, even_if_empty, measure


@measure
def polarization(group: Group) -> float:
    """The standard deviation of the credences."""
    squares = 0.0
    for agent in group:
        squares += (agent.credence - group.mean_credence) ** 2
    return math.sqrt(squares / group.size)


@measure
def polarization_change(group: Group, start: Group) -> float:
    return group.polarization - start.polarization


@measure
def mean_credence(group: Group) -> float:
    total = 0.0
    for agent in group:
        total += agent.credence
    return total / group.size


@measure
def mean_credence_change(group: Group, start: Group) -> float:
    return group.mean_credence - start.mean_credence


@even_if_empty
def messages(group: Group) -> float:
    return group.messages_sent


@measure
def brier(group: Group) -> float:
    """The mean square of the credence in the falsehood."""
    total = 0.0
    for agent in group:
        total += agent.credence_in(-group.answer) ** 2
    return total / group.size


@measure
def believers(group: Group) -> float:
    return group.leaning_to(P) / group.size


@measure
def extremity(group: Group) -> float:
    total = 0.0
    for agent in group:
        total += abs(agent.credence_in(P) - agent.credence_in(NOT_P))
    return total / group.size


@measure
def trust_in_allies(group: Group) -> float:
    """The mean ⟨τ⟩ on the links that they hear from speakers who lean their way."""
    return (group.trust(P, P) + group.trust(NOT_P, NOT_P)) / (group.links(P, P) + group.links(NOT_P, NOT_P))


@measure
def trust_in_opponents(group: Group) -> float:
    return (group.trust(P, NOT_P) + group.trust(NOT_P, P)) / (group.links(P, NOT_P) + group.links(NOT_P, P))


@measure
def true_consensus(group: Group) -> float:
    return 10 * group.leaning_to(group.answer) >= 9 * group.size


@measure
def false_consensus(group: Group) -> float:
    return 10 * group.leaning_to(-group.answer) >= 9 * group.size


@measure
def split(group: Group) -> float:
    return 1 - group.true_consensus - group.false_consensus


@measure
def veritistic_value(group: Group) -> float:
    """The mean credence in the truth."""
    return group.mean_credence if group.answer == P else 1 - group.mean_credence


@measure
def veritistic_value_change(group: Group, start: Group) -> float:
    return group.veritistic_value - start.veritistic_value


@measure
def majority(group: Group) -> float:
    """1 if most lean to the truth, 0 if most lean to the falsehood, and otherwise 0.5."""
    if 2 * group.leaning_to(group.answer) > group.size:
        return 1.0
    return 0.0 if 2 * group.leaning_to(-group.answer) > group.size else 0.5


@measure
def settled_at(group: Group) -> float:
    """The last step in which anyone changed side."""
    last = 0
    for agent in group:
        last = max(last, agent.changed_side_at)
    return last


@measure
def homophily(group: Group) -> float:
    return (group.links(P, P) + group.links(NOT_P, NOT_P)) / group.links_heard


@even_if_empty
def agent_count(group: Group) -> float:
    return group.size


@even_if_empty
def link_count(group: Group) -> float:
    return group.links_heard


@even_if_empty
def truth(group: Group) -> float:
    return group.answer == P


@measure
def ideal_value(group: Group) -> float:
    """The credence in the truth of an observer who starts at 0.5, and sees all that they have found."""
    return 1 / (1 + np.exp(-group.answer * group.log_odds_found))


@measure
def alignment(group: Group) -> float:
    """How far the sides are those of the question before: the absolute value of Pearson's correlation."""
    n = now = then = now_squared = then_squared = product = 0
    for agent in group:
        if agent.former_leaning != NO_SIDE:
            x, y = agent.leaning, agent.former_leaning
            n, now, then, product = n + 1, now + x, then + y, product + x * y
            now_squared, then_squared = now_squared + x * x, then_squared + y * y
    spreads = float(n * now_squared - now * now) * (n * then_squared - then * then)
    return abs(n * product - now * then) / math.sqrt(spreads)


def measure_columns(groups: list[str]) -> list[str]:
    """Everyone's measures, then each group's, which are such as `brier[liars]`."""
    return [*MEASURES, *(f"{name}[{group}]" for group in groups for name in MEASURES)]
