"""Wrong readings are set aside and named, real extremes survive, and the user has the last word."""

import shutil

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.inputs.weather.rows import completed
from firemap.weather.checks.readings import check_readings
from firemap.weather.checks.record import StationRecord
from tests.test_cli import run
from tests.tiny import Tiny, degrees


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("checked"))
    tiny.use_fire_weather(months=(5, 6))
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    tiny.build()
    return tiny


@pytest.fixture(scope="module")
def record(study):
    return StationRecord.fit(completed(study.weather.astype({"date": "M8[s]"})))


class Morning:
    """A copy of the study, on the third of three dry days."""

    def __init__(self, study, folder):
        self.folder, self.out = folder, folder / "results"
        shutil.copytree(study.out, self.out, ignore=shutil.ignore_patterns(".stages"))
        season = study.every_day[study.every_day["date"] > "2021"]
        wettest = season.groupby("date")["rain"].max().rolling(3).max()
        issued = pd.Timestamp(wettest["2021-05-20":"2021-06-20"].idxmin())
        self.issued, self.yesterday = (f"{issued - pd.Timedelta(days=days):%Y-%m-%d}" for days in (0, 1))
        self.weather = season[season["date"] <= f"{issued + pd.Timedelta(days=3):%Y-%m-%d}"].copy()

    def at(self, station, date=None):
        return (self.weather["station"] == station) & (self.weather["date"] == (date or self.yesterday))

    def run(self, weather=None, **options):
        (self.weather if weather is None else weather).to_csv(self.folder / "new.csv", index=False)
        return firemap.forecast(self.out, weather=self.folder / "new.csv", **{"issued": self.issued} | options)

    def expected(self):
        return firemap.table(self.out, "zones", date=self.issued)["expected"][0]

    def mean(self, name, date=None):
        return firemap.table(self.out, "map", date=date or self.yesterday)[name].mean()

    def briefing(self):
        firemap.briefing(self.out, self.folder / "briefing.html")
        return (self.folder / "briefing.html").read_text(encoding="utf-8")


@pytest.fixture
def morning(study, tmp_path):
    return Morning(study, tmp_path)


def set_aside(morning, record, forecasts=None):
    rows = completed(morning.weather.astype({"date": "M8[s]"}))
    suspects = check_readings(rows, record, [], forecasts).suspects
    return [(row.station, row.reading) for row in suspects[suspects["date"] == morning.yesterday].itertuples()]


@pytest.mark.parametrize(
    ("reading", "slip"),
    [("rain", 240), ("rain", 35), ("temp", 2.4), ("temp", 42), ("temp", -24), ("rh", 99), ("wind", 120)],
)
def test_a_typo_is_set_aside_and_casts_no_doubt_on_its_neighbours(morning, record, reading, slip):
    morning.weather.loc[morning.at("Elm"), reading] = slip
    assert set_aside(morning, record) == [("Elm", reading)]


@pytest.mark.parametrize(
    ("stations", "weather"),
    [
        (["Alder", "Birch", "Cedar", "Dune", "Elm", "Fir"], {"rain": [180, 95, 60, 240, 130, 45]}),
        (["Alder", "Elm"], {"rain": [70, 30]}),
        (["Alder", "Birch", "Cedar", "Dune", "Elm", "Fir"], {"temp": [43, 44, 42, 45, 44, 43], "rh": 9, "wind": 55}),
    ],
    ids=["a storm", "a local storm", "a heat wave"],
)
def test_real_extremes_survive(morning, record, stations, weather):
    for name, values in weather.items():
        morning.weather.loc[np.any([morning.at(station) for station in stations], axis=0), name] = values
    assert set_aside(morning, record) == []


def test_a_lone_downpour_is_believed_if_it_was_forecast(morning, record):
    morning.weather.loc[morning.at("Elm"), "rain"] = 60
    forecasts = morning.weather.astype({"date": "M8[s]"}).assign(rain=25.0)
    assert set_aside(morning, record, forecasts) == []


