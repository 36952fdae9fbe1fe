"""Noon weather from Open-Meteo's archive, forecast and ensemble services (open-meteo.com/en/docs)."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path
from time import sleep, time
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from firemap.dates import standard_offset, today
from firemap.errors import InputError
from firemap.inputs import download
from firemap.inputs.audit import Audit
from firemap.inputs.weather.members import MOST_MEMBERS
from firemap.inputs.weather.rows import MEMBER, completed
from firemap.seasons import DAY
from firemap.store.workspace import cache_folder
from firemap.study import Study

KEY_VARIABLE = "OPEN_METEO_API_KEY"
ADDRESS_VARIABLE = "OPEN_METEO_URL"
HOSTS = {
    "archive": "archive-api.open-meteo.com",
    "forecast": "api.open-meteo.com",
    "ensemble": "ensemble-api.open-meteo.com",
}
MODELS = {
    "archive": "era5_seamless",  # one source for all years, so no false trend
    "ensemble": "ncep_gefs_seamless",  # NOAA's 31 members: it covers the world, and reaches past a forecast's last day
}
# Their default units are ours. Precipitation is the sum of the hour before, and the others are instants.
HOURLY = {"temp": "temperature_2m", "rh": "relative_humidity_2m", "wind": "wind_speed_10m", "rain": "precipitation"}
FIRST_DAY = np.datetime64("1940-01-01")
ARCHIVE_DELAY = 7 * DAY  # the reanalysis runs five days behind
FORECAST_REACH = 15 * DAY
FORECAST_MEMORY = 91 * DAY  # it serves 92 past days, and a run may go on past midnight
POINTS_AT_ONCE = 25
FORECAST_KEPT_SECONDS = 3600
WAITS_SECONDS = (1, 2, 4, 8, 16)
ENSEMBLE_WAITS_SECONDS = (1, 2)  # a forecast can do without it
MINUTELY_WAIT_SECONDS = 61
ANSWER_SECONDS = 45  # for the whole of one answer
ANSWER_MEGABYTES = 100
MOST_TIMEOUTS = 3
LONGEST_REASON = 300  # characters
HOUR = np.timedelta64(1, "h")


class NotInPlan(InputError):
    """The key's plan does not include a service."""


@dataclass(frozen=True)
class Span:
    """The days, in UTC, of one request."""

    service: str
    first: np.datetime64
    last: np.datetime64


def study_weather(
    points: np.ndarray, days: np.ndarray, spin_up_days: np.ndarray | None, study: Study, audit: Audit
) -> pd.DataFrame:
    """The readings up to yesterday."""
    last = _today() - 2 * DAY
    spin_up_days = days[:0] if spin_up_days is None else np.setdiff1d(spin_up_days, days)
    table = noon_weather(points, days[days <= last], study.timezone, spin_up_days[spin_up_days <= last])
    if table.empty:
        raise InputError(f"Open-Meteo has no weather for the study's seasons. Its archive starts on {FIRST_DAY}.")
    for outcome in ("read", "used"):
        audit.add("weather", outcome, "", len(table))
    audit.notes.append(f"The weather is Open-Meteo's at {len(points)} points, which take the place of stations.")
    return table


def noon_weather(
    points: np.ndarray, days: np.ndarray, timezone: str | None, spin_up_days: np.ndarray | None = None
) -> pd.DataFrame:
    """Rows as a station file gives, for `points` of (lon, lat): noon in local standard time, and 24 hours' rain.

    `spin_up_days` are left out if only the archive has them, and the key's plan does not include that.
    """
    dates = days if spin_up_days is None else np.union1d(days, spin_up_days)
    hours = _hours_to_noon(points, dates, timezone)
    is_needed = np.isin(dates, days).repeat(24)
    return _noon_rows(_fetch(points, hours, is_needed), points, dates)


def ensemble_weather(points: np.ndarray, days: np.ndarray, timezone: str | None) -> pd.DataFrame:
    """The same for each member of the ensemble, on days ahead. The control run is member 0."""
    hours = _hours_to_noon(points, days, timezone)
    span = Span("ensemble", hours.min().astype("M8[D]"), hours.max().astype("M8[D]"))
    hour_in_span = (hours - span.first) // HOUR
    tables = []
    for start in range(0, len(points), POINTS_AT_ONCE):
        batch = points[start : start + POINTS_AT_ONCE]
        for member, hourly in enumerate(_cached(span, batch)):
            tables.append(_noon_rows(hourly[:, :, hour_in_span], batch, days).assign(**{MEMBER: str(member)}))
    return pd.concat(tables, ignore_index=True)


