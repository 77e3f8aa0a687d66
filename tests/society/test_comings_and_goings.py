"""Events that repeat, bring agents in, remove them, and reveal or change the question."""

import copy

import numpy as np
import pandas as pd
import pytest

import lagado
from drivers import compiled, finished
from lagado import InputError, Inquirer, Parameter, Society
from society.test_changing import LIARS, both_drivers

KEYS = {"agents": "integers(6, 9)", "network": "random(0.5)", "group": [LIARS], "base_rate": 0.5}
REWIRING = {"unfollow_below": 0.45, "rewire": "random"}
CY = {"name": "Cy", "inquiry_accuracy": "inquiry_chance - 0.1", "threshold": "uniform(0.5, 0.6)"}


class Drifting(Inquirer):
    drift = Parameter("uniform(0, 0.1)", least=0, most=1)

    def reflect(self, for_p, against_p):
        self.credence += self.drift * (0.5 - self.credence)


def bring_in(society, name, **keys):
    society.add_agent(name, **keys)
    for other in society.names[:-1]:
        society.connect(name, other, trust="beta(uniform(4, 8), 2)")


def remove_liars(society):
    society.agents.select(lambda agent: agent.group == "liars").do("remove")


def everything(society):
    society.add_agent("Cy", starting_belief=0.9)
    society.reveal([1, "Cy"])
    society.new_question()
    for name in (1, "Cy"):
        society.agent(name).inquiry_chance = "uniform(0, 1)"
    society.connect(2, "Cy")
    for name in (1, "Cy"):
        society.agent(name).remove()


HEARD = {"source": "Cy", "connect": True, "communication_trust": "beta(uniform(4, 8), 2)"}
OWN = {"name": "Cy", "agent_class": Drifting, "group": "liars", "drift": "inquiry_chance - 0.5"}
EVENTS = {
    "join": ({"join": CY} | HEARD, lambda s: bring_in(s, **CY)),
    "join-own-class": ({"join": OWN} | HEARD, lambda s: bring_in(s, **OWN)),
    "join-joint": (
        {"join": {"name": 20, "trust_update": "joint"}},
        lambda s: s.add_agent(20, trust_update="joint"),
    ),
    "leave": ({"who": "liars", "leave": True}, remove_liars),
    "reveal": ({"who": "others", "reveal": True}, lambda s: s.reveal("others")),
    "new-question": ({"new_question": True}, Society.new_question),
    "new-base-rate": ({"new_question": True, "base_rate": 0}, lambda s: s.new_question(base_rate=0)),
    "all-in-order": (
        {"leave": True, "connect": True, "inquiry_chance": "uniform(0, 1)", "new_question": True}
        | {"reveal": True, "join": {"name": "Cy", "starting_belief": 0.9}}
        | {"who": [1, "Cy"], "source": 2, "target": "Cy"},
        everything,
    ),
}
BUSY = [
    {"step": 1, "every": 3, "source": [0, "Cy"], "connect": True, "threshold": "uniform(0.5, 0.7)"},
    {"step": 0, "join": {"name": "Al", "group": "liars"}, "target": "Al", "connect": True},
    {"step": 6, "who": "Cy", "leave": True},
    {"step": 3, "join": CY | {"trust_update": "joint", "unfollow_below": 0.5}},
    {"step": 4, "every": 4, "who": "liars", "reveal": True, "new_question": True},
    {"step": 5, "who": [1, 2], "leave": True},
    {"step": 2, "every": 2, "who": "Cy", "credence": "uniform(0, 1)"},
    {"step": 8, "join": {"name": "Cy"}, "source": "liars", "connect": True},
    {"step": 9, "join": {"name": 2}},
    {"step": 7, "every": 1, "source": 2, "communication_chance": "uniform(0, 1)"},
]


def measures(society):
    return society.datacollector.get_model_vars_dataframe()


@pytest.mark.parametrize("name", EVENTS)
@pytest.mark.parametrize("step", [0, 3, 33])
def test_an_event_is_its_edit_by_hand(name, step):
    event, edit = EVENTS[name]
    keys = KEYS | REWIRING | {"steps": step + 4, "seed": 2}
    by_hand, planned = Society(**keys), finished(event=[event | {"step": step}], **keys)
    for _ in range(step - 1):
        by_hand.step()
    edit(by_hand)
    by_hand.run_model()
    for table in (measures, Society.agent_table, Society.link_table):
        pd.testing.assert_frame_equal(table(by_hand), table(planned), check_exact=True)
    assert [*planned.graph] == planned.agents.get("name") == [*planned.names]
    assert set(planned.graph.edges) == set(zip(*planned.named_ends(), strict=True))
    left_alone = measures(finished(**keys))
    pd.testing.assert_frame_equal(left_alone[:step], measures(planned)[:step], check_exact=True)
    assert not left_alone.equals(measures(planned))


