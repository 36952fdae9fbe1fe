import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import InputError
from tests.tiny import Tiny

MORNING = "2021-05-20"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("study"))
    tiny.edit('"constant", "climatology", "logistic"', '"logistic", "adaptive"')
    tiny.build()
    return tiny


class Desk:
    """A copy of some results, with a later season's weather and fires to feed it."""

    def __init__(self, tiny, folder, year=2021):
        self.folder = folder
        self.out = folder / "results"
        shutil.copytree(tiny.out, self.out, ignore=shutil.ignore_patterns(".stages"))
        self.weather, self.fires = tiny.season_after(year)

    def run(self, issued=MORNING, **options):
        """By default all the weather, and the fires up to the day before."""
        tables = {"weather": self.weather, "fires": self.fires[self.fires["date"] < issued]}
        for name, default in tables.items():
            table = options.get(name, default)
            if isinstance(table, pd.DataFrame):
                table.to_csv(self.folder / f"new_{name}.csv", index=False)
                options[name] = self.folder / f"new_{name}.csv"
        return firemap.forecast(self.out, issued=issued, **options)


@pytest.fixture
def desk(study, tmp_path):
    return Desk(study, tmp_path)


@pytest.fixture
def other(study, tmp_path):
    return Desk(study, tmp_path / "other")


def maps(results, model="adaptive"):
    current = results.current
    return pd.DataFrame(current.probability(model, "all", slice(None)), current.dates)["2021":].dropna()


def later_fires(results):
    return firemap.table(results, "fires").query("date >= '2021'")


def issued_files(results):
    return {path.name: path.read_bytes() for path in (results.contents / "forecast/issues").iterdir()}


def test_a_forecast_adds_fourteen_days_and_leaves_the_scores_alone(desk, study):
    results = desk.run()
    outlook = firemap.table(results, "outlook").query("zone == 'Whole region'")
    assert outlook["date"].tolist() == pd.date_range(MORNING, periods=14).tolist()
    assert (outlook["expected"].between(1, 5) & outlook["observed"].isna()).all()
    assert firemap.table(results, "zones")["date"][0] == pd.Timestamp(MORNING)
    assert results.occurrence.refit.seasons == (2015, 2020)
    for name in ("scores", "predictions", "daily_totals"):
        pd.testing.assert_frame_equal(firemap.table(results, name), firemap.table(study.out, name))
    as_built = firemap.table(study.out, "map", date="2020-06-01")
    pd.testing.assert_frame_equal(firemap.table(results, "map", date="2020-06-01"), as_built)


def test_running_twice_changes_nothing(desk):
    def files():
        return {
            path: path.stat().st_mtime_ns for path in desk.out.rglob("*") if path.is_file() and path.name != ".lock"
        }

    desk.run()
    before = files()
    desk.run(weather=desk.weather[::-1])
    assert files() == before
    newest = desk.run("2021-05-21").manifest
    assert desk.run().manifest == newest
    with pytest.raises(InputError, match="has been issued for 2021-05-21"):
        desk.run("2021-05-19")


def test_day_by_day_equals_one_long_run_and_readings_replace_forecasts(desk, other):
    weather = desk.weather
    fires = desk.fires
    since = "2021"
    for issued in ("2021-05-17", "2021-05-18", "2021-05-19", MORNING):
        ahead = weather[weather["date"] >= issued]
        if issued != MORNING:  # wrong, and for other places than the stations
            ahead = ahead.assign(temp=35.0, lat=ahead["lat"] + 0.1)
        readings, new = (table[table["date"].between(since, issued, "left")] for table in (weather, fires))
        stepped = desk.run(issued, weather=pd.concat([readings, ahead]), fires=new)
        since = issued
    long = other.run()
    # Only the mornings one by one can have learned that their forecasts ran hot, which bears on the days ahead.
    [stepped_bias, long_bias] = (
        firemap.table(results, "weather_errors").query("reading == 'temp' and lead == 0")["bias"].item()
        for results in (stepped, long)
    )
    assert stepped_bias > 5
    assert long_bias == 0
    # Once those days are past, the two agree again.
    stepped, long = (one.run("2021-06-03", fires=None) for one in (desk, other))
    pd.testing.assert_frame_equal(maps(stepped)[:"2021-06-02"], maps(long)[:"2021-06-02"], check_exact=True)
    stepped_zones, long_zones = (firemap.table(results, "zones", date="2021-06-02") for results in (stepped, long))
    pd.testing.assert_frame_equal(stepped_zones, long_zones)
    assert (firemap.table(stepped, "fed_weather")["temp"] == 35).sum() > 100