def _hours_to_noon(points: np.ndarray, dates: np.ndarray, timezone: str | None) -> np.ndarray:
    """In UTC: 24 for each date, from its noon backwards."""
    # Asked for local time, the service would use today's offset for every date. So all is fetched in GMT.
    noon_utc = (12 - round(standard_offset(timezone, points[:, 0].mean()) / 60)) * HOUR
    noons = dates.astype("M8[h]") + noon_utc
    return (noons[:, None] - np.arange(24) * HOUR).ravel()


def _noon_rows(hourly: np.ndarray, points: np.ndarray, dates: np.ndarray) -> pd.DataFrame:
    """`hourly` is points x HOURLY x the dates' hours to noon."""
    lon, lat = np.tile(points, (len(dates), 1)).T
    table = pd.DataFrame({"date": dates.repeat(len(points)), "lat": lat, "lon": lon, "modelled": True})
    by_reading = hourly.reshape(len(points), len(HOURLY), len(dates), 24).transpose(1, 2, 0, 3)
    for name, values in zip(HOURLY, by_reading, strict=True):  # dates x points x hours before noon
        daily = values.sum(axis=2) if name == "rain" else values[:, :, 0]
        table[name] = daily.ravel().astype(float).round(2)
    return completed(table.dropna(subset=list(HOURLY), how="all", ignore_index=True))


def _fetch(points: np.ndarray, hours: np.ndarray, is_needed: np.ndarray) -> np.ndarray:
    """Points x HOURLY x `hours`, with NaN where neither service has a value."""
    hourly = np.full((len(points), len(HOURLY), len(hours)), np.nan, np.float32)
    service = _Service(_today())
    for span in service.spans(np.unique(hours.astype("M8[D]"))):
        wanted = (hours >= span.first) & (hours < span.last + DAY)
        available = service.available(span, points, hours[wanted & is_needed])
        if available is None:
            continue
        wanted &= hours >= available.first
        hour_in_span = (hours[wanted] - available.first) // HOUR
        for start in range(0, len(points), POINTS_AT_ONCE):
            batch = slice(start, start + POINTS_AT_ONCE)
            hourly[batch, :, wanted] = _cached(available, points[batch])[:, :, hour_in_span]
    return hourly


def _today() -> np.datetime64:
    return today("UTC", 0)


@dataclass
class _Service:
    """Which of the two services to ask, in the course of one run."""

    today: np.datetime64
    refusal: NotInPlan | None = None

    def spans(self, days: np.ndarray) -> list[Span]:
        """One for each month, which the archive serves once it has all of it."""
        days = days[(days >= FIRST_DAY) & (days <= self.today + FORECAST_REACH)]
        months = days.astype("M8[M]")
        spans = []
        for month in np.unique(months):
            is_settled = (month + 1).astype("M8[D]") <= self.today - ARCHIVE_DELAY
            in_month = days[months == month]
            spans.append(Span("archive" if is_settled else "forecast", in_month[0], in_month[-1]))
        return spans

    def available(self, span: Span, points: np.ndarray, needed_hours: np.ndarray) -> Span | None:
        """The Standard plan has no archive. Then the forecast service gives what it can of the last three months."""
        if span.service == "archive" and not self.refusal:
            try:
                _cached(span, points[:POINTS_AT_ONCE])
            except NotInPlan as refusal:
                self.refusal = refusal
        if span.service == "forecast" or not self.refusal:
            return span
        earliest = self.today - FORECAST_MEMORY
        if (needed_hours < earliest).any():
            raise self.refusal
        if span.last < earliest:
            return None
        return replace(span, service="forecast", first=max(span.first, earliest))


def _cached(span: Span, points: np.ndarray) -> np.ndarray:
    """Points x HOURLY x hours, and an ensemble has that for each member.

    A whole answer from the archive is kept for good, and any other for an hour.
    """
    url = _url(span.service)
    query = _query(span, points)
    digest = hashlib.sha256(repr([url, query]).encode()).hexdigest()[:24]
    path = cache_folder() / "open-meteo" / f"{span.service}-{digest}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as file:
        hourly = file["hourly"]
        is_final = span.service == "archive" and not np.isnan(hourly).any()
        if is_final or _is_fresh(path):
            return hourly

    key = os.environ.get(KEY_VARIABLE)
    if key:
        query["apikey"] = key
    waits = ENSEMBLE_WAITS_SECONDS if span.service == "ensemble" else WAITS_SECONDS
    hourly = _hourly(_get(url, query, waits), len(points), span)
    with suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, hourly=hourly)
        for forecast in [*path.parent.glob("forecast-*.npz"), *path.parent.glob("ensemble-*.npz")]:
            if not _is_fresh(forecast):
                forecast.unlink()
    return hourly


