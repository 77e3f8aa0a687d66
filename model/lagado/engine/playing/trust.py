"""Trust: a density τ over a source's reliability ρ, held as weights on quadrature nodes.

A source's row of `densities` has its weights, then its nodes unless they are shared, and in a long run an
exponent for each weight. Its row of `means` has ⟨τ⟩ and 1 − ⟨τ⟩, each to full precision.

A `joint` listener has two densities, τ given p and then τ given not-p. Their means follow those of their mix.
"""

import math
from collections.abc import Callable
from typing import Any

from lagado.arrays import Array
from lagado.engine.compiler.kernels import inlined, kernel, seldom
from lagado.engine.compiler.lanes import (
    LANES,
    Lanes,
    alternate,
    at_most,
    fold,
    load,
    spread,
    store,
    where,
)
from lagado.engine.compiler.structs import flat
from lagado.engine.state import BATCH, SILENT, State

TRUST, DISTRUST = 0, 1
# A usual prior has this many shared nodes, which serve for up to 30 steps. None is so near to 1 that taking
# ⟨τ⟩ from 1 would lose digits that matter.
USUAL_WIDTH, USUAL_HIGHEST_NODE = 2 * LANES, 0.9995

# Weights add up to about TOTAL, near the top of a float's range, so that one can fall a long way behind.
# A weight that is negligible now may be needed again. So in a long run, one below SMALL is multiplied by
# SHIFT, which its exponent counts. It is still negligible then, until the next rescaling.
TOTAL, SMALL, SHIFT = 2.0**700, 2.0**-600, 2.0**100
_DISTRUSTS, _TOTALS = 2 * BATCH * LANES, 2 * BATCH * (LANES + 1)  # where those go in `state.sums`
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


def normalised_weights(state: State, row: int, prior: Any, given: float) -> Array:
    """For Python: they add up to 1, and have no exponents."""
    held = weights_of(state, row, prior, given)[: prior["size"]]
    weights = held[: prior["width"]] * (SHIFT ** -held[-prior["width"] :] if prior["rescale_every"] else 1)
    return weights / weights.sum()


@inlined
def nodes_of(state: State, row: int, prior: Any) -> Array:
    if prior["shared_nodes"] < 0:
        return state.densities[row][prior["width"] :]
    return state.plan.shared_nodes[prior["shared_nodes"] :]


@inlined
def multiply(state: State, row: int, given: float, factor: Callable[..., Lanes], context: Any) -> None:
    """τ(ρ) ← τ(ρ) · factor(ρ, its place, context). Call `update_means` after 2 × BATCH of these at most."""
    if seldom(state.usual_nodes[row] < 0):
        prior = state.plan.programs[state.priors[row]]
        weights, nodes = weights_of(state, row, prior, given), nodes_of(state, row, prior)
        right, wrong, _ = _multiply_lanes(weights, nodes, prior.width, factor, context)
    else:  # With the width known, the compiler writes the loop out.
        weights, nodes = (
            state.densities[row][USUAL_WIDTH * int(given < 0) :],
            state.plan.shared_nodes[state.usual_nodes[row] :],
        )
        right, _, total = _multiply_lanes(weights, nodes, USUAL_WIDTH, factor, context)
        wrong = total - right
    waiting = state.sum_count
    store(state.sums, waiting * LANES, fold(right, wrong, 1))
    state.sum_places[waiting], state.sum_count = row * len(state.means[0]) + means_given(given), waiting + 1


@inlined
def _multiply_lanes(
    weights: Array, nodes: Array, width: int, factor: Callable[..., Lanes], context: Any
) -> tuple[Lanes, Lanes, Lanes]:
    """Return the sums of ρτ, of (1 − ρ)τ and of τ, lane by lane."""
    right = wrong = total = spread(-0.0)  # The compiler drops an addition to −0, though not to 0.
    at = 0
    while True:
        reliability = load(nodes, at)
        weight = load(weights, at) * factor(reliability, at, context) + _FLOOR
        store(weights, at, weight)
        right, wrong = right + weight * reliability, wrong + weight * (1 - reliability)
        total, at = total + weight, at + LANES
        if at == width:
            return right, wrong, total


