"""Edits by hand: each takes effect from the next step, or is refused and changes nothing."""

import copy
import gc
import itertools
import pickle
from random import Random

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import lagado
from drivers import finished
from lagado import InputError, Inquirer, Society
from society.by_the_book import AGENT_KEYS, LINK_KEYS, SETTINGS, TRAITS, any_value, some_values
from society.comparing import allowed_scenario, assert_alike, assert_measures, collected, step_both


class Deafish(Inquirer):
    deafness = lagado.Parameter("inquiry_accuracy")

    def weigh(self, source, report):
        return (source.trust / source.distrust) ** (1 - self.deafness)


class Unready(Inquirer):
    def __init__(self, model, number):
        super().__init__(model, number)
        self.inquiry_chance = 7


def trio(**keys):
    """Ada tells Bo that p in every step, and each time that triples his odds. Nothing else happens."""
    agents = [{"name": "Ada", "starting_belief": 0.9}, {"name": "Bo"}, {"name": "Cy"}]
    quiet = {"starting_belief": 0.5, "inquiry_chance": 0, "communication_chance": 1, "threshold": 0.6}
    quiet |= {"communication_trust": 0.75, "steps": 5, "seed": 1}
    return Society(agent=agents, link=[{"source": "Ada", "target": "Bo"}], **quiet | keys)


def odds(society):
    return np.exp(society.log_odds).tolist()


def everything(society):
    society = copy.deepcopy(society)
    society.run_model()
    tables = society.agent_table(), society.link_table(), society.datacollector.get_model_vars_dataframe()
    return [table.to_csv() for table in tables], [*society.graph.edges(data=True)], len(society.agents)


def edit_at_random(random, society, book):
    names = [*book.agents]
    name, other = random.sample(names, 2)
    agent, ends = society.agent(name), {"source": name, "target": other}
    kind = random.choice(
        ["agent", "agent", "her links", "link", "connect", "connect", "cut", "add", "remove"]
    )
    if kind == "agent":
        key = random.choice([*AGENT_KEYS, *SETTINGS])
        if key != "trust_update" or agent.trust_update != "joint" or not society.steps:
            setattr(agent, key, value := any_value(random, key))
            book.apply({"who": name, key: value})
    elif kind == "her links":
        setattr(agent, key := random.choice(LINK_KEYS), value := any_value(random, key))
        book.apply({"target" if "trust" in key else "source": name, key: value})
    elif kind == "connect":
        society.connect(name, other, **(keys := some_values(random, LINK_KEYS)))
        book.apply(ends | keys | {"connect": True})
    elif kind == "link" and society.graph.has_edge(name, other):
        setattr(society.link(name, other), key := random.choice(LINK_KEYS), value := any_value(random, key))
        book.apply(ends | {key: value})
    elif kind == "cut" and society.graph.has_edge(name, other):
        society.disconnect(name, other)
        book.apply(ends | {"cut": True})
    elif kind == "add" and (name := random.choice("ABCDEFGHIJKLMNOP")) not in names:
        keys = some_values(random, TRAITS) | {"starting_belief": random.uniform(0.05, 0.95)}
        keys |= {"group": "few"} if book.keys["group"] and random.random() < 0.5 else {}
        society.add_agent(name, **keys)
        book.add_agent(keys | {"name": name})
    elif kind == "remove" and len(names) > 2:
        agent.remove()
        book.remove(name)


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_follow_a_second_implementation(seed):
    random = Random(seed)
    _, society, book = allowed_scenario(random)
    while society.running:
        for _ in range(random.choice([0, 3, 15])):
            edit_at_random(random, society, book)
        if random.random() < 0.2:
            society = random.choice([copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])(society)
        assert_alike(society, book)
        if not society.steps:
            assert_measures(collected(society), book)
        step_both(society, book)
        assert_alike(society, book)
        assert_measures(collected(society), book)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("pass", [9, 9, 1]),
        ("society.agent('Ada').credence = 0.2", [0.25, 1, 1]),
        ("society.agent('Ada').threshold = 1", [9, 3, 1]),
        ("society.agents.set('communication_chance', 0)", [9, 3, 1]),
        ("society.agents.set('communication_trust', 0.8)", [9, 12, 1]),
        ("society.agents.set('new_evidence', 'inquiry')", [9, 3, 1]),
        ("link.threshold = 0.2", [9, 1, 1]),
        ("link.trust = 'beta(4, 2)'", [9, 6, 1]),
        ("society.connect('Bo', 'Cy', threshold=0.7)", [9, 9, 3]),
        ("society.connect('Bo', 'Cy', threshold=0.8)", [9, 9, 1]),
        ("society.disconnect('Ada', 'Bo')", [9, 3, 1]),
        ("society.add_agent('Di', starting_belief=0.2); society.connect('Di', 'Cy')", [9, 9, 1 / 3, 0.25]),
        ("society.agent('Ada').remove()", [3, 1]),
        (
            "for key, value in dict(inquiry_chance=1, inquiry_accuracy=0, inquiry_trust=0.9).items():"
            "    society.agents.set(key, value)",
            [1, 1, 1 / 9],
        ),
    ],
)
def test_an_edit_takes_effect_from_the_next_step(edit, expected):
    society = trio()
    society.step()
    exec(edit, {"society": society, "link": society.link("Ada", "Bo")})
    society.step()
    assert odds(society) == pytest.approx(expected)
    means = society.datacollector.get_model_vars_dataframe()["mean_credence"]
    assert means.tolist() == pytest.approx(
        [1.9 / 3, 2.15 / 3, np.mean([each / (1 + each) for each in expected])]
    )


