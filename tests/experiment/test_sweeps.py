import networkx as nx
import numpy as np
import pandas as pd
import pytest

import lagado
from lagado import InputError
from lagado.scenario.sweep import make_experiment


def labels(**keys):
    return [cell.labels for cell in make_experiment(keys).cells]


def test_cells_are_the_product_and_override_the_top_level():
    cells = make_experiment({"agents": 9, "sweep": {"agents": [2, 3], "network": ["ring", "star"]}}).cells
    assert [(cell.scenario.size.most, cell.scenario.network.kind) for cell in cells] == [
        (2, "ring"),
        (2, "star"),
        (3, "ring"),
        (3, "star"),
    ]


def test_a_range_is_evenly_spaced_as_typed():
    swept = labels(sweep={"inquiry_accuracy": {"from": 0.1, "to": 0.5, "count": 5}})
    assert [cell["inquiry_accuracy"] for cell in swept] == [0.1, 0.2, 0.3, 0.4, 0.5]
    assert labels(sweep={"steps": {"from": 30, "to": 10, "count": 3}}) == [{"steps": n} for n in (30, 20, 10)]


def test_keys_move_together_and_numbers_go_inside_distributions():
    together = {"low": [0.1, 0.7], "high": np.array([0.2, 0.8])}
    cells = make_experiment(
        {"inquiry_trust": "uniform({low}, {high})", "sweep": {"interval": together}}
    ).cells
    assert [cell.scenario.inquiry_trust.bounds for cell in cells] == [(0.1, 0.2), (0.7, 0.8)]
    assert cells[1].labels == {"low": 0.7, "high": 0.8}


def test_a_swept_number_reaches_into_a_group_but_not_its_name():
    group = {"name": "{n}", "count": "{n}"}
    cells = make_experiment({"group": [group], "sweep": {"n": [1, 4]}}).cells
    assert [(cell.scenario.group[0].name, cell.scenario.group[0].count) for cell in cells] == [
        ("{n}", 1),
        ("{n}", 4),
    ]


def test_named_cases_may_set_different_keys():
    cases = [{"name": "plain"}, {"name": "grouped", "group": [{"name": "g", "count": 2}]}]
    summary = lagado.run(agents=5, trials=3, sweep={"case": cases}).summary
    assert summary["case"].tolist() == ["plain", "grouped"]
    assert summary["brier[g]"].isna().tolist() == [True, False]


def test_no_two_places_on_an_axis_have_one_label():
    def shown(**sweep):
        experiment = make_experiment({"sweep": sweep})
        return [cell.labels[experiment.axes[0]] for cell in experiment.cells]

    assert shown(pair={"agents": [9, 9], "steps": [1, 2]}) == [1, 2]
    assert shown(pair={"agents": [9, 9, 5], "steps": [1, 2, 2]}) == ["case #1", "case #2", "case #3"]
    assert len(set(shown(network=[nx.path_graph(8), nx.star_graph(7)]))) == 2


def test_an_override_pins_a_swept_key():
    experiment = make_experiment({"sweep": {"agents": [2, 3], "steps": [1, 2]}}, overrides={"agents": 7})
    assert [cell.labels for cell in experiment.cells] == [
        {"agents": 7, "steps": 1},
        {"agents": 7, "steps": 2},
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sweep": {"agnts": [2]}}, "Did you mean 'agents'"),
        ({"sweep": {"agents": 2}}, "agents: expected a list"),
        ({"sweep": {"agents": []}}, "empty"),
        ({"sweep": [1]}, "expected a table"),
        ({"sweep": {"threshold": [0.6, 1.5]}}, "threshold = 1.5.*from 0 to 1"),
        ({"sweep": {"pair": {"agents": [2, 3], "steps": [1]}}}, "agents has 2, steps has 1"),
        ({"sweep": {"agents": [2], "pair": {"agents": [2]}}}, "swept twice"),
        ({"sweep": {"steps": {"from": 1, "to": 9}}}, "count = 5"),
        ({"threshold": "{lo}", "sweep": {"low": [0.6]}}, "Did you mean 'low'"),
        ({"threshold": "{brier}", "sweep": {"brier": [0.6]}}, "column of the results"),
        ({"sweep": {key: range(1, 100) for key in ("agents", "steps", "seed")}}, "limit of 100,000"),
        ({"agent": [{"name": "a"}], "sweep": {"agents": [2, 3]}}, "agents.*no effect"),
        ({"agent": [{"name": "a"}], "sweep": {"network": ["ring"]}}, "network.*no effect"),
        ({"record": "step"}, "Did you mean 'steps'"),
        ({"agents": 1_000_000, "network": "random(0.00002)", "steps": 400, "trust_update": "joint",
          "communication_trust": "freeform(" + "uniform(1, 2), " * 900 + "1)"}, "GiB of memory"),
    ],
)  # fmt: skip
def test_a_bad_experiment_is_refused_with_its_mend(keys, message):
    with pytest.raises(InputError, match=message):
        lagado.run(keys)


