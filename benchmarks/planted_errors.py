"""How many planted errors the weather checks catch, and how many real readings they set aside.

    python -m benchmarks.planted_errors [DATA FRANCE_RESULTS [FIRST_TEST LAST_TEST]]

An error matters if it moves a zone's expected fires by a fifth, that day or the next. Fifteen stations in one season
are too few to fit a model on, so for both networks the fires follow a response that is fitted to the maps of France's
`adaptive` model. Each station's zone is the land nearest to it.

With no arguments it takes made-up stations, and a response that is fitted to the demo.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

import firemap
from benchmarks.common import DEMO, made_up_network, sized
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather import read_days
from firemap.study import Weather
from firemap.weather.checks.network import Network
from firemap.weather.checks.readings import check_readings
from firemap.weather.checks.record import StationRecord
from firemap.weather.fire_weather import Arrays, fire_weather
from firemap.weather.interpolation import Method, Places, interpolate
from firemap.weather.variables import READINGS

DAYS_APART = 12  # of the planted errors
STUCK_DAYS = 8
STUCK_TRIALS = sized(15, 1)
MATTERS = np.log(1.2)
CELLS_APART = sized(5, 50)  # of those that the response is fitted to
CELLS_A_SIDE = 14  # of the land that a network covers
METRES_A_DEGREE = 111_000


class Slip(NamedTuple):
    reading: str
    spoil: Callable[[float, np.random.Generator], float]


class ZoneFires(NamedTuple):
    dates: np.ndarray
    log_expected: np.ndarray  # days x zones, up to a constant


def swapped_digits(value: float, _: np.random.Generator) -> float:
    return value % 1 + int(f"{int(abs(value)):02}"[::-1])


SLIPS: dict[str, Slip] = {
    "rain: ten times": Slip("rain", lambda value, _: 10 * value),
    "rain: 10 to 50 mm typed": Slip("rain", lambda _, random: round(random.uniform(10, 50), 1)),
    "rain: 50 to 500 mm typed": Slip("rain", lambda _, random: round(random.uniform(50, 500), 1)),
    "rain: left at 0": Slip("rain", lambda *_: 0),
    "temp: out by 10": Slip("temp", lambda value, random: value + random.choice([-10, 10])),
    "temp: out by 20": Slip("temp", lambda value, random: value + random.choice([-20, 20])),
    "temp: wrong sign": Slip("temp", lambda value, _: -value),
    "temp: a tenth": Slip("temp", lambda value, _: value / 10),
    "temp: digits swapped": Slip("temp", swapped_digits),
    "rh: a tenth": Slip("rh", lambda value, _: value / 10),
    "rh: 100": Slip("rh", lambda *_: 100),
    "rh: digits swapped": Slip("rh", swapped_digits),
    "wind: ten times": Slip("wind", lambda value, _: 10 * value),
    "wind: 3.6 times": Slip("wind", lambda value, _: 3.6 * value),
}
HIGHEST = {"temp": 58, "rh": 100, "wind": 250, "rain": 750}  # above these, reading the file sets a value aside
PLANTED_KINDS = sized(list(SLIPS), ["rain: 10 to 50 mm typed", "temp: digits swapped"])


def terms(weather: Arrays) -> np.ndarray:
    ffmc = weather["ffmc"] / 100
    logged = [np.log1p(weather[name]) for name in ("rain", "dmc", "dc", "isi")]
    return np.stack([ffmc, ffmc**2, ffmc**4, *logged, weather["temp"], weather["rh"], weather["wind"]], axis=-1)


def fit_response(folder: Path) -> np.ndarray:
    """The coefficients of `terms` in the log of the chance of fire, about its mean for the cell and month."""
    results = firemap.open_results(folder)
    days = slice(results.span(results.test_seasons[0]).start, len(results.dates))
    names = (*READINGS, "ffmc", "dmc", "dc", "isi")
    weather = {name: results.part(f"daily/{name}", days)[:, ::CELLS_APART].astype(float) for name in names}
    log_chance = np.log(results.probability("adaptive", "all", days)[:, ::CELLS_APART])
    table = np.dstack([terms(weather), log_chance])
    month = results.dates[days].astype("M8[M]").astype(int) % 12
    for number in np.unique(month):
        table[month == number] -= np.nanmean(table[month == number], axis=0)

    rows = table.reshape(-1, table.shape[-1])
    rows = rows[~np.isnan(rows).any(axis=1)]
    predictors = rows[:, :-1]
    outcome = rows[:, -1]
    response, *_ = np.linalg.lstsq(predictors, outcome)
    unexplained = ((outcome - predictors @ response) ** 2).sum() / (outcome**2).sum()
    print(f"The response explains {1 - unexplained:.0%} of the model's variance.")
    return response


def zone_fires(rows: pd.DataFrame, response: np.ndarray) -> ZoneFires:
    network = Network.of(rows)
    stations = METRES_A_DEGREE * np.column_stack([network.lon * np.cos(np.radians(network.lat.mean())), network.lat])
    eastings, northings = np.linspace(stations.min(axis=0), stations.max(axis=0), CELLS_A_SIDE).T
    cells = np.stack(np.meshgrid(eastings, northings), axis=-1).reshape(-1, 2)
    weather = {
        name: interpolate(table, Places.at(stations), Places.at(cells), Method())
        for name, table in network.tables.items()
    }
    codes, _ = fire_weather(weather, network.dates, np.full(len(cells), network.lat.mean()), {})
    by_cell = np.exp(terms(weather | codes) @ response)
    _, zone = KDTree(stations).query(cells)
    by_zone = pd.DataFrame(by_cell.T).groupby(zone).sum(min_count=1).T
    return ZoneFires(network.dates, np.log(by_zone.to_numpy()))


def plant(rows: pd.DataFrame, slip: Slip, random: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with an error every few days, and the rows that got one."""
    name = slip.reading
    dates = rows["date"].drop_duplicates()
    with_a_day_before = dates[dates.diff() == pd.Timedelta(days=1)]
    first = 5 + random.integers(DAYS_APART)
    error_dates = with_a_day_before[first:-2:DAYS_APART]
    chosen = rows[rows["date"].isin(error_dates) & rows[name].notna()].groupby("date").sample(random_state=random)
    wrong = chosen[name].map(lambda value: slip.spoil(value, random))
    chosen = chosen[(wrong != chosen[name]) & (wrong <= HIGHEST[name])]
    return rows.assign(**{name: rows[name].mask(rows.index.isin(chosen.index), wrong)}), chosen


