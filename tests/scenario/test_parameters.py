"""A class's own parameters as scenario keys, and an agent's own values in notation."""

import pickle
import subprocess
import sys

import networkx as nx
import pytest

import lagado
from lagado import InputError
from lagado.scenario import make_scenario
from lagado.scenario.classes import AGENT_CLASSES, READY_MADE, Declaration, parameters_of
from lagado.scenario.notation.parsing import parse_plain_probability, parse_probability, parse_trust
from lagado.scenario.sweep import make_experiment


class Proud:
    pride = Declaration(2, least=0, most=10)


class Vain(Proud):
    vanity = Declaration("pride - 1")


@pytest.fixture(autouse=True)
def named(monkeypatch):
    monkeypatch.setitem(AGENT_CLASSES, "Proud", Proud)


def typed(values):
    return [value and value.as_typed for value in values]


def test_a_parameter_is_a_key_wherever_its_class_is():
    keys = {
        "pride": "uniform(1, 5)",
        "group": [{"name": "g", "count": 1, "agent_class": "Proud", "pride": 7.0}],
        "event": [{"step": 1, "who": "g", "pride": 9.0}],
        "agent": [{"name": "a", "agent_class": "Proud", "pride": 3.0}, {"name": "b"}],
    }
    scenario = make_scenario(keys)
    assert (scenario.agent_classes, scenario.parameter_names) == ([Proud, "Inquirer"], ["pride"])
    assert typed(scenario.values_of("pride")) == [7, "uniform(1, 5)"]
    assert typed(scenario.network.agent_columns["pride"].values) == [3]
    assert pickle.loads(pickle.dumps(scenario)).to_keys().items() >= keys.items()
    assert make_scenario({"agent_class": Vain}).values_of("pride") == [None]
    assert list(parameters_of(Vain)) == ["pride", "vanity"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pride": 1}, "pride: it is not a parameter of Inquirer. Set agent_class to Proud"),
        ({"agent_class": Proud, "pride": 11}, "pride: must be from 0 to 10"),
        ({"agent_class": Proud, "pride": "uniform(-1, 1)"}, "from -1 to 1"),
        ({"agent_class": Proud, "prid": 1}, "Did you mean 'pride'"),
        ({"agent_class": "Unheard", "hearing": 1}, "--agents"),
        ({"agent_class": Proud, "agent": [{"pride": 11}]}, "agent 1: pride: .* from 0 to 10"),
        ({"agent_class": Proud, "event": [{"step": 1, "pride": 11}]}, "event 1: pride: .* from 0 to 10"),
        ({"agent": [{"agent_class": Proud}, {"pride": 1}]}, "agent 2: pride: it is not a parameter"),
        ({"event": [{"step": 1, "pride": 1}]}, "event 1: pride: it is not a parameter"),
        (
            {
                "agent_class": Proud,
                "group": [{"name": "g", "count": 1, "agent_class": "Inquirer", "pride": 1}],
            },
            "group 1: pride: it is not a parameter",
        ),
        (
            {"inquiry_chance": "pride", "group": [{"name": "g", "count": 1, "agent_class": Proud}]},
            "names pride, which is not a parameter of Inquirer",
        ),
        ({"agent_class": Vain, "pride": "vanity"}, "circle"),
        ({"inquiry_chance": "inquiry_chance + 0.1"}, "circle"),
        ({"inquiry_chance": "normal(accuracy, 0.1)"}, "Did you mean 'inquiry_accuracy'"),
        ({"inquiry_chance": "threshold"}, "no shape or agent's value"),
        ({"inquiry_chance": "uniform(0.5, inquiry_accuracy)"}, "never be above"),
        ({"network": "random(inquiry_chance)"}, "Only an agent's or a link's keys"),
    ],
)
def test_faults(keys, message):
    with pytest.raises(InputError, match=message):
        make_scenario(keys)


def test_a_parameter_cannot_take_a_keys_name():
    with pytest.raises(InputError, match="already use the name threshold"):
        parameters_of(type("Clash", (), {"threshold": Declaration(1)}))


