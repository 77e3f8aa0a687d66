"""Credence, held so that it never rounds to certainty.

Reports multiply her odds, which is quick. Where those would leave the range of a float, or she is given a
value, her log-odds take over. A change goes to `new_beliefs`, which others see once she settles.
"""

import math

import numpy as np

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined, inlined_kernel, kernel, seldom
from lagado.engine.compiler.lanes import load, store
from lagado.engine.drawing.chance import ABOVE_ZERO, BELOW_ONE
from lagado.engine.plan import INQUIRY_ACCURACY, JOINT, STARTING_BELIEF, TRUST_UPDATE
from lagado.engine.playing.trust import mix_by_credence
from lagado.engine.state import (
    BELIEVES,
    DENIES,
    DOUBT,
    IN_NOT_P,
    IN_P,
    LEANING,
    LOG_ODDS,
    ODDS,
    State,
    sources_of,
)

# Evidence that cancels to within rounding leaves an agent at exactly 0.5, not on a side by accident.
_TIE = 1e-12
_DOUBLINGS = 2  # the column of `evidence` for powers of two that would overflow the factors for and against


@inlined
def log_odds_of(belief: Array) -> float:
    return math.log(belief[ODDS]) if math.isnan(belief[LOG_ODDS]) else belief[LOG_ODDS]


@inlined
def _fill(belief: Array, log_odds: float, odds: float, in_p: float, in_not_p: float) -> None:
    believes, denies, doubt = int(odds > 1), int(odds < 1), min(in_p, in_not_p)
    belief[LOG_ODDS], belief[ODDS], belief[IN_P], belief[IN_NOT_P] = log_odds, odds, in_p, in_not_p
    belief[BELIEVES], belief[DENIES], belief[LEANING] = believes, denies, believes - denies
    # A hair less, so that equality with a threshold is as typed, whatever floating point makes of 1 − 0.7.
    belief[DOUBT] = doubt - min(1e-13 * doubt + 2.3e-16, 1e-3 * doubt)


@inlined
def _fill_from_odds(belief: Array, log_odds: float, odds: float) -> None:
    in_not_p = 1 / (1 + odds)
    _fill(belief, log_odds, odds, min(odds * in_not_p, BELOW_ONE), min(in_not_p, BELOW_ONE))


@kernel
def set_log_odds(state: State, number: int, log_odds: float) -> None:
    if math.isnan(log_odds):
        raise ValueError
    log_odds, belief = 0.0 if abs(log_odds) < _TIE else log_odds, state.new_beliefs[number]
    if math.isinf(log_odds):
        _fill(belief, log_odds, math.exp(log_odds), 1.0 * (log_odds > 0), 1.0 * (log_odds < 0))
    else:
        _fill_from_odds(belief, log_odds, min(max(math.exp(log_odds), ABOVE_ZERO), 1 / ABOVE_ZERO))


@inlined_kernel
def set_credence(state: State, number: int, credence: float) -> None:
    odds = credence / (1 - credence)
    if ABOVE_ZERO < credence < 1 and abs(odds - 1) >= _TIE:
        # The credence is kept as given, so that it reads back to the last digit.
        _fill(state.new_beliefs[number], math.nan, odds, credence, 1 - credence)
    else:
        set_log_odds(state, number, math.log(odds))


@inlined
def _exponent_of(value: float) -> int:
    """It is out of range for anything but a positive number."""
    return int(np.float64(value).view(np.int64) >> 52) - 1023


@inlined
def _mantissa_of(value: float) -> float:
    return np.int64(np.float64(value).view(np.int64) - (_exponent_of(value) << 52)).view(np.float64)


@inlined
def add_evidence(state: State, number: int, is_against: int, factor: float) -> None:
    """A factor on her odds for p, or for not-p. She takes it in later."""
    evidence = state.evidence[number]
    before, product = evidence[is_against], evidence[is_against] * factor
    if seldom(not -256 <= _exponent_of(product) < 256):
        doublings = _exponent_of(before) + _exponent_of(factor) if 0 < factor < math.inf else math.nan
        evidence[_DOUBLINGS] += (1 - 2 * is_against) * doublings
        product = _mantissa_of(before) * _mantissa_of(factor)
    evidence[is_against] = product


@inlined
def clear_evidence(state: State, number: int) -> None:
    state.evidence[number, 0], state.evidence[number, 1], state.evidence[number, _DOUBLINGS] = 1, 1, 0


@inlined
def take_in_evidence(state: State, number: int) -> None:
    evidence, belief = state.evidence[number], state.new_beliefs[number]
    factor, doublings = evidence[0] / evidence[1], evidence[_DOUBLINGS]
    clear_evidence(state, number)
    before, odds = belief[ODDS], belief[ODDS] * factor
    if (doublings != 0) | (max(odds, before) > 1e290) | (min(odds, before) < 1e-290) | (abs(odds - 1) < _TIE):
        set_log_odds(state, number, log_odds_of(belief) + math.log(factor) + doublings * math.log(2))
    elif factor != 1:
        _fill_from_odds(belief, math.nan, odds)


@inlined
def add_findings(state: State, number: int, net: int) -> None:
    """Show the ideal observer so many more of her findings for p than against it."""
    aptitude = state.aptitudes[number]
    if seldom(aptitude[0] != state.values[number, INQUIRY_ACCURACY]):
        note_aptitude(state, number)
    state.found[state.groups[number]] += net * aptitude[1] if net else 0.0  # The logit may be infinite.


@inlined
def note_aptitude(state: State, number: int) -> None:
    accuracy = state.values[number, INQUIRY_ACCURACY]
    state.aptitudes[number, 0], state.aptitudes[number, 1] = accuracy, math.log(accuracy / (1 - accuracy))


@inlined
def mix_trust(state: State, number: int) -> None:
    """The trust that is shown for a `joint` agent is her two, mixed by her new credence."""
    if state.traits[number, TRUST_UPDATE] == JOINT:
        belief = state.new_beliefs[number]
        for row in sources_of(state, number):
            mix_by_credence(state.means[row], belief[IN_P], belief[IN_NOT_P])


@inlined_kernel
def settle(state: State, number: int) -> None:
    belief = state.new_beliefs[number]
    store(state.beliefs[number], 0, load(belief, 0))
    if state.step == 0:
        state.values[number, STARTING_BELIEF], state.sides[number] = belief[IN_P], belief[LEANING]
    if state.step >= state.mix_from:
        mix_trust(state, number)


@inlined
def end_turn(state: State, number: int) -> None:
    side = int(state.new_beliefs[number, LEANING])
    changed_at = state.step * (side != state.sides[number])
    state.changed_side_at[number], state.sides[number] = max(state.changed_side_at[number], changed_at), side
    settle(state, number)
