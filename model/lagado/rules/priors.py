"""Give each source the trust that it starts with."""

import math

from lagado.rules.chance import PRIOR
from lagado.rules.compiling import helper
from lagado.rules.draws import batch_end, run_program
from lagado.rules.lanes import LANES, load, multiply_add, spread, store
from lagado.rules.plan import SERIES, Library
from lagado.rules.quadrature import discretise
from lagado.rules.state import JOINT, Array, Record, State
from lagado.rules.trust import DEBT_UNIT, SMALL, ratio, reweigh

# A series has at most two variables. Its numbers begin with four for each (see planning.series), then two
# orders for each term, and then each term's coefficients for the nodes and for the weights.
AXIS_NUMBERS = 4
MOST_ORDER = 64
SERIES_REGISTERS = 2 * MOST_ORDER

_MOST_DEBT = 10**9


@helper
def draw_priors(library: Library, programs: Array, state: State, registers: Array) -> None:
    """Fill each source's density, by its own program."""
    first = 0
    while first < len(programs):
        last = batch_end(programs, first)
        program, sources = library.programs[programs[first]], state.sources[first:last]
        run_program(library, programs[first], PRIOR, state.keys[first:last], registers)
        filled = 0
        for part in library.parts[program.parts : program.parts + program.part_count]:
            if part.kind == SERIES:
                _sum_series(library, part, registers, sources, filled, state.densities)
            else:
                _discretise_each(library, part, registers, sources, filled, state)
            filled += part.width
        for source in sources:
            _finish(source, state)
        first = last


@helper
def _finish(source: Record, state: State) -> None:
    source.strength[0] = source.strength[1] = ratio(*reweigh(state.densities, source, 1, 1.0, 1.0))
    if source.trust_update == JOINT:
        for at in range(source.start + source.width, source.start + 2 * source.width):
            state.densities[at + source.width] = state.densities[at]
            if len(state.debts):
                state.debts[at + source.width] = state.debts[at]


@helper
def _sum_series(
    library: Library, part: Record, registers: Array, sources: Array, filled: int, densities: Array
) -> None:
    """Read each source's Gauss rule off a Chebyshev series in the prior's drawn parameters."""
    numbers, terms, width = library.numbers, part.term_count, part.width
    orders = part.numbers + 2 * AXIS_NUMBERS
    coefficients = orders + 2 * terms
    spare = registers[library.registers :]
    for axis in range(2):
        drawn = library.arguments[part.arguments + axis] if axis < part.argument_count else part.share
        scaling = numbers[part.numbers + axis * AXIS_NUMBERS :]
        _chebyshev(registers[drawn], scaling, len(sources), spare[axis * MOST_ORDER :])
    basis = spare[SERIES_REGISTERS:]
    for term in range(terms):
        first, second = (
            spare[int(numbers[orders + term])],
            spare[MOST_ORDER + int(numbers[orders + terms + term])],
        )
        for i in range(len(sources)):
            basis[term, i] = first[i] * second[i]
    for i in range(len(sources)):
        source = sources[i]
        for lane in range(0, width, LANES):
            nodes = weights = spread(0.0)
            at = coefficients + lane
            for term in range(terms):
                factor = spread(basis[term, i])
                nodes = multiply_add(factor, load(numbers, at), nodes)
                weights = multiply_add(factor, load(numbers, at + width), weights)
                at += 2 * width
            store(densities, source.start + filled + lane, nodes)
            store(
                densities,
                source.start + filled + lane + source.width,
                weights * spread(registers[part.share, i]),
            )


@helper
def _chebyshev(values: Array, scaling: Array, count: int, out: Array) -> None:
    """Row k of `out` gets the Chebyshev polynomial T_k of each value, mapped to [-1, 1]."""
    logarithmic, middle, stretch, top_order = scaling[0], scaling[1], scaling[2], int(scaling[3])
    for i in range(count):
        out[0, i] = 1.0
        out[1, i] = ((math.log(values[i]) if logarithmic else values[i]) - middle) * stretch
    for order in range(2, top_order + 1):
        new, old, older, x = out[order], out[order - 1], out[order - 2], out[1]
        for i in range(count):
            new[i] = 2 * x[i] * old[i] - older[i]


@helper
def _discretise_each(
    library: Library, part: Record, registers: Array, sources: Array, filled: int, state: State
) -> None:
    """Work out each source's rule from its own parameters. The part's numbers are the degree and a rule."""
    degree = int(library.numbers[part.numbers])
    legendre = library.numbers[part.numbers + 1 : part.numbers + 1 + 2 * part.term_count]
    parameters = registers[library.registers, : part.argument_count]
    for i in range(len(sources)):
        for j in range(len(parameters)):
            parameters[j] = registers[library.arguments[part.arguments + j], i]
        first = sources[i].start + filled
        second = first + sources[i].width
        nodes, weights = (
            state.densities[first : first + part.width],
            state.densities[second : second + part.width],
        )
        discretise(part.kind, parameters, degree, legendre, nodes, weights)
        for j in range(part.width):
            log_weight = weights[j] + math.log(registers[part.share, i])
            if len(state.debts) and log_weight < math.log(SMALL):
                debt = math.ceil(min((log_weight - math.log(SMALL)) / math.log(DEBT_UNIT), _MOST_DEBT))
                state.debts[second + j] = debt
                log_weight -= debt * math.log(DEBT_UNIT)
            weights[j] = math.exp(log_weight)
