"""Credence, held as log-odds so that it never rounds to certainty.

Whatever sets it writes `new_beliefs`. Others see the change once she has settled.
"""

import math

from lagado.engine.chance import ABOVE_ZERO, BELOW_ONE
from lagado.engine.compiling import inlined, inlined_kernel
from lagado.engine.plan import JOINT, STARTING_BELIEF, TRUST_UPDATE
from lagado.engine.state import IN_NOT_P, IN_P, LEANING, LOG_ODDS, State, sources_of
from lagado.engine.trust import mix_by_credence

# Evidence that cancels to within rounding leaves an agent at exactly 0.5, not on a side by accident.
_TIE = 1e-12


@inlined
def sign(value: float) -> int:
    return int(value > 0) - int(value < 0)


@inlined
def as_typed(doubt: float) -> float:
    """A hair more, so that equality counts as typed, whatever floating point makes of 1 − 0.7."""
    return doubt + min(1e-13 * doubt + 2.3e-16, 1e-3 * doubt)


@inlined_kernel
def set_log_odds(state: State, number: int, log_odds: float) -> None:
    size, belief = abs(log_odds), state.new_beliefs[number]
    if not size >= _TIE:
        if math.isnan(size):
            raise ValueError
        size = log_odds = 0.0
    odds = max(math.exp(-min(size, 700.0)), ABOVE_ZERO)
    favoured, other = min(1 / (1 + odds), BELOW_ONE), odds / (1 + odds)
    if size == math.inf:
        favoured, other = 1.0, 0.0
    swap = int(log_odds < 0)
    belief[LOG_ODDS], belief[LEANING] = log_odds, sign(log_odds)
    belief[IN_P + swap], belief[IN_NOT_P - swap] = favoured, other


@inlined_kernel
def set_credence(state: State, number: int, credence: float) -> None:
    set_log_odds(state, number, math.log(credence / (1 - credence)))
    if state.new_beliefs[number, LEANING]:  # It reads back to the last digit.
        state.new_beliefs[number, IN_P], state.new_beliefs[number, IN_NOT_P] = credence, 1 - credence


@inlined_kernel
def settle(state: State, number: int) -> None:
    belief = state.new_beliefs[number]
    for column in range(4):
        state.beliefs[number, column] = belief[column]
    if state.step == 0:
        state.values[number, STARTING_BELIEF], state.sides[number] = belief[IN_P], belief[LEANING]
    if state.step >= state.mix_from and state.traits[number, TRUST_UPDATE] == JOINT:
        for row in sources_of(state, number):
            mix_by_credence(state.means[row], belief[IN_P], belief[IN_NOT_P])


@inlined
def end_turn(state: State, number: int) -> None:
    settle(state, number)
    side = int(state.beliefs[number, LEANING])
    changed_at = state.step * (side != state.sides[number])
    state.changed_side_at[number], state.sides[number] = max(state.changed_side_at[number], changed_at), side
