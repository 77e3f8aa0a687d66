"""Draw from a distribution, for a batch of agents or links at a time.

The caller fills `row_keys` and `row_programs`, and `rows` too if a program may name an agent's own value.
"""

import math

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES, at_most, load, spread, store, where
from lagado.engine.drawing.chance import BELOW_ONE, beta, in_step, inside, normal, uniform
from lagado.engine.plan import (
    BETA,
    BLEND,
    FREEFORM,
    MIXTURE,
    NORMAL,
    OWN,
    POINT,
    SPEAKER,
    UNIFORM,
)
from lagado.engine.state import BATCH, State

AT_START = -1  # in place of a step: the values with which the trial began, which new links also get


@inlined
def batch_end(programs: Array, first: int, count: int) -> int:
    """Where the batch that starts at `first` ends: all in it share a program."""
    last, differences = min(first + BATCH, count), 0
    if programs[first] == programs[last - 1]:
        for i in range(first, last):
            differences |= programs[i] ^ programs[first]
        if differences == 0:
            return last
    last = first + 1
    while programs[last] == programs[first]:
        last += 1
    return last


@kernel
def draw_values(state: State, count: int, key: int, stream: int, step: int) -> None:
    """Fill `row_values`, each by its own program."""
    first = 0
    while first < count:
        last = batch_end(state.row_programs, first, count)
        run_program(state, first, last, key, stream, step)
        drawn = state.registers[state.plan.programs[state.row_programs[first]].result]
        for i in range(last - first):
            state.row_values[first + i] = drawn[i]
        first = last


@kernel
def run_program(state: State, first: int, last: int, key: int, stream: int, step: int) -> None:
    plan, registers, keys, count = state.plan, state.registers, state.row_keys[first:], last - first
    program = plan.programs[state.row_programs[first]]
    for register in range(program.instruction_count):
        instruction = plan.instructions[program.instructions + register]
        operation, out, value = instruction.operation, registers[register], instruction.value
        inputs = plan.arguments[instruction.arguments : instruction.arguments + instruction.argument_count]
        at = stream + in_step(max(step, 0)) + (instruction.stream << 24)
        if operation == POINT:
            for i in range(count):
                out[i] = value
            continue
        a, b = registers[inputs[0]], registers[inputs[1]]
        if operation == UNIFORM:
            for i in range(count):
                value = a[i] + (b[i] - a[i]) * uniform(keys[i], at + 1)
                out[i] = inside(value) if (a[i] >= 0) & (a[i] < b[i]) & (b[i] <= 1) else value
        elif operation == NORMAL:
            for i in range(count):
                out[i] = normal(a[i], b[i], keys[i], at + 1)
        elif operation == BETA:
            for i in range(count):
                out[i] = beta(a[i], b[i], keys[i], at + 1)
        elif operation == FREEFORM:
            for i in range(count):
                out[i] = _freeform(registers, i, inputs, uniform(keys[i], at + 1))
        elif operation == BLEND:
            weight = registers[inputs[2]]
            for i in range(count):
                out[i] = (1 - weight[i]) * a[i] + weight[i] * b[i]
        elif operation == MIXTURE:
            _choose(registers, inputs, keys[:count], at, out)
        elif operation == OWN:
            owners = state.speakers if plan.owners[key] == SPEAKER else state.listeners
            values = state.first_values if step == AT_START else state.values
            for i in range(count):
                hers = values[owners[state.rows[first + i]], int(value)]
                out[i] = min(max(hers + registers[inputs[2], i], a[i]), b[i])


@inlined
def _choose(registers: Array, inputs: Array, keys: Array, at: int, out: Array) -> None:
    """Pick one part of a mixture. The inputs are each part's weight and value, in turn."""
    luck = registers[len(registers) - 1]
    for i in range(len(keys)):
        luck[i] = uniform(keys[i], at)
    for part in range(0, len(inputs), 2):
        weight, value = registers[inputs[part]], registers[inputs[part + 1]]
        for i in range(0, len(keys), LANES):
            left, share = load(luck, i), load(weight, i)
            passed = at_most(left, spread(0.0)) | at_most(share, spread(0.0))
            store(out, i, where(passed, load(out, i), load(value, i)))
            store(luck, i, left - share)


@inlined
def _freeform(registers: Array, i: int, heights: Array, quantile: float) -> float:
    """The point that has `quantile` of the area to its left."""
    segments = len(heights) - 1
    total = 0.0
    for segment in range(segments):
        total += registers[heights[segment], i] + registers[heights[segment + 1], i]
    remaining = quantile
    for segment in range(segments):
        left, right = registers[heights[segment], i] / total, registers[heights[segment + 1], i] / total
        if remaining <= left + right:
            slope = right - left
            across = remaining / (left + math.sqrt(max(left * left + slope * remaining, 0.0)))
            return inside((segment + across) / segments)
        remaining -= left + right
    return BELOW_ONE
