"""`unfollow_below` and `rewire`: a listener drops those whom she distrusts, and may follow others."""

from lagado.engine.compiler.kernels import kernel
from lagado.engine.plan import REWIRE, UNFOLLOW_BELOW
from lagado.engine.playing.rewiring import (
    ANYONE,
    choose_strangers,
    list_sides,
    list_trusted_less,
    replace_links,
)
from lagado.engine.state import LEANING, State
from lagado.society.events import open_links

NONE, RANDOM, LIKE_MINDED = range(3)


@kernel
def unfollow(state: State) -> None:
    """As a step ends. `state.rows` gathers the new links, and its free part lists those to be dropped."""
    state.change_step, new_links = state.step + 1, 0
    list_sides(state)
    for listener in range(state.agent_count):
        dropped = state.rows[new_links:]
        bar = state.values[listener, UNFOLLOW_BELOW] * (1 - 1e-12)  # A trust equal to it, as typed, stays.
        count = list_trusted_less(state, listener, bar, dropped)
        if count:
            rewire = state.traits[listener, REWIRE]
            side = int(state.beliefs[listener, LEANING]) if rewire == LIKE_MINDED else ANYONE
            found = 0 if rewire == NONE else choose_strangers(state, listener, side, count)
            replace_links(state, listener, dropped[:count], found)
            new_links += found
    open_links(state, new_links)