def test_every_key_set_before_step_one_is_as_if_the_scenario_had_it():
    keys = {
        "starting_belief": "beta(2, 2)",
        "inquiry_chance": 0.5,
        "inquiry_accuracy": "uniform(0.4, 1)",
        "inquiry_trust": "beta(uniform(2, 4), 2)",
        "communication_chance": "beta(3, 1)",
        "threshold": "uniform(0.2, 0.9)",
        "communication_trust": "normal(0.6, 0.1)",
        "unfollow_below": 0.5,
        "rewire": "random",
        "trust_update": "joint",
        "new_evidence": "inquiry",
    }
    common = {"agents": 9, "network": "ring", "seed": 1, "record_credences": True, "record_trust": True}
    society, expected = Society(**common), finished(**common, **keys)
    for key, value in keys.items():
        society.agents.set(key, value)
    society.run_model()
    for read in (
        lambda each: each.agent_table(),
        lambda each: each.datacollector.get_model_vars_dataframe(),
        lambda each: each.datacollector.get_agent_vars_dataframe(),
        lambda each: each.datacollector.get_table_dataframe("trust"),
    ):
        pd.testing.assert_frame_equal(read(society), read(expected))


@pytest.mark.skipif(not hasattr(mesa.Model, "run_for"), reason="It came with Mesa 3.5.")
def test_run_for_takes_in_edits_and_stops_at_the_end():
    society = trio(record_credences=True)
    society.agent("Cy").credence = 0.2
    society.run_for(5)
    assert society.datacollector.get_agent_vars_dataframe()["credence"][0].tolist() == [0.9, 0.5, 0.2]
    with pytest.raises(InputError, match="raise `steps`"):
        society.run_for(1)


def test_edits_count_as_the_start_with_a_collector_of_the_users():
    society = trio(communication_chance=0)
    society.datacollector = mesa.DataCollector({"rise": lambda model: model.measures["mean_credence_change"]})
    society.agents.set("credence", 0.01)
    society.step()
    assert society.datacollector.model_vars == {"rise": [0, 0]}


