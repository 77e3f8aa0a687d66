"""One reader's credence in theory A, after some articles and after endless reading."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from lagado.deception import checks
from lagado.deception.endless import log_density_ratio
from lagado.deception.evidence import log_evidence
from lagado.deception.odds import log_odds, log_test_evidence, require_possible, rounded_to_tie
from lagado.deception.priors import DECEPTION, SLANT, Notation, read_priors
from lagado.deception.quadrature import Floats
from lagado.errors import InputError, quoted


def posterior(
    supporting: ArrayLike,
    read: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    deception: Notation = DECEPTION,
    slant: Notation = SLANT,
    prior: ArrayLike = 0.5,
    *,
    tests_for: ArrayLike = 0,
    tests_against: ArrayLike = 0,
) -> Any:
    """P(A) after `read` articles, of which `supporting` supported A. Numbers may be arrays, which broadcast.

    An honest article supports A with chance `a` if A is true, and B with chance `b` if B is. `deception` and
    `slant` are the reader's priors on e, the share of deceptions, and d, the share of those that favour A.
    `prior` is her P(A) before reading. `tests_for` and `tests_against` count her own honest tests.

    Her odds on A are multiplied by the ratio, between h = a and h = 1 − b, of E[q^i (1 − q)^(r − i)],
    where q = ed + (1 − e)h.
    """
    priors = read_priors(deception, slant)
    supporting, read, a, b, prior, tests_for, tests_against = checks.aligned(
        supporting=checks.counts("supporting", supporting),
        read=checks.counts("read", read),
        a=checks.probabilities("a", a),
        b=checks.probabilities("b", b),
        prior=checks.probabilities("prior", prior),
        tests_for=checks.counts("tests_for", tests_for),
        tests_against=checks.counts("tests_against", tests_against),
    )
    checks.require_read(supporting, read)
    evidence = log_test_evidence(tests_for, tests_against, a, b)
    for cases, honest in _theories(a, b):
        evidence[:, cases] += log_evidence(supporting[cases], read[cases], honest, *priors)
    odds = log_odds(evidence, prior)
    require_possible(odds, supporting, read)
    return plain(expit(odds))


def limit(
    q: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    deception: Notation = DECEPTION,
    slant: Notation = SLANT,
    prior: ArrayLike = 0.5,
    *,
    as_printed: bool = False,
) -> Any:
    """P(A) after endless reading, in which a share `q` of the articles support A. See `posterior`.

    Her odds on A are multiplied by the ratio of the densities of q under the two theories: for priors f on
    e and g on d, ∫ f(e) g(h + (q − h) / e) de / e. `as_printed` leaves out the 1 / e, as the paper's
    Figures 1 and 2 seem to.
    """
    priors = read_priors(deception, slant)
    q, a, b, prior = checks.aligned(
        q=checks.probabilities("q", q),
        a=checks.probabilities("a", a),
        b=checks.probabilities("b", b),
        prior=checks.probabilities("prior", prior),
    )
    ratio = np.empty(q.shape)
    for cases, honest in _theories(a, b):
        ratio[cases] = log_density_ratio(q[cases], honest, *priors, bool(as_printed))
    if (impossible := np.isnan(ratio)).any():
        e, d = (belief.ends for belief in priors)
        under_a, under_b = (h + np.outer(e, d - h) for h in (a[impossible][0], 1 - b[impossible][0]))
        raise InputError(
            f"neither theory allows q = {q[impossible][0]:g} with these priors. "
            f"A allows {_span(under_a)} and B allows {_span(under_b)}, less any gaps in the priors. "
            "Widen the prior on deception or slant."
        )
    # A reader who starts certain stays so at every article, and so in the limit.
    return plain(expit(logit(prior) + np.where((prior > 0) & (prior < 1), rounded_to_tie(ratio), 0)))


def support_chance(
    a: ArrayLike, b: ArrayLike, true_deception: ArrayLike, true_slant: ArrayLike = 0.5, truth: str = "A"
) -> Any:
    """The chance q that an article supports A, in a world where `truth` is the true theory."""
    if truth not in ("A", "B"):
        raise InputError(f"truth must be 'A' or 'B', but is {quoted(truth)}.")
    a, b, e, d = checks.aligned(
        a=checks.probabilities("a", a),
        b=checks.probabilities("b", b),
        true_deception=checks.probabilities("true_deception", true_deception),
        true_slant=checks.probabilities("true_slant", true_slant),
    )
    honest = a if truth == "A" else 1 - b
    return plain(honest + e * (d - honest))


def plain(array: Floats) -> Any:
    """A float for a single number."""
    return array if np.ndim(array) else float(array)


def _theories(a: Floats, b: Floats) -> Iterator[tuple[NDArray[np.bool_], tuple[float, float]]]:
    """Each distinct pair of chances that an honest article supports A, and the cases that have it."""
    pairs = a + 1j * b
    for pair in np.unique(pairs).tolist():
        yield pairs == pair, (pair.real, 1 - pair.imag)


def _span(values: Floats) -> str:
    low, high = values.min(), values.max()
    return f"only {low:g}" if low == high else f"{low:g} to {high:g}"
