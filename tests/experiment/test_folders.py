"""Nothing is lost, and nothing is overwritten."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import lagado
from drivers import COMMAND, REFERENCE, command
from lagado import InputError, RunError

SMALL = {
    "agents": 5,
    "steps": 3,
    "trials": 40,
    "sweep": {"threshold": [0.6, 0.9]},
    "record": ["steps", "credences"],
}
TABLES = ("summary.csv", "trials.parquet", "steps.parquet", "credences.parquet")


def contents(folder, names=TABLES):
    return {name: (folder / name).read_bytes() for name in names}


def first_report(*arguments, **keys):
    reports = []
    lagado.run(*arguments, progress=lambda *report: reports.append(report), **keys)
    return reports[0] if reports else None


def saved_trials(folder):
    address = f"file:{folder}/unfinished.sqlite?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as journal:
        return journal.execute("SELECT sum(stop - first) FROM pieces").fetchone()[0] or 0
    return 0


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def test_a_folder_holds_enough_to_run_it_again(tmp_path):
    first = lagado.run(SMALL, network=nx.path_graph(["NA", "007", "é", "=1+1", "x"]), out=tmp_path / "first")
    lagado.run(tmp_path / "first", out=tmp_path / "again")
    assert contents(tmp_path / "again") == contents(tmp_path / "first")
    loaded = lagado.load(tmp_path / "first")
    pd.testing.assert_frame_equal(loaded.summary, first.summary)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "first/summary.csv"), first.summary)
    assert loaded.credences["agent"][:5].tolist() == ["NA", "007", "é", "=1+1", "x"]
    assert loaded.record["versions"]["lagado"] == lagado.__version__


def test_results_stored_in_format_1_open_whole(tmp_path):
    stored = REFERENCE.parent / "experiment" / "format-1"
    results = lagado.load(stored)
    written = pd.read_csv(stored / "summary.csv")
    pd.testing.assert_frame_equal(results.summary, written)
    assert (len(results.trials), len(results.steps), len(results.credences)) == (6, 18, 24)
    again = lagado.run(stored, out=tmp_path)
    pd.testing.assert_frame_equal(again.summary[written.columns], written)


def test_raising_trials_adds_only_the_new_ones(tmp_path):
    seed = lagado.run(SMALL, out=tmp_path / "grown").seed
    assert first_report(SMALL, out=tmp_path / "grown") is None
    assert first_report(SMALL, trials=100, out=tmp_path / "grown") == (80, 200)
    lagado.run(SMALL, trials=100, seed=seed, out=tmp_path / "whole")
    assert contents(tmp_path / "grown") == contents(tmp_path / "whole")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 4}, "steps differs"),
        ({"seed": 2}, "seed differs"),
        ({"record": []}, "record differs"),
        ({"sweep": {"threshold": [0.6]}}, "the sweep differs"),
        ({"trials": 10}, "already holds 40"),
    ],
)
def test_another_experiment_is_refused(tmp_path, change, message):
    lagado.run(SMALL, seed=1, out=tmp_path)
    before = contents(tmp_path, os.listdir(tmp_path))
    with pytest.raises(InputError, match=message):
        lagado.run(SMALL | {"seed": 1} | change, out=tmp_path)
    assert contents(tmp_path, os.listdir(tmp_path)) == before


@pytest.mark.parametrize(
    "body",
    [
        "return VALUE",
        "return TABLE['k']",
        "return self.listed[0]",
        "return keyword",
        "return Settings.value",
        "return sum(CONSTANT for _ in [0])",
        "return helper()",
    ],
)
def test_an_edited_agent_is_another_experiment(tmp_path, body):
    def defined(value):
        code = f"""
import lagado
TABLE, CONSTANT = {{"k": VALUE}}, VALUE
class Settings: value = VALUE
def helper(): return VALUE
class Edited(lagado.Inquirer):
    listed = [{"VALUE" if "listed" in body else 0}]
    def speak(self, *, keyword={"VALUE" if "keyword" in body else 0}): {body}
