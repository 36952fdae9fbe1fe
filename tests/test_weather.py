import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import RBFInterpolator

import firemap
from firemap.names import FIRE_WEATHER
from firemap.weather.fire_weather import fire_weather, rain_memory
from firemap.weather.interpolation import METHODS, UNIT_M, choose_method, interpolate, leave_one_out
from firemap.weather.sites import fill_short_gaps

LAT = np.array([46.0])
DATES = np.arange("2020-05-01", "2020-06-10", dtype="datetime64[D]")


@pytest.fixture
def readings():
    random = np.random.default_rng(1)
    limits = {"temp": (5, 30), "rh": (20, 90), "wind": (0, 30), "rain": (-8, 6)}
    return {name: random.uniform(*limit, (len(DATES), 1)).clip(min=0) for name, limit in limits.items()}


@pytest.fixture
def sites():
    return np.random.default_rng(2).uniform(0, 300_000, (9, 2))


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
    table, filled = fill_short_gaps(rain, "rain", longest=2)
    assert np.flatnonzero(filled).tolist() == [2, 3]
    assert table[2:4, 0].tolist() == [0, 0]
    assert fill_short_gaps(rain, "temp", longest=2)[0][2:4, 0].tolist() == [5, 5]


def test_the_spline_is_scipys_clipped_to_the_days_range(sites):
    random = np.random.default_rng(3)
    values, targets = sites @ [1e-4, 0] + random.normal(size=9), random.uniform(-200_000, 500_000, (50, 2))
    spline = RBFInterpolator(sites / UNIT_M, values, smoothing=1.0)(targets / UNIT_M)
    assert (spline > values.max()).any()
    assert interpolate(values[None], sites, targets, 1.0)[0] == pytest.approx(
        spline.clip(values.min(), values.max()), abs=1e-3
    )


@pytest.mark.parametrize("method", METHODS)
def test_leaving_one_out_equals_refitting_without_it(sites, method):
    table = np.random.default_rng(4).normal(size=(6, 9))
    table[0, 3] = np.nan
    for site in range(3):
        without = np.where(np.arange(9) == site, np.nan, table)
        refitted = interpolate(without, sites, sites[[site]], method)[:, 0]
        assert leave_one_out(table, sites, method)[:, site] == pytest.approx(refitted, abs=1e-6)


def test_a_gradient_chooses_the_spline_and_noise_does_not(sites):
    random = np.random.default_rng(5)
    assert choose_method(random.normal(size=(200, 2)) @ sites.T, sites)[0] is not None
    assert choose_method(random.normal(size=(200, 9)), sites)[0] is None


def test_sites_on_one_line_interpolate():
    line = np.column_stack([np.arange(6) * 20_000.0, np.zeros(6)])
    field = interpolate(np.arange(6.0)[None], line, np.array([[50_000.0, 30_000]]), 0.1)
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


def test_codes_start_afresh_each_season_but_carry_on_in_a_year_round_study(tiny):
    tiny.weather = tiny.weather.assign(rh=40, wind=10, rain=0)
    assert drought_code(tiny.build(), "2020-05-01") < 25
    tiny.edit('season = ["05-01", "06-30"]', "")
    results = tiny.build()
    assert drought_code(results, "2020-01-01") >= drought_code(results, "2019-12-31") > 1000


def test_a_long_gap_does_not_make_a_dry_season_look_wet(tiny):
    tiny.weather = tiny.weather.assign(rh=40, wind=10, rain=0)
    whole = drought_code(tiny.build(), "2020-06-20")
    tiny.weather = tiny.weather[~tiny.weather["date"].between("2020-05-01", "2020-06-19")]
    results = tiny.build()
    assert drought_code(results, "2020-06-20") == pytest.approx(whole, rel=0.1)
    assert firemap.table(results, "map", date="2020-06-19")[["temp", "dc", "logistic"]].isna().all(axis=None)
    assert results.dates[results.array("daily/after_gap")][[0, -1]].astype(str).tolist() == ["2020-06-20", "2020-06-30"]
