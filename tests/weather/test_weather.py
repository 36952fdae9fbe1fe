import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import RBFInterpolator

import firemap
from firemap.weather.fire_weather import fire_weather, rain_memory
from firemap.weather.interpolation import (
    METHODS,
    UNIT_M,
    Method,
    Places,
    choose_method,
    interpolate,
    left_out,
    with_heights,
)
from firemap.weather.sites import fill_short_gaps
from firemap.weather.variables import FIRE_WEATHER, READINGS
from tests.tiny import CELL, degrees, write_raster

LAT = np.array([46.0])
DATES = np.arange("2020-05-01", "2020-06-10", dtype="datetime64[D]")


@pytest.fixture
def readings():
    random = np.random.default_rng(1)
    limits = {"temp": (5, 30), "rh": (20, 90), "wind": (0, 30), "rain": (-8, 6)}
    return {name: random.uniform(*limit, (len(DATES), 1)).clip(min=0) for name, limit in limits.items()}


@pytest.fixture
def sites():
    random = np.random.default_rng(2)
    return Places.at(random.uniform(0, 300_000, (9, 2)), random.uniform(0, 1500, 9))


# The first 11 days of the worked example in Van Wagner and Pickett (1985), Forestry Technical Report 33:
# temp, rh, wind, rain; and FFMC, DMC, DC, ISI, BUI, FWI.
PUBLISHED_DAYS = {
    "1985-04-13": ((17.0, 42, 25, 0.0), (87.7, 8.5, 19.0, 10.9, 8.5, 10.1)),
    "1985-04-14": ((20.0, 21, 25, 2.4), (86.2, 10.4, 23.6, 8.8, 10.4, 9.3)),
    "1985-04-15": ((8.5, 40, 17, 0.0), (87.0, 11.8, 26.1, 6.5, 11.7, 7.6)),
    "1985-04-16": ((6.5, 25, 6, 0.0), (88.8, 13.2, 28.2, 4.9, 13.1, 6.2)),
    "1985-04-17": ((13.0, 34, 24, 0.0), (89.1, 15.4, 31.5, 12.6, 15.3, 14.8)),
    "1985-04-18": ((6.0, 40, 22, 0.4), (88.7, 16.5, 33.5, 10.7, 16.4, 13.5)),
    "1985-04-19": ((5.5, 52, 6, 0.0), (87.4, 17.2, 35.4, 4.0, 17.1, 5.9)),
    "1985-04-20": ((8.5, 46, 16, 0.0), (87.4, 18.5, 37.9, 6.6, 18.4, 9.7)),
    "1985-04-21": ((9.5, 54, 20, 0.0), (86.8, 19.7, 40.6, 7.4, 19.6, 11.0)),
    "1985-04-22": ((7.0, 93, 14, 9.0), (29.9, 10.1, 29.5, 0.0, 10.9, 0.0)),
    "1985-04-23": ((6.5, 71, 17, 1.0), (49.4, 10.7, 31.6, 0.4, 11.6, 0.2)),
}


def test_codes_match_the_first_published_days():
    weather = pd.DataFrame([readings for readings, _ in PUBLISHED_DAYS.values()], columns=READINGS, dtype=float)
    published = pd.DataFrame([codes for _, codes in PUBLISHED_DAYS.values()], columns=FIRE_WEATHER)
    dates = np.array(list(PUBLISHED_DAYS), "M8[D]")
    codes, _ = fire_weather({name: weather[[name]].to_numpy() for name in READINGS}, dates, LAT, {})
    for name in FIRE_WEATHER:
        assert codes[name][:, 0] == pytest.approx(published[name].to_numpy(), abs=0.06), name


def test_codes_match_van_wagner_and_pickett(shared):
    table = pd.read_csv(shared / "reference/fwi_1985.csv")
    columns = {"temp": "temp_c", "rh": "rh_pct", "wind": "wind_kmh", "rain": "rain_mm"}
    dates = pd.to_datetime(table[["month", "day"]].assign(year=1985)).to_numpy()
    codes, _ = fire_weather({name: table[[column]].to_numpy(float) for name, column in columns.items()}, dates, LAT, {})
    for name in FIRE_WEATHER:
        assert codes[name][:, 0] == pytest.approx(table[name].to_numpy(), abs=0.06), name


