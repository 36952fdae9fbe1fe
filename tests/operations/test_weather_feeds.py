"""A forecast's weather files give the right numbers however they are cut, named or summed, or else are refused."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import firemap
from firemap import InputError
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.audit import Audit
from firemap.inputs.setup.region import time_zone
from firemap.inputs.weather.rows import completed
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.weather_files import new_weather
from firemap.weather.checks.readings import check_readings
from firemap.weather.checks.record import StationRecord
from firemap.weather.fire_weather import fire_weather
from tests.tiny import Tiny

HOURS = pd.date_range("2021-05-01", "2021-05-08 23:00", freq="h")
ISSUED = np.datetime64("2021-05-07")
STORM_DAY = "2021-05-05"


def shower(start="2021-05-04 21:00", amounts=(1, 4, 6, 4, 2, 1)):
    return pd.Series(amounts, pd.date_range(start, periods=len(amounts), freq="h"), float).reindex(HOURS, fill_value=0)


class Feed:
    """Reads files as a forecast from one built study does."""

    def __init__(self, tiny):
        self.tiny = tiny
        self.results = firemap.open_results(tiny.out)
        self.places = tiny.weather[["station", "lat", "lon"]].drop_duplicates()
        self.season = tiny.every_day[tiny.every_day["date"].between("2021-05-01", "2021-06-30")]

    def saved(self, parts):
        paths = []
        for number, part in enumerate(parts):
            is_grid = isinstance(part, xr.Dataset)
            paths.append(self.tiny.folder / f"fed{number}.{'nc' if is_grid else 'csv'}")
            if is_grid:
                part.to_netcdf(paths[-1], engine="h5netcdf")
            else:
                part.to_csv(paths[-1], index=False)
        return paths

    def read(self, *parts, issued=ISSUED):
        models = OperationalModels(self.results)
        log = InputLog.of(self.results)
        rows = new_weather(models, log, self.saved(parts), issued, issued, models.new_files(), Audit())
        return rows.groupby("date").mean(numeric_only=True)

    def wet_days(self, *parts):
        rain = self.read(*parts)["rain"].round(1)
        return {f"{date:%Y-%m-%d}": amount for date, amount in rain[rain > 0.5].items()}

    def hourly(self, rain):
        table = pd.DataFrame({"date": HOURS, "temp": 8 + HOURS.hour, "rain": np.asarray(rain)})
        return self.places.merge(table, how="cross")

    def grid(self, rain, step=0.25, hours=range(24), unit="m"):
        """`rain` is in mm, by local standard time."""
        lat, lon = (self.places[axis].mean().round(1) + step * np.arange(-1, 2) for axis in ("lat", "lon"))
        grid = xr.Dataset(coords={"time": HOURS + pd.Timedelta(hours=8), "lat": lat, "lon": lon})
        scale = 1e-3 if unit == "m" else 1
        variables = {"t2m": (290, "K"), "u10": (3, "m s-1"), "v10": (0, "m s-1"), "tp": (scale * rain.to_numpy(), unit)}
        for name, (values, its_unit) in variables.items():
            field = np.ones((len(HOURS), 3, 3)) * np.reshape(values, (-1, 1, 1))
            grid[name] = ("time", "lat", "lon"), field, {"units": its_unit}
        return grid.sel(time=grid["time"].dt.hour.isin(list(hours)))

    def copy(self, folder):
        return shutil.copytree(self.tiny.out, folder / "results", ignore=shutil.ignore_patterns(".stages"))


def built(folder, setting=""):
    tiny = Tiny(folder)
    tiny.use_fire_weather(months=(5, 6))
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    tiny.edit('"weather.csv"', f'"weather.csv"\n{setting}')
    tiny.edit("[region]", 'timezone = "America/Vancouver"\n[region]')
    tiny.build()
    return Feed(tiny)


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    return built(tmp_path_factory.mktemp("fed"))


def since_utc_midnight(rain):
    return rain.groupby((HOURS + pd.Timedelta(hours=7)).date).cumsum()


def test_hourly_tables_are_one_series_however_they_are_cut(feed):
    table = feed.hourly(shower())
    by_day = [rows for _, rows in table.groupby(table["date"].dt.date)]
    assert feed.wet_days(*by_day) == {STORM_DAY: 18}
    assert feed.wet_days(pd.concat(by_day[:4]), pd.concat(by_day[4:])) == {STORM_DAY: 18}


def test_of_overlapping_files_the_last_stands(feed):
    for form in (feed.hourly, feed.grid):
        assert feed.wet_days(form(shower()), form(2 * shower())) == {STORM_DAY: 36}
        assert feed.wet_days(form(shower()), form(2 * shower()), form(shower())) == {STORM_DAY: 18}


def test_grids_are_one_series_by_time_or_by_variable(feed):
    grid = feed.grid(shower("2021-05-04 13:00"))
    assert feed.wet_days(grid.sel(time=slice("2021-05-04")), grid.sel(time=slice(STORM_DAY, None))) == {STORM_DAY: 18}
    assert feed.read(*(grid[[name]] for name in grid))["wind"].max() == pytest.approx(10.8)


def test_a_reanalysis_and_a_forecasts_running_total_are_not_one_series(feed):
    past = feed.grid(shower("2021-05-02 21:00")).sel(time=slice("2021-05-04"))
    ahead = feed.grid(shower().cumsum()).sel(time=slice("2021-05-04", None))
    assert feed.wet_days(past, ahead) == {"2021-05-03": 18, STORM_DAY: 18}


@pytest.mark.parametrize("step", [0.1, 0.25])
def test_two_model_runs_each_keep_their_own_total(feed, step):
    older = feed.grid(shower("2021-05-01 21:00").cumsum(), step)
    newer = feed.grid(shower().cumsum(), step).sel(time=slice("2021-05-04", None))
    assert feed.wet_days(older, newer) == {"2021-05-02": 18, STORM_DAY: 18}


def test_a_file_that_goes_on_from_midnight_must_reach_back_to_noon(feed):
    table = feed.hourly(shower())
    with pytest.raises(InputError, match=r"rain of 2021-05-05 .* reaches back to that noon"):
        feed.read(feed.season.query("date < '2021-05-05'"), table[table["date"] >= STORM_DAY])


def test_a_forecasts_total_on_era5_lands_grid_rains_once(feed):
    assert feed.wet_days(feed.grid(shower().cumsum(), step=0.1)) == {STORM_DAY: 18}


@pytest.mark.parametrize("hours", [range(24), [0, 20], [0, 18], [0, 18, 19, 20, 21, 22]])
def test_era5_land_needs_only_midnight_and_the_hours_near_noon(feed, hours):
    assert feed.wet_days(feed.grid(since_utc_midnight(shower("2021-05-04 14:00")), 0.1, hours)) == {STORM_DAY: 18}


def test_era5_land_without_midnight_is_refused(feed):
    with pytest.raises(InputError, match="Download 00:00 too"):
        feed.read(feed.grid(since_utc_midnight(shower()), 0.1, range(12, 21)))


@pytest.mark.parametrize("amounts", [(1, 1, 1, 2, 2, 2, 3, 3, 3), (1, 3, 5, 9)])
def test_one_storm_that_looks_like_a_total_is_refused_until_its_column_says(feed, amounts):
    table = feed.hourly(shower("2021-05-04 20:00", amounts))
    with pytest.raises(InputError, match=r'"rain \(1h\)"'):
        feed.read(table)
    assert feed.wet_days(table.rename(columns={"rain": "rain (1h)"})) == {STORM_DAY: 18}


SEASONS_TOTAL = shower().cumsum() + 120


@pytest.mark.parametrize(
    "written",
    [
        SEASONS_TOTAL.mask(HOURS.isin(pd.date_range("2021-05-04 22:00", periods=2, freq="h"))),
        SEASONS_TOTAL.mask(HOURS == "2021-05-03 00:00", 0),
        SEASONS_TOTAL.mask(HOURS == "2021-05-04 23:00", 0),
        SEASONS_TOTAL.mask(HOURS == "2021-05-03 09:00", 220),
        SEASONS_TOTAL - 0.1 * np.random.default_rng(0).integers(2, size=len(HOURS)),
        shower().rolling(24, min_periods=1).sum(),
        shower().rolling(6, min_periods=1).sum().where(HOURS.hour % 6 == 0),
    ],
    ids=["blanks", "dropout", "dropout in rain", "spike", "jitter", "last 24 hours", "every six hours"],
)
def test_sums_of_rain_give_the_days_own(feed, written):
    assert feed.wet_days(feed.hourly(written)) == {STORM_DAY: 18}


def test_six_hours_sums_in_kilograms_are_not_era5s_hours(feed):
    sums = shower().rolling(6, min_periods=1).sum()
    assert feed.wet_days(feed.grid(sums, hours=range(0, 24, 6), unit="kg m**-2")) == {STORM_DAY: 18}


@pytest.mark.parametrize("name", ["tp", "u10"])
def test_a_grid_that_has_lost_its_units_is_refused(feed, name):
    grid = feed.grid(shower())
    grid[name].attrs = {}
    with pytest.raises(InputError, match=f"{name} has no `units` attribute"):
        feed.read(grid)


@pytest.mark.parametrize("said", [{"long_name": "Daily mean temperature"}, {"cell_methods": "time: area: mean"}])
def test_a_grid_says_in_several_ways_that_it_holds_means(feed, said):
    grid = feed.grid(shower(), hours=[0])[["t2m"]].rename(t2m="air_temperature")
    noon = []
    for attributes in (said, {"cell_methods": "time: mean"}):
        grid["air_temperature"].attrs = {"units": "K", **attributes}
        noon.append(feed.read(grid)["temp"].mean())
    assert noon[0] == noon[1] > 19


def test_a_column_gives_the_time_zone(feed):
    table = feed.hourly(shower())
    in_utc = table.assign(date=table["date"] + pd.Timedelta(hours=8), timezone="UTC")
    assert feed.read(in_utc).loc[STORM_DAY, ["temp", "rain"]].tolist() == [20, 18]


@pytest.mark.parametrize(("column", "factor"), [("wind_max", 0.8), ("wind (2 m)", 1.337), ("wind (mph)", 1.609)])
def test_a_reading_under_a_standard_name_is_converted(feed, column, factor):
    other = feed.season.assign(wind=feed.season["wind"] / factor).rename(columns={"wind": column})
    assert feed.read(other)["wind"].mean() == pytest.approx(feed.season["wind"].mean(), rel=0.01)


def test_the_days_extremes_are_converted_and_an_unknown_name_is_refused(feed):
    days = feed.read(feed.season.rename(columns={"temp": "tmax", "rh": "rh_min"}))
    assert 0.3 < feed.season["temp"].mean() - days["temp"].mean() < 3
    with pytest.raises(InputError, match="If 'outside_temp' holds the temperature"):
        feed.read(feed.season.rename(columns={"temp": "outside_temp"}))


@pytest.mark.parametrize(
    ("reading", "column"),
    [
        ("wind", "wind_2m"),
        ("wind", "wind_mph"),
        ("wind", "WS2M"),
        ("temp", "max_temp_degC"),
        ("rh", "Humidity"),
        ("rain", "prcp_24h"),
    ],
)
def test_a_reading_under_any_other_name_is_refused_and_not_passed_over(feed, reading, column):
    with pytest.raises(InputError, match=f"it has no column '{reading}'. If '{column}' holds the"):
        feed.read(feed.season.rename(columns={reading: column}))


def test_a_column_that_the_study_did_not_use_may_stay_in_a_mornings_file(tiny):
    tiny.weather["humidity"] = 50
    tiny.build()
    weather, _ = tiny.season_after()
    weather.to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-10")
    assert firemap.table(results, "fed_weather")["rh"].isna().all()


def test_a_study_of_means_takes_rows_stamped_noon_as_noons(tmp_path):
    feed = built(tmp_path, 'daily = { temp = "mean" }')
    at_noon = feed.season.assign(date=feed.season["date"] + " 12:00")
    assert feed.read(at_noon)["temp"].mean() == pytest.approx(feed.season["temp"].mean())
    assert feed.read(feed.season)["temp"].mean() > feed.season["temp"].mean() + 2


@pytest.mark.parametrize(("name", "factor"), [("rain", 10), ("wind", 3.6), ("wind", 0)])
def test_a_whole_file_that_fits_no_unit_is_refused(feed, name, factor):
    with pytest.raises(InputError, match="far from anything on record"):
        feed.read(feed.season.assign(**{name: factor * feed.season[name]}), issued=np.datetime64("2021-06-30"))


@pytest.mark.parametrize(("name", "scale", "shift"), [("rain", 1e-3, 0), ("temp", 1.8, 32), ("temp", 1, 273.15)])
def test_a_whole_file_in_metres_fahrenheit_or_kelvin_is_read_so(feed, name, scale, shift):
    other = feed.season.assign(**{name: scale * feed.season[name] + shift})
    days = feed.read(other, issued=np.datetime64("2021-06-30"))
    assert days[name].mean() == pytest.approx(feed.season[name].mean())


def test_a_calm_spell_is_never_taken_for_metres_a_second(feed):
    spell = feed.season[feed.season["date"].between("2021-05-06", "2021-05-08")]
    usual = feed.season["wind"].median()
    assert feed.read(spell.assign(wind=usual / 2))["wind"].mean() == pytest.approx(usual / 2)
    with pytest.raises(InputError, match=r'"wind \(m/s\)" or "wind \(km/h\)"'):
        feed.read(spell.assign(wind=usual / 4))
    named = spell.assign(wind=usual / 4).rename(columns={"wind": "wind (km/h)"})
    assert feed.read(named)["wind"].mean() == pytest.approx(usual / 4)


def test_a_far_station_brings_no_rain_while_the_near_ones_are_silent(feed, tmp_path):
    rows = feed.season.query("date <= '2021-05-09' and date != @STORM_DAY")
    far = rows[:1].assign(station="Far", date=STORM_DAY, lat=rows["lat"].max() + 2.2, temp=12, rh=95, rain=30)
    results = firemap.forecast(feed.copy(tmp_path), weather=feed.saved([pd.concat([rows, far])]), issued=str(ISSUED))
    assert firemap.table(results, "map", date=STORM_DAY)["rain"].max() == 0


class Checks:
    """Six stations with nearly the same weather, whose last season is checked on its driest day."""

    def __init__(self, feed):
        random = np.random.default_rng(0)
        every_day = feed.tiny.every_day.astype({"date": "M8[s]"})
        first = every_day[every_day["station"] == every_day["station"].iloc[0]]
        stations = []
        for number in range(6):
            air = {name: first[name] + random.normal(0, 1, len(first)) for name in ("temp", "rh", "wind")}
            place = {"station": str(number), "lat": 52 + number // 3 / 4, "lon": -122 + number % 3 / 4}
            stations.append(first.assign(**place, **air).eval("wind = abs(wind)"))
        rows = completed(pd.concat(stations, ignore_index=True))
        self.record = StationRecord.fit(rows[rows["date"] < "2021"])
        self.rows = rows[rows["date"].between("2021-05-01", "2021-06-30")].reset_index(drop=True)
        late = self.rows[(self.rows["date"] > "2021-06") & (self.rows["rain"] == 0)]
        self.date = late.loc[late["rh"].idxmin(), "date"]

    def at(self, *stations):
        return (self.rows["date"] == self.date) & self.rows["station"].isin(stations)

    def set_aside(self):
        suspects = check_readings(self.rows, self.record, []).suspects
        wanted = (suspects["date"] == self.date) | suspects["reading"].isin(["ffmc", "dmc", "dc"])
        return list(suspects.loc[wanted, ["station", "reading"]].itertuples(index=False, name=None))


@pytest.fixture
def checks(feed):
    return Checks(feed)


@pytest.mark.parametrize(("stations", "rain"), [("01", 240), ("014", 99.9)])
def test_typos_do_not_vouch_for_each_other(checks, stations, rain):
    checks.rows.loc[checks.at(*stations), "rain"] = rain
    assert checks.set_aside() == [(station, "rain") for station in stations]


def test_a_storm_at_one_station_stands_if_its_air_bears_it_out(checks):
    checks.rows.loc[checks.at("1"), "rain"] = 25
    assert checks.set_aside() == [("1", "rain")]
    checks.rows.loc[checks.at("1"), ["temp", "rh"]] += [-7, 40]
    assert checks.set_aside() == []


@pytest.mark.parametrize("every_day", [True, False])
@pytest.mark.parametrize(("code", "factor"), [("ffmc", 0.1), ("dmc", 10), ("dc", 0.1)])
def test_a_typo_in_an_agencys_code_is_set_aside(checks, code, factor, every_day):
    rows = checks.rows
    readings = {name: rows[name].to_numpy().reshape(6, -1).T for name in ("temp", "rh", "wind", "rain")}
    codes = fire_weather(readings, rows["date"].unique().to_numpy(), np.full(6, 52), {"dc": np.full(6, 300.0)})[0]
    for name in ("ffmc", "dmc", "dc"):
        rows[name] = np.where(every_day | (rows["date"] == checks.date), codes[name].T.ravel(), np.nan)
    assert checks.set_aside() == []
    rows.loc[checks.at("1"), code] *= factor
    assert checks.set_aside() == [("1", code)]


@pytest.mark.parametrize(
    ("lon", "lat", "zone"), [(-125.76, 54.23, "America/Vancouver"), (-120.24, 55.76, "America/Dawson_Creek")]
)
def test_the_time_zone_is_the_one_that_the_fires_lie_in(lon, lat, zone):
    assert time_zone(np.array([lon]), np.array([lat])) == zone
