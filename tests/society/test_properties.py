"""What must hold of every society."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagado
from drivers import compiled, finished, on_mesa
from lagado.society.measures import MEASURES

TRUSTS = ["normal(0.6, 0.2)", "beta(0.7, 1.9)", "uniform(0.3, 0.9)", "freeform(0, 3, 1)", 0.62]
inside = st.integers(1, 99).map(lambda percent: percent / 100)


@st.composite
def societies(draw):
    """With no chance in them."""
    names = [f"a{number}" for number in range(draw(st.integers(1, 6)))]
    agents = [
        {
            "name": name,
            "starting_belief": draw(inside | st.sampled_from([0, 1])),
            "inquiry_chance": draw(st.sampled_from([0, 1])),
            "inquiry_accuracy": draw(st.sampled_from([0, 1])),
            "inquiry_trust": draw(st.sampled_from(TRUSTS)),
        }
        for name in names
    ]
    links = [
        {
            "source": source,
            "target": target,
            "threshold": draw(inside.filter(lambda value: value != 0.5)),
            "communication_trust": draw(st.sampled_from(TRUSTS)),
        }
        for source in names
        for target in names
        if source != target and draw(st.booleans())
    ]
    return {
        "agent": agents,
        "link": links,
        "steps": 12,
        "communication_chance": 1,
        "trust_update": draw(st.sampled_from(["expectation", "fixed", "joint"])),
        "new_evidence": draw(st.sampled_from(["none", "inquiry", "communication", "either"])),
    }


@settings(max_examples=60)
@given(societies())
def test_mirroring_p_mirrors_the_run(keys):
    flipped = ("starting_belief", "inquiry_accuracy")
    mirror = [agent | {key: round(1 - agent[key], 2) for key in flipped} for agent in keys["agent"]]
    np.testing.assert_allclose(on_mesa(**keys | {"agent": mirror}), 1 - on_mesa(**keys), rtol=0, atol=1e-9)


@settings(max_examples=60)
@given(societies(), st.randoms(use_true_random=False))
def test_renumbering_changes_nothing(keys, random):
    order = random.sample(range(len(keys["agent"])), len(keys["agent"]))
    shuffled = {
        "agent": [keys["agent"][i] for i in order],
        "link": random.sample(keys["link"], len(keys["link"])),
    }
    np.testing.assert_allclose(on_mesa(**keys | shuffled), on_mesa(**keys)[:, order], rtol=0, atol=1e-9)


SCENARIOS = {
    "default": {},
    "literal": {"threshold": "0.5*uniform(0, 0.469) + 0.5*uniform(0.531, 1)"},
    "distrust": {"communication_trust": "normal(uniform(0.1, 0.2), 0.2)"},
    "coins": {"threshold": "0.3*0.5 + 0.7*uniform(0, 1)", "steps": 70, "agents": 30},
    "certain": {
        "starting_belief": "0.2*0 + 0.2*1 + 0.6*uniform(0, 1)",
        "threshold": "1*0 + 1*1 + 1*0.8 + 1*1e-25",
    },
    "joint": {"trust_update": "joint", "agents": "integers(2, 20)"},
    "fixed": {"trust_update": "fixed", "communication_trust": "between(0.3, 0.95, uniform(0, 1))"},
    "evidence": {"new_evidence": "either", "network": "small_world(4, 0.2)", "steps": 40},
    "long": {"steps": 800, "agents": 6, "communication_trust": "beta(uniform(1, 3), 2)"},
    "turns": {
        "schedule": "random_order",
        "new_evidence": "communication",
        "trust_update": "joint",
        "agents": 12,
    },
    "false": {"base_rate": 0.1, "threshold": "uniform(0, 1)"},
    "rewired": {"unfollow_below": "uniform(0.3, 0.6)", "rewire": "like_minded", "agents": 20, "steps": 40},
    "two points": {
        "communication_trust": "0.5*0.5 + 0.5*1",
        "inquiry_trust": "normal(inquiry_accuracy, 0.1)",
    },
    "function": {"network": lambda rng: nx.barabasi_albert_graph(int(rng.integers(5, 15)), 2, seed=rng)},
    "events": {
        "agents": 14,
        "unfollow_below": 0.45,
        "rewire": "random",
        "group": [{"name": "hubs", "count": 3, "placement": "hubs", "trust_update": "joint"}],
        "event": [
            {"step": 0, "who": [3, 4], "credence": "uniform(0, 0.2)"},
            {"step": 4, "source": "hubs", "connect": True, "threshold": "uniform(0, 0.4)"},
            {"step": 9, "source": "others", "target": "hubs", "cut": True},
            {"step": 12, "inquiry_chance": "beta(2, 1)", "communication_trust": "beta(uniform(1, 4), 2)"},
        ],
    },
    "groups": {
        "group": [
            {"name": "liars", "count": 5, "agent_class": "MisleadingSpeaker", "trust_update": "fixed"},
            {"name": "noise", "share": 0.2, "agent_class": lagado.RandomSpeaker, "trust_update": "joint"},
        ]
    },
}


@pytest.mark.parametrize("keys", SCENARIOS.values(), ids=SCENARIOS)
def test_trial_k_is_the_same_on_both_drivers(keys):
    batch = lagado.run(keys, seed=7, trials=6).trials.drop(columns=["cell", "trial"])
    every_step = compiled(seed=7, trials=6, every_step=True, credences=True, **keys)
    for trial in (0, 5):
        society = finished(rng=7, trial=trial, **keys)
        collected = society.datacollector.get_model_vars_dataframe()
        assert list(collected) == list(batch)
        np.testing.assert_allclose(batch.iloc[trial], collected.iloc[-1], rtol=0, atol=1e-9)
        np.testing.assert_array_equal(every_step.measures[trial].reshape(collected.shape), collected)
        np.testing.assert_array_equal(every_step.credences[trial], society.credences)


@pytest.mark.parametrize(
    "keys",
    [
        {"agents": 1},
        {"steps": 0},
        {"steps": 2000, "agents": 8},
        {"steps": 2000, "agents": 5, "trust_update": "joint", "communication_trust": "normal(0.9, 0.001)"},
        {"agents": 500, "network": "complete", "steps": 8, "communication_trust": "beta(50, 1)"},
        {"starting_belief": "0.5*0 + 0.5*1", "threshold": "0.5*0 + 0.5*1", "communication_trust": 0.999},
        {"communication_trust": "0.5*1e-30 + 0.5*0.9999999999999999", "inquiry_trust": 1e-30},
        {"communication_trust": "beta(0.01, 10000)", "inquiry_trust": "beta(10000, 0.01)", "steps": 200},
        {"communication_trust": "beta(0.01, 0.01)", "starting_belief": "beta(0.01, 0.01)"},
        {"communication_trust": "normal(0, 1e90)", "inquiry_trust": "normal(1, 0.001)", "agents": 10},
    ],
    ids=str,
)
def test_nothing_becomes_nan(keys):
    society = finished(rng=3, **keys)
    for values in (society.credences, society.trust, society.agent_table()["trust"]):
        assert ((values >= 0) & (values <= 1)).all()
    assert compiled(seed=3, **keys).measures[0, 0, 0, 2] == pytest.approx(society.credences.mean(), abs=1e-9)


def test_a_continuous_draw_is_never_certain():
    log_odds = lagado.Society(agents=2000, network="none", starting_belief="beta(0.01, 0.01)", rng=1).log_odds
    assert np.isfinite(log_odds).all()
    assert np.abs(log_odds).max() > 100


@pytest.mark.parametrize("rule", ["expectation", "fixed", "joint"])
@pytest.mark.parametrize(
    "trust", ["beta(2, 2)", "normal(0.5, uniform(0.1, 0.3))", "0.5*0.3 + 0.5*0.7", "freeform(1, 0, 1)", 0.5]
)
def test_a_symmetric_trust_never_moves_an_agent_at_a_half(trust, rule):
    keys = {"inquiry_trust": trust, "communication_trust": trust, "trust_update": rule, "threshold": 0.5}
    society = finished(rng=1, starting_belief=0.5, agents=12, steps=100, **keys)
    assert (society.credences == 0.5).all()
    assert (society.trust == 0.5).all()


def test_equal_and_opposite_reports_cancel_exactly():
    speakers = [{"name": f"s{i}", "starting_belief": i % 2} for i in range(6)]
    trusts = [0.61, 0.93, 0.77, 0.61, 0.93, 0.77]
    links = [
        {"source": f"s{i}", "target": "x", "communication_trust": trust} for i, trust in enumerate(trusts)
    ]
    agents = [{"name": "x", "starting_belief": 0.5}, *speakers]
    assert (on_mesa(agent=agents, link=links, inquiry_chance=0, communication_chance=1)[:, 0] == 0.5).all()


@pytest.mark.parametrize(
    ("key", "low", "high", "measure", "others"),
    [
        ("inquiry_accuracy", 0.4, 0.8, "mean_credence", {"network": "none"}),
        ("inquiry_chance", 0.1, 0.9, "extremity", {"network": "none"}),
        ("starting_belief", "normal(0.4, 0.1)", "normal(0.6, 0.1)", "believers", {}),
        ("communication_chance", 0.2, 0.8, "messages", {}),
        ("threshold", 0.99, 0.6, "messages", {}),
        ("communication_trust", "normal(0.8, 0.2)", "normal(0.3, 0.2)", "polarization", {}),
        ("new_evidence", "inquiry", "none", "messages", {}),
        ("trust_update", "expectation", "fixed", "trust_in_opponents", {}),
    ],
)
def test_each_key_moves_its_measure_the_right_way(key, low, high, measure, others):
    results = lagado.run(others, agents=15, seed=2, trials=300, sweep={key: [high, low]})
    gap = results.difference(0, 1).loc[measure]
    assert gap["difference"] > 5 * gap["se"]


def test_the_measures_are_as_defined():
    society = lagado.Society(agents=21, steps=6, rng=4, starting_belief="0.2*0.5 + 0.8*uniform(0, 1)")
    start = society.credences
    society.step()
    now, links = society.credences, society.link_table()
    sides = np.sign(now - 0.5)
    agreement = sides[links["source"]] * sides[links["target"]]
    expected = {
        "polarization": now.std(),
        "polarization_change": now.std() - start.std(),
        "mean_credence": now.mean(),
        "mean_credence_change": now.mean() - start.mean(),
        "messages": np.count_nonzero(society.source_columns()["report"][21:]),
        "brier": ((1 - now) ** 2).mean(),
        "believers": (now > 0.5).mean(),
        "extremity": np.abs(2 * now - 1).mean(),
        "trust_in_allies": links["trust"][agreement > 0].mean(),
        "trust_in_opponents": links["trust"][agreement < 0].mean(),
        "true_consensus": 0,
        "false_consensus": 0,
        "split": 1,
        "veritistic_value": now.mean(),
        "veritistic_value_change": now.mean() - start.mean(),
        "majority": 0.5 + 0.5 * ((now > 0.5).mean() > 0.5) - 0.5 * ((now < 0.5).mean() > 0.5),
        "settled_at": int((sides != np.sign(start - 0.5)).any()),
        "homophily": (agreement > 0).mean(),
        "agent_count": 21,
        "link_count": len(links),
        "truth": 1,
        "ideal_value": 1 / (1 + np.prod([(1 / a.inquiry_accuracy - 1) ** a.finding for a in society.agents])),
        "alignment": np.nan,
    }
    assert [*expected] == [*MEASURES]
    assert society.measures == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize(
    ("above", "below", "outcome"), [(9, 1, "true_consensus"), (1, 9, "false_consensus"), (8, 1, "split")]
)
def test_consensus_takes_ninety_percent(above, below, outcome):
    beliefs = [0.6] * above + [0.4] * below + [0.5] * (10 - above - below)
    measures = lagado.Society(agent=[{"starting_belief": belief} for belief in beliefs]).measures
    assert [name for name in ("true_consensus", "false_consensus", "split") if measures[name]] == [outcome]
    assert np.isnan(measures["trust_in_opponents"])
