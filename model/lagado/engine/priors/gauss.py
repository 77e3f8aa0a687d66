"""Quadratures for trust priors, many at a time, and the test that a quadrature must pass.

A quadrature serves a prior if it gets every E[ρ^j (1 − ρ)^(degree − j)] right to a relative error. Whatever
the reports and credences, ⟨τ⟩ is a ratio of positive sums of these, so it is off by at most half that error.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lagado.arrays import Array
from lagado.scenario.notation.distributions import Blend, ShapeParameter

Samples = dict[ShapeParameter, Array]  # some values of each drawn parameter, side by side
_MOST_MOMENTS = 97


class Quadrature(NamedTuple):
    """A row for each sample of the drawn parameters."""

    nodes: Array
    log_weights: Array


def value_of(parameter: ShapeParameter, samples: Mapping[Any, Any]) -> Any:
    """Its value, given those of its draws, which may be numbers or arrays that broadcast."""
    if parameter in samples:
        return samples[parameter]
    if isinstance(parameter, Blend):
        share = value_of(parameter.weight, samples)
        return (1 - share) * value_of(parameter.start, samples) + share * value_of(parameter.end, samples)
    return parameter


def values_of(parameter: ShapeParameter, samples: Samples) -> Array:
    """Its value in each sample."""
    return np.full(max(map(len, samples.values()), default=1), value_of(parameter, samples))


@cache
def legendre(order: int) -> Array:
    """Gauss–Legendre nodes on [0, 1], followed by their log-weights."""
    nodes = -np.cos(np.pi * (np.arange(order) + 0.75) / (order + 0.5))
    # Newton's method on the recurrence. NumPy's and SciPy's own lose digits at a few hundred nodes.
    for _ in range(5):
        value, previous = nodes, np.ones(order)
        for k in range(2, order + 1):
            value, previous = ((2 * k - 1) * nodes * value - (k - 1) * previous) / k, value
        slope = order * (previous - nodes * value) / (1 - nodes**2)
        nodes = nodes - value / slope
    return np.concatenate([(1 + nodes) / 2, -np.log((1 - nodes**2) * slope**2)])


def log_moments(quadratures: Quadrature, degree: int) -> Array:
    """log E[ρ^j (1 − ρ)^(degree − j)] for each quadrature. Past degree 60 or so, j moves in steps."""
    spaced = np.round(degree * np.sin(np.linspace(0, np.pi / 2, _MOST_MOMENTS)) ** 2)
    powers = np.union1d(spaced, [1, degree - 1])[:, None]
    rows = []
    for nodes, log_weights in zip(*quadratures, strict=True):
        terms = log_weights + powers * np.log(nodes) + (degree - powers) * np.log1p(-nodes)
        top = terms.max(axis=1)
        rows.append(top + np.log(np.exp(terms - top[:, None]).sum(axis=1)))
    return np.array(rows)


def jacobi_matrices(quadratures: Quadrature, width: int) -> Array:
    """Each prior's recurrence for its orthogonal polynomials, by the Lanczos method."""
    count, length = quadratures.nodes.shape
    basis, matrices = np.zeros((count, width, length)), np.zeros((count, width, width))
    vector = np.exp(quadratures.log_weights / 2)
    for k in range(width):
        norm = np.linalg.norm(vector, axis=1)
        if k:
            matrices[:, k, k - 1] = norm
        basis[:, k] = vector / norm[:, None]
        vector = quadratures.nodes * basis[:, k]
        matrices[:, k, k] = (vector * basis[:, k]).sum(axis=1)
        for _ in range(2):  # Orthogonalising once leaves too much rounding.
            vector = vector - np.vecmat(np.matvec(basis[:, : k + 1], vector), basis[:, : k + 1])
    return np.nan_to_num(matrices)


def weights_on(nodes: Array, fine: Quadrature) -> Quadrature:
    """The weights on these nodes that integrate each prior's low powers exactly."""
    gaps = 4 * (nodes[:, None] - nodes)  # Scaled so that a product of many stays in range.
    np.fill_diagonal(gaps, 1)
    offsets = 4 * (fine.nodes[..., None] - nodes)
    offsets[offsets == 0] = 1e-30
    lagrange = offsets.prod(axis=2, keepdims=True) / offsets / gaps.prod(axis=1)
    weights = np.einsum("si,sik->sk", np.exp(fine.log_weights), lagrange)
    return Quadrature(np.tile(nodes, (len(weights), 1)), np.log(weights))


def compressed(width: int, fine: Quadrature) -> Quadrature:
    return gauss_quadrature(jacobi_matrices(fine, width))


def gauss_quadrature(matrices: Array) -> Quadrature:
    """For each prior itself (Golub and Welsch 1969): K nodes are exact to degree 2K − 1."""
    nodes, vectors = np.linalg.eigh(matrices)
    return Quadrature(nodes, 2 * np.log(np.abs(vectors[:, 0, :])))
