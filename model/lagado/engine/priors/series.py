"""Read a source's trust prior off a table, in place of working out a quadrature for each link.

The range of each drawn parameter is cut into pieces, and on each piece the nodes and weights are a Chebyshev
series in the parameters. `series_fitting.py` fits it. Its numbers are laid out as:

- for each of two axes: whether it is logarithmic, its low end, its pieces per unit, its pieces, its top order
- for each of the two axes, each term's order; then padding, up to whole lanes
- for each piece, and for 2 × LANES of its nodes and weights at a time, each term's coefficients

A LINEAR part has the same layout. It is a freeform with drawn heights, and its terms are those heights.
"""

import math
from typing import Any

import numpy as np

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined
from lagado.engine.compiler.lanes import LANES, load, spread, store
from lagado.engine.plan import LINEAR
from lagado.engine.playing.trust import TOTAL
from lagado.engine.state import State

AXES, AXIS_NUMBERS, ORDERS = 2, 5, 16
_PAIR = 2 * LANES
# A root of a weight is fitted: it is nearly as smooth as the log, and far cheaper to undo.
_SQUARINGS = 4
ROOT = 2**_SQUARINGS
# The working registers hold each axis's polynomials, then each source's piece, then one for each term.
_PIECE = AXES * ORDERS
REGISTERS_BEFORE_TERMS = _PIECE + 1


@inlined
def header_length(terms: int) -> int:
    return (AXES * (AXIS_NUMBERS + terms) + LANES - 1) // LANES * LANES


@inlined
def sum_series(state: State, prior: Any, part: Any, rows: Array, filled: int) -> None:
    """Write the part's weights, and its nodes if they are not shared, `filled` places into each trust."""
    terms, width, working = part.term_count, part.width, state.registers[state.plan.register_count :]
    pieces, basis, shares = working[_PIECE], working[REGISTERS_BEFORE_TERMS:], state.registers[part.share]
    for i in range(len(rows)):
        pieces[i] = 0
    if part.kind == LINEAR:
        _normalise_heights(state, part, basis, len(rows))
    else:
        _evaluate_terms(state, part, working, len(rows))
    table, with_nodes = state.plan.numbers[part.numbers + header_length(terms) :], prior.shared_nodes < 0
    is_root, first_node = part.kind != LINEAR, prior.width + filled
    # Two sets of lanes at a time, so that the processor can overlap their sums.
    for lane in range(0 if with_nodes else width - width % _PAIR, 2 * width, _PAIR):
        for i in range(len(rows)):
            at, low, high = (int(pieces[i]) * 2 * width + lane) * terms, spread(0.0), spread(0.0)
            for term in range(terms):
                low = low + load(table, at + term * _PAIR) * basis[term, i]
                high = high + load(table, at + term * _PAIR + LANES) * basis[term, i]
            density = state.densities[rows[i]]
            for half in range(2):
                value, place = high if half else low, lane + half * LANES
                if place >= width:
                    if is_root:
                        for _ in range(_SQUARINGS):
                            value = value * value
                    store(density, filled + place - width, value * (shares[i] * TOTAL))
                elif with_nodes:
                    store(density, first_node + place, value)


@inlined
def _normalise_heights(state: State, part: Any, basis: Array, count: int) -> None:
    """So that the area under them is 1, with the segments counted as 1 wide."""
    heights, last = state.plan.arguments[part.arguments :], part.term_count - 1
    for i in range(count):
        area = -(state.registers[heights[0], i] + state.registers[heights[last], i]) / 2
        for term in range(last + 1):
            area += state.registers[heights[term], i]
        for term in range(last + 1):
            basis[term, i] = state.registers[heights[term], i] / area


@inlined
def _evaluate_terms(state: State, part: Any, working: Array, count: int) -> None:
    numbers = state.plan.numbers[part.numbers :]
    for axis in range(AXES):
        for i in range(count):
            working[axis * ORDERS, i] = 1
        if axis < part.argument_count:
            drawn = state.registers[state.plan.arguments[part.arguments + axis]][:count]
            _chebyshev(drawn, numbers[axis * AXIS_NUMBERS :], working[_PIECE], working[axis * ORDERS :])
    orders = numbers[AXES * AXIS_NUMBERS :]
    for term in range(part.term_count):
        first, second = working[int(orders[term])], working[ORDERS + int(orders[part.term_count + term])]
        product = working[REGISTERS_BEFORE_TERMS + term]
        for i in range(count):
            product[i] = first[i] * second[i]


@inlined
def _chebyshev(values: Array, axis: Array, piece_numbers: Array, out: Array) -> None:
    """Find each value's piece. Row k of `out` gets the polynomial T_k of its place there, from -1 to 1."""
    logarithmic, low, density, pieces, top_order, x = axis[0], axis[1], axis[2], axis[3], int(axis[4]), out[1]
    for i in range(len(values)):
        place = ((math.log(values[i]) if logarithmic else values[i]) - low) * density
        piece = min(max(np.floor(place), 0.0), pieces - 1)
        piece_numbers[i] = piece_numbers[i] * pieces + piece
        x[i] = 2 * (place - piece) - 1
    for order in range(2, top_order + 1):
        new, old, older = out[order], out[order - 1], out[order - 2]
        for i in range(len(values)):
            new[i] = 2 * x[i] * old[i] - older[i]
