"""Choose the cheapest way to hold a trust prior that is still exact for the length of the run."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from lagado.arrays import Array
from lagado.engine.compiler.lanes import LANES
from lagado.engine.plan import LINEAR, SERIES, SHAPES
from lagado.engine.priors import gauss, quadrature
from lagado.engine.priors.gauss import Quadrature, Samples
from lagado.engine.priors.series import AXES, ROOT
from lagado.engine.priors.series_fitting import GRIDS, Axis, Series, grid, samples_at
from lagado.scenario.notation.distributions import Distribution, Shape, ShapeParameter, draws_of

_MOST_WORK = 1e9  # multiplications in one fit: about a second
_MOST_NODES_TO_TRIM = 10_000
_MOST_LINEAR_HEIGHTS = 16
_FEW_TERMS = (1, 8, 40)  # by the number of drawn parameters: a series this short is not worth bettering


class Extremes(NamedTuple):
    """How far a run can take a prior."""

    log_weight: float  # how low its total weight can fall
    log_odds: float  # how far the log-odds of ⟨τ⟩ can get from 0
    log_node: float  # how near a node is to 0 or 1


@dataclass(frozen=True)
class Part:
    """Some of a prior's nodes and weights, as `plan.PART` describes them."""

    kind: int
    width: int
    arguments: tuple[ShapeParameter, ...]
    numbers: Array
    term_count: int
    extremes: Extremes
    share: ShapeParameter = 1.0
    fixed_nodes: Array | None = None


@lru_cache(maxsize=1024)
def parts_of(prior: Distribution, steps: int) -> list[Part]:
    """One Gauss quadrature for the whole prior if that serves; otherwise one for each of its shapes."""
    degree = steps + 1  # a factor for each report, and one more to read the mean
    shapes = prior.possible_shapes
    with np.errstate(all="ignore"):  # A candidate that breaks down is NaN, and so fails its test.
        # A node that stands for mass on exactly 0 or 1 has to be exact.
        mergeable = len(shapes) > 1 and not any(map(_is_certain, shapes))
        if mergeable and (whole := _Search(shapes, degree).series_part()):
            return [whole]
    return shape_parts(shapes, steps)


def shape_parts(shapes: Sequence[Shape], steps: int) -> list[Part]:
    with np.errstate(all="ignore"):
        return [replace(_part_of(replace(each, weight=1.0), steps + 1), share=each.weight) for each in shapes]


def is_point(shape: Shape) -> bool:
    return shape.kind == "point" or _point_of(shape) is not None


def _point_of(shape: Shape) -> float | None:
    value = shape.parameters[0]
    is_one_value = shape.kind in ("point", "uniform") and value == shape.parameters[-1]
    return value if is_one_value and isinstance(value, float) else None


def _is_certain(shape: Shape) -> bool:
    return _point_of(shape) in (0, 1)


def _part_of(shape: Shape, degree: int) -> Part:
    if (value := _point_of(shape)) is not None:
        # There is nothing to search for, and a network file can hold a great many of these.
        nodes, extremes = np.full(LANES, value), Extremes(0, math.inf, 0)
        if not _is_certain(shape):
            log_node = math.log(min(value, 1 - value))
            extremes = Extremes(degree * log_node, abs(math.log(value / (1 - value))), log_node)
        series = Series((), 1, np.empty((1, 0)), np.array([[[*nodes, *[LANES ** (-1 / ROOT)] * LANES]]]))
        return Part(SERIES, LANES, (), series.numbers(), 1, extremes, fixed_nodes=nodes)
    search = _Search([shape], degree)
    return search.series_part() or search.linear_part() or search.direct_part()