@pytest.mark.parametrize(
    "keys",
    [
        {},
        REWIRING,
        REWIRING | {"rewire": "like_minded", "schedule": "random_order", "new_evidence": "either"},
    ],
    ids=["plain", "rewiring", "in-turns"],
)
def test_trial_k_is_the_same_on_both_drivers(keys):
    both_drivers(trials=6, steps=14, event=BUSY, **KEYS | keys)


def test_up_to_a_join_a_compiled_trial_is_the_trial_without_it():
    keys = {"agents": "integers(6, 9)", "steps": 8, "trials": 5, "every_step": True} | REWIRING
    without, joined = (compiled(event=event, **keys).measures for event in ([], [{"step": 6, "join": CY}]))
    np.testing.assert_array_equal(joined[:, :6], without[:, :6])
    assert not np.array_equal(joined[:, 6], without[:, 6], equal_nan=True)


def test_a_repeating_event_is_those_events_written_out():
    first = {"source": "liars", "threshold": "uniform(0, 1)", "who": 1, "inquiry_chance": "uniform(0, 1)"}
    second = {"step": 5, "threshold": 0.6}
    keys = KEYS | REWIRING | {"steps": 11, "trials": 4, "every_step": True}
    repeating = compiled(event=[first | {"step": 2, "every": 3}, second], **keys)
    written_out = compiled(event=[*(first | {"step": step} for step in (2, 5, 8, 11)), second], **keys)
    np.testing.assert_array_equal(repeating.measures, written_out.measures)


def test_an_events_base_rate_is_for_its_own_question_alone():
    events = [{"step": 1, "new_question": True, "base_rate": 0}, {"step": 2, "new_question": True}]
    keys = {"agents": 2, "steps": 2, "event": events, "seed": 1}
    assert measures(finished(**keys))["truth"].tolist() == [1, 0, 1]
    assert lagado.run(keys, trials=2, record="steps", workers=1).steps["truth"].tolist() == [1, 0, 1] * 2


def test_tables_of_results_name_newcomers_and_not_leavers():
    events = [{"step": 2, "join": OWN} | HEARD, {"step": 3, "who": 0, "leave": True}]
    keys = KEYS | {"steps": 4, "seed": 3, "event": events}
    results = lagado.run(keys, trials=4, record=["agents", "links"], workers=1)
    for trial in range(4):
        society = finished(trial=trial, **keys)
        assert (society.names[0], society.names[-1]) == (1, "Cy")
        for found, expected in (
            (results.agents, society.agent_table()),
            (results.links, society.link_table()),
        ):
            rows = found[found["trial"] == trial][expected.columns].reset_index(drop=True)
            pd.testing.assert_frame_equal(rows, expected, check_dtype=False, check_categorical=False)


def test_stored_results_list_each_time_that_an_event_happens(tmp_path):
    events = [{"step": 2, "every": 3, "new_question": True}, {"step": 4, "join": CY}]
    lagado.run(agents=2, steps=8, trials=1, event=events, out=tmp_path, workers=1)
    assert lagado.load(tmp_path).events["step"].tolist() == [2, 5, 8, 4]


def test_events_find_a_newcomer_among_those_added_by_hand():
    events = [{"step": 2, "join": CY}, {"step": 3, "who": "Cy", "inquiry_chance": 0.125}]
    society = Society(agents=3, event=events, steps=3, rng=1)
    society.add_agent("Di")
    with pytest.raises(InputError, match="event 1 brings in 'Cy'"):
        society.add_agent("Cy")
    society = copy.deepcopy(society)
    society.run_model()
    assert society.agent_table().query("inquiry_chance == 0.125")["name"].tolist() == ["Cy"]


def test_a_newcomers_init_runs_before_the_rest_of_her_event():
    class Eager(Inquirer):
        def __init__(self, model, number):
            super().__init__(model, number)
            self.inquiry_chance = self.inquiry_accuracy = 1

    event = {"step": 2, "join": {"name": "Cy", "agent_class": Eager}, "who": "Cy", "inquiry_chance": 0.5}
    agent = finished(agents=3, steps=2, event=[event]).agent("Cy")
    assert (agent.inquiry_chance, agent.inquiry_accuracy) == (0.5, 1)


def test_the_last_agent_cannot_leave():
    keys = {
        "agents": 2,
        "steps": 3,
        "event": [{"step": 1 + who, "who": who, "leave": True} for who in (0, 1)],
    }
    for play in (finished, compiled):
        with pytest.raises(InputError, match="removes every agent"):
            play(**keys)


def test_a_new_question_draws_from_a_starting_belief_set_by_hand():
    society = Society(agents=2, rng=1)
    society.agent(0).starting_belief = "uniform(0.1, 0.11)"
    society.step()
    society.new_question()
    assert 0.1 < society.agent(0).credence < 0.11


@pytest.mark.parametrize("who", [True, False, np.array([True, False, True])])
def test_true_and_false_name_no_agent(who):
    with pytest.raises(InputError, match="no agent is named"):
        Society(agents=3).reveal(who)
