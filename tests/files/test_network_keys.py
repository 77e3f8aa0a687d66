"""The keys that name a file or shape a fixed network."""

import builtins
import io
import os
import subprocess
import sys

import networkx as nx
import pytest

from files.reading import links, pairs, read, values
from lagado import InputError, Inquirer
from lagado.scenario import keys_from_upload, load_scenario, make_scenario, read_keys, to_toml
from lagado.scenario.classes import Declaration

EDGES = "source,target,threshold\na,b,0.6\nb,a,0.7\nb,c,0.8\n"


@pytest.fixture
def with_table(tmp_path):
    def load(table, network=EDGES, **keys):
        (tmp_path / "edges.csv").write_text(network, "utf-8")
        (tmp_path / "agents.csv").write_text(table, "utf-8")
        return make_scenario({"network": "edges.csv", "agent_table": "agents.csv", **keys}, tmp_path)

    return load


def test_files_are_found_beside_the_scenario_and_not_needed_again(tmp_path):
    (tmp_path / "my net (1).csv").write_text(EDGES)
    (tmp_path / "s.toml").write_text('network = "my net (1).csv"\ndirection = "both"')
    scenario = load_scenario(tmp_path / "s.toml")
    again = make_scenario(keys_from_upload("s.toml", to_toml(scenario.to_keys()).encode()))
    assert again.to_keys() == scenario.to_keys()
    assert links(again) == pairs("a>b b>a b>c c>b")
    assert again.notes == ()


def test_a_missing_file_is_named_with_its_key(tmp_path):
    (tmp_path / "s.toml").write_text('network = "lost.csv"')
    with pytest.raises(InputError, match=r"s\.toml: network: .*lost\.csv: cannot read it"):
        load_scenario(tmp_path / "s.toml")


def test_a_file_is_read_once_until_it_changes(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("from,to\na,b\n")
    first = load_scenario(network=path).network
    assert load_scenario(network=path, steps=3).network is first
    path.write_text("from,to\nb,a\n")
    assert links(load_scenario(network=path)) == pairs("b>a")


@pytest.mark.parametrize(
    "keys", [{"network": "edges.csv"}, {"network": nx.path_graph(2), "agent_table": "agents.csv"}]
)
def test_with_no_folder_the_disk_is_not_touched(keys, monkeypatch):
    import lagado.scenario.files.tables.agent_table  # noqa: F401

    with monkeypatch.context() as patch:
        for module, name in ((builtins, "open"), (io, "open"), (os, "stat")):
            patch.setattr(module, name, None)
        with pytest.raises(InputError, match="names a file"):
            make_scenario(keys)


def test_links_take_their_values_along_when_turned():
    assert values(read(EDGES, direction="reversed"), "link", "threshold") == {
        "b>a": 0.6,
        "a>b": 0.7,
        "c>b": 0.8,
    }
    both = read(EDGES, direction="both")
    assert values(both, "link", "threshold") == {"a>b": 0.6, "b>a": 0.7, "b>c": 0.8, "c>b": 0.8}
    assert "4 links, made two-way" in both.notes[0]


def test_a_graph_can_be_turned_and_keeps_its_own_names():
    scenario = make_scenario({"network": nx.DiGraph([(1, (2, 3))]), "direction": "reversed"})
    assert scenario.network.names == (1, (2, 3))
    assert links(scenario) == {("(2, 3)", "1")}


@pytest.mark.parametrize("keys", [{"direction": "both"}, {"agent_table": "agents.csv"}])
def test_a_generated_network_takes_neither_key(keys):
    with pytest.raises(InputError, match="needs a fixed network"):
        make_scenario({"network": "ring", **keys})


def test_notes_survive_overrides_but_cannot_be_typed(tmp_path):
    (tmp_path / "edges.csv").write_text(EDGES)
    scenario = make_scenario(read_keys(tmp_path / "edges.csv") | {"agents": 9})
    assert scenario.notes[0].startswith("Read edges.csv")
    assert "agents = 9 is unused" in scenario.notes[1]
    with pytest.raises(InputError, match="notes: there is no such key"):
        make_scenario({"notes": ["x"]})


@pytest.mark.parametrize(
    "table",
    [
        "name,starting_belief\nc,0.1\nd,0.2\na,\n",
        "My class;;\n\nId;Label;Starting Belief\n0;c;0,1\n1;d;0,2\n2;a;\n",
        '"","person","starting.belief"\n"1","c",0.1\n"2","d",0.2\n"3","a",NA\n',
        '"name" "starting_belief"\n"1" "c" 0.1\n"2" "d" 0.2\n"3" "a" NA\n',
        '"","starting_belief"\n"c",0.1\n"d",0.2\n"a",NA\n',
    ],
)
def test_an_agent_table_sets_values_and_adds_agents(with_table, table):
    scenario = with_table(table)
    assert scenario.network.names == ("c", "d", "a", "b")
    assert links(scenario) == pairs("a>b b>a b>c")
    assert values(scenario, "agent", "starting_belief") == {"c": 0.1, "d": 0.2}
    assert "adds 1 agent with no links ('d'), lacks 1 agent ('b')" in scenario.notes[0]


def test_an_agent_table_goes_over_the_networks_attributes(with_table):
    network = "graph [ node [ id 1 inquiry_chance 0.1 ] node [ id 2 inquiry_chance 0.2 ]"
    network += " edge [ source 1 target 2 ] ]"
    scenario = with_table("id,inquiry_chance\n2,0.9\n1,\n", network)
    assert values(scenario, "agent", "inquiry_chance") == {"1": 0.1, "2": 0.9}


def test_names_that_differ_invisibly_from_the_networks_are_the_same(with_table):
    scenario = with_table("name,threshold\nZoe\u0308\xa0K,0.7\n", "from,to\nZoë K,Bo\n")
    assert values(scenario, "agent", "threshold") == {"Zoë K": 0.7}


def test_gephis_table_of_nodes_names_the_agents(with_table):
    scenario = with_table("Id,Label,age\n1,Ada,31\n2,Bo,44\n", "Source,Target\n1,2\n2,3\n")
    assert links(scenario) == pairs("Ada>Bo Bo>3")
    assert scenario.notes[0].endswith("ignored 'age'.")


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("Trust", "communication_trust or inquiry_trust"),
        ("credence", "starting_belief"),
        ("belief", "starting_belief"),
        ("accuracy", "inquiry_accuracy"),
    ],
)
def test_a_column_that_only_sounds_like_a_key_is_refused(with_table, heading, key):
    graph = nx.path_graph(2)
    graph.nodes[0][heading] = 0.7
    for load in (
        lambda: with_table(f"name,{heading}\na,0.7\n"),
        lambda: read(f"source,target,{heading}\na,b,0.7\n"),
        lambda: make_scenario({"network": graph}),
    ):
        with pytest.raises(InputError, match=f"Rename it, to {key}"):
            load()


