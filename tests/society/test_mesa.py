"""Society as a Mesa model, and users' own agents."""

import copy
import gc
import weakref

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import lagado
from drivers import REFERENCE, finished, on_mesa
from lagado import InputError, Inquirer, P, Society


class Zealot(Inquirer):
    def speak(self):
        return P


class Conformist(Inquirer):
    def update_credence(self):
        self.credence = np.mean([speaker.old_credence for speaker in self.speakers])


def test_it_is_a_mesa_model_on_a_network():
    graph = nx.DiGraph([("Ada", "Bo"), ("Cy", "Bo")])
    society = Society(network=graph, steps=2, rng=1)
    assert isinstance(society.grid, mesa.discrete_space.Network)
    assert list(society.graph.edges) == list(graph.edges)
    ada, bo, _ = society.agents
    assert [cell.agents for cell in ada.cell.neighborhood] == [[bo]]
    assert [agent.name for agent in bo.speakers] == ["Bo", "Ada", "Cy"]
    assert ada.listeners == [bo]


def test_it_stops_after_its_steps_and_refuses_more():
    society = Society(agents=3, steps=2)
    society.step()
    assert society.running
    society.step()
    assert not society.running
    with pytest.raises(InputError, match="raise `steps`"):
        society.step()
    assert society.steps == 2


def test_the_seed_fixes_the_run():
    drawn = finished(agents=8)
    for keys in ({"rng": drawn.seed}, {"seed": drawn.seed}, {"rng": np.int64(drawn.seed), "seed": 0}):
        np.testing.assert_array_equal(finished(agents=8, **keys).log_odds, drawn.log_odds)
    assert (finished(agents=8, rng=drawn.seed, trial=1).log_odds != drawn.log_odds).any()
    assert Society(rng=np.random.default_rng(1)).seed == Society(rng=np.random.default_rng(1)).seed


@pytest.mark.parametrize("keys", [{"rng": -1}, {"rng": "one"}, {"trial": 1.5}])
def test_a_bad_seed_or_trial_is_refused(keys):
    with pytest.raises(InputError, match="whole number"):
        Society(**keys)


def test_a_society_is_freed():
    society = finished(agents=3)
    assert society.agents.get("unique_id") == [1, 2, 3]
    society = weakref.ref(society)
    gc.collect()
    assert society() is None


def test_a_copy_carries_on_alone():
    society = Society(agents=8, rng=1)
    society.step()
    twin = copy.deepcopy(society)
    twin.run_model()
    assert society.steps == 1
    np.testing.assert_array_equal(twin.log_odds, finished(agents=8, rng=1).log_odds)


def test_credences_and_trust_are_collected_when_asked():
    society = finished(agents=4, steps=3, network="ring", rng=1, record_credences=True, record_trust=True)
    credences = society.datacollector.get_agent_vars_dataframe()["credence"].to_numpy().reshape(4, 4)
    np.testing.assert_array_equal(credences, on_mesa(agents=4, steps=3, network="ring", rng=1))
    trust = society.datacollector.get_table_dataframe("trust")
    assert len(trust) == 4 * 8
    np.testing.assert_array_equal(trust.query("Step == 3")["trust"], society.trust)


@pytest.mark.parametrize(("period", "steps"), [(-1, 5), (1, 5), (3, 5), (-1, 0), (-1, 1005)])
def test_the_last_row_of_batch_run_is_the_final_state(period, steps):
    keys = {"seed": 1, "agents": 3, "steps": steps, "trial": 2}
    rows = mesa.batch_run(Society, keys, data_collection_period=period, display_progress=False)
    assert rows[-1]["Step"] == steps
    assert rows[-1]["messages"] == finished(**keys).measures["messages"]
    assert rows[-1]["polarization"] == finished(**keys).measures["polarization"]


def test_batch_run_keeps_to_a_max_steps_of_the_users():
    (row,) = mesa.batch_run(Society, {"seed": 1, "agents": 5}, max_steps=4, display_progress=False)
    assert row["Step"] == 4
    assert row["mean_credence"] == pytest.approx(on_mesa(seed=1, agents=5)[4].mean())


def test_batch_run_in_two_processes_gives_the_compiled_trials():
    keys = {"seed": 1, "agents": [5, 9], "trial": range(3)}
    rows = pd.DataFrame(mesa.batch_run(Society, keys, number_processes=2, display_progress=False))
    trials = lagado.run(seed=1, trials=3, sweep={"agents": [5, 9]}).trials
    np.testing.assert_allclose(rows.sort_values(["agents", "trial"])["brier"], trials["brier"], atol=1e-9)


