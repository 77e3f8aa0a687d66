"""Events, and the other keys for a world that changes, as a scenario reads and checks them."""

import networkx as nx
import numpy as np
import pytest

from lagado import InputError
from lagado.scenario import for_trial, load_scenario, make_scenario, to_toml
from lagado.scenario.files.toml import parse_keys
from lagado.scenario.sweep import make_experiment

LIARS = [{"name": "liars", "count": 5}]
PAIR = {"agent": [{"name": "a"}, {"name": "b"}], "link": [{"source": "a", "target": "b"}]}


def event_of(**keys):
    return load_scenario(group=LIARS, event=[{"step": 3, **keys}]).event[0]


def test_an_event_is_read_and_described():
    silenced = event_of(source="liars", communication_chance=0)
    assert (silenced.step, silenced.who, silenced.source, silenced.target) == (3, None, "liars", None)
    assert silenced.describe() == "liars → everyone: communication_chance = 0"
    assert event_of(who=[1, np.int64(2), "3"], credence=0.9).who == ("1", "2", "3")
    assert event_of(who=0, credence=0.9).describe() == "0: credence = 0.9"
    assert event_of(source="others", target="liars", cut=True).describe() == "cut others → liars"


def test_an_events_values_come_after_those_that_they_name():
    event = event_of(inquiry_chance="inquiry_accuracy", inquiry_accuracy="inquiry_accuracy + 0.1")
    assert list(event.agent_values) == ["inquiry_accuracy", "inquiry_chance"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "event 1: it does nothing"),
        ({"source": "liars", "cut": False}, "does nothing"),
        ({"step": 31, "cut": True}, "past the last step, 30"),
        ({"step": 1.5, "cut": True}, "step: expected a whole number"),
        ({"cut": "yes"}, "true or false"),
        ({"cut": True, "connect": True}, "two events"),
        ({"cut": True, "threshold": 0.7}, "two events"),
        ({"who": "liars", "threshold": 0.7}, "source and target"),
        ({"source": "liars", "credence": 0.7}, "Pick those by who"),
        ({"source": "liars", "connect": True, "credence": 0.7}, "Pick those by who"),
        ({"who": "lairs", "credence": 0.7}, "Did you mean 'liars'"),
        ({"who": 50, "credence": 0.7}, "numbered 0 to 49"),
        ({"who": [], "credence": 0.7}, "names nobody"),
        ({"who": ["liars"], "credence": 0.7}, "is a group"),
        ({"source": 1, "target": [1], "connect": True}, "no link to herself"),
        ({"starting_belief": 0.7}, "Set credence"),
        ({"trials": 7}, "go above the first table"),
        ({"credence": 2}, "event 1: credence: must be from 0 to 1"),
    ],
)
def test_faults_in_an_event(keys, message):
    with pytest.raises(InputError, match=message):
        event_of(**keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"event": {"step": 1, "cut": True}}, r"\[\[event\]\]"),
        ({"event": [{"cut": True}]}, "step: it is missing"),
        ({"network": "none", "event": [{"step": 1, "cut": True}]}, "no link runs"),
        (PAIR | {"event": [{"step": 1, "source": "b", "cut": True}]}, "no link runs"),
        (
            PAIR | {"group": [{"name": "a", "count": 1}], "event": [{"step": 1, "who": "a", "credence": 0}]},
            "both a group and an agent",
        ),
        (
            {"group": [{"name": "all", "share": 1}], "event": [{"step": 1, "who": "others", "credence": 0}]},
            "has no agents",
        ),
        ({"agents": 5000, "network": "none", "event": [{"step": 1, "connect": True}]}, "24,995,000 links"),
        ({"schedule": "random"}, "Did you mean 'random_order'"),
        ({"base_rate": 1.5}, "base_rate: must be less than or equal to 1"),
        ({"base_rate": float("nan")}, "base_rate"),
        ({"rewire": "likeminded"}, "Did you mean 'like_minded'"),
    ],
)
def test_faults_in_a_changing_world(keys, message):
    with pytest.raises(InputError, match=message):
        load_scenario(**keys)


def test_an_events_step_names_and_values_sweep():
    keys = {
        "group": [{"name": "liars", "count": "{n}"}],
        "event": [{"step": "{when}", "source": "{whom}", "threshold": "uniform({low}, 1)"}],
        "sweep": {"n": [0, 2], "when": [1, 5], "whom": ["liars"], "low": [0.6]},
    }
    events = [cell.scenario.event[0].to_keys() for cell in make_experiment(keys).cells]
    assert events == [{"step": k, "source": "liars", "threshold": "uniform(0.6, 1)"} for k in (1, 5)] * 2
    with pytest.raises(InputError, match="has no agents"):
        make_experiment(keys, overrides={"sweep": {"n": [0]}})


def test_the_most_links_allow_for_what_events_connect():
    scenario = load_scenario(
        network="ring", group=LIARS, event=[{"step": 1, "source": "liars", "connect": True}]
    )
    assert scenario.starting_links == 100
    assert 100 + 5 * 47 <= scenario.most_links <= 100 + 5 * 50


