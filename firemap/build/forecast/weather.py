"""Merging new weather with the old. A row dated on or after its run's morning of issue is a forecast."""

import numpy as np
import pandas as pd

from firemap.build.forecast.fed import Fed, as_log, day
from firemap.build.refit import Refit
from firemap.cube.known import runs
from firemap.cube.stations import MERGE_WITHIN_M
from firemap.cube.weather import StationWeather
from firemap.errors import InputError
from firemap.names import readings_among, weather_variable
from firemap.seasons import DAY, Calendar

PLACE = ["date", "lat", "lon", "station"]
OBSERVED = np.datetime64("9999-12-31", "s")  # as a time of issue, so that a reading outranks every forecast


def _standing(log: pd.DataFrame) -> pd.DataFrame:
    """A row for each place, date and `origin`, from the last run that gave one."""
    log = log[log["replaced_in"] == 0].assign(
        origin=lambda own: own["issued"].where(own["date"] >= own["issued"], OBSERVED)
    )
    # A run speaks for a whole position, so that a file with no station ids can correct one with them.
    last = log.groupby(["date", "lat", "lon", "origin"])["run"].transform("max")
    return log[log["run"] == last]


def merge(fed: Fed, new: pd.DataFrame, issued: np.datetime64) -> pd.DataFrame:
    """The stored rows, and those of the new that say something else."""
    new = _standing(as_log(new.assign(issued=issued, run=len(fed.runs) + 1, replaced_in=0)))
    old = _standing(as_log(fed.weather[fed.weather["issued"] <= issued].reindex(columns=new.columns)))
    position, compared = [*PLACE[:3], "origin"], [*PLACE, *readings_among(new.columns), "origin"]
    differs = new[compared].merge(old[compared].drop_duplicates(), "left", indicator=True)["_merge"] == "left_only"
    changed = new.assign(differs=differs.to_numpy()).groupby(position)["differs"].transform("any")
    return as_log(pd.concat([fed.weather, new[changed]], ignore_index=True))


def current(fed: Fed, refit: Refit, dates: np.ndarray) -> pd.DataFrame:
    """For each of `dates` and each kind of reading: the readings if there are any, and else the latest forecast."""
    own = as_log(refit.table("weather").assign(issued=OBSERVED, run=0, replaced_in=0))
    rows = as_log(pd.concat([own, fed.weather[fed.weather["issued"] <= fed.issued]]))
    rows = _standing(rows[rows["date"].isin(dates)].reset_index(drop=True))
    for name in (names := readings_among(rows.columns)):
        best = rows["origin"].where(rows[name].notna()).groupby(rows["date"]).transform("max")
        rows[name] = rows[name].where(rows["origin"] == best)
    rows = rows.dropna(subset=names, how="all").drop(columns=["issued", "run", "replaced_in"])
    return rows.sort_values(list(rows.columns), ignore_index=True)


def forecast_dates(rows: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """For each day whose weather is still a forecast, the morning on which that was given."""
    oldest = rows.dropna(subset=names, how="all").groupby("date")["origin"].min()
    return {str(date.date()): str(origin.date()) for date, origin in oldest[oldest < OBSERVED].items()}


def silent_stations(weather: StationWeather, refit: Refit, issued: np.datetime64, calendar: Calendar) -> list[dict]:
    """The sites that reported in this season or the last, but not yesterday."""
    rows, yesterday = weather.sites.rows, issued - DAY
    if calendar.locate(np.array([yesterday]))[0] < 0:
        return []
    heard = pd.concat([refit.table("stations"), rows[(rows["origin"] == OBSERVED) & (rows["date"] <= yesterday)]])
    heard = heard[heard["date"].between(calendar.days_of(calendar.season_from(issued) - 1)[0], yesterday)]
    heard = heard.sort_values("date", kind="stable").drop_duplicates(["lon", "lat"], keep="last")
    xy = np.column_stack(refit.land.grid.to_metres(heard["lon"].to_numpy(), heard["lat"].to_numpy()))
    # Of stations that stand together, the last to report speaks for all.
    succeeded = np.triu(np.linalg.norm(xy[:, None] - xy, axis=2) <= MERGE_WITHIN_M, 1).any(axis=1)
    return [
        {"station": row.station, "lat": row.lat, "lon": row.lon, "last": str(row.date.date())}
        for row in heard[~succeeded & (heard["date"] < yesterday)][::-1].itertuples()
    ]


def _span(dates: np.ndarray) -> str:
    return f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"


def _lacking(weather: StationWeather, dates: np.ndarray) -> str:
    names = [name for name, missing in weather.missing.items() if missing[weather.positions(dates)].any()]
    return (
        "weather"
        if len(names) == len(weather.missing)
        else " or ".join(weather_variable(n).label.lower() for n in names)
    )


def long_gaps(weather: StationWeather, refit: Refit, fed: Fed, calendar: Calendar) -> list[np.ndarray]:
    """Those of this season, up to the morning of issue, that neither the build nor an earlier run has let pass."""
    dates = calendar.days_of(calendar.season_from(fed.issued))
    dates = dates[dates <= fed.issued]
    new = (dates > day(refit.summary["weather_through"])) & ~fed.within("allowed_gaps", dates)
    return [dates[gap] for gap in runs(new & ~weather.usable(dates, refit.summary["weather"]))]


def refusal(weather: StationWeather, gap: np.ndarray, issued: np.datetime64, calendar: Calendar) -> InputError:
    problem = f"There is no {_lacking(weather, gap)} {_span(gap)}."
    if gap[0] == calendar.days_of(calendar.season_from(issued))[0] and gap[0] < issued:
        problem += f" The moisture codes need weather from the season's start, {gap[0]}."
    if gap[-1] == issued:
        remedy = f"Give readings up to the day before {issued} and a forecast from that day on, or another --issued."
    else:
        remedy = "Feed those days in. If no readings exist, add --allow-gaps, and an earlier year's will stand in."
    return InputError(f"{problem} {remedy} Nothing was changed.")


def gap_notes(
    weather: StationWeather, names: list[str], dates: np.ndarray, forecasts: dict[str, str], issued: np.datetime64
) -> list[str]:
    """What is amiss with the weather on a season's `dates`."""
    usable = weather.usable(dates, names)
    before_last = np.cumsum(usable[::-1])[::-1] > 0
    notes = [
        f"There is no {_lacking(weather, dates[gap])} {_span(dates[gap])}: those days have no map, and an earlier "
        "year's readings carry the moisture codes through them."
        for gap in runs(~usable & before_last)
    ]
    notes += [
        f"No station has a reading {_span(dates[gap])}: the last one stands in, with no rain."
        for gap in runs(weather.filled_on(dates, names))
    ]
    unread = np.isin(dates.astype(str), list(forecasts)) & (dates < issued)
    return notes + [f"Readings have not yet replaced the forecast {_span(dates[gap])}." for gap in runs(unread)]


def repeat_notes(fed: Fed) -> list[str]:
    """A daily job whose download has failed feeds the same file again."""
    files = fed.runs[-1]["weather_files"]
    first = next(run["issued"] for run in fed.runs if run["weather_files"] == files)
    if not files or day(first) >= fed.issued:
        return []
    return [f"The weather file has not changed since {first}. Its rows from that day on may be old forecasts."]
