"""Read a source's trust prior off a table, in place of working out a quadrature rule for each link.

The range of each drawn parameter is cut into pieces, and on each piece the rule's nodes and weights are a
Chebyshev series in the parameters. `lagado.planning.series` fits it. Its numbers are laid out as:

- for each of two axes: whether it is logarithmic, its low end, its pieces per unit, its pieces, its top order
- for each of the two axes, each term's order
- for each piece, and for LANES nodes or weights at a time, each term's coefficients
"""

import math

import numpy as np

from lagado.rules.compiling import helper, inlined
from lagado.rules.lanes import LANES, Lanes, load, multiply_add, spread, store
from lagado.rules.plan import Library
from lagado.rules.state import Array, Record

AXES, AXIS_NUMBERS, ORDERS = 2, 5, 16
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
    terms, width, last = part.term_count, part.width, len(sources) - 1
    _evaluate_terms(library, part, registers, len(sources))
    pieces, basis = (
        registers[library.registers + _PIECE],
        registers[library.registers + REGISTERS_BEFORE_TERMS :],
    )
    table, size = library.numbers[part.numbers + AXES * (AXIS_NUMBERS + terms) :], 2 * width * terms
    shares = registers[part.share]
    # Four sources at a time, so that the processor can overlap their sums.
    for first in range(0, len(sources), 4):
        i, j, k, m = (
            _clipped(first, last),
            _clipped(first + 1, last),
            _clipped(first + 2, last),
            _clipped(first + 3, last),
        )
        at_i, at_j, at_k, at_m = (
            int(pieces[i]) * size,
            int(pieces[j]) * size,
            int(pieces[k]) * size,
            int(pieces[m]) * size,
        )
        for lane in range(0 if with_nodes else width, 2 * width, LANES):
            a = b = c = d = spread(0.0)
            for term in range(terms):
                at, factors = lane * terms + term * LANES, basis[term]
                a = multiply_add(load(table, at_i + at), spread(factors[i]), a)
                b = multiply_add(load(table, at_j + at), spread(factors[j]), b)
                c = multiply_add(load(table, at_k + at), spread(factors[k]), c)
                d = multiply_add(load(table, at_m + at), spread(factors[m]), d)
            _put(a, sources[i], shares[i], lane, width, filled, out)
            _put(b, sources[j], shares[j], lane, width, filled, out)
            _put(c, sources[k], shares[k], lane, width, filled, out)
            _put(d, sources[m], shares[m], lane, width, filled, out)


@inlined
def _clipped(index: int, last: int) -> np.uint64:
    return np.uint64(min(index, last))


@inlined
def _put(value: Lanes, source: Record, share: float, lane: int, width: int, filled: int, out: Array) -> None:
    if lane < width:
        store(out, source.nodes + filled + lane, value)
    else:
        for _ in range(_SQUARINGS):
            value = value * value
        store(out, source.weights + filled + lane - width, value * spread(share))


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
