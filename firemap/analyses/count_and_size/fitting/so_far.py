"""The joint model on a season that is still going on: what kind of year it is, and the next days.

It works from stored results alone. The coming weather is not known to it, so it has no covariates, and the daily
effect carries the weather.
"""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.fitting import seasons
from firemap.analyses.count_and_size.fitting.season_tables import fit_row, link_rows
from firemap.analyses.count_and_size.models.findings import RANGE_90, RANGE_90_AND_MEDIAN, Outlook
from firemap.analyses.count_and_size.models.tail import fit_tail
from firemap.analyses.count_and_size.results.season_so_far import (
    FEWEST_EARLIER_SEASONS,
    calendar_of,
    known_days,
    known_days_through,
)
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.analyses.count_and_size.summary import CountAndSizeSummary, SeasonSoFarSummary
from firemap.dates import read_date
from firemap.errors import InputError
from firemap.store.folder import drafting, whole_manifest
from firemap.store.results import Results
from firemap.store.tables import write_table
from firemap.study import Study

DAYS_AHEAD = 7
MOST_DAYS_SHIFTED = 7  # either way, for the same dates in an earlier season


class OutlookRow(NamedTuple):
    """New fires from the first date to the last, their final hectares, and the largest one's, with 90% ranges."""

    cause: str
    first: np.datetime64
    last: np.datetime64
    expected: float
    low: float
    high: float
    area_low: float
    area_median: float
    area_high: float
    largest_low: float
    largest_median: float
    largest_high: float


@dataclass(frozen=True)
class SoFarTables:
    through: np.datetime64
    kind: pd.DataFrame  # by cause
    linking: pd.DataFrame  # by cause and zone
    ahead: pd.DataFrame  # of `OutlookRow`

    def write(self, contents: Path) -> SeasonSoFarSummary:
        folder = contents / SeasonSoFarSummary.key
        folder.mkdir()
        write_table(self.kind, folder, "kind")
        write_table(self.linking, folder, "linking")
        write_table(self.ahead, folder, "ahead")
        return SeasonSoFarSummary(through=str(self.through.astype("datetime64[D]")))


def update(folder: Path, through: str | dt.date | None, report: Callable[[str], None]) -> None:
    """Replace the results' fit of the season so far."""
    Results(folder, whole_manifest(folder)).summary(CountAndSizeSummary)  # refuses results without the analysis
    seasons.require_numpyro()
    date = None if through is None else read_date(through, "--through")
    with drafting(folder) as draft:
        results = Results(folder, whole_manifest(folder))
        tables = fit_so_far(results, date, report)
        draft.share(results.contents, but=SeasonSoFarSummary.key)
        summary = tables.write(draft.contents)
        draft.publish(results.manifest | {summary.key: summary.as_json()})


def is_going_on(results: Results) -> bool:
    last_known = known_days(results).iloc[-1]
    return last_known["date"] < calendar_of(results).days_of(int(last_known["season"]))[-1]


def fit_so_far(results: Results, through: np.datetime64 | None, report: Callable[[str], None]) -> SoFarTables:
    """Nothing after `through` is used. By default that is the last day with fire records."""
    from firemap.analyses.count_and_size.models import season_fit  # needs JAX, which planning must do without

    study = Study.model_validate(results.study)
    through = _checked_last_day(results, through)
    calendar = calendar_of(results)
    year = calendar.season_from(through)
    dates = calendar.days_of(year)
    today = int(np.searchsorted(dates, through))
    days_ahead = slice(today + 1, today + 1 + DAYS_AHEAD)

    known = known_days_through(results, through)
    is_known = np.isin(dates, known["date"].to_numpy("datetime64[D]"))
    lengths = known.groupby("season").size()
    earlier_lengths = lengths[(lengths > today) & (lengths.index < year)]
    fires = results.current.table("fires").merge(known)
    fires["day"] = fires["day_of_season"]
    zone_of_cell = pd.Index(results.zones).get_indexer(results.table("cells")["zone"])

    variant_by_cause = results.summary(CountAndSizeSummary).models
    season_by_cause = {}
    for cause in variant_by_cause:
        this_season = fires[(fires["cause"] == cause) & (fires["season"] == year)]
        earlier = fires[(fires["cause"] == cause) & (fires["season"] < year)]
        tail = fit_tail(earlier["size_ha"].to_numpy(float), earlier["season"].to_numpy())
        settings = study.settings(CountAndSize)
        season_by_cause[cause] = seasons.season_of(this_season, is_known, year, settings, [], zone_of_cell, tail)
    slots = seasons.slots_for(season_by_cause.values())

    kind_rows = []
    link_tables = []
    outlook_rows = []
    for cause_number, (cause, season) in enumerate(season_by_cause.items()):
        report(f"Count and size: {cause} fires in {year}, so far")
        links = outlook = None
        if seasons.can_fit(season):
            seed = [study.seed, cause_number, year]
            variant = variant_by_cause[cause]
            links, outlook = season_fit.season_so_far(season, variant, slots, days_ahead, fires["size_ha"].max(), seed)
        fit = fit_row(season, links)
        area_ha = np.nansum(season.hectares)
        kind_rows.append({"cause": cause, "season": year, "through": through, **fit, "area_ha": area_ha})
        link_tables.append(link_rows(season, links, results.zones).assign(cause=cause))
        if outlook:
            if len(earlier_lengths) >= FEWEST_EARLIER_SEASONS:
                outlook = _with_earlier_seasons(outlook, fires[fires["cause"] == cause], earlier_lengths, today)
            outlook_rows += _outlook_rows(cause, dates[days_ahead], outlook)
    ahead = pd.DataFrame(outlook_rows, columns=OutlookRow._fields)
    return SoFarTables(through, pd.DataFrame(kind_rows), pd.concat(link_tables), ahead)


