"""No command destroys what firemap did not write or cannot make again, and no damage passes for results."""

import shutil

import geopandas as gpd
import pyogrio
import pytest
from sklearn.tree import DecisionTreeClassifier

import firemap
from firemap import InputError
from tests.tiny import Tiny


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("issued"))
    tiny.edit('"constant", "climatology", "logistic"', '"climatology"')
    tiny.build()
    for name, table in zip(("new_weather", "new_fires"), tiny.season_after(), strict=True):
        table.to_csv(tiny.folder / f"{name}.csv", index=False)
    for morning in ("2021-05-20", "2021-05-21"):
        forecast(tiny.folder, morning)
    return tiny.folder


def forecast(folder, morning):
    files = {"weather": folder / "new_weather.csv", "fires": folder / "new_fires.csv"}
    return firemap.forecast(folder / "results", issued=morning, **files)


@pytest.fixture
def folder(issued, tmp_path):
    return shutil.copytree(issued, tmp_path / "copy")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def rebuild(folder):
    return firemap.build_study(folder / "study.toml", folder / "results")


@pytest.mark.parametrize("lost", ["../manifest.json", "files.json", "cells.parquet", "refit", "daily.zarr"])
def test_a_rebuild_repairs_any_loss_and_keeps_the_forecasts(folder, lost):
    results = firemap.open_results(folder / "results")
    before = {name: firemap.table(results, name) for name in ("issued", "fed_fires")}
    path = results.contents / lost
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
    with pytest.raises(InputError, match=r"missing or damaged.*rebuild"):
        firemap.open_results(folder / "results")
    rebuilt = rebuild(folder)
    assert all(firemap.table(rebuilt, name).equals(table) for name, table in before.items())


def test_a_rebuild_stops_where_an_issued_forecast_is_damaged(folder):
    flip_a_bit(firemap.open_results(folder / "results").contents / "forecast/issues/2021-05-20-1.npz")
    with pytest.raises(InputError, match=r"2021-05-20-1.npz is missing or damaged. No build can make it again"):
        rebuild(folder)


@pytest.mark.parametrize("name", ["daily.zarr/climatology/c/0/2/0", "cells.parquet"])
def test_a_flipped_bit_is_found_when_it_is_read_and_no_forecast_hides_it(folder, name):
    flip_a_bit(firemap.open_results(folder / "results").contents / name)
    with pytest.raises(InputError, match=f"{name} is missing or damaged"):
        firemap.table(folder / "results", "day", date="2020-06-01")
    with pytest.raises(InputError, match=f"{name} is missing or damaged"):
        forecast(folder, "2021-05-22")
    assert len(firemap.table(rebuild(folder), "day", date="2020-06-01")) == 20


def test_a_changed_manifest_is_found(folder):
    path = folder / "results/manifest.json"
    path.write_text(path.read_text().replace('"cell_km": 10', '"cell_km": 11'))
    with pytest.raises(InputError, match=r"manifest.json is missing or damaged"):
        firemap.open_results(folder / "results")


def test_a_rebuild_keeps_a_classifiers_predictions(tiny):
    classifiers = {"tree": DecisionTreeClassifier(min_samples_leaf=200, random_state=0)}
    scores = firemap.score(firemap.build_study(tiny.write(), tiny.out, classifiers=classifiers))
    kept = firemap.score(tiny.build())
    assert kept.query("model == 'tree'")["predicted"].tolist() == pytest.approx(
        scores.query("model == 'tree'")["predicted"].tolist()
    )
    assert not firemap.build_study(tiny.write(), tiny.out, classifiers=classifiers).occurrence.added


def test_an_export_replaces_only_what_firemap_wrote(folder):
    results = folder / "results"
    out = folder / "out.csv"
    firemap.export(results, "scores", out)
    firemap.export(results, "day", out)
    shutil.copy(out, folder / "from_elsewhere.csv")
    firemap.export(results, "day", folder / "from_elsewhere.csv", date="2020-06-01")
    out.write_text(out.read_text() + "a remark\n")
    for name, problem in (("fires", "study's own inputs"), ("new_fires", "did not write"), ("out", "changed since")):
        path = folder / f"{name}.csv"
        before = path.read_bytes()
        with pytest.raises(InputError, match=problem):
            firemap.export(results, "fires", path)
        assert path.read_bytes() == before
    firemap.export(results, "fires", out, overwrite=True)
    assert "a remark" not in out.read_text()

    (folder / "index.html").write_text("<h1>Our district</h1>")
    with pytest.raises(InputError, match="did not write"):
        firemap.briefing(results, folder / "index.html")


def test_an_export_leaves_a_geopackages_other_layers(folder):
    work = shutil.copy(folder / "zones.gpkg", folder / "work.gpkg")
    for date in ("2020-06-01", "2020-06-02"):
        firemap.export(folder / "results", "day", work, date=date)
    assert sorted(pyogrio.list_layers(work)[:, 0]) == ["cells", "zones"]
    cells = gpd.read_file(work, layer="cells")
    assert cells["date"].astype(str).tolist() == ["2020-06-02"] * 20
    cells.assign(patrolled=True).to_file(work, layer="cells")
    with pytest.raises(InputError, match="columns that firemap did not write"):
        firemap.export(folder / "results", "day", work)
