"""Numbers of fires as a duty officer needs them: by zone, with levels, for yesterday and for the days ahead."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days
from firemap.errors import InputError, choose
from firemap.names import ALL, REGION, TOTALS
from firemap.scoring.ranges import chance_of_more
from firemap.seasons import DAY
from firemap.store.issue_parts import IssuePart
from firemap.store.issues import IssuedForecast
from firemap.store.results import Results
from firemap.study.briefing import Briefing as BriefingSettings

USUAL_LEVEL_COUNT = 5
# By default the second level starts at a zone's busiest 40% of training days, and the last at its busiest 1%.
SECOND_LEVEL_SHARE = 0.4
LAST_LEVEL_SHARE = 0.01
# And at no fewer expected fires than these, so that a quiet zone is not put on alert for a fraction of one.
SECOND_LEVEL_LEAST_FIRES = 0.3
LAST_LEVEL_LEAST_FIRES = 2
BUSY_SHARE = 0.1  # of training days
YESTERDAY_COLUMNS = ["date", "zone", "cause", "expected", "low", "high", "observed", "issued"]


class Thresholds(IssuePart):
    """Where the levels and a busy day begin. An issue keeps them, since a rebuild may move them."""

    key = "thresholds"

    zones: list[str]  # the whole region comes first
    level_names: list[str]  # from the lowest
    level_limits: list[list[float]]  # by zone: the expected fires of all causes that start each level but the first
    busy_over: dict[str, list[int]]  # by cause and zone: a day with more fires is busy

    def _ranks(self, expected: np.ndarray, zones: Sequence[str]) -> np.ndarray:
        """The levels' places in `level_names`, or -1 where there is no prediction, or no such zone."""
        rows = pd.Index(self.zones).get_indexer(zones)
        limits_reached = (as_shown(expected)[..., None] >= np.array(self.level_limits)[rows]).sum(axis=-1)
        return np.where(np.isnan(expected) | (rows < 0), -1, limits_reached)

    def levels_of(self, expected: np.ndarray, zones: Sequence[str]) -> np.ndarray:
        """Their names, from the expected fires of all causes. The last axis of those runs over `zones`."""
        return np.array([*self.level_names, days.NO_DATA])[self._ranks(expected, zones)]

    def is_bad(self, expected: np.ndarray, zones: Sequence[str]) -> np.ndarray:
        """Whether the level is the middle one or higher."""
        return self._ranks(expected, zones) >= len(self.level_names) // 2

    def busy_limits(self, cause: str, zones: Sequence[str]) -> np.ndarray:
        """A zone that has gone in a rebuild gets the region's."""
        rows = pd.Index(self.zones).get_indexer(zones)
        return np.array(self.busy_over[cause])[rows.clip(min=days.REGION_COLUMN)]


class _Totals(NamedTuple):
    """Of a forecast, in fires. The arrays are days x `zones`."""

    dates: np.ndarray
    zones: list[str]  # the whole region comes first
    expected_of_all: np.ndarray  # of all causes, which the levels follow
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
    dispersion: np.ndarray


def _settings(results: Results) -> BriefingSettings:
    """They were checked when the study was built."""
    return BriefingSettings.model_construct(**results.study.get("briefing") or {})


def in_training(results: Results, by_day: np.ndarray) -> pd.DataFrame:
    """The training days' rows of an array that has one for each of `results.dates`."""
    return pd.DataFrame(by_day[results.array("daily/out_of_fold")])


def level_names(results: Results) -> list[str]:
    """Of the preparedness levels, from the lowest."""
    settings = _settings(results)
    if settings.levels:
        return settings.levels
    level_count = len(settings.limits) + 1 if settings.limits else USUAL_LEVEL_COUNT
    return [str(number) for number in range(1, level_count + 1)]


@lru_cache(maxsize=16)
def level_limits(results: Results) -> np.ndarray:
    """Zones x the expected fires of all causes from which each level but the first applies."""
    settings = _settings(results)
    limits = _default_limits(results.built, limit_count=len(level_names(results)) - 1)
    zones = days.region_and_zones(results)
    for row, zone in enumerate(zones):
        is_sum_of_zones = zone == REGION and len(zones) > 1
        if zone in settings.zone_limits:
            limits[row] = settings.zone_limits[zone]
        elif settings.limits and not is_sum_of_zones:
            limits[row] = settings.limits
    return limits


def _default_limits(results: Results, limit_count: int) -> np.ndarray:
    expected = in_training(results, days.totals(results, "expected", ALL, results.occurrence.default_model))
    shares_above = np.geomspace(SECOND_LEVEL_SHARE, LAST_LEVEL_SHARE, limit_count)
    by_share = expected.quantile(1 - shares_above).to_numpy().T
    least = np.geomspace(SECOND_LEVEL_LEAST_FIRES, LAST_LEVEL_LEAST_FIRES, limit_count)
    return np.fmax(by_share, least).round(1)


def level_table(results: Results) -> pd.DataFrame:
    """A row per zone and level."""
    from_zero = np.insert(level_limits(results), 0, values=0, axis=1)
    by_zone = pd.DataFrame(from_zero, index=days.region_and_zones(results), columns=level_names(results))
    return by_zone.stack().rename_axis(["zone", "level"]).rename("from_expected").reset_index()


def as_shown(expected: np.ndarray) -> np.ndarray:
    """Levels follow the expected fires as those are shown, to one decimal place."""
    return np.asarray(expected, float).round(1)


