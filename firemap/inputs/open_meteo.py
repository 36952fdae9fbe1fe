"""Noon weather from Open-Meteo's archive and forecast services (open-meteo.com/en/docs)."""

import datetime as dt
import hashlib
import os
from contextlib import suppress
from pathlib import Path
from time import sleep, time
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.seasons import DAY
from firemap.study import Study

KEY_VARIABLE, ADDRESS_VARIABLE = "OPEN_METEO_API_KEY", "OPEN_METEO_URL"
HOSTS = {"archive": "archive-api.open-meteo.com", "forecast": "api.open-meteo.com"}
# Their default units are ours. Precipitation is the sum of the hour before, and the others are instants.
HOURLY = {"temp": "temperature_2m", "rh": "relative_humidity_2m", "wind": "wind_speed_10m", "rain": "precipitation"}
FIRST_DAY = np.datetime64("1940-01-01")
ARCHIVE_DELAY, FORECAST_REACH = 7 * DAY, 15 * DAY  # the reanalysis runs five days behind; forecasts cover 16 days
POINTS_AT_ONCE = 25
FORECAST_KEPT_SECONDS = 3600
WAITS_SECONDS, MINUTELY_WAIT_SECONDS = (1, 2, 4, 8, 16), 61
HOUR = np.timedelta64(1, "h")


def study_weather(points: np.ndarray, seasons: list[np.ndarray], study: Study, audit: Audit) -> pd.DataFrame:
    """The seasons' readings up to yesterday."""
    dates = np.concatenate(seasons)
    table = noon_weather(points, dates[dates < _today() - DAY], study.timezone)
    if table.empty:
        raise InputError(f"Open-Meteo has no weather for the study's seasons. Its archive starts on {FIRST_DAY}.")
    for outcome in ("read", "used"):
        audit.add("weather", outcome, "", len(table))
    audit.notes.append(f"The weather is Open-Meteo's at {len(points)} points, which take the place of stations.")
    return table


def noon_weather(points: np.ndarray, dates: np.ndarray, timezone: str | None) -> pd.DataFrame:
    """Rows as a station file gives, for `points` of (lon, lat): noon in local standard time, and 24 hours' rain."""
    # Asked for local time, the service would use today's offset for every date. So all is fetched in GMT.
    noon = dates.astype("datetime64[h]") + (12 - round(standard_offset(timezone, points[:, 0].mean()) / 60)) * HOUR
    hours = (noon[:, None] - np.arange(24) * HOUR).ravel()
    hourly = np.full((len(points), len(HOURLY), len(hours)), np.nan, np.float32)
    for service, first, last in _requests(np.unique(hours.astype("datetime64[D]"))):
        position = (hours - first) // HOUR
        within = (position >= 0) & (position < (last + DAY - first) // HOUR)
        for start in range(0, len(points), POINTS_AT_ONCE):
            some = slice(start, start + POINTS_AT_ONCE)
            hourly[some, :, within] = _cached(service, points[some], first, last)[:, :, position[within]]
    by_day = dict(zip(HOURLY, hourly.reshape(len(points), len(HOURLY), -1, 24).transpose(1, 2, 0, 3), strict=True))
    readings = {name: (own.sum(axis=2) if name == "rain" else own[:, :, 0]).ravel() for name, own in by_day.items()}
    lon, lat = np.tile(points, (len(dates), 1)).T
    table = pd.DataFrame({"date": dates.repeat(len(points)), "lat": lat, "lon": lon})
    table = table.assign(**{name: own.astype(float).round(2) for name, own in readings.items()}, station="")
    return table.dropna(subset=list(HOURLY), how="all", ignore_index=True)


def _today() -> np.datetime64:
    return np.datetime64(dt.datetime.now(dt.UTC).date())


def _requests(days: np.ndarray) -> list[tuple[str, np.datetime64, np.datetime64]]:
    """One for each month, which the archive serves once it has all of it."""
    days = days[(days >= FIRST_DAY) & (days <= _today() + FORECAST_REACH)]
    months, requests = days.astype("datetime64[M]"), []
    for month in np.unique(months):
        settled = (month + 1).astype("datetime64[D]") <= _today() - ARCHIVE_DELAY
        requests.append(("archive" if settled else "forecast", days[months == month][0], days[months == month][-1]))
    return requests


def _cached(service: str, points: np.ndarray, first: np.datetime64, last: np.datetime64) -> np.ndarray:
    """Points x HOURLY x hours. A whole answer from the archive is kept for good, and any other for an hour."""
    key = os.environ.get(KEY_VARIABLE)
    address = os.environ.get(ADDRESS_VARIABLE) or f"https://{'customer-' * bool(key)}{HOSTS[service]}"
    url, (lon, lat) = f"{address.rstrip('/')}/v1/{service}", (",".join(map(str, own)) for own in points.T.tolist())
    query = {"latitude": lat, "longitude": lon, "hourly": ",".join(HOURLY.values())}
    query |= {"start_date": str(first), "end_date": str(last), "timezone": "GMT", "timeformat": "unixtime"}
    query |= {"models": "era5_seamless"} if service == "archive" else {}  # one source for all years, so no false trend
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "firemap" / "open-meteo"
    path = folder / f"{service}-{hashlib.sha256(repr([url, query]).encode()).hexdigest()[:24]}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as file:
        hourly, fresh = file["hourly"], time() - path.stat().st_mtime < FORECAST_KEPT_SECONDS
        if fresh or (service == "archive" and not np.isnan(hourly).any()):
            return hourly
    hourly = _hourly(_get(url, query | ({"apikey": key} if key else {})), len(points), first, last)
    with suppress(OSError):  # without a cache it is only slower
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, hourly=hourly)
        for old in folder.glob("forecast-*.npz"):
            if time() - old.stat().st_mtime > FORECAST_KEPT_SECONDS:
                old.unlink()
    return hourly


def _get(url: str, query: dict[str, str]) -> Any:
    import httpx

    for wait in (*WAITS_SECONDS, 0):
        try:
            response = httpx.get(url, params=query, timeout=60)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            problem = f"it cannot be reached ({type(error).__name__})"
        else:
            answer = None
            with suppress(ValueError):
                answer = response.json()
            reason = str(answer.get("reason", ""))[:300] if isinstance(answer, dict) else ""
            if response.is_success and answer is not None and not reason:
                return answer
            problem = f"it answered {response.status_code}" + f", {reason!r}" * bool(reason)
            # Only the limit for a minute is worth waiting out.
            if reason.startswith("Minutely"):
                wait = wait and MINUTELY_WAIT_SECONDS
            elif response.is_client_error and (response.status_code != 429 or reason.startswith(("Hourly", "Daily"))):
                break
        sleep(wait)
    raise InputError(f"Open-Meteo gave no weather: {problem}. What has been fetched is kept, so run this again later.")


def _hourly(answer: Any, points: int, first: np.datetime64, last: np.datetime64) -> np.ndarray:
    """One point's answer is an object, and several points' a list in the order asked."""
    hours = np.arange(first, last + DAY, HOUR).astype("datetime64[s]").astype(int).tolist()
    with suppress(KeyError, TypeError, ValueError):
        places = [place["hourly"] for place in (answer if isinstance(answer, list) else [answer])]
        hourly = np.array([[place[name] for name in HOURLY.values()] for place in places], np.float32)
        if hourly.shape == (points, len(HOURLY), len(hours)) and all(place["time"] == hours for place in places):
            return hourly
    raise InputError(f"Open-Meteo's answer for {first} to {last} does not hold the hours and variables asked for.")
