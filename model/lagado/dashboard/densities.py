"""Distributions over [0, 1] as the mass in each of some even bins, for drawing."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from lagado.arrays import Array
from lagado.dashboard.runs import SocietyRun
from lagado.deception.hierarchy import pieces_of
from lagado.deception.priors import Prior
from lagado.deception.quadrature import log
from lagado.engine.blueprint import Blueprint
from lagado.engine.drawing.population import draw_society
from lagado.engine.standard import is_standard
from lagado.engine.state import IN_P
from lagado.scenario import make_scenario
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import parse_probability
from lagado.society.inquirer import Inquirer

BINS = 40
_DRAWS = 30_000


def binned(values: Array, weights: Array | None = None) -> Array:
    bins = np.minimum(values * BINS + 1e-9, BINS - 1).astype(int)
    masses = np.bincount(bins, weights, BINS)
    return masses / masses.sum()


@lru_cache(maxsize=512)
def preview(notation: str) -> Array:
    """The model's own draws from any notation. All zero if it names one of the agent's own values."""
    if parse_probability(notation).own_keys:
        return np.zeros(BINS)
    crowd = {"agents": _DRAWS, "network": "none", "steps": 0, "inquiry_trust": 0.5}
    state = Blueprint(make_scenario(crowd | {"starting_belief": notation})).new_state()
    draw_society(state, 0, 0)
    return binned(state.beliefs[:, IN_P])


def prior_density(run: SocietyRun, row: int, step: int) -> tuple[Array, Array]:
    """Reliabilities and their weights, as a source's trust began."""
    reliability, log_prior = _nodes(run.trust_prior(row, step))
    return reliability, softmax(log_prior)


def trust_density(run: SocietyRun, row: int, step: int) -> tuple[Array, Array]:
    """The prior, times the listener's own likelihood of each report up to `step`."""
    reliability, log_prior = _nodes(run.trust_prior(row, step))
    listener = run.sources[step].index.listeners[row]
    reports, opening = run.reports_since(row, step)

    def learned(expected: Array) -> Array:
        """`expected` is her log-odds on each report being right."""
        log_weights = log_prior
        for log_odds, times in zip(*np.unique(expected, return_counts=True), strict=True):
            factor = _likelihoods(run.model.members[listener], reliability, log_odds)
            log_weights = log_weights + times * log(factor)
        return softmax(log_weights)

    match run.setting(listener, "trust_update"):
        case "fixed":
            return reliability, softmax(log_prior)
        case "joint":
            credence, if_p = expit(run.log_odds[step, listener]), reports * np.inf
            return reliability, credence * learned(if_p) + (1 - credence) * learned(-if_p)
    # Past ±50, all log-odds give the same factor.
    return reliability, learned(np.clip(reports * opening, -50, 50))


def _likelihoods(agent: Inquirer, reliabilities: Array, log_odds: float) -> Array:
    """Ours is plain arithmetic, which takes a whole array. A user's may not."""
    likelihood: Any = (
        agent.likelihood if is_standard(type(agent).likelihood) else np.vectorize(agent.likelihood, [float])
    )
    return likelihood(reliabilities, expit(log_odds), expit(-log_odds))


@lru_cache(maxsize=1024)
def _nodes(prior: Distribution) -> tuple[Array, Array]:
    nodes = Prior(tuple(pieces_of(prior))).nodes(np.arange(1, BINS) / BINS)
    return nodes.value.ravel(), nodes.log_weight.ravel()
