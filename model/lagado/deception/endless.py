"""What endless reading shows: q itself. Each theory is then weighed by its density of q.

On one side of h, u = |q − h| is the product of e and s = |d − h|. So log u is a sum of two independent
terms, and its density is a convolution. Distances to the ends of each range are carried as logs.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.special import exprel

from lagado.deception.priors import Prior
from lagado.deception.quadrature import GRADED, Floats, log, log_sum, logit_cuts, nodes_between
from lagado.deception.shapes import Piece

_AS_TYPED = 4e-16  # q = 0.3 is 1 − b for b = 0.7, whatever floating point makes of it.
_DEPTH = 2.0**19  # A density that is 0, infinite or cut off at q is read at exp(−depth) from it.


def log_density_ratio(q: Floats, honest: tuple[float, float], e: Prior, d: Prior, as_printed: bool) -> Floats:
    """The log of the density of q under A over that under B. It is nan where neither theory allows q."""

    def ratio(q: Floats, nudges: list[int], depth: float) -> Floats:
        under_a, under_b = (
            log_sum(
                np.array([_log_density(q, nudge, depth, h, e, d, as_printed) for nudge in nudges]), axis=0
            )
            for h in honest
        )
        with np.errstate(invalid="ignore"):
            return under_a - under_b

    corners = np.concatenate([h + np.outer(e.ends, np.append(d.ends - h, 0)).ravel() for h in honest])
    result = np.empty(len(q))
    for block in np.array_split(np.arange(len(q)), len(q) // 32 + 1):
        special = (np.abs(q[block, None] - corners) <= 2 * _AS_TYPED).any(axis=1)
        result[block[~special]] = ratio(q[block[~special]], [1], _DEPTH)
        if special.any():
            # If the ratio still moves so near to q, one density outgrows the other without bound.
            near, nearer = (ratio(q[block[special]], [-1, 1], depth) for depth in (_DEPTH, 2 * _DEPTH))
            moving = ~np.isclose(near, nearer, rtol=0, atol=1e-3, equal_nan=True)
            near[moving] = np.where(nearer[moving] > near[moving], np.inf, -np.inf)
            result[block[special]] = near
    # At q = h, ∫ f(e) de / e diverges if f(0) > 0. Where f(0) is tiny, that is too slow to show above.
    if not as_printed and abs(honest[0] - honest[1]) > _AS_TYPED and _has_density(e, 0):
        for h, certain in zip(honest, (np.inf, -np.inf), strict=True):
            if _has_density(d, h):
                result[(np.abs(q - h) <= _AS_TYPED) & np.isfinite(result)] = certain
    return result


def _has_density(prior: Prior, x: float) -> bool:
    """Whether the density stays above 0 as x is approached."""
    for piece in prior.pieces:
        if piece.width and piece.low - _AS_TYPED <= x <= piece.high + _AS_TYPED:
            gaps = np.array([[x - piece.low], [piece.high - x]])
            sides = np.where(gaps > _AS_TYPED, log(np.abs(gaps) / piece.width), [-_DEPTH, -2 * _DEPTH])
            near, nearer = piece.log_density(*sides)
            if nearer > near - 1e-6:
                return True
    return False


@dataclass(frozen=True)
class _Factor:
    """A piece of e, or of s on one side of h, where `low` can be negative and x can run backwards."""

    piece: Piece
    low: float
    high: float
    backwards: bool = False

    @property
    def log_range(self) -> float:
        """log(log(high / low)): the log of the length of this factor's range, in logs."""
        return float(log(np.log1p(self.piece.width / self.low))) if self.low > 0 else np.inf

    @property
    def cuts(self) -> Floats:
        """The piece's cuts, as values of log(high / value)."""
        below = self.piece.width * (self.piece.cuts if self.backwards else 1 - self.piece.cuts)
        return -np.log1p(-below[below < self.high] / self.high)

    def log_density(self, down: Floats, up: Floats) -> Floats:
        """At the value for which log(high / value) is exp(down), and log(value / low) is exp(up)."""
        drop = np.exp(down)
        log_value = np.log(self.high) - drop
        to_high = np.log(self.high) + down + np.log(exprel(-drop))
        if self.low > 0:
            to_low = log_value + up + np.log(exprel(-np.exp(up)))
        else:
            to_low = np.logaddexp(log_value, np.log(-self.low)) if self.low else log_value
        log_width = np.log(self.piece.width)
        sides = (to_high, to_low) if self.backwards else (to_low, to_high)
        return self.piece.log_density(sides[0] - log_width, sides[1] - log_width) - log_width