class _Search:
    """Tries quadratures against the true moments, over the whole range of the drawn parameters."""

    def __init__(self, shapes: Sequence[Shape], degree: int) -> None:
        self.shapes, self.degree = shapes, degree
        draws: dict[ShapeParameter, None] = dict.fromkeys(
            draw for shape in shapes for draw in draws_of(shape)
        )
        if (
            len(draws) > AXES and len(shapes) == 1
        ):  # However many draws go into it, a shape has few parameters.
            draws = dict.fromkeys(each for each in shapes[0].parameters if not isinstance(each, float))
        self.axes = [Axis.of(draw, shapes) for draw in draws]
        # ⟨τ⟩ is off by at most half of this. A fixed prior can be had nearly to rounding at no extra cost.
        self.tolerance = 1e-9 if draws else 1e-12 * max(1, degree / 200)

    @cached_property
    def places(self) -> Array:
        """The ends of the ranges, where quadratures are worst, and a scatter between them."""
        count, chance = len(self.axes), np.random.default_rng(0)
        if count <= AXES:
            return np.vstack([grid(np.linspace(0, 1, 5), count), chance.random((24 * count, count))])
        return np.clip(chance.uniform(-1, 2, (max(2, 400 // count), count)), 0, 1)

    @cached_property
    def samples(self) -> Samples:
        return samples_at(self.axes, self.places)

    @cached_property
    def ample_orders(self) -> list[int]:
        return [quadrature.ample_order(shape, self.degree, self.samples) for shape in self.shapes]

    @cached_property
    def truth(self) -> Quadrature:
        return quadrature.of_shapes(self.shapes, self.ample_orders, self.degree, self.samples)

    @cached_property
    def moments(self) -> Array:
        return gauss.log_moments(self.truth, self.degree)

    def serves(self, quadratures: Quadrature, margin: float = 1) -> bool:
        error = np.abs(gauss.log_moments(quadratures, self.degree) - self.moments).max()
        return bool(error <= self.tolerance / (margin if self.axes else 1))

    @cached_property
    def orders(self) -> list[int]:
        """About the fewest nodes with which each shape can be worked out directly."""
        orders = self.ample_orders
        if self.truth.nodes.shape[1] > _MOST_NODES_TO_TRIM:
            return orders
        while (
            fewer := [max(LANES, min(n - LANES, quadrature.whole_lanes(0.8 * n))) for n in orders]
        ) != orders:
            if not self.serves(
                quadrature.of_shapes(self.shapes, fewer, self.degree, self.samples), margin=100
            ):
                break
            orders = fewer
        return orders

    def direct_part(self) -> Part:
        (shape,), (order,) = self.shapes, self.orders
        base = quadrature.base_of(shape, order)
        extremes = self._extremes(quadrature.of_shapes(self.shapes, self.orders, self.degree, self.samples))
        numbers, width = np.concatenate([[self.degree], base]), quadrature.width_of(shape, order)
        return Part(SHAPES[shape.kind], width, shape.parameters, numbers, len(base) // 2, extremes)

    def linear_part(self) -> Part | None:
        """A freeform's weights are a sum over its heights."""
        (shape,), (order,) = self.shapes, self.orders
        if shape.kind != "freeform" or not self.axes or len(shape.parameters) > _MOST_LINEAR_HEIGHTS:
            return None
        direct, count = self.direct_part(), len(shape.parameters)
        flat = quadrature.of_shapes([Shape("freeform", (1.0,) * count)], [order], self.degree, {})
        nodes, weights = flat.nodes[0], np.exp(flat.log_weights[0]) * (count - 1)
        tents = np.maximum(0, 1 - np.abs(nodes * (count - 1) - np.arange(count)[:, None])) * weights
        table = np.hstack([tents.sum(axis=1, keepdims=True) * nodes, tents])
        numbers = Series((), 1, np.empty((count, 0)), table[None]).numbers()
        return replace(direct, kind=LINEAR, numbers=numbers, term_count=count, fixed_nodes=nodes)

    def series_part(self) -> Part | None:
        if len(self.axes) > AXES:
            return None
        if [shape.kind for shape in self.shapes] == ["point"]:
            return self._fit(lambda fine: fine, LANES)
        most = min(
            quadrature.whole_lanes(min((self.degree + 1) / 2, 6 * self.degree**0.5 + 24)),
            self.truth.nodes.shape[1],
        )
        if self.truth.nodes.size * most**2 > _MOST_WORK:
            return None
        matrices = gauss.jacobi_matrices(self.truth, most)
        for width in range(LANES, most + 1, LANES):
            if self.serves(gauss.gauss_quadrature(matrices[:, :width, :width]), margin=2):
                return self._on_fixed_nodes(width) or self._fit(partial(gauss.compressed, width), width)
        return None

    def _on_fixed_nodes(self, width: int) -> Part | None:
        """Links that differ little can share the nodes of their average prior, which halves their memory."""
        if not self.axes:
            return None
        nodes, log_weights = (rows.reshape(1, -1) for rows in self.truth)
        average = gauss.jacobi_matrices(
            Quadrature(nodes, log_weights - np.log(len(self.places))), width + LANES
        )
        for count in (width, width + LANES):
            compress = partial(gauss.weights_on, gauss.gauss_quadrature(average[:, :count, :count]).nodes[0])
            if self.serves(compress(self.truth), margin=1.5):
                return self._fit(compress, count)
        return None

    def _fit(self, compress: Callable[[Quadrature], Quadrature], width: int) -> Part | None:
        orders = self.orders if self.axes else self.ample_orders
        work = sum(map(quadrature.width_of, self.shapes, orders)) * width**2

        def quadrature_for(samples: Samples) -> Quadrature:
            return compress(quadrature.of_shapes(self.shapes, orders, self.degree, samples))

        best = None
        for pieces, points in GRIDS[len(self.axes)]:
            if work * (pieces * points) ** len(self.axes) > _MOST_WORK:
                break
            best = self._shortest(Series.fit(self.axes, quadrature_for, pieces, points)) or best
            if best and len(best.orders) <= _FEW_TERMS[len(self.axes)]:
                break
        if best is None:
            return None
        quadratures, draws = best.quadrature_at(self.places), tuple(axis.draw for axis in self.axes)
        fixed = (
            quadratures.nodes[0]
            if (np.ptp(quadratures.nodes, axis=0) <= 1e-14 * quadratures.nodes[0]).all()
            else None
        )
        return Part(
            SERIES,
            width,
            draws,
            best.numbers(),
            len(best.orders),
            self._extremes(quadratures),
            fixed_nodes=fixed,
        )

    def _shortest(self, series: Series) -> Series | None:
        def enough(count: int) -> bool:
            return self.serves(series.first_terms(count).quadrature_at(self.places), margin=1.2)

        most = len(series.orders)
        return (
            series.first_terms(bisect.bisect(range(most), False, lo=1, key=enough)) if enough(most) else None
        )

    def _extremes(self, quadratures: Quadrature) -> Extremes:
        """With a margin for the draws that were not tried. ⟨τ⟩ goes furthest when all reports agree."""
        log_odds = np.abs(np.diff(self.moments)[:, [0, -1]]).max()
        node, margin = (
            min(quadratures.nodes.min(), 1 - quadratures.nodes.max()),
            math.log(2) if self.axes else 1e-6,
        )
        return Extremes(self.moments.min(), log_odds + margin, math.log(node) - margin)
