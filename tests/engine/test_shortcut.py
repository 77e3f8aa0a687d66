"""Resting agents must change no measure. Asking for credences makes the loop play every update."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers import compiled
from lagado.engine.state import LOG_ODDS
from lagado.scenario import make_scenario
from lagado.society.plumbing.trials import Trials

TRUSTS = st.sampled_from(
    [
        "normal(uniform(0.5, 0.6), 0.2)",
        "normal(uniform(0.8, 0.9), 0.2)",
        "normal(0.2, 0.2)",
        "beta(0.3, 0.2)",
        "0.5*0.02 + 0.5*0.999",
        0.99,
    ]
)


def assert_no_effect(trials, **keys):
    short, full = compiled(trials=trials, **keys), compiled(trials=trials, credences=True, **keys)
    np.testing.assert_allclose(short.measures, full.measures, rtol=0, atol=1e-9)
    return short, full


@settings(max_examples=120)
@given(
    agents=st.integers(2, 40),
    steps=st.sampled_from([1, 9, 32, 33, 70]),
    inquiry_trust=TRUSTS,
    communication_trust=TRUSTS,
    threshold=st.sampled_from(["uniform(0, 1)", "uniform(0.5, 1)", "0.3*0.5 + 0.7*0.9", "beta(0.05, 0.05)"]),
    starting_belief=st.sampled_from(["normal(0.5, 0.15)", "0.1*0 + 0.1*1 + 0.8*beta(0.05, 0.05)"]),
    trust_update=st.sampled_from(["expectation", "fixed"]),
    network=st.sampled_from(["random(uniform(0, 1))", "star", "erdos_renyi(0.3)"]),
)
def test_on_any_society(**keys):
    assert_no_effect(20, **keys)


def test_on_the_papers_cell_where_it_is_taken():
    short, full = assert_no_effect(1000, threshold="0.5*uniform(0, 0.469) + 0.5*uniform(0.531, 1)")
    assert not np.array_equal(short.measures, full.measures, equal_nan=True)  # by rounding


@pytest.mark.parametrize("steps", [20, 24, 26, 30, 60])
def test_on_an_agent_who_is_sure_and_then_won_back(steps):
    """The late speaker passes her threshold at step 15, and outweighs the listener's own inquiry."""
    agents = [
        {"name": "listener", "inquiry_accuracy": 1, "inquiry_trust": 0.95},
        {"name": "late", "inquiry_accuracy": 0, "inquiry_trust": 0.6},
        {"name": "follower", "inquiry_chance": 0},
    ]
    links = [
        {"source": "late", "target": "listener", "threshold": 0.996, "communication_trust": 0.9999},
        {"source": "listener", "target": "follower", "threshold": 0.6, "communication_trust": "beta(4, 2)"},
    ]
    keys = {"starting_belief": 0.5, "inquiry_chance": 1, "communication_chance": 1}
    _, full = assert_no_effect(1, agent=agents, link=links, steps=steps, **keys)
    assert (full.credences[0][0] < 0.5) == (steps > 20)


@pytest.mark.parametrize("steps", [300, 1000, 4000])
@pytest.mark.parametrize(
    "trust", ["normal(uniform(0.5, 0.6), 0.2)", "beta(0.3, 0.2)", "uniform(0.1, 0.4)", "normal(0.9, 0.002)"]
)
def test_on_runs_so_long_that_weights_need_exponents(steps, trust):
    keys = {
        "agents": 16,
        "network": "complete",
        "threshold": "0.02*0.5 + 0.98*uniform(0.5, 1)",
        "communication_trust": trust,
    }
    assert_no_effect(3, steps=steps, **keys)
    trials = Trials(make_scenario(keys | {"steps": steps, "seed": 1}))
    state, bounded = trials._new_state(1, every_step=False, exact=False), 0
    for trial in range(3):
        trials._play(state, range(trial, trial + 1), every_step=False)
        bounded += (np.abs(state.beliefs[:, LOG_ODDS]) == state.bounds).sum()
    assert bounded  # So the shortcut was taken, and left its bound in place of her log-odds.
