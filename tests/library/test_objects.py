"""Python objects in the place of files give the results that the files give."""

import tomllib

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import firemap
from firemap import InputError
from tests.tiny import CELL, COLUMNS, CRS, ROWS, SOUTH, WEST, degrees


def in_memory(tiny):
    study = tomllib.loads(tiny.text)
    study["region"]["boundary"] = gpd.read_file(tiny.folder / "boundary.gpkg")
    study["region"]["zones"]["path"] = gpd.read_file(tiny.folder / "zones.gpkg")
    study["fires"]["path"] = tiny.fires
    study["weather"]["path"] = tiny.weather
    return study


def as_points(fires):
    points = gpd.points_from_xy(fires["lon"], fires["lat"], crs=4326)
    return gpd.GeoDataFrame(fires.drop(columns=["lat", "lon"]), geometry=points).to_crs(CRS)


def indexed_by_date(fires):
    return fires.assign(date=pd.to_datetime(fires["date"]), cause=fires["cause"].astype("category")).set_index("date")


@pytest.mark.parametrize("form", [pd.DataFrame.copy, as_points, indexed_by_date])
def test_a_dict_of_frames_builds_what_the_files_build(tiny, tiny_results, form):
    study = in_memory(tiny)
    study["fires"]["path"] = form(tiny.fires)
    results = firemap.build_study(study, tiny.out)
    pd.testing.assert_frame_equal(firemap.table(results, "predictions"), firemap.table(tiny_results, "predictions"))
    assert "firemap-objects" not in str(results.manifest)
    assert isinstance(study["weather"]["path"], pd.DataFrame)  # the caller's dict is left alone


def test_a_forecast_takes_frames_and_returns_the_new_results(tiny, tmp_path_factory):
    weather, fires = tiny.season_after()
    fires = fires[fires["date"] < "2021-05-20"]
    morning = {"issued": "2021-05-20", "fires_through": "yesterday"}
    built = firemap.build_study(in_memory(tiny), tiny.folder / "of_frames")
    of_frames = firemap.forecast(built, weather=weather, fires=fires, **morning)
    assert built.forecast is None
    assert of_frames.forecast.issued == "2021-05-20"

    weather.to_csv(tiny.folder / "new_weather.csv", index=False)
    fires.to_csv(tiny.folder / "new_fires.csv", index=False)
    files = {"weather": tiny.folder / "new_weather.csv", "fires": tiny.folder / "new_fires.csv"}
    of_files = firemap.forecast(tiny.build(), **files, **morning)
    pd.testing.assert_frame_equal(firemap.table(of_frames, "outlook"), firemap.table(of_files, "outlook"))


def test_a_dataset_of_weather_and_an_array_as_a_layer(tiny):
    lon, lat = degrees(np.array([-1, COLUMNS + 1]), np.array([-1, ROWS + 1]))
    days = pd.date_range("2015-01-01", "2020-12-31")
    by_day = np.random.default_rng(1).normal(18, 4, len(days)).round()
    kelvin = np.broadcast_to(by_day[:, None, None] + 273.15, (len(days), 4, 4))
    grid = {"time": days, "lat": np.linspace(*lat, 4), "lon": np.linspace(*lon, 4)}
    x = WEST + CELL * (np.arange(COLUMNS) + 0.5)
    y = SOUTH + CELL * (np.arange(ROWS) + 0.5)
    northing = xr.DataArray(np.tile(np.arange(ROWS, dtype=float), (COLUMNS, 1)), {"x": x, "y": y}, attrs={"crs": CRS})

    study = in_memory(tiny)
    study["weather"] = {"path": xr.Dataset({"temp": (tuple(grid), kelvin, {"units": "K"})}, grid)}
    study["layers"] = [{"name": "north", "path": northing}]
    results = firemap.build_study(study, tiny.out)

    on_day = firemap.table(results, "map", date="2019-06-01")
    assert on_day["temp"].tolist() == pytest.approx([by_day[days.get_loc("2019-06-01")]] * 20, abs=0.06)
    row_of_cell = (results.to_geodataframe().centroid.y - y[0]) / CELL
    assert results.table("cells").filter(like="north").iloc[:, 0].tolist() == pytest.approx(row_of_cell.tolist())


def test_init_saves_frames_beside_the_study_and_leaves_nothing_if_it_fails(tiny):
    out = tiny.folder / "new" / "mine.toml"
    boundary = gpd.read_file(tiny.folder / "boundary.gpkg")
    with pytest.raises(InputError):
        firemap.init_study(tiny.fires.drop(columns="date"), tiny.weather, boundary=boundary, out=out)
    assert list(out.parent.iterdir()) == []

    firemap.init_study(tiny.fires, tiny.weather, boundary=boundary, out=out)
    assert tomllib.loads(out.read_text(encoding="utf-8"))["fires"]["path"] == "mine_fires.parquet"
    assert firemap.check_study(out).audit.query("input == 'fires' and outcome == 'read'")["rows"].item() == 900


def test_a_model_is_added_from_a_frame(tiny):
    results = tiny.build()
    rows = firemap.table(results, "predictions")
    added = firemap.add_model(results, rows.assign(mine=rows["logistic"]), name="Mine", column="mine")
    scores = firemap.score(added).query("cause == 'human'").set_index("model")["log_score"]
    assert scores["Mine"] == pytest.approx(scores["logistic"], rel=1e-4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda fires: fires.drop(columns="date"), r"^fires \(in memory\)[^/]*date"),
        (lambda fires: pd.concat([fires, fires["lat"]], axis=1), "several columns are named 'lat'"),
        (lambda fires: as_points(fires).set_crs(None, allow_override=True), "no coordinate reference system"),
        (lambda fires: fires["lat"], "must be a path, a DataFrame.*but its type is Series"),
    ],
)
def test_a_bad_object_is_named_by_what_it_was_given_as(tiny, spoil, message):
    study = in_memory(tiny)
    study["fires"]["path"] = spoil(tiny.fires)
    with pytest.raises(InputError, match=message):
        firemap.check_study(study)


def test_a_frame_in_the_place_of_a_study_or_of_a_table_says_where_it_goes(tiny):
    with pytest.raises(InputError, match="a dict with its tables"):
        firemap.check_study(tiny.fires)
    with pytest.raises(InputError, match='Data goes under "path"'):
        firemap.check_study(in_memory(tiny) | {"fires": tiny.fires})
