"""The posterior over the theory, e and d together. It shows what articles cannot identify."""

from dataclasses import dataclass

import numpy as np

from lagado.deception import checks
from lagado.deception.evidence import weighed_cells
from lagado.deception.odds import log_odds, log_test_evidence, require_possible
from lagado.deception.priors import DECEPTION, SLANT, Notation, read_priors
from lagado.deception.quadrature import ORDER, Floats, binomial_cuts, log, log_sum


@dataclass(frozen=True)
class JointPosterior:
    """Probabilities in the bins of a grid, which add up to 1. They are integrals, so poles do no harm."""

    by_theory: Floats
    """Indexed by the theory (A, then B), the bin of e, and the bin of d."""

    @property
    def edges(self) -> Floats:
        """The edges of the bins, on either axis."""
        return np.linspace(0, 1, self.by_theory.shape[1] + 1)

    @property
    def joint(self) -> Floats:
        """A row for each bin of e, and a column for each bin of d."""
        return self.by_theory.sum(axis=0)

    @property
    def deception(self) -> Floats:
        return self.joint.sum(axis=1)

    @property
    def slant(self) -> Floats:
        return self.joint.sum(axis=0)

    @property
    def credence(self) -> float:
        return float(self.by_theory[0].sum())


def joint_posterior(
    supporting: int,
    read: int,
    a: float,
    b: float,
    deception: Notation = DECEPTION,
    slant: Notation = SLANT,
    prior: float = 0.5,
    *,
    tests_for: int = 0,
    tests_against: int = 0,
    bins: int = 40,
) -> JointPosterior:
    """What one reader believes about e and d, on a grid of `bins` × `bins`. See `posterior`."""
    supporting, read = checks.count("supporting", supporting), checks.count("read", read)
    checks.require_read(supporting, read)
    a, b, prior = checks.probability("a", a), checks.probability("b", b), checks.probability("prior", prior)
    tests = checks.count("tests_for", tests_for), checks.count("tests_against", tests_against)
    bins = checks.count("bins", bins, 1, 500)

    cuts = np.concatenate([binomial_cuts(read), np.arange(1, bins) / bins])
    e, d = (belief.nodes(cuts) for belief in read_priors(deception, slant))
    # No cell straddles an edge. A point mass on an edge goes to the bin above it.
    e_bin, d_bin = (
        np.minimum(nodes.value[:, ORDER // 2] * bins + 1e-12, bins - 1).astype(int) for nodes in (e, d)
    )
    masses = np.full((2, bins, bins), -np.inf)
    for grid, h in zip(masses, (a, 1 - b), strict=True):
        for rows, columns, log_mass in weighed_cells(supporting, read, h, e, d):
            np.logaddexp.at(grid, (e_bin[rows], d_bin[columns]), log_mass)
    masses += log_test_evidence(*tests, a, b)[:, None, None]
    require_possible(log_odds(log_sum(masses.reshape(2, -1), axis=1), prior), supporting, read)
    masses += log(np.array([prior, 1 - prior]))[:, None, None]
    return JointPosterior(np.exp(masses - log_sum(masses)))
