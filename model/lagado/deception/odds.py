"""Bayes' rule for the two theories, in log-odds on A."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from lagado.deception.quadrature import Floats, log_chance
from lagado.errors import InputError

TIE = 1e-10  # Log-odds this close are equal: rounding must not pick a side for a reader.


def log_test_evidence(tests_for: Any, tests_against: Any, a: Any, b: Any) -> Floats:
    """The log chance of a reader's own results, under A and under B."""
    return np.array(
        [log_chance(tests_for, tests_against, a, 1 - a), log_chance(tests_for, tests_against, 1 - b, b)]
    )


def log_odds(evidence: Floats, prior: Floats | float) -> Floats:
    """Log-odds on A, from log chances under A and under B. They are nan if she ruled out what she saw."""
    with np.errstate(invalid="ignore"):
        return rounded_to_tie(logit(prior) + (evidence[0] - evidence[1]))


def require_possible(odds: Floats, supporting: ArrayLike, read: ArrayLike) -> None:
    if (impossible := np.isnan(odds)).any():
        found, total = (np.broadcast_to(count, odds.shape)[impossible][0] for count in (supporting, read))
        raise InputError(
            f"no theory that the reader allows can explain {found:,} of {total:,} articles supporting A, "
            "with any tests of her own. Keep a, b and prior off 0 and 1, or let her suspect deception."
        )


def rounded_to_tie(odds: Floats) -> Floats:
    return np.where(np.abs(odds) < TIE, 0, odds)
