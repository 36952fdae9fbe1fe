"""Fire records: one row per fire, with its date, place, cause and size."""

from typing import Literal

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing
from firemap.inputs import values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import Records, Within, read_records
from firemap.inputs.tables import column_named, parts
from firemap.names import ALL, OTHER, OUTLINE
from firemap.seasons import Calendar
from firemap.study import Study

PLACEHOLDER = r"\?+|unk(?:nown)?|tb[acd]|pending|unassigned"
DOUBTFUL = r"0+|9{4,}|-1"  # an id only as long as it stays in one place
LATEST_REPORT = np.timedelta64(366, "D")
MOST_PLACES = 3  # that corrections may give one fire; an id with more is a placeholder, such as 0 or "Unknown"


def read_fires(
    study: Study, files: Files, calendar: Calendar, in_grid: Within, covered: Within, audit: Audit
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, np.ndarray]:
    """The fires that count, and their details; the dates of all in the region, in order; and of the unplaced."""
    spec = study.fires
    records = read_records(spec, "fires", ["cause"] if spec.causes else [], files, audit, study.timezone)
    ledger = records.ledger
    drop_repeated_ids(records)
    unplaced = records.date[ledger.kept & np.isnan(records.lat + records.lon)]
    records.keep_places(in_grid, "outside the region's cells")
    ledger.drop(~covered(records.lon, records.lat), "outside region.coverage")
    if not ledger.kept.any():
        raise InputError(
            f"{records.source}: no fire with a date lies in the region. Check that region.boundary is the "
            "right place, and that fires.columns names decimal degrees."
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
            f"{records.source}: there are no fires in the training seasons, {calendar.train[0]} to "
            f"{calendar.train[-1]}. The region's records run from {recorded[0]} to {recorded[-1]}: set "
            "period.train and period.season within them."
        )
    fires = pd.DataFrame(
        {
            "date": records.date,
            "day": day,
            "lat": records.lat,
            "lon": records.lon,
            "cause": _causes(records, spec.causes, training, audit),
            "size_ha": sizes(records),
            **report_dates(records, study, files),
            **_outlines(records),
        }
    )[ledger.kept]
    ledger.close()
    details = _details(records, study)[ledger.kept]
    order = pd.concat([fires, details], axis=1, ignore_index=True)
    order = order.sort_values(list(order.columns)).index
    return fires.loc[order].reset_index(drop=True), details.loc[order].reset_index(drop=True), recorded, unplaced


def _details(records: Records, study: Study) -> pd.DataFrame:
    """The further columns that the analyses name, as text. They are never stored."""
    roles: dict[str, str] = {}
    for role, given in study.fires.columns:
        names = given if isinstance(given, list) else [given or role]
        roles |= {name.strip().casefold(): f"{role}.{at}" if len(names) > 1 else role for at, name in enumerate(names)}
    columns = {}
    for name, setting in study.detail_columns.items():
        role = roles.get(name.strip().casefold(), "")
        own = (
            records.rows[role] if role in records.rows else column_named(records.others, name, records.source, setting)
        )
        columns[name] = values.text(own).array
    return pd.DataFrame(columns, range(len(records.date)))


