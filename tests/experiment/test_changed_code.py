"""Trials made by two versions of some code never mix."""

import json
import linecache
import runpy

import pandas as pd
import pytest

import lagado
from lagado import InputError
from lagado.experiment.storage.fingerprint import fingerprint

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
