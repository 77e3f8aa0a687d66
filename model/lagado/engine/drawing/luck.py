"""Which sources are used in each step, and how their coins fall.

Both are drawn for a span of steps at a time, as the bits of a number. Step 1 is bit 0.
"""

import numpy as np

from lagado.engine.compiler.kernels import inlined, inlined_kernel, kernel
from lagado.engine.compiler.lanes import lowest_bit
from lagado.engine.drawing.chance import (
    BELOW_ONE,
    COIN,
    LUCK,
    USE,
    RandomKey,
    in_step,
    position,
    subkey,
    uniform,
)
from lagado.engine.state import State

SPAN = 32
WHOLE_SPAN = 2**SPAN - 1
_AT_ONCE = 64
_DIGITS, _USUAL_DIGITS = 52, 12


@inlined
def _span_of(step: int) -> int:
    return (step - 1) // SPAN


@inlined
def bit_of(step: int) -> int:
    return (step - 1) % SPAN


@inlined_kernel
def draw_uses(state: State) -> None:
    """Fill `uses` for the span that holds this step, unless it already is."""
    if state.span != _span_of(state.step):
        state.span = _span_of(state.step)
        _fill_uses(state, state.row_count, False)


@inlined
def redraw_uses(state: State, count: int) -> None:
    """For so many of `rows`, whose new chances are in `row_values`."""
    _fill_uses(state, count, True)
    for i in range(count):
        state.uses[state.rows[i]] = state.row_uses[i]


@kernel
def _fill_uses(state: State, count: int, of_listed: bool) -> None:
    """A few digits nearly always decide, and take no branch. Ties are then settled one by one."""
    keys, chances, uses, span = state.keys, state.chances, state.uses, state.span
    if of_listed:
        keys, chances, uses = state.row_keys, state.row_values, state.row_uses
    first_digit = position(USE, span * _DIGITS)
    for first in range(0, count, _AT_ONCE):
        some_keys, some_chances, some_uses, ties = keys[first:], chances[first:], uses[first:], 0
        for i in range(_AT_ONCE):
            goal, below, tied = _digits_of(some_chances[i]), 0, WHOLE_SPAN
            for pair in range(_USUAL_DIGITS // 2):
                goal, below, tied = _compare(goal, below, tied, subkey(some_keys[i], first_digit + pair))
            some_uses[i] = below
            ties |= int((tied != 0) & (goal != 0)) << i
        while ties:
            i, ties = lowest_bit(ties), ties & ties - 1
            some_uses[i] = successes(some_chances[i], some_keys[i], USE, span, WHOLE_SPAN)


@inlined
def forbid_use(state: State, row: int, forbidden: bool) -> None:
    """For this step alone."""
    state.uses[row] &= ~(int(forbidden) << bit_of(state.step))


@inlined_kernel
def happens(state: State, row: int, probability: float) -> bool:
    """Whether this source's coin comes up in this step, if it does so with this probability."""
    return successes(probability, state.keys[row], COIN, _span_of(state.step), 1 << bit_of(state.step)) != 0


@inlined_kernel
def luck_of(state: State, row: int, stream: int) -> float:
    return uniform(state.keys[row], position(LUCK, in_step(state.step) + stream))


@inlined
def successes(probability: float, key: RandomKey, what: int, span: int, steps: int) -> int:
    """Those of some steps of a span, as bits, whose random number is below the probability."""
    goal, below, at = _digits_of(probability), 0, position(what, span * _DIGITS)
    pairs = _USUAL_DIGITS // 2 if steps == WHOLE_SPAN else 2  # enough that one round nearly always decides
    while True:
        for pair in range(pairs):
            goal, below, steps = _compare(goal, below, steps, subkey(key, at + pair))
        if (steps == 0) | (goal == 0):
            return below
        at += pairs


@inlined
def _digits_of(probability: float) -> int:
    """Its binary digits, from the top bit down."""
    whole = np.floor(min(max(probability, 0.0), BELOW_ONE) * 2.0**_DIGITS)
    return int(np.float64(whole + 2.0**_DIGITS).view(np.int64)) << 64 - _DIGITS  # as in `chance.uniform`


@inlined
def _compare(goal: int, below: int, tied: int, luck: RandomKey) -> tuple[int, int, int]:
    """Compare two more digits of SPAN random numbers with the goal's, where they tie so far."""
    for half in range(2):
        digit = goal >> 63  # in every bit
        differs = int(np.int64(luck)) >> SPAN * half ^ digit
        goal, below, tied = goal << 1, below | tied & differs & digit, tied & ~differs
    return goal, below, tied