@pytest.fixture(scope="module")
def results():
    sweep = {"inquiry_accuracy": [0.6, 0.62]}
    return lagado.run(
        agents="integers(1, 6)", steps=4, trials=400, seed=1, sweep=sweep, record=["steps", "credences"]
    )


def test_the_summary_has_means_and_standard_errors_that_skip_missing_values(results):
    by_cell = results.trials.drop(columns="trial").groupby("cell")
    assert results.trials["trust_in_opponents"].isna().any()
    assert list(results.summary)[:5] == [
        "cell",
        "inquiry_accuracy",
        "trials",
        "polarization",
        "polarization_se",
    ]
    for measure in ("polarization", "trust_in_opponents", "split"):
        np.testing.assert_allclose(results.summary[measure], by_cell.mean()[measure])
        np.testing.assert_allclose(results.summary[f"{measure}_se"], by_cell.sem()[measure])
    np.testing.assert_allclose(results.summary[["true_consensus", "false_consensus", "split"]].sum(axis=1), 1)


def test_a_cell_that_spans_row_groups_is_summed_rightly():
    large = lagado.run(agents=2, steps=1, trials=90_000, seed=1, sweep={"threshold": [0.6, 0.9]})
    by_cell = large.trials.groupby("cell")["trust_in_opponents"]
    np.testing.assert_allclose(large.summary["trust_in_opponents"], by_cell.mean(), rtol=1e-12)
    np.testing.assert_allclose(large.summary["trust_in_opponents_se"], by_cell.sem(), rtol=1e-10)


def test_one_trial_has_no_standard_error():
    assert lagado.run(agents=3, trials=1).summary["polarization_se"].isna().all()


def test_steps_and_credences_agree_with_the_trials(results):
    last = results.steps.query("step == 4").drop(columns="step").reset_index(drop=True)
    pd.testing.assert_frame_equal(last, results.trials)
    means = results.credences.groupby(["cell", "trial"])["credence"].mean()
    np.testing.assert_allclose(means, results.trials["mean_credence"])
    np.testing.assert_allclose(results.time_courses.query("step == 4")["brier"], results.summary["brier"])


def test_pairing_removes_most_of_the_noise(results):
    paired = results.difference({"inquiry_accuracy": 0.62}, 0).loc["mean_credence"]
    assert paired["difference"] == pytest.approx(results.summary["mean_credence"].diff()[1])
    assert paired["se"] < np.hypot(*results.summary["mean_credence_se"]) / 4
    with pytest.raises(InputError, match="fits 0 cells"):
        results.difference({"inquiry_accuracy": 0.9}, 0)


def test_any_trial_can_be_replayed(results):
    society = results.replay(trial=17, cell=1)
    society.run_model()
    assert (
        society.credences.tolist()
        == results.credences.query("cell == 1 and trial == 17")["credence"].tolist()
    )


def test_any_number_of_workers_gives_the_same_batch():
    first, *others = (lagado.run(agents=12, trials=3000, seed=5, workers=workers) for workers in (1, 2, 5))
    for other in others:
        pd.testing.assert_frame_equal(other.trials, first.trials, check_exact=True)
        pd.testing.assert_frame_equal(other.summary, first.summary, check_exact=True)


def test_why_a_class_runs_in_python_is_said_once(capsys):
    class Mute(lagado.Inquirer):
        def speak(self):
            return lagado.SILENT

    lagado.run(agent_class=Mute, trials=2, steps=1, sweep={"agents": [2, 3]}, workers=1)
    assert capsys.readouterr().err.count("Mute") == 1