def drop_repeated_ids(records: Records, keep: Literal["first", "last"] = "first") -> np.ndarray:
    """Returns which rows have an id that can be believed."""
    columns = parts(records.rows, "id")
    if columns.empty:
        return np.zeros(len(columns), bool)
    has_id = records.ledger.kept & ~np.any([values.is_blank(columns[name]) for name in columns], axis=0)
    rows = pd.DataFrame({name: values.text(columns[name]).array for name in columns})
    has_id &= ~np.any([rows[name].str.fullmatch(PLACEHOLDER, case=False) for name in rows], axis=0)
    rows = rows[has_id]
    rows = rows[rows.duplicated(keep=False)]
    fire = rows.groupby(list(rows.columns)).ngroup()
    year = pd.Series(records.date[rows.index].astype("M8[Y]").astype(int), rows.index)
    place = pd.Series(
        (records.lat * 10).round()[rows.index] * 10_000 + (records.lon * 10).round()[rows.index], rows.index
    )
    most = np.where(rows.iloc[:, -1].str.fullmatch(DOUBTFUL), 1, MOST_PLACES)
    repeated, reused, placeholder = np.zeros((3, len(columns)), bool)
    repeated[rows.index] = fire.duplicated(keep)
    placeholder[rows.index] = place.groupby([fire, year]).transform("nunique").groupby(fire).transform("max") > most
    reused[rows.index] = fire.duplicated() & ~pd.concat([fire, year], axis=1).duplicated()
    reused &= ~placeholder
    # A few ids in two years are corrected dates. Many are a numbering that starts again each year.
    if reused.sum() > max(2, 0.01 * has_id.sum()):
        raise InputError(
            f"{records.source}: {reused.sum():,} ids return in another year ({records.ledger.examples(reused)}), "
            "so real fires would be dropped as duplicates. Name the columns that together identify a fire, "
            'as in columns = { id = ["year", "number"] }.'
        )
    records.ledger.note(placeholder, "one id in many places, so taken as no id", outcome="kept")
    records.ledger.drop(
        repeated & ~placeholder, "repeats an earlier row's id" if keep == "first" else "a later row has its id"
    )
    return has_id & ~placeholder


def _causes(records: Records, causes: dict[str, list[str]], training: np.ndarray, audit: Audit) -> np.ndarray:
    if not causes:
        return np.full(len(training), ALL)
    written = values.text(records.rows["cause"])
    cause = named_causes(written, causes)
    for name, listed in causes.items():
        if not (training & (cause == name)).any():
            raise InputError(
                f"{records.source}: there are no fires of cause {name!r} ({listing(listed)}) in the training "
                f"seasons. Their causes are {listing(written[training].value_counts().index)}: correct "
                "fires.causes."
            )
    every = {value.strip().casefold() for listed in causes.values() for value in listed}
    if unseen := sorted(every - set(written.str.casefold().unique())):
        audit.notes.append(f"fires.causes lists {listing(unseen)}, which no record has. Check the spelling.")
    records.ledger.note(cause == OTHER, f"cause not listed: counted as {OTHER!r}", outcome="kept")
    return cause


def _outlines(records: Records) -> dict[str, np.ndarray]:
    if not any(OUTLINE in others for others in records.others):
        return {}
    return {OUTLINE: np.concatenate([others.get(OUTLINE, np.full(len(others), "")) for others in records.others])}


def report_dates(records: Records, study: Study, files: Files) -> dict[str, np.ndarray]:
    """The `reported` column, if there is one: never before the fire's own date, which also stands in for a blank."""
    if "reported" not in records.rows:
        return {}
    column, habit = records.rows[["reported"]], files.day_first.get("fires")
    reported = values.dates(column, records.source, "fires", study.fires.date_format, study.timezone, habit)
    usable, blank = np.abs(reported - records.date) <= LATEST_REPORT, values.is_blank(column["reported"])
    if study.fires.columns.reported:
        remedy = "Write it as the fire's date is written, or correct fires.columns.reported."
        records.refuse_if_common(np.isnat(reported) & ~blank, ~blank, "a reported date that cannot be read", remedy)
    records.ledger.note(~usable & ~blank, "reported date is unreadable, or over a year from the fire's")
    return {"reported": np.where(usable, np.maximum(reported, records.date), records.date)}


def named_causes(written: pd.Series, causes: dict[str, list[str]]) -> np.ndarray:
    names = {value.strip().casefold(): cause for cause, listed in causes.items() for value in listed}
    return written.str.casefold().map(names).fillna(OTHER if causes else ALL).to_numpy(object)


def sizes(records: Records) -> np.ndarray:
    if "size" not in records.rows:
        return np.full(len(records.date), np.nan)
    size = values.numbers(records.rows["size"], records.source)
    unusable = ~(size >= 0) & ~values.is_blank(records.rows["size"])
    records.ledger.note(unusable, "size is unreadable or negative")
    return np.where(unusable, np.nan, size)
