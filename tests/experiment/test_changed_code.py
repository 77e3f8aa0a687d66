"""Trials made by two versions of some code never mix."""

import json
import linecache
import runpy
import sys
import types

import pandas as pd
import pytest

import lagado
from lagado import InputError
from lagado.experiment.storage.fingerprint import fingerprint
from lagado.experiment.storage.loaded_code import differ, digests_of
from lagado.society.plumbing.on_mesa.stepping import SteppingSociety

SMALL = {"agents": 4, "steps": 2, "trials": 3, "seed": 1, "workers": 1}
SOURCE = """
import functools, types, lagado, pandas
SETTINGS, SERIES = types.SimpleNamespace(value=VALUE), pandas.Series([VALUE])
PARTIAL = functools.partial(int, VALUE)
class Edited(lagado.Inquirer):
    listed = [VALUE]
    def speak(self):
        return BODY
"""


def defined(path, body, value=1):
    path.write_text(SOURCE.replace("BODY", body).replace("VALUE", str(value)))
    linecache.clearcache()
    return runpy.run_path(str(path))["Edited"]


@pytest.mark.parametrize("body", ["VALUE", "SETTINGS.value", "PARTIAL()", "SERIES[0]", "self.listed[0]"])
def test_an_edited_agent_is_refused(tmp_path, body):
    folder = tmp_path / "r"
    for trials in (2, 3):
        lagado.run(**SMALL | {"trials": trials}, agent_class=defined(tmp_path / "mine.py", body), out=folder)
    assert lagado.load(folder).replay(0).steps == 0
    edited = defined(tmp_path / "mine.py", body, -1)
    for trials in (3, 5):
        with pytest.raises(InputError, match=r"code of Edited differs|Edited has changed"):
            lagado.run(**SMALL | {"trials": trials}, agent_class=edited, out=folder)
    with pytest.raises(InputError, match="Edited has changed"):
        lagado.load(folder).replay(0)
    assert len(lagado.load(folder).trials) == 3


def test_a_fingerprint_follows_the_code_and_not_its_comments_or_the_python(tmp_path):
    def hashed(body):
        return fingerprint(defined(tmp_path / "mine.py", body))

    assert hashed("1") == hashed("1  # always p\n\n") != hashed("1 if self.credence < 1 else 0")
    assert hashed('len(f"{self.name!r:>3} {{x}}")') == "5c62399b4d7b7dac"  # on 3.11 and 3.13 alike
    assert fingerprint(lambda final: 1) is None


def test_the_trials_decide_whether_another_version_carries_on(tmp_path):
    keys = SMALL | {"trials": 24, "out": tmp_path}
    stored = lagado.run(**keys).trials
    record = json.loads((tmp_path / "experiment.json").read_text())
    record["versions"]["lagado"] = "7.0"
    (tmp_path / "experiment.json").write_text(json.dumps(record))

    stored.assign(brier=stored["brier"] + 0.001).to_parquet(tmp_path / "trials.parquet")
    with pytest.raises(InputError, match="trial 0 of cell 0 differs when it is played again: brier"):
        lagado.run(**keys | {"trials": 30})

    stored.loc[5, "brier"] += 0.001  # as one chaotic trial might
    stored.to_parquet(tmp_path / "trials.parquet")
    grown = lagado.run(**keys | {"trials": 30})
    pd.testing.assert_frame_equal(grown.trials[:24], stored)
    assert grown.replay(4).trial == 4
    with pytest.raises(InputError, match="trial 5 of cell 0 differs"):
        grown.replay(5)


# Each edit changes no trial of so small a run, so that playing some again cannot find it.
HIDDEN = """
import argparse, dataclasses, functools, lagado, networkx, numpy
LIMIT, ARGS = EDIT[0], argparse.Namespace(limit=EDIT[1], trials=TRIALS)
TABLE, BY_SIDE = numpy.array([EDIT[2], 1.0]), {1: EDIT[3]}

@dataclasses.dataclass
class Settings:
    limit: float = EDIT[4]

@functools.cache
def helper(count, limit=EDIT[5]):
    return count > limit or count > HELPER

class Careful(lagado.Inquirer):
    limit, settings = EDIT[6], Settings()
    spare = lagado.Parameter(0, most=EDIT[7])

    @property
    def most(self):
        return PROPERTY

    def update(self):
        limits = LIMIT, ARGS.limit, TABLE[0], BY_SIDE[1], self.settings.limit, self.limit, self.most
        if len(self.sources) < min(limits) and not helper(0):
            super().update()

def above(limit):
    return lambda final: (final.log_odds > limit).mean()

KEYS = {
    "agent_class": Careful,
    "network": lambda rng: networkx.complete_graph(min(4, NETWORK)),
    "measures": {"sure": lambda final: (final.log_odds > LAMBDA).mean(), "surer": above(EDIT[8])},
}
"""
PLACES = [*(f"EDIT[{place}]" for place in range(9)), "HELPER", "PROPERTY", "NETWORK", "LAMBDA"]


