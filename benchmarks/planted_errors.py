"""How many planted errors the weather checks catch, and how many real readings they set aside.

    python -m benchmarks.planted_errors DATA FRANCE_RESULTS

An error matters if it moves a zone's expected fires by a fifth, that day or the next. Fifteen stations in one season
are too few to fit a model on, so for both networks the fires follow a response that is fitted to the maps of France's
`adaptive` model. Each station's zone is the land nearest to it.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

import firemap
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather import read_days
from firemap.study import Weather
from firemap.weather.checks.network import Network
from firemap.weather.checks.readings import check_readings
from firemap.weather.checks.record import Record
from firemap.weather.fire_weather import Arrays, fire_weather
from firemap.weather.interpolation import Method, Places, interpolate
from firemap.weather.variables import READINGS

DAYS_APART = 12
STUCK_DAYS = 8
MATTERS = np.log(1.2)
Slip = Callable[[float, np.random.Generator], float]


def swapped_digits(value: float, _: np.random.Generator) -> float:
    return value % 1 + int(f"{int(abs(value)):02}"[::-1])


SLIPS: dict[str, tuple[str, Slip]] = {
    "rain: ten times": ("rain", lambda value, _: 10 * value),
    "rain: 10 to 50 mm typed": ("rain", lambda _, random: round(random.uniform(10, 50), 1)),
    "rain: 50 to 500 mm typed": ("rain", lambda _, random: round(random.uniform(50, 500), 1)),
    "rain: left at 0": ("rain", lambda *_: 0),
    "temp: out by 10": ("temp", lambda value, random: value + random.choice([-10, 10])),
    "temp: out by 20": ("temp", lambda value, random: value + random.choice([-20, 20])),
    "temp: wrong sign": ("temp", lambda value, _: -value),
    "temp: a tenth": ("temp", lambda value, _: value / 10),
    "temp: digits swapped": ("temp", swapped_digits),
    "rh: a tenth": ("rh", lambda value, _: value / 10),
    "rh: 100": ("rh", lambda *_: 100),
    "rh: digits swapped": ("rh", swapped_digits),
    "wind: ten times": ("wind", lambda value, _: 10 * value),
    "wind: 3.6 times": ("wind", lambda value, _: 3.6 * value),
}
HIGHEST = {"temp": 58, "rh": 100, "wind": 250, "rain": 750}  # above these, reading the file sets a value aside


def terms(weather: Arrays) -> np.ndarray:
    ffmc = weather["ffmc"] / 100
    logged = [np.log1p(weather[name]) for name in ("rain", "dmc", "dc", "isi")]
    return np.stack([ffmc, ffmc**2, ffmc**4, *logged, weather["temp"], weather["rh"], weather["wind"]], axis=-1)


def fit_response(folder: Path) -> np.ndarray:
    """The log of the chance of fire, about its mean for the cell and month."""
    results = firemap.open_results(folder)
    days = slice(results.span(results.test_seasons[0]).start, len(results.dates))
    names = (*READINGS, "ffmc", "dmc", "dc", "isi")
    predictors = terms({name: results.part(f"daily/{name}", days)[:, ::5].astype(float) for name in names})
    table = np.dstack([predictors, np.log(results.probability("adaptive", "all", days)[:, ::5])])
    month = results.dates[days].astype("M8[M]").astype(int) % 12
    for number in range(12):
        table[month == number] -= np.nanmean(table[month == number], axis=0)
    rows = table.reshape(-1, table.shape[-1])
    rows = rows[~np.isnan(rows).any(axis=1)]
    response, left = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[:2]
    print(f"The response explains {1 - left[0] / (rows[:, -1] ** 2).sum():.0%} of the model's variance.")
    return response


def zone_fires(rows: pd.DataFrame, response: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The dates, and the log of the expected fires by day and zone, up to a constant."""
    network = Network.of(rows)
    xy = 111_000 * np.column_stack([network.lon * np.cos(np.radians(network.lat.mean())), network.lat])
    axes = [np.linspace(low, high, 14) for low, high in zip(xy.min(axis=0), xy.max(axis=0), strict=True)]
    cells = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    weather = {
        name: interpolate(table, Places.at(xy), Places.at(cells), Method()) for name, table in network.tables.items()
    }
    weather |= fire_weather(weather, network.dates, np.full(len(cells), network.lat.mean()), {})[0]
    zone = KDTree(xy).query(cells)[1]
    return network.dates, np.log(
        pd.DataFrame(np.exp(terms(weather) @ response).T).groupby(zone).sum(min_count=1).T.to_numpy()
    )


