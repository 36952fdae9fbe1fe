"""Fire records: one row per fire, with its date, place, cause and size."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing
from firemap.inputs import times, units, values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fire_ids import drop_repeated_ids
from firemap.inputs.headers import matches
from firemap.inputs.hot_spots import first_of_each_fire
from firemap.inputs.records import Locate, Records, read_records
from firemap.inputs.tables import column_named
from firemap.names import ALL, OTHER, OUTLINE
from firemap.seasons import Calendar
from firemap.study import Study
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
    spec = study.fires
    records = read_records(spec, "fires", ["cause"] if spec.causes else [], files, audit, study.timezone)
    ledger = records.ledger
    settle_ids(records)
    unplaced = records.date[ledger.kept & np.isnan(records.lat + records.lon)]
    group_hot_spots(records)
    cell = locate(records.lon, records.lat)
    placed_count = np.count_nonzero(ledger.kept & np.isfinite(records.lat + records.lon))
    records.keep_places(
        lambda lon, lat: (cell if lon is records.lon and lat is records.lat else locate(lon, lat)) >= 0,
        "outside the region's cells",
    )
    records.refuse_if_mostly_faulty()
    ledger.drop(~covered[cell], "outside region.coverage")
    if not ledger.kept.any():
        raise InputError(
            "no fire with a date lies in the region.",
            file=records.source,
            setting="region.boundary",
            action="Check",
            remedy="Check that region.boundary is the right place, and that fires.columns names decimal degrees.",
        )
    recorded = np.sort(records.date[ledger.kept])

    day = calendar.locate(records.date)
    outside_years = (records.date < calendar.dates[0]) | (records.date > calendar.dates[-1])
    ledger.drop(outside_years, "before the first season or after the last")
    ledger.drop(day < 0, "in no training or test season")
    if spec.complete_from:
        ledger.drop(records.date < np.datetime64(spec.complete_from), "before fires.complete_from")
    if spec.complete_through:
        ledger.drop(records.date > np.datetime64(spec.complete_through), "after fires.complete_through")

    training = ledger.kept & calendar.is_train[day]
    if not training.any():
        raise InputError(
            f"there are no fires in the training seasons, {calendar.train[0]} to {calendar.train[-1]}. The region's "
            f"records run from {recorded[0]} to {recorded[-1]}.",
            file=records.source,
            setting="period.train",
            remedy="Set period.train and period.season within them.",
        )
    columns = {"date": records.date.astype("M8[s]"), "day": day, "lat": records.lat, "lon": records.lon}
    columns |= {"cause": _causes(records, spec.causes, training, audit), "size_ha": sizes(records)}
    fires = pd.DataFrame(
        columns | report_dates(records, study, files) | _outlines(records) | {"cell": cell}, copy=False
    )
    ledger.close()
    details = _details(records, study)
    order = _in_order(pd.concat([fires, details], axis=1, ignore_index=True), day, records.lat, ledger.kept)
    ordered = in_parallel(lambda name: fires[name].array.take(order), fires.columns)
    fires = pd.DataFrame(dict(zip(fires.columns, ordered, strict=True)), copy=False)
    return FireRecords(
        fires, details.take(order).reset_index(drop=True), recorded, unplaced, len(recorded) / placed_count
    )


def _in_order(table: pd.DataFrame, day: np.ndarray, lat: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Sorted by every column, so that the order in the file changes nothing. Few tie on day and latitude."""
    rows = np.flatnonzero(kept)
    key = (day[rows].astype(np.int64) << 40) + ((lat[rows] + 90) * 2**32).astype(np.int64)
    rows, key = rows[order := key.argsort()], key[order]
    tied = np.r_[False, same := key[1:] == key[:-1]] | np.r_[same, False]
    rows[tied] = table.take(rows[tied]).sort_values(list(table.columns)).index
    return rows


def settle_ids(records: Records) -> tuple[np.ndarray, np.ndarray]:
    """Returns which rows have an id, and which are the last word on their fire, even if that withdraws it."""
    in_play = records.ledger.kept | records.only_correct & ~np.isnat(records.date)
    has_id, superseded = drop_repeated_ids(records, in_play)
    records.ledger.drop(records.unwanted == 1, "an earlier row withdraws its fire")
    return has_id, in_play & ~superseded


