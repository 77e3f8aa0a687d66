"""What is written in society/ is what runs, on both drivers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lagado
from drivers import finished
from lagado.engine import standard
from lagado.society import inquirer

PACKAGE = Path(lagado.__file__).parent
KEYS = {"agents": 12, "seed": 3}
SCRIPT = """
import json, sys, lagado
found = []
for keys in json.loads(sys.argv[1]):
    society = lagado.Society(**keys)
    society.run_model()
    print("lagado.run:", file=sys.stderr)
    results = lagado.run(trials=1, workers=1, progress=False, **keys)
    found.append([society.measures, results.trials.iloc[0].to_dict()])
print(json.dumps(found))
"""


def run_edited(folder, edits, script, *arguments):
    shutil.copytree(PACKAGE, folder / "lagado", ignore=shutil.ignore_patterns("__pycache__"))
    for name, old, new in edits:
        path = folder / "lagado" / "society" / name
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1
        path.write_text(text.replace(old, new), encoding="utf-8")
    words = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(words, env=os.environ | {"PYTHONPATH": str(folder)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def play_edited(folder, edits, *scenarios):
    """For each scenario: its measures through Society and through lagado.run, and what ran in Python."""
    done = run_edited(folder, edits, SCRIPT, json.dumps([KEYS | keys for keys in scenarios]))
    lines = [
        {line.split()[0] for line in part.splitlines() if "runs in Python" in line}
        for part in done.stderr.split("lagado.run:")[1:]
    ]
    return [
        (*measures, in_python) for measures, in_python in zip(json.loads(done.stdout), lines, strict=True)
    ]


def assert_both_give(expected, *found):
    for measures in found:
        assert {name: measures[name] for name in expected} == pytest.approx(expected, abs=1e-7, nan_ok=True)


def test_the_pins_are_those_of_the_model():
    pins = json.loads((PACKAGE / "engine" / "standard.json").read_bytes())
    assert standard.digests() == pins, (
        "society/ has changed. Bring the engine's copies into line (docs/code.md lists them), "
        "and then renew the pins: python -m lagado.engine.standard"
    )


def test_a_replaced_helper_takes_effect(monkeypatch):
    monkeypatch.setattr(inquirer, "opinion", lambda speaker, link: lagado.SILENT)
    assert finished(**KEYS).measures["messages"] == 0
    assert lagado.run(trials=2, **KEYS).summary["messages"].item() == 0


def test_a_method_given_to_one_agent_takes_effect():
    society = lagado.Society(**KEYS)
    society.agent(0).weigh = lambda source, report: 1
    start = society.credences
    society.run_model()
    assert np.flatnonzero(np.isclose(society.credences, start, rtol=0, atol=1e-12)).tolist() == [0]


@pytest.mark.slow
def test_edited_equations_and_phases_stay_compiled(tmp_path):
    class Edited(lagado.Inquirer):
        def say(self, link):
            return self.leaning

        def likelihood(self, reliability, right, wrong):
            return 1 + super().likelihood(reliability, right, wrong)

    edits = [
        ("inquirer.py", "return reliability * right", "return 1 + reliability * right"),
        ("inquirer.py", "speaker.leaning * sure_enough", "speaker.leaning"),
        ("model.py", "note_evidence, unfollow)", "note_evidence)"),
    ]
    for *found, in_python in play_edited(tmp_path, edits, {}, {"unfollow_below": 0.5}):
        assert_both_give(finished(agent_class=Edited, **KEYS).measures, *found)
        assert not in_python


@pytest.mark.slow
def test_an_edited_measure_and_trust_rule_take_effect(tmp_path):
    edits = [
        ("measures.py", "abs(agent.credence_in(P) - agent.credence_in(NOT_P))", "abs(agent.log_odds)"),
        ("trust_rules.py", "        pass", "        Expectation.learn(agent, source, report)"),
    ]
    society = finished(**KEYS | {"agents": 40})
    expected = society.measures | {"extremity": np.abs(society.log_odds).mean()}
    usual, fixed = play_edited(tmp_path, edits, {"agents": 40}, {"agents": 40, "trust_update": "fixed"})
    assert_both_give(expected, *usual[:2], *fixed[:2])
    assert (usual[2], fixed[2]) == (set(), {"Fixed.learn"})


@pytest.mark.slow
def test_edited_loops_run_in_python(tmp_path):
    class Edited(lagado.Inquirer):
        def say(self, link):
            return -super().say(link)

        def weigh(self, source, report):
            return super().weigh(source, report) ** 0.5

        def likelihood(self, reliability, right, wrong):
            return 1

        def reflect(self, for_p, against_p):
            self.log_odds += 0.1

    edits = [
        ("inquirer.py", "[self.say(link) for", "[-self.say(link) for"),
        ("inquirer.py", "self.log_odds += sum(", "self.log_odds += 0.5 * sum("),
        ("inquirer.py", "self.for_each_report(rule.learn)", "pass"),
        ("inquirer.py", "self.reflect(for_p, against_p)", "self.log_odds += 0.1"),
        ("model.py", "in PHASES:", "in PHASES[:-1]:"),
    ]
    ((*found, in_python),) = play_edited(tmp_path, edits, {"unfollow_below": 0.55})
    assert_both_give(finished(agent_class=Edited, **KEYS).measures, *found)
    loops = ("speak", "update", "update_credence", "update_trust")
    assert in_python == {"Society.step", *(f"Inquirer.{name}" for name in loops)}


@pytest.mark.slow
def test_a_measure_in_ordinary_python_a_new_parameter_and_an_edited_event_take_effect(tmp_path):
    class Edited(lagado.Inquirer):
        def weigh(self, source, report):
            return super().weigh(source, report) ** 0.5

    declared = "    from lagado import Parameter\n\n    damping = Parameter(0.5)\n\n    # The equations."
    edits = [
        ("inquirer.py", "    # The equations.", declared),
        ("inquirer.py", "source.trust / source.distrust", "(source.trust / source.distrust) ** self.damping"),
        ("measures.py", "group.leaning_to(P) / group.size", "np.median([each.credence for each in group])"),
        ("events.py", "picks(state, change, agent):", "agent < 3:"),
    ]
    event = {"step": 5, "reveal": True}
    ((*found, in_python),) = play_edited(tmp_path, edits, {"event": [event]})
    society = finished(agent_class=Edited, event=[event | {"who": [0, 1, 2]}], **KEYS)
    assert_both_give(society.measures | {"believers": np.median(society.credences)}, *found)
    assert in_python == {"measures.py"}


@pytest.mark.slow
def test_an_edit_to_the_step_takes_effect_in_respond(tmp_path):
    forget = "def forget(society):\n    for agent in society.agents:\n        agent.log_odds /= 2\n\n\n"
    edits = [
        ("model.py", "PHASES = (", forget + "PHASES = ("),
        ("model.py", "unfollow)", "unfollow, forget)"),
        ("model.py", 'do("update")', 'do("update")\n        forget(self)'),
    ]
    script = """
import lagado
reports = [{"step": 1, "source": "inquiry", "report": lagado.P}]
print(lagado.respond(reports, inquiry_trust=16 / 17)["credence"].iloc[-1])
"""
    assert float(run_edited(tmp_path, edits, script).stdout) == pytest.approx(2 / 3)  # odds of ∜16


def test_a_class_that_is_added_to_the_ready_made_ones_has_its_parameters(tmp_path):
    added = "class Shy(Inquirer):\n    shyness = Parameter(0.25)\n\n\nclass Averager("
    script = """
from lagado import Society
from lagado.scenario import make_scenario
print(*make_scenario({"agent_class": "Shy", "shyness": 0.5}).parameter_names)
"""
    assert run_edited(tmp_path, [("ready_made.py", "class Averager(", added)], script).stdout == "shyness\n"
