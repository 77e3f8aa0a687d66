"""Ways to play a scenario, for the tests."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import lagado
from lagado.experiment.loop import Outcomes, run_trials
from lagado.planning import blueprint_of
from lagado.scenario import load_scenario

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
COMMAND = [sys.executable, "-m", "lagado"]


def on_mesa(file=None, **keys):
    """The credences at every step."""
    society = lagado.Society(file, **keys)
    rows = [society.credences]
    while society.running:
        society.step()
        rows.append(society.credences)
    return np.array(rows)


def finished(file=None, **keys):
    society = lagado.Society(file, **keys)
    society.run_model()
    return society


def compiled(file=None, trials=1, seed=1, every_step=False, credences=False, **keys):
    plan = blueprint_of(load_scenario(file, **keys)).plan
    outcomes = Outcomes.blank(plan, trials, every_step, credences)
    run_trials(plan, seed, 0, outcomes, np.empty(20_000))  # which only the smaller societies fit in
    return outcomes


def command(*words, cwd=None):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, cwd=cwd, check=False)
