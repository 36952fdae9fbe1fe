"""Weather files give what they mean: by their metadata, their preset or, where it is stated, their values."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import firemap
from firemap import InputError
from firemap.inputs import times
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather import read_days
from firemap.study import Weather
from firemap.weather.fire_weather import fire_weather
from tests.inputs.test_inputs import zipped
from tests.inputs.test_readers import weather
from tests.tiny import COLUMNS, ROWS, degrees

HOURS = pd.date_range("2022-08-01", "2022-08-12 23:00", freq="h")
STORM = pd.Series([0.5, 3, 3, 3, 3, 2.5, 1], pd.date_range("2022-08-03 14:00", periods=7, freq="h"))  # 16 mm
PLACE = {"position": (44, 5)}


def by_date(table, name):
    return table.groupby("date")[name].mean().dropna()


def rain_of(tmp_path, rain, column="rain", hours=HOURS, **settings):
    text = pd.DataFrame({"date": hours, column: np.asarray(rain)}).to_csv(index=False)
    days = by_date(weather(tmp_path, text, **PLACE, **settings), "rain")
    return days[days > 0.5].round(1).to_dict()


def hourly_storm(drizzle=0.0):
    return STORM.reindex(HOURS, fill_value=0) + drizzle * (HOURS.day > 6) * (HOURS.hour < 20)


@pytest.mark.parametrize(
    "written",
    [
        hourly_storm(),
        hourly_storm(drizzle=0.02),
        hourly_storm().cumsum() + 310,
        hourly_storm().cumsum(),
    ],
    ids=["amounts", "with drizzle", "a season's total", "a total from 0"],
)
def test_hourly_rain_adds_up_to_the_next_noon(tmp_path, written):
    assert rain_of(tmp_path, written) == {"2022-08-04": 16}


def test_rain_that_could_be_a_days_total_or_each_hours_own_is_refused_until_the_study_says(tmp_path):
    since_midnight = hourly_storm().groupby(HOURS.date).cumsum()
    with pytest.raises(InputError, match=r"own rain \(112 mm in all\) or a running total \(16 mm\).*running_total"):
        rain_of(tmp_path, since_midnight)
    assert rain_of(tmp_path, since_midnight, running_total=True) == {"2022-08-04": 16}


def test_a_total_that_starts_again_each_midnight_shows_itself_over_some_days(tmp_path):
    showers = pd.Series(3.0 * ((HOURS.hour == 5) & (HOURS.day % 3 == 0)), HOURS)
    assert set(rain_of(tmp_path, showers.groupby(HOURS.date).cumsum()).values()) == {3}


@pytest.mark.parametrize(("column", "scale"), [("Rain (mm/h)", 1), ("Rain (mm/day)", 24), ("Rain (in/hr)", 1 / 25.4)])
def test_a_rate_of_rain_is_scaled_by_its_step(tmp_path, column, scale):
    assert rain_of(tmp_path, hourly_storm() * scale, column) == {"2022-08-04": 16}


POWER = "-BEGIN HEADER-\nDates (month/day/year): 08/01/2022 through 08/12/2022 in {}\n"
POWER += "Location: Latitude 50 Longitude -120\n"


@pytest.mark.parametrize(("clock", "hour"), [("UTC", 20), ("LST", 12)])
def test_power_says_its_time_zone_and_units_above_the_header(tmp_path, clock, hour):
    rows = [f"{time:%Y,%m,%d},{time.hour},{time.hour},5,{24 * (time.hour == 3)}" for time in HOURS]
    text = (
        POWER.format(clock) + "PRECTOTCORR  Precipitation (mm/day)\n-END HEADER-\nYEAR,MO,DY,HR,T2M,WS2M,PRECTOTCORR\n"
    )
    day = weather(tmp_path, text + "\n".join(rows), "America/Vancouver").iloc[3]
    assert day[["temp", "wind", "rain"]].tolist() == pytest.approx([hour, 5 * 3.6 * 1.337, 1], abs=0.02)


def test_one_synop_report_a_day_gives_its_24_hours_rain_and_three_hours_are_refused(tmp_path):
    text = "numer_sta;date;ff;t;u;rr3;rr24\n7;20220801120000;2;300;40;0;0\n7;20220802120000;2;300;40;0.2;31\n"
    assert weather(tmp_path, text, "Europe/Paris", **PLACE)["rain"].tolist() == [0, 31]
    with pytest.raises(InputError, match="'rr3' holds 3 hours' rain"):
        weather(tmp_path, text.replace("rr24", "other"), "Europe/Paris", **PLACE)


@pytest.mark.parametrize("settings", [{}, {"columns": {"temp": "tmax", "rain": "prec"}}])
def test_aemets_rain_runs_to_the_next_morning_and_an_unread_gauge_is_shared(tmp_path, settings):
    rows = zip(range(1, 6), ["7", "0", "Acum", "9", "0"], strict=True)
    text = "fecha,indicativo,tmax,prec\n" + "".join(f"2022-08-0{day},3,30,{rain}\n" for day, rain in rows)
    rain = by_date(weather(tmp_path, text, "Europe/Madrid", **PLACE, **settings), "rain")
    assert (rain.index[0], rain.tolist()) == ("2022-08-02", [7, 0, 4.5, 4.5, 0])


def test_ecccs_flags_mark_unknown_days_and_their_sum(tmp_path):
    flagged = [(0, "C"), (0, "L"), (12, "A"), (0, "C"), (1, ""), (0, "T")]
    text = "Longitude (x),Latitude (y),Climate ID,Date/Time,Max Temp (°C),Total Precip (mm),Total Precip Flag\n"
    text += "".join(f"-119,50,1,2022-08-0{day},25,{rain},{flag}\n" for day, (rain, flag) in enumerate(flagged, 1))
    np.testing.assert_array_equal(weather(tmp_path, text)["rain"], [4, 4, 4, np.nan, 1, 0])


def test_raws_gives_its_observation_and_its_wind_at_ten_metres(tmp_path):
    day = weather(tmp_path, "DATE,Temp,RH,MaxT,MnRH,Wind,Rain\n08/13/2022,77,25,90,12,20,0.1", **PLACE).iloc[0]
    assert day[["temp", "rh", "wind", "rain"]].tolist() == pytest.approx([25, 25, 20 * 1.609 * 1.15, 2.54], abs=0.02)


def test_open_meteos_daily_file_has_all_four_readings(tmp_path):
    text = "latitude,longitude,elevation,utc_offset_seconds\n50.0,-120.0,900.0,-25200\n\ntime,temperature_2m_max (°C),"
    text += "relative_humidity_2m_min (%),wind_speed_10m_max (km/h),rain_sum (mm)\n2022-08-01,30,20,25,1"
    day = weather(tmp_path, text).iloc[0]
    assert day[["wind", "rain"]].tolist() == [20, 1]
    assert 28 < day["temp"] < 30 and 20 < day["rh"] < 23


def test_bc_wildfire_services_exports_leave_out_invalid_values_and_old_forecasts(tmp_path):
    header = "weather_date,display_name,status,temp_valid,temperature,relative_humidity,wind_speed,precipitation,dc\n"
    rows = [
        "20220801,A,actual,True,21,30,9,0,400",
        "20220802,A,actual,False,0,31,9,0,",
        "20220803,A,forecast,True,9,9,9,9,",
    ]
    days = weather(tmp_path, header + "\n".join(rows), **PLACE)
    np.testing.assert_array_equal(days[["temp", "rh", "dc"]], [[21, 30, 400], [np.nan, 31, np.nan]])

    header = "STATION_CODE,DATE_TIME,HOURLY_PRECIPITATION,HOURLY_TEMPERATURE,PRECIPITATION\n"
    rows = [f"1,2022080{day}{hour:02},0.1,{hour},{'3' * (hour == 12)}" for day in (1, 2) for hour in range(1, 25)]
    days = weather(tmp_path, header + "\n".join(rows), "America/Vancouver", **PLACE)
    assert days[["temp", "rain"]].to_numpy().tolist() == [[12, 3], [12, 3]]


@pytest.mark.parametrize("path", ["dmc_*.csv", "dmc.zip"])
def test_a_file_per_reading_is_one_table_with_each_on_its_own_day(tmp_path, path):
    files = {
        "dmc_max.csv": "time,latitud,longitud,TxPM,CodigoNacional\n2022-01-02 00:00:00,-33,-71,30,7.0",
        "dmc_rain.csv": "time,latitud,longitud,RRR24_Valor,CodigoNacional\n2022-01-01 12:00:00,-33,-71,4,7.0",
    }
    zipped(tmp_path / "dmc.zip", files)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (day,) = weather(tmp_path, "", "America/Santiago", path).to_dict("records")
    assert (day["date"], day["rain"]) == ("2022-01-01", 4)
    assert 28 < day["temp"] < 30


def test_init_a_build_and_a_forecast_take_a_file_per_reading(tiny):
    def write_apart(table, stem):
        for reading, column in (("temp", "Temperature"), ("rain", "Precip")):
            part = table[["station", "date", "lat", "lon", reading]].rename(columns={reading: column})
            part.to_csv(tiny.folder / f"{stem}_{reading}.csv", index=False)
        return [tiny.folder / f"{stem}_{reading}.csv" for reading in ("temp", "rain")]

    write_apart(tiny.weather, "wx")
    fires, settings = tiny.write().with_name("fires.csv"), {"occurrence.models": ["logistic"]}
    study = firemap.init_study(fires, tiny.folder / "wx_*.csv", out=tiny.folder / "s.toml", settings=settings)
    firemap.build_study(study, tiny.out)
    results = firemap.forecast(tiny.out, weather=write_apart(tiny.season_after()[0], "new"), issued="2021-05-10")
    assert firemap.table(results, "map")[["temp", "rain", "logistic"]].notna().all(axis=None)


def test_init_does_not_put_several_stations_at_one_point(tiny):
    for name, rows in tiny.weather.groupby("station"):
        rows[["date", "temp", "rain"]].to_csv(tiny.folder / f"wx_{name}.csv", index=False)
    tiny.weather.drop(columns=["lat", "lon"]).rename(columns={"station": "Poste"}).to_csv(tiny.folder / "all.csv")
    tiny.weather.drop(columns=["lat", "lon"]).to_csv(tiny.folder / "named.csv")
    fires = tiny.write().with_name("fires.csv")
    for path in ("wx_*.csv", "all.csv", "named.csv"):
        with pytest.raises(InputError, match=r"positions are in another table, name it in weather\.places"):
            firemap.init_study(fires, tiny.folder / path, out=tiny.folder / "s.toml")


def test_a_forecast_finds_the_studys_stations_from_any_folder_even_once_their_table_has_gone(tiny, monkeypatch):
    later = tiny.season_after()[0].drop(columns=["lat", "lon"])
    stations = tiny.weather[["station", "lat", "lon"]].drop_duplicates()
    stations.to_csv(tiny.folder / "stations.csv", index=False)
    tiny.weather = tiny.weather.drop(columns=["lat", "lon"])
    tiny.edit('"weather.csv"', '"weather.csv"\nplaces = { path = "stations.csv" }')
    tiny.build()
    monkeypatch.chdir(tiny.out)
    pd.concat([stations, stations[:1].assign(station="New", lat=52.4)]).to_csv(
        tiny.folder / "stations.csv", index=False
    )
    pd.concat([later, later.query("station == 'A'").assign(station="New")]).to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-10")
    assert set(firemap.table(results, "stations")["station"]) == {"A", "B", "C", "New"}
    (tiny.folder / "stations.csv").unlink()
    results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-11")
    assert [silent.station for silent in results.forecast.silent] == ["New"]


@pytest.mark.parametrize(
    ("columns", "timezone", "standard"),
    [
        ({"date": "2022-08-01 01:30 EDT"}, "America/Vancouver", "2022-07-31T21:30"),
        ({"date": "2022-08-01 13:00 EDT"}, "America/Toronto", "2022-08-01T12:00"),
        ({"date": "2022-08-01", "time": "1:00 PM CST"}, "America/Edmonton", "2022-08-01T12:00"),
        ({"date": "2022-08-01 12:00 CST"}, "Asia/Shanghai", "2022-08-01T12:00"),
        ({"date": "2022-08-01 12:00 LST"}, "Europe/Paris", "2022-08-01T12:00"),
    ],
)
def test_a_time_zones_mark_is_believed(columns, timezone, standard):
    table = pd.DataFrame([columns], dtype="str")
    moments = times.Reader("f", "weather", timezone=timezone).moments(table[["date"]], table.get("time"))
    assert str(moments.standard[0]) == standard


def test_a_mark_in_the_header_counts_and_an_unknown_one_is_refused(tmp_path):
    text = pd.DataFrame({"Date (EDT)": HOURS, "temp": HOURS.hour}).to_csv(index=False)
    assert set(weather(tmp_path, text, "America/Vancouver", **PLACE)["temp"]) == {16}
    with pytest.raises(InputError, match="marked 'XQT'"):
        weather(tmp_path, "date,temp\n2022-08-01 12:00 XQT,3", "UTC", **PLACE)


@pytest.mark.parametrize(
    "daily",
    [
        {"tmean": ("temp", "mean"), "rh": ("rh", "mean"), "wind": ("wind", "mean")},
        {"tmax": ("temp", "max"), "tmin": ("temp", "min"), "rh_mean": ("rh", "mean"), "wind_mean": ("wind", "mean")},
        {"tmax": ("temp", "max"), "rh_min": ("rh", "min"), "wind_max": ("wind", "max")},
    ],
)
def test_a_days_means_and_extremes_give_marignanes_fire_weather(shared, tmp_path, daily):
    def mean_fwi(table):
        readings = {name: table[[name]].to_numpy() for name in ("temp", "rh", "wind", "rain")}
        return np.nanmean(fire_weather(readings, table["date"].to_numpy("M8[D]"), np.array([43.4]), {})[0]["fwi"])

    text = (shared / "data/formats/meteofrance_synop.csv").read_text()
    at_noon = weather(tmp_path, text, "UTC", position=(43.4, 5.2))
    reports = pd.read_csv(tmp_path / "w.csv", sep=";", na_values="mq")
    reports = pd.DataFrame({"temp": reports["t"] - 273.15, "rh": reports["u"], "wind": 3.6 * reports["ff"]})
    table = reports.groupby(reports.index // 8).agg(**daily).assign(date=at_noon["date"], rain=at_noon["rain"])
    names = [name for name in daily if name != "tmin"]
    columns = dict(zip(("temp", "rh", "wind"), names, strict=True))
    converted = weather(tmp_path, table.to_csv(index=False), position=(43.4, 5.2), columns=columns)
    assert mean_fwi(converted) == pytest.approx(mean_fwi(at_noon), rel=0.15)


def write_grid(path, stamps, step=0.25, **variables):
    """Each variable is its values by time, and its attributes."""
    dimensions = ("valid_time", "latitude", "longitude")
    fields = {
        name: (dimensions, np.ones((len(stamps), 2, 2)) * np.reshape(np.asarray(values), (-1, 1, 1)), attributes)
        for name, (values, attributes) in variables.items()
    }
    places = {"latitude": [44 + step, 44], "longitude": [5, 5 + step]}
    xr.Dataset(fields, {"valid_time": stamps, **places}).to_netcdf(path)


def grid_rain(tmp_path, stamps, mm, step=0.25, **settings):
    write_grid(tmp_path / "g.nc", stamps, step, tp=(np.asarray(mm) / 1000, {"units": "m"}))
    days = by_date(weather(tmp_path, "", "UTC", "g.nc", **settings), "rain")
    return days[days > 0.5].round(1).to_dict()


SINCE_MIDNIGHT = hourly_storm().groupby((HOURS - pd.Timedelta("1h")).date).cumsum()


@pytest.mark.parametrize("settings", [{}, {"rain_hours": 1}])
def test_era5s_hours_and_era5_lands_totals_give_the_same_rain(tmp_path, settings):
    assert grid_rain(tmp_path, HOURS, hourly_storm(0.01), **settings) == {"2022-08-04": 16}
    assert grid_rain(tmp_path, HOURS, SINCE_MIDNIGHT, **settings) == {"2022-08-04": 16}
    assert grid_rain(tmp_path, HOURS[::6], SINCE_MIDNIGHT[::6], 0.1, **settings) == {"2022-08-04": 16}


def test_era5_land_in_a_file_a_month_loses_no_hour_between_files(tmp_path):
    for name, part in (("a", slice(67)), ("b", slice(67, None))):
        write_grid(tmp_path / f"{name}.nc", HOURS[part], 0.1, tp=(SINCE_MIDNIGHT[part] / 1000, {"units": "m"}))
    assert by_date(weather(tmp_path, "", "UTC", "?.nc"), "rain").sum() == pytest.approx(16)


def test_one_value_a_day_of_ecmwfs_rain_is_dated_rightly_or_refused(tmp_path):
    assert grid_rain(tmp_path, HOURS[::24], SINCE_MIDNIGHT[::24], 0.1) == {"2022-08-03": 16}
    with pytest.raises(InputError, match=r"lacks the other 12 hours' rain\. Download 00:00 too") as refusal:
        grid_rain(tmp_path, HOURS[12::24], SINCE_MIDNIGHT[12::24], 0.1)
    assert "rain_hours" not in str(refusal.value)
    daily_means = hourly_storm().groupby(HOURS.date).mean()
    with pytest.raises(InputError, match="holds one hour's rain, and this file has one value a day"):
        grid_rain(tmp_path, HOURS[::24], daily_means)
    assert grid_rain(tmp_path, HOURS[::24], daily_means, rain_hours=1) == {"2022-08-03": 16}


def test_a_grids_own_metadata_says_what_a_day_holds_and_further_variables_are_kept(tmp_path):
    kelvin = {"units": "K"}
    write_grid(
        tmp_path / "g.nc",
        HOURS[::24],
        tas=(293.15, kelvin | {"cell_methods": "time: mean"}),
        pr=(2 / 86_400, {"units": "kg m-2 s-1"}),
        t850=(288.15, kelvin),
        td850=(278.15, kelvin),
        t500=(258.15, kelvin),
        greenness=(0.61, {}),
    )
    day = weather(tmp_path, "", "UTC", "g.nc", extra={"ndvi": "greenness"}).iloc[0]
    assert day[["rain", "total_totals", "extra__ndvi"]].tolist() == [2, 50, 0.61]
    assert 23 < day["temp"] < 26
    with pytest.raises(InputError, match=r"no variable 'leaves', which weather\.extra names"):
        weather(tmp_path, "", "UTC", "g.nc", extra={"ndvi": "leaves"})


def test_a_fine_grid_gives_each_cell_its_own_mean(tiny):
    days = pd.DatetimeIndex(sorted({*tiny.weather["date"][tiny.weather["date"].str[5:7].isin(["05", "06"])]}))
    column, row = np.meshgrid(np.arange(0.1, COLUMNS, 0.2), np.arange(0.1, ROWS, 0.2))
    lon, lat = degrees(column, row)
    chequered = 10.0 * ((column // 1 + row // 1) % 2) + (column % 1 - 0.5)
    temp = 10 + chequered + np.random.default_rng(1).normal(size=(len(days), 1, 1))
    places = {"time": days, "lon": (("y", "x"), lon), "lat": (("y", "x"), lat)}
    xr.Dataset({"temp": (("time", "y", "x"), temp)}, places).to_netcdf(tiny.folder / "fine.nc")
    tiny.edit("weather.csv", "fine.nc")
    cells = firemap.table(tiny.build(), "map", date="2020-06-30")["temp"].to_numpy().reshape(ROWS, COLUMNS)
    expected = temp[-1].reshape(ROWS, 5, COLUMNS, 5).mean(axis=(1, 3))[::-1]
    np.testing.assert_allclose(cells, expected, atol=0.02)


@pytest.mark.parametrize(
    ("change", "setting", "words"),
    [
        ({"wind": lambda rows: rows["wind"] / 3.6}, "", "low for km/h"),
        ({"rain": lambda rows: (rows["rain"] / 25.4).round(2)}, "", "looks like inches"),
        ({}, 'units = { temp = "degF" }', "look like °C already"),
        ({"rain": lambda rows: rows["rain"].clip(0.2, 20)}, 'units = { rain = "in" }', "mm a year"),
    ],
)
def test_a_unit_that_makes_a_whole_study_absurd_is_refused(tiny, change, setting, words):
    tiny.use_fire_weather()
    tiny.weather = tiny.weather.assign(**change)
    tiny.edit('"weather.csv"', f'"weather.csv"\n{setting}')
    with pytest.raises(InputError, match=words):
        firemap.check_study(tiny.write())


def test_the_audit_gives_typical_values_and_what_was_guessed(tiny, tmp_path):
    tiny.weather["rain"] = 2.0
    assert any("a year has 730 mm" in note for note in firemap.check_study(tiny.write()).notes)
    pd.DataFrame({"date": HOURS, "rain": hourly_storm().cumsum()}).to_csv(tmp_path / "w.csv", index=False)
    read_days(Weather(path="w.csv", **PLACE), Files(tmp_path), lambda lon, _: 0 * lon, audit := Audit(), None)
    assert audit.notes == ["By its values, 'rain' is a running total."]
