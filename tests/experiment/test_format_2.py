"""Folders written by Lagado 0.2.0, and names that it left to users. `unfinished` was stopped early."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import lagado
from lagado import InputError

STORED = Path(__file__).parent / "format-2"
HERS = {"alignment": lambda final: final.credences.max()}


def assert_has_todays_trials(old, new):
    for name in ("trials", "steps", "agents"):
        stored = getattr(old, name)
        pd.testing.assert_frame_equal(stored, getattr(new, name)[stored.columns], rtol=0, atol=1e-9)


def test_a_finished_folder_opens_whole():
    results = lagado.load(STORED / "finished")
    pd.testing.assert_frame_equal(results.summary, pd.read_csv(STORED / "finished/summary.csv"))
    assert results.events["step"].tolist() == [2, 2]
    assert "Lagado 0.2.0" in results.methods()
    assert results.replay(2, 1).trial == 2
    again = lagado.run(STORED / "finished")
    assert_has_todays_trials(results, again)
    assert {"ideal_value", "alignment[few]"} <= set(again.trials) - set(results.trials)


@pytest.mark.parametrize("name", ["finished", "unfinished"])
def test_a_folder_carries_on_with_the_measures_that_it_has(tmp_path, name):
    folder = shutil.copytree(STORED / name, tmp_path / "r")
    for trials in (7, 8):
        grown = lagado.run(folder, trials=trials, out=folder)
    assert list(grown.summary) == list(pd.read_csv(STORED / "finished/summary.csv"))
    assert_has_todays_trials(grown, lagado.run(STORED / "finished", trials=8))


def test_a_measure_or_swept_name_of_hers_keeps_its_meaning(tmp_path):
    folder = shutil.copytree(STORED / "own-names", tmp_path / "r")
    assert lagado.load(folder).replay(1).trial == 1
    grown = lagado.run(folder, trials=5, out=folder, measures=HERS)
    anew = lagado.run(folder, measures=HERS)
    for results in (grown, anew):
        highest = results.agents.groupby(["cell", "trial"])["credence"].max()
        assert results.trials["alignment"].tolist() == highest.tolist()
        assert results.summary["ideal_value"].tolist() == [0.5, 1]
    assert list(anew.summary) == list(grown.summary)
    assert anew.replay(4, 1).trial == 4
    with pytest.raises(InputError, match="'brier' is a column"):
        lagado.run(measures={"brier": len})


def test_her_own_averager_is_never_taken_for_the_ready_made_one():
    assert lagado.load(STORED / "own-class").summary["mean_credence"][0] == 0.25
    line = [sys.executable, "-m", "lagado", "run", STORED / "own-class"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, "class of your own called Averager" in done.stderr) == (2, True)