def test_a_corrected_reading_flows_on_but_the_issued_forecast_stands(desk, other):
    first = desk.run()
    before = maps(first, "logistic")
    issued = issued_files(first)
    wet = desk.weather["date"] == "2021-05-15"
    second = desk.run(weather=desk.weather[wet].assign(rain=60.0), fires=None)
    after = maps(second, "logistic")
    pd.testing.assert_frame_equal(after[:"2021-05-14"], before[:"2021-05-14"], check_exact=True)
    assert (after.loc[MORNING] != before.loc[MORNING]).all()
    other.weather.loc[wet, "rain"] = 60
    pd.testing.assert_frame_equal(after, maps(other.run(), "logistic"), check_exact=True)
    assert issued.items() < issued_files(second).items()


def test_an_issued_forecast_is_scored_when_its_fires_come_in(desk):
    said = firemap.table(desk.run(), "outlook").query("zone == 'Whole region'")
    assert firemap.table(desk.out, "issued_skill").empty
    results = desk.run("2021-05-23", fires_through="yesterday")
    kept = firemap.table(results, "issued").query("issued < '2021-05-21'")
    assert kept["expected"].tolist() == said["expected"].tolist()
    counts = [(desk.fires["date"] == f"2021-05-{day}").sum() for day in (20, 21, 22)]
    assert kept["observed"].dropna().tolist() == counts
    assert firemap.table(results, "issued_skill", cause="human")["lead"].tolist() == [0, 1, 2]
    before = firemap.table(results, "yesterday").iloc[0]
    assert (before["expected"], before["observed"]) == (said["expected"].iloc[2], counts[2])


def test_days_after_the_last_report_are_unknown_and_not_fire_free(desk, other):
    early = desk.fires[desk.fires["date"] <= "2021-05-18"]
    late = desk.run(fires=early)
    assert late.forecast.fires_through == early["date"].max()
    totals = firemap.table(late, "daily_totals", season=2021).set_index("date")
    assert totals["observed"]["2021-05-19":].isna().all()
    quiet = other.run(fires=early, fires_through="yesterday")
    assert firemap.table(quiet, "daily_totals", season=2021)["observed"][18] == 0
    assert maps(quiet).loc[MORNING].sum() < maps(late).loc[MORNING].sum()


def test_later_fires_in_the_file_do_not_reach_the_forecast(desk, other):
    pd.testing.assert_frame_equal(maps(desk.run(fires=desk.fires)), maps(other.run(fires_through="yesterday")))


def test_fires_merge_on_the_whole_row_however_it_was_saved(desk):
    known = desk.fires[desk.fires["date"] < "2021-05-15"].assign(crew="A")
    desk.run(fires=known, fires_through="yesterday")
    twin = known[:1].assign(crew="B")
    strange = known[1:2].assign(date="2021-05-16", cause="Under investigation")
    again = pd.concat([known[:1], known[5:], twin, strange]).iloc[::-1, ::-1]
    again = again.assign(size=again["size"].map("{:.3f}".format), cause=again["cause"].str.lower(), new_column=1)
    results = desk.run(fires=again)
    assert len(later_fires(results)) == len(known) + 2
    assert firemap.table(results, "daily_totals", season=2021)["observed"].sum() == len(known) + 2


def test_fires_merge_on_their_id_and_a_range_is_replaced_only_when_asked(desk):
    known = desk.fires[desk.fires["date"] < MORNING]
    known = known.assign(id=range(1, len(known) + 1))
    unnumbered = [known[:1].assign(id="TBD", date=date) for date in ("2021-05-02", "2021-05-03")]
    desk.run(fires=pd.concat([known, unnumbered[0]]))
    results = desk.run(fires=pd.concat([known[:1].assign(date="2021-05-09", size=77.0), unnumbered[1]]))
    assert len(later_fires(results)) == len(known) + 2
    assert later_fires(results).query("size_ha == 77")["date"].tolist() == [pd.Timestamp("2021-05-09")]

    middle = known["date"].between("2021-05-10", "2021-05-14")
    results = desk.run(fires=known[middle][:2], replace=("2021-05-10", "2021-05-14"))
    assert len(later_fires(results)) == len(known) + 2 - middle.sum() + 2
    assert firemap.table(results, "fed_fires")["withdrawn"].sum() == middle.sum() - 2


def test_a_file_with_no_fires_is_a_quiet_day(desk):
    desk.run("2021-05-19", fires_through="yesterday")
    results = desk.run(fires=desk.fires[:0], fires_through="yesterday")
    assert firemap.table(results, "yesterday")["observed"][0] == 0


