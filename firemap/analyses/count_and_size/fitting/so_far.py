"""The joint model on a season that is still going on: what kind of year it is, and the next days.

It works from stored results alone. The coming weather is not known to it, so it has no covariates, and the daily
effect carries the weather.
"""

import datetime as dt
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.fitting import seasons
from firemap.analyses.count_and_size.models.predictive import RANGE
from firemap.analyses.count_and_size.models.season import Variant
from firemap.analyses.count_and_size.results.fits import FOLDER, SO_FAR
from firemap.analyses.count_and_size.results.season_so_far import FEWEST_EARLIER, known_days
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.dates import read_date
from firemap.errors import InputError
from firemap.seasons import Calendar
from firemap.store.folder import drafting, whole_manifest
from firemap.store.results import Results
from firemap.store.tables import write_table
from firemap.study import Study

DAYS_AHEAD = 7


def fit_so_far(
    results: Results, through: np.datetime64 | None, report: Callable[[str], None]
) -> dict[str, pd.DataFrame]:
    from firemap.analyses.count_and_size.models import findings

    study, known = Study.model_validate(results.study), known_days(results)
    through = known["date"].to_numpy("M8[D]")[-1] if through is None else through
    if not (known["date"] == through).any():
        raise InputError(
            f"{through} is not a day in season with fire records. Those run from {known['date'].iloc[0]:%Y-%m-%d} to "
            f"{known['date'].iloc[-1]:%Y-%m-%d}; `firemap forecast --fires` adds later ones."
        )
    calendar, known = Calendar(study.period), known[known["date"] <= through]
    year = calendar.season_from(through)
    dates, past = calendar.days_of(year), results.current.table("fires")
    past = past[past["date"].isin(known["date"])].merge(known)
    opened = past["season"].map({own: calendar.days_of(own)[0] for own in known["season"].unique().tolist()})
    past["day"] = (past["date"] - opened).dt.days
    today = int(np.searchsorted(dates, through))
    days_known = known.groupby("season").size()
    whole = days_known.index[(days_known > today) & (days_known.index < year)]
    zones = pd.Index(results.zones).get_indexer(results.table("cells")["zone"])
    seen, ahead = np.isin(dates, known["date"].to_numpy("M8[D]")), slice(today + 1, today + 1 + DAYS_AHEAD)

    models = results.analysis(FOLDER)["models"]
    fires = {cause: past[past["cause"] == cause] for cause in models}
    data = {
        c: seasons.season_of(f[f["season"] == year], seen, year, study.settings(CountAndSize), [], zones)
        for c, f in fires.items()
    }
    room, rows, links, days = seasons.room_for(list(data.values())), [], [], []
    for number, (cause, season) in enumerate(data.items()):
        report(f"Count and size: {cause} fires in {year}, so far")
        settings = Variant(*models[cause]), room, ahead, past["size_ha"].max(), [study.seed, number, year]
        found = findings.so_far(season, *settings) if seasons.can_fit(season) else None
        row = {"cause": cause, "season": year, "through": through, **seasons.fit_row(season, found)}
        rows.append(row | {"area_ha": np.nansum(season.hectares)})
        links.append(seasons.link_rows(season, found, results.zones).assign(cause=cause))
        if found and "area" in found:
            draws = np.array([found["fires"], found["area"]])
            if len(whole) >= FEWEST_EARLIER:
                draws = np.concatenate(
                    [draws, _same_dates(fires[cause], days_known[whole], today, draws.shape)], axis=1
                )
            days += _ahead(cause, dates[ahead], *draws)
    columns = ["cause", "first", "last", "expected", "low", "high", "area_low", "area_median", "area_high"]
    return {"kind": pd.DataFrame(rows), "linking": pd.concat(links), "ahead": pd.DataFrame(days, columns=columns)}


def _same_dates(fires: pd.DataFrame, lengths: pd.Series, today: int, shape: tuple[int, ...]) -> np.ndarray:
    """As many draws again, of fires and their area on the days after about this date in earlier seasons.

    One season cannot show how it will end, or how abruptly the weather turns, so alone its ranges are far too narrow.
    """
    windows = []
    for year, length in lengths.items():
        own = fires[fires["season"] == year]
        daily = np.array([np.bincount(own["day"], by, length + shape[2]) for by in (None, own["size_ha"].fillna(0))])
        starts = np.arange(today + 1 - DAYS_AHEAD, today + 2 + DAYS_AHEAD).clip(0, max(length - shape[2], 0))
        windows += [daily[:, start : start + shape[2]] for start in starts]
    return np.stack(windows, axis=1)[:, np.arange(shape[1]) * len(windows) // shape[1]]


def _ahead(cause: str, dates: np.ndarray, fires: np.ndarray, area: np.ndarray) -> list[tuple[Any, ...]]:
    """All the days together, and then each."""
    rows = []
    for first, last in dict.fromkeys([(0, len(dates) - 1), *((day, day) for day in range(len(dates)))]):
        count, burned = (own[:, first : last + 1].sum(axis=1) for own in (fires, area))
        limits = np.quantile(count, RANGE[::2], method="inverted_cdf")
        rows.append((cause, dates[first], dates[last], count.mean(), *limits, *np.quantile(burned, RANGE)))
    return rows


def write_so_far(tables: dict[str, pd.DataFrame], contents: Path) -> dict[str, str]:
    """Returns its part of the manifest."""
    (contents / SO_FAR).mkdir()
    for name, table in tables.items():
        write_table(table, contents / SO_FAR, name)
    return {"through": f"{tables['kind']['through'].iloc[0]:%Y-%m-%d}"}


def is_going_on(results: Results) -> bool:
    last = known_days(results).iloc[-1]
    return last["date"] < Calendar(Study.model_validate(results.study).period).days_of(int(last["season"]))[-1]


def update(folder: Path, through: str | dt.date | None, report: Callable[[str], None]) -> None:
    Results(folder, whole_manifest(folder)).analysis(FOLDER)
    seasons.require_numpyro()
    date = None if through is None else read_date(through, "--through")
    with drafting(folder) as draft:
        results = Results(folder, whole_manifest(folder))
        tables = fit_so_far(results, date, report)
        draft.share(results.contents, but=SO_FAR)
        draft.publish(results.manifest | {SO_FAR: write_so_far(tables, draft.contents)})
