"""Fire records: one row per fire, with its date, place, cause and size."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from firemap.errors import InputError, listing
from firemap.inputs import times, units, values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fire_ids import drop_repeated_ids
from firemap.inputs.headers import matches
from firemap.inputs.hot_spots import first_of_each_fire
from firemap.inputs.placing.checking import check_positions
from firemap.inputs.records import Locate, Records, read_records
from firemap.inputs.tables import column_named
from firemap.names import ALL, OTHER, OUTLINE
from firemap.seasons import Calendar
from firemap.study import Fires, Study
from firemap.threads import in_parallel

LARGEST_HA = 2e7
LATEST_REPORT = np.timedelta64(366, "D")


@dataclass(frozen=True)
class FireRecords:
    fires: pd.DataFrame  # those that count
    details: pd.DataFrame  # their further columns, as text
    dates: np.ndarray  # of every fire in the region, in or out of season, in order
    unplaced_dates: np.ndarray  # of the fires that have no position
    share_in_region: float  # of those that have one


def read_fires(
    study: Study, files: Files, calendar: Calendar, locate: Locate, covered: np.ndarray, audit: Audit
) -> FireRecords:
    settings = study.fires
    records = read_records(settings, "fires", ["cause"] if settings.causes else [], files, audit, study.timezone)
    ledger = records.ledger
    settle_ids(records)
    check_positions(records, lambda lon, lat: locate(lon, lat) >= 0, is_real=not study.simulated)
    unplaced_dates = records.date[ledger.kept & np.isnan(records.lat + records.lon)]
    group_hot_spots(records)
    placed_count = np.count_nonzero(ledger.kept & np.isfinite(records.lat + records.lon))

    cell = _keep_region(records, locate, covered)
    dates_in_region = np.sort(records.date[ledger.kept])
    day = _keep_seasons(records, settings, calendar)
    is_training = ledger.kept & calendar.is_train[day]
    if not is_training.any():
        raise InputError(
            f"there are no fires in the training seasons, {calendar.train[0]} to {calendar.train[-1]}. The region's "
            f"records run from {dates_in_region[0]} to {dates_in_region[-1]}.",
            file=records.source,
            setting="period.train",
            remedy="Set period.train and period.season within them.",
        )

    columns = {
        "date": records.date.astype("M8[s]"),
        "day": day,
        "lat": records.lat,
        "lon": records.lon,
        "cause": _causes(records, settings.causes, is_training, audit),
        "size_ha": sizes(records),
        **report_dates(records, settings, study.timezone),
        **_outlines(records),
        "cell": cell,
    }
    ledger.close()
    fires = pd.DataFrame(columns, copy=False)
    details = _details(records, study)
    order = _in_order(pd.concat([fires, details], axis=1, ignore_index=True), day, records.lat, ledger.kept)
    return FireRecords(
        fires=_rows_at(fires, order),
        details=details.take(order).reset_index(drop=True),
        dates=dates_in_region,
        unplaced_dates=unplaced_dates,
        share_in_region=len(dates_in_region) / placed_count,
    )


def _keep_region(records: Records, locate: Locate, covered: np.ndarray) -> np.ndarray:
    """Returns each row's cell, or -1."""
    cell = locate(records.lon, records.lat)
    records.keep_places(lambda lon, lat: cell >= 0, "outside the region's cells")
    records.refuse_if_mostly_faulty()
    records.ledger.drop(~covered[cell], "outside region.coverage")
    if not records.ledger.kept.any():
        raise InputError(
            "no fire with a date lies in the region.",
            file=records.source,
            setting="region.boundary",
            action="Check",
            remedy="Check that region.boundary is the right place, and that fires.columns names decimal degrees.",
        )
    return cell


def _keep_seasons(records: Records, settings: Fires, calendar: Calendar) -> np.ndarray:
    """Returns each row's day of the calendar, or -1."""
    ledger = records.ledger
    day = calendar.locate(records.date)
    outside_years = (records.date < calendar.dates[0]) | (records.date > calendar.dates[-1])
    ledger.drop(outside_years, "before the first season or after the last")
    ledger.drop(day < 0, "in no training or test season")
    if settings.complete_from:
        ledger.drop(records.date < np.datetime64(settings.complete_from), "before fires.complete_from")
    if settings.complete_through:
        ledger.drop(records.date > np.datetime64(settings.complete_through), "after fires.complete_through")
    return day