def print_false_alarms(title: str, rows: pd.DataFrame, record: StationRecord) -> None:
    suspects = check_readings(rows, record, []).suspects
    print(f"\n{title}: {len(suspects) / rows[list(READINGS)].count().sum():.2%} of the real readings are set aside.")
    for least_mm in (20, 50, 100):
        lost = ((suspects["reading"] == "rain") & (suspects["value"] >= least_mm)).sum()
        print(f"Of {(rows['rain'] >= least_mm).sum()} with {least_mm} mm or more: {lost}.")
    hottest = rows[rows["temp"] >= rows["temp"].quantile(0.99)]
    lost = len(suspects[suspects["reading"] == "temp"].merge(hottest, on=["date", "lat", "lon"]))
    print(f"Of the {len(hottest)} hottest: {lost}.")


def errors_that_matter(
    rows: pd.DataFrame, record: StationRecord, response: np.ndarray, repeats: int, random: np.random.Generator
) -> pd.DataFrame:
    """Each one's `kind`, whether it was `caught`, and how far it `moved` the log of a zone's expected fires."""
    clean = zone_fires(rows, response)
    outcomes = []
    for kind in np.repeat(PLANTED_KINDS, repeats):
        slip = SLIPS[kind]
        spoilt, errors = plant(rows, slip, random)
        if errors.empty:
            continue
        change = zone_fires(spoilt, response).log_expected - clean.log_expected
        day = np.searchsorted(clean.dates, errors["date"].to_numpy("M8[D]"))
        left_by_earlier_errors = change[day - 1]
        effects = np.hstack([change[day] - left_by_earlier_errors, change[day + 1] - left_by_earlier_errors])
        moved = np.fmax.reduce(np.abs(effects), axis=1)
        caught = check_readings(spoilt, record, []).rows.loc[errors.index, slip.reading].isna()
        outcomes.append(pd.DataFrame({"kind": kind, "caught": caught, "moved": moved})[moved >= MATTERS])
    return pd.concat(outcomes)