def test_a_stuck_sensor_a_frozen_feed_and_a_seized_anemometer_are_set_aside(morning, record):
    lately = morning.weather["date"] > f"{pd.Timestamp(morning.yesterday) - pd.Timedelta(days=8):%Y-%m-%d}"
    morning.weather.loc[lately & (morning.weather["station"] == "Fir"), "temp"] = 21.3
    morning.weather.loc[lately & (morning.weather["station"] == "Dune"), "wind"] /= 8
    assert set_aside(morning, record) == [("Dune", "wind"), ("Fir", "temp")]
    morning.weather[["temp", "rh"]] = (
        morning.weather[["temp", "rh"]].mask(lately).groupby(morning.weather["station"]).ffill()
    )
    assert {"temp", "rh"} <= {reading for station, reading in set_aside(morning, record) if station == "Alder"}


def test_a_new_station_on_a_mountain_is_not_taken_for_a_typo(morning, record):
    summit = morning.weather.query("station == 'Elm'")
    morning.weather = pd.concat([morning.weather, summit.assign(station="Peak", lat=52.3, temp=summit["temp"] - 14)])
    assert set_aside(morning, record) == []


def test_a_mistyped_gauge_moves_nothing_and_is_named_until_the_user_accepts_it(morning):
    morning.run()
    before = morning.expected()
    morning.weather.loc[morning.at("Elm"), "rain"] = 240
    morning.run()
    assert morning.expected() == pytest.approx(before, rel=0.02)
    assert "Elm: rain of 240 mm on" in morning.briefing()
    assert firemap.table(morning.out, "stations").iloc[0][["station", "status"]].tolist() == [
        "Elm",
        "reading set aside",
    ]

    done = run("forecast", morning.out, "--issued", morning.issued, "--accept", f"elm {morning.yesterday} rain")
    assert morning.expected() < before / 2
    for words in (done.stdout, morning.briefing()):
        assert "This revision moves the fires expected" in words
        assert f"rain in 24 hours at Elm on {morning.yesterday}, from none in use to 240 mm" in words
    assert "rain of 240 mm" not in morning.briefing()

    morning.run(issued=f"{pd.Timestamp(morning.issued) + pd.Timedelta(days=1):%Y-%m-%d}")
    assert morning.mean("rain") > 20


def test_a_rejected_reading_stays_out_through_a_rebuild_until_it_is_corrected(study, morning):
    morning.weather.loc[morning.at("Elm"), "rain"] = 3.0
    morning.run(reject=f"Elm {morning.yesterday} rain")
    assert morning.mean("rain") == 0
    with pytest.raises(InputError, match=r"no such reading as 'Elk .*Did you mean 'Elm'"):
        morning.run(reject=f"Elk {morning.yesterday}")

    longer = Tiny(morning.folder)
    longer.text = study.text.replace("2020]", "2021]")
    longer.fires, longer.weather = study.fires, pd.concat([study.weather, morning.weather])
    suspects = firemap.table(longer.build(), "suspect_readings").set_index("date").loc[[morning.yesterday]]
    assert suspects["reason"].tolist() == ["rejected by the user"]
    morning.weather.loc[morning.at("Elm"), "rain"] = 2.0
    morning.run()
    assert morning.mean("rain") > 0


def test_a_build_sets_a_typo_aside_unless_the_study_file_accepts_it(tiny):
    tiny.use_fire_weather(months=(5, 6))
    tiny.weather.loc[(tiny.weather["date"] == "2016-06-01") & (tiny.weather["station"] == "Fir"), "temp"] = -20

    def examples():
        return " ".join(firemap.check_study(tiny.write()).audit["examples"])

    assert "Fir, 2016-06-01: -20 °C" in examples()
    tiny.edit('"weather.csv"', '"weather.csv"\naccept = ["Fir 2016-06-01 temp"]')
    assert "Fir, 2016-06-01" not in examples()


