"""Against a real Dask cluster on loopback."""

import os
import signal
import socket

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import lagado
from drivers import command

SWEEP = {"seed": 1, "trials": 15_000, "sweep": {"agents": [40, 50]}}


@pytest.fixture(scope="module")
def client():
    lagado.run(trials=1)  # so that the workers find the compiled code
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as connected:
        yield connected


def test_a_worker_killed_midway_changes_nothing(client):
    killed = []

    def kill_one(done, total):
        if not killed and done > total // 10:
            killed.append((done, next(iter(client.run(os.getpid).values()))))
            os.kill(killed[0][1], signal.SIGKILL)

    remote = lagado.run(SWEEP, client=client, progress=kill_one)
    assert killed[0][0] < 30_000
    pd.testing.assert_frame_equal(remote.trials, lagado.run(SWEEP).trials, check_exact=True)


def test_the_command_sends_a_users_agents_to_a_scheduler(client, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import lagado\nclass Mute(lagado.Inquirer):\n    def speak(self): return 0\n"
    )
    settings = [
        word for text in ("agent_class=Mute", "agents=6", "trials=9", "seed=1") for word in ("--set", text)
    ]
    done = command(
        "run",
        *settings,
        "--agents",
        "mine.py",
        "--scheduler",
        client.scheduler.address,
        "--out",
        "r",
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    silent = lagado.run(agents=6, trials=9, seed=1, communication_chance=0)
    pd.testing.assert_frame_equal(lagado.load(tmp_path / "r").trials, silent.trials)


def test_a_scheduler_that_is_not_there_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("lagado.experiment.playing.pools._CONNECT_SECONDS", 1)
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        with pytest.raises(lagado.InputError, match="no Dask scheduler answers"):
            lagado.run(scheduler=f"tcp://127.0.0.1:{unlistened.getsockname()[1]}", out=tmp_path / "r")
    assert not (tmp_path / "r").exists()


def test_workers_in_this_process_leave_a_users_class_as_it_was():
    power = 1.0

    class Damped(lagado.Inquirer):
        def weigh(self, source, report):
            return (source.trust / source.distrust) ** power

    keys = {"agents": 5, "trials": 4, "seed": 1, "agent_class": Damped}
    with Client(processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None) as threads:
        assert lagado.run(keys, client=threads).trials["mean_credence_change"].abs().min() > 1e-3
        power = 0.0
        assert lagado.run(keys, client=threads).trials["mean_credence_change"].abs().max() < 1e-12