def test_a_later_day_follows_on_from_the_saved_state(readings):
    early, late = ({name: field[part] for name, field in readings.items()} for part in (slice(20), slice(20, None)))
    whole = fire_weather(readings, DATES, LAT, {})[0] | rain_memory(readings["rain"], {})[0]
    resumed = fire_weather(late, DATES[20:], LAT, fire_weather(early, DATES[:20], LAT, {})[1])[0]
    resumed |= rain_memory(late["rain"], rain_memory(early["rain"], {})[1])[0]
    for name, field in whole.items():
        np.testing.assert_allclose(resumed[name], field[20:])


@pytest.mark.parametrize("missing", ["temp", "rain"])
def test_a_day_without_a_reading_has_no_codes_and_spoils_no_other(readings, missing):
    readings[missing][10] = np.nan
    codes, _ = fire_weather(readings, DATES, LAT, {})
    assert np.flatnonzero(np.isnan(codes["fwi"])).tolist() == [10]


def test_only_short_gaps_between_readings_are_filled():
    rain = np.array([np.nan, 5, np.nan, np.nan, 7, np.nan, np.nan, np.nan, 9, np.nan])[:, None]
    table, filled = fill_short_gaps(rain, "rain", 2, ~np.isnan(rain[:, 0]))
    assert np.flatnonzero(filled).tolist() == [2, 3]
    assert table[2:4, 0].tolist() == [0, 0]
    assert fill_short_gaps(rain, "temp", 2, ~np.isnan(rain[:, 0]))[0][2:4, 0].tolist() == [5, 5]


def test_the_spline_is_scipys_clipped_to_the_days_range(sites):
    random = np.random.default_rng(3)
    values, targets = sites.xy @ [1e-4, 0] + random.normal(size=9), random.uniform(-200_000, 500_000, (50, 2))
    spline = RBFInterpolator(sites.xy / UNIT_M, values, smoothing=1.0)(targets / UNIT_M)
    assert (spline > values.max()).any()
    assert interpolate(values[None], sites, Places.at(targets), Method("thin-plate spline", 1.0))[0] == pytest.approx(
        spline.clip(values.min(), values.max()), abs=1e-3
    )


@pytest.mark.parametrize("method", [*METHODS, Method("kriging", 0.2, lapse=-0.5, lapse_freedom=3)])
def test_leaving_one_out_equals_refitting_without_it(sites, method):
    table = np.random.default_rng(4).normal(size=(6, 9))
    table[0, 3] = np.nan
    for site in range(3):
        without = np.where(np.arange(9) == site, np.nan, table)
        refitted = interpolate(without, sites, sites[[site]], method)[:, 0]
        assert left_out(table, sites, method)[:, site] == pytest.approx(refitted, abs=1e-6)


def test_a_gradient_chooses_the_spline_and_noise_does_not(sites):
    random = np.random.default_rng(5)
    assert (
        choose_method(random.normal(size=(200, 2)) @ sites.xy.T, sites, list(METHODS))[0].kernel == "thin-plate spline"
    )
    assert choose_method(random.normal(size=(200, 9)), sites, list(METHODS))[0].kernel != "thin-plate spline"


def test_sites_on_one_line_interpolate():
    line = np.column_stack([np.arange(6) * 20_000.0, np.zeros(6)])
    field = interpolate(
        np.arange(6.0)[None],
        Places.at(line),
        Places.at(np.array([[50_000.0, 30_000]])),
        Method("thin-plate spline", 0.1),
    )
    assert field[0, 0] == pytest.approx(2.5, abs=0.05)


def test_a_long_gap_is_no_data_for_every_model_and_a_short_one_is_stated(tiny):
    date = tiny.weather["date"]
    tiny.weather = tiny.weather[~date.between("2019-05-10", "2019-05-19") & (date != "2020-06-01")]
    results = tiny.build()
    rows = firemap.table(results, "predictions")
    for model in results.models:
        assert rows[model].isna().equals(rows["date"].between("2019-05-10", "2019-05-19"))
    assert set(firemap.score(results)["rows"]) == {20 * (122 - 10)}
    assert firemap.table(results, "zones", date="2019-05-12")["expected"].isna().all()
    assert results.dates[results.array("daily/weather_filled")].astype(str).tolist() == ["2020-06-01"]


def test_partial_weather_invents_no_ffmc_and_none_still_builds(tiny, tiny_results):
    assert tiny_results.manifest["occurrence"]["weather"]["variables"] == ["temp", "rain", "recent_rain", "long_rain"]
    tiny.edit('[weather]\npath = "weather.csv"', "")
    assert firemap.score(tiny.build())["log_score"].notna().all()