def test_a_gap_is_named_and_a_late_start_needs_the_seasons_weather(desk):
    weather = desk.weather
    before = firemap.open_results(desk.out).manifest
    holed = ~weather["date"].between("2021-05-06", "2021-05-11")
    for rows, words in (
        (weather["date"] > "2021-05-15", "from 2021-05-01 to 2021-05-15.*season's start"),
        (weather["date"] < "2021-05-18", "from 2021-05-18 to 2021-05-20"),
        (holed, "from 2021-05-06 to 2021-05-11.*--allow-gaps"),
    ):
        with pytest.raises(InputError, match=words):
            desk.run(weather=weather[rows])
    with pytest.raises(InputError, match="no rain in 24 hours from"):
        desk.run(weather=weather.drop(columns="rain"))
    assert firemap.open_results(desk.out).manifest == before

    desk.run(weather=weather[holed & (weather["date"] != "2021-05-14")], allow_gaps=True)
    results = desk.run("2021-05-21", weather=weather[(weather["date"] >= MORNING) & (weather["station"] != "B")])
    assert "2021-05-08" not in maps(results).index
    assert all(date in " ".join(results.forecast.notes) for date in ("2021-05-06", "2021-05-14"))
    assert [(silent.station, silent.last) for silent in results.forecast.silent] == [("B", "2021-05-19")]


def test_a_season_starts_by_itself_years_later_and_the_years_between_are_unknown(study, tmp_path):
    desk = Desk(study, tmp_path, 2026)
    assert desk.run("2026-01-10", weather=None, fires=None).forecast is None
    assert desk.run("2026-01-10", fires=None).forecast.latest_issue is None
    results = desk.run("2026-05-20")
    assert np.unique(results.current.season)[-2:].tolist() == [2020, 2026]
    assert "No fire is reported from 2021-05-01" in results.forecast.notes[0]
    assert 1.5 < firemap.table(results, "zones")["expected"][0] < 3.5


def test_a_season_in_progress_goes_on_and_survives_a_rebuild(tiny):
    whole = tiny.fires.copy()
    tiny.fires = whole[whole["date"] < "2020-05-25"]
    results = tiny.build()
    assert results.occurrence.refit.seasons == (2015, 2019)
    whole[whole["date"] < "2020-06-01"].to_csv(tiny.folder / "export.csv", index=False)
    results = firemap.forecast(tiny.out, fires=tiny.folder / "export.csv", issued="2020-06-01")
    assert len(firemap.table(results, "fires")) == (whole["date"] < "2020-06-01").sum()
    issued = issued_files(results)

    tiny.fires = whole[whole["date"] < "2020-05-29"]
    rebuilt = tiny.build()
    assert issued_files(rebuilt) == issued
    pd.testing.assert_frame_equal(firemap.table(rebuilt, "fires"), firemap.table(results, "fires"))
    tiny.fires = whole
    rebuilt = tiny.build()
    assert firemap.table(rebuilt, "issued")["observed"].notna().all()
    assert firemap.table(rebuilt, "zones")["date"][0] == pd.Timestamp("2020-06-30")
    tiny.edit("cell_km = 10", "cell_km = 5")
    with pytest.raises(InputError, match="issued forecasts would be lost"):
        tiny.build()


