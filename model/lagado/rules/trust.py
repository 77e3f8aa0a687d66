"""Trust: a density τ over a source's reliability ρ, held as weights on quadrature nodes.

A `joint` agent has two rows of weights for a source: τ given p, and then τ given not-p.

Adding up one source's lanes is slow, so sources learn in batches. Each leaves partial sums at its place in
the work room, which is the start of `densities`, and `finish_learning` adds them up for LANES at a time.
"""

from lagado.rules.compiling import helper, inlined, rule
from lagado.rules.lanes import (
    LANES,
    Lanes,
    alternate,
    at_least,
    fold,
    load,
    multiply_add,
    spread,
    store,
    where,
)
from lagado.rules.state import EXPECTATION, JOINT, Array, Claim, Record

BATCH = 128
WORK_ROOM = (BATCH + 1) * LANES  # The last place is for a source on its own.

_FLOOR = 1e-280  # A weight is never let into the denormal range, where arithmetic is slow.
_EVEN = 1e-13  # Odds this near to 1 are a symmetric trust's. The dynamics would amplify the rounding.
_MOST_POWER = 31


@inlined
def learn(listener: Record, source: Record, claim: Claim, densities: Array, place: int) -> None:
    """τ(ρ) ← τ(ρ) · (ρc + (1 − ρ)(1 − c)), where c is the listener's old credence in what was said."""
    if source.trust_update == EXPECTATION:
        _reweigh(densities, source, 0, listener.belief[claim], listener.belief[Claim(1) - claim], 1, place)
    elif source.trust_update == JOINT:
        _learn_jointly(densities, source, float(claim))


@inlined
def learn_in_certainty(source: Record, agreed: int, disagreed: int, densities: Array, place: int) -> None:
    """The same for many reports at once: those for which c is 1, and those for which it is 0."""
    while source.trust_update == EXPECTATION:
        belief = int(agreed > 0)
        times = min(agreed + (1 - belief) * disagreed, _MOST_POWER)
        _reweigh(densities, source, 0, float(belief), float(1 - belief), times, place)
        agreed, disagreed = agreed - belief * times, disagreed - (1 - belief) * times
        if agreed + disagreed == 0:
            return


@helper
def finish_learning(sources: Array, densities: Array, batch: Array) -> None:
    _finish_sums(densities, len(batch))
    for place, number in enumerate(batch):
        source = sources[number]
        if source.trust_update == EXPECTATION:
            source.strength[0] = source.strength[1] = densities[place]


@rule
def update_trust(agents: Array, sources: Array, heard: Array, densities: Array, numbers: Array) -> None:
    """Learn from what these sources reported, if anything."""
    for i, number in enumerate(numbers):
        if heard[number]:
            learn(agents[sources[number].listener], sources[number], Claim(heard[number] > 0), densities, 0)
            finish_learning(sources, densities, numbers[i : i + 1])


@helper
def read_priors(batch: Array, densities: Array) -> None:
    """Set the first strengths of a batch of sources."""
    for place, source in enumerate(batch):
        _reweigh(densities, source, 0, 1.0, 1.0, 0, place)
    _finish_sums(densities, len(batch))
    for place, source in enumerate(batch):
        source.strength[0] = source.strength[1] = densities[place]


@inlined
def mean_trust(agents: Array, source: Record, densities: Array) -> float:
    """⟨τ⟩. For a `joint` listener it is her two densities mixed by her credence."""
    odds = source.strength[1]
    if source.trust_update == JOINT:
        against, pro = agents[source.listener].belief[0], agents[source.listener].belief[1]
        right_if_p, wrong_if_p = _means_after(densities, source, 0, 1.0, 1.0)
        right_if_not, wrong_if_not = _means_after(densities, source, 1, 1.0, 1.0)
        odds = _odds(pro * right_if_p + against * right_if_not, pro * wrong_if_p + against * wrong_if_not)
    return odds / (1 + odds)


@rule
def read_trust(agents: Array, sources: Array, densities: Array, numbers: Array, out: Array) -> None:
    for i, number in enumerate(numbers):
        out[i] = mean_trust(agents, sources[number], densities)


@helper
def _learn_jointly(densities: Array, source: Record, claim: float) -> None:
    """Given p, or given not-p, the listener knows whether the report was true."""
    right_if_p, wrong_if_p = _means_after(densities, source, 0, claim, 1 - claim)
    right_if_not, wrong_if_not = _means_after(densities, source, 1, 1 - claim, claim)
    source.strength[1] = _odds(right_if_p, wrong_if_not)
    source.strength[0] = _odds(right_if_not, wrong_if_p)


@helper
def _means_after(
    densities: Array, source: Record, row: int, if_right: float, if_wrong: float
) -> tuple[float, float]:
    """Reweigh one source alone, and return the means of ρ and of 1 − ρ."""
    _reweigh(densities, source, row, if_right, if_wrong, 1, BATCH)
    right = wrong = 0.0
    for at in range(BATCH * LANES, WORK_ROOM, 2):
        right += densities[at]
        wrong += densities[at + 1]
    return right / (right + wrong), wrong / (right + wrong)


@inlined
def _odds(right: float, wrong: float) -> float:
    return 1.0 if abs(right - wrong) < _EVEN * wrong else right / wrong


@inlined
def _reweigh(
    densities: Array, source: Record, row: int, if_right: float, if_wrong: float, times: int, place: int
) -> None:
    """Multiply τ by (ρ · if_right + (1 − ρ) · if_wrong)^times, and sum ρτ and (1 − ρ)τ in part."""
    nodes, weights = source.nodes, source.weights + row * source.width
    slope, offset = spread(if_right - if_wrong), spread(if_wrong)
    right = wrong = spread(0.0)
    at, width = 0, source.width
    while True:
        for _ in range(2):  # The compiler writes this loop out, and most trusts end within it.
            reliability, weight = load(densities, nodes + at), load(densities, weights + at)
            if if_right != if_wrong or times:
                likelihood = multiply_add(slope, reliability, offset)
                weight = multiply_add(weight, _power(likelihood, times), spread(_FLOOR))
                store(densities, weights + at, weight)
            right = multiply_add(weight, reliability, right)
            wrong = multiply_add(weight, spread(1.0) - reliability, wrong)
            at += LANES
            if at == width:
                store(densities, place * LANES, fold(right, wrong, 1))
                return


@inlined
def _power(base: Lanes, times: int) -> Lanes:
    """By squaring, with no branch, for `times` up to _MOST_POWER."""
    one, second = spread(1.0), base * base
    fourth = second * second
    eighth = fourth * fourth
    power = where(-(times & 1), base, one) * where(-(times >> 1 & 1), second, one)
    power = power * where(-(times >> 2 & 1), fourth, one) * where(-(times >> 3 & 1), eighth, one)
    return power * where(-(times >> 4 & 1), eighth * eighth, one)


@helper
def _finish_sums(densities: Array, count: int) -> None:
    """Leave the odds ⟨τ⟩ / (1 − ⟨τ⟩) of the source at each place in `densities[place]`."""
    one = spread(1.0)
    for first in range(0, count, LANES):
        low, high = _four_sums(densities, first * LANES), _four_sums(densities, (first + 4) * LANES)
        odds = alternate(low, high, 0) / alternate(low, high, 1)
        store(densities, first, where(at_least(spread(_EVEN**2), (odds - one) * (odds - one)), one, odds))


@inlined
def _four_sums(densities: Array, at: int) -> Lanes:
    first = fold(load(densities, at), load(densities, at + LANES), 2)
    return fold(first, fold(load(densities, at + 2 * LANES), load(densities, at + 3 * LANES), 2), 4)