@pytest.mark.parametrize(("reading", "written", "unit"), [("wind", 1 / 3.6, "m/s"), ("rain", 1 / 25.4, "in")])
def test_a_file_that_is_certainly_in_another_unit_is_converted_and_says_so(morning, reading, written, unit):
    morning.run(morning.weather.assign(**{reading: (morning.weather[reading] * written).round(2)}))
    fed = firemap.table(morning.out, "fed_weather")
    assert fed[reading].sum() == pytest.approx(morning.weather[reading].sum(), rel=0.02)
    assert f"in new.csv is in {unit} and not" in morning.briefing()


def test_celsius_in_a_fahrenheit_study_is_converted(tiny):
    tiny.use_fire_weather(months=(5, 6))
    tiny.weather["temp"] = tiny.weather["temp"] * 1.8 + 32
    tiny.edit('"weather.csv"', '"weather.csv"\nunits = { temp = "degF" }')
    tiny.build()
    morning = Morning(tiny, tiny.folder / "morning")
    morning.run()
    assert morning.mean("temp") == pytest.approx(
        morning.weather.query("date == @morning.yesterday")["temp"].mean(), abs=0.5
    )


def test_mph_is_refused_where_knots_would_fit_too_and_converted_where_stored_readings_settle_it(morning):
    in_mph = morning.weather.assign(wind=(morning.weather["wind"] / 1.609).round(1))
    with pytest.raises(InputError, match=r"read as km/h, but .* it looks like (mph or knots|knots or mph)"):
        morning.run(in_mph)
    morning.run(morning.weather[morning.weather["date"] <= morning.issued], issued=morning.yesterday)
    morning.run(in_mph)
    assert morning.mean("wind") == pytest.approx(
        morning.weather.query("date == @morning.yesterday")["wind"].mean(), rel=0.1
    )


def test_a_build_converts_one_file_of_many_and_refuses_one_year_of_a_file(tiny):
    tiny.use_fire_weather(months=(5, 6))
    is_odd_year = tiny.weather["date"].str.startswith("2017")
    tiny.weather.loc[is_odd_year, "wind"] /= 3.6
    with pytest.raises(InputError, match=r"weather\.csv in 2017: its wind speed .* looks like m/s"):
        firemap.check_study(tiny.write())
    tiny.weather[is_odd_year].to_csv(tiny.folder / "wx_2017.csv", index=False)
    tiny.weather[~is_odd_year].to_csv(tiny.folder / "wx_rest.csv", index=False)
    tiny.edit("weather.csv", "wx_*.csv")
    assert any("wx_2017.csv is in m/s" in note for note in firemap.check_study(tiny.write()).notes)


def test_a_far_reading_does_not_replace_the_local_forecast(morning):
    morning.run(issued=morning.yesterday)
    before = morning.mean("temp"), morning.mean("rain")
    lon, lat = np.round(degrees(29, 2), 4)
    far = morning.weather[morning.at("Elm")].assign(station="Far", lon=lon, lat=lat, temp=15.0, rain=4.0)
    results = morning.run(pd.concat([far, morning.weather[morning.weather["date"] >= morning.issued]]))
    assert (morning.mean("temp"), morning.mean("rain")) == pytest.approx(before, abs=0.3)
    assert morning.yesterday in results.forecast.forecast_weather


@pytest.mark.parametrize("first_hour", ["00:00", "16:00"])
def test_a_rolling_hourly_file_replaces_a_days_rain_with_no_blank_and_no_part(morning, first_hour):
    hours = morning.weather.merge(pd.DataFrame({"hour": range(-10, 14)}), "cross")
    hours["date"] = pd.to_datetime(hours["date"]) + pd.to_timedelta(hours.pop("hour") - 1, "h")
    storm = pd.Timestamp(morning.yesterday) - pd.Timedelta(hours=10)
    hours["rain"] = 8.0 * (hours["date"] == storm)
    morning.run(hours)
    first = pd.Timestamp(morning.yesterday) if first_hour == "00:00" else storm + pd.Timedelta(hours=2)
    morning.run(hours[hours["date"] >= first])
    assert morning.mean("rain") == pytest.approx(8)
