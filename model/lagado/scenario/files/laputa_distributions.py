"""Laputa's distributions, in this package's notation. Each is a mixture of five shapes on [0, 1], scaled."""

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from lagado.errors import InputError, quoted
from lagado.scenario.notation.parsing import parse_probability

TRUTHFUL, MISLEADING = 0.500001, 0.499999

_SHAPES = {  # by the name of its weight: our name, and its parameters
    "WEIGHT_POINT": ("point", ("POINT_VALUE",)),
    "WEIGHT_INTERVAL": ("uniform", ("INTERVAL_LOWER", "INTERVAL_UPPER")),
    "WEIGHT_NORMAL": ("normal", ("NORMAL_MIDPT", "NORMAL_STDDEV")),
    "WEIGHT_BETA": ("beta", ("BETA_ALPHA", "BETA_BETA")),
    "WEIGHT_FREEFORM": ("freeform", ()),
}
ATTRIBUTES = (
    *("MIN", "MAX", "DISCRETE_PARTS", "FREEFORM_RESOLUTION", *_SHAPES),
    *(name for _, names in _SHAPES.values() for name in names),
)


def number(element: Element, name: str) -> float:
    return _finite(name, element.get(name, ""))


def heights(element: Element) -> list[float]:
    return [_finite("each height", word) for word in (element.text or "").split()]


def _finite(name: str, text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise InputError(f"{name} must be a number, but is {quoted(text) if text else 'missing'}.")


def call(name: str, *arguments: float | str) -> str:
    return f"{name}({', '.join(map(_spelt, arguments))})"


def _spelt(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


def _mixed(parts: list[tuple[float, float | str]]) -> float | str:
    if len(parts) == 1:
        return parts[0][1]
    return " + ".join(f"{_spelt(weight)}*{_spelt(part)}" for weight, part in parts)


def side_of(threshold: float) -> float:
    """With no new-evidence requirement, Laputa looks only at which side of 0.5 a threshold is on."""
    return TRUTHFUL if threshold > 0.5 else MISLEADING if threshold < 0.5 else 0.5


@dataclass(frozen=True)
class Mixture:
    low: float
    high: float
    weights: dict[str, float]  # of the shapes that have any
    parameters: dict[str, list[float]]  # of all five

    @classmethod
    def of(cls, element: Element) -> "Mixture":
        weights = {shape: number(element, weight) for weight, (shape, _) in _SHAPES.items()}
        if min(weights.values()) < 0 or max(weights.values()) == 0:
            raise InputError("its weights must be at least 0, and one must be above 0.")
        parameters = {shape: [number(element, name) for name in names] for shape, names in _SHAPES.values()}
        used = {shape: weight for shape, weight in weights.items() if weight}
        return cls(
            number(element, "MIN"), number(element, "MAX"), used, parameters | {"freeform": heights(element)}
        )

    def notation(self, shapes: list[str] | None = None) -> float | str:
        return _mixed([(self.weights.get(shape, 0), self._shape(shape)) for shape in shapes or self.weights])

    def _shape(self, shape: str) -> float | str:
        parameters = self.parameters[shape]
        if shape in ("point", "uniform"):
            ends = [self.scaled(value) for value in parameters]
            return ends[0] if shape == "point" else call(shape, *ends)
        unscaled = call(shape, *parameters)
        return unscaled if (self.low, self.high) == (0, 1) else call("between", self.low, self.high, unscaled)

    def scaled(self, value: float) -> float:
        return self.low + value * (self.high - self.low)

    def sides(self) -> float | str:
        """As a threshold: the chance of each side of 0.5, and of 0.5 itself."""
        parse_probability(self.notation())
        chances = dict.fromkeys((MISLEADING, 0.5, TRUTHFUL), 0.0)
        for shape, weight in self.weights.items():
            ends = self.parameters[shape] if shape in ("point", "uniform") else [0, 1]
            first, last = self.scaled(ends[0]), self.scaled(ends[-1])
            if first == last:
                chances[side_of(first)] += weight
                continue
            crossing = min(max((0.5 - first) / (last - first), 0), 1)
            before = _share_below(shape, self.parameters[shape], crossing)
            chances[MISLEADING] += weight * (before if first < last else 1 - before)
            chances[TRUTHFUL] += weight * (1 - before if first < last else before)
        total = sum(chances.values())
        return _mixed(
            [(share, side) for side, chance in chances.items() if (share := round(chance / total, 9))]
        )


def _share_below(shape: str, parameters: list[float], x: float) -> float:
    from scipy import special

    if shape == "normal":
        centre, sd = parameters
        start, here, end = special.erf((np.array([0, x, 1]) - centre) / (sd * math.sqrt(2)))
        return float((here - start) / (end - start))
    if shape == "beta":
        return float(special.betainc(*parameters, x))
    if shape == "freeform":
        knots = np.linspace(0, 1, len(parameters))
        part = np.append(knots[knots < x], x)
        return float(np.trapezoid(np.interp(part, knots, parameters), part) / np.trapezoid(parameters, knots))
    return x


def trust_between(zero: Mixture, one: Mixture, weight: Mixture) -> float | str:
    shapes = [shape for shape in zero.parameters if shape in zero.weights or shape in one.weights]
    if {(zero.low, zero.high), (one.low, one.high)} != {(0, 1)}:
        raise InputError("a trust with a MIN or MAX other than 0 and 1 has no counterpart here.")
    start, end = zero.notation(shapes), one.notation(shapes)
    return start if start == end else call("between", start, end, weight.notation())