def levels_of(results: Results, expected: np.ndarray, zones: Sequence[str]) -> np.ndarray:
    """By the study's thresholds as they now stand."""
    return thresholds(results).levels_of(expected, zones)


def stated_busy_limit(results: Results) -> int | None:
    return _settings(results).more_than


@lru_cache(maxsize=64)
def busy_limits(results: Results, cause: str) -> np.ndarray:
    """For the region and each zone, the number of fires that a busy day exceeds.

    It is the study's `more_than`, or else the number that only a tenth of the area's training days exceeded.
    """
    observed = in_training(results.built, days.totals(results.built, "observed", cause))
    stated = stated_busy_limit(results)
    if stated is not None:
        return np.full(observed.shape[1], stated)
    return observed.quantile(1 - BUSY_SHARE, interpolation="higher").fillna(0).to_numpy(int)


@lru_cache(maxsize=16)
def thresholds(results: Results) -> Thresholds:
    return Thresholds(
        zones=days.region_and_zones(results),
        level_names=level_names(results),
        level_limits=level_limits(results).tolist(),
        busy_over={cause: busy_limits(results, cause).tolist() for cause in results.array("totals/cause").tolist()},
    )


def thresholds_of(results: Results, forecast: IssuedForecast) -> Thresholds:
    """Those that it was issued with, if it keeps them."""
    return Thresholds.kept_in(forecast) or thresholds(results)


def ahead(results: Results, span: slice, model: str, cause: str = ALL, more_than: int | None = None) -> pd.DataFrame:
    """A row per day and zone: the whole region first, then its zones from the busiest on the first day down."""
    totals = _Totals(
        dates=results.dates[span],
        zones=days.region_and_zones(results),
        expected_of_all=days.totals(results, "expected", ALL, model)[span],
        **{name: days.totals(results, name, cause, model)[span] for name in TOTALS},
    )
    return _by_day_and_zone(results, totals, thresholds(results), cause, more_than)


def as_issued(
    results: Results, forecast: IssuedForecast, leads: slice, cause: str = ALL, more_than: int | None = None
) -> pd.DataFrame:
    """The same table as `ahead`, for some of the days of one forecast."""
    causes = forecast.cause.tolist()
    cause_number = causes.index(choose("cause", cause, causes))
    totals = _Totals(
        dates=forecast.date[leads],
        zones=forecast.zone.tolist(),
        expected_of_all=forecast.expected[causes.index(ALL), leads],
        **{name: getattr(forecast, name)[cause_number, leads] for name in TOTALS},
    )
    return _by_day_and_zone(results, totals, thresholds_of(results, forecast), cause, more_than)


def _by_day_and_zone(
    results: Results, totals: _Totals, limits: Thresholds, cause: str, more_than: int | None
) -> pd.DataFrame:
    """`more_than` takes the place of each area's limit of a busy day."""
    if more_than is not None and more_than < 0:
        raise InputError(f"more_than counts fires, so it must be 0 or more, but is {more_than}.")

    busy_over = limits.busy_limits(cause, totals.zones) if more_than is None else more_than
    observed = pd.DataFrame(days.totals(results, "observed", cause), results.dates, days.region_and_zones(results))
    by_day_and_zone = {
        "expected": totals.expected,
        "low": totals.low,
        "high": totals.high,
        "observed": observed.reindex(index=totals.dates, columns=totals.zones).to_numpy(),
        "more_than": np.full(totals.expected.shape, busy_over),
        "chance_of_more": chance_of_more(busy_over, totals.expected, totals.dispersion),
        "level": limits.levels_of(totals.expected_of_all, totals.zones),
    }

    zones_on_first_day = totals.expected[0, 1:]
    order = np.r_[days.REGION_COLUMN, 1 + np.argsort(-zones_on_first_day, kind="stable")]
    zones = np.array(totals.zones)[order]
    labels = {"date": totals.dates.repeat(len(zones)), "zone": np.tile(zones, len(totals.dates)), "cause": cause}
    numbers = {name: values[:, order].ravel() for name, values in by_day_and_zone.items()}
    return pd.DataFrame(labels | numbers)


def zone_table(results: Results, day: int, model: str, cause: str = ALL, more_than: int | None = None) -> pd.DataFrame:
    return ahead(results, slice(day, day + 1), model, cause, more_than)


def last_issued_for(results: Results, date: np.datetime64, model: str, cause: str) -> pd.DataFrame:
    """A row per zone, or none if no forecast was issued for the date."""
    if not results.has_issues:
        return pd.DataFrame(columns=YESTERDAY_COLUMNS)
    issued = results.table("forecast/issued")
    issued = issued[(issued["date"] == date) & (issued["cause"] == cause) & (issued["model"] == model)]
    return issued.drop_duplicates("zone", keep="last")[YESTERDAY_COLUMNS].reset_index(drop=True)


def yesterday(results: Results, day: int, model: str, cause: str = ALL) -> pd.DataFrame:
    """The day before, by zone: the last forecast that was `issued` for it, or else its map from observed weather."""
    if not days.follows_a_day(results, day):
        return pd.DataFrame(columns=YESTERDAY_COLUMNS)
    issued = last_issued_for(results, results.dates[day] - DAY, model, cause)
    if len(issued):
        return issued
    return zone_table(results, day - 1, model, cause).assign(issued=pd.NaT)[YESTERDAY_COLUMNS]
