"""Events, unfollowing, turns and the base rate, on both drivers."""

from collections import Counter
from random import Random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lagado
from drivers import compiled, finished, on_mesa, starts
from lagado import InputError, Society
from society.comparing import Watched, allowed_scenario, assert_alike, assert_measures, collected, step_both

LIARS = {"name": "liars", "count": 3, "threshold": 0.3}
TWO_POINT = "0.5*0.5 + 0.5*1"
# Each event, and the same edit by hand.
EVENTS = [
    ({"who": 2, "credence": "beta(2, 5)"}, lambda s: setattr(s.agent(2), "credence", "beta(2, 5)")),
    ({"inquiry_chance": "beta(2, 5)"}, lambda s: s.agents.set("inquiry_chance", "beta(2, 5)")),
    ({"inquiry_accuracy": 0.1}, lambda s: s.agents.set("inquiry_accuracy", 0.1)),
    ({"unfollow_below": "uniform(0.5, 0.6)"}, lambda s: s.agents.set("unfollow_below", "uniform(0.5, 0.6)")),
    (
        {"inquiry_trust": "normal(inquiry_accuracy - 0.2, uniform(0.1, 0.2))"},
        lambda s: s.agents.set("inquiry_trust", "normal(inquiry_accuracy - 0.2, uniform(0.1, 0.2))"),
    ),
    (
        {"source": "liars", "threshold": "uniform(0.5, 0.6)"},
        lambda s: s.agents.select(lambda agent: agent.group == "liars").set("threshold", "uniform(0.5, 0.6)"),
    ),
    (
        {"communication_chance": "beta(5, 1)"},
        lambda s: s.agents.set("communication_chance", "beta(5, 1)"),
    ),
    (
        {"target": 1, "communication_trust": "beta(uniform(1, 2), 4)"},
        lambda s: setattr(s.agent(1), "communication_trust", "beta(uniform(1, 2), 4)"),
    ),
    ({"target": 0, "cut": True}, lambda s: [s.disconnect(each, 0) for each in s.agent(0).speakers[1:]]),
    (
        {"source": 0, "connect": True, "threshold": "uniform(0.5, 0.6)"},
        lambda s: [s.connect(0, name, threshold="uniform(0.5, 0.6)") for name in s.names[1:]],
    ),
]


def both_drivers(trials=3, **keys):
    """Check that they agree on every measure of every step."""
    found = compiled(trials=trials, every_step=True, **keys).measures
    for trial in range(trials):
        expected = finished(seed=1, trial=trial, **keys).datacollector.get_model_vars_dataframe()
        np.testing.assert_allclose(found[trial].reshape(expected.shape), expected, atol=1e-8)
    np.testing.assert_allclose(compiled(trials=trials, **keys).measures[:, 0], found[:, -1], atol=1e-8)


def is_even(counts, kinds):
    return len(counts) == kinds and stats.chisquare([*counts.values()]).pvalue > 1e-3


@pytest.mark.parametrize("seed", range(40))
def test_both_drivers_follow_a_second_implementation(seed):
    keys, society, book = allowed_scenario(Random(seed))
    in_the_loop = compiled(every_step=True, **keys).measures[0]
    for step, measures in enumerate(in_the_loop):
        if step:
            step_both(society, book)
        assert_alike(society, book)
        assert_measures(collected(society), book)
        assert_measures(dict(zip(collected(society), measures.ravel(), strict=True)), book)
    assert_measures(dict(zip(collected(society), compiled(**keys).measures.ravel(), strict=True)), book)


