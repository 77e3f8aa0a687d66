"""A number on each of an agent's sources, as a scenario key and as her memory."""

import cloudpickle
import networkx as nx
import pandas as pd
import pytest
from scipy import stats

import lagado
from drivers import finished
from lagado import InputError, Inquirer, LinkParameter, Parameter, Society
from society.test_changing import both_drivers


class Grudging(Inquirer):
    grudge = LinkParameter(0, least=0, most=1000)

    def heeds(self, source, report):
        return source.grudge < 3

    def reflect(self, for_p, against_p):
        for source in self.sources:
            if source.report and source.report == -self.leaning:
                source.grudge += 1


def grudges(society):
    """By speaker and listener, for those who have any."""
    holders = society.agents.select(agent_type=Grudging)
    return {(each.speaker.name, agent.name): each.grudge for agent in holders for each in agent.sources}


def test_the_most_particular_value_wins():
    society = Society(
        agent_class=Grudging,
        grudge=1,
        group=[{"name": "sour", "grudge": 2}],
        agent=[{"name": "a"}, {"name": "b", "group": "sour"}, {"name": "c", "group": "sour", "grudge": 3}],
        link=[
            {"source": "c", "target": "a"},
            {"source": "a", "target": "b"},
            {"source": "a", "target": "c", "grudge": 4},
        ],
    )
    expected = {"aa": 1, "ca": 1, "bb": 2, "ab": 2, "cc": 3, "ac": 4}
    assert grudges(society) == {tuple(pair): value for pair, value in expected.items()}
    assert society.link_table()["grudge"].tolist() == [1, 2, 4]
    assert society.agent_table()["grudge"].tolist() == [1, 2, 3]


def test_it_is_drawn_for_each_source_and_leaves_the_other_draws_alone():
    keys = {"agents": 30, "network": "complete", "rng": 1}
    links = Society(agent_class=Grudging, grudge="uniform(2, 6)", **keys).link_table()
    assert stats.kstest(links.pop("grudge"), stats.uniform(2, 4).cdf).pvalue > 1e-3
    pd.testing.assert_frame_equal(links, Society(**keys).link_table())


def test_she_stops_heeding_after_three_contradictions_and_a_new_link_starts_afresh():
    agents = [
        {"name": "a", "starting_belief": 0},
        {"name": "b", "starting_belief": 1, "agent_class": Grudging},
    ]
    links = [{"source": "a", "target": "b"}]
    society = finished(agent=agents, link=links, inquiry_chance=0, communication_chance=1, steps=6)
    assert (society.link("a", "b").grudge, society.link_table()["reports"][0]) == (3, 6)
    society.disconnect("a", "b")
    assert society.connect("a", "b").grudge == 0
    with pytest.raises(AttributeError, match="Inquirer, has no LinkParameter grudge"):
        society.connect("b", "a").grudge  # noqa: B018
    assert society.link_table()["grudge"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("picks", "edit", "reached"),
    [
        ({"target": 1}, lambda s, value: setattr(s.agent(1), "grudge", value), {(0, 1), (1, 1), (2, 1)}),
        ({"source": 1}, lambda s, value: [s.connect(1, to, grudge=value) for to in (0, 2)], {(1, 0), (1, 2)}),
        ({"source": 1, "target": 1}, lambda s, value: setattr(s.agent(1).inquiry, "grudge", value), {(1, 1)}),
    ],
)
def test_an_event_is_its_edit_by_hand(picks, edit, reached):
    keys, value = {"agents": 3, "network": "complete", "agent_class": Grudging, "rng": 1}, "uniform(50, 60)"
    by_hand, planned = (
        Society(steps=4, **keys),
        finished(steps=4, event=[{"step": 2, "grudge": value} | picks], **keys),
    )
    by_hand.step()
    edit(by_hand, value)
    by_hand.run_model()
    assert grudges(by_hand) == grudges(planned)
    assert {pair for pair, grudge in grudges(planned).items() if grudge >= 50} == reached


def test_a_newcomer_may_be_the_first_to_have_it():
    society = Society(agent=[{}, {}], link=[{"source": 0, "target": 1, "threshold": 0.75}], rng=1)
    society.add_agent("Cy", agent_class=Grudging, grudge=2)
    society.connect(0, "Cy")
    society.disconnect(0, 1)
    assert society.connect(0, 1).threshold == 0.75
    assert grudges(society) == {("Cy", "Cy"): 2, ("0", "Cy"): 2}


def test_it_is_read_from_files_and_graphs(tmp_path):
    (file := tmp_path / "links.csv").write_text("source,target,grudge\na,b,0\nb,a,7\n")
    graph = nx.DiGraph([("a", "b"), ("b", "a", {"grudge": 7})])
    for network in (file, graph):
        assert Society(network=network, agent_class=Grudging).link_table()["grudge"].tolist() == [0, 7]


@pytest.mark.parametrize("schedule", ["simultaneous", "random_order"])
def test_trial_k_is_the_same_on_both_drivers(schedule):
    both_drivers(
        agents=9,
        steps=12,
        schedule=schedule,
        group=[{"name": "sour", "share": 0.6, "agent_class": Grudging, "grudge": "uniform(0, 3)"}],
        unfollow_below=0.45,
        rewire="random",
        event=[{"step": 4, "every": 4, "target": "sour", "grudge": "inquiry_chance + 1"}],
    )


def test_it_can_be_swept_and_recorded():
    results = lagado.run(
        agent_class=Grudging, agents=6, steps=5, trials=3, seed=1, sweep={"grudge": [0, 3]}, record="links"
    )
    fresh, deaf = (rows["grudge"] for _, rows in results.links.groupby("cell"))
    assert (fresh.min(), set(deaf)) == (0, {3})


def test_a_class_that_is_sent_to_a_worker_brings_the_attribute(monkeypatch):
    class Wary(Inquirer):
        wariness = LinkParameter(2)

    sent = cloudpickle.dumps(Wary)
    monkeypatch.delattr(lagado.Link, "wariness")
    assert Society(agents=2, agent_class=cloudpickle.loads(sent)).agent(0).inquiry.wariness == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"grudge": 1}, "not a parameter of Inquirer"),
        ({"agent_class": Grudging, "grudge": -1}, "from 0 to 1000"),
        ({"agent": [{}, {}], "link": [{"source": 0, "target": 1, "grudge": 1}]}, "link 1: grudge: it is not"),
        ({"agent_class": Grudging, "event": [{"step": 1, "who": 0, "grudge": 1}]}, "source and target"),
        ({"agent_class": Grudging, "inquiry_chance": "grudge"}, "grudge"),
        (
            {"agent_class": Grudging, "grudge": 1000, "steps": 0, "event": [{"step": 0, "grudge": 1001}]},
            "1000",
        ),
    ],
)
def test_faults(keys, message):
    with pytest.raises(InputError, match=message):
        Society(**keys)


def test_a_name_has_one_meaning():
    with pytest.raises(InputError, match="links already have speaker"):
        type("Clash", (Inquirer,), {"speaker": LinkParameter(0)})
    one, other = (type("Odd", (Inquirer,), {"oddity": kind(0)}) for kind in (Parameter, LinkParameter))
    with pytest.raises(InputError, match="Rename one"):
        Society(agent=[{"agent_class": one}, {"agent_class": other}])
    assert Society(agents=2, agent_class=one, event=[{"step": 0, "who": 0, "oddity": 1}]).agent(0).oddity == 1
