"""`unfollow_below` and `rewire`: a listener drops those whom she distrusts, and may follow others."""

from lagado.engine.compiler.kernels import kernel
from lagado.engine.plan import LIKE_MINDED, NO_REWIRING, REWIRE, UNFOLLOW_BELOW
from lagado.engine.playing.rewiring import (
    ANYONE,
    begin_rewiring,
    choose_strangers,
    links_trusted_less,
    replace_links,
)
from lagado.engine.state import LEANING, State
from lagado.society.events import open_links


@kernel
def unfollow(state: State) -> None:
    """As a step ends. She follows as many strangers as she drops speakers, if she can find them."""
    begin_rewiring(state)
    for listener in range(state.agent_count):
        dropped = links_trusted_less(state, listener, state.values[listener, UNFOLLOW_BELOW])
        if len(dropped) > 0:
            rewire = state.traits[listener, REWIRE]
            side = state.beliefs[listener, LEANING] if rewire == LIKE_MINDED else ANYONE
            strangers = 0 if rewire == NO_REWIRING else choose_strangers(state, listener, side, len(dropped))
            replace_links(state, listener, dropped, strangers)
    open_links(state, state.new_links)
