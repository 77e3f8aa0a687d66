"""Events, and edits by hand. Each is one or more changes: to one key, or a cut, or a connection."""

from lagado.engine.compiler.kernels import kernel
from lagado.engine.drawing.sources import start_links
from lagado.engine.plan import CONNECT, CUT, LINK_KEYS
from lagado.engine.playing.changes import add_missing_links, cut_links, keep_covered, list_covered, set_key
from lagado.engine.state import State


@kernel
def apply_events(state: State) -> None:
    """Those of this step, in the order written."""
    changes = state.plan.changes
    while state.changes_made < len(changes) and changes[state.changes_made].step == state.step:
        state.history[state.history_length] = changes[state.changes_made]
        make_change(state)
        state.changes_made += 1


@kernel
def make_change(state: State) -> None:
    """The one that has been put at the end of the history. It stays there if new links will need it."""
    change = state.history[state.history_length]
    state.change_step = change.step
    if change.key == CUT:
        cut_links(state, change)
    elif change.key == CONNECT:
        open_links(state, add_missing_links(state, change))
    else:
        set_key(state, change, list_covered(state, change))
        if 0 <= change.key < LINK_KEYS:  # It is one of a link's keys.
            state.history_length += 1


@kernel
def open_links(state: State, count: int) -> None:
    """A new link takes what its pair would have had at the start, and then the changes since."""
    start_links(state, count)
    for earlier in range(state.history_length):
        change = state.history[earlier]
        set_key(state, change, keep_covered(state, change, count))