def test_a_year_round_study_carries_its_moisture_codes_over_new_year(tiny):
    tiny.edit('season = ["05-01", "06-30"]\n', "")
    tiny.weather = tiny.weather.assign(rh=40.0, wind=10.0, rain=0.0)
    tiny.fires.loc[0, "date"] = "2020-12-31"
    weather = tiny.weather
    reference = firemap.table(tiny.build(), "map", date="2020-01-05")

    tiny.out = tiny.folder / "earlier"
    tiny.weather = weather[weather["date"] < "2020"]
    tiny.edit("test = [2019, 2020]", "test = [2019, 2019]")
    tiny.build()
    weather.to_csv(tiny.folder / "all.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tiny.folder / "all.csv", issued="2020-01-03")
    codes = ["ffmc", "dmc", "dc", "fwi"]
    pd.testing.assert_frame_equal(firemap.table(results, "map", date="2020-01-05")[codes], reference[codes])
    assert reference["dc"].min() > 1000


def test_a_study_without_weather_forecasts_with_a_forest_and_remembers_how_its_dates_read(tiny):
    tiny.edit('[weather]\npath = "weather.csv"', "")
    tiny.edit('["constant", "climatology", "logistic"]', '["random_forest"]\nsettings.random_forest.trees = 20')
    tiny.fires["date"] = pd.to_datetime(tiny.fires["date"]).dt.strftime("%d/%m/%Y")
    tiny.build()
    tiny.fires[:1].assign(date="02/05/2021").to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(tiny.out, fires=tiny.folder / "new.csv", issued="2021-05-04")
    assert later_fires(results)["date"].tolist() == [pd.Timestamp("2021-05-02")]
    assert firemap.table(results, "outlook")["expected"].between(0.3, 5).all()


def test_the_command_prints_the_days_and_refuses_what_it_cannot_do(desk, demo):
    def command(*words):
        return subprocess.run(
            [sys.executable, "-m", "firemap", "forecast", *map(str, words)], capture_output=True, text=True
        )

    weather = desk.folder / "weather.csv"
    desk.weather.to_csv(weather, index=False)
    done = command(desk.out, "--weather", weather, "--issued", MORNING)
    assert (done.returncode, "2021-06-02" in done.stdout) == (0, True)
    done = command(demo.folder, "--weather", weather)
    assert (done.returncode, "cannot be altered" in done.stderr) == (2, True)
    for options, words in (
        ({"issued": "2020-06-01"}, "would know its own fires"),
        ({"issued": "20/05/2021", "fires": None}, "not a date"),
        ({"fires": desk.folder / "absent.csv"}, "no such file"),
        ({"fires": None, "replace": (MORNING, MORNING)}, "Give --fires too"),
    ):
        with pytest.raises(InputError, match=words):
            desk.run(**options)


def known_days(results):
    totals = firemap.table(results, "daily_totals", season=2021).dropna(subset="observed")
    return totals["date"].dt.day[totals["date"] < "2021-06"].tolist()


def test_missed_mornings_are_unknown_until_their_fires_come(desk):
    dates = desk.fires["date"]
    desk.run("2021-05-15", fires_through="yesterday")
    results = desk.run(fires=desk.fires[dates.between("2021-05-18", "2021-05-19")], fires_through="yesterday")
    assert known_days(results) == [*range(1, 15), 18, 19]
    assert "2021-05-15 to 2021-05-17" in " ".join(results.forecast.notes)
    assert known_days(desk.run()) == list(range(1, 20))


def test_slips_make_no_day_complete(desk):
    desk.run("2021-05-15", fires_through="yesterday")
    desk.run("2021-12-05", fires_through="yesterday", weather=None, fires=None)
    strays = pd.concat([desk.fires[:3].assign(date="2021-05-30"), desk.fires[:1].assign(date="2021-05-19", lat=10)])
    results = desk.run(fires=pd.concat([desk.fires[:5], strays]))
    assert known_days(results) == list(range(1, 15))
    results = desk.run(fires=desk.fires[:0], replace=("2021-05-19", "2021-05-19"))
    assert known_days(results) == [*range(1, 15), 19]
    assert len(later_fires(desk.run("2021-06-02"))) == (desk.fires["date"] < "2021-06-02").sum()


def test_rounded_positions_placeholders_and_updates_neither_double_nor_drop(desk):
    known = desk.fires[desk.fires["date"] < MORNING].assign(id="TBD")
    desk.run(fires=known)
    numbered = known[:1].assign(id="7")
    desk.run(fires=pd.concat([numbered, known[1:].round({"lat": 3, "lon": 3})]))
    results = desk.run(fires=pd.concat([numbered.assign(size=5.0), numbered.assign(size=999.0, lat=None, lon=None)]))
    assert len(later_fires(results)) == len(known)
    assert later_fires(results)["size_ha"].max() == 999


def test_a_rebuilt_studys_own_rows_take_the_place_of_those_fed_in(tiny):
    whole = tiny.fires[tiny.fires["date"] < "2020-06-05"]
    weather = tiny.weather
    tiny.fires = whole[whole["date"] < "2020-05-28"]
    new = whole[whole["date"] >= "2020-05-28"]
    tiny.build()
    new.assign(cause="U", size=0.0).to_csv(tiny.folder / "new.csv", index=False)
    weather[weather["date"] == "2020-06-01"].assign(temp=40).to_csv(tiny.folder / "hot.csv", index=False)
    firemap.forecast(tiny.out, fires=tiny.folder / "new.csv", weather=tiny.folder / "hot.csv", issued="2020-06-10")
    tiny.fires = whole
    tiny.weather = weather.assign(temp=weather["temp"].mask(weather["date"] == "2020-06-01", 5))
    results = tiny.build()
    assert sorted(firemap.table(results, "fires")["size_ha"]) == sorted(whole["size"])
    assert set(firemap.table(results.folder, "map", date="2020-06-01")["temp"]) == {5}