def _in_order(table: pd.DataFrame, day: np.ndarray, lat: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The kept rows, sorted by every column, so that the order in the file changes nothing."""
    rows = np.flatnonzero(kept)
    # One whole number sorts quickly: the day in its high bits, and the latitude in its low 40.
    day_and_lat = (day[rows].astype(np.int64) << 40) + ((lat[rows] + 90) * 2**32).astype(np.int64)
    order = day_and_lat.argsort()
    rows = rows[order]
    day_and_lat = day_and_lat[order]
    # The few rows that tie on it are sorted the slow way.
    same_as_next = day_and_lat[1:] == day_and_lat[:-1]
    is_tied = np.r_[False, same_as_next] | np.r_[same_as_next, False]
    rows[is_tied] = table.take(rows[is_tied]).sort_values(list(table.columns)).index
    return rows


def _rows_at(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    columns = in_parallel(lambda name: table[name].array.take(rows), table.columns)
    return pd.DataFrame(dict(zip(table.columns, columns, strict=True)), copy=False)


class SettledIds(NamedTuple):
    has_id: np.ndarray
    is_last_word: np.ndarray  # on its fire, even if that withdraws it


def settle_ids(records: Records) -> SettledIds:
    """Drop the rows that a later one corrects, and the fires that are withdrawn."""
    in_play = records.ledger.kept | (records.only_correct & ~np.isnat(records.date))
    has_id, superseded = drop_repeated_ids(records, in_play)
    records.ledger.drop(records.unwanted == 1, "an earlier row withdraws its fire")
    return SettledIds(has_id, in_play & ~superseded)


def group_hot_spots(records: Records) -> None:
    """This comes before the region is cut out, since a fire may start outside it."""
    if not records.settings.hot_spots:
        return
    placed = records.ledger.kept & np.isfinite(records.lat + records.lon)
    starts_fire = first_of_each_fire(
        records.date[placed], records.time[placed], records.lon[placed], records.lat[placed], records.settings.hot_spots
    )
    is_further = np.zeros(len(placed), bool)
    is_further[placed] = ~starts_fire
    records.ledger.drop(is_further, "a further hot spot of a fire that is counted")


def _details(records: Records, study: Study) -> pd.DataFrame:
    """The further columns that the analyses name, as text. They are never stored."""
    columns = {name: detail(records, name, setting).array for name, setting in study.detail_columns.items()}
    return pd.DataFrame(columns, index=range(len(records.date)))


def detail(records: Records, name: str, setting: str) -> pd.Series:
    """Any column of the file by its name there, as text."""
    role_of_column = {column: role for role, column in records.read.found[0].items()}
    matching = matches(name, role_of_column)
    role = role_of_column[matching[0]] if matching else name
    if role in records.rows:
        return values.text(records.rows[role])
    return values.text(column_named(records.others, name, records.source, setting))


def _causes(records: Records, causes: dict[str, list[str]], is_training: np.ndarray, audit: Audit) -> ExtensionArray:
    if not causes:
        return pd.array([ALL], "str").take(np.zeros(len(is_training), int))
    codes, written = values.distinct(records.rows["cause"])
    cause_of_written = named_causes(written, causes)
    training_fires = pd.Series(np.bincount(codes[is_training], minlength=len(written)), index=written)
    for name, listed in causes.items():
        if not training_fires[cause_of_written == name].any():
            commonest_first = training_fires[training_fires > 0].sort_values(ascending=False).index
            raise InputError(
                f"there are no fires of cause {name!r} ({listing(listed)}) in the training seasons. Their causes are "
                f"{listing(commonest_first)}.",
                file=records.source,
                setting="fires.causes",
                action="Check",
                remedy="Correct fires.causes.",
            )
    unseen = sorted(_cause_by_spelling(causes).keys() - set(written.str.casefold().unique()))
    if unseen:
        audit.notes.append(f"fires.causes lists {listing(unseen)}, which no record has. Check the spelling.")
    records.ledger.note((cause_of_written == OTHER)[codes], f"cause not listed: counted as {OTHER!r}", outcome="kept")
    return pd.array(cause_of_written, "str").take(codes)


def _cause_by_spelling(causes: dict[str, list[str]]) -> dict[str, str]:
    return {spelling.strip().casefold(): cause for cause, spellings in causes.items() for spelling in spellings}


def named_causes(written: pd.Series, causes: dict[str, list[str]]) -> np.ndarray:
    """The study's name for each cause as it is written."""
    unlisted = OTHER if causes else ALL
    return written.str.casefold().map(_cause_by_spelling(causes)).fillna(unlisted).to_numpy(object)


def _outlines(records: Records) -> dict[str, np.ndarray]:
    if not any(OUTLINE in others for others in records.others):
        return {}
    by_sheet = [others.get(OUTLINE, np.full(len(others), "")) for others in records.others]
    return {OUTLINE: np.concatenate(by_sheet)}


def report_dates(records: Records, stated: Fires, timezone: str | None) -> dict[str, np.ndarray]:
    """The `reported` column, if there is one: never before the fire's date, which also stands in for a blank."""
    if "reported" not in records.rows:
        return {}
    column = records.rows[["reported"]]
    reader = times.Reader(
        records.source,
        "fires",
        form=records.settings.date_format,
        timezone=timezone,
        usually_day_first=records.files.day_first.get("fires"),
        times_in=records.settings.times_in,
    )
    reported = records.read.as_one(lambda span, name: replace(reader, source=name).dates(column.iloc[span]))
    is_usable = np.abs(reported - records.date) <= LATEST_REPORT
    is_given = ~values.is_blank(column["reported"])
    if stated.columns.reported:
        fault = InputError(
            "a reported date that cannot be read",
            setting="fires.columns.reported",
            remedy="Write it as the fire's date is written, or correct fires.columns.reported.",
            file_remedy="Write it as the fire's date is written.",
        )
        records.refuse_if_common(np.isnat(reported) & is_given, is_given, fault)
    records.ledger.note(~is_usable & is_given, "reported date is unreadable, or over a year from the fire's")
    return {"reported": np.where(is_usable, np.maximum(reported, records.date), records.date)}


def sizes(records: Records) -> np.ndarray:
    """In hectares, or NaN."""
    if "size" not in records.rows:
        return np.full(len(records.date), np.nan)
    size_ha, _, unit = records.quantity("size", "size")
    is_possible = (size_ha >= 0) & (size_ha <= LARGEST_HA)
    is_unusable = ~is_possible & ~values.is_blank(records.rows["size"], np.isnan(size_ha))
    fault = units.misread("an impossible size", "fires", "size", unit)
    records.refuse_if_common(size_ha > LARGEST_HA, records.ledger.kept, fault)
    records.ledger.note(is_unusable, "size is unreadable, negative or impossible")
    return np.where(is_unusable, np.nan, size_ha)
