"""firemap's fire weather beside an agency's own: the codes, the use of height, and noon from a day's statistics.

python -m benchmarks.fire_weather DATA
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS

from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather import noon, read_days
from firemap.seasons import Calendar
from firemap.study import Period, Weather
from firemap.weather.checks.readings import Checked, check_readings, no_suspects
from firemap.weather.checks.record import Record
from firemap.weather.fields import StationWeather
from firemap.weather.fire_weather import fire_weather
from firemap.weather.interpolation import METHODS, PLAIN_METHODS, choose_method, with_heights
from firemap.weather.planning import Terrain, plan_weather
from firemap.weather.seasons import SiteCodes
from firemap.weather.variables import FIRE_WEATHER, MOISTURE_CODES, READINGS

DAILY = "bc_stations/bcws_stations_daily_2018.csv.gz"
SPEC = Weather.model_validate({"path": DAILY, "places": {"path": "bc_stations/bcws_stations.csv"}})
CALENDAR = Calendar(Period(season=("04-01", "10-31"), train=(2018, 2018), test=(2019, 2019)))
GRID = Grid(CRS(3005), 20_000, 880_000, 1_080_000, np.ones((9, 15), bool))


def planned(checked: Checked) -> StationWeather:
    return plan_weather(checked, Terrain(GRID, np.full(len(GRID), 1000.0)), SPEC, CALENDAR, Audit())


def codes_against_official(data: Path, rows: pd.DataFrame) -> None:
    published = pd.read_csv(data / DAILY)
    published = published.assign(
        date=pd.to_datetime(published["weather_date"].astype(str)), station=published["display_name"]
    )
    is_start = rows.merge(published[["date", "station", "status"]], "left")["status"] == "startup"
    from_start = rows.assign(**{code: rows[code].where(is_start) for code in MOISTURE_CODES})
    bare = rows.drop(columns=list(MOISTURE_CODES))
    versions = {
        "the agency's start values, and every reading": Checked(from_start, no_suspects()),
        "the agency's start values, and checked readings": Checked(
            check_readings(bare, Record.fit(bare), []).rows.join(from_start[list(MOISTURE_CODES)]), no_suspects()
        ),
        "its own start on 1 April, and checked readings": check_readings(bare, Record.fit(bare), []),
    }
    dates = CALENDAR.days_of(2018)
    for title, checked in versions.items():
        weather = planned(checked)
        ours = SiteCodes(weather, GRID, dates, {}).followed()
        pairs = weather.sites.rows[["date", "station", "site"]].merge(published.dropna(subset="fwi"))
        at = np.searchsorted(dates, pairs["date"].to_numpy("M8[D]")), pairs["site"]
        errors = pd.DataFrame({code: ours[code][at] - pairs[code] for code in FIRE_WEATHER}).abs()
        print(f"\nFrom {title}, on {len(errors):,} station-days:")
        print(errors.agg(["mean", "median"]).round(2).to_string())


def errors_with_height(rows: pd.DataFrame) -> None:
    weather = planned(Checked(rows, no_suspects()))
    print("\nRMSE at a station left out: with no height; with the usual lapse rate; as firemap chooses")
    for name in ("temp", "rh"):
        table, places = weather.sites.table(name, CALENDAR.days_of(2018)), weather.site_places
        usual = with_heights(name, table[:0], places, list(PLAIN_METHODS))
        errors = [choose_method(table, places, methods)[1] for methods in (list(PLAIN_METHODS), usual)]
        method, error = choose_method(table, places, with_heights(name, table, places, list(METHODS)))
        print(f"{name}: {errors[0]:.2f}; {errors[1]:.2f}; {error:.2f}, by {method.describe()}")


def noon_from_statistics(title: str, reports: pd.DataFrame, utc_offset_h: float) -> None:
    def mean_fwi(table: pd.DataFrame) -> float:
        found = []
        for _, station in table.dropna(subset=list(READINGS)).groupby("lat"):
            readings = {name: station[[name]].to_numpy(float) for name in READINGS}
            found += [fire_weather(readings, station["date"].to_numpy(), station["lat"].to_numpy()[:1], {})[0]["fwi"]]
        return float(np.concatenate(found).mean())

    by_day = reports.groupby(["lat", "lon", "date"])
    at_noon = reports[reports["hour"] == 12].set_index(["lat", "lon", "date"]).assign(rain=by_day["rain"].sum())
    print(f"\n{title}: the mean FWI from noon's readings is {mean_fwi(at_noon.reset_index()):.1f}")
    for words, statistics, has_minimum in (
        ("means", ("mean", "mean", "mean"), False),
        ("means and the lowest temperature", ("mean", "mean", "mean"), True),
        ("extremes", ("max", "min", "max"), True),
    ):
        kinds: dict[str, noon.Statistic] = dict(zip(("temp", "rh", "wind"), statistics, strict=True))
        table = at_noon.assign(**{name: by_day[name].agg(kind) for name, kind in kinds.items()})
        table = (table.assign(temp_min=by_day["temp"].min()) if has_minimum else table).reset_index()
        print(
            f"From {words}: {mean_fwi(table):.1f} as they are, "
            f"{mean_fwi(noon.to_noon(table, kinds, utc_offset_h)):.1f} converted"
        )


def main(data: Path) -> None:
    rows = read_days(SPEC, Files(data), lambda lon, _: 0 * lon, Audit(), None)
    codes_against_official(data, rows)
    errors_with_height(rows)

    synop = pd.read_csv(data / "formats/meteofrance_synop.csv", sep=";", na_values="mq")
    time = pd.to_datetime(synop["date"].astype(str))
    readings = {
        "temp": synop["t"] - 273.15,
        "rh": synop["u"],
        "wind": 3.6 * synop["ff"],
        "rain": synop["rr3"].clip(lower=0),
    }
    marignane = pd.DataFrame({"date": time.dt.normalize(), "hour": time.dt.hour, "lat": 43.44, "lon": 5.22, **readings})
    noon_from_statistics("Marignane, July 2021", marignane, 0)

    hourly = pd.read_csv(data / "bc_stations/bcws_stations_hourly_2018.csv.gz").query("rh_valid")
    hourly = hourly.merge(pd.read_csv(data / "bc_stations/bcws_stations.csv"))
    hourly = hourly.assign(
        date=pd.to_datetime((hourly["weather_date"] // 100).astype(str)), hour=hourly["weather_date"] % 100
    )
    names = {"temperature": "temp", "relative_humidity": "rh", "wind_speed": "wind", "precipitation": "rain"}
    noon_from_statistics("BC's stations, 2018", hourly.rename(columns=names), -8)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
