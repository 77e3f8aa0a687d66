"""Give each source the trust that it starts with."""

import math

from lagado.rules.chance import PRIOR
from lagado.rules.compiling import helper
from lagado.rules.draws import batch_end, run_program
from lagado.rules.plan import SERIES, Library
from lagado.rules.quadrature import discretise
from lagado.rules.rescaling import DEBT_UNIT, SMALL
from lagado.rules.series import sum_series
from lagado.rules.state import JOINT, Array, Record, State
from lagado.rules.trust import WORK_ROOM, read_priors

_MOST_DEBT = 10**9


@helper
def draw_priors(library: Library, programs: Array, state: State, registers: Array) -> None:
    """Fill each source's density, by its own program."""
    for i in range(len(library.shared_nodes)):
        state.densities[WORK_ROOM + i] = library.shared_nodes[i]
    first = 0
    while first < len(programs):
        last = batch_end(programs, first)
        program, sources = library.programs[programs[first]], state.sources[first:last]
        run_program(library, programs[first], PRIOR, state.keys[first:last], registers)
        filled = 0
        for part in library.parts[program.parts : program.parts + program.part_count]:
            if part.kind == SERIES:
                sum_series(
                    library, part, registers, sources, filled, program.shared_nodes < 0, state.densities
                )
            else:
                _discretise_each(library, part, registers, sources, filled, state)
            filled += part.width
        read_priors(sources, state.densities)
        for source in sources:
            if source.trust_update == JOINT:
                _copy_weights(source, state.densities, state.debts)
        first = last


@helper
def _copy_weights(source: Record, densities: Array, debts: Array) -> None:
    """Before any report, τ given not-p is the same as τ given p."""
    for at in range(source.weights, source.weights + source.width):
        densities[at + source.width] = densities[at]
        if len(debts):
            debts[at + source.width] = debts[at]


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
        first, second = sources[i].nodes + filled, sources[i].weights + filled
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
