"""Translate distributions into the small programs that `rules.draws` runs."""

import math

import numpy as np

from lagado.planning.priors import Part, parts_of
from lagado.rules import plan
from lagado.rules.series import REGISTERS_BEFORE_TERMS
from lagado.rules.state import Array
from lagado.rules.trust import BATCH
from lagado.scenario.distributions import Blend, Distribution, Draw, Parameter, Shape

# Beyond this, a run's weights may leave the range of a float, and are rescaled as it goes.
_SAFE_LOG_MOMENT = math.log(1e-200)
_SAFE_LOG_SWING = math.log(1e-80)


class Program:
    """The instructions for one distribution. A value that is used twice is drawn once."""

    def __init__(self) -> None:
        self.instructions: list[tuple[int, int, list[int], float]] = []
        self.registers: dict[Parameter, int] = {}

    def draw(self, distribution: Distribution, stream: int = 0) -> int:
        shapes = distribution.possible_shapes
        if len(shapes) == 1:
            return self._shape(shapes[0], stream)
        pairs = [(self.parameter(shape.weight), self._shape(shape, stream)) for shape in shapes]
        return self._emit(plan.MIXTURE, [register for pair in pairs for register in pair], stream)

    def parameter(self, parameter: Parameter) -> int:
        if parameter not in self.registers:
            match parameter:
                case Draw(distribution, stream):
                    register = self.draw(distribution, stream)
                case Blend(start, end, weight):
                    register = self._emit(plan.BLEND, [self.parameter(part) for part in (start, end, weight)])
                case _:
                    register = self._emit(plan.POINT, [], value=parameter)
            self.registers[parameter] = register
        return self.registers[parameter]

    def _shape(self, shape: Shape, stream: int) -> int:
        inputs = [self.parameter(parameter) for parameter in shape.parameters]
        return inputs[0] if shape.kind == "point" else self._emit(plan.SHAPES[shape.kind], inputs, stream)

    def _emit(self, operation: int, inputs: list[int], stream: int = 0, value: float = 0.0) -> int:
        self.instructions.append((operation, stream, inputs, value))
        return len(self.instructions) - 1


class LibraryBuilder:
    """Collects a scenario's programs, each once, and lays them out as arrays."""

    def __init__(self, steps: int) -> None:
        self.priors: dict[int, tuple[Distribution, Program]] = {}
        self._steps = steps
        self._numbered: dict[tuple[Distribution, bool], int] = {}
        self._programs: list[tuple[int, ...]] = []
        self._instructions: list[tuple[float, ...]] = []
        self._parts: list[Part] = []
        self._part_rows: list[tuple[int, ...]] = []
        self._arguments: list[int] = []
        self._numbers: list[Array] = []
        self._numbers_length = 0
        self._shared_nodes: list[float] = []

    def add(self, distribution: Distribution, as_trust: bool = False) -> int:
        """Return the number of the program that draws from the distribution, or that makes it a trust."""
        if (distribution, as_trust) in self._numbered:
            return self._numbered[distribution, as_trust]
        number = self._numbered[distribution, as_trust] = len(self._programs)
        program, first_part = Program(), len(self._parts)
        parts = parts_of(distribution, self._steps) if as_trust else []
        for part in parts:
            self._add_part(part, program)
        if as_trust:
            self.priors[number] = distribution, program
        result = 0 if as_trust else program.draw(distribution)
        width = sum(part.width for part in parts)
        shared = -1
        if len(parts) == 1 and parts[0].fixed_nodes is not None:
            shared = len(self._shared_nodes)
            self._shared_nodes += parts[0].fixed_nodes.tolist()
        is_point = [shape.kind for shape in distribution.possible_shapes] == ["point"]
        instructions = len(self._instructions), len(program.instructions)
        self._programs.append((*instructions, result, first_part, len(parts), width, shared, is_point))
        for operation, stream, inputs, value in program.instructions:
            self._instructions.append((operation, stream, *self._place(inputs), value))
        return number

    def _add_part(self, part: Part, program: Program) -> None:
        inputs = self._place([program.parameter(argument) for argument in part.arguments])
        share = program.parameter(part.share)
        self._parts.append(part)
        self._part_rows.append((part.kind, part.width, share, *inputs, self._numbers_length, part.term_count))
        self._numbers.append(part.numbers)
        self._numbers_length += len(part.numbers)

    def _place(self, inputs: list[int]) -> tuple[int, int]:
        self._arguments += inputs
        return len(self._arguments) - len(inputs), len(inputs)

    def furthest_log_odds(self) -> float:
        return float(max(part.extremes.log_odds for part in self._parts))

    def rescale_every(self) -> int:
        """How many steps may pass between rescalings of the weights: 0 if the run needs none."""
        if min(part.extremes.log_weight for part in self._parts) > _SAFE_LOG_MOMENT:
            return 0
        return max(1, int(_SAFE_LOG_SWING / min(part.extremes.log_node for part in self._parts)))

    def build(self) -> plan.Library:
        programs = np.array(self._programs, plan.PROGRAM)
        return plan.Library(
            programs,
            np.array(self._instructions, plan.INSTRUCTION),
            np.array(self._part_rows, plan.PART),
            np.array(self._arguments, np.int64),
            np.concatenate(self._numbers),
            np.array(self._shared_nodes),
            registers=int(programs["instruction_count"].max()),
            spare_registers=REGISTERS_BEFORE_TERMS + max(part.term_count for part in self._parts),
            register_length=max(BATCH, *(len(part.arguments) for part in self._parts)),
        )
