"""A quick stand-in for a log density that is costly to work out."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from lagado.deception.quadrature import NODES, ORDER, Floats

_MOST_ROUGH = 100  # If more cells than this fit badly, the cause is rounding, and halving will not help.
_TO_LEGENDRE = np.linalg.inv(legendre.legvander(NODES, ORDER - 1))


class Interpolant:
    """A polynomial in each cell of the logit, and a line beyond the last. Rough cells are halved."""

    def __init__(self, function: Callable[[Floats], Floats], edges: Floats, tolerance: float) -> None:
        starts, ends = edges[:-1], edges[1:]
        kept = []
        for rounds_left in reversed(range(10)):
            middles = (starts + ends) / 2
            t = middles[:, None] + (ends - middles)[:, None] * NODES
            values = np.maximum(function(t.ravel()), -1e9).reshape(t.shape)
            series = values @ _TO_LEGENDRE.T
            # Near an end x itself is rounded, so there the values are noisy and cannot be fitted closely.
            allowed = (
                tolerance + 1e-13 * np.abs(values).max(axis=1) + 1e-13 * np.exp(np.abs(middles).clip(0, 25))
            )
            rough = (np.abs(series[:, -2:]).sum(axis=1) > allowed) & (rounds_left > 0)
            rough &= rough.sum() < _MOST_ROUGH
            kept.append((starts[~rough], series[~rough]))
            if not rough.any():
                break
            starts, ends = np.append(starts[rough], middles[rough]), np.append(middles[rough], ends[rough])
        starts, series = (np.concatenate(column) for column in zip(*kept, strict=True))
        self.edges = np.append(np.sort(starts), edges[-1])
        self._series = series[np.argsort(starts)].T
        powers = self._inside(edges[[0, -1]] + [1, -1]) - self._inside(edges[[0, -1]])
        # The powers of x and of 1 − x at the two ends. The limit turns on whether one is exactly 0.
        self.powers = np.where(np.abs(powers - powers.round()) < 1e-3, powers.round(), powers)

    def __call__(self, left: Floats, right: Floats) -> Floats:
        t = left - right
        inside = np.clip(t, self.edges[0], self.edges[-1])
        return self._inside(inside) - np.abs(t - inside) * np.where(t < 0, *self.powers)

    def _inside(self, t: Floats) -> Floats:
        cell = np.searchsorted(self.edges[1:-1], t)
        start, end = self.edges[cell], self.edges[cell + 1]
        return legendre.legval(2 * (t - start) / (end - start) - 1, self._series[:, cell], tensor=False)