@pytest.mark.parametrize(
    "keys",
    [
        {"schedule": "random_order", "new_evidence": "either"},
        {"base_rate": 0.5, "agents": "round(uniform(4, 12))"},
        {"unfollow_below": "uniform(0.4, 0.6)", "rewire": "random", "steps": 40},
        {"unfollow_below": 0.5, "rewire": "like_minded", "trust_update": "joint"},
        {"communication_trust": TWO_POINT, "inquiry_trust": "normal(inquiry_accuracy + 0.1, 0.1)"},
        {"network": "scale_free(2)", "group": [LIARS | {"placement": "hubs"}]},
        {"event": [event | {"step": 4 * step} for step, (event, _) in enumerate(EVENTS)], "steps": 40},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_trial_k_is_the_same_on_both_drivers(keys):
    both_drivers(**{"agents": 10, "steps": 10, "group": [LIARS]} | keys)


@pytest.mark.parametrize(("event", "edit"), EVENTS, ids=range(len(EVENTS)))
@pytest.mark.parametrize("step", [0, 3, 33])
def test_an_event_is_the_same_edit_made_by_hand(event, edit, step):
    keys = {"agents": 8, "network": "random(0.5)", "group": [LIARS], "steps": step + 4, "seed": 2}
    keys |= {"unfollow_below": 0.4, "rewire": "random"}
    by_hand, planned = Society(**keys), finished(event=[event | {"step": step}], **keys)
    for _ in range(step - 1):
        by_hand.step()
    edit(by_hand)
    by_hand.run_model()
    left_alone, *others = (
        each.datacollector.get_model_vars_dataframe() for each in (finished(**keys), by_hand, planned)
    )
    pd.testing.assert_frame_equal(*others, check_exact=True)
    pd.testing.assert_frame_equal(by_hand.link_table(), planned.link_table(), check_exact=True)
    pd.testing.assert_frame_equal(left_alone[:step], others[1][:step], check_exact=True)
    assert not left_alone.equals(others[1])


def test_after_an_event_a_trial_keeps_its_luck():
    """On links that toss coins, what is said depends on luck alone."""
    keys = {"agents": 8, "network": "ring", "threshold": 0.5, "steps": 40, "seed": 1}
    events = [
        {"step": 3, "source": 0, "connect": True},
        {"step": 5, "source": 4, "cut": True},
        {"step": 7, "source": 4, "target": [3, 5], "connect": True},
        {"step": 8, "credence": "uniform(0, 1)"},
    ]
    changed, left_alone = Society(event=events, **keys), Society(**keys)
    while changed.running:
        changed.step()
        left_alone.step()
        for agent in left_alone.agents if changed.steps >= 7 else ():
            twin = changed.agent(agent.name)
            heard = dict(zip((each.name for each in twin.speakers), twin.reports, strict=True))
            assert [heard[each.name] for each in agent.speakers] == agent.reports.tolist()
    assert len(changed.links) == len(left_alone.links) + 5


@pytest.mark.parametrize("rule", ["expectation", "joint"])
def test_two_point_trust_over_its_longest_run(rule):
    """A sceptic finds p in every step. If she is joint, her odds grow by E[ρⁿ] / E[(1 − ρ)ⁿ] = 2ⁿ + 1."""
    keys = {"agents": 1, "starting_belief": 0.3, "inquiry_chance": 1, "inquiry_accuracy": 1}
    keys |= {"inquiry_trust": TWO_POINT, "trust_update": rule, "steps": 962, "seed": 1}
    log_odds, perfect = np.log(3 / 7), 0.0  # the second is her log-odds that the source is perfect
    for _ in range(962):
        credence = stats.logistic.cdf(log_odds)
        log_odds += np.logaddexp(0, perfect + np.log(2))
        perfect += np.log(2 * credence)
    expected = np.log(3 / 7) + 962 * np.log(2) if rule == "joint" else log_odds
    assert finished(**keys).log_odds == pytest.approx([expected], rel=1e-9)
    assert lagado.run(keys, trials=1, record=["agents"]).agents["log_odds"][0] == pytest.approx(expected)
    with pytest.raises(InputError, match="962"):
        Society(**keys | {"steps": 963})


@pytest.mark.parametrize("rule", ["expectation", "joint"])
def test_one_false_report_refutes_a_source_that_long_seemed_perfect(rule):
    keys = {"agents": 1, "starting_belief": 1, "inquiry_chance": 1, "inquiry_accuracy": 1, "steps": 962}
    event = {"step": 962, "inquiry_accuracy": 0}
    society = finished(inquiry_trust=TWO_POINT, trust_update=rule, event=[event], **keys)
    assert society.agent_table()["trust"][0] == pytest.approx(0.5, abs=1e-9)


def test_hubs_are_those_with_the_most_listeners():
    for society in starts(range(20), agents=15, group=[LIARS | {"placement": "hubs"}]):
        ranked = society.agent_table().sort_values("out_degree", ascending=False, kind="stable")
        assert ranked["group"].tolist() == ["liars"] * 3 + ["others"] * 12


def test_overconfidence_stops_at_zero_and_one():
    accuracies = [0.0, 0.05, 0.5, 0.95, 1.0]
    for offset in (0.1, -0.1):
        agents = [{"inquiry_accuracy": accuracy} for accuracy in accuracies]
        society = Society(agent=agents, inquiry_trust=f"normal(inquiry_accuracy {offset:+}, 0.1)")
        centres = np.clip(np.add(accuracies, offset), 0, 1)
        expected = stats.truncnorm.mean(-centres / 0.1, (1 - centres) / 0.1, centres, 0.1)
        np.testing.assert_allclose(society.agent_table()["trust"], expected, atol=1e-9)


def test_own_values_in_links_and_events():
    keys = {"communication_chance": "inquiry_chance - 0.2", "communication_trust": "inquiry_accuracy"}
    events = [
        {"step": 1, "inquiry_accuracy": "inquiry_accuracy + 0.3"},
        {"step": 1, "connect": True, "threshold": "inquiry_accuracy"},
    ]
    society = Society(agents=12, network="ring", event=events, rng=1, **keys)
    before = society.agent_table()
    society.step()
    after, links = society.agent_table(), society.link_table()
    np.testing.assert_allclose(after["inquiry_accuracy"], np.minimum(before["inquiry_accuracy"] + 0.3, 1))
    np.testing.assert_allclose(links["threshold"], after["inquiry_accuracy"][links["source"]])
    np.testing.assert_allclose(links["trust"], before["inquiry_accuracy"][links["target"]])
    chances = np.maximum(before["inquiry_chance"] - 0.2, 0)
    np.testing.assert_allclose(links["communication_chance"], chances[links["source"]])


def test_a_network_function_is_drawn_for_each_trial():
    def grown(rng):
        return nx.barabasi_albert_graph(12, 2, seed=rng)

    both_drivers(network=grown, steps=5, event=[{"step": 2, "source": 0, "connect": True}])
    edges = [set(Society(network=grown, seed=1, trial=trial).graph.edges) for trial in (0, 0, 1)]
    assert edges[0] == edges[1] != edges[2]


@pytest.mark.parametrize(("rewire", "pairs"), [("random", 10), ("like_minded", 3)])
def test_rewiring_chooses_evenly(rewire, pairs):
    """Agents 0 and 1 each drop 2 and 3, and agent 1 then has five strangers, of whom three agree with her."""
    agents = [{"starting_belief": belief} for belief in (0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.2, 0.2)]
    links = [{"source": source, "target": target} for source in (2, 3) for target in (0, 1)]
    keys = {"inquiry_chance": 0, "communication_chance": 0, "communication_trust": 0.3, "unfollow_below": 0.4}
    found = lagado.run(
        {"agent": agents, "link": links, "rewire": rewire} | keys,
        steps=1,
        seed=1,
        record=["links"],
        workers=1,
    )
    assert is_even(
        Counter(found.links.query("target == '1'").groupby("trial")["source"].agg(frozenset)), pairs
    )


def test_each_order_of_turns_is_as_likely_whatever_the_last_was():
    society, orders = Watched(agents=3, network="none", schedule="random_order", steps=1500, rng=1), []
    while society.running:
        society.step()
        orders.append(tuple(society.turns))
    assert is_even(Counter(zip(orders[::2], orders[1::2], strict=True)), 36)


def test_a_rounded_size_gives_the_ends_half_weight():
    sizes = Counter(len(each.names) for each in starts(range(3000), agents="round(uniform(2, 5))"))
    assert stats.chisquare([sizes[size] for size in (2, 3, 4, 5)], [500, 1000, 1000, 500]).pvalue > 1e-3


def test_the_base_rate_is_the_chance_of_p():
    truths = [each.truth for each in starts(range(2000), agents=1, base_rate=0.3)]
    assert stats.binomtest(sum(truths), 2000, 0.3).pvalue > 1e-3
    keys = {"agents": 1, "inquiry_chance": 1, "inquiry_accuracy": 1, "inquiry_trust": 0.9, "seed": 1}
    assert on_mesa(base_rate=0, **keys)[-1, 0] < 1e-9