def test_in_a_sweep_over_classes_only_some_cells_need_the_parameter():
    keys = {"pride": 3, "event": [{"step": 1, "pride": 1}], "sweep": {"agent_class": ["Inquirer", "Proud"]}}
    plain, proud = (cell.scenario.to_keys() for cell in make_experiment(keys).cells)
    assert plain == make_scenario({}).to_keys()
    assert (proud["pride"], proud["event"]) == (3, keys["event"])
    with pytest.raises(InputError, match="not a parameter"):
        make_experiment({"sweep": {"pride": [1, 2]}})


def test_values_are_drawn_after_those_that_they_name():
    order = make_scenario({"agent_class": Vain, "starting_belief": "normal(vanity, 0.1)"}).draw_order
    assert order.index("pride") < order.index("vanity") < order.index("starting_belief")
    assert len(order) == 6


@pytest.mark.parametrize(
    ("parse", "text", "place", "expected"),
    [
        (parse_trust, "normal(inquiry_accuracy + 0.1, 0.1)", 0, (0.1, 0, 1)),
        (parse_probability, "inquiry_accuracy - 0.2", 0, (-0.2, 0, 1)),
        (parse_trust, "0.1 + inquiry_accuracy", 0, (0.1, 1e-6, 1 - 1e-6)),
        (parse_trust, "normal(0.5, inquiry_accuracy)", 1, (0, 0.001, 1e100)),
        (parse_probability, "uniform(inquiry_accuracy - 0.1, inquiry_accuracy + 0.1)", 1, (0.1, 0, 1)),
        (Proud.pride.parse, "inquiry_accuracy + 3", 0, (3, 0, 10)),
    ],
)
def test_an_own_value_stops_at_the_ends_of_its_place(parse, text, place, expected):
    own = parse(text).shapes[0].parameters[place]
    assert (own.key, own.offset, own.least, own.most) == ("inquiry_accuracy", *expected)


def test_a_readers_prior_cannot_name_an_agents_value():
    with pytest.raises(InputError, match="Only an agent's"):
        parse_plain_probability("normal(inquiry_accuracy, 0.1)")


def test_a_parameter_keeps_its_meaning_in_an_event_that_has_a_key_of_that_name():
    periodic = type("Periodic", (), {name: Declaration(1) for name in ("every", "leave", "reveal")})
    table = {"step": 1, "every": 2.0, "leave": 0.5, "reveal": True}
    event = make_scenario({"agent_class": periodic, "event": [table]}).event[0]
    assert (event.every, event.leave, event.reveal, [*event.agent_values]) == (
        0,
        False,
        True,
        ["every", "leave"],
    )
    assert event.to_keys() == table
    assert make_scenario({"event": [{"step": 1, "every": 2, "reveal": True}]}).event[0].every == 2
    with pytest.raises(InputError, match="Rename the parameter"):
        make_experiment({"event": [table], "sweep": {"agent_class": [periodic, "Inquirer"]}})


def test_what_a_scenario_knows_of_the_ready_made_agents_is_so():
    def declared(cls):
        return {name: (each.default, each.least, each.most) for name, each in parameters_of(cls).items()}

    for name, stand_in in READY_MADE.items():
        assert declared(stand_in) == declared(getattr(lagado, name))


def test_a_ready_made_agent_can_be_named_without_mesa():
    code = (
        "import sys; from lagado.scenario import make_scenario;"
        "keys = make_scenario({'agent_class': 'Averager', 'tolerance': 0.2}).to_keys();"
        "print(keys['tolerance'], 'mesa' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0.2", "False"]


def test_a_users_class_keeps_the_name_of_a_ready_made_one(monkeypatch):
    monkeypatch.setitem(AGENT_CLASSES, "Averager", Proud)
    assert make_scenario({"agent_class": "Averager", "pride": 3}).agent_classes == [Proud]


def test_a_files_tolerance_counts_only_for_a_class_that_declares_it():
    graph = nx.path_graph(2)
    graph.nodes[0]["tolerance"] = "high"
    plain = make_scenario({"network": graph})
    assert (plain.roster.agent_columns, "ignored agents' 'tolerance'" in plain.notes[0]) == ({}, True)
    graph.nodes[0]["tolerance"] = 0.25
    averagers = make_scenario({"network": graph, "agent_class": "Averager"})
    assert typed(averagers.roster.agent_columns["tolerance"].values) == [0.25]
