"""What a listener remembers of each source on this question. Only a run that needs it keeps it."""

from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES, load, store
from lagado.engine.plan import KEYS
from lagado.engine.state import (
    LAST_REPORT,
    REPORT,
    SAID_NOT_P,
    SAID_P,
    SILENT,
    State,
    sources_of,
)

_FIRST_PARAMETER = len(KEYS)


@kernel
def open_records(state: State, count: int) -> None:
    """For so many of `rows`, whose trust has just started from a prior."""
    for i in range(count):
        open_record(state, state.rows[i])


@inlined
def open_record(state: State, row: int) -> None:
    """Forget what it has reported, and note the trust to which a reveal will go back."""
    memory = state.memories[row]
    memory[LAST_REPORT] = memory[REPORT] = memory[SAID_P] = memory[SAID_NOT_P] = 0
    if state.has_questions:
        opening, density = state.opening_densities[row], state.densities[row]
        for at in range(0, state.plan.programs[state.priors[row]].size, LANES):
            store(opening, at, load(density, at))
        state.opening_unscaled[row] = state.unscaled[row, 0]


@kernel
def remember(state: State, first: int, last: int) -> None:
    """The agents at these turns of `playing` take in the reports in `heard`."""
    for turn in range(first, last):
        for row in sources_of(state, state.playing[turn]):
            state.memories[row, REPORT] = SILENT
    for i in range(state.heard_count):
        memory, denial = state.memories[state.heard[i]], state.denials[i]
        memory[LAST_REPORT] = memory[REPORT] = 1 - 2 * int(denial)
        memory[SAID_P + denial] += 1


@inlined
def show_parameters(state: State, first: int, last: int) -> None:
    """Of the agents at these turns of `playing`, to the others."""
    for key in range(_FIRST_PARAMETER, len(state.values[0])):
        for turn in range(first, last):
            state.old_values[state.playing[turn], key] = state.values[state.playing[turn], key]


@inlined
def note_findings(state: State, first: int, last: int) -> None:
    """Those in `heard`, for the agents at these turns of `playing`. Others see them as the turn ends."""
    for turn in range(first, last):
        state.new_findings[state.playing[turn]] = SILENT
    for i in range(state.finding_count):
        state.new_findings[state.listeners[state.heard[i]]] = 1 - 2 * int(state.denials[i] & 1)
