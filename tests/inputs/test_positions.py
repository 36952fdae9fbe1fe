"""Positions that are miswritten are put right or refused, and right ones are left alone."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import firemap
from firemap.errors import InputError
from firemap.exports.study_tables import fed_fires
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.placing.checking import check_positions
from firemap.inputs.positions import degrees
from firemap.inputs.questions import Undecided
from firemap.inputs.records import read_records
from firemap.inputs.setup.survey import survey
from firemap.study import Fires
from firemap.world import land

# West, south, east, north
PLACES = {
    "portugal": (-9.5, 37.2, -7.3, 41.8),
    "viseu": (-8.0, 40.4, -7.2, 41.2),
    "galicia": (-9.3, 42, -7, 43.8),
    "oregon": (-124.6, 42, -117, 46),
    "inland oregon": (-122, 42.5, -118, 45.5),
    "chile": (-73.8, -39, -71, -33),
    "greece": (20.5, 36.4, 26.5, 41),
    "australia": (145, -38.5, 153, -30),
    "mongolia": (105, 44, 118, 49),
    "sardinia": (8.1, 38.9, 9.8, 41.2),
    "valencia": (-1.5, 38, 0.6, 40.7),
    "kenya": (34.5, -3, 39, 3),
    "fiji": (177, -18.3, 180.3, -16.1),
    "lake shores": (-90, 45.5, -84, 48.5),
}


def fires_in(place, count=400):
    west, south, east, north = PLACES[place]
    random = np.random.default_rng(1)
    lon = random.uniform(west, east, 20 * count).round(5)
    lat = random.uniform(south, north, 20 * count).round(5)
    ashore = np.flatnonzero(land.km_offshore(lon, lat) == 0)[:count]
    summer = pd.Timestamp("2015-06-01" if north > 0 else "2014-12-01")
    days = 365 * random.integers(0, 5, count) + random.integers(0, 90, count)
    lon = np.where(lon > 180, lon - 360, lon)
    return pd.DataFrame({"date": summer + pd.to_timedelta(days, "D"), "lat": lat[ashore], "lon": lon[ashore]})


def in_both(change):
    return lambda fires: fires.assign(lat=fires["lat"].map(change), lon=fires["lon"].map(change))


def with_minutes(form):
    def written(value):
        minutes, seconds = divmod(round(abs(value) * 3600), 60)
        whole, minutes = divmod(minutes, 60)
        return form.format(sign="-" if value < 0 else "", d=whole, m=minutes, s=seconds, mm=minutes + seconds / 60)

    return in_both(written)


def swapped(fires):
    return fires.rename(columns={"lat": "lon", "lon": "lat"})


def with_letters(fires):
    lat = [f"{abs(value)} {'S' if value < 0 else 'N'}" for value in fires["lat"]]
    return fires.assign(lat=lat, lon=[f"{-value} W" for value in fires["lon"]])


unsigned = in_both(abs)
MISWRITINGS = {
    "unsigned": unsigned,
    "swapped": swapped,
    "DDMMSS": with_minutes("{sign}{d}{m:02}{s:02}"),
    "DDMMSS unsigned": with_minutes("{d}{m:02}{s:02}"),
    "DDMM.mm": with_minutes("{sign}{d}{mm:06.3f}"),
    "DD.MMSS": with_minutes("{sign}{d}.{m:02}{s:02}"),
    "text unsigned": with_minutes("{d}º{m}'{s}''"),
    "swapped with letters": lambda fires: swapped(with_letters(fires)),
    "no point": in_both(lambda value: str(value).replace(".", "")),
    "0 to 360": lambda fires: fires.assign(lon=fires["lon"] % 360),
}


def surveyed(folder, fires, **stated):
    fires.to_csv(folder / "fires.csv", index=False)
    return survey({"fires": {"path": "fires.csv"}} | stated, folder)


def checked(folder, fires, place, **settings):
    """As a build or a morning reads them, with a box for the region."""
    fires.to_csv(folder / "fires.csv", index=False)
    audit = Audit()
    records = read_records(Fires(path="fires.csv", **settings), "fires", [], Files(folder), audit, None)
    box = shapely.box(*PLACES[place])
    check_positions(records, lambda lon, lat: shapely.intersects_xy(box, (lon + 180) % 360 - 180, lat))
    return pd.DataFrame({"lat": records.lat, "lon": records.lon})[records.ledger.kept], audit


def assert_placed(found, true):
    np.testing.assert_allclose(found[["lat", "lon"]], true[["lat", "lon"]], rtol=0, atol=3e-4)


@pytest.mark.parametrize("place", PLACES)
def test_right_positions_stand(tmp_path, place):
    fires = fires_in(place)
    found = surveyed(tmp_path, fires)
    assert "degrees" not in found.settings["fires"]
    assert_placed(found.fires, fires)


@pytest.mark.parametrize("miswriting", MISWRITINGS)
def test_the_land_puts_a_file_right_and_the_setting_reads_a_morning_alike(tmp_path, miswriting):
    fires = fires_in("portugal")
    written = MISWRITINGS[miswriting](fires)
    found = surveyed(tmp_path, written)
    assert_placed(found.fires, fires)
    morning, _ = checked(tmp_path, written[:2], "portugal", degrees=found.settings["fires"].get("degrees"))
    assert_placed(morning, fires[:2])
    corrected, _ = checked(tmp_path, fires[:20], "portugal", degrees=found.settings["fires"].get("degrees"))
    assert_placed(corrected, fires[:20])


@pytest.mark.parametrize("miswriting", MISWRITINGS)
@pytest.mark.parametrize("place", ["oregon", "chile"])
def test_a_region_puts_a_file_right_in_the_audit(tmp_path, place, miswriting):
    fires = fires_in(place)
    found, audit = checked(tmp_path, MISWRITINGS[miswriting](fires), place)
    assert_placed(found, fires)
    assert [line.rows for line in audit.lines if line.outcome == "kept"] == [len(fires)]


def test_a_mirror_image_on_land_needs_other_evidence(tmp_path):
    fires = fires_in("inland oregon")
    named = unsigned(fires).assign(office=np.resize(["Central Oregon", "Northeast Oregon", "Klamath"], len(fires)))
    assert_placed(surveyed(tmp_path, named).fires, fires)
    partly_signed = pd.concat([fires[:40], unsigned(fires[40:])])
    assert_placed(surveyed(tmp_path, partly_signed).fires, fires)

    days = pd.date_range("2015-06-01", periods=60)
    weather = pd.DataFrame({"date": days, "lat": 44.1, "lon": -121.3, "temp": 20 + np.arange(60) % 7})
    weather.to_csv(tmp_path / "weather.csv", index=False)
    assert_placed(surveyed(tmp_path, unsigned(fires), weather={"path": "weather.csv"}).fires, fires)

    unsigned(weather).to_csv(tmp_path / "weather.csv", index=False)
    found = surveyed(tmp_path, fires, weather={"path": "weather.csv"})
    assert found.settings["weather"]["degrees"] == "west"
    assert set(found.stations["lon"]) == {-121.3}


def test_a_doubt_is_a_question_that_names_the_places(tmp_path):
    fires = fires_in("oregon", count=1500)
    with pytest.raises(Undecided, match=r"as written .*China; with west for east .*United States") as raised:
        surveyed(tmp_path, unsigned(fires))
    assert [candidate.value for candidate in raised.value.question.candidates] == ["west", "as written"]
    for answer, meant in (("west", fires), ("as written", unsigned(fires))):
        assert_placed(survey({"fires": {"path": "fires.csv", "degrees": answer}}, tmp_path).fires, meant)


def test_an_inland_file_is_not_guessed_at(tmp_path):
    fires = fires_in("viseu")
    assert_placed(surveyed(tmp_path, unsigned(fires)).fires, fires)
    with pytest.raises(Undecided, match=r"in the sea.*Brazil.*Portugal"):
        surveyed(tmp_path, swapped(fires))


def test_fires_that_no_reading_brings_to_land_are_refused(tmp_path):
    fires = fires_in("viseu")
    fires = fires.assign(lon=fires["lon"] - 130, lat=fires["lat"] - 80)
    with pytest.raises(InputError, match=r"as written they lie in the sea, [\d,]+ km from.*fires\.degrees"):
        surveyed(tmp_path, fires)
    assert len(survey({"fires": {"path": "fires.csv"}, "simulated": True}, tmp_path).fires) == len(fires)


def test_a_boundary_around_misread_fires_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(PLACES, "mirror", (7.2, 40.4, 8.0, 41.2))
    with pytest.raises(InputError, match=r"in the sea.*west for east they lie around .*Portugal.*region\.boundary"):
        checked(tmp_path, unsigned(fires_in("viseu")), "mirror")


def test_metres_are_not_taken_for_degrees_without_a_point(tmp_path):
    fires = fires_in("galicia")
    metres = gpd.GeoSeries.from_xy(fires["lon"], fires["lat"], crs=4326).to_crs(25829)
    with pytest.raises(InputError) as raised:
        surveyed(tmp_path, fires.assign(lon=metres.x.round(), lat=metres.y.round()))
    assert raised.value.setting == "fires.crs"


def test_single_slips_are_put_right_or_dropped(tmp_path):
    fires = fires_in("oregon")
    written = fires.copy()
    written.loc[0, "lon"] *= -1
    written.loc[1, ["lat", "lon"]] = fires.loc[1, ["lon", "lat"]].to_numpy()
    written.loc[2, "lon"] = round(fires.loc[2, "lon"] * 1e5)
    written.loc[3, ["lat", "lon"]] = [44, -124.55]  # 30 km out, yet in the region
    found, audit = checked(tmp_path, written, "oregon")
    assert_placed(found, fires.drop(index=3))
    assert sorted(line.outcome for line in audit.lines[1:]) == ["dropped", "kept", "kept", "kept"]
    assert_placed(surveyed(tmp_path, written).fires, fires.drop(index=3))


def test_fires_elsewhere_are_not_mirrored_into_the_region(tmp_path, monkeypatch):
    worldwide = pd.concat([fires_in(place, 100) for place in ("oregon", "mongolia", "greece", "chile")])
    assert_placed(checked(tmp_path, worldwide, "oregon")[0], worldwide)
    monkeypatch.setitem(PLACES, "west of Greenwich", (-1.5, 38, -0.1, 40.7))
    next_door = pd.DataFrame({"date": ["2020-07-01"], "lat": 40.6, "lon": 0.2})

    assert_placed(checked(tmp_path, next_door, "west of Greenwich")[0], next_door)


def test_a_check_puts_fires_and_stations_right(tiny):
    right = firemap.check_study(tiny.write()).audit
    tiny.fires = unsigned(tiny.fires)
    tiny.weather = swapped(tiny.weather)
    audit = firemap.check_study(tiny.write()).audit
    repairs = audit[audit["reason"].str.startswith("position read")]
    assert repairs[["input", "reason", "rows"]].to_numpy().tolist() == [
        ["fires", "position read with west for east", len(tiny.fires)],
        ["weather", "position read with latitude and longitude swapped", len(tiny.weather)],
    ]
    assert audit.drop(repairs.index)["rows"].tolist() == right["rows"].tolist()


def test_a_morning_is_read_as_the_build_found_the_study_to_be(tiny):
    weather, fires = tiny.season_after()
    fires = fires[:3].assign(date="2021-05-02")
    tiny.fires = MISWRITINGS["DD.MMSS"](tiny.fires)
    tiny.edit('"constant", "climatology", "logistic"', '"climatology"')
    tiny.build()
    MISWRITINGS["DD.MMSS"](fires).to_csv(tiny.folder / "morning.csv", index=False)
    weather.to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(
        tiny.out, weather=tiny.folder / "new.csv", fires=tiny.folder / "morning.csv", issued="2021-05-03"
    )
    fed = fed_fires(results)
    assert_placed(fed[fed["date"] >= "2021"].sort_values("lat"), fires.sort_values("lat"))


def test_sides_in_other_languages_and_dots_for_thousands():
    written = pd.Series(["8°30'O", "8 30 Oeste", "8.5 L", "-8.512.345"], name="lon")
    assert degrees(written, "fires.csv").tolist() == [-8.5, -8.5, 8.5, -8_512_345]
