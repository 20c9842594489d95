import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import slgui
from slgui.core.errors import InputError
from slgui.core.progress import Progress
from slgui.engine.backtest import runner

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler, and two worker processes that nothing restarts."""
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local) as c:
        command = [sys.executable, "-m", "dask", "worker", c.scheduler_address]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command += ["--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path)]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            c.wait_for_workers(2, timeout=120)
            yield c, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def table():
    x = np.random.default_rng(0).random((200, 2))
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.sin(5 * x).sum(axis=1)})


def test_a_study_on_a_cluster_outlives_a_killed_worker_with_the_same_picks(cluster):
    scheduler, workers = cluster
    options = {"maximize": "y", "model": "gp", "budget": 30, "runs": 30, "accuracy": False}
    unfinished = []

    def kill_one(done, total, text):
        if done == 2:
            unfinished.append(
                sum(t.state == "processing" for t in [*scheduler.scheduler.tasks.values()])
            )
            workers[0].kill()

    far = slgui.backtest(
        table(), scheduler=scheduler.scheduler_address, progress=Progress(kill_one), **options
    )
    assert unfinished[0] > 0
    assert len(scheduler.scheduler.workers) == 1
    assert far.picks.equals(slgui.backtest(table(), jobs=1, **options).picks)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(runner, "CONNECT", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at '{address}'"):
            slgui.backtest(table(), maximize="y", runs=1, scheduler=address)
