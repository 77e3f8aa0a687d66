"""GraphML, GEXF, GML and Pajek. networkx's writers stand for other programs."""

import networkx as nx
import pytest

from files.reading import SHARED, links, needs_shared, pairs, read, values
from lagado import InputError
from lagado.scenario import load_scenario

WRITERS = {"graphml": nx.write_graphml, "gexf": nx.write_gexf, "gml": nx.write_gml, "net": nx.write_pajek}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("ending", WRITERS)
def test_each_format_gives_the_graph_that_was_written(tmp_path, ending, kind):
    graph = kind()
    graph.add_node("alone", starting_belief="0.25")
    graph.add_edges_from([("NA", "007"), ("NA", "007"), ("007", "Zoë & Bo"), ("NA", "NA")])
    graph.add_edge("Zoë & Bo", "x", weight=0.0)
    graph.add_edge("x", "NA", threshold="0.75")
    WRITERS[ending](graph, tmp_path / f"g.{ending}")
    scenario = load_scenario(network=tmp_path / f"g.{ending}")
    expected = {("NA", "007"), ("007", "Zoë & Bo"), ("x", "NA")}
    assert links(scenario) == (expected if graph.is_directed() else expected | {(b, a) for a, b in expected})
    assert scenario.network.names == tuple(graph)
    assert values(scenario, "agent", "starting_belief") == {"alone": 0.25}
    assert values(scenario, "link", "threshold")["x>NA"] == 0.75
    assert load_scenario(network=graph).to_keys() == scenario.to_keys()


MIXED = {
    "graphml": """<graphml><key id="v" for="node" attr.name="name"/>
        <key id="t" for="edge" attr.name="threshold"><default>0.8</default></key>
        <graph edgedefault="directed">
        <node id="n0"><data key="v">a</data></node><node id="n1"><data key="v">b</data></node>
        <node id="n2"><data key="v">c</data></node>
        <edge source="n0" target="n1"/><edge source="n1" target="n2" directed="false"/></graph></graphml>""",
    "gexf": """<?xml version="1.0"?><gexf xmlns="http://gexf.net/1.3"
        xmlns:viz="http://gexf.net/1.3/viz">
        <graph><attributes class="edge">
        <attribute id="0" title="threshold"><default>0.8</default></attribute></attributes>
        <nodes><node id="0" label="a"><viz:size value="1"/></node>
        <node id="1" label="b"/><node id="2" label="c"/>
        </nodes><edges><edge source="0" target="1" type="directed"/><edge source="1" target="2"/></edges>
        </graph></gexf>""",
    "net": '% a note\n*Network\n*Vertices 3\n1 "a"\n2 b\n3 "c"\n*Arcs\n1 2 1 threshold 0.8\n*Edges\n2 3\n',
    "paj": "*vertices 3\n1 a\n2 b\n3 c\n*Arcslist\n1 2\n*Edgeslist\n2 3\n*Partition p\n*Vertices 3\n1\n",
}


@pytest.mark.parametrize("ending", MIXED)
def test_directed_and_undirected_edges_in_one_file(ending):
    scenario = read(MIXED[ending], f"g.{ending}")
    assert links(scenario) == pairs("a>b b>c c>b")
    assert values(scenario, "link", "threshold").get("a>b") == (None if ending == "paj" else 0.8)


def test_gml_with_shared_labels_accents_and_exponents():
    scenario = read(
        'Creator "igraph"\ngraph\n[ directed 1 node [ id 0 label "Zoë" graphics [ x 1 ] ] '
        'node [ id 1 label "Zoë" ]'
        "\n# a comment\nnode [ id 2 starting_belief 1e-05 ] edge [ source 0 target 2 ] "
        "edge [ source 1 target 2 value 0 ] ]",
        "g.gml",
    )
    assert scenario.network.names == ("Zoë (0)", "Zoë (1)", "2")
    assert links(scenario) == {("Zoë (0)", "2")}
    assert values(scenario, "agent", "starting_belief") == {"2": 1e-5}


