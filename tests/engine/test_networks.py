"""Generated networks against networkx and closed forms."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from drivers import starts


def graphs(network, agents, trials=1):
    for society in starts(range(trials), agents=agents, network=network):
        graph = society.graph
        assert graph.number_of_edges() == len(society.trust)
        assert len(graph) == agents
        assert nx.number_of_selfloops(graph) == 0
        yield graph


def lattice(agents):
    columns = int(np.ceil(np.sqrt(agents)))
    grid = nx.relabel_nodes(nx.grid_2d_graph(columns, columns), lambda place: place[0] * columns + place[1])
    return grid.subgraph(range(agents))


@pytest.mark.parametrize("agents", [1, 2, 3, 4, 12, 50])
@pytest.mark.parametrize(
    ("network", "expected"),
    [
        ("none", nx.empty_graph),
        ("complete", nx.complete_graph),
        ("ring", nx.cycle_graph),
        ("star", lambda agents: nx.star_graph(agents - 1)),
        ("wheel", nx.wheel_graph),
        ("lattice", lattice),
        ("erdos_renyi(1)", nx.complete_graph),
        ("laputa(1)", nx.complete_graph),
        ("laputa(0)", nx.empty_graph),
    ],
)
def test_networks_with_no_chance(network, expected, agents):
    (graph,) = graphs(network, agents)
    assert set(graph.edges) == {(a, b) for a, b in expected(agents).to_directed().edges if a != b}


@pytest.mark.parametrize(
    ("agents", "density", "sources"), [(1, 0.5, 0), (9, 0, 1), (6, 0.5, 3), (26, 0.58, 15)]
)
def test_random_rounds_half_up_and_gives_everyone_a_source(agents, density, sources):
    (graph,) = graphs(f"random({density})", agents)
    assert {degree for _, degree in graph.in_degree} == {sources}


@pytest.mark.parametrize("network", ["random(0.4)", "laputa(0.4)", "laputa(0.8)"])
def test_every_ordered_pair_is_as_likely(network):
    counts = sum(nx.to_numpy_array(graph) for graph in graphs(network, 6, 1500))
    assert stats.chisquare(counts[~np.eye(6, dtype=bool)]).pvalue > 0.001


@pytest.mark.parametrize(("density", "sd"), [(0.2, 3.1), (0.5, 4.9), (0.8, 5.7)])
def test_laputa_spreads_in_degrees_as_that_program_does(density, sd):
    """The standard deviations are from a separate implementation of its rule."""
    societies = starts(range(600), agents=50, network=f"laputa({density})")
    degrees = np.concatenate([society.agent_columns()["in_degree"] for society in societies])
    assert degrees.mean() == int(density * 49 + 0.5)
    assert degrees.std() == pytest.approx(sd, abs=0.1)


@pytest.mark.parametrize(
    ("network", "rival"),
    [
        ("erdos_renyi(0.2)", lambda seed: nx.erdos_renyi_graph(24, 0.2, seed)),
        ("small_world(4, 0.3)", lambda seed: nx.watts_strogatz_graph(24, 4, 0.3, seed)),
        ("small_world(19, 0.9)", lambda seed: nx.watts_strogatz_graph(24, 19, 0.9, seed)),
        ("small_world(22, 0.5)", lambda seed: nx.watts_strogatz_graph(24, 22, 0.5, seed)),
        ("scale_free(3)", lambda seed: nx.barabasi_albert_graph(24, 3, seed)),
        ("communities(3, 0.7, 0.1)", lambda seed: nx.planted_partition_graph(3, 8, 0.7, 0.1, seed)),
    ],
)
def test_generators_are_distributed_as_in_networkx(network, rival):
    def features(graph):
        matrix = nx.to_numpy_array(graph, range(24))
        assert (matrix == matrix.T).all()
        degrees = matrix.sum(axis=0)
        triangles = np.trace(matrix @ matrix @ matrix)
        return degrees.sum(), degrees.var(), degrees[0], degrees[-1], triangles, matrix[:8, :8].sum()

    ours = np.array([features(graph) for graph in graphs(network, 24, 300)])
    theirs = np.array([features(rival(seed)) for seed in range(300)])
    error = np.hypot(stats.sem(ours), stats.sem(theirs))
    assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4 * error).all()
