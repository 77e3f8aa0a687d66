"""Choose the cheapest way to hold a trust prior that is still exact for the length of the run."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from lagado.planning import gauss
from lagado.planning.gauss import Rules, Samples
from lagado.planning.series import GRIDS, Axis, Series, grid, samples_at
from lagado.rules.lanes import LANES
from lagado.rules.plan import SERIES, SHAPES
from lagado.rules.series import AXES, ROOT
from lagado.rules.state import Array
from lagado.scenario.distributions import Distribution, Parameter, Shape, draws_of

_MOST_WORK = 1e9  # multiplications in one fit: about a second
_MOST_NODES_TO_TRIM = 10_000
_FEW_TERMS = (1, 8, 40)  # by the number of drawn parameters: a series this short is not worth bettering


class Extremes(NamedTuple):
    """How far a run can take a prior."""

    log_weight: float  # how low its total weight can fall
    log_odds: float  # how far the log-odds of ⟨τ⟩ can get from 0
    log_node: float  # how near a node is to 0 or 1


@dataclass(frozen=True)
class Part:
    """Some of a prior's nodes and weights, as `rules.plan.PART` describes them."""

    kind: int
    width: int
    arguments: tuple[Parameter, ...]
    numbers: Array
    term_count: int
    extremes: Extremes
    share: Parameter = 1.0
    fixed_nodes: Array | None = None


@lru_cache(maxsize=1024)
def parts_of(prior: Distribution, steps: int) -> list[Part]:
    """One Gauss rule for the whole prior if that serves; otherwise a rule for each of its shapes."""
    degree = steps + 1  # a factor for each report, and one more to read the mean
    shapes = prior.possible_shapes
    with np.errstate(all="ignore"):  # A candidate that breaks down is NaN, and so fails its test.
        if len(shapes) > 1 and (whole := _Search(shapes, degree).series_part()):
            return [whole]
        return [replace(_part_of(replace(shape, weight=1.0), degree), share=shape.weight) for shape in shapes]


def _part_of(shape: Shape, degree: int) -> Part:
    if shape.kind == "point" and isinstance(value := shape.parameters[0], float):
        # There is nothing to search for, and a network file can hold a great many of these.
        nodes, log_node = np.full(LANES, value), math.log(min(value, 1 - value))
        series = Series((), 1, np.empty((1, 0)), np.array([[[*nodes, *[LANES ** (-1 / ROOT)] * LANES]]]))
        extremes = Extremes(degree * log_node, abs(math.log(value / (1 - value))), log_node)
        return Part(SERIES, LANES, (), series.numbers(), 1, extremes, fixed_nodes=nodes)
    search = _Search([shape], degree)
    return search.series_part() or search.direct_part()


