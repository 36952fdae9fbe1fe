"""What one morning's briefing is about. The first page, the sheet and all that is published are drawn from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.analyses.occurrence.results import days, outlook
from firemap.dates import days_between
from firemap.language import tr
from firemap.names import ALL
from firemap.operations.briefing import chances, place_tables
from firemap.operations.briefing.facts import RECENT_FIRES, Basing, Facts
from firemap.operations.briefing.hot_spots import hot_spots
from firemap.operations.briefing.mornings import Morning
from firemap.operations.briefing.opening import opening
from firemap.operations.briefing.yesterday import yesterday_table
from firemap.operations.forecaster.changes import Changes, changes_of, with_overrides
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.ui import text


@dataclass(frozen=True)
class Briefing:
    """One morning's forecast, with a viewer's choices. Words are in the language of the reader in force."""

    results: Results
    morning: Morning
    day: int
    cause: str
    more_than: int | None = None  # the viewer's number of fires for a busy day, in place of each zone's
    printed: bool = False  # then it may be read on another day, so it never says "today"
    as_then: bool = False  # a past issue then reads as it did that morning

    @property
    def model(self) -> str:
        return self.morning.forecast.model

    @property
    def facts(self) -> Facts:
        return self.morning.facts

    @property
    def date(self) -> np.datetime64:
        return self.results.dates[self.day]

    @property
    def span(self) -> slice:
        """Of the days on offer, in `results.dates`."""
        return self.morning.status.span

    @property
    def lead(self) -> int:
        """The place of the day shown among those on offer."""
        return self.day - self.span.start

    @property
    def has_days_ahead(self) -> bool:
        return len(self.morning.forecast.date) > 1

    @property
    def is_read_today(self) -> bool:
        """Whether words such as "today" and "yesterday" are safe."""
        return not (self.printed or self.morning.is_past)

    @property
    def opening(self) -> list[str]:
        return opening(self)

    @property
    def changes(self) -> Changes:
        return changes_of(self.morning.forecast)

    @cached_property
    def level_names(self) -> list[str]:
        """From the lowest."""
        return outlook.thresholds_of(self.results, self.morning.forecast).level_names

    @property
    def legend(self) -> list[float]:
        """The probabilities that part the map's classes."""
        return self.facts.legend

    @property
    def weather_names(self) -> list[str]:
        """The variables that the tables have, each beside its `NAME_percentile`."""
        return list(self.facts.weather.values)

    @property
    def records(self) -> str:
        """The line for what the records count."""
        records = self.facts.records
        if records.kind == "stated":
            return tr("The records count {what}.", what=records.stated.rstrip("."))
        if records.kind == "from size":
            return tr("The records count fires of {size} or more.", size=text.size(records.least_ha))
        if records.kind == "hot spots":
            return tr("The records count fires seen by satellite, so small ones are missed.")
        return tr("The records count all reported fires.")

    @cached_property
    def zones(self) -> pd.DataFrame:
        """The whole region is the first row, and its zones follow from the busiest down."""
        return self._by_day_and_zone(slice(self.lead, self.lead + 1))

    @cached_property
    def ahead(self) -> pd.DataFrame:
        return self._by_day_and_zone(slice(None))

    def _by_day_and_zone(self, leads: slice) -> pd.DataFrame:
        forecast = self.morning.forecast
        table = outlook.as_issued(self.results, forecast, leads, self.cause, self.more_than)
        table = with_overrides(table, self.results, forecast, self.cause)
        table = table.assign(busy_over=table["more_than"], chance_of_busy=table["chance_of_more"])
        if self.morning.is_past:
            table["observed"] = np.float32(np.nan)
        if self.large_fire_ha is not None:
            table = table.merge(self._large_fires(), how="left", on=["date", "zone"])

        day = np.searchsorted(forecast.date, table["date"].to_numpy("datetime64[D]"))
        zone = pd.Index(forecast.zone.tolist()).get_indexer(table["zone"])
        return table.assign(**{name: np.array(values)[day, zone] for name, values in self._fact_columns().items()})

    def _fact_columns(self) -> dict[str, list | np.ndarray]:
        """Each as days x zones."""
        weather = self.facts.weather
        shape = self.morning.forecast.expected.shape[1:]
        columns: dict[str, list | np.ndarray] = {"normal": self.facts.normal.get(self.cause, np.full(shape, np.nan))}
        for name in self.weather_names:
            columns[name] = weather.values[name]
            columns[f"{name}_percentile"] = weather.percentiles[name]
        drivers = np.array(weather.drivers or np.full(shape, ""))
        return columns | {"driver": np.where(drivers == RECENT_FIRES, "", drivers)}

    def driver_of(self, zone: str) -> str:
        """On the day shown. Unlike the tables' column, it may be RECENT_FIRES."""
        drivers = self.facts.weather.drivers
        return drivers[self.lead][self.morning.forecast.zone.tolist().index(zone)] if drivers else ""

    @property
    def large_fire_ha(self) -> float | None:
        """The size from which a fire is large, if their chance was forecast."""
        part = self.morning.forecast.parts.get(LargeFireSummary.key)
        return float(part["size_ha"]) if part else None

    def _large_fires(self) -> pd.DataFrame:
        part = self.morning.forecast.parts[LargeFireSummary.key]
        day, zone = np.indices(part["chance"].shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "date": part["date"][day],
                "zone": part["zone"][zone],
                "large_fire_chance": part["chance"].ravel(),
                "large_fire_usual": part["usual"].ravel(),
            }
        )

    @cached_property
    def _by_part(self) -> np.ndarray:
        return chances.by_part(self.results, self.morning.forecast, self.span, self.cause)

    @cached_property
    def probability(self) -> np.ndarray:
        """The chance of at least one fire, as days on offer x cells."""
        return chances.of_any(self._by_part)

    @property
    def hot_spots(self) -> pd.DataFrame:
        """Of the day and cause shown. `chance` is of a fire in the spot's cell, and `query` opens the daily map."""
        if self.lead == 0 and self.cause == ALL:
            spots = self.facts.hot_spots
        else:
            spots = hot_spots(self.results, self._by_part[:, self.lead], self.date, self.cause)
        return place_tables.hot_spot_table(self.results, spots, self.date, self.cause, self.model)

    @property
    def _basing(self) -> list[Basing]:
        """Aircraft are placed on the morning for that day, so later days have none."""
        return self.facts.basing if self.lead == 0 else []

    @property
    def basing(self) -> pd.DataFrame:
        """A row per type of `aircraft` and `base`: its `expected` targets, `aircraft_now` and `aircraft_suggested`."""
        return place_tables.base_table(self._basing)

    @property
    def basing_advice(self) -> list[str]:
        """A sentence for each type of aircraft."""
        return [place_tables.advice(of_type) for of_type in self._basing]

    @property
    def fires(self) -> pd.DataFrame:
        """Those of the day shown, as far as the morning knew them."""
        fires = days.fires_of(self.results, slice(self.day, self.day + 1), self.cause)
        return fires.head(0) if self.morning.is_past else fires

    @cached_property
    def yesterday(self) -> pd.DataFrame:
        """The day before the morning of issue, whichever day is shown."""
        return yesterday_table(self.results, self.morning, self.cause)

    @property
    def yesterday_date(self) -> np.datetime64:
        return self.morning.forecast.date[0] - DAY

    @property
    def reported_yesterday(self) -> str:
        """The label of yesterday's count."""
        if days_between(self.yesterday_date, self.morning.status.today) == 1 and self.is_read_today:
            return tr("Reported yesterday")
        return tr("Reported on {date}", date=text.short_day(self.yesterday_date))
