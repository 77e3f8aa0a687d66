"""What becomes of many readers who sample the same literature. These are exact sums, not simulations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from lagado.deception import checks
from lagado.deception.credence import plain, posterior
from lagado.deception.evidence import LARGEST_TABLE, log_choices, table
from lagado.deception.odds import TIE, log_odds, require_possible
from lagado.deception.priors import DECEPTION, SLANT, Notation, read_priors
from lagado.deception.quadrature import Floats, log_chance
from lagado.errors import InputError

_NOBODY = 1e-18  # A share of readers that is too small to follow.


@dataclass(frozen=True)
class Spread:
    """P(A) over readers. Each field is a number, or an array shaped like q."""

    mean: Any
    sd: Any
    believers: Any
    """The share above 0.5."""
    doubters: Any
    """The share below 0.5."""


def spread(
    q: ArrayLike,
    read: int,
    a: float,
    b: float,
    deception: Notation = DECEPTION,
    slant: Notation = SLANT,
    prior: float = 0.5,
) -> Spread:
    """P(A) over readers who each read `read` articles, which support A with chance `q`. See `posterior`."""
    q, read = checks.probabilities("q", q), checks.count("read", read, most=LARGEST_TABLE)
    a, b, prior = checks.probability("a", a), checks.probability("b", b), checks.probability("prior", prior)
    chances = count_chances(q, read)
    met = (chances > 1e-20).reshape(-1, read + 1).any(axis=0)
    chances = chances[..., met]
    credences = posterior(np.flatnonzero(met), read, a, b, deception, slant, prior)
    mean = chances @ credences
    sd = np.sqrt((chances * (credences - mean[..., None]) ** 2).sum(axis=-1))
    return Spread(*map(plain, (mean, sd, chances @ (credences > 0.5), chances @ (credences < 0.5))))


def count_chances(q: Floats, read: int) -> Floats:
    """The binomial chances of 0 to `read` supporting articles, along a new last axis."""
    supporting, q = np.arange(read + 1.0), q[..., None]
    chances = np.exp(log_choices(read) + log_chance(supporting, read - supporting, q, 1 - q))
    return chances / chances.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class ArticlesNeeded:
    """`for_a[r]` and `for_b[r]` are the chances of stopping at article r, sure of A and sure of B."""

    for_a: Floats
    for_b: Floats
    undecided: float
    """The chance of still reading at the cap."""

    @property
    def cap(self) -> int:
        return len(self.for_a) - 1

    @property
    def mean(self) -> float:
        """The mean number of articles needed. It is NaN if some readers are undecided at the cap."""
        return self.mean_read if self.undecided < _NOBODY else np.nan

    @property
    def mean_read(self) -> float:
        """The mean number read by the cap, at which the undecided stop too. `mean` is at least this."""
        return float((self.for_a + self.for_b) @ np.arange(self.cap + 1) + self.undecided * self.cap)

    @property
    def median(self) -> float:
        return self.quantile(0.5)

    def quantile(self, share: float) -> float:
        """The fewest articles by which this share of readers have stopped, or inf if the cap comes first."""
        stopped = np.cumsum(self.for_a + self.for_b)
        enough = (stopped > 0) & (stopped >= checks.probability("share", share) - 1e-12)
        return float(enough.argmax()) if enough.any() else np.inf


def articles_needed(
    q: float,
    a: float,
    b: float,
    deception: Notation = DECEPTION,
    slant: Notation = SLANT,
    prior: float = 0.5,
    *,
    certainty: float = 0.99,
    cap: int = 1000,
) -> ArticlesNeeded:
    """When a reader first gives either theory `certainty`, if articles support A with chance `q`."""
    q, prior = checks.probability("q", q), checks.probability("prior", prior)
    honest = checks.probability("a", a), 1 - checks.probability("b", b)
    certainty, cap = checks.probability("certainty", certainty), checks.count("cap", cap, most=LARGEST_TABLE)
    if certainty <= 0.5:
        raise InputError(f"certainty must be above 0.5 and at most 1, but is {certainty:g}.")
    priors = read_priors(deception, slant)
    sure = max(logit(certainty) - TIE, TIE)

    stops = np.zeros((2, cap + 1))
    reading = np.ones(1)  # The chance of each count for A, among readers who have not stopped.
    size = -1
    for read in range(cap + 1):
        if read > size:  # Tables grow in leaps, since often every reader stops long before the cap.
            size = min(cap, max(256, 4 * size))
            evidence = table(size, honest, *priors)
        odds = log_odds(evidence[read], prior)
        require_possible(np.where(reading > 0, odds, 0), np.arange(read + 1), read)
        stops[:, read] = reading @ (odds >= sure), reading @ (odds <= -sure)
        reading[np.abs(odds) >= sure] = 0
        if reading.sum() < _NOBODY:
            break
        reading = np.convolve(reading, [1 - q, q])
    return ArticlesNeeded(stops[0], stops[1], float(reading.sum()))
