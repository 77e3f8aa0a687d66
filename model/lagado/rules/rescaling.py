"""Keep a long run's trust weights in the range of a float.

A weight that is negligible now may be needed again, so none is lost: one below SMALL is held as
weight × DEBT_UNIT^debt. The plan says how often to rescale, so that no weight in debt can matter before then.
"""

from lagado.rules.compiling import rule
from lagado.rules.state import JOINT, Array

SMALL = 2.0**-500
DEBT_UNIT = 2.0**-100


@rule
def rescale_if_due(sources: Array, densities: Array, debts: Array, step: int, period: int) -> None:
    if period == 0 or (step - 1) % period:
        return
    for source in sources:
        for row in range(2 if source.trust_update == JOINT else 1):
            first = source.weights + row * source.width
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