@dataclass(frozen=True)
class _Distance:
    """u = |q − h| + nudge · exp(−depth), for each q on one side of h."""

    plain: Floats
    nudge: int
    depth: float

    @property
    def log(self) -> Floats:
        return np.where(self.plain > 0, log(self.plain), -self.depth)

    def past(self, corner: float, direction: int) -> Floats:
        """The log of how far log u lies above (1) or below (−1) log corner; −inf if on the other side."""
        if corner <= 0:
            return np.full(len(self.plain), direction * np.inf)
        gap = direction * (self.log - np.log(corner))
        close = np.abs(self.plain - corner) < corner / 2
        gap[close] = direction * np.log1p((self.plain[close] - corner) / corner)
        nudged = -self.depth - np.log(corner) if self.nudge == direction else -np.inf
        return np.where(np.abs(self.plain - corner) <= _AS_TYPED, nudged, log(np.maximum(gap, 0)))


def _log_density(
    q: Floats, nudge: int, depth: float, h: float, e: Prior, d: Prior, as_printed: bool
) -> Floats:
    """The density at q + nudge · exp(−depth). A point mass at q counts as spread over that distance."""
    total = np.full(len(q), -np.inf)
    offset = np.where(np.abs(q - h) <= _AS_TYPED, 0, q - h)
    sides = np.where(offset == 0, nudge, np.sign(offset))
    for share, slant in itertools.product(e.pieces, d.pieces):
        terms = np.full(len(q), -np.inf)
        low, high = (0 if abs(end - h) <= _AS_TYPED else end - h for end in (slant.low, slant.high))
        if share.high == 0 or low == high == 0 or share.width == slant.width == 0:
            mass = _log_mass(share, as_printed and share.high > 0) + _log_mass(slant, False)
            terms[np.abs(offset - share.high * high) <= _AS_TYPED] = depth + mass
        else:
            for side, s in (
                (1, _Factor(slant, low, high)),
                (-1, _Factor(slant, -high, -low, backwards=True)),
            ):
                if s.high > 0 and (here := sides == side).any():
                    u = _Distance(np.abs(offset[here]), nudge * side, depth)
                    terms[here] = _log_product_density(
                        u, _Factor(share, share.low, share.high), s, as_printed
                    )
        total = np.logaddexp(total, terms + np.log(share.weight) + np.log(slant.weight))
    return total


def _log_mass(piece: Piece, times_value: bool) -> Floats:
    nodes = piece.nodes(np.empty(0))
    return log_sum(nodes.log_weight + (log(nodes.value) if times_value else 0)) - np.log(piece.weight)


def _log_product_density(u: _Distance, e: _Factor, s: _Factor, as_printed: bool) -> Floats:
    """∫ f(e) g(u / e) de / e. The paper's figures lack the 1 / e."""
    result = np.full(len(u.plain), -np.inf)
    below_top, above_bottom = u.past(e.high * s.high, -1), u.past(e.low * max(s.low, 0), 1)
    possible = (below_top > -np.inf) & (above_bottom > -np.inf)
    u = _Distance(u.plain[possible], u.nudge, u.depth)
    below_top, above_bottom = below_top[possible], above_bottom[possible]
    if not e.piece.width:
        result[possible] = s.log_density(below_top, above_bottom) - (0 if as_printed else np.log(e.high))
    elif not s.piece.width:
        log_e = u.log - np.log(s.high)
        result[possible] = e.log_density(below_top, above_bottom) - np.log(s.high) + as_printed * log_e
    elif possible.any():
        length = np.minimum(np.minimum(below_top, above_bottom), min(e.log_range, s.log_range))
        result[possible] = _convolution(u, length, e, s, as_printed)
    return result


def _convolution(u: _Distance, length: Floats, e: _Factor, s: _Factor, as_printed: bool) -> Floats:
    """Integrate along the curve e · s = u, whose length in log e is exp(`length`), as e falls and s rises."""
    # How far each factor stays from its high and its low end, where the other's range stops the curve.
    e_down, s_up = (u.past(e.high * s.low, direction)[:, None] for direction in (-1, 1))
    s_down, e_up = (u.past(e.low * s.high, direction)[:, None] for direction in (-1, 1))
    span = np.maximum(np.exp(length), 1e-300)[:, None]
    shares = np.hstack([(e.cuts - np.exp(e_down)) / span, 1 - (s.cuts - np.exp(s_down)) / span])
    grid = np.sort(np.hstack([np.tile(GRADED, (len(span), 1)), logit_cuts(shares)]))
    rows, cells = np.nonzero(np.diff(grid))
    left, right, terms = nodes_between(grid[rows, cells], grid[rows, cells + 1])
    gone, to_go = left + length[rows, None], right + length[rows, None]
    down = _beyond(e_down[rows], gone)
    terms += e.log_density(down, _beyond(e_up[rows], to_go))
    terms += s.log_density(_beyond(s_down[rows], to_go), _beyond(s_up[rows], gone))
    if as_printed:
        terms += np.log(e.high) - np.exp(down)
    return length + np.logaddexp.reduceat(log_sum(terms, axis=1), np.flatnonzero(np.diff(rows, prepend=-1)))


def _beyond(margin: Floats, distance: Floats) -> Floats:
    """log(exp(margin) + exp(distance)). Where every margin is infinite, the larger of the two is exact."""
    return np.logaddexp(margin, distance) if np.isfinite(margin).any() else np.maximum(margin, distance)