class _Search:
    """Tries rules against the true moments, at values of the drawn parameters over their whole range."""

    def __init__(self, shapes: Sequence[Shape], degree: int) -> None:
        self.shapes, self.degree = shapes, degree
        draws = dict.fromkeys(draw for shape in shapes for draw in draws_of(shape))
        self.axes = [Axis.of(draw, shapes) for draw in draws]
        # ⟨τ⟩ is off by at most half of this. A fixed prior can be had nearly to rounding at no extra cost.
        self.tolerance = 1e-9 if draws else 1e-12 * max(1, degree / 200)

    @cached_property
    def places(self) -> Array:
        """The ends of the ranges, where rules are worst, and a scatter between them."""
        count, chance = len(self.axes), np.random.default_rng(0)
        if count <= AXES:
            return np.vstack([grid(np.linspace(0, 1, 5), count), chance.random((24 * count, count))])
        return np.clip(chance.uniform(-1, 2, (max(2, 400 // count), count)), 0, 1)

    @cached_property
    def samples(self) -> Samples:
        return samples_at(self.axes, self.places)

    @cached_property
    def ample_orders(self) -> list[int]:
        return [gauss.ample_order(shape, self.degree, self.samples) for shape in self.shapes]

    @cached_property
    def truth(self) -> Rules:
        return gauss.mixture_rules(self.shapes, self.ample_orders, self.degree, self.samples)

    @cached_property
    def moments(self) -> Array:
        return gauss.log_moments(self.truth, self.degree)

    def serves(self, rules: Rules, margin: float = 1) -> bool:
        error = np.abs(gauss.log_moments(rules, self.degree) - self.moments).max()
        return bool(error <= self.tolerance / (margin if self.axes else 1))

    @cached_property
    def orders(self) -> list[int]:
        """About the fewest nodes with which each shape can be worked out directly."""
        orders = self.ample_orders
        if self.truth.nodes.shape[1] > _MOST_NODES_TO_TRIM:
            return orders
        while (fewer := [max(LANES, min(n - LANES, gauss.whole_lanes(0.8 * n))) for n in orders]) != orders:
            if not self.serves(
                gauss.mixture_rules(self.shapes, fewer, self.degree, self.samples), margin=100
            ):
                break
            orders = fewer
        return orders

    def direct_part(self) -> Part:
        (shape,), (order,) = self.shapes, self.orders
        base = gauss.base_rule(shape, order)
        extremes = self._extremes(gauss.mixture_rules(self.shapes, self.orders, self.degree, self.samples))
        numbers, width = np.concatenate([[self.degree], base]), gauss.width_of(shape, order)
        return Part(SHAPES[shape.kind], width, shape.parameters, numbers, len(base) // 2, extremes)

    def series_part(self) -> Part | None:
        if len(self.axes) > AXES:
            return None
        if [shape.kind for shape in self.shapes] == ["point"]:
            return self._fit(lambda fine: fine, LANES)
        most = min(
            gauss.whole_lanes(min((self.degree + 1) / 2, 6 * self.degree**0.5 + 24)),
            self.truth.nodes.shape[1],
        )
        if self.truth.nodes.size * most**2 > _MOST_WORK:
            return None
        matrices = gauss.jacobi_matrices(self.truth, most)
        for width in range(LANES, most + 1, LANES):
            if self.serves(gauss.gauss_rules(matrices[:, :width, :width]), margin=2):
                return self._on_fixed_nodes(width) or self._fit(partial(gauss.compressed, width), width)
        return None

    def _on_fixed_nodes(self, width: int) -> Part | None:
        """Links that differ little can share the nodes of their average prior, which halves their memory."""
        if not self.axes:
            return None
        nodes, log_weights = (rows.reshape(1, -1) for rows in self.truth)
        average = gauss.jacobi_matrices(Rules(nodes, log_weights - np.log(len(self.places))), width + LANES)
        for count in (width, width + LANES):
            rules_of = partial(gauss.rules_on, gauss.gauss_rules(average[:, :count, :count]).nodes[0])
            if self.serves(rules_of(self.truth), margin=1.5):
                return self._fit(rules_of, count)
        return None

    def _fit(self, rules_of: Callable[[Rules], Rules], width: int) -> Part | None:
        orders = self.orders if self.axes else self.ample_orders
        work = sum(map(gauss.width_of, self.shapes, orders)) * width**2

        def rules_for(samples: Samples) -> Rules:
            return rules_of(gauss.mixture_rules(self.shapes, orders, self.degree, samples))

        best = None
        for pieces, points in GRIDS[len(self.axes)]:
            if work * (pieces * points) ** len(self.axes) > _MOST_WORK:
                break
            best = self._shortest(Series.fit(self.axes, rules_for, pieces, points)) or best
            if best and len(best.orders) <= _FEW_TERMS[len(self.axes)]:
                break
        if best is None:
            return None
        rules, draws = best.rules_at(self.places), tuple(axis.draw for axis in self.axes)
        fixed = rules.nodes[0] if (np.ptp(rules.nodes, axis=0) <= 1e-14 * rules.nodes[0]).all() else None
        return Part(
            SERIES, width, draws, best.numbers(), len(best.orders), self._extremes(rules), fixed_nodes=fixed
        )

    def _shortest(self, series: Series) -> Series | None:
        def enough(count: int) -> bool:
            return self.serves(series.first_terms(count).rules_at(self.places), margin=1.2)

        most = len(series.orders)
        return (
            series.first_terms(bisect.bisect(range(most), False, lo=1, key=enough)) if enough(most) else None
        )

    def _extremes(self, rules: Rules) -> Extremes:
        """With a margin for the draws that were not tried. ⟨τ⟩ goes furthest when all reports agree."""
        log_odds = np.abs(np.diff(self.moments)[:, [0, -1]]).max()
        node, margin = min(rules.nodes.min(), 1 - rules.nodes.max()), math.log(2) if self.axes else 1e-6
        return Extremes(self.moments.min(), log_odds + margin, math.log(node) - margin)