def _checked_last_day(results: Results, through: np.datetime64 | None) -> np.datetime64:
    dates = known_days(results)["date"].to_numpy("datetime64[D]")
    if through is None:
        return dates[-1]
    if through not in dates:
        raise InputError(
            f"{through} is not a day in season with fire records. Those run from {dates[0]} to {dates[-1]}; "
            "`firemap forecast --fires` adds later ones."
        )
    return through


def _with_earlier_seasons(outlook: Outlook, fires: pd.DataFrame, lengths: pd.Series, today: int) -> Outlook:
    """Adds as many draws again, of what the days after about this date brought in earlier seasons.

    One season cannot show how it will end, or how abruptly the weather turns, so alone its ranges are far too narrow.
    `lengths` has each earlier season's number of days with records.
    """
    draws, days = outlook.fires.shape
    shifts = np.arange(-MOST_DAYS_SHIFTED, MOST_DAYS_SHIFTED + 1)
    count_windows = []
    hectare_windows = []
    largest_windows = []
    for year, length in lengths.items():
        season_fires = fires[fires["season"] == year]
        counts = np.bincount(season_fires["day"], minlength=length + days)
        sizes = season_fires["size_ha"].fillna(0).to_numpy()
        hectares = np.bincount(season_fires["day"], sizes, minlength=length + days)
        largest = np.zeros(len(hectares))
        np.maximum.at(largest, season_fires["day"].to_numpy(), sizes)
        for start in (today + 1 + shifts).clip(0, max(length - days, 0)):
            count_windows.append(counts[start : start + days])
            hectare_windows.append(hectares[start : start + days])
            largest_windows.append(largest[start : start + days])
    window_of_draw = np.arange(draws) * len(count_windows) // draws
    return Outlook(
        fires=np.concatenate([outlook.fires, np.array(count_windows)[window_of_draw]]),
        hectares=np.concatenate([outlook.hectares, np.array(hectare_windows)[window_of_draw]]),
        largest_ha=np.concatenate([outlook.largest_ha, np.array(largest_windows)[window_of_draw]]),
    )


def _outlook_rows(cause: str, dates: np.ndarray, outlook: Outlook) -> list[OutlookRow]:
    """All the days together, and then each."""
    spans = [slice(0, len(dates))]
    if len(dates) > 1:
        spans += [slice(day, day + 1) for day in range(len(dates))]
    rows = []
    for span in spans:
        fires = outlook.fires[:, span].sum(axis=1, dtype=float)
        hectares = outlook.hectares[:, span].sum(axis=1)
        fire_range = np.quantile(fires, RANGE_90, method="inverted_cdf")
        area_range = np.quantile(hectares, RANGE_90_AND_MEDIAN)
        largest_range = np.quantile(outlook.largest_ha[:, span].max(axis=1), RANGE_90_AND_MEDIAN)
        first, last = dates[span][[0, -1]]
        rows.append(OutlookRow(cause, first, last, fires.mean(), *fire_range, *area_range, *largest_range))
    return rows
