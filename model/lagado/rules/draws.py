"""Draw from a distribution, for a batch of agents or links at a time."""

import math

from lagado.rules import chance
from lagado.rules.compiling import helper, inlined
from lagado.rules.plan import BETA, BLEND, FREEFORM, MIXTURE, NORMAL, POINT, UNIFORM, Library
from lagado.rules.state import Array
from lagado.rules.trust import BATCH


@inlined
def batch_end(programs: Array, first: int) -> int:
    """Where the batch that starts at `first` ends: all in it share a program."""
    batch, differences = programs[first : first + BATCH], 0
    if batch[0] == batch[len(batch) - 1]:
        for i in range(len(batch)):
            differences |= batch[i] ^ batch[0]
        if differences == 0:
            return first + len(batch)
    length = 1
    while batch[length] == batch[0]:
        length += 1
    return first + length


@helper
def draw_values(
    library: Library, programs: Array, what: int, keys: Array, registers: Array, out: Array
) -> None:
    """Draw one value for each key, by its own program."""
    first = 0
    while first < len(programs):
        last = batch_end(programs, first)
        run_program(library, programs[first], what, keys[first:last], registers)
        values, drawn = out[first:last], registers[library.programs[programs[first]].result]
        for i in range(last - first):
            values[i] = drawn[i]
        first = last


@helper
def run_program(library: Library, number: int, what: int, keys: Array, registers: Array) -> None:
    program = library.programs[number]
    for register in range(program.instruction_count):
        instruction = library.instructions[program.instructions + register]
        operation, out = instruction.operation, registers[register]
        inputs = library.arguments[instruction.arguments : instruction.arguments + instruction.argument_count]
        at = chance.position(what, instruction.stream << 24)
        if operation == POINT:
            value = instruction.value
            for i in range(len(keys)):
                out[i] = value
            continue
        a, b = registers[inputs[0]], registers[inputs[1]]
        if operation == UNIFORM:
            for i in range(len(keys)):
                value = a[i] + (b[i] - a[i]) * chance.uniform(keys[i], at + 1)
                out[i] = chance.inside(value) if (a[i] >= 0) & (a[i] < b[i]) & (b[i] <= 1) else value
        elif operation == NORMAL:
            for i in range(len(keys)):
                out[i] = chance.normal(a[i], b[i], keys[i], at + 1)
        elif operation == BETA:
            for i in range(len(keys)):
                out[i] = chance.beta(a[i], b[i], keys[i], at + 1)
        elif operation == FREEFORM:
            for i in range(len(keys)):
                out[i] = _freeform(registers[:, i], inputs, chance.uniform(keys[i], at + 1))
        elif operation == BLEND:
            weight = registers[inputs[2]]
            for i in range(len(keys)):
                out[i] = (1 - weight[i]) * a[i] + weight[i] * b[i]
        elif operation == MIXTURE:
            _choose(registers, inputs, keys, at, out)


@helper
def _choose(registers: Array, inputs: Array, keys: Array, at: int, out: Array) -> None:
    """Pick one part of a mixture. The inputs are each part's weight and value, in turn."""
    luck = registers[len(registers) - 1]
    for i in range(len(keys)):
        luck[i] = chance.uniform(keys[i], at)
    for part in range(0, len(inputs), 2):
        weight, value = registers[inputs[part]], registers[inputs[part + 1]]
        for i in range(len(keys)):
            candidate, chosen = value[i], out[i]
            out[i] = candidate if (luck[i] > 0) & (weight[i] > 0) else chosen
            luck[i] -= weight[i]


@helper
def _freeform(values: Array, heights: Array, quantile: float) -> float:
    """The point that has `quantile` of the area to its left."""
    segments = len(heights) - 1
    total = 0.0
    for segment in range(segments):
        total += values[heights[segment]] + values[heights[segment + 1]]
    remaining = quantile
    for segment in range(segments):
        left, right = values[heights[segment]] / total, values[heights[segment + 1]] / total
        if remaining <= left + right:
            slope = right - left
            across = remaining / (left + math.sqrt(max(left * left + slope * remaining, 0.0)))
            return chance.inside((segment + across) / segments)
        remaining -= left + right
    return chance.BELOW_ONE
