"""A setting that has no effect in any cell is refused, and no other is."""

import mesa
import networkx as nx
import pytest
from typer.testing import CliRunner

import lagado
from lagado import InputError
from lagado.cli import app
from lagado.scenario import load_scenario, make_scenario, to_toml
from lagado.scenario.classes import Declaration
from lagado.scenario.sweep import make_experiment

AGENTS = [{"name": "a", "starting_belief": 0.9}, {"name": "b", "starting_belief": 0.2}]
PAIR = {"agent": AGENTS, "link": [{"source": "a", "target": "b", "threshold": 0.7}]}
ALL = {"group": [{"name": "all", "share": 1, "threshold": 0.7}]}
HALVES = {"group": [{"name": name, "count": 25, "trust_update": "fixed"} for name in "ab"]}
ONLY_A_SPEAKS = PAIR | {"agent": [{"name": "a", "communication_chance": 1}, {"name": "b"}]}


class Calm:
    calmness = Declaration(0.5)


INERT = [
    (PAIR, "starting_belief", 0.4),
    (PAIR, "threshold", 0.6),
    (PAIR, "agents", 100),
    (PAIR, "network", "ring"),
    (ONLY_A_SPEAKS, "communication_chance", 0.3),
    ({"network": nx.path_graph(3)}, "agents", 100),
    ({"network": lambda rng: nx.path_graph(3)}, "agents", 100),
    (ALL, "threshold", 0.6),
    (HALVES, "trust_update", "joint"),
    ({"group": [{"name": "g", "count": 2, "agent_class": Calm, "calmness": 1}]}, "calmness", 2),
]
EFFECTIVE = [
    (PAIR, "communication_trust", 0.6),
    (PAIR, "agents", 2),
    (PAIR | {"event": [{"step": 1, "connect": True}]}, "threshold", 0.6),
    (HALVES | {"agents": "integers(50, 51)"}, "trust_update", "joint"),
    ({"group": [{"name": "most", "share": 0.9, "threshold": 0.7}]}, "threshold", 0.6),
    ({}, "rewire", "none"),
    ({"event": [{"step": 5, "unfollow_below": 0.4}]}, "rewire", "random"),
    ({"group": [{"name": "g", "count": 2, "unfollow_below": 0.4}]}, "rewire", "random"),
]


@pytest.mark.parametrize(("keys", "key", "value"), INERT)
def test_a_key_with_no_effect_is_refused_unless_it_is_a_files_fallback(keys, key, value):
    make_experiment(keys | {key: value})
    for door in (
        lambda: make_experiment(keys, overrides={key: value}),
        lambda: make_experiment(keys | {"sweep": {key: [value]}}),
        lambda: make_experiment(keys | {key: "{x}", "sweep": {"x": [value]}}),
        lambda: load_scenario(**keys, **{key: value}),
    ):
        with pytest.raises(InputError, match=f"{key}.* it has no effect"):
            door()


@pytest.mark.parametrize(("keys", "key", "value"), EFFECTIVE)
def test_a_key_that_can_have_an_effect_is_taken(keys, key, value):
    assert len(make_experiment(keys, overrides={"sweep": {key: [value]}}).cells) == 1
    assert load_scenario(**keys, **{key: value}).to_keys() == make_scenario(keys | {key: value}).to_keys()


def test_rewire_needs_unfollowing_unless_that_can_still_be_set_by_hand():
    society = lagado.Society(agents=8, network="ring", rewire="random", seed=1)
    ring = set(society.graph.edges)
    society.agents.set("unfollow_below", 0.99)
    society.step()
    assert len(society.graph.edges) == len(ring)
    assert set(society.graph.edges) != ring
    with pytest.raises(InputError, match="nobody ever drops"):
        lagado.run(rewire="random")
    with pytest.raises(InputError, match="nobody ever drops"):
        mesa.batch_run(lagado.Society, {"rewire": ["none", "random"]}, display_progress=False)


@pytest.mark.parametrize(
    ("keys", "key", "values", "cure"),
    [
        ({"inquiry_chance": 0}, "inquiry_accuracy", [0.4, 0.7], {"threshold": "inquiry_accuracy"}),
        ({"inquiry_chance": 0}, "inquiry_trust", [0.4, 0.7], {"event": [{"step": 2, "inquiry_chance": 1}]}),
        (
            {"communication_chance": 0},
            "threshold",
            [0.6, 0.9],
            {"event": [{"step": 2, "communication_chance": 1}]},
        ),
        ({"agent_class": "RandomSpeaker"}, "threshold", [0.6, 0.9], {"agent_class": "TruthfulSpeaker"}),
        ({"network": "none"}, "schedule", ["simultaneous", "random_order"], {"network": "ring"}),
        ({"network": "none"}, "threshold", [0.6, 0.9], {"event": [{"step": 2, "connect": True}]}),
        (
            {"network": nx.path_graph(3)},
            "direction",
            ["forward", "reversed", "both"],
            {"network": nx.DiGraph([(0, 1)])},
        ),
    ],
)
def test_an_axis_that_changed_no_trial_is_reported(keys, key, values, cure):
    size = {"trials": 4, "seed": 1} | ({} if key == "direction" else {"agents": 8})
    for axis, sweep in ((key, {}), ("x", {key: "{x}"})):
        flat = keys | size | sweep | {"sweep": {axis: values, "steps": [3, 5]}}
        assert f"{axis} changed no trial" in lagado.run(flat).notes[-1]
        assert lagado.run(flat).flat_axes == [axis]
        assert lagado.run(flat | cure).flat_axes == []


