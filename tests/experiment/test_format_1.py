"""Folders written by Lagado 0.1.0. `unfinished` had 2 trials a cell, and was stopped on its way to 5."""

import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import lagado
from lagado import InputError
from lagado.cli.display import print_summary
from lagado.experiment.plots import figures_of

STORED = Path(__file__).parent / "format-1"
TABLES = ("trials", "steps", "credences")
UNFINISHED = {
    "network": nx.path_graph(4),
    "steps": 2,
    "seed": 1,
    "sweep": {"threshold": [0.6, 0.9]},
    "record": ["steps", "credences"],
    "group": [{"name": "few", "count": 2}],
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def assert_has_todays_trials(old, new, rows="trial >= 0"):
    for name in TABLES:
        stored, expected = getattr(old, name), getattr(new, name).query(rows).reset_index(drop=True)
        if name == "credences":
            expected["agent"] = expected["agent"].astype(str)
        pd.testing.assert_frame_equal(stored, expected[stored.columns], rtol=0, atol=1e-9)


def test_a_finished_folder_opens_whole(capsys):
    results = lagado.load(STORED / "finished")
    written = pd.read_csv(STORED / "finished/summary.csv")
    pd.testing.assert_frame_equal(results.summary.filter(regex="(?<!_n)$"), written)
    for name in TABLES:
        pd.testing.assert_frame_equal(
            getattr(results, name), pd.read_parquet(STORED / f"finished/{name}.parquet")
        )
    assert len(list(figures_of(results, ["brier"]))) == 2
    print_summary(results)
    assert "6 trials in 2 cells" in capsys.readouterr().out
    society = results.replay(2, 1)
    society.run_model()
    assert society.measures["brier"] == pytest.approx(results.trials["brier"].iloc[-1])
    assert_has_todays_trials(results, lagado.run(STORED / "finished"))


def test_a_finished_folder_is_left_as_it_is_until_it_grows(tmp_path):
    folder = shutil.copytree(STORED / "finished", tmp_path / "r")
    lagado.run(folder, out=folder)
    assert contents(folder) == contents(STORED / "finished")
    for trials in (4, 6):
        grown = lagado.run(folder, trials=trials, out=folder)
    assert_has_todays_trials(grown, lagado.run(STORED / "finished", trials=6))
    assert list(grown.trials) == list(pd.read_parquet(STORED / "finished/trials.parquet"))
    assert (grown.record["format"], grown.record["earlier_versions"][0]["lagado"]) == (3, "0.1.0")


def test_an_unfinished_folder_opens_with_the_trials_that_it_has():
    with pytest.warns(UserWarning, match="8 of 10 trials"):
        results = lagado.load(STORED / "unfinished")
    assert_has_todays_trials(results, lagado.run(UNFINISHED, trials=5), "cell == 0 or trial < 3")


@pytest.mark.parametrize("trials", [2, 4, 5])
def test_an_unfinished_folder_is_carried_on(tmp_path, trials):
    folder = shutil.copytree(STORED / "unfinished", tmp_path / "r")
    lagado.run(UNFINISHED, trials=trials, out=folder)
    assert_has_todays_trials(lagado.load(folder), lagado.run(UNFINISHED, trials=trials))


def test_the_old_laputa_network_opens_and_never_mixes_with_the_new(tmp_path):
    folder = shutil.copytree(STORED / "laputa", tmp_path / "r")
    results = lagado.load(folder)
    assert len(results.trials) == 3
    with pytest.raises(InputError, match=r"trial differs.*laputa\(d\)"):
        results.replay(0)
    assert len(results.replay(0, check=False).credences) == 12
    with pytest.raises(InputError, match=r"trials differ.*laputa\(d\)"):
        lagado.run(folder, trials=9, out=folder)
    assert contents(folder) == contents(STORED / "laputa")
