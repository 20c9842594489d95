import os
import time

import numpy as np
import pytest

from slgui.core.errors import Cancelled, InputError
from slgui.core.progress import Progress
from slgui.engine.backtest import runner
from slgui.engine.backtest.checkpoints import Checkpoints
from slgui.engine.backtest.runner import Workers, run_jobs


def drawing(seconds=0.0):
    def work(shared, job, progress):
        time.sleep(seconds)
        draw = np.random.default_rng([shared, job]).random(3)
        return {"draw": draw, "pid": np.array(os.getpid())}

    return work


def draws(results):
    return {job: arrays["draw"].tolist() for job, arrays in results}


def test_a_small_study_starts_no_process():
    results = run_jobs(drawing(), 1, range(20), workers=Workers(4))
    assert {int(arrays["pid"]) for _, arrays in results} == {os.getpid()}


def test_a_long_study_spreads_over_processes_with_the_same_results(monkeypatch):
    monkeypatch.setattr(runner, "WARM_UP", 0.0)
    results = list(run_jobs(drawing(0.02), 1, range(12), workers=Workers(2)))
    assert len({int(arrays["pid"]) for _, arrays in results}) == 2
    assert draws(results) == draws(run_jobs(drawing(), 1, range(12), workers=Workers(1)))


def test_cancel_keeps_what_is_done_and_the_study_resumes(tmp_path):
    kept, progress, ran = Checkpoints(tmp_path, "a"), Progress(), []

    def work(shared, job, progress):
        ran.append(job)
        return drawing()(shared, job, progress)

    options = {"workers": Workers(1), "checkpoints": kept}
    with pytest.raises(Cancelled):
        for job, _ in run_jobs(work, 1, range(6), progress=progress, **options):
            if job == 2:
                progress.cancel()
    resumed = draws(run_jobs(work, 1, range(6), **options))
    assert ran == list(range(6))
    assert resumed == draws(run_jobs(drawing(), 1, range(6)))


def test_damaged_pickled_or_foreign_checkpoints_are_not_used(tmp_path):
    Checkpoints(tmp_path, "a").save(0, {"draw": np.zeros(3)})
    (path,) = tmp_path.iterdir()
    assert Checkpoints(tmp_path, "a").load(0)["draw"].tolist() == [0, 0, 0]
    assert Checkpoints(tmp_path, "b").load(0) is None
    path.write_bytes(path.read_bytes()[:100])
    assert Checkpoints(tmp_path, "a").load(0) is None
    np.savez(path, draw=np.array([{}]))
    assert Checkpoints(tmp_path, "a").load(0) is None


def test_a_jobs_error_reaches_the_caller():
    def work(shared, job, progress):
        raise InputError("no such ligand")

    with pytest.raises(InputError, match="no such ligand"):
        list(run_jobs(work, None, [0, 1]))
