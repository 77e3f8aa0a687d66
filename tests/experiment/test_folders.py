"""Nothing is lost, and nothing is overwritten."""

import gc
import json
import os
import pickle
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import lagado
from drivers import COMMAND, command
from lagado import InputError, RunError

SMALL = {
    "agents": 5,
    "steps": 3,
    "trials": 8,
    "sweep": {"threshold": [0.6, 0.9]},
    "record": ["steps", "credences", "agents", "links", "network"],
}
TABLES = (
    "summary.csv",
    "trials.parquet",
    "steps.parquet",
    "credences.parquet",
    "agents.parquet",
    "links.parquet",
)


def contents(folder, names=TABLES):
    return {name: (folder / name).read_bytes() for name in names}


def first_report(*arguments, **keys):
    reports = []
    lagado.run(*arguments, progress=lambda *report: reports.append(report), **keys)
    return reports[0] if reports else None


def saved_trials(folder):
    address = f"file:{folder}/unfinished.sqlite?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as journal:
        return (
            journal.execute("SELECT sum(stop - first) FROM batches WHERE name = 'trials'").fetchone()[0] or 0
        )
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


def test_raising_trials_adds_only_the_new_ones(tmp_path):
    seed = lagado.run(SMALL, out=tmp_path / "grown").seed
    assert first_report(SMALL, out=tmp_path / "grown") is None
    assert first_report(SMALL, trials=20, out=tmp_path / "grown") == (16, 40)
    lagado.run(SMALL, trials=20, seed=seed, out=tmp_path / "whole")
    assert contents(tmp_path / "grown") == contents(tmp_path / "whole")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 4}, "steps differs"),
        ({"seed": 2}, "seed differs"),
        ({"record": []}, "record differs"),
        ({"sweep": {"threshold": [0.6]}}, "the sweep differs"),
        ({"trials": 5}, "already holds 8"),
    ],
)
def test_another_experiment_is_refused(tmp_path, change, message):
    lagado.run(SMALL, seed=1, out=tmp_path)
    before = contents(tmp_path, os.listdir(tmp_path))
    with pytest.raises(InputError, match=message):
        lagado.run(SMALL | {"seed": 1} | change, out=tmp_path)
    assert contents(tmp_path, os.listdir(tmp_path)) == before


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