def test_zealots_change_the_outcome():
    def believers(**keys):
        group = {"name": "few", "count": 5, **keys}
        return lagado.run(agents=15, group=[group], seed=1, trials=40, workers=1).summary[
            "believers[others]"
        ][0]

    assert believers(agent_class=Zealot) > believers() + 0.15


def test_a_subclass_that_changes_nothing_gives_the_same_results():
    class Same(Inquirer):
        pass

    keys = {"agents": "integers(3, 8)", "seed": 1, "trials": 5, "steps": 6, "record": ["steps", "credences"]}
    own, built_in = lagado.run(keys, agent_class=Same, workers=2), lagado.run(keys)
    for table in ("trials", "steps", "credences"):
        pd.testing.assert_frame_equal(getattr(own, table), getattr(built_in, table))


def test_a_class_given_by_name_reaches_every_task_of_a_worker():
    class Mute(Inquirer):
        def speak(self):
            return lagado.SILENT

    assert lagado.run(agents=4, agent_class="Mute", trials=40, workers=2).trials["messages"].max() == 0


def test_updates_are_simultaneous():
    beliefs = [0.1, 0.5, 0.6]
    agents = [{"starting_belief": belief} for belief in beliefs]
    links = [{"source": i, "target": (i + 1) % 3} for i in range(3)]
    assert on_mesa(agent=agents, link=links, agent_class="Conformist", steps=1)[1] == pytest.approx(
        [0.35, 0.3, 0.55]
    )


def test_a_credence_set_between_steps_counts_at_once():
    society = Society(agents=2, threshold=0.9, communication_chance=1, starting_belief=0.5, rng=1)
    society.members[0].credence = 0.95
    assert society.credences == pytest.approx([0.95, 0.5])
    society.step()
    assert society.members[1].messages.tolist() == [P]
    with pytest.raises(InputError, match="from 0 to 1"):
        society.members[0].credence = 1.2


@pytest.mark.parametrize("report", [None, 0.7, "p", False, [1, 1, 1, 1, 1]])
def test_a_report_that_is_none_of_the_three_is_refused(report):
    class Mumbler(Inquirer):
        def speak(self):
            return report

    with pytest.raises(InputError, match=r"Mumbler.*P, NOT_P or SILENT"):
        Society(agents=3, network="complete", agent_class=Mumbler).step()


def test_handing_back_a_rounded_credence_does_not_make_her_certain():
    class Idle(Inquirer):
        def update(self):
            super().update()
            self.credence += 0

    path = REFERENCE / "societies/comeback.toml"
    np.testing.assert_array_equal(on_mesa(path, agent_class=Idle), on_mesa(path))


def test_overriding_step_is_refused_since_it_would_do_nothing():
    with pytest.raises(InputError, match="Override inquire, speak or update"):
        type("Stepper", (Inquirer,), {"step": print})


def test_a_row_of_batch_run_shows_the_seed_that_was_drawn():
    (row,) = mesa.batch_run(Society, {"agents": 4}, display_progress=False)
    assert row["brier"] == finished(agents=4, seed=row["seed"]).measures["brier"]


def test_an_unknown_class_is_named():
    with pytest.raises(InputError, match="Did you mean 'Zealot'"):
        Society(agent_class="Zelot")
    with pytest.raises(InputError, match="must be a subclass"):
        Society(agent_class=dict)


def test_a_group_covers_its_links_and_the_trust_that_it_places():
    group = {"name": "liars", "count": 5, "threshold": 0.1, "communication_trust": 0.2, "starting_belief": 0}
    society = Society(agents=20, group=[group], threshold=0.8, communication_trust=0.7, rng=1)
    liars = {agent.name for agent in society.agents if agent.group == "liars"}
    links = society.link_table()
    assert len(liars) == 5
    assert liars != set(range(5))
    np.testing.assert_array_equal(links["threshold"], np.where(links["source"].isin(liars), 0.1, 0.8))
    np.testing.assert_allclose(links["trust"], np.where(links["target"].isin(liars), 0.2, 0.7))
    society.run_model()
    last = society.datacollector.get_model_vars_dataframe().iloc[-1]
    assert last["mean_credence[liars]"] == 0
    assert last["mean_credence"] == pytest.approx(0.75 * last["mean_credence[others]"])
    assert last["messages[liars]"] == society.link_table().query("source in @liars")["reports"].sum()


def test_shares_are_rounded_so_that_they_fit():
    halves = [{"name": name, "share": 0.5, "placement": "first"} for name in "ab"]
    assert [agent.group for agent in Society(agents=5, group=halves).agents] == list("aaabb")
