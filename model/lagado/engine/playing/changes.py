"""Carry out a change. The agents and links that it covers go in `state.rows`, an agent by her inquiry.

The present change lies just past the end of `state.history`, and stays there if new links will need it.
"""

from typing import Any

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.drawing.sources import NOBODY, assign, open_gaps, remove_links, set_ends
from lagado.engine.plan import A_GROUP, A_LIST, AGENT, EVERYONE
from lagado.engine.state import State, is_in, links_to, sources_of


@inlined
def take_up_next_change(state: State) -> bool:
    """Make the next one of this step the present one, if there is any."""
    changes = state.plan.changes
    if state.changes_made == len(changes) or changes[state.changes_made].step != state.step:
        return False
    state.history[state.history_length] = changes[state.changes_made]
    state.change_step, state.changes_made = state.step, state.changes_made + 1
    return True


@inlined
def present_change(state: State) -> Any:
    return state.history[state.history_length]


@inlined
def _covers(state: State, selection: int, number: int) -> bool:
    if selection >= 0:
        return number == selection
    if selection > A_LIST:
        return is_in(state, number, A_GROUP - selection)
    listed = state.plan.lists[A_LIST - selection]
    return number < len(listed) and listed[number] != 0 and is_in(state, number, EVERYONE)


@inlined
def _candidates(state: State, selection: int) -> range:
    return range(selection, selection + 1) if selection >= 0 else range(0, state.agent_count)


@inlined
def _listens(state: State, change: Any, number: int) -> bool:
    return _covers(state, change.listeners, number) and is_in(state, number, EVERYONE)


@inlined
def set_value(state: State, change: Any) -> None:
    count, of_links = 0, change.key >= 0 and state.plan.owners[change.key] != AGENT
    for listener in _candidates(state, int(change.listeners)):
        if _listens(state, change, listener):
            for row in sources_of(state, listener):
                speaker, state.rows[count] = state.speakers[row], row
                count += (speaker != listener) == of_links and _covers(state, change.speakers, speaker)
    _set_listed(state, change, count)
    state.history_length += of_links


@inlined
def repeat_for_new_links(state: State, earlier: int, count: int) -> None:
    """Of so many links that are listed, those that it covers are brought to the front."""
    change, rows, kept = state.history[earlier], state.rows, 0
    for i in range(count):
        row = rows[i]
        speaker, listener = state.speakers[row], state.listeners[row]
        if _covers(state, change.speakers, speaker) and _listens(state, change, listener):
            rows[kept], rows[i] = row, rows[kept]
            kept += 1
    _set_listed(state, change, kept)


@inlined
def _set_listed(state: State, change: Any, count: int) -> None:
    for i in range(count):
        state.row_programs[i], state.row_values[i] = change.program, change.value
        state.row_keys[i] = state.keys[state.rows[i]]
    assign(state, count, change.key, change.step)


@inlined
def cut_links(state: State, change: Any) -> None:
    for listener in _candidates(state, int(change.listeners)):
        if _listens(state, change, listener):
            for row in links_to(state, listener):
                if _covers(state, change.speakers, state.speakers[row]):
                    state.speakers[row] = NOBODY
            remove_links(state, listener)


@kernel
def spread_rows(state: State) -> None:
    """Leave `scratch[0]` rows free after each agent's, so that she can gain links without moving the rest."""
    open_gaps(state)


@inlined
def add_missing_links(state: State, change: Any) -> int:
    """They get their ends, and nothing else yet."""
    gaps, heard_by, speakers, speaker_count, made = state.scratch[0], state.scratch[2], state.scratch[3], 0, 0
    for number in range(state.agent_count):
        gaps[number], heard_by[number], speakers[speaker_count] = 0, NOBODY, number
        speaker_count += _covers(state, change.speakers, number) and is_in(state, number, EVERYONE)
    for listener in _candidates(state, int(change.listeners)):
        if _listens(state, change, listener):
            for row in sources_of(state, listener):
                heard_by[state.speakers[row]] = listener
            for i in range(speaker_count):
                state.links[made, 0], state.links[made, 1] = speakers[i], listener
                made += heard_by[speakers[i]] != listener
                gaps[listener] += heard_by[speakers[i]] != listener
    open_gaps(state)
    for i in range(made):
        listener = state.links[i, 1]
        state.rows[i] = row = state.first_rows[listener] + state.source_counts[listener]
        state.source_counts[listener] += 1
        set_ends(state, row, state.links[i, 0], listener)
    return made
