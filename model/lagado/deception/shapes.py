"""The pieces that a prior is made of, and the density of each shape in the notation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import betaln, erf, expit

from lagado.deception.quadrature import (
    CELL_WIDTH,
    GRADED,
    ORDER,
    Floats,
    binomial_cuts,
    log,
    logit_cuts,
    nodes_between,
)

LogDensity = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Nodes:
    """Nodes and log weights, a row for each cell. `rest` is 1 − `value`, with its own digits."""

    value: Floats
    rest: Floats
    log_weight: Floats


@dataclass(frozen=True, eq=False)
class Piece:
    """Some of a prior's mass: on one point if low == high, or else spread from `low` to `high`.

    With x running from 0 at `low` to 1 at `high`, `log_density` takes log x and log(1 − x). It is smooth
    between `cuts`, which are values of x. Only the two ends can be poles.
    """

    weight: float
    low: float
    high: float
    log_density: LogDensity = lambda left, right: np.zeros_like(left)
    cuts: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def width(self) -> float:
        return self.high - self.low

    def grid(self, more: Floats) -> Floats:
        """The logits of the edges of the cells, given more cuts."""
        return np.union1d(GRADED, logit_cuts(np.concatenate([self.cuts, more])))

    def nodes(self, cuts: Floats) -> Nodes:
        """Nodes that integrate against this piece whatever is smooth between `cuts`, points of (0, 1)."""
        if not self.width:
            cell = np.ones((1, ORDER))
            return Nodes(cell * self.low, cell * (1 - self.low), cell * log(self.weight / ORDER))
        grid = self.grid((cuts - self.low) / self.width)
        left, right, log_weight = nodes_between(grid[:-1], grid[1:])
        return Nodes(
            self.low + self.width * np.exp(left),
            1 - self.high + self.width * np.exp(right),
            log_weight + self.log_density(left, right) + log(self.weight),
        )


def fixed_pieces(kind: str, parameters: Sequence[float], weight: float) -> Iterator[Piece]:
    """The pieces of a shape whose parameters are plain numbers."""
    if kind in ("point", "uniform"):
        yield Piece(weight, parameters[0], parameters[-1])
    elif kind == "freeform":
        steps = len(parameters) - 1
        for first, last in _stretches(parameters):
            heights = parameters[first : last + 1]
            share = np.trapezoid(heights) / np.trapezoid(parameters)
            yield _whole(kind, heights, weight * share, first / steps, last / steps)
    else:
        yield _whole(kind, parameters, weight, 0, 1)


def _whole(kind: str, parameters: Sequence[float], weight: float, low: float, high: float) -> Piece:
    cuts = shape_cuts(kind, parameters)
    return Piece(weight, low, high, lambda left, right: log_density(kind, parameters, left, right), cuts)


def _stretches(heights: Sequence[float]) -> list[list[int]]:
    """The first and last knot of each stretch in which a freeform has mass."""
    has_mass = np.add(heights[:-1], heights[1:]) > 0
    return np.flatnonzero(np.diff(has_mass, prepend=False, append=False)).reshape(-1, 2).tolist()


def shape_cuts(kind: str, parameters: Sequence[float]) -> Floats:
    """Points between which a shape's density is smooth."""
    if kind == "beta":
        return binomial_cuts(sum(parameters))
    cells = int(1 / (CELL_WIDTH * parameters[1])) + 1 if kind == "normal" else len(parameters) - 1
    return np.linspace(0, 1, cells + 1)[1:-1]


def log_density(kind: str, parameters: Sequence[Any], left: Floats, right: Floats) -> Floats:
    """A shape's density at log x and log(1 − x). A beta's or a normal's parameters may be arrays."""
    if kind == "beta":
        alpha, beta = parameters
        return (alpha - 1) * left + (beta - 1) * right - betaln(alpha, beta)
    if kind == "normal":
        centre, sd = parameters
        scale = sd * np.sqrt(2)
        area = (erf((1 - centre) / scale) + erf(centre / scale)) * scale * np.sqrt(np.pi) / 2
        return -(((np.exp(left) - centre) / scale) ** 2) - np.log(area)
    return _log_freeform(parameters, left, right)


def _log_freeform(parameters: Sequence[Any], left: Floats, right: Floats) -> Floats:
    steps = len(parameters) - 1
    heights = log(np.array(parameters) * steps / np.trapezoid(parameters))
    place = expit(left - right) * steps
    knot = np.minimum(place.astype(int), steps - 1)
    # The outer segments measure from the logs, so that a height of 0 at an end is approached exactly.
    past = np.where(knot == 0, left + np.log(steps), log(place - knot))
    short = np.where(knot == steps - 1, right + np.log(steps), log(knot + 1 - place))
    return np.logaddexp(heights[knot] + short, heights[knot + 1] + past)