def _is_fresh(path: Path) -> bool:
    return time() - path.stat().st_mtime < FORECAST_KEPT_SECONDS


def _url(service: str) -> str:
    host = f"customer-{HOSTS[service]}" if os.environ.get(KEY_VARIABLE) else HOSTS[service]
    address = os.environ.get(ADDRESS_VARIABLE) or f"https://{host}"
    return f"{address.rstrip('/')}/v1/{service}"


def _query(span: Span, points: np.ndarray) -> dict[str, str]:
    lon, lat = points.T.tolist()
    query = {
        "latitude": ",".join(map(str, lat)),
        "longitude": ",".join(map(str, lon)),
        "hourly": ",".join(HOURLY.values()),
        "start_date": str(span.first),
        "end_date": str(span.last),
        "timezone": "GMT",
        "timeformat": "unixtime",
    }
    if span.service in MODELS:
        query["models"] = MODELS[span.service]
    return query


def _get(url: str, query: dict[str, str], waits: tuple[int, ...]) -> Any:
    timeouts = 0
    for wait in (*waits, 0):
        try:
            status, answer = _ask(url, query)
        except download.TooSlow:
            problem = f"it did not answer within {ANSWER_SECONDS} seconds"
            timeouts += 1
            if timeouts == MOST_TIMEOUTS:
                break
        except InputError as error:
            problem = error.problem.removesuffix(".")
            if not isinstance(error, download.Unavailable):
                break
        else:
            reason = str(answer.get("reason", "")) if isinstance(answer, dict) else ""
            if status == HTTPStatus.OK and answer is not None and not reason:
                return answer
            if "apikey" in query:
                reason = reason.replace(query["apikey"], "...")
            reason = reason[:LONGEST_REASON]  # only now, or part of a key might be left
            problem = f"it answered {status}, {reason!r}" if reason else f"it answered {status}"
            _raise_if_lasting(status, reason, problem, url)
            if reason.startswith(("Hourly", "Daily")):
                break
            if wait and reason.startswith("Minutely"):  # only the limit for a minute is worth waiting out
                wait = MINUTELY_WAIT_SECONDS
        sleep(wait)
    raise InputError(
        f"Open-Meteo gave no weather: {problem}.", remedy="What has been fetched is kept, so run this again later."
    )


def _ask(url: str, query: dict[str, str]) -> tuple[int, Any]:
    """The status, and the answer if it is JSON."""
    status, body = download.get(url, download.Allowance(ANSWER_MEGABYTES, ANSWER_SECONDS), query)
    try:
        return status, json.loads(body)
    except ValueError:
        return status, None


def _raise_if_lasting(status: int, reason: str, problem: str, url: str) -> None:
    """For the refusals that no later run would get past."""
    if status == HTTPStatus.FORBIDDEN and url.endswith("archive") and os.environ.get(KEY_VARIABLE):
        raise NotInPlan(
            f"Open-Meteo's archive refused the key: {problem}. Weather that is over three months old takes the "
            f"Professional plan. For non-commercial use, run this once without {KEY_VARIABLE}; or give that weather "
            "as a file."
        )
    is_our_fault = HTTPStatus.BAD_REQUEST <= status < HTTPStatus.INTERNAL_SERVER_ERROR
    if is_our_fault and status not in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        is_about_key = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or "key" in reason
        remedy = f"Check {KEY_VARIABLE}." if is_about_key else "Check the study's period and region."
        raise InputError(f"Open-Meteo refused the request: {problem}.", remedy=remedy)


def _member_endings(variables: dict[str, Any]) -> list[str]:
    """The control run's variables have their plain names, and the others' end as in `temperature_2m_member01`."""
    endings = [f"_member{number:02}" for number in range(1, MOST_MEMBERS)]
    return ["", *(ending for ending in endings if HOURLY["temp"] + ending in variables)]


def _hourly(answer: Any, points: int, span: Span) -> np.ndarray:
    """One point's answer is an object, and several points' a list in the order asked."""
    hours = np.arange(span.first, span.last + DAY, HOUR).astype("M8[s]").astype(int).tolist()
    with suppress(LookupError, TypeError, ValueError):
        answers = answer if isinstance(answer, list) else [answer]
        places = [place["hourly"] for place in answers]
        by_member = [
            [[place[name + ending] for name in HOURLY.values()] for place in places]
            for ending in _member_endings(places[0])
        ]
        hourly = np.array(by_member, np.float32)
        if hourly.shape[1:] == (points, len(HOURLY), len(hours)) and all(place["time"] == hours for place in places):
            return hourly if span.service == "ensemble" else hourly[0]
    raise InputError(
        f"Open-Meteo's answer for {span.first} to {span.last} does not hold the hours and variables asked for."
    )