@pytest.mark.parametrize(
    ("edit", "way"),
    [
        ("society.graph.clear_edges()", "society.disconnect"),
        ("society.graph.add_edge('Bo', 'Cy')", "society.connect"),
        ("society.graph.add_weighted_edges_from([('Bo', 'Cy', 1)])", "society.connect"),
        ("society.graph.remove_node('Cy')", "agent.remove"),
        ("nx.relabel_nodes(society.graph, {'Cy': 'Di'}, copy=False)", "society.add_agent"),
        ("society.graph = nx.DiGraph()", "society.connect"),
        ("society.graph.edges['Ada', 'Bo']['threshold'] = 1", "society.link"),
        ("society.graph.edges['Ada', 'Bo'].setdefault('trust', 1)", "society.link"),
        ("nx.set_node_attributes(society.graph, 0.1, 'credence')", "society.agent"),
        ("society.grid = None", "society.connect"),
        ("society.grid.G.remove_edge(0, 1)", "society.disconnect"),
        ("society.grid.remove_connection(ada.cell, bo.cell)", "society.disconnect"),
        ("society.grid.remove_cell(ada.cell)", "agent.remove"),
        ("bo.cell.connect(ada.cell)", "society.connect"),
        ("ada.cell.connections.clear()", "society.disconnect"),
        ("ada.cell.add_agent(bo)", "society.add_agent"),
        ("ada.cell.remove_agent(ada)", "agent.remove"),
        ("society.agents.remove(ada)", "agent.remove"),
        ("society.agents.clear()", "agent.remove"),
        ("society.agents.select(at_most=1, inplace=True)", "agent.remove"),
        ("society.agents = []", "society.add_agent"),
        ("society.deregister_agent(ada)", "agent.remove"),
        ("society.remove_all_agents()", "needs one"),
        ("mesa.Agent(society)", "society.add_agent"),
        ("Inquirer(society)", "society.add_agent"),
        ("society.credences[0] = 0.1", "society.agent"),
        ("society.credences[:2][0] = 0.1", "society.agent"),
        ("society.credences = 0.1", "society.agent"),
        ("society.credences.fill(0.1)", "society.agent"),
        ("society.log_odds *= 2", "society.agent"),
        ("np.add.at(society.log_odds, 0, 1)", "society.agent"),
        ("society.trust[...] = 0.1", "society.link"),
        ("bo.trust[1] = 0.1", "society.link"),
        ("society.threshold = 1", "society.agents.set"),
        ("society.schedule = 'random_order'", "new Society"),
        ("society.truth = False", "base_rate"),
        ("society.names = []", "society.add_agent"),
        ("copy.deepcopy(society).graph.clear_edges()", "society.disconnect"),
        ("society.steps = 100", "new one"),
        ("society.seed = 2", "new one"),
        ("society.trial = 2", "new one"),
        ("type('Mine', (Society,), {'threshold': 1})", "__init__"),
        ("type('Mine', (Inquirer,), {'inquiry_accuracy': 1.0})", "__init__"),
        ("society.link('Ada', 'Bo').threshold = 2", "threshold"),
        ("society.link('Ada', 'Bo').trust = 1", "0.999"),
        ("society.link('Bo', 'Ada')", "society.connect"),
        ("society.connect('Bo', 'Cy', treshold=0.7)", "Did you mean 'threshold'"),
        ("society.connect('Bo', 'Cy', trust=0.6, threshold=2)", "threshold"),
        ("society.connect('Bo', 'Cy', trust=0.6, communication_trust=0.7)", "only one"),
        ("society.connect('Bo', 'Bo')", "same agent"),
        ("society.connect('Bo', 'Adda')", "no agent is named"),
        ("society.connect('Bo', ['Ada', 'Cy'])", "no agent is named"),
        ("society.disconnect('Bo', 'Cy')", "no link"),
        ("ada.starting_belief = 0.1", "credence"),
        ("ada.agent_class = Deafish", "society.add_agent"),
        ("society.agents.set('rewire', 'sometimes')", "like_minded"),
        ("society.add_agent('Ada')", "taken"),
        ("society.add_agent(['Di'])", "a name"),
        ("society.add_agent('Di', group='liars')", "no group"),
        ("society.add_agent('Di', agent_class=3)", "agent_class"),
        ("society.add_agent('Di', deafness=1)", "no key"),
        ("society.add_agent('Di', credence=0.1, starting_belief=0.2)", "only one"),
        ("society.add_agent('Di', agent_class=Deafish, trust_update='joint')", "never calls"),
        ("society.add_agent('Di', agent_class=Deafish, inquiry_accuracy='deafness')", "circle"),
        ("society.add_agent('Di', agent_class=Unready)", "inquiry_chance"),
    ],
)
def test_any_other_edit_is_refused_and_changes_nothing(edit, way):
    society = trio(inquiry_chance=0.5, steps=2)
    society.step()
    before, (ada, bo, _) = everything(society), society.agents
    with pytest.raises(InputError, match=way):
        exec(edit, globals() | {"society": society, "ada": ada, "bo": bo})
    assert everything(society) == before


