"""Distributions as trees. Every distribution is a mixture of shapes, perhaps of just one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from lagado.errors import InputError
from lagado.scenario import limits

Kind = Literal["point", "uniform", "normal", "beta", "freeform"]


@dataclass(frozen=True)
class Draw:
    """A parameter drawn afresh for each agent or link. Its `stream` tells it from a look-alike."""

    distribution: Distribution
    stream: int


@dataclass(frozen=True)
class Own(Draw):
    """One of the agent's own values: clip(her value + offset, least, most).

    Nothing is drawn from `distribution`, which is a uniform that only gives the range.
    """

    key: str
    offset: float
    least: float
    most: float


@dataclass(frozen=True)
class Blend:
    """A parameter `weight` of the way from `start` to `end`."""

    start: ShapeParameter
    end: ShapeParameter
    weight: ShapeParameter


ShapeParameter = float | Draw | Blend


@dataclass(frozen=True)
class Shape:
    """One part of a mixture. The weights of a distribution's shapes add up to 1."""

    kind: Kind
    parameters: tuple[ShapeParameter, ...]
    weight: ShapeParameter = 1.0


@dataclass(frozen=True)
class Distribution:
    shapes: tuple[Shape, ...]
    text: str = field(default="", compare=False)

    @property
    def possible_shapes(self) -> list[Shape]:
        return [shape for shape in self.shapes if bounds(shape.weight)[1] > 0]

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that a draw can be."""
        lows, highs = zip(*map(_support, self.possible_shapes), strict=True)
        return min(lows), max(highs)

    @property
    def draws(self) -> list[Draw]:
        """The drawn parameters that the shapes use directly, each once."""
        return list(dict.fromkeys(draw for shape in self.shapes for draw in draws_of(shape)))

    @cached_property
    def own_keys(self) -> frozenset[str]:
        """The agent's own values that it names, at any depth."""
        return frozenset().union(
            *({d.key} if isinstance(d, Own) else d.distribution.own_keys for d in self.draws)
        )

    @property
    def as_typed(self) -> float | str:
        """A number or the notation, as a scenario file would give it."""
        first, *others = self.shapes
        if not others and first.kind == "point" and isinstance(first.parameters[0], float):
            return first.parameters[0]
        return self.text


def draws_of(item: Shape | ShapeParameter) -> Iterator[Draw]:
    match item:
        case Draw():
            yield item
        case Blend(start, end, weight):
            for part in (start, end, weight):
                yield from draws_of(part)
        case Shape(_, parameters, weight):
            for part in (*parameters, weight):
                yield from draws_of(part)


def bounds(parameter: ShapeParameter) -> tuple[float, float]:
    match parameter:
        case Draw(distribution):
            return distribution.bounds
        case Blend(start, end, weight):
            corners = [
                (1 - share) * first + share * last
                for first, last in zip(bounds(start), bounds(end), strict=True)
                for share in bounds(weight)
            ]
            return min(corners), max(corners)
    return parameter, parameter


def _support(shape: Shape) -> tuple[float, float]:
    if shape.kind in ("point", "uniform"):
        return bounds(shape.parameters[0])[0], bounds(shape.parameters[-1])[1]
    return 0.0, 1.0


def require_within(name: str, ends: tuple[float, float], least: float, most: float) -> None:
    low, high = ends
    if low < least or high > most:
        found = f"is {low:g}" if low == high else f"can be anything from {low:g} to {high:g}"
        raise InputError(f"{name} must be {range_in_words(least, most)}, but {found}.")


def range_in_words(least: float, most: float) -> str:
    if least == -math.inf:
        return "a finite number" if most == math.inf else f"at most {most:g}"
    return f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"


def check_shape(shape: Shape) -> None:
    """Check each parameter over its whole range."""
    ranges = [bounds(parameter) for parameter in shape.parameters]
    if shape.kind == "uniform" and ranges[0][1] > ranges[1][0] and not _move_together(*shape.parameters):
        raise InputError("in uniform(a, b), a must never be above b. Put the lower end first.")
    if shape.kind == "normal":
        require_within("the centre of a normal", ranges[0], 0, 1)
        require_within("the sd of a normal", ranges[1], limits.SMALLEST_SD, float("inf"))
    if shape.kind == "beta":
        for ends in ranges:
            require_within("each parameter of a beta", ends, *limits.BETA_PARAMETERS)
    if shape.kind == "freeform":
        for ends in ranges:
            require_within("each height of a freeform", ends, 0, float("inf"))
        if not any(low > 0 for low, _ in ranges):
            raise InputError("a freeform needs at least one height that is always above 0.")


def _move_together(low: ShapeParameter, high: ShapeParameter) -> bool:
    """Whether two ends are one value of hers, with offsets that keep them in order."""
    return (
        isinstance(low, Own) and isinstance(high, Own) and low.key == high.key and low.offset <= high.offset
    )


def in_draw_order(names: Mapping[str, Iterable[str]]) -> list[str]:
    """The keys, each after those among them that its values name."""
    if not any(names.values()):
        return list(names)
    try:
        order = TopologicalSorter({key: sorted(named) for key, named in names.items()}).static_order()
        return [key for key in order if key in names]
    except CycleError as error:
        circle = " names ".join(reversed(error.args[1]))
        raise InputError(f"{circle}, which is a circle. Give one of them a value of its own.") from None
