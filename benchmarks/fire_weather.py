"""firemap's fire weather beside an agency's own: the codes, the use of height, and noon from a day's statistics.

`python -m benchmarks.fire_weather DATA` measures the stations of the BC Wildfire Service and Météo-France.
With no argument it takes made-up stations, whose published codes are firemap's, so that its figures show little.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS

from benchmarks.common import made_up_network
from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather import noon, read_days
from firemap.seasons import Calendar
from firemap.study import Period, Weather
from firemap.weather.checks.readings import Checked, check_readings, no_suspects
from firemap.weather.checks.record import StationRecord
from firemap.weather.fields import StationWeather
from firemap.weather.fire_weather import fire_weather
from firemap.weather.interpolation import METHODS, PLAIN_METHODS, choose_method, with_heights
from firemap.weather.planning import Terrain, plan_weather
from firemap.weather.seasons import SiteCodes
from firemap.weather.variables import FIRE_WEATHER, MOISTURE_CODES, READINGS

DAILY = "bc_stations/bcws_stations_daily_2018.csv.gz"
HOURLY = "bc_stations/bcws_stations_hourly_2018.csv.gz"
PLACES = "bc_stations/bcws_stations.csv"
BC_COLUMNS = {"temperature": "temp", "relative_humidity": "rh", "wind_speed": "wind", "precipitation": "rain"}
BC_UTC_OFFSET_H = -8
SEASON = 2018
SETTINGS = Weather.model_validate({"path": DAILY, "places": {"path": PLACES}})
CALENDAR = Calendar(Period(season=("04-01", "10-31"), train=(SEASON, SEASON), test=(SEASON + 1, SEASON + 1)))
GRID = Grid(CRS(3005), 20_000, 880_000, 1_080_000, np.ones((9, 15), bool))
MEANS: dict[str, noon.Statistic] = {"temp": "mean", "rh": "mean", "wind": "mean"}
EXTREMES: dict[str, noon.Statistic] = {"temp": "max", "rh": "min", "wind": "max"}


def planned(checked: Checked) -> StationWeather:
    return plan_weather(checked, Terrain(GRID, np.full(len(GRID), 1000.0)), SETTINGS, CALENDAR, Audit())


def station_codes(station: pd.DataFrame) -> pd.DataFrame:
    readings = {name: station[[name]].to_numpy(float) for name in READINGS}
    codes, _ = fire_weather(readings, station["date"].to_numpy(), station["lat"].to_numpy()[:1], {})
    return pd.DataFrame({code: codes[code].ravel() for code in FIRE_WEATHER}, station.index)


def codes_against_official(data: Path, rows: pd.DataFrame) -> None:
    published = pd.read_csv(data / DAILY)
    published["date"] = pd.to_datetime(published["weather_date"].astype(str))
    published["station"] = published["display_name"]
    is_start = rows.merge(published[["date", "station", "status"]], "left")["status"] == "startup"
    start_values = pd.DataFrame({code: rows[code].where(is_start) for code in MOISTURE_CODES})
    readings = rows.drop(columns=list(MOISTURE_CODES))
    checked = check_readings(readings, StationRecord.fit(readings), [])
    versions = {
        "the agency's start values, and every reading": Checked(readings.join(start_values), no_suspects()),
        "the agency's start values, and checked readings": Checked(checked.rows.join(start_values), no_suspects()),
        "its own start on 1 April, and checked readings": checked,
    }
    dates = CALENDAR.days_of(SEASON)
    for title, version in versions.items():
        weather = planned(version)
        ours = SiteCodes(weather, GRID, dates, {}).followed()
        theirs = weather.sites.rows[["date", "station", "site"]].merge(published.dropna(subset="fwi"))
        day = np.searchsorted(dates, theirs["date"].to_numpy("M8[D]"))
        errors = pd.DataFrame({code: ours[code][day, theirs["site"]] - theirs[code] for code in FIRE_WEATHER}).abs()
        print(f"\nFrom {title}, on {len(errors):,} station-days:")
        print(errors.agg(["mean", "median"]).round(2).to_string())


def errors_with_height(rows: pd.DataFrame) -> None:
    weather = planned(Checked(rows, no_suspects()))
    places = weather.site_places
    print("\nRMSE at a station left out: with no height; with the usual lapse rate; as firemap chooses")
    for name in ("temp", "rh"):
        table = weather.sites.table(name, CALENDAR.days_of(SEASON))
        _, flat_error = choose_method(table, places, list(PLAIN_METHODS))
        with_usual_rate = with_heights(name, table[:0], places, list(PLAIN_METHODS))  # no day to learn a rate from
        _, usual_error = choose_method(table, places, with_usual_rate)
        method, error = choose_method(table, places, with_heights(name, table, places, list(METHODS)))
        print(f"{name}: {flat_error:.2f}; {usual_error:.2f}; {error:.2f}, by {method.describe()}")


def mean_fwi(days: pd.DataFrame) -> float:
    stations = days.dropna(subset=list(READINGS)).groupby("lat")
    return float(np.concatenate([station_codes(station)["fwi"] for _, station in stations]).mean())


def noon_from_statistics(title: str, hourly: pd.DataFrame, utc_offset_h: float) -> None:
    by_day = hourly.groupby(["lat", "lon", "date"])
    at_noon = hourly[hourly["hour"] == 12].set_index(["lat", "lon", "date"]).assign(rain=by_day["rain"].sum())
    print(f"\n{title}: the mean FWI from noon's readings is {mean_fwi(at_noon.reset_index()):.1f}")
    for words, statistics, has_minimum in (
        ("means", MEANS, False),
        ("means and the lowest temperature", MEANS, True),
        ("extremes", EXTREMES, True),
    ):
        days = at_noon.assign(**{name: by_day[name].agg(statistic) for name, statistic in statistics.items()})
        if has_minimum:
            days["temp_min"] = by_day["temp"].min()
        days = days.reset_index()
        as_they_are = mean_fwi(days)
        converted = mean_fwi(noon.to_noon(days, statistics, utc_offset_h))
        print(f"From {words}: {as_they_are:.1f} as they are, {converted:.1f} converted")


def read_marignane(data: Path) -> pd.DataFrame:
    synop = pd.read_csv(data / "formats/meteofrance_synop.csv", sep=";", na_values="mq")
    time = pd.to_datetime(synop["date"].astype(str))
    readings = {
        "temp": synop["t"] - 273.15,  # from K
        "rh": synop["u"],
        "wind": 3.6 * synop["ff"],  # from m/s
        "rain": synop["rr3"].clip(lower=0),
    }
    return pd.DataFrame({"date": time.dt.normalize(), "hour": time.dt.hour, "lat": 43.44, "lon": 5.22, **readings})


def read_bc_hours(data: Path) -> pd.DataFrame:
    hourly = pd.read_csv(data / HOURLY).query("rh_valid").merge(pd.read_csv(data / PLACES))
    day, hour = divmod(hourly["weather_date"], 100)
    return hourly.assign(date=pd.to_datetime(day.astype(str)), hour=hour).rename(columns=BC_COLUMNS)


def write_made_up_days(days: pd.DataFrame, data: Path) -> None:
    """In the BC Wildfire Service's layout."""
    days = days.join(pd.concat(station_codes(station) for _, station in days.groupby("station")))
    days["status"] = np.where(days["date"] == days["date"].min(), "startup", "actual")
    days["weather_date"] = days["date"].dt.strftime("%Y%m%d")
    days = days.rename(columns={"station": "display_name"} | {ours: theirs for theirs, ours in BC_COLUMNS.items()})
    (data / DAILY).parent.mkdir()
    days[["weather_date", "display_name", "status", *BC_COLUMNS, *FIRE_WEATHER]].to_csv(data / DAILY, index=False)
    days[["display_name", "lon", "lat", "elevation"]].drop_duplicates().to_csv(data / PLACES, index=False)