def test_a_misspelt_key_on_a_link_is_refused():
    with pytest.raises((AttributeError, InputError), match="treshold"):
        trio().link("Ada", "Bo").treshold = 1


def test_copies_of_the_graph_and_of_the_agents_are_the_users():
    society = trio()
    for graph in (society.graph.copy(), society.graph.reverse(), society.graph.to_undirected()):
        graph.add_edge("Bo", "Cy", threshold=1)
        assert graph.number_of_edges() == 2
    for graph in (copy.copy(society.graph), copy.deepcopy(society.graph)):
        graph.remove_node("Ada")
        assert ([*graph.edges], [*society.graph.edges]) == ([], [("Ada", "Bo")])
    for agents in (society.agents.select(), society.agents.select(at_most=3), society.agents.shuffle()):
        agents.remove(society.agent("Cy"))
        assert len(agents) == 2
    assert society.agents.sort("name", inplace=True).get("name") == ["Cy", "Bo", "Ada"]
    society.step()
    assert odds(society) == pytest.approx([9, 3, 1])


def test_its_arrays_serve_numpy_pandas_and_matplotlib():
    credences = trio().credences
    plain = np.array(credences.tolist())
    for use in (
        *(
            np.sort,
            np.median,
            np.std,
            np.diff,
            np.unique,
            np.argsort,
            np.cumsum,
            repr,
            pd.Series,
            copy.deepcopy,
        ),
        lambda each: np.histogram(each)[0],
        lambda each: np.corrcoef(each, 1 - each),
        lambda each: np.sum(each, out=np.empty(()), where=each.astype(bool)),
        lambda each: each.copy().__iadd__(1),
        lambda each: pickle.loads(pickle.dumps(each)).round(1),
        lambda each: pd.DataFrame({"credence": each}).assign(credence=0).describe(),
        lambda each: Figure().subplots().hist(each)[0],
        lambda each: Figure().subplots().scatter(each, each, c=each).get_offsets(),
    ):
        np.testing.assert_array_equal(use(credences), use(plain))


def test_what_is_held_follows_the_society():
    society = trio()
    graph, agents, link, cell = society.graph, society.agents, society.link("Ada", "Bo"), society.grid["Cy"]
    assert len(cell.neighborhood) == len(cell.get_neighborhood(radius=2)) == 0
    society.add_agent("Di")
    society.connect("Cy", "Ada")
    link.threshold = 0.7
    assert society.link_table()["threshold"].tolist() == [0.7, 0.6]
    assert [*graph.edges] == [("Ada", "Bo"), ("Cy", "Ada")]
    assert agents.get("name") == society.grid.agents.get("name") == ["Ada", "Bo", "Cy", "Di"]
    assert {agent.name for agent in cell.get_neighborhood(radius=2).agents} == {"Ada", "Bo"}
    society.disconnect("Ada", "Bo")
    with pytest.raises(InputError, match="no link from 'Ada' to 'Bo'"):
        link.threshold = 0.8
    society.connect("Ada", "Bo")
    assert link.threshold == 0.7


def test_a_collector_that_is_held_shows_edits_to_the_start():
    society = trio(record_credences=True, record_trust=True)
    collector = society.datacollector
    society.link("Ada", "Bo").trust = 0.25
    assert collector.get_table_dataframe("trust")["trust"].tolist() == [0.25]
    society.agent("Bo").credence = 0.1
    assert collector.get_agent_vars_dataframe()["credence"].tolist() == [0.9, 0.1, 0.5]
    for agent in society.agents:
        if agent.credence < 0.6:
            agent.remove()
    assert collector.get_model_vars_dataframe()["mean_credence"].tolist() == [0.9]


