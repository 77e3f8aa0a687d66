"""Read the notation for distributions. It is parsed, never evaluated."""

import ast
import itertools
import math
import numbers
import re
import warnings
from dataclasses import replace
from functools import lru_cache
from typing import cast

from lagado.errors import InputError, quoted, suggestion
from lagado.scenario import limits
from lagado.scenario.notation.certainty import check_trust
from lagado.scenario.notation.distributions import (
    Blend,
    Distribution,
    Draw,
    Kind,
    Own,
    Shape,
    ShapeParameter,
    bounds,
    check_shape,
    range_in_words,
    require_within,
)

SHAPES = {
    "uniform": "uniform(0.2, 0.8)",
    "normal": "normal(0.5, 0.15)",
    "beta": "beta(2, 3)",
    "freeform": "freeform(0, 1, 3, 0)",
    "between": "between(beta(2, 3), beta(5, 2), uniform(0, 1))",
}
_LARGEST_NUMBER = 1e100
_NUMBER = (float, numbers.Real)  # the first is far quicker to check, and a file may hold millions


Range = tuple[float, float]
ANY_NUMBER, _UNIT = (-math.inf, math.inf), (0.0, 1.0)
_TRUST_RANGE = (limits.OWN_TRUST_MARGIN, 1 - limits.OWN_TRUST_MARGIN)

# The agent's own values that notation can name, with their ranges. The keys and classes add theirs.
OWN_NAMES: dict[str, Range] = {}


def parse_number(value: object, least: float = -math.inf, most: float = math.inf) -> Distribution:
    """Read a number or notation whose draws all lie from `least` to `most`."""
    ends = (max(least, -_LARGEST_NUMBER), min(most, _LARGEST_NUMBER))
    if isinstance(value, Distribution):
        if not value.own_keys:
            require_within("the value", value.bounds, least, most)
            return value
        value = value.text  # Her own values are clipped to the range, so they are read again.
    if isinstance(value, str):
        return _parse(value.strip(), (least, most), ends)
    if isinstance(value, _NUMBER) and not isinstance(value, bool):
        if not ends[0] <= cast(float, value) <= ends[1]:
            raise InputError(f"must be {range_in_words(least, most)}, but is {quoted(value)}.")
        return Distribution((Shape("point", (number := float(cast(float, value)),)),), repr(number))
    raise InputError(f'expected a number, or notation such as "uniform(0, 1)", but got {quoted(value)}.')


def parse_within(value: object, least: float, most: float) -> Distribution:
    """As `parse_number`, but any value of hers that it names must be known by now."""
    if isinstance(value, Distribution):
        return value
    distribution = parse_number(value, least, most)
    return _with_known_names(distribution) if isinstance(value, str) else distribution


def parse_probability(value: object) -> Distribution:
    return parse_within(value, *_UNIT)


def parse_trust(value: object) -> Distribution:
    """Read a density over a source's reliability."""
    if isinstance(value, str):
        distribution = _with_known_names(_parse(value.strip(), _UNIT, _TRUST_RANGE))
    else:
        distribution = parse_probability(value)
    if not (isinstance(value, float) and limits.SMALLEST_TRUST <= value < 1):
        check_trust(distribution)
    return distribution


def parse_plain_probability(value: object) -> Distribution:
    """Read a probability that is no agent's, and so cannot name her values."""
    return _without_names(parse_number(value, *_UNIT))


def _with_known_names(distribution: Distribution) -> Distribution:
    for name in sorted(distribution.own_keys.difference(OWN_NAMES)):
        hint = suggestion(name, [*SHAPES, *sorted(OWN_NAMES)])
        raise InputError(f"there is no shape or agent's value {quoted(name)}. {hint}")
    return distribution


def _without_names(distribution: Distribution) -> Distribution:
    for name in sorted(distribution.own_keys):
        hint = (
            "Only an agent's or a link's keys can name it." if name in OWN_NAMES else suggestion(name, SHAPES)
        )
        raise InputError(f"there is no shape {quoted(name)}. {hint}")
    return distribution


