"""Distributions over [0, 1] as the mass in each of some even bins, for drawing."""

from functools import lru_cache

import numpy as np
from scipy.special import softmax

from lagado.arrays import Array
from lagado.deception.hierarchy import pieces_of
from lagado.deception.priors import Prior
from lagado.engine.blueprint import Blueprint
from lagado.engine.drawing.population import draw_society
from lagado.engine.state import IN_P
from lagado.scenario import make_scenario
from lagado.scenario.notation.distributions import Distribution
from lagado.scenario.notation.parsing import parse_probability

BINS = 40
_DRAWS = 30_000
_TINY = 1e-300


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


def smoothed(prior: Distribution, nodes: Array, weights: Array) -> Array:
    """A trust that the model holds on a few nodes, with its prior to give the shape between them."""
    values, masses = fine_nodes(prior)
    nearest = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, values)
    around = np.bincount(nearest, masses, len(nodes))
    known = around > 0
    factors = np.log(np.maximum(weights[known], _TINY)) - np.log(around[known])
    return binned(
        values, softmax(np.log(np.maximum(masses, _TINY)) + np.interp(values, nodes[known], factors))
    )


@lru_cache(maxsize=1024)
def fine_nodes(prior: Distribution) -> tuple[Array, Array]:
    """Reliabilities, and their weights."""
    nodes = Prior(tuple(pieces_of(prior))).nodes(np.arange(1, BINS) / BINS)
    return nodes.value.ravel(), softmax(nodes.log_weight.ravel())