@kernel
def update_means(state: State) -> None:
    """Adding up one density's lanes is slow. So each leaves partial sums, finished here eight at a time."""
    sums, count, all_means, in_range, done = state.sums, state.sum_count, flat(state.means), -1, 0
    distrusts, all_totals = sums[_DISTRUSTS:], sums[_TOTALS:]
    while done < count:
        low, high = _four_pairs(sums, done * LANES), _four_pairs(sums, (done + 4) * LANES)
        right, wrong = alternate(low, high, 0), alternate(low, high, 1)
        totals = right + wrong
        trust, distrust = right * (1 / totals), wrong * (1 / totals)
        is_even = at_most((trust - distrust) * (trust - distrust), spread(_EVEN**2))
        trust, distrust = where(is_even, spread(0.5), trust), where(is_even, spread(0.5), distrust)
        fits = at_most(spread(TOTAL / SHIFT), totals) & at_most(totals, spread(TOTAL * SHIFT))
        in_range &= fits | -1 << min(count - done, LANES)
        store(sums, done, trust)
        store(distrusts, done, distrust)
        store(all_totals, done, totals)
        done += LANES
    done = 0
    while done < count:
        place = state.sum_places[done]
        all_means[place + TRUST], all_means[place + DISTRUST] = sums[done], distrusts[done]
        done += 1
    if in_range != -1 or state.plan.rescales:
        _rescale_if_due(state)
    state.sum_count = state.likelihoods_of = 0


@inlined
def _four_pairs(sums: Array, at: int) -> Lanes:
    first = fold(load(sums, at), load(sums, at + LANES), 2)
    return fold(first, fold(load(sums, at + 2 * LANES), load(sums, at + 3 * LANES), 2), 4)


@kernel
def _rescale_if_due(state: State) -> None:
    for done in range(state.sum_count):
        row, column = divmod(state.sum_places[done], len(state.means[0]))
        prior, given = state.plan.programs[state.priors[row]], -1.0 if column == 4 else 1.0
        total, unscaled = state.sums[_TOTALS + done], state.unscaled[row][int(column == 4) :]
        if not (SMALL * SHIFT**2 if prior.rescale_every else 1e-250) < total < math.inf:
            raise ValueError  # Only a user's likelihood can do that.
        unscaled[0] += 1
        if not TOTAL / SHIFT < total < TOTAL * SHIFT or unscaled[0] >= prior.rescale_every > 0:
            unscaled[0] = 0
            _rescale(state, row, given, total)


@inlined
def rescale_next(state: State, row: int) -> None:
    """In a long run, have the weights rescaled when their means are next read."""
    state.unscaled[row, 0] = state.plan.programs[state.priors[row]].rescale_every


@inlined
def _rescale(state: State, row: int, given: float, total: float) -> None:
    """By powers of two, which change no digit."""
    prior = state.plan.programs[state.priors[row]]
    weights = weights_of(state, row, prior, given)
    exponents, scale = weights[prior.size - prior.width :], 2.0 ** min(round(math.log2(TOTAL / total)), 1000)
    for at in range(0, prior.width, LANES):
        weight = load(weights, at) * scale
        while prior.rescale_every:
            exponent = load(exponents, at)
            sunk = ~at_most(spread(SMALL), weight) & 2**LANES - 1
            risen = at_most(spread(1.0), exponent) & at_most(spread(SMALL * SHIFT), weight)
            if not sunk | risen:
                break
            weight = where(sunk, weight * SHIFT + _FLOOR, where(risen, weight * (1 / SHIFT), weight))
            store(exponents, at, where(sunk, exponent + 1, where(risen, exponent - 1, exponent)))
        store(weights, at, weight)


@kernel
def rescale_latest(state: State) -> None:
    """The density that was last multiplied, whose means are not wanted yet."""
    state.sum_count -= 1
    total, sums = 0.0, state.sums[state.sum_count * LANES :]
    for lane in range(LANES):
        total += sums[lane]
    _rescale(state, state.sum_places[state.sum_count] // len(state.means[0]), float(SILENT), total)


@inlined
def unchanged(reliability: Lanes, at: int, context: None) -> float:
    """As a factor, it has `multiply` only work out the means."""
    return 1.0


@kernel
def read_means(state: State, row: int, given: float) -> None:
    """For weights that Python has set."""
    multiply(state, row, given, unchanged, None)
    update_means(state)