def test_close_stations_merge_and_scarce_readings_are_not_used(tiny):
    twin = tiny.weather[tiny.weather["station"] == "A"]
    twin = twin.assign(station="D", lat=twin["lat"] + 0.02, wind=10, rh=np.where(twin["date"] > "2018", 50, np.nan))
    tiny.weather = pd.concat([tiny.weather, twin])
    results = tiny.build()
    assert results.manifest["occurrence"]["weather"]["sites"] == 3
    assert results.manifest["occurrence"]["predictors"]["weather"] == ["temp", "wind", "recent_rain", "long_rain"]
    assert any("Relative humidity is reported on only 61 of 244" in note for note in results.manifest["notes"])


def test_units_are_converted(tiny, tiny_results):
    tiny.weather = tiny.weather.assign(temp=tiny.weather["temp"] * 1.8 + 32, rain=tiny.weather["rain"] / 25.4)
    tiny.edit('path = "weather.csv"', 'path = "weather.csv"\nunits = { temp = "degF", rain = "in" }')
    results = tiny.build()
    for name in ("daily/temp", "daily/rain"):
        np.testing.assert_allclose(results.array(name), tiny_results.array(name), atol=0.02)


def drought_code(results, date):
    return firemap.table(results, "map", date=date)["dc"].mean()


def test_a_season_starts_where_a_year_round_study_has_its_codes(tiny):
    tiny.use_fire_weather()
    tiny.weather = tiny.weather.query("station in ['Alder', 'Birch', 'Fir']")  # so few are always spread alike
    spun_up = firemap.table(tiny.build(), "map", date="2020-05-03")
    tiny.edit('season = ["05-01", "06-30"]', "")
    all_year = firemap.table(tiny.build(), "map", date="2020-05-03")
    assert all_year["dc"].min() > 100
    np.testing.assert_allclose(spun_up[["ffmc", "dmc", "dc"]], all_year[["ffmc", "dmc", "dc"]], rtol=0.02)


@pytest.mark.parametrize("given", ["as a setting", "as readings"])
def test_with_no_weather_between_seasons_the_drought_code_is_overwintered(tiny, given):
    tiny.weather = tiny.weather.assign(temp=20.0, rh=40, wind=10, rain=0.0)
    in_winter = ~tiny.weather["date"].str[5:7].isin(["05", "06"])
    if given == "as readings":
        tiny.weather.loc[in_winter, ["temp", "rh", "wind"]] = np.nan
        tiny.weather.loc[tiny.weather["date"].str.endswith("01-15"), "rain"] = 40
    else:
        tiny.weather = tiny.weather[~in_winter]
        tiny.edit('"weather.csv"', '"weather.csv"\nwinter_rain_mm = 40')
    results = tiny.build()
    moisture = 0.75 * 800 * np.exp(-drought_code(results, "2019-06-30") / 400) + 0.75 * 3.94 * 40
    first_days_drying = (0.36 * (20 + 2.8) + 3.8) / 2
    assert drought_code(results, "2020-05-01") == pytest.approx(400 * np.log(800 / moisture) + first_days_drying, abs=1)


def test_an_agencys_start_values_begin_every_season(tiny):
    tiny.weather = tiny.weather.assign(temp=20.0, rh=40, wind=10, rain=0)
    tiny.edit('"weather.csv"', '"weather.csv"\nstart_codes = { dc = 200 }')
    assert drought_code(tiny.build(), "2020-05-01") == pytest.approx(206, abs=0.2)


def test_an_agencys_own_codes_are_taken_and_carried_on_into_the_forecast(tiny):
    tiny.use_fire_weather()
    tiny.every_day["dc"] = np.where(tiny.every_day["date"].str.endswith("05-10"), 700.0, np.nan)
    tiny.weather = tiny.every_day[tiny.every_day["date"] < "2021"]
    results = tiny.build()
    assert drought_code(results, "2020-05-09") < 600
    assert drought_code(results, "2020-05-10") == pytest.approx(700, abs=5)
    tiny.every_day[tiny.every_day["date"].between("2021", "2021-05-13")].to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-11")
    assert 600 < drought_code(results, "2021-05-12") < 720
    assert firemap.table(results, "stations")["dc"].tolist() == [700] * 6


