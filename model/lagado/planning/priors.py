"""Choose the cheapest way to hold a trust prior that is still exact for the length of the run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from lagado.planning import gauss, series
from lagado.planning.series import Axis
from lagado.rules.lanes import LANES
from lagado.rules.plan import SERIES, SHAPES
from lagado.rules.state import Array
from lagado.scenario.distributions import Distribution, Parameter, Shape, bounds, draws_of


@dataclass(frozen=True)
class Part:
    """Some of a prior's nodes and weights, as `rules.plan.PART` describes them."""

    kind: int
    width: int
    arguments: tuple[Parameter, ...]
    numbers: Array
    term_count: int
    least_log_moment: float  # how far the total weight can fall in the run
    edge: float  # how near a node comes to 0 or 1
    share: Parameter = 1.0


@lru_cache(maxsize=4096)
def parts_of(prior: Distribution, steps: int) -> list[Part]:
    """One Gauss rule for the whole prior if that serves; otherwise a rule for each of its shapes."""
    degree = steps + 1  # a factor for each report, and one more to read the mean
    shapes = prior.possible_shapes
    with np.errstate(all="ignore"):  # A candidate that breaks down is NaN, and so fails its test.
        if len(shapes) > 1 and (whole := _Trial(shapes, degree).series_part()):
            return [whole]
        return [replace(_part_of(replace(shape, weight=1.0), degree), share=shape.weight) for shape in shapes]


def _part_of(shape: Shape, degree: int) -> Part:
    if shape.kind == "point":
        low, high = bounds(shape.parameters[0])
        edge = min(low, 1 - high)
        return _direct_part(shape, degree, LANES, degree * np.log(edge), edge)
    trial = _Trial([shape], degree)
    return trial.series_part() or trial.direct_part()


def _direct_part(shape: Shape, degree: int, order: int, least_log_moment: float, edge: float) -> Part:
    base = gauss.legendre(LANES if shape.kind == "beta" else order)
    width = gauss.width_of(shape, order)
    numbers = np.concatenate([[degree], base])
    return Part(SHAPES[shape.kind], width, shape.parameters, numbers, len(base) // 2, least_log_moment, edge)


class _Trial:
    """Tries rules against the true moments, at values of the drawn parameters over their whole range."""

    def __init__(self, shapes: Sequence[Shape], degree: int) -> None:
        self.shapes, self.degree = shapes, degree
        draws = dict.fromkeys(draw for shape in shapes for draw in draws_of(shape))
        self.axes = [Axis.of(draw, shapes) for draw in draws]
        if len(draws) <= series.MOST_VARIABLES:
            self.places = series.grid(np.cos(np.linspace(0, np.pi, 20 if len(draws) == 1 else 8)), len(draws))
        else:
            self.places = np.random.default_rng(0).choice([-1, -1, -0.5, 0, 0.5, 1, 1], (64, len(draws)))
        self.samples = series.samples_at(self.axes, self.places)
        self.truth = gauss.ample_rules(shapes, degree, self.samples)
        self.moments = gauss.log_moments(self.truth, degree)
        # The test's own rounding grows with the degree.
        self.tolerance = min(1e-10, (1e-11 if draws else 1e-12) * max(1, degree / 200))

    def _serves(self, rules: gauss.Rules, margin: float = 1) -> bool:
        return gauss.serves(rules, self.moments, self.degree, self.tolerance / margin)

    def _edge(self, rules: gauss.Rules) -> float:
        return min(rules.nodes.min(), 1 - rules.nodes.max())

    def series_part(self) -> Part | None:
        fine_width = self.truth.nodes.shape[1]
        most = min(gauss.whole_lanes(min((self.degree + 1) / 2, 6 * self.degree**0.5 + 24)), fine_width)
        work = fine_width * most**2
        if len(self.axes) > series.MOST_VARIABLES or work * len(self.places) > series.MOST_WORK:
            return None
        matrices = gauss.jacobi_matrices(self.truth, most)
        for width in range(LANES, most + 1, LANES):
            rules = gauss.gauss_rules(matrices[:, :width, :width])
            if self._serves(rules, margin=2 if self.axes else 1):
                break
        else:
            return None
        for found in series.candidates(self.shapes, self.axes, self.degree, width, work):
            if self._serves(found.rules_at(self.places)):
                draws = tuple(axis.draw for axis in self.axes)
                terms = len(found.orders)
                return Part(
                    SERIES, width, draws, found.numbers(), terms, self.moments.min(), self._edge(rules)
                )
        return None

    def direct_part(self) -> Part:
        (shape,) = self.shapes
        order = gauss.ample_order(shape, self.degree, self.samples)
        rules = self.truth
        while (fewer := min(order - LANES, gauss.whole_lanes(0.8 * order))) > 0:
            coarser = gauss.direct_rules(shape, self.degree, self.samples, fewer)
            if not self._serves(coarser, margin=10 if self.axes else 1):
                break
            order, rules = fewer, coarser
        return _direct_part(shape, self.degree, order, self.moments.min(), self._edge(rules))
