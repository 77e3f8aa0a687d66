"""Find the agents and links that a change covers. They go in `state.rows`, an agent by her inquiry."""

from typing import Any

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.drawing.sources import NOBODY, assign, open_gaps, remove_links, set_ends
from lagado.engine.plan import A_GROUP, A_LIST, EVERYONE, LINK_KEYS
from lagado.engine.state import State, is_in, links_to, sources_of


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
def list_covered(state: State, change: Any) -> int:
    count, of_links = 0, 0 <= change.key < LINK_KEYS
    for listener in _candidates(state, int(change.listeners)):
        if _listens(state, change, listener):
            for row in sources_of(state, listener):
                speaker, state.rows[count] = state.speakers[row], row
                count += (speaker != listener) == of_links and _covers(state, change.speakers, speaker)
    return count


@inlined
def keep_covered(state: State, change: Any, count: int) -> int:
    """Of so many links that are listed, bring those that it covers to the front."""
    rows, kept = state.rows, 0
    for i in range(count):
        row = rows[i]
        if _covers(state, change.speakers, state.speakers[row]) and _listens(
            state, change, state.listeners[row]
        ):
            rows[kept], rows[i] = row, rows[kept]
            kept += 1
    return kept


@inlined
def set_key(state: State, change: Any, count: int) -> None:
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
    """Leave `spare[0]` rows free after each agent's, so that she can gain links without moving the rest."""
    open_gaps(state)


@inlined
def add_missing_links(state: State, change: Any) -> int:
    """They get their ends, and nothing else yet."""
    gaps, heard_by, speakers, speaker_count, made = state.spare[0], state.spare[2], state.spare[3], 0, 0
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
