"""Thumbnails of distributions over [0, 1]."""

import numpy as np

from lagado.arrays import Array
from lagado.dashboard.charts.palette import INK, MUTED, NEUTRAL, TRUST
from lagado.dashboard.charts.svg import points

_WIDTH, _FLOOR = 100, 30


def preview(masses: Array) -> str:
    return _framed(f'<polygon points="{_outline(masses, masses.max())}" fill="#7d8b9b"/>')


def then_and_now(then: Array, now: Array, trust: float) -> str:
    top = max(then.max(), now.max())
    (colour,) = TRUST(np.array([trust]))
    return _framed(
        f'<polygon points="{_outline(now, top)}" fill="{colour}" stroke="{INK}" stroke-width="0.6"/>'
        f'<polyline points="{_outline(then, top)}" fill="none" stroke="{INK}" stroke-width="0.9" '
        'stroke-dasharray="2 2"/>'
    )


def _outline(masses: Array, top: float) -> str:
    xs = np.concatenate([[0, 0], (np.arange(len(masses)) + 0.5) / len(masses), [1, 1]])
    heights = np.concatenate([[0], masses[:1], masses, masses[-1:], [0]])
    return points(xs * _WIDTH, _FLOOR - heights / top * (_FLOOR - 2))


def _framed(markup: str) -> str:
    ticks = "".join(
        f'<text x="{at * _WIDTH}" y="40" text-anchor="{anchor}">{at}</text>'
        for at, anchor in ((0, "start"), (0.5, "middle"), (1, "end"))
    )
    return (
        f'<svg viewBox="-1 0 102 41" font-size="9" fill="{MUTED}" aria-hidden="true">{markup}'
        f'<path d="M0 {_FLOOR}H{_WIDTH}M50 {_FLOOR}v2" stroke="{NEUTRAL}"/>{ticks}</svg>'
    )
