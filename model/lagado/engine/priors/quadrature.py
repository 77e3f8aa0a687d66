"""A shape of trust as nodes and weights, fine enough for any run of reports.

Reports multiply the prior by a positive sum of terms ρ^j (1 − ρ)^(degree − j). The nodes cover every
place to which such a term can move the prior's mass. `search.py` checks how many nodes it takes.
"""

import math
from collections.abc import Sequence

import numpy as np

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined, kernel
from lagado.engine.compiler.lanes import LANES
from lagado.engine.compiler.structs import Struct, array
from lagado.engine.drawing.chance import BELOW_ONE
from lagado.engine.plan import BETA, FREEFORM, NORMAL, SHAPES
from lagado.engine.priors.gauss import Quadrature, Samples, legendre, values_of
from lagado.scenario.notation.distributions import Shape

SMALLEST_NODE = 1e-40
ANY_DEGREE = 2**50  # It leaves no tail out, and says that a beta's nodes are given: see panels.py.
_NEGLIGIBLE = 36.0  # a tail is cut where the log-density has fallen by this much


def whole_lanes(count: float) -> int:
    return LANES * math.ceil(count / LANES)


def ample_order(shape: Shape, degree: int, samples: Samples) -> int:
    """More nodes than the shape can need. After n reports a density is about 1 / (2√n) wide."""
    sharpness = float(degree)
    if shape.kind == "point":
        return LANES
    if shape.kind == "beta":
        return whole_lanes(400 + 30 * math.sqrt(degree))
    if shape.kind == "normal":
        sd = values_of(shape.parameters[1], samples)
        sharpness += ((np.minimum(1, 2 * math.sqrt(degree) * sd + 17 * sd) / (2 * sd)) ** 2).max()
        return whole_lanes(5.5 * math.sqrt(sharpness) + 10)
    return whole_lanes(min(degree / 2 + 1, 5.5 * math.sqrt(sharpness) + 10))


def width_of(shape: Shape, order: int) -> int:
    return order * (len(shape.parameters) - 1 if shape.kind == "freeform" else 1)


def base_of(shape: Shape, order: int) -> Array:
    return legendre(LANES if shape.kind == "beta" else order)  # A beta has no use for it.


def of_shapes(shapes: Sequence[Shape], orders: Sequence[int], degree: int, samples: Samples) -> Quadrature:
    """Each shape worked out directly, side by side."""
    parts = []
    for shape, order in zip(shapes, orders, strict=True):
        parameters = np.column_stack([values_of(parameter, samples) for parameter in shape.parameters])
        part = np.empty((2, len(parameters), width_of(shape, order)))
        batch = _Batch(parameters=parameters, base=base_of(shape, order), nodes=part[0], log_weights=part[1])
        _discretise_batch(batch, SHAPES[shape.kind], degree)
        part[1] += np.log(values_of(shape.weight, samples))[:, None]
        parts.append(part)
    return Quadrature(*np.concatenate(parts, axis=2))


class _Batch(Struct):
    parameters = array(np.float64, 0)
    base = array(np.float64)
    nodes = array(np.float64, 0)
    log_weights = array(np.float64, 0)


@kernel
def _discretise_batch(batch: _Batch, kind: int, degree: int) -> None:
    for i in range(len(batch.parameters)):
        discretise(kind, batch.parameters[i], degree, batch.base, batch.nodes[i], batch.log_weights[i])


@inlined
def discretise(
    kind: int, parameters: Array, degree: int, legendre: Array, nodes: Array, log_weights: Array
) -> None:
    """Fill in nodes, and the logs of weights that add up to 1.

    `legendre` holds Gauss–Legendre nodes on [0, 1] and then their log-weights. A freeform repeats them on
    each of its segments.
    """
    order = len(legendre) // 2
    if kind == BETA and degree == ANY_DEGREE:
        for i in range(order):
            nodes[i], log_weights[i] = _beta_at(
                parameters[0], parameters[1], legendre[i], legendre[order + i]
            )
    elif kind == BETA:
        _beta(parameters[0], parameters[1], degree, nodes, log_weights)
    elif kind == FREEFORM:
        for i in range(len(nodes)):
            segment, across = i // order, legendre[i % order]
            height = (1 - across) * parameters[segment] + across * parameters[segment + 1]
            nodes[i] = (segment + across) / (len(parameters) - 1)
            log_weights[i] = legendre[order + i % order] + math.log(height)
    else:
        low, high = parameters[0], parameters[len(parameters) - 1]
        if kind == NORMAL:
            low, high = _normal_window(parameters[0], parameters[1], degree)
        for i in range(order):
            nodes[i] = low + (high - low) * legendre[i]
            log_weights[i] = legendre[order + i]
            if kind == NORMAL:
                log_weights[i] -= 0.5 * ((nodes[i] - parameters[0]) / parameters[1]) ** 2
    _normalise(log_weights)
    for i in range(len(nodes)):
        nodes[i] = min(max(nodes[i], SMALLEST_NODE), BELOW_ONE)


@inlined
def _normal_window(centre: float, sd: float, degree: int) -> tuple[float, float]:
    """From the mode after only false reports to that after only true ones, and a tail on each side."""
    pull = 4 * degree * sd * sd
    tail = math.sqrt(2 * _NEGLIGIBLE) * sd
    low = (1 + centre - math.sqrt((1 - centre) ** 2 + pull)) / 2 - tail
    high = (centre + math.sqrt(centre**2 + pull)) / 2 + tail
    return max(low, 0.0), min(high, 1.0)


@inlined
def _beta(a: float, b: float, degree: int, nodes: Array, log_weights: Array) -> None:
    """The trapezium rule in log-odds, where a beta has no poles, with steps that lengthen in the tails."""
    lowest_mode, highest_mode = math.log(a / (b + degree)), math.log((a + degree) / b)
    centre = min(max(0.0, lowest_mode), highest_mode)
    scale = min(2.5, 24 * math.cosh(centre / 2) / math.sqrt(a + b + degree))
    first = math.asinh((lowest_mode - _beta_tail(a, b + degree) - centre) / scale)
    last = math.asinh((highest_mode + _beta_tail(b, a + degree) - centre) / scale)
    for i in range(len(nodes)):
        t = first + (last - first) * i / (len(nodes) - 1)
        nodes[i], log_weights[i] = _beta_at(a, b, centre + scale * math.sinh(t), math.log(math.cosh(t)))


@inlined
def _beta_at(a: float, b: float, log_odds: float, log_step: float) -> tuple[float, float]:
    """The node and its log-weight."""
    rest = math.log1p(math.exp(-abs(log_odds)))
    log_true, log_false = min(log_odds, 0.0) - rest, min(-log_odds, 0.0) - rest
    return math.exp(log_true), a * log_true + b * log_false + log_step


@inlined
def _beta_tail(near: float, far: float) -> float:
    return _NEGLIGIBLE / near + math.sqrt(2 * _NEGLIGIBLE * (1 / near + 1 / far))


@inlined
def _normalise(log_weights: Array) -> None:
    top, total = -math.inf, 0.0
    for i in range(len(log_weights)):
        top = max(top, log_weights[i])
    for i in range(len(log_weights)):
        total += math.exp(log_weights[i] - top)
    log_total = math.log(total)
    for i in range(len(log_weights)):
        log_weights[i] = (log_weights[i] - top) - log_total
