"""Scenario keys: their defaults, their faults, and the way to TOML and back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagado import InputError
from lagado.scenario import Scenario, load_scenario, make_scenario, to_toml
from lagado.scenario.files.toml import parse_keys
from lagado.scenario.networks.recipes import names_a_file
from lagado.scenario.schema import NETWORK_KEYS

PAIR = [{"name": "a"}, {"name": "b"}]
A_TO_B = {"source": "a", "target": "b"}


def test_the_defaults_are_the_papers_cell_with_nobody_misleading():
    assert make_scenario({}).to_keys() == {
        "agents": 50,
        "steps": 30,
        "trials": 1000,
        "network": "random(uniform(0, 1))",
        "starting_belief": "normal(0.5, 0.15)",
        "inquiry_chance": "uniform(0, 1)",
        "inquiry_accuracy": "normal(0.6, 0.15)",
        "inquiry_trust": "normal(uniform(0.5, 0.6), 0.2)",
        "communication_chance": "uniform(0, 1)",
        "threshold": "uniform(0.531, 1)",
        "communication_trust": "normal(uniform(0.5, 0.6), 0.2)",
        "trust_update": "expectation",
        "new_evidence": "none",
        "agent_class": "Inquirer",
    }


def test_numpy_numbers_and_any_letter_case_are_taken():
    keys = {
        "agents": np.int64(5),
        "steps": np.int32(3),
        "threshold": np.float32(0.75),
        "trust_update": "Joint",
    }
    scenario = make_scenario(keys)
    assert (scenario.size.most, scenario.steps, scenario.threshold.as_typed) == (5, 3, 0.75)
    assert scenario.trust_update == "joint"


def test_a_group_falls_back_on_the_scenario():
    scenario = make_scenario({"threshold": 0.9, "group": [{"name": "liars", "count": 2, "threshold": 0.1}]})
    assert [value.as_typed for value in scenario.values_of("threshold")] == [0.1, 0.9]
    assert scenario.values_of("trust_update") == ["expectation"] * 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"treshold": 0.7}, "treshold: there is no such key. Did you mean 'threshold'"),
        ({"directon": "both"}, "Did you mean 'direction'"),
        ({"threshold": 7}, "threshold: must be from 0 to 1"),
        ({"trust_update": "fix"}, "Did you mean 'fixed'"),
        ({"agent_class": "os.system"}, "agent_class: expected a subclass"),
        ({"steps": True}, "steps: expected a number"),
        ({"steps": 20_001}, "steps: must be less than or equal to 20000"),
        ({"trials": 0}, "trials: must be greater"),
        ({"agents": 2.5}, "agents: the number of agents must be a whole number"),
        ({"agents": 10**7}, "from 1 to 1,000,000"),
        ({"agents": "integers(9, 2)"}, r"integers\(2, 9\)"),
        ({"agent": 5}, "use 'agents'"),
        ({"network": "smallworld(4, 0.1)"}, "Did you mean 'small_world'"),
        ({"network": "small_world(4)"}, r"write it as small_world\(k, p\)"),
        ({"network": "scale_free(3)", "agents": 3}, "needs at least 4 agents"),
        ({"network": "complete", "agents": 5000}, "limit is 20,000,000"),
        ({"network": "complete", "agents": 2000, "steps": 20_000}, "links × steps"),
        ({"sweep": {"steps": [1, 2]}}, "lagado run"),
        ({"group": {"name": "a"}}, r"\[\[group\]\]"),
        ({"group": [{"name": "a"}]}, "needs a count or a share"),
        ({"group": [{"name": "a", "count": 1, "share": 0.1}]}, "not both"),
        ({"group": [{"name": "a", "count": 51}]}, "there are only 50"),
        ({"group": [{"name": "others", "count": 1}]}, "kept for the rest"),
        ({"group": [{"name": "a", "cont": 1}]}, "group 1: cont: .* Did you mean 'count'"),
        ({"agent": [{"name": "a"}, {"name": "a"}]}, "agent 2: name: 'a' is taken"),
        ({"agent": [{"name": "a", "steps": 3}]}, "go above the first table"),
        ({"agent": [{"name": "a", "group": "x"}]}, r"Add a \[\[group\]\]"),
        ({"agent": [{"name": "a", "threshold": 2}]}, "agent 1: threshold: must be"),
        ({"link": [A_TO_B]}, "there are no agents"),
        ({"agent": PAIR, "link": [{"source": "a"}]}, "link 1: target is missing"),
        ({"agent": PAIR, "link": [{"source": "a", "target": "c"}]}, "no agent is named 'c'"),
        ({"agent": PAIR, "link": [{"source": "a", "target": "a"}]}, "the same agent"),
        ({"agent": PAIR, "link": [A_TO_B, A_TO_B]}, "link 2: it repeats link 1"),
    ],
)
def test_faults_name_the_key_and_the_mend(keys, message):
    with pytest.raises(InputError, match=message):
        make_scenario(keys)


@pytest.mark.parametrize("text", ["edges.csv", "ring.csv", "./edges", "out.ucidata-zachary", "net (1).gml"])
def test_paths(text):
    assert names_a_file(text)


@pytest.mark.parametrize("text", ["ring", "rnig", "random(1/2)", "random(0.5", "smal_world(4, 0.1)"])
def test_what_is_not_a_path(text):
    assert not names_a_file(text)


def test_a_file_as_windows_saves_it_with_overrides_on_top(tmp_path):
    (tmp_path / "s.toml").write_bytes(b'\xef\xbb\xbfSteps = 3\r\nTRIALS = 4\r\nnetwork = "Ring"\r\n')
    scenario = load_scenario(tmp_path / "s.toml", trials=5)
    assert (scenario.steps, scenario.trials, scenario.network.kind) == (3, 5, "ring")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("threshold = uniform(0, 1)", "need quotes"),
        ("threshold = 0,7\n", "decimal point"),
        ("network = “ring”", "straight quotes"),
        ('network = "C:\\data\\x.csv"', "Write a path with /"),
        ("steps = 1\nSteps = 2", "given twice"),
    ],
)
def test_slips_in_toml(text, message):
    with pytest.raises(InputError, match=message):
        parse_keys(text.encode())


def test_toml_has_a_table_for_each_group_agent_and_link():
    keys = {"link": [A_TO_B], "agent": PAIR, "group": [{"name": "g", "count": 1}], "steps": 2}
    assert to_toml(keys) == (
        'steps = 2\n\n[[group]]\nname = "g"\ncount = 1\n\n[[agent]]\nname = "a"\n\n[[agent]]\nname = "b"\n\n'
        '[[link]]\nsource = "a"\ntarget = "b"\n'
    )


KEYS = st.sampled_from([*Scenario.model_fields, *NETWORK_KEYS, "name", "count", "share", "source", "target"])
VALUES = st.recursive(
    st.sampled_from([0, 1, 3, 0.5, "a", "ring", "both", "beta(2, 2)", "integers(2, 5)", True, 10**400])
    | st.floats()
    | st.text(max_size=5),
    lambda value: st.lists(st.dictionaries(KEYS, value, max_size=3) | value, max_size=2),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_keys_give_a_scenario_that_can_be_saved_or_an_input_error(keys):
    try:
        resolved = make_scenario(keys).to_keys()
    except InputError:
        return
    assert make_scenario(parse_keys(to_toml(resolved).encode())).to_keys() == resolved