def group_hot_spots(records: Records) -> None:
    """This comes before the region is cut out, since a fire may start outside it."""
    if records.spec.hot_spots:
        later = records.ledger.kept & np.isfinite(records.lat + records.lon)
        date, time, lon, lat = (column[later] for column in (records.date, records.time, records.lon, records.lat))
        later[later.copy()] = ~first_of_each_fire(date, time, lon, lat, records.spec.hot_spots)
        records.ledger.drop(later, "a further hot spot of a fire that is counted")


def _details(records: Records, study: Study) -> pd.DataFrame:
    """The further columns that the analyses name, as text. They are never stored."""
    columns = {name: detail(records, name, setting).array for name, setting in study.detail_columns.items()}
    return pd.DataFrame(columns, range(len(records.date)))


def detail(records: Records, name: str, setting: str) -> pd.Series:
    """Any column of the file by its own name, as text."""
    roles = {column: role for role, column in records.read.found[0].items()}
    role = next((roles[column] for column in matches(name, roles)), name)
    if role in records.rows:
        return values.text(records.rows[role])
    return values.text(column_named(records.others, name, records.source, setting))


def _causes(records: Records, causes: dict[str, list[str]], training: np.ndarray, audit: Audit) -> Any:
    if not causes:
        return pd.array([ALL], "str").take(np.zeros(len(training), int))
    codes, written = values.distinct(records.rows["cause"])
    cause, counts = (
        named_causes(written, causes),
        pd.Series(np.bincount(codes[training], minlength=len(written)), written),
    )
    for name, listed in causes.items():
        if not counts[cause == name].any():
            raise InputError(
                f"there are no fires of cause {name!r} ({listing(listed)}) in the training seasons. Their causes are "
                f"{listing(counts[counts > 0].sort_values(ascending=False).index)}.",
                file=records.source,
                setting="fires.causes",
                action="Check",
                remedy="Correct fires.causes.",
            )
    every = {value.strip().casefold() for listed in causes.values() for value in listed}
    if unseen := sorted(every - set(written.str.casefold().unique())):
        audit.notes.append(f"fires.causes lists {listing(unseen)}, which no record has. Check the spelling.")
    records.ledger.note((cause == OTHER)[codes], f"cause not listed: counted as {OTHER!r}", outcome="kept")
    return pd.array(cause, "str").take(codes)


def _outlines(records: Records) -> dict[str, np.ndarray]:
    if not any(OUTLINE in others for others in records.others):
        return {}
    return {OUTLINE: np.concatenate([others.get(OUTLINE, np.full(len(others), "")) for others in records.others])}


def report_dates(records: Records, study: Study, files: Files) -> dict[str, np.ndarray]:
    """The `reported` column, if there is one: never before the fire's own date, which also stands in for a blank."""
    if "reported" not in records.rows:
        return {}
    column, habit = records.rows[["reported"]], files.day_first.get("fires")
    reader = times.Reader(
        records.source, "fires", records.spec.date_format, study.timezone, habit, records.spec.times_in
    )
    reported = records.read.as_one(lambda span, name: replace(reader, source=name).dates(column.iloc[span]))
    usable, blank = np.abs(reported - records.date) <= LATEST_REPORT, values.is_blank(column["reported"])
    if study.fires.columns.reported:
        fault = InputError(
            "a reported date that cannot be read",
            setting="fires.columns.reported",
            remedy="Write it as the fire's date is written, or correct fires.columns.reported.",
            file_remedy="Write it as the fire's date is written.",
        )
        records.refuse_if_common(np.isnat(reported) & ~blank, ~blank, fault)
    records.ledger.note(~usable & ~blank, "reported date is unreadable, or over a year from the fire's")
    return {"reported": np.where(usable, np.maximum(reported, records.date), records.date)}


def named_causes(written: pd.Series, causes: dict[str, list[str]]) -> np.ndarray:
    names = {value.strip().casefold(): cause for cause, listed in causes.items() for value in listed}
    return written.str.casefold().map(names).fillna(OTHER if causes else ALL).to_numpy(object)


def sizes(records: Records) -> np.ndarray:
    if "size" not in records.rows:
        return np.full(len(records.date), np.nan)
    size, _, unit = records.quantity("size", "size")
    unusable = ~((size >= 0) & (size <= LARGEST_HA)) & ~values.is_blank(records.rows["size"], np.isnan(size))
    fault = units.misread("an impossible size", "fires", "size", unit)
    records.refuse_if_common(size > LARGEST_HA, records.ledger.kept, fault)
    records.ledger.note(unusable, "size is unreadable, negative or impossible")
    return np.where(unusable, np.nan, size)