def plant(rows: pd.DataFrame, kind: str, random: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with an error every few days, and those errors."""
    name, slip = SLIPS[kind]
    every = rows["date"].drop_duplicates()
    dates = every[every.diff() == pd.Timedelta(days=1)][5 + random.integers(DAYS_APART) : -2 : DAYS_APART]
    chosen = rows[rows["date"].isin(dates) & rows[name].notna()].groupby("date").sample(random_state=random)
    wrong = chosen[name].map(lambda value: slip(value, random))
    chosen = chosen[(wrong != chosen[name]) & (wrong <= HIGHEST[name])]
    return rows.assign(**{name: rows[name].mask(rows.index.isin(chosen.index), wrong)}), chosen


def measure(title: str, training: pd.DataFrame, rows: pd.DataFrame, response: np.ndarray, repeats: int) -> None:
    record = Record.fit(training)
    suspects = check_readings(rows, record, []).suspects
    print(f"\n{title}: {len(suspects) / rows[list(READINGS)].count().sum():.2%} of the real readings are set aside.")
    for least in (20, 50, 100):
        lost = ((suspects["reading"] == "rain") & (suspects["value"] >= least)).sum()
        print(f"Of {(rows['rain'] >= least).sum()} with {least} mm or more: {lost}.")
    hottest = rows[rows["temp"] >= rows["temp"].quantile(0.99)]
    lost = len(suspects[suspects["reading"] == "temp"].merge(hottest, on=["date", "lat", "lon"]))
    print(f"Of the {len(hottest)} hottest: {lost}.")

    dates, clean = zone_fires(rows, response)
    random = np.random.default_rng(1)
    outcomes = []
    for kind in np.repeat(list(SLIPS), repeats):
        spoilt, errors = plant(rows, kind, random)
        if errors.empty:
            continue
        change = zone_fires(spoilt, response)[1] - clean
        day = np.searchsorted(dates, errors["date"].to_numpy("M8[D]"))
        # What earlier errors left in the codes is not this one's doing.
        moved = np.fmax.reduce(np.abs(np.hstack([change[day + lag] - change[day - 1] for lag in (0, 1)])), axis=1)
        caught = check_readings(spoilt, record, []).rows.loc[errors.index, SLIPS[kind][0]].isna()
        outcomes.append(pd.DataFrame({"kind": kind, "caught": caught, "moved": moved})[moved >= MATTERS])
    table = pd.concat(outcomes)
    print(table.groupby("kind")["caught"].agg(["size", "mean"]).round(2).to_string(header=["that matter", "caught"]))
    print(f"In all, {table['caught'].mean():.1%} of {len(table):,} are caught.")
    halving = table[table["moved"] >= np.log(2)]
    print(f"Of the {len(halving):,} that halve or double a zone's fires, {halving['caught'].mean():.1%}.")
    print(f"A sensor that sticks is set aside on its day {days_to_notice(rows, record, random)} (the median).")


def days_to_notice(rows: pd.DataFrame, record: Record, random: np.random.Generator) -> dict[str, float]:
    found = {}
    for name in ("temp", "rh", "wind"):
        delays = []
        for _ in range(15):
            station = rows[rows["station"] == random.choice(rows["station"].unique())].dropna(subset=name)
            stuck = station.index[random.integers(len(station) - STUCK_DAYS) :][:STUCK_DAYS]
            spoilt = rows.assign(**{name: rows[name].mask(rows.index.isin(stuck), rows.loc[stuck[0], name])})
            set_aside = check_readings(spoilt, record, []).rows.loc[stuck, name].isna()
            delays.append(set_aside.argmax() + 1 if set_aside.any() else np.inf)
        found[name] = float(np.median(delays))
    return found


def main(data: Path, france_results: Path, first_test: str = "2018", last_test: str = "2022") -> None:
    def read(settings: dict) -> pd.DataFrame:
        rows = read_days(Weather(**settings), Files(data), lambda lon, _: 0 * lon, Audit(), None)
        return rows.drop(columns=["ffmc", "dmc", "dc"], errors="ignore")

    response = fit_response(france_results)
    columns = {"temp": "temp_c", "rh": "rh_pct", "wind": "wind_kmh", "rain": "rain_mm"}
    france = read({"path": "france/weather_daily.csv.gz", "columns": columns})
    year = france["date"].dt.year
    tested = france[year.between(int(first_test), int(last_test))].reset_index(drop=True)
    measure("France", france[year.between(2002, int(first_test) - 1)], tested, response, 1)

    # Its one season is split by fortnights, so that the record has not seen the readings that it judges.
    bc = read(
        {"path": "bc_stations/bcws_stations_daily_2018.csv.gz", "places": {"path": "bc_stations/bcws_stations.csv"}}
    )
    is_odd = bc["date"].dt.day_of_year // 14 % 2 == 1
    measure("BC's stations", bc[is_odd], bc[~is_odd].reset_index(drop=True), response, 12)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
