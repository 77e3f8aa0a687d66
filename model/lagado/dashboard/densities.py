"""Distributions over [0, 1] as the mass in each of some even bins, for drawing."""

from functools import lru_cache

import numpy as np
from scipy.special import expit, softmax

from lagado.dashboard.runs import SocietyRun
from lagado.deception.hierarchy import pieces_of
from lagado.deception.priors import Prior
from lagado.deception.quadrature import log, log_chance
from lagado.planning import blueprint_of
from lagado.rules.population import draw_society
from lagado.rules.state import EXPECTATION, JOINT, Array
from lagado.scenario import make_scenario
from lagado.scenario.distributions import Distribution

BINS = 40
_DRAWS = 30_000


def binned(values: Array, weights: Array | None = None) -> Array:
    bins = np.minimum(values * BINS + 1e-9, BINS - 1).astype(int)
    masses = np.bincount(bins, weights, BINS)
    return masses / masses.sum()


@lru_cache(maxsize=512)
def preview(notation: str) -> Array:
    """The model's own draws from any notation, with its parameters drawn afresh each time."""
    crowd = {"agents": _DRAWS, "network": "none", "steps": 0, "inquiry_trust": 0.5}
    plan = blueprint_of(make_scenario(crowd | {"starting_belief": notation})).plan
    state, _ = draw_society(plan, 0, 0, np.empty(0))
    return binned(state.agents["starting_belief"])


def trust_density(run: SocietyRun, source: int, step: int) -> tuple[Array, Array]:
    """Reliabilities and their weights: the source's prior, times a factor for each report up to `step`."""
    right, wrong, log_prior = _nodes(run.model.trust_prior(source))
    listener = run.listeners[source]
    reports = run.heard[1 : step + 1, source]
    rule = run.model.state.agents["trust_update"][listener]
    if rule == JOINT:
        said_p, said_not_p = float(np.sum(reports > 0)), float(np.sum(reports < 0))
        if_p = softmax(log_prior + log_chance(said_p, said_not_p, right, wrong))
        if_not_p = softmax(log_prior + log_chance(said_not_p, said_p, right, wrong))
        credence = expit(run.log_odds[step, listener])
        return right, credence * if_p + (1 - credence) * if_not_p
    if rule == EXPECTATION:
        spoke = np.flatnonzero(reports)
        # Her old log-odds on what was said. Past ±50 they all give the same factor.
        expected = np.clip(reports[spoke] * run.log_odds[spoke, listener], -50, 50)
        expected, times = np.unique(expected, return_counts=True)
        log_prior = log_prior + times @ log(
            np.outer(expit(expected), right) + np.outer(expit(-expected), wrong)
        )
    return right, softmax(log_prior)


@lru_cache(maxsize=1024)
def _nodes(prior: Distribution) -> tuple[Array, Array, Array]:
    rule = Prior(tuple(pieces_of(prior))).nodes(np.arange(1, BINS) / BINS)
    return rule.value.ravel(), rule.rest.ravel(), rule.log_weight.ravel()
