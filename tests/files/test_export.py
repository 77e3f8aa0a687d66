"""Export of a society, and users' text in spreadsheets."""

import csv
import io
import os

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagado
from lagado.spreadsheet import csv_text, unguarded

NAMES = ["=1+1", "NA", "007", "#ai", 'Zoë "Z" <&>, Jr', "'@home", "-3", "alone"]


@pytest.fixture
def society():
    graph = nx.cycle_graph(NAMES[:-1], nx.DiGraph)
    graph.add_node(NAMES[-1])
    society = lagado.Society(network=graph, rng=1, group=[{"name": "+few", "count": 2}])
    society.step()
    return society


def test_graphml_holds_the_credences_and_trust_of_this_step(society, tmp_path):
    (path,) = society.export(tmp_path / "now.graphml")
    graph = nx.read_graphml(path)
    assert list(graph) == NAMES
    assert [credence for _, credence in graph.nodes(data="credence")] == list(society.credences)
    expected = society.link_table().set_index(["source", "target"])["trust"].to_dict()
    assert nx.get_edge_attributes(graph, "trust") == expected


def test_csv_gives_links_and_agents_with_no_formula(society, tmp_path):
    links, agents = society.export(tmp_path / "now.csv")
    assert (links.name, agents.name) == ("now.csv", "now-agents.csv")
    table = pd.read_csv(agents, keep_default_na=False)
    assert table["name"][0] == "'=1+1"
    assert table["credence"].tolist() == pytest.approx(society.credences)
    assert pd.read_csv(links)["trust"].tolist() == pytest.approx(society.trust)


@pytest.mark.parametrize("ending", ["csv", "graphml"])
@pytest.mark.parametrize("network", [None, "complete", "none"])
def test_an_export_reads_back_in(society, tmp_path, ending, network):
    society = lagado.Society(agents=4, network=network, rng=2) if network else society
    paths = society.export(tmp_path / f"now.{ending}")
    again = lagado.Society(**dict(zip(("network", "agent_table"), paths, strict=False)))
    assert list(again.names) == list(map(str, society.names))
    for table, columns in (
        ("agent_table", ["starting_belief", "inquiry_chance", "inquiry_accuracy"]),
        ("link_table", ["source", "target", "communication_chance", "threshold"]),
    ):
        before, after = (getattr(each, table)()[columns].astype(str) for each in (society, again))
        assert sorted(after.to_numpy().tolist()) == sorted(before.to_numpy().tolist())


@pytest.mark.parametrize("ending", ["csv", "graphml"])
def test_an_export_gives_back_each_agents_parameters(tmp_path, ending):
    moody = type("Moody", (lagado.Inquirer,), {"moodiness": lagado.Parameter(0.5)})
    agents = [{"name": "a", "moodiness": 0.25, "unfollow_below": 0.125}, {"name": "b"}]
    paths = lagado.Society(agent=agents, agent_class=moody).export(tmp_path / f"now.{ending}")
    again = lagado.Society(**dict(zip(("network", "agent_table"), paths, strict=False)), agent_class=moody)
    assert again.agent_table()[["moodiness", "unfollow_below"]].to_numpy().tolist() == [
        [0.25, 0.125],
        [0.5, 0],
    ]


def test_an_export_of_the_first_release_reads_back_in(tmp_path):
    (tmp_path / "n.csv").write_text(
        "source,target,communication_chance,threshold,trust,reports,reliability\n0,1,0.25,0.75,0.6,0,\n"
    )
    (tmp_path / "a.csv").write_text(
        "name,credence,log_odds,starting_belief,inquiry_chance,inquiry_accuracy,trust,reports,reliability\n"
        "0,0.5,0,0.125,1,0.6,0.5,0,\n1,0.5,0,0.375,1,0.6,0.5,0,\n"
    )
    again = lagado.Society(network=tmp_path / "n.csv", agent_table=tmp_path / "a.csv")
    assert list(again.credences) == pytest.approx([0.125, 0.375])
    assert again.link_table()["threshold"].tolist() == [0.75]


def test_a_file_that_was_not_named_is_replaced_only_if_it_is_an_unedited_export(society, tmp_path):
    links, agents = tmp_path / "net.csv", tmp_path / "net-agents.csv"
    agents.write_text("name,starting_belief\n")
    with pytest.raises(lagado.InputError, match=r"would replace net-agents\.csv"):
        society.export(links)
    assert agents.read_text() == "name,starting_belief\n"
    assert not links.exists()

    agents.unlink()
    society.export(links)
    society.step()
    society.export(links)
    assert pd.read_csv(agents)["credence"].tolist() == pytest.approx(society.credences)

    os.utime(agents, (0, links.stat().st_mtime + 60))  # as if it was edited a minute later
    with pytest.raises(lagado.InputError, match="would replace"):
        society.export(links)


def test_an_unknown_ending_is_refused(society, tmp_path):
    with pytest.raises(lagado.InputError, match=r"\.graphml or \.csv"):
        society.export(tmp_path / "now.xlsx")


def test_headers_are_guarded_and_numbers_are_not():
    frame = pd.DataFrame(
        {"=a": ["@x", "-1+1", "-2.5"], "b": [-1, 2, -3], "c": pd.Categorical(["+", "y", None])}
    )
    assert csv_text(frame) == "'=a,b,c\n'@x,-1,'+\n'-1+1,2,y\n-2.5,-3,\n"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@'\"\t\r\n ,#a", min_size=1), min_size=1))
def test_no_cell_starts_a_formula_and_each_can_be_had_back(texts):
    rows = list(csv.reader(io.StringIO(csv_text(pd.DataFrame({"text": texts, "n": 1})), newline="")))[1:]
    assert not any(row[0].lstrip(" ").startswith(tuple("=+-@")) for row in rows)
    assert [unguarded(row[0]) for row in rows] == texts
