"""Read a source's trust prior off a table, in place of working out a quadrature rule for each link.

The range of each drawn parameter is cut into pieces, and on each piece the rule's nodes and weights are a
Chebyshev series in the parameters. `lagado.planning.series` fits it. Its numbers are laid out as:

- for each of two axes: whether it is logarithmic, its low end, its pieces per unit, its pieces, its top order
- for each of the two axes, each term's order
- for each piece, and for 2 × LANES of its nodes and weights at a time, each term's coefficients
"""

import math

import numpy as np

from lagado.rules.compiling import helper, inlined
from lagado.rules.lanes import LANES, Lanes, load, multiply_add, spread, store
from lagado.rules.plan import Library
from lagado.rules.state import Array, Record

AXES, AXIS_NUMBERS, ORDERS = 2, 5, 16
_PAIR = 2 * LANES
# A root of a weight is fitted: it is nearly as smooth as the log, and far cheaper to undo.
_SQUARINGS = 4
ROOT = 2**_SQUARINGS
# The spare registers hold each axis's polynomials, then each source's piece, then one for each term.
_PIECE = AXES * ORDERS
REGISTERS_BEFORE_TERMS = _PIECE + 1


@helper
def sum_series(
    library: Library,
    part: Record,
    registers: Array,
    sources: Array,
    filled: int,
    with_nodes: bool,
    out: Array,
) -> None:
    """Write the part's weights, and its nodes if they are not shared, `filled` places into each trust."""
    terms, width = part.term_count, part.width
    _evaluate_terms(library, part, registers, len(sources))
    pieces, shares = registers[library.registers + _PIECE], registers[part.share]
    basis = registers[library.registers + REGISTERS_BEFORE_TERMS :]
    table = library.numbers[part.numbers + AXES * (AXIS_NUMBERS + terms) :]
    # Two sets of lanes at a time, so that the processor can overlap their sums.
    for lane in range(0 if with_nodes else width - width % _PAIR, 2 * width, _PAIR):
        for i in range(len(sources)):
            at, low, high = (int(pieces[i]) * 2 * width + lane) * terms, spread(0.0), spread(0.0)
            end, term = at + terms * _PAIR, np.uint64(0)
            while at < end:
                factor = spread(basis[term, i])
                low = multiply_add(load(table, at), factor, low)
                high = multiply_add(load(table, at + LANES), factor, high)
                at, term = at + _PAIR, term + np.uint64(1)
            source = sources[i]
            nodes, weights = source.nodes + filled, source.weights + filled - width
            for value, place in ((low, lane), (high, lane + LANES)):
                if place >= width:
                    store(out, weights + place, _unrooted(value) * spread(shares[i]))
                elif with_nodes:
                    store(out, nodes + place, value)


@inlined
def _unrooted(value: Lanes) -> Lanes:
    for _ in range(_SQUARINGS):
        value = value * value
    return value


@helper
def _evaluate_terms(library: Library, part: Record, registers: Array, count: int) -> None:
    numbers, spare = library.numbers[part.numbers :], registers[library.registers :]
    spare[_PIECE].fill(0.0)
    for axis in range(AXES):
        spare[axis * ORDERS].fill(1.0)
        if axis < part.argument_count:
            drawn = registers[library.arguments[part.arguments + axis], :count]
            _chebyshev(drawn, numbers[axis * AXIS_NUMBERS :], spare[_PIECE], spare[axis * ORDERS :])
    orders = numbers[AXES * AXIS_NUMBERS :]
    for term in range(part.term_count):
        first, second = spare[int(orders[term])], spare[ORDERS + int(orders[part.term_count + term])]
        product = spare[REGISTERS_BEFORE_TERMS + term]
        for i in range(count):
            product[i] = first[i] * second[i]


@helper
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
