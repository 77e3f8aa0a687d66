"""GraphML and GEXF. networkx's readers refuse mixed directions and leave attributes' defaults unapplied."""

from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from lagado.errors import InputError
from lagado.scenario.files.labels import labelled
from lagado.scenario.files.markup import parse_xml
from lagado.scenario.networks.raw_network import Edge, RawNetwork, check_size
from lagado.scenario.notes import listed

Attributes = dict[str, Any]


def read_xml_graph(data: bytes) -> RawNetwork:
    check_size(data.count(b"<node "))  # before the tree is built
    root = parse_xml(data)
    if root.tag not in ("graphml", "gexf"):
        raise InputError(
            "it is XML, but not GraphML or GEXF. A file of Laputa's is run as the scenario itself."
        )
    graphs = root.findall("graph")
    if len(graphs) != 1:
        raise InputError(f"it holds {len(graphs)} graphs. Save the one that you want in a file of its own.")
    return labelled((_graphml if root.tag == "graphml" else _gexf)(root, graphs[0]))


def _graphml(root: Element, graph: Element) -> RawNetwork:
    if next(graph.iter("hyperedge"), None) is not None:
        raise InputError("it has hyperedges. Replace each with edges between pairs.")

    def reader(kind: str) -> Callable[[Element], Attributes]:
        keys = [key for key in root.findall("key") if key.get("for", "all") in (kind, "all")]
        titles, defaults = _declared(keys, "attr.name")

        def attributes(element: Element) -> Attributes:
            found = dict(defaults)
            for item in element.findall("data"):
                if len(item):  # yEd keeps a label among the drawing
                    found.setdefault("label", item.findtext(".//NodeLabel"))
                else:
                    found[titles.get(key := item.get("key", ""), key)] = item.text
            return found

        return attributes

    of_node, of_edge = reader("node"), reader("edge")
    edges: list[Edge] = []
    for part in graph.iter("graph"):  # A box round a group holds a graph of its own.
        usual = part.get("edgedefault", graph.get("edgedefault", "")).lower() == "directed"
        for edge in part.findall("edge"):
            two_way = edge.get("directed", str(usual)).lower() in ("false", "0")
            edges.append((edge.get("source"), edge.get("target"), two_way, of_edge(edge)))
    return _network("GraphML", graph, of_node, edges)


def _gexf(root: Element, graph: Element) -> RawNetwork:
    def reader(kind: str, built_in: str) -> Callable[[Element], Attributes]:
        titles, defaults = _declared(graph.findall(f"attributes[@class='{kind}']/attribute"), "title")

        def attributes(element: Element) -> Attributes:
            found = dict(defaults)
            if built_in in element.attrib:
                found[built_in] = element.get(built_in)
            over_time: dict[str, list[str | None]] = {}
            for item in element.iterfind("attvalues/attvalue") if len(element) else ():
                key = item.get("for", item.get("id", ""))
                over_time.setdefault(titles.get(key, key), []).append(item.get("value"))
            for title, values in over_time.items():
                found[title] = values[0] if len(set(values)) == 1 else tuple(values)
            return found

        return attributes

    of_node, of_edge = reader("node", "label"), reader("edge", "weight")
    usual = graph.get("defaultedgetype", "undirected")
    edges: list[Edge] = [
        (edge.get("source"), edge.get("target"), edge.get("type", usual).lower() != "directed", of_edge(edge))
        for edge in graph.iter("edge")
    ]
    network = _network("GEXF", graph, of_node, edges)
    if graph.get("mode") == "dynamic":
        network.remarks.append("took the links of all times together")
    return network


def _network(
    form: str, graph: Element, attributes: Callable[[Element], Attributes], edges: list[Edge]
) -> RawNetwork:
    """A node that holds others is a box, not an agent. An edge may bring in a node that is not declared."""
    nodes = list(graph.iter("node"))
    boxes = {node.get("pid") for node in nodes if "pid" in node.attrib}
    boxes |= {n.get("id") for n in nodes if n.find("graph") is not None or n.find("nodes") is not None}
    agents = [(node.get("id"), attributes(node)) for node in nodes if node.get("id") not in boxes]
    declared = {node.get("id") for node in nodes}
    added = list(dict.fromkeys(str(end) for edge in edges for end in edge[:2] if end and end not in declared))
    network = RawNetwork.from_records(form, [*agents, *((node, {}) for node in added)], edges)
    network.remarks += [f"added {listed(added)}, named only by edges"] if added else []
    return network


def _declared(declarations: list[Element], title: str) -> tuple[dict[str, str], Attributes]:
    """Each attribute's title by its id, and the defaults by title."""
    titles = {item.get("id", ""): item.get(title, item.get("id", "")) for item in declarations}
    defaults = {titles[item.get("id", "")]: item.findtext("default") for item in declarations}
    return titles, {title: value for title, value in defaults.items() if value is not None}
