"""Agents, links, the network's shape, and a user's own measures."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lagado
from drivers import command, finished
from lagado import InputError
from lagado.experiment.names import from_literal, literal
from lagado.experiment.playing.network_measures import network_measures
from lagado.experiment.plots import figures_of

KEYS = {"agents": "integers(1, 7)", "steps": 5, "seed": 3, "group": [{"name": "few", "share": 0.3}]}
MEDIAN = {"median": lambda final: np.median(final.credences)}


def test_each_trials_rows_are_its_societys_tables():
    results = lagado.run(KEYS, trials=12, record=["agents", "links", "network"])
    assert 1 in results.agents.groupby("trial").size().tolist()  # a trial with no links
    for trial in range(12):
        society = finished(trial=trial, **KEYS)
        agents, links = (table.query(f"trial == {trial}") for table in (results.agents, results.links))
        for rows, expected in ((agents, society.agent_table()), (links, society.link_table())):
            pd.testing.assert_frame_equal(
                rows[expected.columns].reset_index(drop=True), expected, check_dtype=False
            )
        assert agents["in_degree"].tolist() == [degree for _, degree in society.graph.in_degree]
        assert agents["out_degree"].tolist() == [degree for _, degree in society.graph.out_degree]
        assert results.trials["clustering"][trial] == pytest.approx(nx.average_clustering(society.graph))


def shape_of(graph):
    return network_measures(len(graph), *np.array(graph.to_directed().edges, int).reshape(-1, 2).T)


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(3),
        nx.karate_club_graph(),
        nx.path_graph(90, nx.DiGraph),
        nx.gnp_random_graph(20, 0.08, seed=1, directed=True),
        nx.gnp_random_graph(20, 0.6, seed=1, directed=True),
        nx.DiGraph(
            edge
            for edge in nx.powerlaw_cluster_graph(300, 2, 0.8, seed=1).to_directed().edges
            if hash(edge) % 3
        ),
    ],
)
def test_the_networks_measures_are_networkxs(graph):
    directed = graph.to_directed()
    lengths = [far for _, row in nx.all_pairs_shortest_path_length(graph) for far in row.values() if far]
    expected = (
        np.mean([degree for _, degree in directed.in_degree]),
        nx.average_clustering(graph),
        np.mean(lengths) if lengths else np.nan,
        nx.number_weakly_connected_components(directed),
    )
    np.testing.assert_allclose(shape_of(nx.convert_node_labels_to_integers(graph)), expected)


def test_a_large_network_with_a_hub_is_measured():
    np.testing.assert_allclose(shape_of(nx.star_graph(20_000)), (2, 0, 2, 1), rtol=1e-3)


@pytest.mark.parametrize(
    "names",
    [[5, 3, 10**12], ["5", "NA", "007"], [(0, 1), (1, "a"), (np.int64(2), 2)], [1, "2", 0.5], [2**70, 1, 2]],
)
def test_names_keep_their_type(tmp_path, names):
    graph = nx.path_graph(names)
    lagado.run(network=graph, trials=2, record=["credences", "agents", "links"], out=tmp_path)
    for results in (lagado.load(tmp_path), lagado.run(tmp_path)):
        assert results.credences["agent"].map(nx.pagerank(graph)).notna().all()
        assert results.agents["name"].tolist() == names * 2
        assert set(zip(results.links["source"], results.links["target"], strict=True)) == set(
            graph.to_directed().edges
        )
        assert list(results.replay(0).names) == names


def test_cells_may_differ_in_the_type_of_their_names():
    networks = [nx.path_graph(2), nx.path_graph(["0", "Bo"])]
    results = lagado.run(trials=1, sweep={"network": networks}, record="agents")
    assert results.agents["name"].tolist() == [0, 1, "0", "Bo"]


@given(
    st.recursive(st.integers() | st.text("01'\\(), a\0"), lambda inner: st.tuples(inner, inner), max_leaves=4)
)
def test_any_name_comes_back_from_its_text(name):
    assert from_literal(literal(name)) == name


def test_a_users_measure_is_treated_like_ours():
    measures = {
        "mean": lambda final: final.credences.mean(),
        "lone": lambda final: len(final.names) == 1 or None,
    }
    results = lagado.run(KEYS, trials=30, sweep={"steps": [1, 4]}, measures=measures, record="steps")
    for suffix in ("", "_se", "_n"):
        np.testing.assert_allclose(
            results.summary[f"mean{suffix}"], results.summary[f"mean_credence{suffix}"]
        )
    difference = results.difference(0, 1)
    np.testing.assert_allclose(difference.loc["mean"], difference.loc["mean_credence"])
    assert results.summary["lone"].tolist() == [1, 1]
    assert 0 < results.summary["lone_n"][0] < 30
    assert [name for name, _ in figures_of(results, ["mean"])] == ["mean"]


def test_a_users_measure_sees_exact_log_odds():
    results = lagado.run(trials=2, seed=1, measures={"surest": lambda final: abs(final.log_odds).max()})
    expected = [abs(finished(seed=1, trial=trial).log_odds).max() for trial in range(2)]
    np.testing.assert_allclose(results.trials["surest"], expected)


def test_a_folder_asks_for_a_users_measure_only_to_run_again(tmp_path):
    lagado.run(KEYS, trials=4, measures=MEDIAN, out=tmp_path)
    grown = lagado.run(tmp_path, trials=9, measures=MEDIAN, out=tmp_path)
    pd.testing.assert_frame_equal(grown.trials, lagado.run(KEYS, trials=9, measures=MEDIAN).trials)
    assert command("plot", tmp_path, "--measure", "median", "--format", "svg").returncode == 0
    assert lagado.load(tmp_path).replay(8).trial == 8
    with pytest.raises(InputError, match=r"'median'.*measures="):
        lagado.run(tmp_path)
    assert "median" not in lagado.run(tmp_path, measures={}).trials
    with pytest.raises(InputError, match="it has 'median'"):
        lagado.run(KEYS, trials=12, out=tmp_path)
    with pytest.raises(InputError, match="the code of median differs"):
        lagado.run(KEYS, trials=12, measures={"median": lambda final: final.credences.max()}, out=tmp_path)


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ([len], "expected names and functions"),
        ({"x": 1}, "expected names and functions"),
        ({"x[few]": len}, "cannot name a measure"),
        ({"brier": len}, "'brier' is a column"),
        ({"x": len, "x_se": len}, "'x_se' is a column"),
        ({"steps": len}, "'steps' is a column"),
        ({"x": lambda final: final.credences}, "'x' gave array.* in trial 0"),
        ({"x": lambda final: "0.5"}, "one finite number"),
        ({"x": lambda final: np.inf}, "one finite number"),
    ],
)
def test_a_bad_measure_is_refused(measures, message):
    with pytest.raises(InputError, match=message):
        lagado.run(agents=3, trials=2, sweep={"steps": [1]}, measures=measures)


def test_an_error_in_a_measure_names_it():
    with pytest.raises(ZeroDivisionError, match="measure 'x', in trial 0"):
        lagado.run(agents=3, trials=2, measures={"x": lambda final: 1 / 0})


def test_a_folder_asks_for_a_network_function_only_to_run_again_or_replay(tmp_path):
    def grown(rng):
        return nx.barabasi_albert_graph(int(rng.integers(5, 9)), 2, seed=rng)

    def grid(rng):
        return nx.grid_2d_graph(2, int(rng.integers(2, 5)))

    keys = {"steps": 3, "trials": 6, "seed": 1, "record": ["agents", "links", "network"]}
    first = lagado.run(keys, sweep={"network": [grown, grid]}, workers=2, out=tmp_path)
    loaded = lagado.load(tmp_path)
    for cell, trial in np.ndindex(2, 6):
        graph = first.replay(trial, cell).graph
        rows = f"cell == {cell} and trial == {trial}"
        assert loaded.agents.query(rows)["name"].tolist() == list(graph)
        assert set(loaded.links.query(rows)[["source", "target"]].itertuples(index=False)) == set(graph.edges)
    for attempt in (lambda: lagado.run(tmp_path), lambda: loaded.replay(0)):
        with pytest.raises(InputError, match="network=your_function"):
            attempt()
    assert loaded.replay(4, 1, network=grid).names == first.replay(4, 1).names
    with pytest.raises(InputError, match="differs when it is played again"):
        loaded.replay(4, 1, network=grown)
    with pytest.raises(InputError, match=r"each of these: function\(grown\), function\(grid\)"):
        lagado.run(tmp_path, network=grown)
    again = lagado.run(tmp_path, network=[grown, grid], trials=8, workers=1, out=tmp_path)
    pd.testing.assert_frame_equal(again.links.query("trial < 6").reset_index(drop=True), loaded.links)


def test_a_class_parameter_is_a_column_in_the_cells_that_have_it():
    class Patient(lagado.Inquirer):
        patience = lagado.Parameter(0.25)

    results = lagado.run(agents=2, trials=1, sweep={"agent_class": ["Inquirer", Patient]}, record="agents")
    np.testing.assert_array_equal(results.agents["patience"], [np.nan, np.nan, 0.25, 0.25])


def test_a_folder_stored_in_format_2_opens_whole_without_its_code():
    folder = Path(__file__).parent / "format-2/own-code"
    results = lagado.load(folder)
    pd.testing.assert_frame_equal(results.summary, pd.read_csv(folder / "summary.csv"))
    assert results.agents["name"].tolist() == [(0, 0), (0, 1), (1, 0), (1, 1)] * 2
    assert (len(results.links), results.events["step"].tolist()) == (16, [1])
    assert results.trials["highest"].tolist() == results.agents.groupby("trial")["credence"].max().tolist()


class InPython(lagado.Inquirer):
    def update(self):
        super().update()


@pytest.mark.parametrize("agent_class", ["Inquirer", InPython])
def test_trajectories_follow_whoever_is_there(agent_class):
    events = [{"step": 2, "join": {"name": "Zed"}, "connect": True}, {"step": 4, "who": 0, "leave": True}]
    keys = {"agents": "integers(2, 5)", "steps": 5, "seed": 3, "event": events, "agent_class": agent_class}
    table = lagado.run(keys, trials=3, record="trajectories", workers=1).trajectories
    assert list(table) == ["cell", "trial", "step", "agent", "credence", "log_odds"]
    for trial in range(3):
        society = lagado.Society(**keys, trial=trial)
        for step in range(6):
            rows = table.query(f"trial == {trial} and step == {step}")
            assert rows["agent"].tolist() == list(society.names)
            np.testing.assert_allclose(rows["credence"], society.credences, atol=1e-9)
            np.testing.assert_allclose(rows["log_odds"], society.log_odds, atol=1e-7)
            if step < 5:
                society.step()


def test_trajectories_that_cannot_fit_are_refused_at_once():
    with pytest.raises(InputError, match="record: one trial can need"):
        lagado.run(agents=400_000, network="none", steps=20_000, inquiry_trust=0.6, record="trajectories")