def test_the_new_keys_survive_a_file():
    keys = {
        "schedule": "random_order",
        "base_rate": 0.3,
        "unfollow_below": "uniform(0, 0.4)",
        "group": [{"name": "hubs", "count": 2, "placement": "hubs", "rewire": "like_minded"}],
        "event": [{"step": 0, "source": ["1", "2"], "target": "hubs", "connect": True, "threshold": 0.6}],
    }
    stored = make_scenario(keys).to_keys()
    assert stored.items() >= keys.items()
    assert make_scenario(parse_keys(to_toml(stored).encode())).to_keys() == stored


def grown(rng):
    return nx.barabasi_albert_graph(12, 2, seed=rng)


def test_a_function_draws_each_trials_network():
    scenario = load_scenario(network=grown, group=LIARS, event=[{"step": 1, "who": 11, "credence": 0}])
    assert (scenario.network.name, scenario.size.most, scenario.most_links) == ("grown", 12, 40)
    for trial in (0, 1):
        drawn = for_trial(scenario, 7, trial)
        links = zip(drawn.network.speakers.tolist(), drawn.network.listeners.tolist(), strict=True)
        assert set(links) == set(grown(np.random.default_rng([7, trial, 1])).to_directed().edges)
        assert (drawn.group, drawn.event) == (scenario.group, scenario.event)
        assert for_trial(drawn, 7, 5) is drawn
    with pytest.raises(InputError, match="network=your_function"):
        make_scenario(scenario.to_keys())
    with pytest.raises(InputError, match="must return a networkx graph"):
        load_scenario(network=lambda rng: None)


@pytest.mark.parametrize("trust", ["0.5*0.5 + 0.5*1", "0.5*0.5 + 0.5*0", "1*0 + 2*uniform(0.5, 0.5) + 1*1"])
def test_a_two_point_trust_runs_while_its_odds_stay_finite(trust):
    """The odds double with each report, and 2**963 is 1e290."""
    assert make_scenario({"inquiry_trust": trust, "steps": 950}).steps == 950
    for keys in ({"inquiry_trust": trust}, {"event": [{"step": 0, "communication_trust": trust}]}):
        with pytest.raises(InputError, match=r"overflow after 96\d steps"):
            make_scenario(keys | {"steps": 970})


def test_a_density_that_comes_near_the_end_keeps_the_odds_finite():
    assert make_scenario({"inquiry_trust": "0.5*beta(2, 2) + 0.5*1", "steps": 20_000}).steps == 20_000
    with pytest.raises(InputError, match="overflow"):
        make_scenario({"inquiry_trust": "0.5*normal(0.5, 0.001) + 0.5*1", "steps": 1000})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"every": 5, "reveal": True, "new_question": True}, "answer revealed; new question (every 5 steps)"),
        ({"who": "liars", "reveal": True, "leave": True}, "answer revealed to liars; remove liars"),
        (
            {"join": {"name": 50, "group": "liars", "threshold": 0.25}, "source": "50", "connect": True},
            "50 joins; connect 50 → everyone",
        ),
    ],
)
def test_the_newer_events_are_described_and_written_back(keys, words):
    event = event_of(**keys)
    assert (event.describe(), event.to_keys()) == (words, {"step": 3} | keys)
    scenario = load_scenario(group=LIARS, event=[event.to_keys()])
    assert make_scenario(parse_keys(to_toml(scenario.to_keys()).encode())).event == (event,)


def test_a_repeating_event_happens_up_to_the_last_step():
    assert [*event_of(every=9, new_question=True).occurrences(30)] == [3, 12, 21, 30]
    assert [*event_of(new_question=True).occurrences(30)] == [3]


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([{"every": 0, "reveal": True}], "every: expected a whole number from 1"),
        ([{"every": 2}], "does nothing"),
        ([{"every": 2, "join": {"name": "Cy"}}], "only once"),
        ([{"join": "Cy"}], "join: expected her name and keys"),
        ([{"join": {"name": "Cy", "treshold": 1}}], "join: .* Did you mean 'threshold'"),
        ([{"join": {"name": "Cy", "group": "liar"}}], "join: group: .* Did you mean 'liars'"),
        ([{"join": {"name": "Cy", "tolerance": 0.5}}], "join: tolerance: it is not a parameter"),
        ([{"join": {"name": "Cy", "inquiry_chance": "inquiry_chance"}}], "join: .*circle"),
        ([{"join": {"name": 49}}], "'49' is taken"),
        ([{"join": {"name": "Cy"}}, {"join": {"name": "Cy"}}], "event 2: join: the name 'Cy' is taken"),
        ([{"who": "Cy", "reveal": True}, {"join": {"name": "Cy"}}], "event 1: 'Cy' joins only later"),
        ([{"who": "liars", "new_question": True}], "who has no effect"),
        ([{"source": "liars", "reveal": True}], "pick agents by who"),
        ([{"base_rate": 0.5, "reveal": True}], "Add new_question"),
        ([{"base_rate": 2, "new_question": True}], "base_rate: expected a number from 0 to 1"),
        ([{"leave": True}], "would remove everyone"),
        ([{"leave": "liars"}], "true or false"),
    ],
)
def test_faults_in_the_newer_events(events, message):
    with pytest.raises(InputError, match=message):
        load_scenario(group=LIARS, event=[{"step": 3} | event for event in events])


def test_a_switch_may_come_from_a_table():
    (event,) = make_scenario({"event": [{"step": 2, "reveal": np.True_}]}).event
    assert event.to_keys()["reveal"] is True
