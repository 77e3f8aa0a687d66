"""A scenario's events on the Mesa driver.

The engine hands back each change that may call a user's Python, and it is then made as if by hand.
"""

import numpy as np

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.playing.changes import NOBODY_STAYS, list_picked, mark_as_told
from lagado.engine.state import State
from lagado.engine.timetable import Change
from lagado.errors import InputError
from lagado.society.events import apply_events, make_change
from lagado.society.plumbing.on_mesa.mirror import MirroredSociety


def has_events(state: State, step: int) -> bool:
    steps = state.plan.eventful_steps
    return step < len(steps) and bool(steps[step])


def _changes_in(state: State, step: int) -> Array:
    changes = state.plan.changes
    since, every = step - changes["step"], changes["every"]
    return changes[(since == 0) | (since > 0) & (every > 0) & (since % np.maximum(every, 1) == 0)]


def reserve_for_events(society: MirroredSociety, step: int) -> None:
    """After edits by hand, those of a step may make more links than was planned."""
    state = society.state
    if not has_events(state, step):
        return
    changes = _changes_in(state, step)
    newcomers = int(np.count_nonzero(changes["key"] == plan.JOIN))
    agents = state.agent_count + newcomers

    def most_picked(selection: int) -> int:
        if selection <= plan.A_LIST:
            return int(np.count_nonzero(state.plan.lists[plan.A_LIST - selection]))
        if selection <= plan.A_GROUP:
            groups = state.groups[: state.agent_count]
            return int(np.count_nonzero(groups == plan.A_GROUP - selection)) + newcomers
        return agents if selection == plan.EVERYONE else 1

    ends = changes[changes["key"] == plan.CONNECT][["speakers", "listeners"]].tolist()
    if pairs := sum(most_picked(speakers) * most_picked(listeners) for speakers, listeners in ends):
        society.editor.reserve(agents=newcomers, rows=newcomers + min(pairs, agents**2))


def play_events(society: MirroredSociety) -> None:
    apply_events(society.state)
    society.follow_links()
    finish_events(society)


def finish_events(society: MirroredSociety) -> None:
    """Those of this step, from the change that the engine has handed back, if any."""
    state, editor = society.state, society.editor
    if not state.next_change:
        return
    relinks = not {plan.CUT, plan.CONNECT}.isdisjoint(_changes_in(state, state.step)["key"].tolist())
    editor.in_event = True
    try:
        while state.next_change:
            _make_by_hand(society, Change(*state.history[state.history_length].tolist()))
            reserve_for_events(society, state.step)  # A newcomer's __init__ may have made links.
            apply_events(state)
            if relinks:
                society.follow_links()
    finally:
        editor.in_event, state.next_change = False, 0


def _make_by_hand(society: MirroredSociety, change: Change) -> None:
    state = society.state
    if change.key == plan.JOIN:
        newcomer = society.blueprint.newcomers[change.program]
        society.editor.add_agent(newcomer.name, newcomer.values)
    elif change.key == plan.NEW_QUESTION:
        society.editor.new_question(change.value)
    elif change.key == plan.REVEAL:
        state.reveal, state.scratch[0] = mark_as_told.using(society.methods), 0
        make_change(state)  # It says who is told.
        society.editor.reveal([society.by_number[number] for number in state.scratch[0].nonzero()[0]])
    else:
        picked = [society.by_number[number] for number in state.playing[: list_picked(state)].tolist()]
        if len(picked) == len(society.agents):
            raise InputError(NOBODY_STAYS)
        for agent in picked:
            agent.remove()
