"""A prior's Gauss rule as a Chebyshev series in its drawn parameters, so that a link gets hers cheaply."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from lagado.planning.gauss import Rules, Samples, ample_rules, gauss_rules, jacobi_matrices
from lagado.rules.priors import AXIS_NUMBERS, MOST_ORDER
from lagado.rules.state import Array
from lagado.scenario.distributions import Draw, Shape, bounds

MOST_VARIABLES = 2
MOST_WORK = 5e8  # multiplications in one fit: under a second
_MOST_TERMS = 600


@dataclass(frozen=True)
class Axis:
    """Maps a drawn parameter's range to [-1, 1]."""

    draw: Draw
    logarithmic: bool
    middle: float
    radius: float

    @classmethod
    def of(cls, draw: Draw, shapes: Sequence[Shape]) -> "Axis":
        low, high = bounds(draw)
        # A beta's parameters and an sd act by their ratios.
        scales = [
            shape.parameters[shape.kind == "normal" :] for shape in shapes if shape.kind in ("normal", "beta")
        ]
        logarithmic = low > 0 and any(draw in parameters for parameters in scales)
        if logarithmic:
            low, high = np.log([low, high])
        return cls(draw, logarithmic, (low + high) / 2, (high - low) / 2)

    def values(self, places: Array) -> Array:
        values = self.middle + self.radius * places
        return np.clip(np.exp(values) if self.logarithmic else values, *bounds(self.draw))


def grid(places: Array, variables: int) -> Array:
    """Every combination of the places: a row for each, a column for each variable."""
    return np.array(list(itertools.product(places, repeat=variables)))


def samples_at(axes: Sequence[Axis], places: Array) -> Samples:
    return {axis.draw: axis.values(places[:, column]) for column, axis in enumerate(axes)}


@dataclass(frozen=True)
class Series:
    axes: Sequence[Axis]
    orders: Array  # a row for each term, a column for each axis
    coefficients: Array  # a row for each term: for the nodes, then for the weights

    def rules_at(self, places: Array) -> Rules:
        basis = np.cos(np.arccos(places)[:, None, :] * self.orders).prod(axis=2)
        nodes, weights = np.hsplit(basis @ self.coefficients, 2)
        return Rules(nodes, np.log(weights))

    def numbers(self) -> Array:
        """In the layout that `rules.priors` reads."""
        scaling, orders = (
            np.zeros((MOST_VARIABLES, AXIS_NUMBERS)),
            np.zeros((MOST_VARIABLES, len(self.orders))),
        )
        for row, axis in enumerate(self.axes):
            orders[row] = self.orders[:, row]
            scaling[row] = axis.logarithmic, axis.middle, 1 / (axis.radius or 1), orders[row].max()
        return np.concatenate([scaling.ravel(), orders.ravel(), self.coefficients.ravel()])


def candidates(
    shapes: Sequence[Shape], axes: Sequence[Axis], degree: int, width: int, work: float
) -> Iterator[Series]:
    """Ever longer series for the Gauss rule of `width` nodes. `work` is the cost of one such rule."""
    for count in (MOST_ORDER // 4, MOST_ORDER // 2, MOST_ORDER):
        if work * count ** len(axes) > MOST_WORK:
            return
        points = chebyshev.chebpts1(count)
        fine = ample_rules(shapes, degree, samples_at(axes, grid(points, len(axes))))
        rules = gauss_rules(jacobi_matrices(fine, width))
        table = np.hstack([rules.nodes, np.exp(rules.log_weights)]).reshape(*[count] * len(axes), -1)
        transform = np.linalg.inv(chebyshev.chebvander(points, count - 1))
        for axis in range(len(axes)):
            table = np.moveaxis(np.tensordot(transform, table, (1, axis)), 0, axis)
        orders, coefficients = grid(np.arange(count), len(axes)), table.reshape(-1, 2 * width)
        for smallest in (1e-11, 1e-12, 1e-13, 1e-14, 1e-15):
            kept = np.abs(coefficients).max(axis=1) > smallest
            if 0 < kept.sum() <= _MOST_TERMS:
                yield Series(axes, orders[kept], coefficients[kept])