@lru_cache(maxsize=1024)
def _parse(text: str, allowed: Range, clip: Range) -> Distribution:
    distribution = _Reader().distribution(syntax_tree(text), 0, clip)
    require_within("the value", distribution.bounds, *allowed)
    return replace(distribution, text=text)


def syntax_tree(text: str) -> ast.expr:
    if len(text) > limits.NOTATION_LENGTH:
        raise InputError(f"the notation is longer than the limit of {limits.NOTATION_LENGTH:,} characters.")
    if re.fullmatch(r"\d+,\d+", text):
        raise InputError(f"write {text} with a decimal point: {text.replace(',', '.')}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(" ".join(text.lower().split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"cannot read {quoted(text)}. Check its brackets and commas; it should look like "
            "normal(0.5, 0.15) or 0.5*uniform(0, 0.4) + 0.5*0.9."
        ) from None


def probability_from(node: ast.expr) -> Distribution:
    distribution = _without_names(_Reader().distribution(node, 0, _UNIT))
    require_within("the value", distribution.bounds, 0, 1)
    return distribution


def number_from(node: ast.expr) -> float | None:
    """The number that a node spells, if it spells one."""
    sign = 1
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        sign, node = (-1 if isinstance(node.op, ast.USub) else 1), node.operand
    if not (isinstance(node, ast.Constant) and type(node.value) in (int, float)):
        return None
    value = cast(float, node.value)
    if value > _LARGEST_NUMBER:
        raise InputError(f"a number is above {_LARGEST_NUMBER:g}. Use a smaller one.")
    return sign * float(value) + 0.0


def call_from(node: ast.expr) -> tuple[str, list[ast.expr]] | None:
    """The name and arguments of `name(...)`, or of a bare name."""
    match node:
        case ast.Name(name):
            return name, []
        case ast.Call(ast.Name(name), arguments, keywords):
            if keywords:
                raise InputError(f"give the parameters of {name} in order, without names.")
            return name, arguments
    return None


def _own_from(node: ast.expr, clip: Range) -> Own | None:
    """The agent's own value, if a node spells `name`, `name + number` or `name - number`."""
    offset: float | None = 0.0
    match node:
        case ast.BinOp(ast.Name() as name, ast.Add() | ast.Sub() as operator, right):
            node, offset = name, number_from(right)
            offset = -offset if offset and isinstance(operator, ast.Sub) else offset
        case ast.BinOp(left, ast.Add(), ast.Name() as name):
            node, offset = name, number_from(left)
    if offset is None or not isinstance(node, ast.Name) or node.id in SHAPES:
        return None
    ends = tuple(min(max(end + offset, clip[0]), clip[1]) for end in OWN_NAMES.get(node.id, ANY_NUMBER))
    return Own(Distribution((Shape("uniform", ends),)), 0, node.id, offset, *clip)