def test_a_column_sets_a_parameter_once_a_class_declares_it(with_table):
    table = "name,Gall\na,2.5\n"
    assert with_table(table).notes[0].endswith("ignored 'Gall'.")
    bold = type("Bold", (Inquirer,), {"gall": Declaration(1)})
    assert values(with_table(table, agent_class=bold), "agent", "gall") == {"a": 2.5}
    graph = nx.Graph([("a", "b")])
    graph.add_node("b", gall=3)
    assert values(make_scenario({"network": graph, "agent_class": bold}), "agent", "gall") == {"b": 3}


def test_what_was_read_is_logged(with_table, caplog):
    with caplog.at_level("INFO", "lagado"):
        assert list(with_table("name\na\n").notes) == caplog.messages != []


def test_group_labels_count_only_where_a_group_has_that_name(with_table):
    scenario = with_table(
        "name,group\na,left\nb,centre\nc,left\n", group=[{"name": "left", "threshold": 0.2}]
    )
    assert values(scenario, "agent", "group") == {"a": "left", "c": "left"}
    assert "'centre', which no [[group]] names" in scenario.notes[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,0.1\nb,0.2\n", "could be an agent's"),
        ("name,threshold\nx,0.1\n", "no column has the names"),
        ("name,threshold\na,0.1\nB,0.2\n", "'B' where the network has 'b'"),
        ("name,threshold\na,0.1\na,0.2\n", "line 3: the name 'a' is empty or taken"),
        ("name,inquiry_trust\na,1\n", r"agent_table: .*agents\.csv: line 2: inquiry_trust: a trust cannot"),
        ("name,starting_belief\na,0,5\nb,0,7\n", "line 2 has more cells than the header"),
        ("name,startng_belief\na,0.5\n", "starting_belief if you mean that"),
    ],
)
def test_faults_in_an_agent_table(with_table, table, message):
    with pytest.raises(InputError, match=message):
        with_table(table)


def test_scenarios_import_neither_pandas_nor_networkx():
    code = "import sys, lagado.scenario; print({'pandas', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
