"""What one morning's briefing is about. The first page and the printed sheet are both drawn from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.analyses.occurrence.results import days, outlook
from firemap.dates import days_between
from firemap.names import OTHER
from firemap.operations.briefing.mornings import Morning
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.ui import text


@dataclass(frozen=True)
class Briefing:
    """One morning's forecast, with a viewer's choices."""

    results: Results
    morning: Morning
    day: int
    cause: str
    more_than: int  # the number of fires whose chance of being passed is shown
    printed: bool = False  # then it may be read on another day, so it never says "today"

    @property
    def model(self) -> str:
        return self.morning.forecast.model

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

    @cached_property
    def zones(self) -> pd.DataFrame:
        """The whole region is the first row."""
        return self._by_day_and_zone(slice(self.lead, self.lead + 1))

    @cached_property
    def ahead(self) -> pd.DataFrame:
        return self._by_day_and_zone(slice(None))

    def _by_day_and_zone(self, leads: slice) -> pd.DataFrame:
        table = outlook.as_issued(self.results, self.morning.forecast, leads, self.cause, self.more_than)
        if self.morning.is_past:
            table["observed"] = np.float32(np.nan)
        if self.large_fire_ha is None:
            return table
        return table.merge(self._large_fires(), how="left", on=["date", "zone"])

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
    def probability(self) -> np.ndarray:
        """The chance of at least one fire, as days on offer x cells. Causes are taken to be independent."""
        results = self.results
        of_any = np.zeros_like(self.morning.forecast.probability[0])
        for part in results.parts_of(self.cause):
            if part == OTHER:  # these follow place and season alone, so no forecast keeps them
                of_part = np.nan_to_num(results.part("daily/probability_of_other", self.span))
            else:
                of_part = self.morning.forecast.probability[results.causes.index(part)]
            of_any = of_any + of_part * (1 - of_any)
        return of_any

    @property
    def fires(self) -> pd.DataFrame:
        """Those of the day shown, as far as the morning knew them."""
        fires = days.fires_of(self.results, slice(self.day, self.day + 1), self.cause)
        return fires.head(0) if self.morning.is_past else fires

    @cached_property
    def yesterday(self) -> pd.DataFrame:
        """The day before the morning of issue, whichever day is shown."""
        if self.model not in self.results.models:  # the study has been built again without it
            return pd.DataFrame()
        table = outlook.yesterday(self.results, self.span.start, self.model, self.cause)
        reports = self.morning.reports
        if reports is None or table.empty:
            return table
        was_issued = table["issued"].notna()  # or else it is from the weather as that is known now
        table[["expected", "low", "high"]] = table[["expected", "low", "high"]].where(was_issued, axis=0)
        reported_by_then = table["zone"].map(reports.of_yesterday(self.results, self.cause))
        return table.assign(observed=reported_by_then.where(table["observed"].notna()))

    @property
    def yesterday_in_words(self) -> str:
        date = self.results.dates[self.span.start] - DAY
        if days_between(date, self.morning.status.today) == 1 and self.is_read_today:
            return "yesterday"
        return f"on {text.short_day(date)}"
