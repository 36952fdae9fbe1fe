"""The notes and overrides that are in force in a forecast, and its figures once they have had the last word."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, outlook
from firemap.names import ALL
from firemap.scoring.ranges import chance_of_more, count_range
from firemap.store.change_log import PART, ChangeLog, Entry
from firemap.store.issues import IssuedForecast
from firemap.store.results import Results

ALL_CAUSES = 0  # of a forecast's totals
# A table's chance of more than some number of fires, by the column that holds the number
CHANCES = {"more_than": "chance_of_more", "busy_over": "chance_of_busy"}


@dataclass(frozen=True)
class Note:
    text: str
    who: str
    when: dt.datetime
    number: int  # the revision that added it


@dataclass(frozen=True)
class Override:
    """Of one zone on one day."""

    date: np.datetime64
    zone: str
    level: str | None  # None leaves it to follow the expected fires
    expected: float | None  # fires of all causes
    reason: str
    who: str
    when: dt.datetime
    issued: np.datetime64  # the morning whose forecast it was made on
    lapsed_level: str | None = None  # the level as it was set, if a rebuild has left none that matches it


@dataclass(frozen=True)
class Changes:
    notes: list[Note] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)  # by date and zone
    lapsed: list[Override] = field(default_factory=list)  # those with a `lapsed_level`, which someone should set again

    def __bool__(self) -> bool:
        return bool(self.notes or self.overrides or self.lapsed)

    @property
    def standing(self) -> list[Override]:
        """All that have not been withdrawn, whether or not they can still be applied."""
        return self.overrides + [override for override in self.lapsed if override.expected is None]

    def of_zone(self, zone: str, dates: list[str]) -> list[Override]:
        return [override for override in self.standing if override.zone == zone and str(override.date) in dates]


def changes_of(forecast: IssuedForecast) -> Changes:
    log = ChangeLog.from_part(forecast.parts.get(PART))
    withdrawn = {entry.note for entry in log.entries}
    notes = [
        Note(entry.text, entry.who, entry.when, entry.revision)
        for entry in log.entries
        if entry.kind == "note" and entry.revision not in withdrawn
    ]
    standing = [
        override
        for override in standing_overrides(log.entries, log.levels)
        if override.date in forecast.date and override.zone in forecast.zone
    ]
    return Changes(
        notes=notes,
        overrides=[override for override in standing if override.level or override.expected is not None],
        lapsed=[override for override in standing if override.lapsed_level],
    )


def standing_overrides(entries: Iterable[Entry], levels: list[str]) -> list[Override]:
    """The last word on each zone and day, unless that was a withdrawal."""
    last_words = {(date, entry.zone): entry for entry in entries for date in entry.dates}
    overrides = []
    for (date, zone), entry in sorted(last_words.items()):
        if entry.kind != "override":
            continue
        level = matching_level(entry.level, entry.levels, levels) if entry.level else None
        override = Override(
            date=np.datetime64(date, "D"),
            zone=zone,
            level=level,
            expected=entry.expected,
            reason=entry.text,
            who=entry.who,
            when=entry.when,
            issued=np.datetime64(entry.issued, "D"),
            lapsed_level=None if level else entry.level,
        )
        overrides.append(override)
    return overrides


def matching_level(level: str, levels_then: list[str], levels_now: list[str]) -> str | None:
    """A level that is merely renamed keeps its rank. On another scale, nobody can say which was meant.

    >>> matching_level("2", ["1", "2", "3"], ["Low", "High", "Extreme"])
    'High'
    >>> matching_level("2", ["1", "2", "3"], ["1", "2"]), matching_level("1", ["1", "2"], ["2", "1"])
    (None, None)
    """
    if len(levels_then) != len(levels_now):
        return None
    of_same_rank = levels_now[levels_then.index(level)]
    has_moved = level in levels_now and level != of_same_rank
    return None if has_moved else of_same_rank


def with_final_totals(forecast: IssuedForecast) -> IssuedForecast:
    """With the forecasters' expected fires in place of the model's. The maps stay the model's.

    Each cause keeps its share of a zone's fires, the region moves by as much as its zones, and the ranges keep the
    model's dispersion.
    """
    overrides = [override for override in changes_of(forecast).overrides if override.expected is not None]
    if not overrides:
        return forecast
    expected = forecast.expected.copy()
    is_changed = np.zeros(expected.shape, bool)
    for override in overrides:
        day = int(np.searchsorted(forecast.date, override.date))
        zone = forecast.zone.tolist().index(override.zone)
        by_model = forecast.expected[:, day, zone]
        # Where the model expects no fire, its shares are those of the whole forecast.
        by_cause = by_model if by_model[ALL_CAUSES] > 0 else np.nansum(forecast.expected, axis=(1, 2))
        expected[:, day, zone] = override.expected * by_cause / by_cause[ALL_CAUSES]
        expected[ALL_CAUSES, day, zone] = override.expected
        is_changed[:, day, [zone, days.REGION_COLUMN]] = True
        if zone != days.REGION_COLUMN:
            expected[:, day, days.REGION_COLUMN] += np.nan_to_num(expected[:, day, zone]) - np.nan_to_num(by_model)

    expected = expected.clip(min=0)  # rounding may leave a sum just under 0
    low = forecast.low.copy()
    high = forecast.high.copy()
    has_range = is_changed & ~np.isnan(expected + forecast.dispersion)
    if has_range.any():
        low[has_range], high[has_range] = count_range(expected[has_range], forecast.dispersion[has_range])
    return replace(forecast, expected=expected, low=low, high=high)


def beside_the_model(table: pd.DataFrame) -> pd.DataFrame:
    """With the columns of `with_overrides`, for rows that nobody has overridden."""
    return table.assign(
        model_level=table["level"], model_expected=table["expected"], override_reason="", override_by=""
    )


def with_overrides(table: pd.DataFrame, results: Results, forecast: IssuedForecast, cause: str = ALL) -> pd.DataFrame:
    """The table of `outlook.as_issued`, with the final word in `level`, `expected` and all that follows from those.

    `model_level` and `model_expected` are always filled. `override_reason` and `override_by` are empty where nobody
    overrode the row, as in a region's row that has only moved with its zones.
    """
    table = beside_the_model(table)
    overrides = changes_of(forecast).overrides
    if not overrides:
        return table

    dates = table["date"].to_numpy("datetime64[D]")
    final = with_final_totals(forecast)
    day = np.searchsorted(final.date, dates)
    zone = pd.Index(final.zone.tolist()).get_indexer(table["zone"])
    rows = (final.cause.tolist().index(cause), day, zone)
    table = table.assign(expected=final.expected[rows], low=final.low[rows], high=final.high[rows])
    thresholds = outlook.thresholds_of(results, forecast)
    table["level"] = thresholds.levels_of(final.expected[ALL_CAUSES, day, zone], table["zone"].tolist())
    for count, chance in CHANCES.items():
        if count in table and chance in table:
            table[chance] = chance_of_more(table[count].to_numpy(), final.expected[rows], final.dispersion[rows])

    for override in overrides:
        is_overridden = (dates == override.date) & (table["zone"] == override.zone)
        table.loc[is_overridden, ["override_reason", "override_by"]] = [override.reason, override.who]
        if override.level:
            table.loc[is_overridden, "level"] = override.level

    # As before, the region comes first, and then its zones from the busiest on the first day down.
    on_first_day = final.expected[rows[0], day[0], zone]
    order = np.lexsort((-on_first_day, zone != days.REGION_COLUMN, day))
    return table.iloc[order].reset_index(drop=True)
