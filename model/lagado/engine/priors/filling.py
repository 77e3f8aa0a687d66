"""Give sources the trust that they start with."""

import math

from lagado.engine.compiler.kernels import call, kernel
from lagado.engine.drawing.draws import batch_end, run_program
from lagado.engine.plan import AGENT_CLASS, JOINT, SERIES, TRUST_UPDATE
from lagado.engine.playing.trust import (
    DISTRUST,
    SHIFT,
    SMALL,
    TOTAL,
    TRUST,
    multiply,
    unchanged,
    update_means,
)
from lagado.engine.priors.quadrature import discretise
from lagado.engine.priors.series import sum_series
from lagado.engine.state import SILENT, State

_MOST_EXPONENT = 1e9


@kernel
def draw_priors(state: State, count: int, key: int, step: int) -> None:
    """Fill the densities of `rows`, each by its own program."""
    plan, first = state.plan, 0
    if len(plan.fine_programs):
        for i in range(count):
            if plan.needs_fine_nodes[state.traits[state.listeners[state.rows[i]], AGENT_CLASS]]:
                state.row_programs[i] = plan.fine_programs[state.row_programs[i]]
    while first < count:
        last, number = batch_end(state.row_programs, first, count), state.row_programs[first]
        prior, rows, filled = plan.programs[number], state.rows[first:last], 0
        run_program(state, first, last, key, plan.streams[key], step)
        if prior.rescale_every:
            for i in range(len(rows)):
                for at in range(prior.size - prior.width, prior.size):
                    state.densities[rows[i], at] = 0
        for part in range(prior.parts, prior.parts + prior.part_count):
            if plan.parts[part].kind >= SERIES:
                sum_series(state, prior, plan.parts[part], rows, filled)
            else:
                call(state.discretise, state, part, first, last, filled)
            filled += plan.parts[part].width
        for i in range(len(rows)):
            row = rows[i]
            state.priors[row], state.prior_steps[row] = number, step
            state.usual_nodes[row] = prior.shared_nodes if prior.is_usual else -1
            multiply(state, row, float(SILENT), unchanged, None)
        update_means(state)
        if plan.densities_each > 1:
            for i in range(len(rows)):
                if state.traits[state.listeners[rows[i]], TRUST_UPDATE] == JOINT:
                    split_trust(state, rows[i])
        first = last


@kernel
def split_trust(state: State, row: int) -> None:
    """For a `joint` listener: until it reports, τ is the same given p and given not-p."""
    size, density, means = state.plan.programs[state.priors[row]].size, state.densities[row], state.means[row]
    for at in range(size):
        density[size + at] = density[at]
    state.unscaled[row, 1] = state.unscaled[row, 0]
    for at in (2, 4):
        means[at + TRUST], means[at + DISTRUST] = means[TRUST], means[DISTRUST]


@kernel
def discretise_each(state: State, number: int, first: int, last: int, filled: int) -> None:
    """Work out a part from each source's own parameters. Its numbers are the degree and `legendre`."""
    plan, registers = state.plan, state.registers
    prior, part = plan.programs[state.row_programs[first]], plan.parts[number]
    legendre = plan.numbers[part.numbers + 1 : part.numbers + 1 + 2 * part.term_count]
    parameters = registers[plan.register_count][: part.argument_count]
    for i in range(last - first):
        for j in range(len(parameters)):
            parameters[j] = registers[plan.arguments[part.arguments + j], i]
        density = state.densities[state.rows[first + i]][filled:]
        nodes = density[prior.width :] if prior.shared_nodes < 0 else registers[plan.register_count + 1]
        weights, nodes = density[: part.width], nodes[: part.width]
        discretise(part.kind, parameters, int(plan.numbers[part.numbers]), legendre, nodes, weights)
        log_share = math.log(registers[part.share, i] * TOTAL)
        for j in range(part.width):
            log_weight = weights[j] + log_share
            if prior.rescale_every and log_weight < math.log(SMALL):
                exponent = math.ceil(min((math.log(SMALL) - log_weight) / math.log(SHIFT), _MOST_EXPONENT))
                density[prior.size - prior.width + j] = exponent
                log_weight += exponent * math.log(SHIFT)
            weights[j] = math.exp(log_weight)
