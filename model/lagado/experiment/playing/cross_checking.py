"""The last net under the compiler: a run of a user's class also plays a few first steps in Python."""

import time
from collections.abc import Sequence

import numpy as np

from lagado.errors import InputError
from lagado.experiment.playing.jobs import cells_by_code
from lagado.scenario import Scenario, for_trial, make_scenario
from lagado.society.measures import measure_columns
from lagado.society.model import Society
from lagado.society.plumbing.methods import agent_class_of, own_equations
from lagado.society.plumbing.trials import GAVE_UP, IN_PYTHON, Trials

_TRIALS, _STEPS = 3, 5
_SECONDS = 0.5  # for a whole sweep. No step is begun after that.
_SMALL = 3_000  # sources. With more, one step of a slow class may take Python over a second.
_LARGEST = 30_000  # With more, one step of any class may.
_TOLERANCE = 1e-6


def cross_check(scenarios: Sequence[Scenario]) -> None:
    """Classes for which the two drivers differ will run in Python."""
    mixes = [[scenarios[cell] for cell in cells] for cells in cells_by_code(scenarios)]
    mixes = [mix for mix in mixes if _own_code_in(mix[0])]
    for mix in mixes:
        small = _up_to(_SMALL, mix) or _up_to(_SMALL, _with_fewer_agents(mix[0])) or _up_to(_LARGEST, mix)
        places = np.linspace(0, len(small) - 1, _TRIALS if small else 0).round()
        _check([small[int(place)] for place in places], _SECONDS / len(mixes))


def _up_to(size: int, scenarios: list[Scenario]) -> list[Scenario]:
    return [each for each in scenarios if each.most_sources <= size]


def _with_fewer_agents(scenario: Scenario) -> list[Scenario]:
    """Empty if its network or its groups fix their number."""
    try:
        return [make_scenario(scenario.checked_keys() | {"agents": 50})]
    except InputError:
        return []


def _own_code_in(scenario: Scenario) -> list[type]:
    """Its classes that have equations of their own. What an earlier run found of them is forgotten."""
    classes = [*filter(own_equations, map(agent_class_of, scenario.agent_classes))]
    for cls in classes:
        IN_PYTHON.pop(cls, None)
    return classes


def _check(scenarios: list[Scenario], seconds: float) -> None:
    reasons: list[str | None] = []
    for trial, given in enumerate(scenarios):
        seed = given.seed or 0
        start = given.model_copy(update={"seed": seed, "steps": min(_STEPS, given.steps)})
        scenario = for_trial(start, seed, trial)
        if (trials := Trials(scenario)).prepare():
            return
        began = time.perf_counter()
        reasons.append(_difference(scenario, trials, trial, began + seconds))
        if (seconds := seconds - (time.perf_counter() - began)) < 0:
            break
    differences = [each for each in reasons if each and each != GAVE_UP]
    if differences or (reasons and all(reasons)):
        IN_PYTHON.update(dict.fromkeys(trials.with_own_equations, [*differences, GAVE_UP][0]))


def _difference(scenario: Scenario, trials: Trials, trial: int, deadline: float) -> str | None:
    compiled = trials.compiled_measures(range(trial, trial + 1), every_step=True)
    if not len(compiled):
        return GAVE_UP
    society, names = Society(scenario, trial=trial), measure_columns(scenario.group_names)
    for step in range(1, scenario.steps + 1):
        try:
            society.step()
        except Exception as error:  # The run itself will raise it, if it has this trial.
            return f"only Python raised {type(error).__name__} in step {step} of a test trial"
        for name, expected, value in zip(
            names, society.measure_row(), compiled[0, step].ravel(), strict=True
        ):
            if not np.isclose(value, expected, _TOLERANCE, _TOLERANCE, equal_nan=True):
                return (
                    f"its {name} in step {step} of a test trial was {expected:.7g} there, "
                    f"and {value:.7g} compiled"
                )
        if time.perf_counter() > deadline:
            break
    return None
