"""Fit the tables that `series.py` reads: a prior's quadrature as a function of its drawn parameters."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev

from lagado.arrays import Array
from lagado.engine.compiler.lanes import LANES
from lagado.engine.priors.gauss import Quadrature, Samples
from lagado.engine.priors.series import AXES, AXIS_NUMBERS, ROOT, header_length
from lagado.scenario.notation.distributions import Shape, ShapeParameter, bounds

# For 0, 1 and 2 drawn parameters, the grids to try: (pieces, points on each) along every axis.
GRIDS = (((1, 1),), ((4, 10), (16, 10), (64, 10)), ((3, 8), (8, 9), (12, 10)))


@dataclass(frozen=True)
class Axis:
    """Maps a drawn parameter's range to places from 0 to 1."""

    draw: ShapeParameter
    logarithmic: bool
    low: float
    length: float

    @classmethod
    def of(cls, draw: ShapeParameter, shapes: Sequence[Shape]) -> "Axis":
        low, high = bounds(draw)
        # A beta's parameters and an sd act by their ratios.
        scales = [s.parameters[s.kind == "normal" :] for s in shapes if s.kind in ("normal", "beta")]
        logarithmic = low > 0 and any(draw in parameters for parameters in scales)
        if logarithmic:
            low, high = np.log([low, high])
        return cls(draw, logarithmic, low, high - low)

    def values(self, places: Array) -> Array:
        values = self.low + self.length * places
        return np.clip(np.exp(values) if self.logarithmic else values, *bounds(self.draw))


def grid(places: Array, axes: int) -> Array:
    """Every combination of the places: a row for each, a column for each axis."""
    return np.array(list(itertools.product(places, repeat=axes)), places.dtype)


def samples_at(axes: Sequence[Axis], places: Array) -> Samples:
    return {axis.draw: axis.values(places[:, column]) for column, axis in enumerate(axes)}


@dataclass(frozen=True)
class Series:
    axes: Sequence[Axis]
    pieces: int  # along each axis
    orders: Array  # a row for each term, a column for each axis
    coefficients: Array  # by piece and term: for the nodes, then for the weights' roots

    @classmethod
    def fit(
        cls, axes: Sequence[Axis], quadrature_for: Callable[[Samples], Quadrature], pieces: int, points: int
    ) -> "Series":
        """With the largest terms first."""
        within, count = chebyshev.chebpts1(points), len(axes)
        corners, inside = grid(np.arange(pieces), count), grid(within, count)
        places = (corners[:, None] + (inside + 1) / 2).reshape(len(corners) * len(inside), count) / pieces
        quadratures = quadrature_for(samples_at(axes, places))
        table = np.hstack([quadratures.nodes, np.exp(quadratures.log_weights / ROOT)]).reshape(
            len(corners), len(inside), -1
        )
        orders = grid(np.arange(points), count)
        coefficients = np.linalg.inv(_terms(inside, orders)) @ table
        ranking = np.argsort(-np.abs(coefficients).max(axis=(0, 2)))
        return cls(axes, pieces, orders[ranking], coefficients[:, ranking])

    def first_terms(self, count: int) -> "Series":
        return replace(self, orders=self.orders[:count], coefficients=self.coefficients[:, :count])

    def quadrature_at(self, places: Array) -> Quadrature:
        corners = np.minimum(places * self.pieces, self.pieces - 1).astype(int)
        piece = corners @ self.pieces ** np.arange(len(self.axes))[::-1]
        terms = _terms(np.clip(2 * (places * self.pieces - corners) - 1, -1, 1), self.orders)
        nodes, weights = np.hsplit(np.einsum("st,stk->sk", terms, self.coefficients[piece]), 2)
        return Quadrature(nodes, ROOT * np.log(np.abs(weights)))

    def numbers(self) -> Array:
        heads, orders = np.zeros((AXES, AXIS_NUMBERS)), np.zeros((AXES, len(self.orders)))
        for row, axis in enumerate(self.axes):
            orders[row] = self.orders[:, row]
            heads[row] = (
                axis.logarithmic,
                axis.low,
                self.pieces / (axis.length or 1),
                self.pieces,
                orders[row].max(),
            )
        blocks = self.coefficients.reshape(*self.coefficients.shape[:2], -1, 2 * LANES).swapaxes(1, 2)
        padding = np.zeros(header_length(len(self.orders)) - heads.size - orders.size)
        return np.concatenate([heads.ravel(), orders.ravel(), padding, blocks.ravel()])


def _terms(places: Array, orders: Array) -> Array:
    return np.cos(np.arccos(places)[:, None, :] * orders).prod(axis=2)
