"""One fire counts once, as last corrected."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from pyproj import CRS

import firemap
from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.reports import read_reports
from firemap.study import Fires, load_study
from tests.operations.test_forecast import MORNING, Desk, later_fires
from tests.tiny import Tiny, degrees


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("study"))
    tiny.edit('"constant", "climatology", "logistic"', '"constant"')
    tiny.edit('path = "fires.csv"', 'path = "fires.csv"\nskip = { status = ["false alarm"] }')
    tiny.fires["status"] = "out"
    tiny.build()
    return tiny


@pytest.fixture
def desk(study, tmp_path):
    return Desk(study, tmp_path)


@pytest.fixture
def fires(desk):
    return desk.fires[desk.fires["date"] < MORNING].reset_index(drop=True)


def notes(results):
    return " ".join(results.document("forecast/runs")[-1]["notes"])


def test_a_full_export_without_ids_may_move_and_redate_fires(desk, fires):
    desk.run(fires=fires)
    fires.loc[10, "lat"] += 0.01
    fires.loc[20, "date"] = str(np.datetime64(fires.loc[20, "date"]) + 2)
    results = desk.run(fires=fires.assign(size=fires["size"] * 2, exported="today"))
    assert later_fires(results)["size_ha"].sum() == pytest.approx(2 * fires["size"].sum())
    assert len(later_fires(results)) == len(fires)


def test_a_later_fire_at_the_same_place_and_date_counts_too(desk, fires):
    desk.run(fires=fires.assign(date=fires["date"] + " 11:00"))
    results = desk.run(fires=fires[-1:].assign(date=fires["date"] + " 18:30"))
    assert len(later_fires(results)) == len(fires) + 1


def test_corrections_keep_what_they_lack_and_are_named(desk, fires):
    fires["id"] = [f"K{number}" for number in fires.index]
    desk.run(fires=fires)
    corrections = fires[:3].drop(columns=["size", "cause"]).assign(status=["false alarm", "", "out"], date="")
    corrections.loc[1, "lat"] += 0.02
    results = desk.run(fires=corrections)
    assert later_fires(results)["size_ha"].sum() == pytest.approx(fires["size"][1:].sum())
    assert later_fires(results)["cause"].eq("human").sum() == fires["cause"][1:].eq("H").sum()
    assert "Fire K0 is withdrawn. Fire K1 has changed: latitude from" in notes(results)

    results = desk.run("2021-05-21", fires=fires)
    assert len(later_fires(results)) == len(fires) - 1
    assert "older than the corrections of 2 fires" in notes(results)
    newer = desk.fires[desk.fires["date"].between(MORNING, "2021-05-23")].assign(id="")
    assert len(later_fires(desk.run("2021-05-24", fires=pd.concat([fires, newer])))) == len(fires) + len(newer)


@pytest.mark.parametrize("numbering", ["by district", "by year", "by day"])
def test_a_build_keeps_the_fires_that_share_a_number(tiny, numbering):
    fires = tiny.fires
    groups = {"by district": fires["lon"] < degrees(2, 2)[0], "by year": fires["date"].str[:4], "by day": fires["date"]}
    fires["id"] = fires.groupby(groups[numbering]).cumcount() + 1
    tiny.fires = pd.concat([fires, fires[:1].assign(size=77.0)])
    built = firemap.table(tiny.build(), "fires")
    assert len(built) == len(fires)
    assert built["size_ha"].sum() == pytest.approx(fires["size"][1:].sum() + 77)


def reports_in(tiny, name, audit=None):
    study = load_study(tiny.write()).model_copy(update={"timezone": "Europe/Paris"})
    everywhere = lambda lon, lat: np.isfinite(lon)  # noqa: E731
    reports = read_reports(Fires(path=name), study, Files(tiny.folder), everywhere, audit or Audit(), is_update=False)
    return reports[reports["withdrawn"] == 0]


def test_albertas_report_dates_are_read_and_its_prescribed_fires_are_not(tiny):
    (tiny.folder / "alberta.csv").write_text(
        "YEAR,FIRE_NUMBER,CURRENT_SIZE,LATITUDE,LONGITUDE,GENERAL_CAUSE,FIRE_START_DATE,REPORTED_DATE\n"
        "2019,HWF042,3,58.2,-117.1,Lightning,2019-05-12 16:00,2019-05-15 09:30\n"
        "2019,HWF043,1,58.4,-117.3,Resident,,2019-05-16 13:00\n"
        "2019,HWF044,80,58.6,-117.5,Prescribed Fire,2019-05-17 12:00,2019-05-17 12:00\n"
    )
    reports = reports_in(tiny, "alberta.csv")
    assert reports["date"].dt.day.tolist() == [12, 16]
    assert reports["reported"].dt.day.tolist() == [15, 16]


def test_a_prescribed_burn_of_the_national_database_is_in_the_audit(tiny):
    tiny.fires = tiny.fires.assign(CAUSE2=np.where(tiny.fires.index < 7, "H-PB", tiny.fires["cause"]))
    audit = firemap.table(tiny.build(), "audit")
    assert audit.loc[audit["reason"].str.contains("prescribed"), "rows"].tolist() == [7]


def test_firms_archive_and_recent_files_are_one_table(tiny):
    with zipfile.ZipFile(tiny.folder / "firms.zip", "w") as archive:
        header = "latitude,longitude,acq_date,acq_time,frp"
        archive.writestr("a_nrt.csv", f"{header}\n43.1,6.1,2023-08-02,24,2\n")
        archive.writestr(
            "b_archive.csv", f"{header},type\n43.5,6.5,2022-08-02,1310,2,0\n43.4,4.9,2022-08-02,1310,2,2\n"
        )
    assert sorted(reports_in(tiny, "firms.zip")["date"].astype(str)) == ["2022-08-02", "2023-08-02"]


def test_a_databases_empty_date_is_set_aside(tiny):
    tiny.fires["date"] += "T12:00:00-07:00"
    tiny.fires.loc[7, "date"] = "0001-01-01T00:00:00-07:00"
    assert len(reports_in(tiny, "fires.csv")) == len(tiny.fires) - 1


@pytest.mark.parametrize(("code", "west", "north"), [(3005, 1e6, 9e5), (27572, 8e5, 1.9e6), (32719, 3e5, 6.3e6)])
def test_a_fire_on_a_grid_line_goes_north_and_east(code, west, north):
    grid = Grid(CRS(code), 10_000, west, north, np.ones((6, 6), bool))
    corners = grid.to_degrees(grid.x - 5000, grid.y - 5000)
    assert grid.locate(*corners).tolist() == list(range(36))
