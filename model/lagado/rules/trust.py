"""Trust: a density τ over a source's reliability ρ, held as weights on quadrature nodes.

A `joint` agent has two rows of weights for a source: τ given p, and then τ given not-p.
"""

from lagado.rules.compiling import helper, inlined, rule
from lagado.rules.lanes import LANES, load, multiply_add, spread, store, totals
from lagado.rules.state import EXPECTATION, JOINT, Array, Record

# A weight is never let into the denormal range, where arithmetic is slow.
_FLOOR = 1e-280
# In a long run, a weight below SMALL is held as weight × DEBT_UNIT^debt.
SMALL = 2.0**-500
DEBT_UNIT = 2.0**-100


@rule
def update_trust(agents: Array, sources: Array, said: Array, densities: Array, reporters: Array) -> None:
    """τ(ρ) ← τ(ρ) · (ρc + (1 − ρ)(1 − c)), where c is the listener's old credence in what was said."""
    for number in reporters:
        source, claim = sources[number], int(said[number] > 0)
        if source.trust_update == EXPECTATION:
            belief = agents[source.listener].belief
            right, wrong = reweigh(densities, source, 1, belief[claim], belief[1 - claim])
            source.strength[0] = source.strength[1] = ratio(right, wrong)
        elif source.trust_update == JOINT:
            _update_jointly(densities, source, claim)


@helper
def _update_jointly(densities: Array, source: Record, claim: int) -> None:
    """Given p, or given not-p, the listener knows whether the report was true."""
    right_if_p, wrong_if_p = _shares(*reweigh(densities, source, 1, claim, 1 - claim))
    right_if_not, wrong_if_not = _shares(*reweigh(densities, source, 2, 1 - claim, claim))
    source.strength[1] = ratio(right_if_p, wrong_if_not)
    source.strength[0] = ratio(right_if_not, wrong_if_p)


@inlined
def reweigh(
    densities: Array, source: Record, row: int, if_right: float, if_wrong: float
) -> tuple[float, float]:
    """Multiply τ by ρ · if_right + (1 − ρ) · if_wrong. Return ∫ρτ and ∫(1 − ρ)τ, not normalised."""
    slope, offset = spread(if_right - if_wrong), row * source.width
    right = wrong = spread(0.0)
    at, end = source.start, source.start + source.width
    while at < end:
        reliability = load(densities, at)
        likelihood = multiply_add(slope, reliability, spread(if_wrong))
        weight = multiply_add(load(densities, at + offset), likelihood, spread(_FLOOR))
        store(densities, at + offset, weight)
        right = multiply_add(weight, reliability, right)
        wrong = multiply_add(weight, spread(1.0) - reliability, wrong)
        at += LANES
    return totals(right, wrong)


@inlined
def ratio(right: float, wrong: float) -> float:
    """Exactly 1 for a symmetric trust: the dynamics would amplify any rounding."""
    odds = right / wrong
    return 1.0 if abs(odds - 1) < 1e-13 else odds


@inlined
def _shares(right: float, wrong: float) -> tuple[float, float]:
    return right / (right + wrong), wrong / (right + wrong)


@inlined
def mean_trust(agents: Array, source: Record, densities: Array) -> float:
    """⟨τ⟩. For a `joint` listener it is her two densities mixed by her credence."""
    odds = source.strength[1]
    if source.trust_update == JOINT:
        belief = agents[source.listener].belief
        right_if_p, wrong_if_p = _shares(*reweigh(densities, source, 1, 1.0, 1.0))
        right_if_not, wrong_if_not = _shares(*reweigh(densities, source, 2, 1.0, 1.0))
        odds = ratio(
            belief[1] * right_if_p + belief[0] * right_if_not,
            belief[1] * wrong_if_p + belief[0] * wrong_if_not,
        )
    return odds / (1 + odds)


@rule
def read_trust(agents: Array, sources: Array, densities: Array, numbers: Array, out: Array) -> None:
    for i in range(len(numbers)):
        out[i] = mean_trust(agents, sources[numbers[i]], densities)


@rule
def rescale_if_due(sources: Array, densities: Array, debts: Array, step: int, period: int) -> None:
    """Keep a long run's weights in range. One that is negligible now may be needed again, so none is lost."""
    if period == 0 or (step - 1) % period:
        return
    for source in sources:
        for row in range(1, 3 if source.trust_update == JOINT else 2):
            first = source.start + row * source.width
            weights, owed = densities[first : first + source.width], debts[first : first + source.width]
            top = 0.0
            for i in range(len(weights)):
                top = max(top, weights[i])
            for i in range(len(weights)):
                weight = weights[i] / top
                while 0 < weight < SMALL:
                    weight /= DEBT_UNIT
                    owed[i] += 1
                while owed[i] > 0 and weight * DEBT_UNIT >= SMALL:
                    weight *= DEBT_UNIT
                    owed[i] -= 1
                weights[i] = weight
