import errno
import json
import shutil
import subprocess
import sys
import time
import warnings

import geopandas as gpd
import numpy as np
import pytest
import xarray as xr

import firemap
from firemap.analyses.occurrence.models import logistic
from firemap.pipeline import shared_tables
from firemap.simulate.demo import build_demo
from firemap.store import versions
from firemap.store.folder import drafting
from tests.conftest import ROOT
from tests.tiny import write_raster


def snapshot(out):
    files = (path for path in out.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.relative_to(out).parts[0].startswith(".")}


def test_plain_xarray_and_geopandas_read_the_results(tiny_results):
    with warnings.catch_warnings(action="error"):
        daily, totals = (xr.open_zarr(tiny_results.contents / f"{name}.zarr") for name in ("daily", "totals"))
    day = firemap.table(tiny_results, "map", date="2020-06-01", cause="human")
    np.testing.assert_array_equal(daily["logistic"].sel(cause="human", date="2020-06-01"), day["logistic"])
    assert daily["issued"].equals(daily["date"].reset_coords(drop=True))
    assert totals["observed"].sel(cause="all", zone="Whole region").sum() == 900
    assert gpd.read_parquet(tiny_results.contents / "cells.parquet").area.tolist() == [1e8] * 20
    for path in tiny_results.contents.rglob("*.npz"):
        assert dict(np.load(path, allow_pickle=False))


def test_weekly_summaries_account_for_every_scored_row(tiny_results):
    weeks, bins = (tiny_results.model_table("logistic", name) for name in ("weeks", "bins"))
    assert weeks.groupby("bin")["rows"].sum().tolist() == bins["rows"].tolist()
    joined = weeks.join(bins.drop(columns="rows"), on="bin").query("cause == 'human' and fire")
    rows = firemap.table(tiny_results, "predictions").query("cause == 'human' and zone == 'West'")
    second_week = rows["date"].between("2020-05-08", "2020-05-14")
    in_summary = joined.query(f"season == 2020 and week == 1 and zone == {tiny_results.zones.index('West')}")
    assert in_summary["rows"].sum() == rows.loc[second_week, "fire"].sum() > 0


def test_the_same_inputs_give_the_same_bytes_and_a_rebuild_refits_nothing(tiny, monkeypatch):
    first = tiny.build().manifest
    shutil.rmtree(tiny.out)
    assert tiny.build().manifest == first
    monkeypatch.setattr(logistic, "fit", None)
    assert tiny.build().manifest == first
    tiny.fires = tiny.fires[1:]
    with pytest.raises(TypeError):
        tiny.build()


def test_a_full_disk_or_bad_input_leaves_the_old_results_whole(tiny, monkeypatch):
    tiny.build()
    before = snapshot(tiny.out)

    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shared_tables, "write_document", full)
    tiny.fires = tiny.fires[1:]
    with pytest.raises(firemap.InputError, match="No space left"):
        tiny.build()
    tiny.fires.pop("lat")
    with pytest.raises(firemap.InputError, match="no column"):
        tiny.build()
    assert snapshot(tiny.out) == before


def test_a_reader_keeps_its_version_through_a_rebuild_and_older_ones_go(tiny, monkeypatch):
    oldest = tiny.build()
    tiny.fires = tiny.fires[1:]
    tiny.build()
    assert len(oldest.table("fires")) == 900
    tiny.fires = tiny.fires[1:]
    assert len(tiny.build().table("fires")) == 898
    assert len(oldest.table("cells")) == 20
    monkeypatch.setattr(versions, "GRACE_SECONDS", 0.5)
    oldest.probability("logistic", "human", slice(0, 1))
    time.sleep(0.5)
    tiny.fires = tiny.fires[1:]
    tiny.build()
    assert len(list(tiny.out.glob("v-*"))) == 2
    with pytest.raises(firemap.InputError, match="replaced by newer ones"):
        oldest.probability("logistic", "human", slice(0, 1))


@pytest.mark.parametrize("name", ["thesis.docx", "manifest.json"])
def test_a_folder_that_is_not_ours_is_never_overwritten(tiny, name):
    tiny.out.mkdir()
    (tiny.out / name).write_text("{}")
    with pytest.raises(firemap.InputError, match="does not hold firemap results"):
        tiny.build()
    assert [path.name for path in tiny.out.iterdir()] == [name]


def test_two_builds_cannot_write_one_folder(tiny):
    with drafting(tiny.out), pytest.raises(firemap.InputError, match="another build"):
        tiny.build()
    assert tiny.build().name == "Tiny"


def test_damaged_and_newer_results_are_named_and_a_rebuild_mends_them(tiny):
    results = tiny.build()
    (results.contents / "models/logistic/scores.parquet").write_bytes(b"junk")
    with pytest.raises(firemap.InputError, match=r"scores\.parquet is missing or damaged"):
        firemap.score(tiny.out)
    assert len(firemap.score(tiny.build())) == 6
    next(path for path in (results.contents / "daily.zarr/logistic/c").rglob("*") if path.is_file()).unlink()
    with pytest.raises(firemap.InputError, match=r"logistic/c/.* is missing or damaged"):
        firemap.open_results(tiny.out)
    (tiny.out / "manifest.json").write_text(json.dumps(results.manifest | {"format": 99}))
    with pytest.raises(firemap.InputError, match="format 99"):
        firemap.open_results(tiny.out)


def test_the_demo_is_small_and_simulated(demo):
    assert sum(path.stat().st_size for path in demo.folder.rglob("*") if path.is_file()) < 15e6
    assert demo.study["simulated"]


@pytest.mark.release
def test_the_demo_is_what_the_code_builds_today(demo, tmp_path):
    build_demo(tmp_path / "demo")
    rebuilt = firemap.open_results(tmp_path / "demo")
    assert rebuilt.study == demo.study
    assert {path.name for path in rebuilt.contents.iterdir()} == {path.name for path in demo.contents.iterdir()}
    scores = firemap.score(demo)
    change = (firemap.score(rebuilt)["log_score"] / scores["log_score"] - 1).abs()
    # Another processor's rounding moves the splits of this one fit's trees, and its score by up to 0.8%.
    corrects_for_strikes = (scores["model"] == "observed_lightning") & (scores["cause"] == "lightning")
    assert (change[~corrects_for_strikes] < 0.001).all()
    assert (change[corrects_for_strikes] < 0.01).all()


def test_a_rebuild_after_the_weather_or_a_layer_changed_equals_a_fresh_build(tiny):
    tiny.use_every_model()
    tiny.text += '[[layers]]\nname = "height"\npath = "height.tif"'
    write_raster(tiny.folder / "height.tif", np.arange(20.0).reshape(4, 5), 10_000)
    tiny.build()
    tiny.weather.loc[tiny.weather["date"] > "2020", "temp"] += 3
    assert tiny.build().manifest == firemap.build_study(tiny.write(), tiny.folder / "second").manifest
    write_raster(tiny.folder / "height.tif", np.arange(20.0).reshape(4, 5) % 7, 10_000)
    assert tiny.build().manifest == firemap.build_study(tiny.write(), tiny.folder / "third").manifest


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has threads")
def test_after_a_kill_a_full_disk_or_a_rival_the_results_are_the_old_or_the_new(tmp_path):
    command = [sys.executable, "-m", "tests.faults", tmp_path, "17"]
    assert sum(json.loads(subprocess.check_output(command, cwd=ROOT, timeout=900)).values()) == 51
