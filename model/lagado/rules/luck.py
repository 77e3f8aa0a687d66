"""Which sources are used in each step, and how their coins fall.

Both are drawn for a span of steps at a time, as the bits of a number. Step 1 is bit 0.
"""

import numpy as np

from lagado.rules import chance
from lagado.rules.chance import Key
from lagado.rules.compiling import inlined, rule
from lagado.rules.lanes import bit_count
from lagado.rules.state import State

SPAN = 32
_DIGITS, _USUAL_DIGITS = 52, 12


@rule
def draw_luck(state: State, step: int) -> None:
    """Fill `uses` and `heads` for the span that holds this step, unless they already are."""
    span = (step - 1) // SPAN
    if state.span[0] == span * SPAN + 1:
        return
    state.span[0] = span * SPAN + 1
    use, coin = chance.position(chance.USE, span * _DIGITS), chance.position(chance.COIN, span * _DIGITS)
    # A few digits nearly always decide, and take no branch. Ties and coins are then finished one by one.
    for first in range(0, len(state.keys), 64):
        keys, chances, uses = state.keys[first : first + 64], state.chances[first:], state.uses[first:]
        reaches, unfinished = state.reaches[first:], 0
        for i in range(len(keys)):
            uses[i], tied = _below(chances[i], keys[i], use, _USUAL_DIGITS)
            unfinished |= int((tied != 0) | (reaches[i] == 0)) << i
        while unfinished:
            i = bit_count(~unfinished & unfinished - 1)
            unfinished &= unfinished - 1
            uses[i], _ = _below(chances[i], keys[i], use, _DIGITS)
            if reaches[i] == 0:
                bias = state.thresholds[first + i] if first + i < len(state.agents) else 0.5
                state.heads[first + i], _ = _below(bias, keys[i], coin, _DIGITS)


@inlined
def _below(probability: float, key: Key, first: int, digits: int) -> tuple[int, int]:
    """Compare SPAN random numbers with a probability at once, a binary digit at a time.

    Return, as bits, those that are below it and those that tie so far.
    """
    goal = np.int64(min(probability, chance.BELOW_ONE) * 2.0**_DIGITS)
    below, tied = 0, 2**SPAN - 1
    for pair in range(digits // 2):
        luck = np.int64(chance.subkey(key, first + pair))
        for half in range(2):
            digit = goal << (64 - _DIGITS + 2 * pair + half) >> 63  # in every bit
            differs = luck >> SPAN * half ^ digit
            below |= tied & differs & digit
            tied &= ~differs
        if digits == _DIGITS and not tied:
            break
    return below, tied
