import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import lagado
from drivers import ROOT, command
from lagado.cli.display import print_summary, with_error
from lagado.scenario import read_keys
from lagado.scenario.sweep import make_experiment
from lagado.studies.pallavicini import READINGS


def test_run_prints_a_table_and_writes_the_files(tmp_path):
    (tmp_path / "mine.toml").write_text('agents = 9\n[[group]]\nname = "[bold]=x"\ncount = 2\n')
    done = command(
        "run",
        "mine.toml",
        "--set",
        "trials=50",
        "--set",
        "threshold=uniform(0.6, 1)",
        "--out",
        "r",
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    summary = pd.read_csv(tmp_path / "r/summary.csv").iloc[0]
    assert with_error(summary["polarization"], summary["polarization_se"]) in done.stdout
    assert "[bold]=x" in done.stdout
    assert list(pd.read_parquet(tmp_path / "r/trials.parquet"))[:3] == ["cell", "trial", "polarization"]


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        (["run", "bad.toml"], ["bad.toml", "treshold", "'threshold'"]),
        (["run", "--set", "inquiry_trust=1"], ["inquiry_trust", "0.999"]),
        (["run", "--set", "agents"], ["KEY=VALUE"]),
        (["run", "--set", "workers=2"], ["workers", "no such key"]),
        (["run", "--set", "agent_class=Mine"], ["Mine", "--agents"]),
        (["run", "--agents", "20"], ["--set agents=N"]),
        (["run", "--workers", "0"], ["workers"]),
        (["run", "absent.toml"], ["absent.toml"]),
        (["plot", "."], ["experiment.json"]),
    ],
)
def test_bad_input_exits_with_2_and_its_mend(tmp_path, words, parts):
    (tmp_path / "bad.toml").write_text("treshold = 0.7")
    done = command(*words, cwd=tmp_path)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert all(part in done.stderr for part in parts), done.stderr


def test_help_imports_nothing_heavy():
    script = (
        "import sys, lagado.cli; print(*{'numpy', 'numba', 'mesa', 'pandas', 'solara'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.parametrize(
    ("mean", "error", "text"),
    [
        (0.49241, 0.0013, "0.4924 ± 0.0013"),
        (15288.5, 31, "15288 ± 31"),
        (0.5, np.nan, "0.5000"),
        (np.nan, 0, "undefined"),
    ],
)
def test_a_mean_is_shown_to_the_precision_of_its_error(mean, error, text):
    assert with_error(mean, error) == text


def test_the_table_shows_the_gain_and_how_many_trials_a_mean_rests_on(capsys):
    results = lagado.run(agents=3, trials=40, seed=1)
    print_summary(results)
    defined = results.trials["trust_in_opponents"].count()
    assert 1 < defined < 40
    assert re.search(rf"trust_in_opponents .* \(in {defined} trials\)", capsys.readouterr().out)
    results = lagado.run(agents=3, trials=40, seed=1, sweep={"steps": [2, 9]})
    print_summary(results)
    gains = results.trials.query("cell == 1")["veritistic_value_change"]
    assert with_error(gains.mean(), gains.sem()) in capsys.readouterr().out


def test_plot_and_compare_read_a_folder(tmp_path):
    cases = [{"name": "$x^$ _a", "threshold": 0.6}, {"name": "=1+1", "threshold": 0.9}]
    results = lagado.run(agents=4, steps=2, trials=30, sweep={"case": cases}, out=tmp_path)
    assert "'=1+1" in (tmp_path / "summary.csv").read_text()
    assert command("plot", tmp_path, "--measure", "brier").returncode == 0
    for ending, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        assert (tmp_path / f"figures/brier.{ending}").read_bytes().startswith(start)
    gap = results.difference(1, 0).loc["messages"]
    assert with_error(gap["difference"], gap["se"]) in command("compare", tmp_path, 1, 0).stdout
    assert "'brier'" in command("plot", tmp_path, "--measure", "briar").stderr


def test_the_study_file_is_the_papers_design():
    cells = make_experiment(read_keys(ROOT / "batch/pallavicini.toml")).cells
    assert len(cells) == 285
    lows = sorted({cell.labels["low"] for cell in cells})
    np.testing.assert_allclose(lows, 0.1 + 0.7 * np.arange(19) / 18)
    assert all(cell.labels["high"] - cell.labels["low"] == pytest.approx(0.1) for cell in cells)
    last = cells[-1].scenario.to_keys()
    assert (last["trials"], last["starting_belief"]) == (20_000, "normal(0.75, 0.15)")
    assert last["inquiry_trust"] == "normal(uniform(0.8, 0.9), 0.2)"
    assert last["communication_trust"] == "normal(uniform(0.5, 0.6), 0.2)"


def test_reproduce_pallavicini(tmp_path):
    done = command("reproduce", "pallavicini", "--trials", 20, "--reading", "laputa", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert len(summary) == 285
    assert summary["polarization"][0] == pytest.approx(0.495, abs=0.01)
    assert lagado.load(tmp_path).record["scenario"].items() >= READINGS["laputa"].items()
    assert len(list((tmp_path / "figures").glob("*.png"))) == 6