class _Reader:
    """Turns one syntax tree into a Distribution, numbering its drawn parameters as it goes.

    `clip` is the range that suits the place being read. An agent's own value stops at its ends.
    """

    def __init__(self) -> None:
        self._streams = itertools.count(1)

    def distribution(self, node: ast.expr, depth: int, clip: Range) -> Distribution:
        if depth > limits.NOTATION_DEPTH:
            raise InputError(f"the notation is nested deeper than the limit of {limits.NOTATION_DEPTH}.")
        if (number := number_from(node)) is not None:
            return Distribution((Shape("point", (number,)),))
        if own := _own_from(node, clip):
            return Distribution((Shape("point", (own,)),))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult):
            return self._mixture(node, depth + 1, clip)
        if call := call_from(node):
            return self._call(*call, depth + 1, clip)
        raise InputError(
            "expected a number, a shape such as normal(0.5, 0.15), or a mixture such as 0.5*A + 0.5*B. "
            "There is no other arithmetic."
        )

    def _parameter(self, node: ast.expr, depth: int, clip: Range) -> ShapeParameter:
        if (number := number_from(node)) is not None:
            return number
        return _own_from(node, clip) or Draw(self.distribution(node, depth, clip), next(self._streams))

    def _call(self, name: str, arguments: list[ast.expr], depth: int, clip: Range) -> Distribution:
        if name not in SHAPES:
            raise InputError(f"there is no shape {quoted(name)}. {suggestion(name, SHAPES)}")
        least, most = {"freeform": (2, limits.FREEFORM_HEIGHTS), "between": (3, 3)}.get(name, (2, 2))
        if not least <= len(arguments) <= most:
            wanted = least if least == most else f"{least} to {most:,}"
            raise InputError(
                f"{name} takes {wanted} parameters, as in {SHAPES[name]}, but has {len(arguments)}."
            )
        if name == "between":
            return self._between(arguments, depth, clip)
        clips = {
            "uniform": [clip] * 2,
            "normal": [_UNIT, (limits.SMALLEST_SD, _LARGEST_NUMBER)],
            "beta": [limits.BETA_PARAMETERS] * 2,
            "freeform": [(0.0, _LARGEST_NUMBER)] * len(arguments),
        }[name]
        parameters = (self._parameter(node, depth, ends) for node, ends in zip(arguments, clips, strict=True))
        shape = Shape(cast(Kind, name), tuple(parameters))
        check_shape(shape)
        return Distribution((shape,))

    def _mixture(self, node: ast.expr, depth: int, clip: Range) -> Distribution:
        terms: list[ast.expr] = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            terms.append(node.right)
            node = node.left
        parts = [self._weighted(term, depth, clip) for term in (node, *reversed(terms))]
        if len(parts) == 1:
            raise InputError("a weight needs a mixture, as in 0.5*A + 0.5*B. Shapes cannot be scaled.")
        total = sum(weight for weight, _ in parts)
        if total == 0:
            raise InputError("a mixture needs a weight above 0.")
        shapes = tuple(
            replace(shape, weight=_scaled(shape.weight, weight / total))
            for weight, part in parts
            for shape in part.shapes
        )
        if len(shapes) > limits.MIXTURE_PARTS:
            raise InputError(f"the mixture has more parts than the limit of {limits.MIXTURE_PARTS}.")
        return Distribution(shapes)

    def _weighted(self, term: ast.expr, depth: int, clip: Range) -> tuple[float, Distribution]:
        if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Mult):
            for weight_node, part in ((term.left, term.right), (term.right, term.left)):
                if (weight := number_from(weight_node)) is not None:
                    require_within("a weight", (weight, weight), 0, float("inf"))
                    return weight, self.distribution(part, depth, clip)
        raise InputError("each part of a mixture needs one number as its weight, as in 0.5*A + 0.5*B.")

    def _between(self, arguments: list[ast.expr], depth: int, clip: Range) -> Distribution:
        start, end = (self.distribution(argument, depth, clip) for argument in arguments[:2])
        weight = self._parameter(arguments[2], depth, _UNIT)
        require_within("the weight of between", bounds(weight), 0, 1)
        if _outline(start) != _outline(end):
            raise InputError(f"both ends of between must have the same shapes, as in {SHAPES['between']}.")
        if any(isinstance(value, Blend) for value in _values(start) + _values(end)):
            raise InputError("an end of between cannot itself be a between with a drawn weight.")
        return Distribution(
            tuple(
                Shape(
                    first.kind,
                    tuple(
                        _blend(a, b, weight) for a, b in zip(first.parameters, last.parameters, strict=True)
                    ),
                    _blend(first.weight, last.weight, weight),
                )
                for first, last in zip(start.shapes, end.shapes, strict=True)
            )
        )


def _outline(distribution: Distribution) -> list[tuple[Kind, int]]:
    return [(shape.kind, len(shape.parameters)) for shape in distribution.shapes]


def _values(distribution: Distribution) -> list[ShapeParameter]:
    return [value for shape in distribution.shapes for value in (*shape.parameters, shape.weight)]


def _blend(start: ShapeParameter, end: ShapeParameter, weight: ShapeParameter) -> ShapeParameter:
    if start == end:
        return start
    if isinstance(start, float) and isinstance(end, float) and isinstance(weight, float):
        return (1 - weight) * start + weight * end
    return Blend(start, end, weight)


def _scaled(weight: ShapeParameter, factor: float) -> ShapeParameter:
    if isinstance(weight, Blend):
        return Blend(_scaled(weight.start, factor), _scaled(weight.end, factor), weight.weight)
    return cast(float, weight) * factor
