"""Count up a group, for its measures to read."""

from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.lanes import Lanes, lane_of, load, spread
from lagado.engine.plan import EVERYONE
from lagado.engine.playing.trust import TRUST
from lagado.engine.state import BELIEVES, DENIES, State, is_in

# The columns of `state.surveys`. LEANERS has one for each side, and the last two one for each pair of sides.
SIZE, LINKS_HEARD, SENT, FOUND, LEANERS, LINKS, TRUSTS = 0, 1, 2, 3, 4, 6, 10


@inlined
def survey(state: State, place: int) -> None:
    """Everyone has place 0, and the groups follow. It lists the agents in `state.members`."""
    group, row, size, sources, sides = EVERYONE + place, state.surveys[place], 0, 0, spread(0.0)
    for number in range(state.agent_count):
        if is_in(state, number, group):
            state.members[size] = number
            size, sources = size + 1, sources + state.source_counts[number]
            sides = sides + load(state.beliefs[number], 0)
    state.member_count = size
    row[SIZE], row[LINKS_HEARD], row[SENT], row[FOUND] = size, sources - size, 0, 0
    _note(state, place, LEANERS, sides)
    for each in range(len(state.sent)):
        if group in (each, EVERYONE):
            row[SENT] += state.sent[each]
            row[FOUND] += state.found[each]
    if state.step or not state.shortcut:  # It takes only standard measures, which need no links at the start.
        _survey_links(state, place)


@inlined
def _survey_links(state: State, place: int) -> None:
    """Summing whole beliefs takes fewer instructions than picking two of their columns."""
    links_to_p = links_to_not_p = trust_of_p = trust_of_not_p = spread(0.0)
    for i in range(state.member_count):
        listener = state.members[i]
        links = trusts = other_trusts = spread(0.0)  # Two sums of trust overlap.
        row, end = state.first_rows[listener] + 1, state.first_rows[listener] + state.source_counts[listener]
        while row < end:
            belief = load(state.beliefs[state.speakers[row]], 0)
            trusts, other_trusts = other_trusts, trusts + belief * state.means[row, TRUST]
            links, row = links + belief, row + 1
        trusts = trusts + other_trusts
        believes, denies = state.beliefs[listener, BELIEVES], state.beliefs[listener, DENIES]
        links_to_p, links_to_not_p = links_to_p + links * believes, links_to_not_p + links * denies
        trust_of_p, trust_of_not_p = trust_of_p + trusts * believes, trust_of_not_p + trusts * denies
    _note(state, place, LINKS, links_to_p)
    _note(state, place, LINKS + 2, links_to_not_p)
    _note(state, place, TRUSTS, trust_of_p)
    _note(state, place, TRUSTS + 2, trust_of_not_p)


@inlined
def _note(state: State, place: int, column: int, beliefs: Lanes) -> None:
    """Of a sum of beliefs, the part that leans to p, and then the part that leans to not-p."""
    state.surveys[place, column] = lane_of(beliefs, BELIEVES)
    state.surveys[place, column + 1] = lane_of(beliefs, DENIES)
