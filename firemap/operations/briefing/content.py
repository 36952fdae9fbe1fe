"""What one morning's briefing is about. The first page and the printed sheet are both drawn from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import outlook
from firemap.analyses.occurrence.results.status import ForecastStatus
from firemap.dates import days_between
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.ui import text


@dataclass(frozen=True)
class Briefing:
    results: Results
    status: ForecastStatus
    day: int
    model: str
    cause: str
    more_than: int  # the number of fires whose chance of being passed is shown
    printed: bool = False  # then it may be read on another day, so it never says "today"

    @property
    def date(self) -> np.datetime64:
        return self.results.dates[self.day]

    @property
    def has_days_ahead(self) -> bool:
        return self.status.span.stop - self.status.span.start > 1

    @cached_property
    def zones(self) -> pd.DataFrame:
        """The whole region is the first row."""
        return outlook.zone_table(self.results, self.day, self.model, self.cause, self.more_than)

    @cached_property
    def ahead(self) -> pd.DataFrame:
        return outlook.ahead(self.results, self.status.span, self.model, self.cause, self.more_than)

    @cached_property
    def yesterday(self) -> pd.DataFrame:
        """The day before the morning of issue, whichever day is shown."""
        return outlook.yesterday(self.results, self.status.span.start, self.model, self.cause)

    @property
    def yesterday_in_words(self) -> str:
        date = self.results.dates[self.status.span.start] - DAY
        if days_between(date, self.status.today) == 1 and not self.printed:
            return "yesterday"
        return f"on {text.short_day(date)}"


def models_on_offer(results: Results, status: ForecastStatus) -> list[str]:
    """A forecast is made only by the models that were fitted again for it."""
    if not results.is_in_forecast_period(status.span.start):
        return results.models
    return [name for name in results.models if results.occurrence.makes_forecasts(name)]