def made_up_hours(days: pd.DataFrame) -> pd.DataFrame:
    """Each day is warmest, driest and windiest at noon."""
    hourly = days.merge(pd.DataFrame({"hour": range(24)}), "cross")
    night = (1 + np.cos(2 * np.pi * hourly["hour"] / 24)) / 2
    return hourly.assign(
        temp=hourly["temp"] - 10 * night,
        rh=(hourly["rh"] + 40 * night).clip(upper=100),
        wind=hourly["wind"] * (1 - night / 2),
        rain=hourly["rain"] / 24,
    )


def measure_days(data: Path) -> None:
    rows = read_days(SETTINGS, Files(data), lambda lon, _: np.zeros_like(lon), Audit(), None)
    codes_against_official(data, rows)
    errors_with_height(rows)


def main(data: str | None = None) -> None:
    if data:
        measure_days(Path(data))
        noon_from_statistics("Marignane, July 2021", read_marignane(Path(data)), 0)
        noon_from_statistics(f"BC's stations, {SEASON}", read_bc_hours(Path(data)), BC_UTC_OFFSET_H)
        return
    print("These stations are made up.")
    days = made_up_network([SEASON])
    with tempfile.TemporaryDirectory() as scratch:
        write_made_up_days(days, Path(scratch))
        measure_days(Path(scratch))
    noon_from_statistics("Made-up hours", made_up_hours(days), BC_UTC_OFFSET_H)


if __name__ == "__main__":
    main(*sys.argv[1:])
