"""The chance of a large fire by zone and day, with its reasons, as a duty officer needs it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.errors import InputError
from firemap.names import ADAPTIVE, BASELINE, FORECAST_DAYS
from firemap.seasons import DAY
from firemap.store.current import FORECAST
from firemap.store.issues import issues_of, read_issue
from firemap.store.results import Results

NOTABLE_FACTOR = 1.15  # a smaller one either way is not put into words


@dataclass(frozen=True)
class LargeFireOutlook:
    size_ha: float
    issued: np.datetime64 | None  # None for test days, which have their observed weather
    dates: np.ndarray
    zones: list[str]  # the whole region comes first
    chance: np.ndarray  # days x zones
    usual: np.ndarray
    reasons: list[str]
    factors: np.ndarray  # on the odds, against an ordinary day at that time of year; as reasons x days x zones

    @classmethod
    def of_issued(cls, part: dict[str, np.ndarray], morning: np.datetime64) -> Self:
        """From this analysis's part of an issued forecast."""
        return cls(
            size_ha=float(part["size_ha"]),
            issued=morning,
            dates=part["date"],
            zones=part["zone"].tolist(),
            chance=part["chance"],
            usual=part["usual"],
            reasons=part["reason"].tolist(),
            factors=np.exp(part["reasons"] * stored.REASON_STEP),
        )

    def notable_reasons(self, day: int, zone: int) -> pd.Series:
        """Factors on the odds by reason, the strongest first."""
        factors = pd.Series(self.factors[:, day, zone], self.reasons)
        strength = np.abs(np.log(factors)).sort_values(ascending=False, kind="stable")
        return factors[strength.index[strength > np.log(NOTABLE_FACTOR)]]

    def table(self) -> pd.DataFrame:
        """A row per day and zone, with a column for each reason's factor."""
        day, zone = np.indices(self.chance.shape).reshape(2, -1)
        has_chance = ~np.isnan(self.chance)
        factors = np.where(has_chance, self.factors, np.nan).round(2)
        return pd.DataFrame(
            {
                "issued": np.datetime64("NaT", "D") if self.issued is None else self.issued,
                "date": self.dates[day],
                "zone": np.array(self.zones)[zone],
                "size_ha": self.size_ha,
                "chance": self.chance.ravel(),
                "usual": self.usual.ravel(),
                **{reason: values.ravel() for reason, values in zip(self.reasons, factors, strict=True)},
            }
        )


def latest_forecast(results: Results) -> LargeFireOutlook | None:
    stored.summary(results)
    built = results.built
    name = f"{FORECAST}/{stored.DAYS_AHEAD}"
    if not built.forecast or f"{name}.npz" not in built.files_in(FORECAST):
        return None
    return LargeFireOutlook.of_issued(built.arrays(name), np.datetime64(built.forecast.issued))


def mornings(results: Results) -> list[np.datetime64]:
    """Those on which a forecast was issued, the latest first."""
    return sorted({issue.morning for issue in issues_of(results)}, reverse=True)


def as_issued(results: Results, morning: np.datetime64) -> LargeFireOutlook:
    """That morning's last revision."""
    *_, last_revision = (issue for issue in issues_of(results) if issue.morning == morning)
    part = read_issue(results, last_revision).parts.get(LargeFireSummary.key)
    if not part:
        raise InputError(f"The forecast of {morning} was issued without large-fire potential.")
    return LargeFireOutlook.of_issued(part, morning)


def of_test_days(results: Results, first_date: np.datetime64 | None = None) -> LargeFireOutlook:
    """Two weeks of them; by default the last."""
    summary = stored.summary(results)
    arrays = stored.test_days(results)
    dates = arrays["date"]
    if not len(dates):
        raise InputError("The test seasons have no weather, so there is no day to show.")
    if first_date is None:
        first_date = dates[-1] - (FORECAST_DAYS - 1) * DAY
    elif first_date not in dates:
        raise InputError(f"{first_date} is no test day with weather. Those run from {dates[0]} to {dates[-1]}.")
    days = (dates >= first_date) & (dates < first_date + FORECAST_DAYS * DAY)
    return LargeFireOutlook(
        size_ha=summary.size_ha,
        issued=None,
        dates=dates[days],
        zones=arrays["zone"].tolist(),
        chance=arrays[ADAPTIVE][days],
        usual=arrays[BASELINE][days],
        reasons=summary.reasons,
        factors=np.exp(arrays["reasons"][:, days] * stored.REASON_STEP),
    )
