import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap.inputs.setup import period
from firemap.inputs.setup.infer import propose
from firemap.study import load_study
from tests.test_cli import run

CAUSES = {"H": "Campfire", "L": "Lightning strike", "U": "Under investigation"}


def as_an_agency_has_them(tiny):
    fires = tiny.fires.assign(cause=tiny.fires["cause"].map(CAUSES), size=tiny.fires["size"] / 0.40468564224)
    fires.loc[:1, ["lat", "lon"]] = [[0, 0], [12, 80]]
    fires.assign(date=pd.to_datetime(fires["date"]).dt.strftime("%d/%m/%Y")).set_axis(
        ["Start Date", "Latitude", "Longitude", "General Cause", "Acres"], axis=1
    ).to_csv(tiny.folder / "Fire log.csv", sep=";", decimal=",", index=False)
    weather = tiny.weather.assign(temp=tiny.weather["temp"] * 1.8 + 32).query("date >= '2016'")
    weather.rename(columns={"temp": "Temperature", "rain": "Precip (mm)"}).to_csv(tiny.folder / "wx.csv", index=False)
    return tiny.folder / "Fire log.csv", tiny.folder / "wx.csv"


def test_init_writes_a_study_that_checks_and_builds_as_it_is(tiny):
    done = run("init", *as_an_agency_has_them(tiny), "--out", out := tiny.folder / "new" / "coast.toml")
    assert (done.returncode, done.stderr) == (0, "")
    assert "# Check: temp by its values." in done.stdout
    study = load_study(out)
    assert (study.name, study.timezone) == ("coast", "America/Vancouver")
    assert study.period.model_dump() == {"season": ("05-01", "06-30"), "train": (2016, 2019), "test": (2020, 2020)}
    assert study.fires.causes == {"human": ["Campfire"], "lightning": ["Lightning strike"]}
    assert (study.fires.units.size, study.weather.units.temp) == ("acres", "degF")

    checked = run("check", out)
    assert "1 dropped: impossible position: 0, 0" in checked.stdout
    assert "1 dropped: at sea, over 5 km from the coast" in checked.stdout
    assert "should take about" in checked.stdout
    results, used = firemap.build_study(out, tiny.out), tiny.fires.query("date >= '2016'")
    assert results.table("fires")["size_ha"].sum() == pytest.approx(used["size"].sum())
    assert np.nanmean(results.array("daily/temp")) == pytest.approx(18, abs=1)
    assert "exists already" in run("init", tiny.folder / "Fire log.csv", "--out", out).stderr


def test_a_season_over_new_year_and_a_number_that_restarts_each_year(tiny):
    shifted = pd.to_datetime(tiny.fires["date"]) + pd.Timedelta(days=215)
    tiny.fires = tiny.fires.assign(date=shifted, fire_number=tiny.fires.groupby(tiny.fires["date"].str[:4]).cumcount())
    study = load_study(firemap.init_study(tiny.write().with_name("fires.csv"), out=tiny.folder / "s.toml"))
    assert (study.period.season, study.period.test, study.fires.columns.id) == (("12-01", "01-31"), (2019, 2020), None)


def test_what_cannot_be_inferred_is_asked_for_and_can_be_set(tiny):
    tiny.fires["date"] = pd.to_datetime(tiny.fires["date"]).map(
        lambda date: date.replace(day=date.day % 12 + 1).strftime("%d/%m/%Y")
    )
    arguments = "init", tiny.write().with_name("fires.csv"), "--out", tiny.folder / "s.toml"
    assert '--set fires.date_format="%d/%m/%Y"' in run(*arguments).stderr
    assert run(*arguments, "--set", "fires.date_format=%d/%m/%Y", "--set", "region.cell_km=7").returncode == 0
    assert load_study(tiny.folder / "s.toml").region.cell_km == 7


def test_today_does_not_depend_on_the_computers_time_zone():
    script = [sys.executable, "-c", "from firemap.dates import today; print(today(None, -120))"]
    assert len({subprocess.check_output(script, env=os.environ | {"TZ": zone}) for zone in ("AAA-14", "AAA+12")}) == 1


@pytest.mark.parametrize(("fires_a_season", "first_training"), [(3_000, 2001), (5_000, 2004), (20_000, 2007)])
def test_very_many_fires_leave_the_oldest_seasons_out_of_training(fires_a_season, first_training):
    summers = [pd.date_range(f"{year}-06-01", f"{year}-08-31", periods=fires_a_season) for year in range(2001, 2017)]
    inferred = period.infer(summers[0].append(summers[1:]), None)
    assert (inferred["train"], inferred["test"]) == ([first_training, 2012], [2013, 2016])


def test_init_proposes_the_language_of_the_country(tmp_path):
    random = np.random.default_rng(0)
    dates = np.datetime64("2015-01-01") + random.integers(0, 6 * 365, 600)
    near_evora = {"lat": random.uniform(38.3, 38.9, 600), "lon": random.uniform(-8.4, -7.8, 600)}
    pd.DataFrame({"date": dates, **near_evora}).to_csv(tmp_path / "fires.csv", index=False)
    proposal = propose({"fires": {"path": str(tmp_path / "fires.csv")}})
    assert proposal.settings["briefing"] == {"language": "pt-PT"}
