"""Events, and edits by hand. Each is one or more changes to the agents or links that it picks.

`engine/timetable.py` lists an event's changes: join, reveal, new question, agents' values, links, and leave.
"""

from lagado.engine.compiler.kernels import call, kernel
from lagado.engine.drawing.population import admit
from lagado.engine.drawing.sources import start_links
from lagado.engine.plan import CONNECT, CUT, JOIN, LEAVE, NEW_QUESTION, REVEAL
from lagado.engine.playing.changes import (
    add_missing_links,
    cut_links,
    dismiss,
    picks,
    present_change,
    repeat_for_new_links,
    set_value,
    take_up_next_change,
)
from lagado.engine.state import State


@kernel
def apply_events(state: State) -> None:
    """As a step begins, its events happen in the order written."""
    while take_up_next_change(state):
        make_change(state)


@kernel
def make_change(state: State) -> None:
    change = present_change(state)
    if change.key == JOIN:
        admit(state, change)
    elif change.key == REVEAL:
        for agent in range(state.agent_count):
            if picks(state, change, agent):
                call(state.reveal, None, state, agent)  # These two are in questions.py.
    elif change.key == NEW_QUESTION:
        state.base_rate = change.value
        call(state.new_question, state)
    elif change.key == CUT:
        cut_links(state, change)
    elif change.key == CONNECT:
        open_links(state, add_missing_links(state, change))
    elif change.key == LEAVE:
        dismiss(state, change)
    else:
        set_value(state, change)


@kernel
def open_links(state: State, new_links: int) -> None:
    """A new link takes what its pair would have had at the start, and then the changes made since."""
    start_links(state, new_links)
    for earlier_change in range(state.history_length):
        repeat_for_new_links(state, earlier_change, new_links)