def test_an_agent_who_was_removed_is_not_the_one_who_takes_her_name():
    society = trio(event=[{"step": 1, "source": "Ada", "target": ["Bo", "Cy"], "connect": True}])
    old = society.agent("Cy")
    old.remove()
    society.add_agent("Cy", starting_belief=0.2)
    for edit in (old.remove, lambda: society.connect(old, "Bo"), lambda: setattr(old, "credence", 0.1)):
        with pytest.raises(InputError, match="has been removed"):
            edit()
    society.step()
    assert odds(society) == pytest.approx([9, 3, 0.75])


def test_a_newcomer_brings_her_class_and_its_parameters():
    society = trio()
    society.step()
    society.add_agent("Di", agent_class=Deafish, inquiry_accuracy=0.5, starting_belief="inquiry_accuracy")
    society.add_agent("Ed", agent_class="Deafish", deafness=1)
    society.add_agent("Flo", agent_class="MisleadingSpeaker", credence=0.9)
    for speaker, listener in (("Ada", "Di"), ("Ada", "Ed"), ("Flo", "Cy")):
        society.connect(speaker, listener)
    society.step()
    assert odds(society) == pytest.approx([9, 9, 1 / 3, 3**0.5, 1, 9])
    np.testing.assert_array_equal(society.agent_table()["deafness"], [np.nan] * 3 + [0.5, 1, np.nan])
    with pytest.raises(InputError, match=r"society\.agents\.set"):
        society.deafness = 1


def test_events_connect_many_newcomers():
    events = [{"step": step, "cut" if step == 2 else "connect": True} for step in (1, 2, 3)]
    society = trio(event=events, steps=3)
    for step, count in enumerate((43, 0, 123), 1):
        for name in range(40 * step, 40 * step + 40):
            society.add_agent(name, starting_belief=0.9)
        society.step()
        assert society.graph.number_of_edges() == society.measures["link_count"] == count * (count - 1)
    assert len(society.agent(159).messages) >= 120


def test_each_link_can_have_a_trust_of_its_own():
    society, pairs = Society(agents=12, network="none", rng=1), [*itertools.permutations(range(12), 2)]
    for place, pair in enumerate(pairs, 1):
        society.connect(*pair, trust=f"beta({place}, 5)" if place % 2 else place / (place + 5))
    assert society.trust == pytest.approx([place / (place + 5) for place in range(1, 133)])


def test_an_edited_society_is_exported_as_it_is(tmp_path):
    society = trio()
    society.add_agent("Di", starting_belief=0.2)
    society.connect("Di", "Cy", threshold=0.7)
    society.agent("Bo").remove()
    society.export(tmp_path / "now.graphml")
    graph = nx.read_graphml(tmp_path / "now.graphml")
    assert dict(graph.nodes(data="credence")) == {"Ada": 0.9, "Cy": 0.5, "Di": 0.2}
    assert [*graph.edges(data="threshold")] == [("Di", "Cy", 0.7)]


def test_the_garbage_collector_is_left_on():
    with pytest.raises(InputError):
        Society(agents=2, agent_class=Unready)
    assert gc.isenabled()


@pytest.mark.filterwarnings("ignore:.*iterations:DeprecationWarning")
def test_the_iterations_of_batch_run_are_the_trials_of_its_seed():
    keys = {"seed": 1, "agents": 5}
    rows = pd.DataFrame(mesa.batch_run(Society, keys, iterations=3, display_progress=False))
    assert rows["trial"].tolist() == [0, 1, 2]
    np.testing.assert_allclose(rows["brier"], lagado.run(keys, trials=3).trials["brier"], atol=1e-9)
    with pytest.raises(InputError, match="either iterations or trial"):
        mesa.batch_run(Society, keys | {"trial": [0, 1]}, iterations=3, display_progress=False)
