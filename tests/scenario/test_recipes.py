"""The recipes' files. The test of the docs runs their commands."""

import runpy

import pytest
from scipy.stats import binom

import lagado
from drivers import ROOT

RECIPES = ROOT / "batch/recipes"


def test_a_silent_jury_follows_condorcets_theorem():
    sweep = {"agents": [1, 5], "jurors": [{"name": "silent", "communication_chance": 0}]}
    summary = lagado.run(RECIPES / "jury.toml", sweep=sweep).summary
    one = binom.sf(7, 15, 0.6)
    assert summary["majority"].tolist() == pytest.approx([one, binom.sf(2, 5, one)], abs=0.02)


def test_isolation_is_best_at_laputas_threshold_and_worst_at_a_high_one():
    summary = lagado.run(RECIPES / "networks.toml", trials=500, record=[]).summary
    values = summary.pivot_table("veritistic_value", "network", "threshold")
    assert (values["0.500001"].idxmax(), values["0.8"].idxmin()) == ("none", "none")


def test_the_sensitivity_analysis_prints_and_draws(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(RECIPES / "sensitivity.py"))["main"](5)
    assert "trust_in_others" in capsys.readouterr().out
    assert (tmp_path / "sensitivity.png").stat().st_size > 0