def days_to_notice(rows: pd.DataFrame, record: StationRecord, name: str, random: np.random.Generator) -> float:
    """The median, for a sensor that sticks."""
    delays = []
    for _ in range(STUCK_TRIALS):
        station = rows[rows["station"] == random.choice(rows["station"].unique())].dropna(subset=name)
        first = random.integers(len(station) - STUCK_DAYS)
        stuck = station.index[first : first + STUCK_DAYS]
        spoilt = rows.assign(**{name: rows[name].mask(rows.index.isin(stuck), rows.loc[stuck[0], name])})
        is_set_aside = check_readings(spoilt, record, []).rows.loc[stuck, name].isna()
        delays.append(is_set_aside.argmax() + 1 if is_set_aside.any() else np.inf)
    return float(np.median(delays))


def measure(title: str, training: pd.DataFrame, tested: pd.DataFrame, response: np.ndarray, repeats: int) -> None:
    record = StationRecord.fit(training)
    rows = tested.reset_index(drop=True)
    print_false_alarms(title, rows, record)

    random = np.random.default_rng(1)
    errors = errors_that_matter(rows, record, response, repeats, random)
    print(errors.groupby("kind")["caught"].agg(["size", "mean"]).round(2).to_string(header=["that matter", "caught"]))
    print(f"In all, {errors['caught'].mean():.1%} of {len(errors):,} are caught.")
    halving = errors[errors["moved"] >= np.log(2)]
    print(f"Of the {len(halving):,} that halve or double a zone's fires, {halving['caught'].mean():.1%}.")
    delays = {name: days_to_notice(rows, record, name, random) for name in ("temp", "rh", "wind")}
    print(f"A sensor that sticks is set aside on its day {delays} (the median).")


def read_network(data: Path, **settings: Any) -> pd.DataFrame:
    rows = read_days(Weather(**settings), Files(data), lambda lon, _: np.zeros_like(lon), Audit(), None)
    return rows.drop(columns=["ffmc", "dmc", "dc"], errors="ignore")


def measure_real(data: str, france_results: str, first_test: str = "2018", last_test: str = "2022") -> None:
    response = fit_response(Path(france_results))
    columns = {"temp": "temp_c", "rh": "rh_pct", "wind": "wind_kmh", "rain": "rain_mm"}
    france = read_network(Path(data), path="france/weather_daily.csv.gz", columns=columns)
    year = france["date"].dt.year
    training = france[year.between(2002, int(first_test) - 1)]
    measure("France", training, france[year.between(int(first_test), int(last_test))], response, repeats=1)

    # Its one season is split by fortnights, so that the record has not seen the readings that it judges.
    places = {"path": "bc_stations/bcws_stations.csv"}
    bc = read_network(Path(data), path="bc_stations/bcws_stations_daily_2018.csv.gz", places=places)
    is_odd_fortnight = bc["date"].dt.day_of_year // 14 % 2 == 1
    measure("BC's stations", bc[is_odd_fortnight], bc[~is_odd_fortnight], response, repeats=12)


def measure_made_up() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        made_up_network(range(sized(2010, 2018), 2020)).to_csv(Path(scratch, "weather.csv"), index=False)
        rows = read_network(Path(scratch), path="weather.csv")
    is_tested = rows["date"].dt.year == 2019
    measure("Made-up stations", rows[~is_tested], rows[is_tested], fit_response(DEMO), repeats=sized(4, 1))


if __name__ == "__main__":
    if sys.argv[1:]:
        measure_real(*sys.argv[1:])
    else:
        measure_made_up()
