import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
from pyproj import Transformer

import firemap
from firemap import dates


def sheet(results, folder, **choices):
    firemap.briefing(results, folder / "briefing.html", **choices)
    return (folder / "briefing.html").read_text(encoding="utf-8")


def test_the_demo_has_its_own_today_and_says_what_its_forecast_rests_on(demo, tmp_path):
    page = sheet(demo, tmp_path)
    for words in ("Wednesday 12 August 2026", "forecast, of 12 Aug", "complete through 11 Aug", "W07", "Simulated"):
        assert words in page
    assert 'role="alert"' not in page


@pytest.mark.parametrize(
    ("today", "stale", "winter"),
    [("2021-05-20", False, False), ("2021-05-22", True, False), ("2021-11-01", True, True)],
)
def test_it_warns_when_it_is_stale_or_out_of_season(tiny, monkeypatch, today, stale, winter):
    tiny.build()
    tiny.season_after()[0].to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-20")
    monkeypatch.setattr(dates, "today", lambda zone, longitude: np.datetime64(today))
    page = sheet(results, tiny.folder)
    assert ("Stale:" in page, "Out of season" in page) == (stale, winter)
    assert "complete through 30 Jun 2020 (19 days unknown)" in page


def test_an_agency_sets_its_own_levels(tiny):
    tiny.text += '[briefing]\nlevels = ["Green", "<b>Red"]\nlimits = [0.01]\nzone_limits.West = [50]\nmore_than = 7'
    results = tiny.build()
    zones = firemap.table(results, "zones").set_index("zone")
    assert zones["level"][["East", "West"]].tolist() == ["<b>Red", "Green"]
    assert set(zones["more_than"]) == {7}
    page = sheet(results, tiny.folder)
    assert "<b>Red" not in page
    assert "&lt;b&gt;Red" in page
    for old, new, words in (("[50]", "[50, 60]", "2 levels need 1"), ("West = [50, 60]", "Wets = [5]", "mean 'West'")):
        tiny.edit(old, new)
        with pytest.raises(firemap.InputError, match=words):
            tiny.build()


def test_the_chance_of_more_agrees_with_the_range(demo):
    def chance_of_more(fires):
        return firemap.table(demo, "zones", more_than=fires)["chance_of_more"][0]

    top_of_range = int(firemap.table(demo, "zones")["high"][0])
    assert chance_of_more(top_of_range) <= 0.05 < chance_of_more(top_of_range - 1)


@pytest.mark.parametrize("cause", ["all", "human", "lightning"])
def test_the_ranges_hold_on_busy_days_too(demo, cause):
    ranges = firemap.table(demo, "ranges", cause=cause).set_index("model").loc["adaptive"]
    assert min(ranges["in_range"], ranges["in_range_busiest"]) >= 0.88
    assert ranges["interval_score"] < 1.05 * ranges["independent_interval_score"]


def test_normal_and_change_follow_from_the_maps(demo):
    day = firemap.table(demo, "day")
    before = firemap.table(demo, "map", date="2026-08-11")
    np.testing.assert_allclose(day["change"], day["probability"] - before["adaptive"], atol=1e-7)
    np.testing.assert_allclose(day["times_normal"], day["probability"] / firemap.table(demo, "map")["climatology"])
    assert firemap.table(demo, "day", date="2025-03-01")["change"].isna().all()


def test_a_day_lies_in_the_right_place_in_each_gis_format(demo, tmp_path):
    for ending in ("tif", "gpkg", "csv"):
        firemap.export(demo, "day", tmp_path / f"day.{ending}")
    rows = pd.read_csv(tmp_path / "day.csv")
    with rasterio.open(tmp_path / "day.tif") as file:
        places = Transformer.from_crs(4326, file.crs.to_wkt(), always_xy=True).transform(rows["lon"], rows["lat"])
        first_band = [bands[0] for bands in file.sample(zip(*places, strict=True))]
        np.testing.assert_allclose(first_band, rows["probability"], 1e-6)
        assert (file.descriptions[0], file.tags()["date"]) == ("probability", "2026-08-12")
        assert file.read(1, masked=True).count() == len(rows)
    cells = gpd.read_file(tmp_path / "day.gpkg")
    assert cells.to_crs(4326).contains(gpd.GeoSeries.from_xy(rows["lon"], rows["lat"], crs=4326)).all()
    np.testing.assert_allclose(cells["probability"], rows["probability"], 1e-6)
    with pytest.raises(firemap.InputError, match="one row per cell"):
        firemap.export(demo, "zones", tmp_path / "zones.tif")
