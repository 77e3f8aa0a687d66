"""`unfollow_below` and `rewire`: a listener drops those whom she distrusts, and may follow others."""

from lagado.engine.compiling import inlined, kernel
from lagado.engine.plan import REWIRE, UNFOLLOW_BELOW
from lagado.engine.rewiring import ANYONE, choose_strangers, list_sides, replace_links
from lagado.engine.state import LEANING, State, links_to
from lagado.engine.trust import TRUST
from lagado.society.events import open_links

NONE, RANDOM, LIKE_MINDED = range(3)


@kernel
def unfollow(state: State) -> None:
    """As a step ends. `state.rows` gathers the new links, and its free part lists those to be dropped."""
    state.change_step, new_links = state.step + 1, 0
    list_sides(state)
    for listener in range(state.agent_count):
        dropped = state.rows[new_links:]
        count = _list_distrusted(state, listener, dropped)
        if count:
            rewire = state.traits[listener, REWIRE]
            side = int(state.beliefs[listener, LEANING]) if rewire == LIKE_MINDED else ANYONE
            found = 0 if rewire == NONE else choose_strangers(state, listener, side, count)
            replace_links(state, listener, dropped[:count], found)
            new_links += found
    open_links(state, new_links)


@inlined
def _list_distrusted(state: State, listener: int, dropped: list[int]) -> int:
    """Put them in `dropped`, and return how many there are. A trust equal to the bar, as typed, stays."""
    least_trust = state.values[listener, UNFOLLOW_BELOW] * (1 - 1e-12)
    count = 0
    for link in links_to(state, listener):
        if state.means[link, TRUST] < least_trust:
            dropped[count] = link
            count += 1
    return count
