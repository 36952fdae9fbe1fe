"""What the briefing says: its opening, the zones' weather, the hot spots and the one rule for a busy day."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod
from scipy import stats

import firemap
from firemap import dates
from firemap.language import Reader, reading_as
from firemap.names import REGION, Reason
from firemap.operations.briefing import drivers, figures
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.briefing.facts import RECENT_FIRES
from firemap.operations.briefing.records import reporting_limit
from firemap.operations.findings import rules
from tests.tiny import Tiny

MORNINGS = {"2021-05-20": "usual", "2021-05-21": "hot and dry", "2021-05-22": "wet"}
SPELLS = {"usual": {}, "hot and dry": {"temp": 30, "rh": 22, "rain": 0}, "wet": {"temp": 11, "rh": 85, "rain": 12}}


def issue(tiny, morning, spell):
    """The spell starts that morning, and was not forecast before."""
    weather = tiny.every_day[tiny.every_day["date"].between("2021-01-01", "2021-05-25")].copy()
    for name, value in SPELLS[spell].items():
        is_ahead = weather["date"] >= morning
        weather.loc[is_ahead, name] = value + (weather[name] - weather[name].mean())[is_ahead].abs() / 10
    weather.to_csv(tiny.folder / "new.csv", index=False)
    return firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued=morning).current


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("facts"))
    tiny.use_fire_weather()
    tiny.edit('"constant", ', "")
    tiny.build()
    for morning, spell in MORNINGS.items():
        results = issue(tiny, morning, spell)
    return results


def test_a_first_issue_says_so(study):
    assert chosen_briefing(study, issued="2021-05-20").opening[2] == "This is the first issue that covers 20 May."


def test_a_bad_day_is_told_as_the_tables_have_it(study):
    briefing = chosen_briefing(study, issued="2021-05-21")
    how_many, where, since = briefing.opening
    region, busiest = briefing.zones.iloc[0], briefing.zones.iloc[1]
    assert f"is {region['expected']:.1f} fires (90% range: {region['low']:.0f} to {region['high']:.0f})" in how_many
    assert f"times the normal {region['normal']:.1f}." in how_many
    assert where.startswith(f"The highest level is {busiest['level']}, in {busiest['zone']}")
    assert busiest["driver"] in ("temp", "rh", "fwi")
    assert f"the main weather driver in {busiest['zone']} is" in where
    before = chosen_briefing(study, issued="2021-05-20", date="2021-05-21").zones["expected"][0]
    assert since.startswith(
        f"Since the issue of 20 May, the total has risen from {before:.1f} to {region['expected']:.1f}"
    )
    assert "the level is up in" in since
    with reading_as(Reader(units="us")):
        assert "°C" not in briefing.opening[1]


def test_a_quiet_day_has_no_driver(study):
    briefing = chosen_briefing(study, issued="2021-05-22")
    how_many, where, since = briefing.opening
    assert "below the normal" in how_many
    assert "of rain in 24 hours" in where
    assert "has fallen" in since
    assert set(briefing.ahead["driver"]) == {""}


def test_a_day_with_no_weather_is_never_called_low(study):
    briefing = chosen_briefing(study, issued="2021-05-22")
    forecast = briefing.morning.forecast
    blank = replace(forecast, **{name: getattr(forecast, name) * np.nan for name in ("expected", "low", "high")})
    words = " ".join(replace(briefing, morning=replace(briefing.morning, forecast=blank)).opening)
    assert "no usable weather" in words
    assert "risk is unknown" in words
    assert "low" not in words


def test_percentiles_rank_a_zones_mean_among_its_training_days(study):
    briefing = chosen_briefing(study, issued="2021-05-20")
    assert briefing.weather_names == ["temp", "rh", "wind", "rain", "fwi"]
    in_west = (study.table("cells")["zone"] == "West").to_numpy()
    west = briefing.ahead[briefing.ahead["zone"] == "West"]
    for name in ("temp", "rh", "wind", "fwi"):
        in_training = study.built.part(f"daily/{name}", ...)[study.built.array("daily/out_of_fold")]
        ranks = stats.percentileofscore(in_training[:, in_west].mean(axis=1), west[name], kind="mean")
        np.testing.assert_allclose(west[f"{name}_percentile"], ranks, atol=2)
    latest = chosen_briefing(study)
    of_cells = firemap.table(study, "map").query("zone == 'West'")
    assert latest.zones.set_index("zone")["temp"]["West"] == pytest.approx(of_cells["temp"].mean(), abs=0.1)


def test_a_driver_follows_the_models_reasons_and_is_on_its_bad_side():
    def driver(percentiles, **effects):
        reasons = np.zeros(len(Reason))
        for name, effect in effects.items():
            reasons[Reason[name.upper()]] = effect
        return drivers.driver(percentiles, reasons)

    assert driver({"temp": 99, "wind": 85}, heat=0.2, wind=0.6) == "wind"
    assert driver({"temp": 99, "wind": 40}, heat=0.2, wind=0.6) == "temp"
    assert driver({"rh": 95, "fwi": 60}, dryness=1) == ""
    assert driver({"temp": 99}, heat=-0.3, nearby=0.5) == RECENT_FIRES
    assert drivers.able_to_drive("climatology", ["temp", "fwi"], "fwi") == []


def test_hot_spots_are_the_likeliest_places_and_lie_apart(demo):
    briefing = chosen_briefing(demo.current)
    spots = briefing.hot_spots
    assert spots["chance"][0] == pytest.approx(np.nanmax(briefing.probability[0]), rel=2e-3)
    assert spots["chance"].is_monotonic_decreasing
    assert len(spots) == 5
    pairs = spots.merge(spots, how="cross").query("near_x < near_y")
    *_, metres = Geod(ellps="WGS84").inv(pairs["lon_x"], pairs["lat_x"], pairs["lon_y"], pairs["lat_y"])
    assert min(metres) > 1000 * demo.study["region"]["cell_km"]
    assert spots["near"].str.split(" of |^at ").str[-1].value_counts().max() <= 2


def test_the_basing_is_that_of_the_aircraft_page(demo):
    columns = ["aircraft", "base", "aircraft_now", "aircraft_suggested"]
    assert (
        chosen_briefing(demo.current)
        .basing[columns]
        .equals(firemap.table(demo, "basing")[columns].reset_index(drop=True))
    )


def test_the_headline_the_table_the_findings_and_the_exports_share_one_busy_limit(study):
    briefing = chosen_briefing(study)
    limits = briefing.zones.set_index("zone")["busy_over"]
    assert limits[REGION] > limits["West"]
    [busy] = [figure for figure in figures.headline_figures(briefing) if "busy" in figure[0]]
    assert busy[2] == f"more than {limits[REGION]} fires"
    assert limits[[REGION, *study.zones]].tolist() == rules.busy_rule(study).more_than.tolist()
    exported = firemap.table(study, "zones")
    pd.testing.assert_series_equal(exported["more_than"], briefing.zones["busy_over"], check_names=False)
    np.testing.assert_allclose(exported["chance_of_more"], briefing.zones["chance_of_busy"])


def test_a_study_with_one_zone_and_no_weather_out_of_season(tiny, monkeypatch):
    tiny.edit('zones = { path = "zones.gpkg", name = "name" }\n', "")
    tiny.edit('[weather]\npath = "weather.csv"\n', "")
    tiny.edit('"constant", "climatology", "logistic"', '"constant"')
    tiny.text += "[briefing]\nmore_than = 7"
    tiny.fires["size"] = (1 / np.random.default_rng(0).uniform(size=len(tiny.fires))).round(1)
    results = tiny.build()
    monkeypatch.setattr(dates, "today", lambda zone, longitude: np.datetime64("2020-11-01"))
    briefing = chosen_briefing(results)
    when, how_many, where = briefing.opening
    assert when == "It is out of season until 1 May 2021, so these are the figures of 30 Jun 2020."
    assert "close to the normal" in how_many
    assert where == f"The level is {briefing.zones['level'][0]}."
    assert briefing.weather_names == []
    assert briefing.records == "The records count fires of 1 ha or more."
    assert briefing.zones["busy_over"].tolist() == rules.busy_rule(results).more_than.tolist() == [7]


@pytest.mark.parametrize(
    ("sizes", "limit"),
    [
        (np.r_[[121.4] * 20, np.geomspace(130, 9000, 200)], 121.4),
        (np.geomspace(0.01, 500, 900), None),
        (np.r_[np.geomspace(1, 500, 300), [np.nan] * 300], None),  # the unsized ones may be the small ones
        (np.geomspace(5, 50, 20), None),
    ],
)
def test_a_reporting_limit_is_stated_only_where_it_is_plain(sizes, limit):
    assert reporting_limit(sizes) == limit