def test_a_tie_that_changes_over_time_counts_if_it_ever_held():
    def edge(target, *weights):
        spells = "".join(f'<attvalue for="weight" value="{w}" start="{n}"/>' for n, w in enumerate(weights))
        return f'<edge source="a" target="{target}" type="directed"><attvalues>{spells}</attvalues></edge>'

    text = f'<gexf><graph mode="dynamic">{edge("b", 2, 0)}{edge("c", 0, 1)}{edge("d", 0, 0)}</graph></gexf>'
    assert links(read(text, "g.gexf")) == pairs("a>b a>c")
    table = 'source,target,weight\na,b,"<[1.0, 2.0, 4]; [2.0, 3.0, 0)>"\na,c,"<[1.0, 0.0]; [2.0, 0.0]>"\n'
    assert links(read(table)) == pairs("a>b")


@pytest.mark.parametrize(
    "text",
    [
        "graph [ node [ id 9 isGroup 1 ] node [ id 1 gid 9 ] node [ id 2 ] edge [ source 1 target 2 ] ]",
        '<gexf><graph><node id="9"><nodes><node id="1"/></nodes></node><node id="2"/>'
        '<edge source="1" target="2"/></graph></gexf>',
        '<gexf><graph><node id="9"/><node id="1" pid="9"/><node id="2"/>'
        '<edge source="1" target="2"/></graph></gexf>',
    ],
)
def test_a_box_round_a_group_is_no_agent(text):
    assert read(text, "g").network.names == ("1", "2")


def test_a_two_mode_file_is_said_to_be_one():
    assert "two-mode, with 2 of the first kind" in read("*Vertices 3 2\n*Edges\n1 3\n", "g.net").notes[0]


def test_attributes_that_are_not_used_are_named():
    graph = nx.Graph([("a", "b", {"colour": "red", "threshold": 0.7, "weight": 2})])
    graph.add_node("a", age=3)
    assert (
        load_scenario(network=graph).notes[0].endswith("undirected; ignored agents' 'age'; ignored 'colour'.")
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "link 1: there is no node '1'"),
        ("g.gml", "graph [ node [ id 0 ] node [ id 0 ] ]", "Give each its own"),
        ("g.gml", "graph [ node [ id 0 ]", "cut short"),
        ("g.graphml", "<graphml><graph><node id='a'/>", "not well-formed"),
        ("g.graphml", "<graphml><graph/><graph/></graphml>", "2 graphs"),
        ("g.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("g.net", "*Vertices 2\n*Arcs\n1 2\n1 3\n", "line 4: there is no node '3'"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1\n", "need 4"),
        ("g.paj", "*Vertices 2\n*Arcs\n1 2\n*Network b\n*Vertices 2\n", "second network"),
        ("g.xlsx", "PK", "cannot be opened as a workbook"),
        ("g.xls", "x", "Save it as .xlsx or CSV"),
        ("g.tar.gz", "x", "Unpack"),
        ("g.csv.gz", b"\x1f\x8b\x08", "cut short"),
        ("g.gml", "graph [ node [ id 0 ] ]", "gives no links"),
        ("g.net", "*Vertices 2\n*Arcs\n1 2 0\n", "gives no links"),
        (
            "g.graphml",
            "<graphml><graph><node id='g'><graph/></node><edge source='a' target='g'/></graph></graphml>",
            "a box round a group",
        ),
    ],
)
def test_faults_are_named(name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@needs_shared
@pytest.mark.parametrize(
    ("name", "direction", "agents", "count"),
    [
        ("got-edges.csv", "forward", 107, 352),
        ("got-edges.csv", "both", 107, 704),
        ("quakers-network.graphml", "forward", 96, 324),
        ("dolphins.gml", "forward", 62, 318),
        ("celegansneural.gml", "forward", 297, 2345),
        ("class.net", "forward", 15, 56),
        ("ADVICE.MAT", "forward", 14, 27),
        ("krackhardt_advice.csv", "forward", 21, 190),
    ],
)
def test_public_networks(name, direction, agents, count):
    scenario = load_scenario(network=SHARED / "networks" / name, direction=direction)
    assert (scenario.size.most, scenario.most_links) == (agents, count)
