"""What Mesa's users are used to doing: each works, or is refused with the way to do it."""

import copy
import inspect
import pickle
from random import Random

import mesa
import numpy as np
import pandas as pd
import pytest

import lagado
from drivers import finished
from lagado import InputError, Inquirer, Society
from lagado.deception import Reader, Readership

KEYS = {"agents": 6, "steps": 3, "seed": 1, "record_credences": True, "record_trust": True}
COPIES = [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
BATCH_HAS_RNG = "rng" in inspect.signature(mesa.batch_run).parameters


def assert_same_records(one, other):
    for read in (
        lambda each: each.datacollector.get_model_vars_dataframe(),
        lambda each: each.datacollector.get_agent_vars_dataframe(),
        lambda each: each.datacollector.get_table_dataframe("trust"),
        lambda each: each.agent_table(),
        lambda each: each.link_table(),
    ):
        pd.testing.assert_frame_equal(read(one), read(other))


def meddle(society):
    society.agents.set("credence", 0.9)
    society.add_agent(f"after {len(society.agents)}")


@pytest.mark.parametrize("looks", [False, True])
def test_edits_in_a_subclass_before_its_step_are_edits_by_hand(looks):
    class Meddling(Society):
        def step(self):
            meddle(self)
            if looks:
                self.datacollector.get_model_vars_dataframe()
            super().step()

    keys = KEYS | {"event": [{"step": 2, "connect": True}]}
    subclassed, by_hand = Meddling(**keys), Society(**keys)
    subclassed.run_model()
    while by_hand.running:
        meddle(by_hand)
        by_hand.step()
    assert_same_records(subclassed, by_hand)
    means = subclassed.datacollector.get_model_vars_dataframe()
    np.testing.assert_allclose(
        means["mean_credence_change"], means["mean_credence"] - means["mean_credence"][0]
    )
    assert subclassed.datacollector.get_agent_vars_dataframe()["credence"][0].tolist()[:6] == [0.9] * 6


def test_collecting_again_in_a_subclass_adds_no_rows():
    class Collecting(Society):
        def __init__(self, **keys):
            super().__init__(**keys)
            self.datacollector.collect(self)

        def step(self):
            super().step()
            self.datacollector.collect(self)

    society = Collecting(**KEYS)
    society.run_model()
    assert_same_records(society, finished(**KEYS))


def test_a_reporter_can_be_added_to_the_measures():
    society = Society(**KEYS)
    society.datacollector._new_model_reporter("done", lambda model: model.steps)
    society.datacollector.collect(society)
    society.run_model()
    table = society.datacollector.get_model_vars_dataframe()
    assert table.pop("done").tolist() == [0, 1, 2, 3]
    pd.testing.assert_frame_equal(table, finished(**KEYS).datacollector.get_model_vars_dataframe())


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize("has_cells", [False, True])
def test_a_copy_carries_on_alone(copied, has_cells):
    society = Society(**KEYS)
    society.step()
    assert not has_cells or society.grid
    twin = copied(society)
    twin.run_model()
    assert (society.steps, twin.steps) == (1, 3)
    assert_same_records(twin, finished(**KEYS))
    assert twin.add_agent("Ada").unique_id == society.add_agent("Bo").unique_id == 7
    assert twin.agent("Ada").cell.agents == [twin.agent("Ada")]


@pytest.mark.parametrize("copied", COPIES)
def test_a_copy_of_a_readership_carries_on_alone(copied):
    readership = Readership(readers=3, steps=4, rng=1, record_credences=True)
    twin = copied(readership)
    twin.run_model()
    assert readership.agents.get("read") == [0] * 3
    readership.run_model()
    assert twin.credences.tolist() == readership.credences.tolist()
    assert Reader(twin).unique_id == 4


@pytest.mark.parametrize("model", [Society, Readership])
@pytest.mark.parametrize(
    "habit",
    [
        lambda model: model.reset_rng(2),
        lambda model: model.reset_randomizer(seed=2),
        lambda model: setattr(model, "rng", np.random.default_rng(2)),
        lambda model: setattr(model, "random", Random(2)),
    ],
)
def test_seeding_again_is_refused(model, habit):
    with pytest.raises(InputError, match="Make a new one, with rng="):
        habit(model(steps=2))


@pytest.mark.parametrize("method", ["step", "advance", "update", "update_credence", "update_trust"])
def test_stepping_one_agent_is_refused(method):
    with pytest.raises(InputError, match=r"society\.step\(\)"):
        Society(**KEYS).agents.shuffle_do(method)


def test_batch_run_refuses_seeds_that_it_would_lose():
    keys = {"agents": 3, "seed": [1, 2]}
    arguments = {"parameters": keys, "rng": [7]} if BATCH_HAS_RNG else {"parameters": keys | {"rng": [7]}}
    with pytest.raises(InputError, match="either rng or seed"):
        mesa.batch_run(Society, **arguments, display_progress=False)
    if BATCH_HAS_RNG:
        with pytest.raises(InputError, match='Call it "seed"'):
            mesa.batch_run(Society, {"agents": 3, "rng": [1, 2]}, display_progress=False)

        class Seeded(Society):
            def __init__(self, agents, seed=None):
                super().__init__(agents=agents, seed=seed)

        for arguments in ({}, {"rng": [7]}):
            with pytest.raises(InputError, match='drops "seed"'):
                mesa.batch_run(Seeded, keys, **arguments, display_progress=False)


def test_a_step_that_was_interrupted_before_it_began_is_played_again():
    class Interrupted(Society):
        has_been = False

        def step(self):
            if self.steps == 2 and not self.has_been:
                self.has_been = True
                raise KeyboardInterrupt
            super().step()

    society = Interrupted(**KEYS)
    with pytest.raises(KeyboardInterrupt):
        society.run_model()
    assert society.steps == 1
    society.run_model()
    assert_same_records(society, finished(**KEYS))


def test_a_society_that_is_half_way_through_a_step_goes_no_further():
    class Interrupting(Inquirer):
        def reflect(self, for_p, against_p):
            if self.step_number == 2 and self.name == 3:
                raise KeyboardInterrupt

    society = Society(**KEYS, agent_class=Interrupting)
    with pytest.raises(KeyboardInterrupt):
        society.run_model()
    for _ in range(2):
        with pytest.raises(InputError, match=r"step 2 was interrupted.*rng=1 and trial=0"):
            society.run_model()


class Picky(Inquirer):
    pickiness = lagado.Parameter(0.5, least=0, most=0.6)

    def weigh(self, source, report):
        return 1 + self.pickiness


class Pickier(Picky):
    pickiness = lagado.Parameter(0.5)


@pytest.mark.parametrize(
    "picked",
    [
        lambda agents: agents,
        lambda agents: agents.select(lambda agent: agent.name != 0),
        lambda agents: agents.sort("name", ascending=True).groupby(lambda agent: 0).groups[0],
    ],
)
@pytest.mark.parametrize(
    ("last", "others", "key", "value"),
    [
        ({"agent_class": Picky}, {"agent_class": Pickier}, "pickiness", 0.9),
        ({}, {"agent_class": Picky}, "pickiness", "uniform(0, 0.1)"),
        ({"agent_class": Picky}, {}, "trust_update", "joint"),
        ({"trust_update": "joint"}, {}, "trust_update", "fixed"),
    ],
)
def test_a_set_that_is_refused_for_one_changes_nobody(picked, last, others, key, value):
    links = [{"source": i, "target": j} for i in range(4) for j in range(4) if i != j]
    keys = KEYS | {"agents": 4, "agent": [others] * 3 + [last], "link": links}
    society = Society(**keys)
    society.step()
    with pytest.raises(InputError):
        picked(society.agents).set(key, value)
    society.run_model()
    assert_same_records(society, finished(**keys))


def test_a_graph_that_is_first_read_late_is_the_one_that_was_kept_up():
    keys = {"agents": 8, "seed": 1, "unfollow_below": 0.5, "rewire": "random"}
    early, late = Society(**keys), Society(**keys)
    assert len(early.graph) == 8
    for society in (early, late):
        (gone := society.agent(2)).remove()
        society.add_agent("Ada")
        society.connect("Ada", 1)
        society.run_model()
        assert gone.cell is None
    assert [*late.graph.edges] == [*early.graph.edges]
    assert late.grid.agents.get("name") == early.grid.agents.get("name") == [*late.names]


class WithOwnCollector(Society):
    def __init__(self, collects=False, **keys):
        super().__init__(**keys)
        self.collects = collects
        self.datacollector = mesa.DataCollector({"mean": lambda society: society.credences.mean()})

    def step(self):
        super().step()
        if self.collects:
            self.datacollector.collect(self)


@pytest.mark.parametrize("collects", [False, True])
def test_a_collector_of_ones_own_has_a_row_for_each_step(collects):
    keys = {"agents": 6, "steps": 3, "seed": 1}
    expected = finished(**keys).datacollector.model_vars["mean_credence"]
    society = WithOwnCollector(collects, **keys)
    society.run_model()
    assert society.datacollector.model_vars["mean"] == pytest.approx(expected)
    rows = mesa.batch_run(
        WithOwnCollector, keys | {"collects": collects}, data_collection_period=1, display_progress=False
    )
    assert {row["Step"]: row["mean"] for row in rows} == pytest.approx(dict(enumerate(expected)))


def test_collecting_again_adds_no_rows_to_a_readership():
    readership = Readership(readers=3, steps=4, rng=1)
    while readership.running:
        readership.step()
        readership.datacollector.collect(readership)
    assert len(readership.datacollector.get_model_vars_dataframe()) == 5


@pytest.mark.parametrize(("plays_it", "last"), [(True, 2), (False, 1)])
def test_a_subclass_can_stop_as_a_step_begins(plays_it, last):
    class Stopping(Society):
        def step(self):
            if self.steps == 2:
                self.running = False
            if self.running or plays_it:
                super().step()

    society = Stopping(**KEYS)
    society.run_model()
    assert society.steps == last
    assert_same_records(society, finished(**KEYS | {"steps": last}))
    (row,) = mesa.batch_run(Stopping, {"agents": 6, "seed": 1}, display_progress=False)
    assert (row["Step"], row["brier"]) == (last, pytest.approx(society.measures["brier"]))


def test_a_step_that_plays_nothing_is_refused():
    class Idle(Society):
        def step(self):
            pass

    with pytest.raises(InputError, match=r"Idle\.step must call super\(\)\.step\(\)"):
        Idle(**KEYS).run_model()
