"""A reader's prior on e or d, from the scenario notation or from a mean and an sd."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lagado.deception.checks import probability
from lagado.deception.hierarchy import pieces_of
from lagado.deception.quadrature import Floats
from lagado.deception.shapes import Nodes, Piece
from lagado.errors import InputError, located
from lagado.scenario import limits
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import parse_plain_probability

Notation = str | float | Distribution

DECEPTION = "beta(0.6, 2.4)"  # The paper's mean of 0.2 and sd of 0.2.
SLANT = "uniform(0, 1)"


@dataclass(frozen=True, eq=False)
class Prior:
    pieces: tuple[Piece, ...]

    @property
    def ends(self) -> Floats:
        """Where its pieces start and stop."""
        return np.unique([(piece.low, piece.high) for piece in self.pieces])

    def nodes(self, cuts: Floats) -> Nodes:
        """Nodes that integrate against this prior whatever is smooth between `cuts`."""
        parts = [piece.nodes(cuts) for piece in self.pieces]
        return Nodes(
            np.concatenate([nodes.value for nodes in parts]),
            np.concatenate([nodes.rest for nodes in parts]),
            np.concatenate([nodes.log_weight for nodes in parts]),
        )


def read_priors(deception: Notation, slant: Notation) -> tuple[Prior, Prior]:
    with located("deception"):
        on_e = _prior(parse_plain_probability(deception))
    with located("slant"):
        return on_e, _prior(parse_plain_probability(slant))


@lru_cache(maxsize=256)
def _prior(distribution: Distribution) -> Prior:
    return Prior(tuple(pieces_of(distribution)))


def mean_sd(mean: float, sd: float) -> str:
    """The notation for the beta prior with this mean and sd. An sd of 0 gives a point.

    >>> mean_sd(0.2, 0.2)
    'beta(0.6, 2.4)'
    """
    mean, sd = probability("mean", mean), probability("sd", sd)
    if sd == 0:
        return repr(mean)
    # α + β = mean (1 − mean) / sd² − 1, and the notation bounds both α and β.
    smallest, largest = limits.BETA_PARAMETERS
    near, far = sorted([mean, 1 - mean])
    if near * largest < far * smallest:
        edge = smallest / largest
        raise InputError(
            f"with a mean of {mean:g} the sd must be 0. A spread needs a mean {edge:g} from 0 and 1."
        )
    least, most = (np.sqrt(near * far / (total + 1)) for total in (largest / far, smallest / near))
    if not least <= sd <= most:
        raise InputError(
            f"with a mean of {mean:g} the sd must be 0, or from {least * 1.001:.4g} to {most * 0.999:.4g}, "
            f"but is {sd:g}. Nothing from 0 to 1 with that mean has an sd above {np.sqrt(near * far):.4g}."
        )
    total = near * far / sd**2 - 1
    return f"beta({mean * total:.14g}, {(1 - mean) * total:.14g})"