@pytest.mark.parametrize("replacements", range(7))
def test_a_crash_between_any_two_files_loses_nothing(tmp_path, monkeypatch, replacements):
    lagado.run(SMALL, seed=1, out=tmp_path / "broken")
    allowed, replace = iter(range(replacements)), Path.replace

    def replace_or_crash(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_or_crash)
        lagado.run(SMALL, seed=1, trials=11, out=tmp_path / "broken")
    for name in ("broken", "whole"):
        lagado.run(SMALL, seed=1, trials=14, out=tmp_path / name)
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def hear_ctrl_c():
    """Whatever a shell starts in the background ignores it, and so would the run."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_killed_and_interrupted_runs_end_like_an_unbroken_one(tmp_path):
    words = ["run", "--set", "trials=14000", "--set", "sweep.agents=[50, 51]", "--workers", "1", "--out"]
    folder = tmp_path / "broken"
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        before = saved_trials(folder)
        with subprocess.Popen(
            [*COMMAND, *words, folder], stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
        ) as process:
            wait_for(lambda before=before: saved_trials(folder) > before + 1000, process)
            with pytest.raises(InputError, match="another run is writing"):
                lagado.run(out=folder)
            with pytest.warns(UserWarning, match="has not finished"):
                assert len(lagado.load(folder).trials) > before + 1000
            process.send_signal(stop)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
    with pytest.warns(UserWarning, match="has not finished"):
        assert len(lagado.load(folder).trials) == saved_trials(folder)
    keys, saved = {"trials": 14000, "sweep": {"agents": [50, 51]}}, saved_trials(folder)
    assert first_report(**keys, out=folder) == (saved, 28000)
    lagado.run(**keys, seed=lagado.load(folder).seed, out=tmp_path / "whole")
    assert contents(folder, TABLES[:2]) == contents(tmp_path / "whole", TABLES[:2])


def test_a_run_with_no_folder_gives_the_same_files_when_its_trials_outgrow_memory(tmp_path, monkeypatch):
    lagado.run(SMALL, seed=1, out=tmp_path)
    for held_bytes in (0, 20_000, 2**30):
        monkeypatch.setattr("lagado.experiment.storage.journal._HELD_BYTES", held_bytes)
        results = lagado.run(SMALL, seed=1)
        assert contents(results.folder) == contents(tmp_path)


def test_pickled_results_outlast_their_temporary_folder():
    copy = pickle.loads(pickle.dumps(lagado.run(SMALL, seed=1)))
    gc.collect()
    assert not copy.folder.exists()
    assert (len(copy.trials), len(copy.steps)) == (2 * 8, 2 * 8 * 4)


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


def test_code_that_cannot_reach_a_worker_is_not_called_a_dead_worker():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to another process"):
        lagado.run(network=lambda rng: lock and nx.path_graph(3), trials=2, workers=2)


def stopped(folder, after, **keys):
    def stop(done, total):
        if done >= after:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("lagado.experiment.playing.scheduling._TASK_BYTES", 1)  # a trial at a time
        lagado.run(SMALL, seed=1, out=folder, progress=stop, **keys)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return lagado.run(SMALL, seed=1, out=tmp_path_factory.mktemp("whole"))


def test_an_unfinished_folder_opens_with_the_trials_that_it_has(tmp_path, whole):
    stopped(tmp_path, after=0)
    with pytest.raises(InputError, match="no trials yet"):
        lagado.load(tmp_path)
    stopped(tmp_path, after=11)
    before = contents(tmp_path, os.listdir(tmp_path))
    with pytest.warns(UserWarning, match="11 of 16 trials"):
        part = lagado.load(tmp_path)
    assert (part.finished, part.summary["trials"].tolist()) == (False, [8, 3])
    for table in ("trials", "steps", "credences", "agents", "links"):
        pd.testing.assert_frame_equal(
            getattr(part, table), getattr(whole, table).query("cell < 1 or trial < 3")
        )
    assert part.difference(0, 1)["trials"]["brier"] == 3
    assert contents(tmp_path, os.listdir(tmp_path)) == before
    assert "11 of 16 trials" in command("compare", tmp_path, 0, 1).stderr


@pytest.mark.parametrize("after", [0, 20])
def test_the_earlier_trials_works_again_after_a_mistyped_one(tmp_path, whole, after):
    shutil.copytree(whole.folder, tmp_path, dirs_exist_ok=True)
    stopped(tmp_path, after, trials=8000)
    assert first_report(SMALL, seed=1, out=tmp_path) is None
    assert lagado.load(tmp_path).finished
    assert contents(tmp_path) == contents(whole.folder)
    # The four trials past those are not thrown away.
    assert first_report(SMALL, seed=1, trials=12, out=tmp_path) == (max(after, 16), 24)
    assert not (tmp_path / "unfinished.sqlite").exists()


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("unfinished", [False, True])
def test_a_deleted_table_is_made_again_whole(tmp_path, whole, name, unfinished):
    lagado.run(SMALL, seed=1, trials=3, out=tmp_path)
    if unfinished:
        stopped(tmp_path, after=9)
    (tmp_path / name).unlink()
    lagado.run(SMALL, seed=1, out=tmp_path)
    assert contents(tmp_path) == contents(whole.folder)


@pytest.mark.parametrize("name", ["trials.parquet", "steps.parquet", "unfinished.sqlite"])
def test_a_cut_file_is_named_before_any_work(tmp_path, whole, name):
    shutil.copytree(whole.folder, tmp_path, dirs_exist_ok=True)
    stopped(tmp_path, after=18, trials=20)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:700])
    before = contents(tmp_path, os.listdir(tmp_path))
    for attempt in (
        lambda: lagado.load(tmp_path),
        lambda: lagado.run(SMALL, seed=1, trials=30, out=tmp_path),
    ):
        with pytest.raises(InputError, match=f"{name}: it is damaged"):
            attempt()
    assert contents(tmp_path, os.listdir(tmp_path)) == before


def test_a_summary_that_is_open_elsewhere_is_not_called_a_full_disk(tmp_path, monkeypatch, whole):
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "summary.csv":
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(RunError, match=r"summary\.csv: .*has it open"):
        patch.setattr(Path, "replace", as_on_windows)
        lagado.run(SMALL, seed=1, out=tmp_path)
    assert first_report(SMALL, seed=1, out=tmp_path) is None
    assert contents(tmp_path) == contents(whole.folder)


def test_the_folder_is_synced_before_the_journal_goes(tmp_path, monkeypatch):
    synced = []

    def note(descriptor):
        if os.path.samestat(os.fstat(descriptor), tmp_path.stat()):
            synced.append({"summary.csv", "trials.parquet", "unfinished.sqlite"} <= set(os.listdir(tmp_path)))

    monkeypatch.setattr(os, "fsync", note)
    lagado.run(agents=3, trials=2, out=tmp_path)
    assert synced[-1]


@pytest.mark.parametrize("values", [[0.3, 0.7], [0.3]])
def test_a_key_that_the_labels_describe_cannot_be_set_on_a_folder(tmp_path, values):
    lagado.run(agents=4, trials=2, communication_trust="normal({c}, 0.1)", sweep={"c": values}, out=tmp_path)
    with pytest.raises(InputError, match="communication_trust cannot be changed"):
        lagado.run(tmp_path, communication_trust=0.6)
    assert lagado.run(tmp_path, trials=3, communication_chance=0).trials["messages"].tolist() == [
        0
    ] * 3 * len(values)


@pytest.mark.parametrize("change", [{"agents": 100}, {"network": "ring"}])
def test_a_key_with_no_effect_cannot_be_set_on_a_folder(tmp_path, change):
    lagado.run(network=nx.path_graph(3), trials=2, out=tmp_path)
    with pytest.raises(InputError, match="no effect"):
        lagado.run(tmp_path, **change)


def test_what_was_read_stays_with_the_results(tmp_path):
    (tmp_path / "net.csv").write_text("source,target\na,b\nb,c\n")
    first = lagado.run(network=tmp_path / "net.csv", trials=2, out=tmp_path / "r")
    assert "3 agents, 2 links" in first.notes[0]
    assert first.notes[0] in repr(first)
    assert json.loads((tmp_path / "r/experiment.json").read_text())["notes"] == first.notes
    assert lagado.load(tmp_path / "r").notes == lagado.run(tmp_path / "r").notes == first.notes


def test_reading_a_folder_needs_neither_mesa_nor_numba(whole):
    script = (
        "import sys, lagado, lagado.cli.display, lagado.experiment.plots;"
        f"r = lagado.load({str(whole.folder)!r}); r.summary, r.links, r.difference(0, 1);"
        "print(*{'mesa', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
