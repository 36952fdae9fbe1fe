import shutil
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

import firemap
from firemap.analyses.occurrence.fitting import trainer
from firemap.analyses.occurrence.models import gam
from firemap.numerics import rows
from tests.browser.driver import server
from tests.tiny import write_raster

DASK = (sys.executable, "-m", "dask")


def test_working_in_blocks_from_the_disk_changes_nothing(tiny, monkeypatch):
    tiny.edit('"constant", "climatology", "logistic"', '"gam", "adaptive"')
    whole = firemap.score(tiny.build())
    shutil.rmtree(tiny.out)
    monkeypatch.setattr(trainer, "MOST_VALUES_IN_MEMORY", 0)
    monkeypatch.setattr(rows, "MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(rows, "CELLS_AT_ONCE", 7)
    monkeypatch.setattr("firemap.analyses.occurrence.models.additive.ROWS_AT_ONCE", 1)
    assert firemap.score(tiny.build())["log_score"].tolist() == pytest.approx(whole["log_score"].tolist(), 1e-6)


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(tiny, monkeypatch):
    tiny.edit('"constant", "climatology", "logistic"', '"climatology", "logistic", "gam"')
    local = tiny.build().manifest
    monkeypatch.setattr(gam, "fit", None)  # so only the workers can have fitted it
    with ExitStack() as stack:
        address = stack.enter_context(server(*DASK, "scheduler", "--host", "127.0.0.1", "--no-dashboard"))
        command = [*DASK, "worker", address := address.replace("http", "tcp"), "--host", "127.0.0.1", "--nthreads", "1"]
        workers = [
            subprocess.Popen([*command, "--no-nanny", "--no-dashboard"], stderr=subprocess.DEVNULL) for _ in "12"
        ]
        for worker in workers:
            stack.callback(worker.wait)
            stack.callback(worker.kill)

        def step(words):
            if words.startswith("Fitting: 1 of"):
                workers[0].kill()

        assert (
            firemap.build_study(tiny.write(), tiny.folder / "shared", scheduler=address, progress=step).manifest
            == local
        )
        assert [worker.poll() is None for worker in workers] == [False, True]


def test_a_rebuild_keeps_the_analyses_whose_inputs_are_the_same(tiny, monkeypatch):
    tiny.text += '[susceptibility]\n[burned_area]\n[[layers]]\nname = "height"\npath = "height.tif"'
    write_raster(tiny.folder / "height.tif", np.arange(20.0).reshape(4, 5), 10_000)
    first = tiny.build().manifest
    for analysis, name in (("susceptibility", "susceptibility"), ("fire_size", "burned_area")):
        writer = f"firemap.analyses.{analysis}.fitting.planning.build_{analysis}"
        monkeypatch.setattr(writer, lambda *_, name=name: pytest.fail(name))
    assert tiny.build().manifest == first
    tiny.weather["temp"] += 1
    with pytest.raises(pytest.fail.Exception, match="burned_area"):
        tiny.build()
    tiny.edit("[burned_area]\n", "")
    tiny.build()
    write_raster(tiny.folder / "height.tif", np.arange(20.0).reshape(4, 5) % 3, 10_000)
    with pytest.raises(pytest.fail.Exception, match="susceptibility"):
        tiny.build()