def test_a_flat_axis_is_reported_in_the_terminal_and_for_a_class_of_ones_own(tmp_path):
    done = run("--set", "network=none", "--set", "sweep.threshold=[0.6, 0.9]", "--out", str(tmp_path))
    assert lagado.load(tmp_path).notes[0] in done.output
    idle = type("Idle", (lagado.Inquirer,), {"idleness": lagado.Parameter(0)})
    results = lagado.run(agent_class=idle, agents=4, trials=2, sweep={"idleness": [0, 1], "steps": [2]})
    assert results.flat_axes == ["idleness"]


def test_a_sweep_may_have_some_inert_cells():
    group = {"name": "g", "share": "{share}", "threshold": "{t}"}
    sweep = {"share": [0, 1], "t": [0.6], "rewire": ["none", "random"], "unfollow_below": [0, 0.4]}
    assert len(make_experiment({"group": [group], "sweep": sweep}, overrides={"threshold": 0.9}).cells) == 8
    with pytest.raises(InputError, match=r"t: it is swept in group 1: threshold, but .* no agents"):
        make_experiment({"group": [group], "sweep": sweep | {"share": [0]}})
    for keys in ({"sweep": {"rewire": ["none", "random"]}}, PAIR | {"sweep": {"agents": [2, 3]}}):
        with pytest.raises(InputError, match="no effect"):
            make_experiment(keys)


def test_a_sweep_in_the_same_call_wins():
    experiment = make_experiment({}, overrides={"agents": 6, "sweep": {"agents": [4, 8]}})
    assert [cell.scenario.size.most for cell in experiment.cells] == [4, 8]


def test_an_override_cannot_leave_an_axis_with_nothing_to_do():
    keys = {"communication_trust": "normal({centre}, 0.2)", "sweep": {"centre": [0.3, 0.7]}}
    with pytest.raises(InputError, match="centre: it has no effect"):
        make_experiment(keys, overrides={"communication_trust": 0.6})


def test_keywords_over_a_checked_scenario_are_the_only_ones_judged():
    scenario = make_scenario(PAIR)
    assert load_scenario(scenario, steps=3).to_keys() == scenario.to_keys() | {"steps": 3}
    assert load_scenario(scenario, network="ring").size.most == 50


def test_a_file_can_name_its_trial_but_a_run_cannot():
    assert make_scenario({"trial": 241}).to_keys()["trial"] == 241
    with pytest.raises(InputError, match="set trials"):
        make_experiment({}, overrides={"trial": 3})


def test_running_a_folder_again_refuses_what_it_would_ignore(tmp_path):
    lagado.run(agents=3, trials=2, out=tmp_path)
    for setting, mend in (("trial=3", "set trials"), ("record=agents", "--out")):
        with pytest.raises(InputError, match=mend):
            run(str(tmp_path), "--set", setting)


@pytest.mark.parametrize("network", ["complete", nx.star_graph(3)])
def test_connecting_those_who_stay_linked_is_refused(network):
    connect = {"step": 3, "source": 0, "connect": True}
    with pytest.raises(InputError, match="those links are all there"):
        make_experiment({"network": network, "event": [connect]})
    for keys in (
        {"event": [connect | {"threshold": 0.7}]},
        {"event": [{"step": 1, "cut": True}, connect]},
        {"event": [connect], "unfollow_below": 0.4},
    ):
        assert make_experiment({"network": network} | keys).cells


def test_batch_run_is_judged_as_a_whole():
    def rows(*shares):
        groups = [[{"name": "g", "share": share, "threshold": 0.7}] for share in shares]
        keys = {"agents": 4, "steps": 1, "group": groups, "threshold": [0.6, 0.9], "trial": range(2)}
        return mesa.batch_run(lagado.Society, keys, display_progress=False)

    assert len(rows(1, 0.5)) == 8
    with pytest.raises(InputError, match="threshold: it has no effect"):
        rows(1)


def run(*words):
    return CliRunner().invoke(app, ["run", "--set", "trials=2", *words], catch_exceptions=False)


def test_set_finds_files_from_the_shells_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study").mkdir()
    (tmp_path / "study/s.toml").write_text(to_toml({"steps": 0}))
    for folder, belief in ((tmp_path, 0.25), (tmp_path / "study", 0.75)):
        (folder / "net.csv").write_text("source,target\na,b\n")
        (folder / "p.csv").write_text(f"name,starting_belief\na,{belief}\nb,{belief}\n")
    done = run(
        "study/s.toml", "--set", "sweep.network=['net.csv']", "--set", "agent_table=p.csv", "--out", "my run"
    )
    summary = lagado.load("my run").summary
    assert (summary["network"][0], summary["mean_credence"][0]) == ("net.csv", pytest.approx(0.25))
    assert 'lagado plot "my run"' in done.output


def test_set_takes_events_and_says_how_to_write_them(tmp_path):
    run("--set", "event=[{step=2, source='3', cut=true}]", "--out", str(tmp_path / "out"))
    assert lagado.load(tmp_path / "out").record["scenario"]["event"] == [
        {"step": 2, "source": "3", "cut": True}
    ]
    with pytest.raises(InputError, match="as in TOML"):
        run("--set", 'event=[{"step": 2}]')
    assert run("--set", "threshold={t}", "--set", "sweep.t=[0.6, 0.7]").exit_code == 0


def test_an_event_is_not_excused_by_a_later_one_that_sets_the_same_parameter():
    groups = [{"name": "calm", "count": 2, "agent_class": Calm}]
    events = [{"step": 1, "who": who, "calmness": 1} for who in ("others", "calm")]
    with pytest.raises(InputError, match="event 1: calmness: it is not a parameter of Inquirer"):
        make_experiment({"group": groups, "event": events})
