"""Results that the first release wrote open whole, and go on forecasting. `tests/stored/format_1.py` made them."""

import json
import shutil
from datetime import timedelta

import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.exports.catalogue import every_table
from firemap.store import archive
from firemap.store.runs import read_runs
from tests.stored.format_1 import ARCHIVE, NEXT_MORNING, VALUES, write_inputs

RELEASED = json.loads(VALUES.read_text())
OF_THE_REGION = {"more_than": 4}  # the first release's default, for every zone
CHOICES = {"cell_season": {"cell": 7}, "reasons": {"cell": 7}, "zones": OF_THE_REGION, "outlook": OF_THE_REGION}
# The tables that these results cannot give, with the reason that they state
REFUSED = {
    **dict.fromkeys(["fine_day", "hot_spots", "fine_scores", "fine_sources"], "without a 1 km map"),
    "stations": "build it again",
    "station_days": "build it again",
    "suspect_readings": "build it again",
    "calibration": "no calibrated learner",
    "calibration_curves": "no calibrated learner",
    **{name: "no large-fire potential" for name in every_table() if name.startswith("large_fire_")},
    "effects": "No model of this study has effects",
    "weather_errors": "No forecast has been issued with weather scenarios",
    "issued_targets": "No tanker targets have been issued",
    "issued_target_skill": "No tanker targets have been issued",
}
WITHOUT_ROWS = ("changes", "overrides", "override_scores")  # no forecaster could change these results
# By table: a column that is not stored, and is worked out otherwise than the first release did
REWORKED = {
    "size_what_if": "chance",  # it starts from today's forecast
    "susceptibility_scores": "auc_high",  # it is blank for a map that is the same everywhere
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    shutil.unpack_archive(ARCHIVE, folder)
    return firemap.open_results(folder)


@pytest.fixture
def tiny(tmp_path):
    """The study's files, with its results of format 1."""
    tiny = write_inputs(tmp_path)
    shutil.unpack_archive(ARCHIVE, tiny.out)
    return tiny


def forecast(tiny, morning):
    files = {name: tiny.folder / f"{name}-{morning}.csv" for name in ("weather", "fires", "lightning")}
    return firemap.forecast(tiny.out, issued=morning, **files)


@pytest.mark.parametrize("name", every_table())
def test_each_table_opens_with_the_values_that_the_first_release_gave(old, name):
    if name in REFUSED:
        with pytest.raises(InputError, match=REFUSED[name]):
            firemap.table(old, name)
        return
    table = firemap.table(old, name, **CHOICES.get(name, {}))
    if name not in RELEASED["stored"]:
        assert table.empty == (name in WITHOUT_ROWS)
        return
    released = RELEASED["stored"][name]
    released_sums = {column: total for column, total in released["sums"].items() if column != REWORKED.get(name)}
    assert len(table) == released["rows"]
    sums = table[list(released_sums)].astype(float).sum().to_dict()
    assert sums == pytest.approx(released_sums, rel=1e-5, nan_ok=True)


def test_its_files_are_exported(old, tmp_path):
    firemap.export(old, "susceptibility_map", tmp_path / "belief.tif")
    firemap.export(old, "day", tmp_path / "day.tif")
    firemap.briefing(old, tmp_path / "briefing.html")
    assert "Tiny" in (tmp_path / "briefing.html").read_text(encoding="utf-8")


def test_it_has_todays_briefing_and_publishes_each_of_its_issues(old, tmp_path):
    for issued in (None, "2021-05-09"):
        folder = firemap.publish(old, tmp_path / str(issued), issued=issued, language="fr")
        document = json.loads((folder / "forecast.json").read_text(encoding="utf-8"))
        stored = firemap.table(old, "issued")
        stored = stored[(stored["issued"] == document["issued"]) & (stored["zone"] == "Whole region")]
        assert document["region"][0]["expected"] == pytest.approx(stored["expected"].iloc[0], rel=1e-3)
        assert len(document["summary"]) == 3
        assert document["summary"][0] in (folder / "briefing.txt").read_text(encoding="utf-8")
        assert (folder / "briefing.pdf").read_bytes().startswith(b"%PDF")


def test_it_forecasts_as_the_code_that_wrote_it_did(tiny):
    """Its models learned from maxima as they were, codes that start at 85, 6 and 15, and no heights."""
    path = tiny.folder / f"weather-{NEXT_MORNING}.csv"
    weather = pd.read_csv(path).assign(dc=500)
    weather.loc[(weather["date"] == "2021-05-10") & (weather["station"] == "Birch"), "tmax"] = -25
    weather.to_csv(path, index=False)
    issued_before = firemap.table(tiny.out, "issued")
    results = forecast(tiny, NEXT_MORNING)

    mean_weather = firemap.table(results, "map")[["temp", "dc"]].mean().to_dict()
    assert mean_weather == pytest.approx(RELEASED["next_weather"], abs=0.3)
    assert -25 in firemap.table(results, "suspect_readings")["value"].tolist()
    still_issued = firemap.table(results, "issued").query("issued < @NEXT_MORNING")
    assert still_issued["expected"].tolist() == issued_before["expected"].tolist()
    assert json.loads((tiny.out / "manifest.json").read_text())["format"] == 2
    assert results.study["weather"]["start_codes"] == {"ffmc": 85, "dmc": 6, "dc": 15}

    # The release took the day's weather forecast as right, as is now done only once the day is past.
    shutil.copytree(tiny.out, tiny.folder / "later")
    day_after = firemap.forecast(
        tiny.folder / "later", issued=str(pd.Timestamp(NEXT_MORNING).date() + timedelta(days=1))
    )
    expected = firemap.table(day_after, "zones", date=NEXT_MORNING)["expected"].tolist()
    assert expected == pytest.approx(RELEASED["next_expected"], rel=0.02)

    # The input log is now of format 2, beside models of format 1.
    revised = firemap.forecast(tiny.out, issued=NEXT_MORNING, reject="Elm 2021-05-11 wind")
    assert [{verdict.reading for verdict in run.verdicts} for run in read_runs(revised)] == [set()] * 3 + [{"wind"}]


def test_its_mornings_can_be_repeated_but_not_issued_again(tiny, monkeypatch):
    monkeypatch.chdir(tiny.folder)  # where the first release looked for the table of stations
    manifest = firemap.open_results(tiny.out).manifest
    assert forecast(tiny, "2021-05-09").manifest == manifest
    with pytest.raises(InputError, match="has been issued for 2021-05-10"):
        firemap.forecast(tiny.out, issued="2021-05-09")


def test_a_model_is_added_to_it_and_a_rebuild_keeps_its_forecasts_and_models(tiny):
    zones = firemap.table(tiny.out, "zones")
    issued = firemap.table(tiny.out, "issued")
    firemap.table(tiny.out, "predictions").assign(second=0.1).to_csv(tiny.folder / "second.csv", index=False)
    added = firemap.add_model(tiny.out, tiny.folder / "second.csv", name="second", column="second")
    pd.testing.assert_frame_equal(firemap.table(added, "zones"), zones)

    tiny.text = tiny.text.partition("[[layers]]")[0].replace(', "adaptive"', "")
    rebuilt = tiny.build()
    assert rebuilt.study["weather"]["start_codes"] is None
    assert list(rebuilt.occurrence.added) == ["mine", "second"]
    assert firemap.table(rebuilt, "issued")["expected"].tolist() == issued["expected"].tolist()


def test_it_is_passed_on_as_a_zip(old, tmp_path):
    (tmp_path / "old.zip").write_bytes(archive.as_zip(old))
    with (tmp_path / "old.zip").open("rb") as content:
        archive.unzip(content, "old.zip", tmp_path / "results")
    pd.testing.assert_frame_equal(firemap.score(tmp_path / "results"), firemap.score(old))


def test_without_checksums_a_flipped_bit_is_found_by_the_next_forecast(tiny):
    path = firemap.open_results(tiny.out).contents / "audit.parquet"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="one of its files is missing or damaged"):
        forecast(tiny, NEXT_MORNING)