"""
        exec(code.replace("VALUE", str(value)), names := {"__name__": "mine"})
        return {"agents": 3, "steps": 1, "trials": 2, "agent_class": names["Edited"], "workers": 1}

    for _ in range(2):
        results = lagado.run(**defined(1), out=tmp_path)
    with pytest.raises(InputError, match="code of an agent class"):
        lagado.run(**defined(-1), out=tmp_path)
    with pytest.raises(InputError, match="Edited has changed"):
        results.replay(0)


def test_two_classes_with_one_name_are_refused():
    with pytest.raises(InputError, match="two classes"):
        lagado.run(trials=1, sweep={"agent_class": [type("Twin", (lagado.Inquirer,), {}) for _ in range(2)]})


def test_a_drawn_seed_is_kept_beside_a_cell_that_has_its_own(tmp_path):
    keys = {"agents": 3, "trials": 2, "sweep": {"case": [{"name": "a", "seed": 3}, {"name": "b"}]}}
    assert lagado.run(keys, out=tmp_path).trials.equals(lagado.run(keys, out=tmp_path).trials)
    with pytest.raises(InputError, match="direction cannot be changed"):
        lagado.run(tmp_path, direction="reversed")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("summary.csv", "mine", "other files"),
        ("experiment.json", "[1]", "not Lagado's"),
        ("experiment.json", json.dumps({"format": 99}), "Upgrade"),
    ],
)
def test_a_folder_of_other_files_is_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        lagado.run(SMALL, out=tmp_path)
    assert contents(tmp_path, os.listdir(tmp_path)) == {name: text.encode()}
    with pytest.raises(InputError, match="cannot use it"):
        lagado.run(SMALL, out=tmp_path / name)


@pytest.mark.parametrize("replacements", range(5))
def test_a_crash_between_any_two_files_loses_nothing(tmp_path, monkeypatch, replacements):
    lagado.run(SMALL, seed=1, out=tmp_path / "broken")
    allowed, replace = iter(range(replacements)), Path.replace

    def replace_or_crash(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_or_crash)
        lagado.run(SMALL, seed=1, trials=70, out=tmp_path / "broken")
    for name in ("broken", "whole"):
        lagado.run(SMALL, seed=1, trials=90, out=tmp_path / name)
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_killed_and_interrupted_runs_end_like_an_unbroken_one(tmp_path):
    words = ["run", "--set", "trials=20000", "--set", "sweep.agents=[50, 51]", "--workers", "1", "--out"]
    folder = tmp_path / "broken"
    for stop, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGKILL, -9)):
        before = saved_trials(folder)
        with subprocess.Popen([*COMMAND, *words, folder], stderr=subprocess.PIPE, text=True) as process:
            wait_for(lambda before=before: saved_trials(folder) > before + 1000, process)
            with pytest.raises(InputError, match="another run is writing"):
                lagado.run(out=folder)
            process.send_signal(stop)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
    with pytest.raises(InputError, match="has not finished"):
        lagado.load(folder)
    assert first_report(folder, out=shutil.copytree(folder, tmp_path / "copy"))[0] > 3000
    assert command(*words, folder).returncode == 0
    lagado.run(
        trials=20000, sweep={"agents": [50, 51]}, seed=lagado.load(folder).seed, out=tmp_path / "whole"
    )
    assert contents(folder, TABLES[:2]) == contents(tmp_path / "whole", TABLES[:2])


def test_a_full_disk_is_a_clear_error_and_the_run_can_carry_on(tmp_path):
    words = [*COMMAND, "run", "--set", "agents=3", "--set", "trials=30000", "--out", tmp_path]
    lagado.run(agents=3, trials=1)  # so that the compiled code is on disk before it fills

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    stopped = subprocess.run(words, capture_output=True, text=True, preexec_fn=small_disk, check=False)
    assert stopped.returncode == 1
    assert "disk full" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    subprocess.run(words, check=True)
    assert lagado.load(tmp_path).trials["trial"].tolist() == list(range(30_000))


def test_a_dead_worker_is_a_clear_error():
    class Doomed(lagado.Inquirer):
        def inquire(self):
            os._exit(1)

    with pytest.raises(RunError, match="worker process died"):
        lagado.run(agents=3, trials=4, agent_class=Doomed, workers=2)
