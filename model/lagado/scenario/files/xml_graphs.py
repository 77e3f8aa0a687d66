"""GraphML and GEXF. networkx's readers refuse mixed directions and leave attributes' defaults unapplied."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from lagado.errors import InputError
from lagado.scenario.files.labels import labelled
from lagado.scenario.files.markup import parse_xml
from lagado.scenario.listing import Listing, check_size

Attributes = dict[str, str | None]


def read_xml_graph(data: bytes) -> Listing:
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


def _graphml(root: Element, graph: Element) -> Listing:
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
    usual = "true" if graph.get("edgedefault", "").lower() == "directed" else "false"
    edges = [
        (edge.get("source"), edge.get("target"), edge.get("directed", usual) in ("false", "0"), of_edge(edge))
        for edge in graph.iter("edge")
    ]
    return Listing.from_records("GraphML", [(n.get("id"), of_node(n)) for n in graph.iter("node")], edges)


def _gexf(root: Element, graph: Element) -> Listing:
    def reader(kind: str, built_in: str) -> Callable[[Element], Attributes]:
        titles, defaults = _declared(graph.findall(f"attributes[@class='{kind}']/attribute"), "title")

        def attributes(element: Element) -> Attributes:
            found = defaults | {built_in: element.get(built_in)}
            for values in element.findall("attvalues"):
                for item in values:
                    found[titles.get(key := item.get("for", item.get("id", "")), key)] = item.get("value")
            return found

        return attributes

    of_node, of_edge = reader("node", "label"), reader("edge", "weight")
    usual = graph.get("defaultedgetype", "undirected")
    edges = [
        (edge.get("source"), edge.get("target"), edge.get("type", usual).lower() != "directed", of_edge(edge))
        for edge in graph.iter("edge")
    ]
    listing = Listing.from_records("GEXF", [(n.get("id"), of_node(n)) for n in graph.iter("node")], edges)
    if graph.get("mode") == "dynamic":
        listing.remarks.append("took the links of all times together")
    return listing


def _declared(declarations: list[Element], title: str) -> tuple[dict[str, str], Attributes]:
    """Each attribute's title by its id, and the defaults by title."""
    titles = {item.get("id", ""): item.get(title, item.get("id", "")) for item in declarations}
    defaults = {titles[item.get("id", "")]: item.findtext("default") for item in declarations}
    return titles, {title: value for title, value in defaults.items() if value is not None}
