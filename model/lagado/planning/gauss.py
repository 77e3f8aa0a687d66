"""Quadrature rules for trust priors, many at a time, and the test that a rule must pass.

A rule serves a prior if it gets every E[ρ^j (1 − ρ)^(degree − j)] right to a relative error. Whatever the
reports and credences, ⟨τ⟩ is a ratio of positive sums of these, so it is then off by at most half that error.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from lagado.rules.lanes import LANES
from lagado.rules.plan import SHAPES
from lagado.rules.quadrature import discretise
from lagado.rules.state import Array
from lagado.scenario.distributions import Blend, Draw, Parameter, Shape

Samples = dict[Draw, Array]  # some values of each drawn parameter, side by side
_MOST_MOMENTS = 97


class Rules(NamedTuple):
    """A row for each sample of the drawn parameters."""

    nodes: Array
    log_weights: Array


def whole_lanes(count: float) -> int:
    return LANES * math.ceil(count / LANES)


def value_of(parameter: Parameter, samples: Samples) -> Array:
    match parameter:
        case Draw():
            return samples[parameter]
        case Blend(start, end, weight):
            share = value_of(weight, samples)
            return (1 - share) * value_of(start, samples) + share * value_of(end, samples)
    return np.full(max(map(len, samples.values()), default=1), parameter)


@cache
def legendre(order: int) -> Array:
    """Gauss–Legendre nodes on [0, 1], followed by their log-weights."""
    nodes = -np.cos(np.pi * (np.arange(order) + 0.75) / (order + 0.5))
    # Newton's method on the recurrence. NumPy's and SciPy's own rules lose digits at a few hundred nodes.
    for _ in range(5):
        value, previous = nodes, np.ones(order)
        for k in range(2, order + 1):
            value, previous = ((2 * k - 1) * nodes * value - (k - 1) * previous) / k, value
        slope = order * (previous - nodes * value) / (1 - nodes**2)
        nodes = nodes - value / slope
    return np.concatenate([(1 + nodes) / 2, -np.log((1 - nodes**2) * slope**2)])


def ample_order(shape: Shape, degree: int, samples: Samples) -> int:
    """More nodes than the shape can need. After n reports a density is about 1 / (2√n) wide."""
    sharpness = float(degree)
    if shape.kind == "point":
        return LANES
    if shape.kind == "beta":
        return whole_lanes(400 + 30 * math.sqrt(degree))
    if shape.kind == "normal":
        sd = value_of(shape.parameters[1], samples)
        sharpness += ((np.minimum(1, 2 * math.sqrt(degree) * sd + 17 * sd) / (2 * sd)) ** 2).max()
        return whole_lanes(5.5 * math.sqrt(sharpness) + 10)
    return whole_lanes(min(degree / 2 + 1, 5.5 * math.sqrt(sharpness) + 10))


def width_of(shape: Shape, order: int) -> int:
    return order * (len(shape.parameters) - 1 if shape.kind == "freeform" else 1)


def base_rule(shape: Shape, order: int) -> Array:
    return legendre(LANES if shape.kind == "beta" else order)  # A beta has no use for it.


def mixture_rules(shapes: Sequence[Shape], orders: Sequence[int], degree: int, samples: Samples) -> Rules:
    """Each shape worked out directly, side by side."""
    parts = []
    for shape, order in zip(shapes, orders, strict=True):
        parameters = np.column_stack([value_of(parameter, samples) for parameter in shape.parameters])
        part, base = np.empty((2, len(parameters), width_of(shape, order))), base_rule(shape, order)
        for row, nodes, log_weights in zip(parameters, *part, strict=True):
            discretise(SHAPES[shape.kind], row, degree, base, nodes, log_weights)
        part[1] += np.log(value_of(shape.weight, samples))[:, None]
        parts.append(part)
    return Rules(*np.concatenate(parts, axis=2))


def log_moments(rules: Rules, degree: int) -> Array:
    """log E[ρ^j (1 − ρ)^(degree − j)] for each rule. Past degree 60 or so, j moves in steps."""
    spaced = np.round(degree * np.sin(np.linspace(0, np.pi / 2, _MOST_MOMENTS)) ** 2)
    powers = np.union1d(spaced, [1, degree - 1])[:, None]
    rows = []
    for nodes, log_weights in zip(*rules, strict=True):
        terms = log_weights + powers * np.log(nodes) + (degree - powers) * np.log1p(-nodes)
        top = terms.max(axis=1)
        rows.append(top + np.log(np.exp(terms - top[:, None]).sum(axis=1)))
    return np.array(rows)


def jacobi_matrices(rules: Rules, width: int) -> Array:
    """Each prior's recurrence for its orthogonal polynomials, by the Lanczos method."""
    count, length = rules.nodes.shape
    basis, matrices = np.zeros((count, width, length)), np.zeros((count, width, width))
    vector = np.exp(rules.log_weights / 2)
    for k in range(width):
        norm = np.linalg.norm(vector, axis=1)
        if k:
            matrices[:, k, k - 1] = norm
        basis[:, k] = vector / norm[:, None]
        vector = rules.nodes * basis[:, k]
        matrices[:, k, k] = (vector * basis[:, k]).sum(axis=1)
        for _ in range(2):  # Orthogonalising once leaves too much rounding.
            vector = vector - np.vecmat(np.matvec(basis[:, : k + 1], vector), basis[:, : k + 1])
    return np.nan_to_num(matrices)


def rules_on(nodes: Array, fine: Rules) -> Rules:
    """The weights on these nodes that integrate each prior's low powers exactly."""
    gaps = 4 * (nodes[:, None] - nodes)  # Scaled so that a product of many stays in range.
    np.fill_diagonal(gaps, 1)
    offsets = 4 * (fine.nodes[..., None] - nodes)
    offsets[offsets == 0] = 1e-30
    lagrange = offsets.prod(axis=2, keepdims=True) / offsets / gaps.prod(axis=1)
    weights = np.einsum("si,sik->sk", np.exp(fine.log_weights), lagrange)
    return Rules(np.tile(nodes, (len(weights), 1)), np.log(weights))


def compressed(width: int, fine: Rules) -> Rules:
    return gauss_rules(jacobi_matrices(fine, width))


def gauss_rules(matrices: Array) -> Rules:
    """The Gauss rule of each prior itself (Golub and Welsch 1969): K nodes are exact to degree 2K − 1."""
    nodes, vectors = np.linalg.eigh(matrices)
    return Rules(nodes, 2 * np.log(np.abs(vectors[:, 0, :])))
