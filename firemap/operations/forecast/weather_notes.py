"""What a forecast says of its weather: gaps, silent stations, and a file that has stopped changing."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.errors import InputError
from firemap.operations.forecast.input_log import InputLog, day
from firemap.seasons import DAY, Calendar
from firemap.sources.known.silence import runs
from firemap.weather.fields import StationWeather
from firemap.weather.sites import MERGE_WITHIN_M
from firemap.weather.variables import weather_variable


def silent_stations(
    rows: pd.DataFrame, refit: OperationalModels, issued: np.datetime64, calendar: Calendar
) -> list[dict]:
    """The sites that reported in this season or the last, but not yesterday."""
    yesterday = issued - DAY
    if calendar.locate(np.array([yesterday]))[0] < 0:
        return []
    heard = pd.concat([refit.weather_rows("stations"), rows[~rows["is_forecast"]]])
    heard = heard[heard["date"].between(calendar.days_of(calendar.season_from(issued) - 1)[0], yesterday)]
    heard = heard[~heard["modelled"]].sort_values("date", kind="stable").drop_duplicates(["lon", "lat"], keep="last")
    xy = np.column_stack(refit.land.grid.to_metres(heard["lon"].to_numpy(), heard["lat"].to_numpy()))
    # Of stations that stand together, the last to report speaks for all.
    succeeded = np.isin(np.arange(len(xy)), KDTree(xy).query_pairs(MERGE_WITHIN_M, output_type="ndarray")[:, 0])
    return [
        {"station": row.name or row.station, "lat": row.lat, "lon": row.lon, "last": str(row.date.date())}
        for row in heard[~succeeded & (heard["date"] < yesterday)][::-1].itertuples()
    ]


def _span(dates: np.ndarray) -> str:
    return f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"


def _lacking(weather: StationWeather, dates: np.ndarray) -> str:
    names = [name for name, series in weather.series.items() if series.missing[weather.positions(dates)].any()]
    if len(names) == len(weather.series):
        return "weather"
    return " or ".join(weather_variable(name).label.lower() for name in names)


def long_gaps(weather: StationWeather, refit: OperationalModels, fed: InputLog, calendar: Calendar) -> list[np.ndarray]:
    """Those of this season, up to the morning of issue, that neither the build nor an earlier run has let pass."""
    dates = calendar.days_of(calendar.season_from(fed.issued))
    dates = dates[dates <= fed.issued]
    new = (dates > day(str(refit.summary.weather_through))) & ~fed.within("allowed_gaps", dates)
    return [dates[gap] for gap in runs(new & ~weather.usable(dates, refit.summary.weather))]


def refusal(weather: StationWeather, gap: np.ndarray, issued: np.datetime64, calendar: Calendar) -> InputError:
    problem = f"There is no {_lacking(weather, gap)} {_span(gap)}."
    on_those_days = weather.sites.rows["date"].isin(gap)
    if weather.suspects["date"].isin(gap).any():
        problem += " Some readings of those days were set aside as suspect; --accept takes them as they are."
    elif on_those_days.any() and _lacking(weather, gap) == "weather":
        problem += " The only readings of those days are too far away to speak for the region."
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
        f"No station near enough has a reading {_span(dates[gap])}: the last one stands in, with no rain."
        for gap in runs(weather.filled_on(dates, names))
    ]
    unread = np.isin(dates.astype(str), list(forecasts)) & (dates < issued)
    return notes + [f"Readings have not yet replaced the forecast {_span(dates[gap])}." for gap in runs(unread)]


def repeat_notes(fed: InputLog) -> list[str]:
    """A daily job whose download has failed feeds the same file again."""
    files = fed.runs[-1]["weather_files"]
    first = next(run["issued"] for run in fed.runs if run["weather_files"] == files)
    if not files or day(first) >= fed.issued:
        return []
    return [f"The weather file has not changed since {first}. Its rows from that day on may be old forecasts."]
