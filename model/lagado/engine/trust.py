"""Trust: a density τ over a source's reliability ρ, held as weights on quadrature nodes.

A source's row of `densities` has its weights, then its nodes unless they are shared, and in a long run an
exponent for each weight. Its row of `means` has ⟨τ⟩ and 1 − ⟨τ⟩, each to full precision.

A `joint` listener has two densities, τ given p and then τ given not-p. Their means follow those of their mix.
"""

import math
from collections.abc import Callable
from typing import Any

from lagado.arrays import Array
from lagado.engine.compiling import inlined, inlined_kernel, kernel
from lagado.engine.lanes import LANES, Lanes, load, spread, store, totals
from lagado.engine.state import SILENT, State

TRUST, DISTRUST = 0, 1

# Weights add up to about TOTAL, near the top of a float's range, so that one can fall a long way behind.
# A weight that is negligible now may be needed again. So in a long run, one below SMALL is multiplied by
# SHIFT, which its exponent counts. It is still negligible then, until the next rescaling.
TOTAL, SMALL, SHIFT = 2.0**700, 2.0**-600, 2.0**100
_FLOOR = 1e-280  # A weight is never let into the denormal range, where arithmetic is slow.
_EVEN = 5e-14  # A trust this near to 0.5 is a symmetric one. The dynamics would amplify the rounding.


@inlined
def means_given(given: float) -> int:
    """The column of ⟨τ⟩ given P or NOT_P. SILENT gives no condition."""
    return 2 * int(given != SILENT) + 2 * int(given < 0)


@inlined
def mix_by_credence(means: Array, in_p: float, in_not_p: float) -> None:
    trust = in_p * means[2 + TRUST] + in_not_p * means[4 + TRUST]
    distrust = in_p * means[2 + DISTRUST] + in_not_p * means[4 + DISTRUST]
    means[TRUST], means[DISTRUST] = (0.5, 0.5) if abs(trust - distrust) < _EVEN else (trust, distrust)


@inlined
def weights_of(state: State, row: int, prior: Any, given: float) -> Array:
    return state.densities[row][prior["size"] * int(given < 0) :]


@inlined
def nodes_of(state: State, row: int, prior: Any) -> Array:
    if prior["shared_nodes"] < 0:
        return state.densities[row][prior["width"] :]
    return state.plan.shared_nodes[prior["shared_nodes"] :]


@inlined
def multiply(state: State, row: int, given: float, factor: Callable[..., Lanes], context: Any) -> None:
    """τ(ρ) ← τ(ρ) · factor(ρ, context)."""
    prior = state.plan.programs[state.priors[row]]
    weights, nodes = weights_of(state, row, prior, given), nodes_of(state, row, prior)
    right = wrong = spread(0.0)
    at, width = 0, prior.width
    while at < width:
        for _ in range(2):  # The compiler writes this loop out, and most trusts end within it.
            reliability = load(nodes, at)
            weight = load(weights, at) * factor(reliability, context) + _FLOOR
            store(weights, at, weight)
            right, wrong, at = right + weight * reliability, wrong + weight * (1 - reliability), at + LANES
            if at == width:
                break
    trust, distrust = totals(right, wrong)
    total, means = trust + distrust, state.means[row][means_given(given) :]
    means[TRUST], means[DISTRUST] = trust / total, distrust / total
    if (
        prior.rescale_every
        or not TOTAL / SHIFT < total < TOTAL * SHIFT
        or abs(trust - distrust) < _EVEN * total
    ):
        _tidy(state, row, given, total)


@kernel
def _tidy(state: State, row: int, given: float, total: float) -> None:
    """What `multiply` seldom has to do."""
    prior, means = state.plan.programs[state.priors[row]], state.means[row][means_given(given) :]
    if not 1e-250 < total < math.inf:
        raise ValueError  # Only a user's likelihood can do that.
    if abs(means[TRUST] - means[DISTRUST]) < _EVEN:
        means[TRUST] = means[DISTRUST] = 0.5
    reports = state.counts[row, 0] + state.counts[row, 1]
    if not TOTAL / SHIFT < total < TOTAL * SHIFT or (
        prior.rescale_every and not reports & prior.rescale_every - 1
    ):
        rescale(state, row, given)


@kernel
def rescale(state: State, row: int, given: float) -> None:
    """By powers of two, which change no digit."""
    prior = state.plan.programs[state.priors[row]]
    weights, total = weights_of(state, row, prior, given), 0.0
    for i in range(prior.width):
        total += weights[i]
    exponents, scale = weights[prior.size - prior.width :], 2.0 ** min(round(math.log2(TOTAL / total)), 1000)
    for i in range(prior.width):
        weight = weights[i] * scale
        while prior.rescale_every and weight < SMALL:
            weight, exponents[i] = weight * SHIFT, exponents[i] + 1
        while prior.rescale_every and exponents[i] and weight >= SMALL * SHIFT:
            weight, exponents[i] = weight / SHIFT, exponents[i] - 1
        weights[i] = weight


@inlined
def _one(reliability: Lanes, context: None) -> float:
    return 1.0


@inlined_kernel
def read_means(state: State, row: int, given: float) -> None:
    """For weights that were set some other way."""
    multiply(state, row, given, _one, None)