def test_a_forecast_spins_up_as_a_build_does_or_else_on_a_training_year(tiny):
    tiny.use_fire_weather()
    tiny.edit("[2019, 2020]", "[2019, 2019]")
    tiny.build()
    shutil.copytree(tiny.out, late := tiny.folder / "late")
    tiny.weather[tiny.weather["date"] > "2020-04-31"].to_csv(tiny.folder / "season.csv", index=False)
    fed = firemap.forecast(tiny.out, weather=tiny.folder / "weather.csv", issued="2020-05-10")
    tiny.weather = tiny.weather[tiny.weather["date"] < "2019-07"]
    tiny.out = late
    tiny.build()
    assert (
        drought_code(firemap.forecast(late, weather=tiny.folder / "season.csv", issued="2020-05-10"), "2020-05-01")
        > 100
    )

    tiny.use_fire_weather()
    tiny.edit("[2019, 2019]", "[2019, 2020]")
    tiny.out = tiny.folder / "whole"
    assert drought_code(fed, "2020-05-05") == pytest.approx(drought_code(tiny.build(), "2020-05-05"), abs=0.5)


def test_a_mountain_is_colder_and_damper_than_the_stations_in_the_valleys(tiny):
    tiny.use_fire_weather()
    heights = np.full((4, 5), 500.0)
    heights[1, 1] = 2500
    write_raster(tiny.folder / "dem.tif", heights, CELL)
    tiny.text += '[[layers]]\nname = "elevation"\npath = "dem.tif"'
    day = firemap.table(tiny.build(), "map", date="2020-06-01")
    assert day["temp"][6] - day["temp"][7] == pytest.approx(-13, abs=1.5)
    assert day["rh"][6] > day["rh"][7] + 5


def test_the_lapse_is_the_stations_own_where_they_show_one(sites):
    random = np.random.default_rng(6)
    table = random.normal(20, 4, (100, 1)) - 9 * sites.height_km + random.normal(0, 0.5, (100, 9))
    method, error = choose_method(table, sites, with_heights("temp", table, sites, list(METHODS)))
    assert method.lapse == pytest.approx(-9, abs=0.2)
    assert error < 0.7


@pytest.mark.parametrize("method", METHODS)
def test_a_large_network_gives_each_place_about_what_all_its_sites_would(method):
    random = np.random.default_rng(7)
    sites, targets = (Places.at(random.uniform(50_000, 450_000, (count, 2))) for count in (300, 200))

    def truth(places):
        return 10 * np.sin(places.xy[:, 0] / 150_000) + places.xy[:, 1] / 50_000

    table = np.where(random.random((3, 300)) < 0.2, np.nan, truth(sites))
    table[2, sites.xy[:, 0] < 250_000] = np.nan
    local = interpolate(table, sites, targets, method)
    whole = interpolate(table, sites, targets, replace(method, most_sites=None))
    assert np.isfinite(local).all()
    assert np.abs(local - truth(targets))[:2].mean() < np.abs(whole - truth(targets))[:2].mean() + 0.1


def test_one_far_station_does_not_stand_in_for_the_silent_ones(tiny):
    lon, lat = np.round(degrees(29, 2), 4)
    far = tiny.weather.query("station == 'A'").assign(station="Far", lon=lon, lat=lat, rain=0.0)
    far.loc[far["date"] == "2020-06-10", "rain"] = 4.0
    silent = (tiny.weather["date"] == "2020-06-10") | tiny.weather["date"].between("2020-06-20", "2020-06-25")
    tiny.weather = pd.concat([tiny.weather[~silent], far])
    results = tiny.build()
    assert firemap.table(results, "map", date="2020-06-10")["rain"].max() < 0.1
    assert firemap.table(results, "map", date="2020-06-22")["logistic"].isna().all()


def test_a_long_gap_does_not_make_a_dry_season_look_wet(tiny):
    tiny.weather = tiny.weather.assign(rh=40, wind=10, rain=0)
    whole = drought_code(tiny.build(), "2020-06-20")
    tiny.weather = tiny.weather[~tiny.weather["date"].between("2020-05-01", "2020-06-19")]
    results = tiny.build()
    assert drought_code(results, "2020-06-20") == pytest.approx(whole, rel=0.1)
    assert firemap.table(results, "map", date="2020-06-19")[["temp", "dc", "logistic"]].isna().all(axis=None)
    assert results.dates[results.array("daily/after_gap")][[0, -1]].astype(str).tolist() == ["2020-06-20", "2020-06-30"]
