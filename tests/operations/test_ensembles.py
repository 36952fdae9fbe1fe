"""An ensemble's members, and archives of forecasts, as inputs."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import firemap
from firemap import InputError
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.audit import Audit
from firemap.operations.forecast import ensembles
from firemap.operations.forecast.archive import read_archive
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.members import forecast_at, standing_members
from firemap.operations.forecast.period import assemble
from firemap.operations.forecast.weather_files import new_weather
from firemap.weather.checks.readings import check_readings
from tests.tiny import COLUMNS, ROWS, Tiny, write_raster

MORNING = np.datetime64("2021-05-10")
AHEAD = MORNING + np.arange(5)
WARMER = {"1": -2.0, "2": 0.0, "10": 5.0}  # by member, in °C
CELLS = np.arange(COLUMNS * ROWS)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("ensembles"))
    tiny.use_fire_weather()
    heights = np.linspace(0, 1500, COLUMNS * ROWS, dtype="float32").reshape(ROWS, COLUMNS)
    write_raster(tiny.folder / "heights.tif", heights, 10_000)
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    tiny.text += '\n[[layers]]\nname = "elevation"\npath = "heights.tif"\n'
    tiny.build()
    return tiny


@pytest.fixture(scope="module")
def models(study):
    return OperationalModels(firemap.open_results(study.out))


@pytest.fixture
def out(study, tmp_path):
    return shutil.copytree(study.out, tmp_path / "results")


def between(study, first, last):
    return study.every_day[study.every_day["date"].between(str(first), str(last))]


def members_of(plain, warmer=WARMER):
    members = [plain.assign(member=name, temp=plain["temp"] + more) for name, more in warmer.items()]
    return pd.concat(members, ignore_index=True)


def saved(table, path):
    path.parent.mkdir(exist_ok=True, parents=True)
    table.to_csv(path, index=False)
    return path


def run(out, *tables, issued=MORNING, **options):
    path = saved(pd.concat(tables), out.parent / "weather.csv")
    return firemap.forecast(out, weather=path, issued=str(issued), **options)


def standing(results):
    return standing_members(InputLog.of(results), OperationalModels(results))


def read(models, *paths):
    audit = Audit()
    rows = new_weather(models, InputLog.empty(), paths, MORNING, MORNING, models.new_files(), audit)
    return ensembles.with_mean(rows, MORNING, models, audit)


def test_members_are_kept_beside_their_mean_until_a_plain_forecast_replaces_them(study, out):
    readings = between(study, "2021-04-01", MORNING - 1)
    plain = between(study, AHEAD[0], AHEAD[-1])
    results = run(out, readings, members_of(plain))
    models = OperationalModels(results)
    weather = assemble(models, InputLog.of(results)).weather
    fields = forecast_at(standing(results), models, np.r_[AHEAD, AHEAD[-1] + 1], CELLS)
    assert np.isnan(fields["temp"][:, -1]).all()
    for reading, field in fields.items():
        of_mean = weather.at(reading, AHEAD, weather.cell_places)
        warmer = np.array([-3, -1, 4]) if reading == "temp" else np.zeros(3)
        np.testing.assert_allclose(field[:, :-1], of_mean + warmer[:, None, None], atol=1e-6)
    assert weather.series["temp"].method.lapse < 0

    assert run(out, readings, members_of(plain)).manifest == results.manifest
    same_mean = run(out, members_of(plain, {"1": -4.0, "2": 2.0, "10": 5.0}))
    assert len(InputLog.of(same_mean).runs) == 2
    assert standing(same_mean).groupby("member")["temp"].mean()["1"] == pytest.approx(plain["temp"].mean() - 4)

    next_morning = run(out, between(study, MORNING, MORNING + 2), issued=MORNING + 1)
    assert standing(next_morning)["date"].unique().tolist() == pd.to_datetime(AHEAD[3:]).tolist()
    rejected = run(out, between(study, MORNING, MORNING), issued=MORNING + 1, reject=[f"Elm {AHEAD[4]} temp"])
    assert standing(rejected)["temp"].isna().sum() == len(WARMER)
    rebuilt = firemap.build_study(study.write(), out)
    pd.testing.assert_frame_equal(standing(rebuilt), standing(rejected))


def test_a_stray_value_of_one_member_stays_out_of_the_mean(study, models, tmp_path):
    plain = between(study, AHEAD[0], AHEAD[-1])
    members = members_of(plain)
    members.loc[
        (members["member"] == "10") & (members["station"] == "Elm") & (members["date"] == str(MORNING)), "temp"
    ] = 55
    new = read(models, saved(members, tmp_path / "weather.csv"))
    assert new.members["temp"].isna().sum() == 1
    is_elm_today = (new.rows["station"] == "Elm") & (new.rows["date"] == MORNING)
    np.testing.assert_allclose(
        new.rows["temp"], plain.sort_values(["date", "lat", "lon"])["temp"] + np.where(is_elm_today, -1, 1)
    )


def test_members_are_checked_together_as_each_would_be_alone(study, models):
    plain = ensembles.by_place_and_day(between(study, MORNING, MORNING + 13))
    is_elm = plain["station"] == "Elm"
    # Only in the second does the calm last long enough to count as a seized anemometer.
    calm_days = {"1": MORNING + np.arange(10, 14), "2": MORNING + np.arange(9)}
    members = [
        plain.assign(member=name, wind=plain["wind"].mask(is_elm & plain["date"].isin(days), 1))
        for name, days in calm_days.items()
    ]
    alone = [check_readings(rows, models.station_record, [], are_forecasts=True).rows for rows in members]
    together = ensembles.checked_forecasts(pd.concat(members), models.station_record)
    assert together["wind"].isna().any()
    pd.testing.assert_frame_equal(together, pd.concat(alone, ignore_index=True))


def test_members_of_past_days_are_readings_only_where_they_agree(study, models, tmp_path):
    repeated = members_of(between(study, MORNING - 2, MORNING - 2), dict.fromkeys(WARMER, 0))
    table = pd.concat([repeated, members_of(between(study, MORNING - 1, MORNING))])
    new = read(models, saved(table, tmp_path / "weather.csv"))
    assert new.rows["date"].unique().tolist() == pd.to_datetime([MORNING - 2, MORNING]).tolist()


def test_a_members_first_rain_takes_in_the_hours_that_were_read(study, models, tmp_path):
    hours = pd.date_range("2021-05-08", "2021-05-11 23:00", freq="h")
    table = pd.DataFrame({"date": hours, "temp": 8 + hours.hour, "rain (1h)": 0.0}).set_index("date")
    table.loc["2021-05-09 20:00", "rain (1h)"] = 3
    parts = [table[:"2021-05-10 05:00"]]
    for member in (1, 2):
        parts.append(table["2021-05-10 06:00":].assign(member=member))
        parts[-1].loc["2021-05-10 09:00", "rain (1h)"] = member
    places = study.weather[["station", "lat", "lon"]].drop_duplicates()
    new = read(models, saved(places.merge(pd.concat(parts).reset_index(), how="cross"), tmp_path / "weather.csv"))
    assert new.members.groupby(["date", "member"])["rain"].mean().tolist() == [4, 5, 0, 0]


def ensemble_grid(study, dimension, members):
    lat, lon = (study.weather[axis].mean().round(1) + 0.25 * np.arange(-1, 2) for axis in ("lat", "lon"))
    times = pd.date_range("2021-05-09 18:00", periods=16, freq="6h")
    grid = xr.Dataset(coords={dimension: members, "time": times, "lat": lat, "lon": lon})
    by_member = np.ones((len(members), len(times), 3, 3)) * np.arange(len(members))[:, None, None, None]
    grid["t2m"] = list(grid.coords), 290 + by_member, {"units": "K"}
    grid["tp"] = list(grid.coords), by_member / 4, {"units": "kg m-2"}
    grid["si10"] = ("time", "lat", "lon"), np.full((len(times), 3, 3), 4.0), {"units": "m s-1"}
    return grid


@pytest.mark.parametrize("dimension", ["number", "realization", "one file each"])
def test_a_grids_members_are_told_apart(study, models, tmp_path, dimension):
    if dimension == "one file each":
        grids = [ensemble_grid(study, "number", [0, 1, 2]).sel(number=number) for number in range(3)]
    else:
        grids = [ensemble_grid(study, dimension, [0, 1, 2])]
    paths = [tmp_path / f"{number}.nc" for number in range(len(grids))]
    for grid, path in zip(grids, paths, strict=True):
        grid.to_netcdf(path, engine="h5netcdf")
    fields = forecast_at(read(models, *paths).members, models, AHEAD[:3], CELLS)
    by_member = np.arange(3)[:, None, None] * np.ones((3, len(CELLS)))
    np.testing.assert_allclose(fields["temp"] - fields["temp"][0], by_member, atol=1e-6)
    np.testing.assert_allclose(fields["rain"], by_member, atol=1e-6)
    np.testing.assert_allclose(fields["wind"], 14.4)
    assert np.isnan(fields["rh"]).all()


def test_too_many_members_are_refused(study, models, tmp_path):
    table = members_of(between(study, MORNING, MORNING), dict.fromkeys(range(129), 0))
    ensemble_grid(study, "member", np.arange(129)).to_netcdf(tmp_path / "grid.nc", engine="h5netcdf")
    for path in (saved(table, tmp_path / "table.csv"), tmp_path / "grid.nc"):
        with pytest.raises(InputError, match="has 129 members, and the limit is 128"):
            read(models, path)


@pytest.mark.parametrize("form", ["issued", "lead", "files", "folders"])
def test_an_archive_is_read_by_morning(study, models, tmp_path, form):
    mornings = np.datetime64("2019-05-10") + np.arange(2)
    plain = between(study, mornings[0], mornings[0] + 2)
    forecasts = dict(zip(mornings, [plain, members_of(between(study, mornings[1], mornings[1] + 2))], strict=True))
    table = pd.concat([rows.assign(issued=morning) for morning, rows in forecasts.items()])
    folder = tmp_path / "made 2024-01-01"
    if form == "lead":
        table["lead"] = (pd.to_datetime(table["date"]) - table.pop("issued")).dt.days
    for morning, rows in forecasts.items():
        if form == "files":
            saved(rows, folder / f"run_{morning.item():%Y%m%d}00.csv")
        if form == "folders":
            for date, of_date in rows.groupby("date"):
                saved(of_date, folder / str(morning) / f"{date}.csv")

    archive = read_archive(models, [folder if folder.exists() else saved(table, tmp_path / "archive.csv")])
    assert list(archive) == list(mornings)
    first, second = (forecast_at(archive[morning], models, mornings[1:], CELLS)["temp"] for morning in mornings)
    assert first.shape == (1, 1, len(CELLS))
    np.testing.assert_allclose(second, first + np.reshape(list(WARMER.values()), (3, 1, 1)))


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({}, "nothing says on which morning"),
        ({"lead": 72}, "a `lead` that is not a number of days"),
        ({"issued": ""}, "no date under `issued`"),
        ({"issued": "2019-06-01"}, "has no forecast for the 14 days"),
    ],
)
def test_an_archive_that_cannot_be_placed_in_time_is_refused(study, models, tmp_path, columns, words):
    path = saved(between(study, "2019-05-10", "2019-05-12").assign(**columns), tmp_path / "archive.csv")
    with pytest.raises(InputError, match=words):
        read_archive(models, [path])
