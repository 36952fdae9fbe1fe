"""How fresh a study's latest maps are, and what they rest on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from firemap.seasons import Calendar
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.store.today import today
from firemap.study import Period


@dataclass(frozen=True)
class ForecastStatus:
    today: np.datetime64
    span: slice  # the days on offer: from the morning of issue on, or else the latest day alone
    issued: np.datetime64 | None  # None if those days are no forecast
    revision: int
    fires_through: np.datetime64 | None
    next_season: np.datetime64 | None  # its first day, if today is out of season
    forecast_weather: dict[str, str]  # by date, the morning on which its weather was forecast
    silent: list[dict[str, Any]]
    notes: list[str]
    revision_notes: list[str]

    def unreported(self, results: Results) -> int:
        """The days of the season, just before the first day on offer, whose fires are not known."""
        first = results.span(int(results.season[self.span.start])).start
        known = results.array("daily/fires_known")[first : self.span.start]
        return int(np.argmax(np.r_[known[::-1], True]))


def forecast_status(results: Results) -> ForecastStatus:
    forecast, now, first = results.forecast or {}, today(results), mapped_days.latest_day(results)
    issued = np.datetime64(forecast["issued"]) if forecast else None
    if issued is not None and results.dates[first] < issued:
        issued = None
    calendar = Calendar(Period(**results.study["period"]))
    opening = calendar.days_of(calendar.season_from(now))[0]
    known = results.dates[results.array("daily/fires_known")]
    return ForecastStatus(
        now,
        slice(first, first + 1 if issued is None else results.analysis("occurrence")["days"]),
        issued,
        forecast.get("revision", 0),
        np.datetime64(forecast["fires_through"]) if forecast else known[-1] if len(known) else None,
        opening if opening > now else None,
        forecast.get("forecast_weather", {}),
        forecast.get("silent", []) if issued is not None else [],
        forecast.get("notes", []),
        forecast.get("revision_notes", []) if issued is not None else [],
    )
