"""Carry out a change. The agents and links that it covers go in `state.rows`, an agent by her inquiry.

The present change lies just past the end of `state.history`, and stays there if new links will need it.
"""

from typing import Any

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.methods import Methods
from lagado.engine.drawing.sources import NOBODY, assign, covers_inquiry, open_gaps, remove_links, set_ends
from lagado.engine.plan import A_GROUP, A_LIST, AGENT, EVERYONE, JOIN, NO_ONE
from lagado.engine.state import ABSENT, State, is_in, links_to, sources_of
from lagado.errors import InputError

NOBODY_STAYS = "an event removes every agent who is left, and a society needs one. Let fewer leave."


@inlined
def take_up_next_change(state: State) -> bool:
    """Make the next one of this step the present one. False if there is none, or if it is handed back."""
    plan = state.plan
    if state.step >= len(plan.eventful_steps) or not plan.eventful_steps[state.step]:
        return False
    while state.next_change < len(plan.changes):
        planned = plan.changes[state.next_change]
        since, state.next_change = state.step - planned.step, state.next_change + 1
        if since == 0 or (since > 0 and planned.every and since % planned.every == 0):
            state.history[state.history_length] = planned
            change, state.change_step = present_change(state), state.step
            change.step, change.agent_count = state.step, state.agent_count
            change.speakers = _holder_of(state, change.speakers)
            change.listeners = _holder_of(state, change.listeners)
            return not (state.hands_back and change.key <= JOIN)
    state.next_change = 0
    return False


@inlined
def _holder_of(state: State, selection: int) -> int:
    """If it is one name, the latest agent to have had it."""
    if selection < 0:
        return selection
    for number in range(state.agent_count - 1, state.founder_count - 1, -1):
        if state.name_numbers[number] == selection:
            return number
    return selection if selection < state.founder_count else NO_ONE


@inlined
def present_change(state: State) -> Any:
    return state.history[state.history_length]


@inlined
def _covers(state: State, change: Any, selection: int, number: int) -> bool:
    if selection >= 0:
        return number == selection
    if selection > A_LIST:
        return is_in(state, number, A_GROUP - selection)
    name = number if number < state.founder_count else state.name_numbers[number]
    is_listed = name != NO_ONE and state.plan.lists[A_LIST - selection, name] != 0
    return is_listed and number < change.agent_count and is_in(state, number, EVERYONE)


@inlined
def _candidates(state: State, selection: int) -> range:
    return range(selection, selection + 1) if selection >= 0 else range(0, state.agent_count)


@inlined
def picks(state: State, change: Any, number: int) -> bool:
    """Whether she is one of its agents, or of the listeners on its links."""
    return _covers(state, change, change.listeners, number) and is_in(state, number, EVERYONE)


@kernel
def list_picked(state: State) -> int:
    """Put the agents of the present change in `playing`, and return how many they are."""
    count = 0
    for number in range(state.agent_count):
        state.playing[count] = number
        count += picks(state, present_change(state), number)
    return count


@kernel
def mark_as_told(methods: Methods, state: State, number: int) -> None:
    """In place of a reveal, which Mesa's driver then makes."""
    state.scratch[0, number] = 1


@inlined
def dismiss(state: State, change: Any) -> None:
    """They go with all their links. Their numbers are not used again."""
    staying = 0
    for number in range(state.agent_count):
        if picks(state, change, number):
            state.groups[number], state.source_counts[number] = ABSENT, 0
        staying += state.groups[number] != ABSENT
    if not staying:
        raise InputError(NOBODY_STAYS)
    for listener in range(state.agent_count):
        for row in links_to(state, listener):
            if state.groups[state.speakers[row]] == ABSENT:
                state.speakers[row] = NOBODY
        remove_links(state, listener)


@inlined
def set_value(state: State, change: Any) -> None:
    count, of_links = 0, change.key >= 0 and state.plan.owners[change.key] != AGENT
    # Her inquiry is among her sources if no speaker is picked, or she alone is picked at both ends.
    picks_inquiry = change.speakers == EVERYONE or change.speakers == change.listeners >= 0
    of_inquiries = not of_links or (picks_inquiry and covers_inquiry(state, change.key))
    for listener in _candidates(state, int(change.listeners)):
        if picks(state, change, listener):
            for row in sources_of(state, listener):
                speaker, state.rows[count] = state.speakers[row], row
                fits = of_inquiries if speaker == listener else of_links
                count += fits and _covers(state, change, change.speakers, speaker)
    _set_listed(state, change, count)
    if of_links:
        _keep_in_history(state, change)


@kernel
def set_on_listed_links(state: State, count: int) -> None:
    """Make the present change, given the links that it covers. Finding a speaker's would scan them all."""
    _set_listed(state, present_change(state), count)
    _keep_in_history(state, present_change(state))


@inlined
def _keep_in_history(state: State, change: Any) -> None:
    """A repeat takes the place of the time before, so that the history stays short."""
    history, length = state.history, state.history_length
    if change.every:
        for place in range(length - 1, -1, -1):
            earlier = history[place]
            same_ends = earlier.speakers == change.speakers and earlier.listeners == change.listeners
            if same_ends and earlier.key == change.key:
                for later in range(place, length):
                    history[later] = history[later + 1]
                return
    state.history_length += 1


@inlined
def repeat_for_new_links(state: State, earlier: int, count: int) -> None:
    """Of so many links that are listed, those that it covers are brought to the front."""
    change, rows, kept = state.history[earlier], state.rows, 0
    for i in range(count):
        row = rows[i]
        speaker, listener = state.speakers[row], state.listeners[row]
        if _covers(state, change, change.speakers, speaker) and picks(state, change, listener):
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
        if picks(state, change, listener):
            for row in links_to(state, listener):
                if _covers(state, change, change.speakers, state.speakers[row]):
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
        speaker_count += _covers(state, change, change.speakers, number) and is_in(state, number, EVERYONE)
    for listener in _candidates(state, int(change.listeners)):
        if picks(state, change, listener):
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
