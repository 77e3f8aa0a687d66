"""Both drivers against values from outside: see tests/reference/README.md."""

import numpy as np
import pandas as pd
import pytest

import lagado
from drivers import REFERENCE, compiled, on_mesa
from lagado.scenario import read_keys
from lagado.society.measures import MEASURES

SOCIETIES = sorted([*REFERENCE.glob("societies/*.toml"), *REFERENCE.glob("changing/*.toml")])
ROWS = [
    pytest.param(row, slack, id=f"{name}-{number}")
    for name, slack in (("published-rule", 0), ("laputa-1.7", 0.005))
    for number, row in enumerate(pd.read_csv(REFERENCE / f"{name}.csv").to_dict("records"))
]


def expected_for(path):
    return pd.read_csv(path.with_suffix(".csv")).to_numpy()


@pytest.mark.parametrize("path", SOCIETIES, ids=lambda path: path.stem)
def test_mesa_follows_the_reference_society(path):
    np.testing.assert_allclose(on_mesa(path), expected_for(path), rtol=0, atol=1e-7)


@pytest.mark.parametrize("path", SOCIETIES, ids=lambda path: path.stem)
def test_the_trial_loop_follows_the_reference_society(path):
    expected = expected_for(path)
    for steps in {1, 2, 5, len(expected) // 2, len(expected) - 1}:
        events = [event for event in read_keys(path).get("event", []) if event["step"] <= steps]
        found = compiled(path, steps=steps, event=events, credences=True).credences[0]
        np.testing.assert_allclose(found, expected[steps], rtol=0, atol=1e-7)
    measures = dict(zip(MEASURES, compiled(path).measures[0, 0, 0], strict=True))
    assert measures["polarization"] == pytest.approx(expected[-1].std(), abs=1e-7)
    assert measures["mean_credence"] == pytest.approx(expected[-1].mean(), abs=1e-7)


@pytest.mark.parametrize(("row", "slack"), ROWS)
def test_batches_agree_with_other_programs(row, slack):
    results = ("polarization", "polarization_se", "mean_credence", "mean_credence_se", "messages")
    keys = {key: value for key, value in row.items() if key not in results}
    found = lagado.run(keys, seed=1).summary.iloc[0]
    for measure in ("polarization", "mean_credence"):
        error = np.hypot(found[f"{measure}_se"], row[f"{measure}_se"])
        assert found[measure] == pytest.approx(row[measure], abs=4 * error + slack)
    assert found["messages"] == pytest.approx(row["messages"], rel=0.02)


@pytest.mark.parametrize("row", pd.read_csv(REFERENCE / "changing.csv").to_dict("records"), ids=range(6))
def test_changing_worlds_agree_with_a_separate_implementation(row):
    measures = [name for name in row if f"{name}_se" in row]
    keys = {key: value for key, value in row.items() if key.removesuffix("_se") not in measures}
    found = lagado.run(keys, seed=1, trials=6000).summary.iloc[0]
    for measure in measures:
        error = np.hypot(found[f"{measure}_se"], row[f"{measure}_se"])
        assert found[measure] == pytest.approx(row[measure], abs=4 * error), measure


def test_angeres_lone_inquirers():
    """Angere, "Knowledge in a Social Network" (2010 preprint), p. 9, cases (a) and (c).

    His priors are only drawn. These fit to about 0.005, but for one credence that he prints as 0.94.
    """
    printed = {
        1: ([0.24, 0.24], [0.56, 0.62]),
        5: ([0.18, 0.59], [0.36, 0.58]),
        10: ([0.0, 0.921], [0.19, 0.67]),
        50: ([0.0, 1.0], [0.04, 0.93]),
    }
    society = lagado.Society.from_file(REFERENCE / "societies" / "lone-inquirers.toml")
    for step, (credences, trusts) in printed.items():
        while society.steps < step:
            society.step()
        assert society.credences == pytest.approx(credences, abs=0.006)
        assert society.agent_table()["trust"].tolist() == pytest.approx(trusts, abs=0.006)
