"""Translate distributions into the small programs that `draws.py` runs."""

import math
from collections import Counter
from collections.abc import Sequence

from lagado.arrays import Array
from lagado.engine import plan
from lagado.engine.compiler.lanes import LANES
from lagado.engine.playing.trust import USUAL_HIGHEST_NODE, USUAL_WIDTH
from lagado.engine.priors.panels import UNBOUNDED, fine_parts_of
from lagado.engine.priors.search import Part, parts_of
from lagado.engine.priors.series import REGISTERS_BEFORE_TERMS
from lagado.engine.state import BATCH
from lagado.scenario.notation.distributions import Blend, Distribution, Draw, Own, Shape, ShapeParameter

# If a run can take a prior's total weight lower than this, its weights need exponents: see trust.py.
_SAFE_LOG_MOMENT = -900 * math.log(2)
SAFE_LOG_SWING = -300 * math.log(2)  # how far one may then fall between two rescalings


class Program:
    """The instructions for one distribution. A value that is used twice is drawn once."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self.instructions: list[tuple[int, int, list[int], float]] = []
        self.registers: dict[ShapeParameter, int] = {}

    def draw(self, distribution: Distribution, stream: int = 0) -> int:
        shapes = distribution.possible_shapes
        if len(shapes) == 1:
            return self._shape(shapes[0], stream)
        pairs = [(self.parameter(shape.weight), self._shape(shape, stream)) for shape in shapes]
        return self._emit(plan.MIXTURE, [register for pair in pairs for register in pair], stream)

    def parameter(self, parameter: ShapeParameter) -> int:
        if parameter not in self.registers:
            match parameter:
                case Own(key=key, least=least, most=most, offset=offset):
                    inputs = [self.parameter(float(number)) for number in (least, most, offset)]
                    register = self._emit(plan.OWN, inputs, value=self.keys.index(key))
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


class ProgramTable:
    """Collects a scenario's programs, each once, and lays them out as arrays."""

    def __init__(self, steps: int, keys: Sequence[str]) -> None:
        self.priors: dict[int, tuple[Distribution, Program]] = {}
        self.parts: list[Part] = []
        self._steps, self._keys = steps, keys
        self._numbered: dict[tuple[Distribution, bool], int] = {}
        self._fine: list[int] = []  # `plan.fine_programs`
        self._programs: list[tuple[int, ...]] = []
        self._instructions: list[tuple[float, ...]] = []
        self._part_rows: list[tuple[int, ...]] = []
        self._arguments: list[int] = []
        self._numbers_length = 0
        self._shared_nodes: list[float] = []
        self._written: Counter[str] = Counter()  # how much of each array the plan has
        self.density_size = self._most_instructions = self._most_terms = self._register_length = 0
        self.is_refined = self.needs_discretising = self._rescales = False

    def __len__(self) -> int:
        return len(self._programs)

    def add(self, distribution: Distribution, as_trust: bool = False) -> int:
        """Return the number of the program that draws from the distribution, or that makes it a trust."""
        if (distribution, as_trust) not in self._numbered:
            parts = parts_of(distribution, self._steps) if as_trust else None
            self._numbered[distribution, as_trust] = self._append(distribution, parts)
            if self.is_refined:
                self.refine()
        return self._numbered[distribution, as_trust]

    def refine(self) -> None:
        """Give each trust, now and later, a second program that holds it on fine nodes."""
        fine, self.is_refined = self._fine, True
        for number in range(len(fine), len(self)):
            prior = self.priors[number][0] if number in self.priors else None
            if prior is None or [shape.kind for shape in prior.possible_shapes] == ["point"]:
                fine.append(number)
            else:
                fine.append(self._append(prior, fine_parts_of(prior, self._steps)))
        fine += range(len(fine), len(self))

    def _append(self, distribution: Distribution, parts: list[Part] | None) -> int:
        program = Program(self._keys)
        result = 0 if parts else program.draw(distribution)
        prior = self._add_prior(distribution, parts, program) if parts else (0,) * 8
        self._programs.append((len(self._instructions), len(program.instructions), result, *prior))
        self._most_instructions = max(self._most_instructions, len(program.instructions))
        for operation, stream, inputs, value in program.instructions:
            self._instructions.append((operation, stream, *self._place(inputs), value))
        return len(self) - 1

    def _add_prior(self, prior: Distribution, parts: list[Part], program: Program) -> tuple[int, ...]:
        """Return the fields of `plan.PROGRAM` from `parts` on."""
        self.priors[len(self)] = prior, program
        first, shared, rescale_every = len(self.parts), -1, 0
        for part in parts:
            inputs = self._place([program.parameter(argument) for argument in part.arguments])
            share = program.parameter(part.share)
            self._part_rows.append(
                (part.kind, part.width, share, *inputs, self._numbers_length, part.term_count)
            )
            self._numbers_length += -(-len(part.numbers) // LANES) * LANES
        self.parts += parts
        fixed = [part.fixed_nodes for part in parts if part.fixed_nodes is not None]
        if len(fixed) == len(parts) and (
            len(parts) == 1 or any(part.extremes == UNBOUNDED for part in parts)
        ):
            shared = len(self._shared_nodes)
            self._shared_nodes += [node for nodes in fixed for node in nodes.tolist()]
        is_point = [shape.kind for shape in prior.possible_shapes] == ["point"]
        if min(part.extremes.log_weight for part in parts) < _SAFE_LOG_MOMENT and not is_point:
            reports = SAFE_LOG_SWING / min(part.extremes.log_node for part in parts)
            rescale_every = max(int(reports), 1)
        width = sum(part.width for part in parts)
        size = width * (1 + (shared < 0) + (rescale_every > 0))
        self.density_size, self._rescales = max(self.density_size, size), self._rescales or rescale_every > 0
        is_usual = size == width == USUAL_WIDTH and max(self._shared_nodes[shared:]) <= USUAL_HIGHEST_NODE
        return first, len(parts), width, size, shared, rescale_every, is_point, is_usual

    def _place(self, inputs: list[int]) -> tuple[int, int]:
        self._arguments += inputs
        return len(self._arguments) - len(inputs), len(inputs)

    def write_into(self, target: plan.Plan) -> None:
        """Only what is new, so that giving each link a trust of its own by hand takes linear time."""
        written, parts = self._written, self.parts[self._written["parts"] :]
        if written["programs"] == len(self):
            return
        for name, rows in (
            ("programs", self._programs),
            ("instructions", self._instructions),
            ("parts", self._part_rows),
            ("arguments", self._arguments),
            ("shared_nodes", self._shared_nodes),
            ("fine_programs", self._fine),
        ):
            _extended(target, name, len(rows))[written[name] : len(rows)] = rows[written[name] :]
            written[name] = len(rows)
        numbers = _extended(target, "numbers", self._numbers_length)
        starts = target.parts["numbers"][len(self.parts) - len(parts) :]
        for part, start in zip(parts, starts, strict=False):
            numbers[start : start + len(part.numbers)] = part.numbers
            target.furthest_log_odds = max(target.furthest_log_odds, part.extremes.log_odds)
            self._most_terms = max(self._most_terms, part.term_count)
            self._register_length = max(self._register_length, len(part.arguments), part.width)
            self.needs_discretising |= part.kind < plan.SERIES
        target.rescales, target.register_count = self._rescales, self._most_instructions

    @property
    def working_registers(self) -> tuple[int, int]:
        """How many the parts need, and how long."""
        return REGISTERS_BEFORE_TERMS + self._most_terms, max(BATCH, self._register_length)


def _extended(target: plan.Plan, name: str, length: int) -> Array:
    """One of its arrays, at least this long. If it has to grow, it at least doubles."""
    old = vars(target).get(name)
    if old is None or len(old) < length:
        target.grow(name, max(length, 0 if old is None else 2 * len(old)))
    return getattr(target, name)
