"""Composite Gauss rules on (0, 1), laid out in the logit t = log(x / (1 − x)).

In t, a pole x^(α−1) is the smooth exp(αt), and a point as near to either end as 10^−4000 keeps its
digits. Weights are held as logs, so a tail that the data make important has never underflowed.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

Floats = NDArray[np.float64]

ORDER = 16
NODES, WEIGHTS = np.polynomial.legendre.leggauss(ORDER)
CELL_WIDTH = 6  # In standard deviations: ORDER nodes integrate a bell over such a cell to 1e-13.

# Cells shrink towards both ends, where an integrand can have a pole or be cut off on a steep slope.
_OUTWARD = np.array([2, 4, 7, 10, 13, 16, 20, 24, 30, 40, 120, 360, 1080, 4000.0])
GRADED = np.concatenate([-_OUTWARD[::-1], [0], _OUTWARD])


def binomial_cuts(count: float) -> Floats:
    """Points of (0, 1) close enough to resolve any x^i (1 − x)^(count − i).

    Each of those is a bell of sd 1 / (2√count) in arcsin √x, so the points are even in that angle.
    """
    cells = int(np.pi * np.sqrt(count) / CELL_WIDTH) + 1
    return np.sin(np.linspace(0, np.pi / 2, cells + 1)[1:-1]) ** 2


def logit_cuts(points: Floats) -> Floats:
    """The logits of points, with those outside (0, 1) at the ends of the grid."""
    return np.clip(logit(np.clip(points, 0, 1)), GRADED[0], GRADED[-1])


def log_sides(t: Floats) -> tuple[Floats, Floats]:
    """log x and log(1 − x)."""
    shared = np.log1p(np.exp(-np.abs(t)))
    return np.minimum(t, 0) - shared, np.minimum(-t, 0) - shared


def nodes_between(start: Floats, end: Floats) -> tuple[Floats, Floats, Floats]:
    """log x, log(1 − x) and the log weight of dx, with a last axis for the nodes of each cell."""
    half = (end - start)[..., None] / 2
    left, right = log_sides(start[..., None] + half * (1 + NODES))
    return left, right, log(half) + np.log(WEIGHTS) + left + right


def log(x: Floats | float) -> Floats:
    """The log, which is −inf at 0 without a warning."""
    with np.errstate(divide="ignore"):
        return np.log(x)


def log_sum(terms: Floats, axis: int | None = None) -> Floats:
    """scipy.special.logsumexp at a fraction of its cost."""
    top = np.max(terms, axis=axis, keepdims=True, initial=-1e300)
    return log(np.exp(terms - top).sum(axis=axis)) + top.squeeze(axis)


def log_chance(
    yes: Floats | float, no: Floats | float, chance: Floats | float, rest: Floats | float
) -> Floats:
    """The log of chance^yes · rest^no, where 0^0 is 1."""
    return _log_power(chance, yes) + _log_power(rest, no)


def _log_power(base: Floats | float, exponent: Floats | float) -> Floats:
    with np.errstate(invalid="ignore"):
        product = exponent * log(base)
    return product if np.all(exponent) else np.where(exponent == 0, 0.0, product)
