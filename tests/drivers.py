"""Ways to play a scenario, for the tests."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import lagado
from lagado.engine.blueprint import Blueprint
from lagado.engine.drawing.population import draw_society
from lagado.scenario import make_scenario, read_keys
from lagado.society.plumbing.reading.tables import Snapshot
from lagado.society.plumbing.trials import Trials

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
    """Asking for credences, or for every step, turns the shortcut off."""
    driver = Trials(make_scenario((read_keys(file) if file else {}) | keys | {"seed": seed}))
    assert driver.prepare() == []
    if not credences:
        return SimpleNamespace(measures=driver.measures(range(trials), every_step))
    rows = [(measures, final.credences) for measures, final in driver.finals(range(trials), every_step)]
    return SimpleNamespace(measures=np.array([row[0] for row in rows]), credences=[row[1] for row in rows])


def starts(trials=(0,), seed=1, **keys):
    """Each trial's society at step 0, without Mesa's objects. Each lasts until the next is asked for."""
    blueprint = Blueprint(make_scenario({"steps": 1} | keys))
    state = blueprint.new_state()
    for trial in trials:
        draw_society(state, seed, trial)
        yield Snapshot(state, blueprint)


def command(*words, cwd=None):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, cwd=cwd, check=False)