def with_an_edit(edited=None, trials=2, comment=""):
    """As from a console, which keeps no source."""
    source = HIDDEN.replace("TRIALS", str(trials)).replace("        if len", f"{comment}        if len")
    for place in PLACES:
        source = source.replace(place, "901" if place == edited else "900")
    exec(source, names := {"__name__": "__main__"})
    return names["KEYS"] | {"steps": 2, "trials": trials, "seed": 1, "workers": 1}


def test_whatever_the_code_uses_counts(tmp_path):
    lagado.run(**with_an_edit(), out=tmp_path)
    for place in PLACES:
        with pytest.raises(InputError, match=r"the code of (Careful|sure|.*lambda).* differs"):
            lagado.run(**with_an_edit(place), out=tmp_path)
    assert len(lagado.run(**with_an_edit(trials=3, comment="        # Why.\n\n"), out=tmp_path).trials) == 3


AGENT = "class Mine(lagado.Inquirer):\n {}\n def reflect(self, f, a): {}"
RULE = "class Rule:\n rate = EDIT\n def update(self, agent): agent.credence = self.rate\nrule = Rule()\n"
READER = "THING = {}\nMine = lambda final: THING"


@pytest.mark.parametrize(
    "source",
    [
        AGENT.format("rate = EDIT", "self.rate *= 0.9"),
        AGENT.format("rate = EDIT", "self.rate = sum(self.rate for _ in self.sources)"),
        AGENT.format("rate = lagado.Parameter(EDIT)", "self.rate += 1"),
        AGENT.format("grudge = lagado.LinkParameter(EDIT)", "self.inquiry.grudge = 1"),
        "rate = EDIT\n" + AGENT.format("", "self.rate += rate"),
        AGENT.format("", "her_rules.update(self)"),
        RULE + AGENT.format("", "rule.update(self)"),
        READER.format("interpolate.CubicSpline([0, 1], [0, EDIT])"),
        READER.format("numpy.polynomial.Polynomial([0, EDIT])"),
        READER.format("[stats.norm, stats.cauchy][EDIT - 1](0, 1)"),
        READER.format("slice(EDIT)"),
    ],
)
def test_these_count_too(source, monkeypatch):
    def digests(edit):
        monkeypatch.setitem(sys.modules, "her_rules", rules := types.ModuleType("her_rules"))
        exec(f"def update(agent): agent.credence = 0.{edit}", vars(rules))
        imports = "import her_rules, lagado, numpy\nfrom scipy import interpolate, stats\n"
        exec(imports + source.replace("EDIT", edit), names := {"__name__": "__main__"})
        return digests_of(names["Mine"])

    assert not differ(digests("1"), digests("1"))
    assert differ(digests("1"), digests("2"))


def test_so_does_a_network_function_in_a_package_that_she_has_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "hers", hers := types.ModuleType("hers"))
    hers.__file__, found = "/lib/site-packages/hers.py", []
    for size in (4, 5):
        exec(f"def network(rng): return {size}", vars(hers))
        found.append(digests_of([hers.network]))
    assert differ(*found)


class Counter:
    def __init__(self):
        self.calls = 0

    def __call__(self, final):
        self.calls += 1
        return 0


def test_what_the_code_changes_as_it_runs_does_not_count(tmp_path):
    seen, known, calls = [], {}, 0

    def highest(final):
        nonlocal calls
        calls += 1
        seen.append(calls)
        known[calls] = final.credences.max()
        return known[calls]

    measures = {"highest": highest, "counted": Counter()}
    for trials in (2, 3):
        results = lagado.run(**SMALL | {"trials": trials}, measures=measures, out=tmp_path)
    assert len(results.trials) == 3


def test_a_change_to_the_model_counts(tmp_path, monkeypatch):
    lagado.run(**SMALL, out=tmp_path)
    standard = lagado.Inquirer.inquire
    monkeypatch.setattr(lagado.Inquirer, "inquire", lambda self: standard(self))
    with pytest.raises(InputError, match=r"the code of Inquirer\.inquire differs"):
        lagado.run(**SMALL, out=tmp_path)


def test_a_folder_that_has_only_the_hash_of_the_source_carries_on(tmp_path):
    lagado.run(**with_an_edit(), out=tmp_path)
    record = json.loads((tmp_path / "experiment.json").read_text())
    del record["loaded_code"], record["edits"]
    (tmp_path / "experiment.json").write_text(json.dumps(record))
    assert len(lagado.run(**with_an_edit(trials=3), out=tmp_path).trials) == 3


def test_replay_checks_the_society_that_it_returns(monkeypatch):
    results = lagado.run(**SMALL)
    monkeypatch.setattr(
        SteppingSociety, "draw_luck", lambda self: setattr(self.state, "step", self.state.step + 1)
    )
    with pytest.raises(InputError, match="trial 1 of cell 0 differs"):
        results.replay(1)
